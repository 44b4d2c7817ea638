//! `difftest fuzz`: look for faults with generated functions.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use difftest::fuzz::{Gpus, Plan, Search};
use difftest::{Config, Llc, find_llc, run};
use difftest_report::Writer;
use difftest_results::{Run, RunKind, Target};
use difftest_system::{process, shell};

use crate::options::{PassOption, Settings, TargetOptions, named_pass};
use crate::reduce::reproducer;
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  difftest fuzz --llc build/bin/llc --time 600      ten minutes, on every kind of GPU
  difftest fuzz -mcpu=gfx942 my-cases/              one GPU, mutating your cases, until Ctrl-C
  difftest fuzz --seed 7 --count 20000              repeat a search

DIR/findings/ gets one reduced case for each cause. Ctrl-C keeps them and writes the report.
Exit status: 0 nothing new, 1 new findings, 2 could not run, 130 interrupted.";
/// A batch takes a release build of llc well under a second, and each hang costs this twice.
const TIMEOUT: Duration = Duration::from_secs(10);
const COVERAGE: &str = "coverage.tsv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Cases to mutate, or folders of them [default: the bundled cases, but for the regressions]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The llc to test: a path, or a release number to fetch [default: LLVM 22's]
    #[arg(long)]
    llc: Option<PathBuf>,
    /// Decides every function [default: a fresh one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// End after about this long, reducing included [default: go on until Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = Config::parse_seconds)]
    time: Option<Duration>,
    /// Stop after this many functions
    #[arg(long, value_name = "N")]
    count: Option<NonZeroU64>,
    /// Where the findings and the report go
    #[arg(long, value_name = "DIR", default_value = "reports/fuzz")]
    out: PathBuf,
    /// How many batches run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Count `equivalent` as a finding
    #[arg(long)]
    strict: bool,
    /// Also write every batch to this folder, as cases
    #[arg(long, value_name = "DIR")]
    save_batches: Option<PathBuf>,
    #[command(flatten)]
    pass: PassOption,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    target: TargetOptions,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    let config = args.settings.config()?;
    let llc = find_llc(args.llc.as_deref(), args.settings.limits_within(&config, TIMEOUT))?;
    let target = args.target.target(llc.release())?;
    ensure!(
        target.as_ref().is_none_or(|it| it.gpu().is_some()),
        "give the GPU too, such as -mcpu=gfx942"
    );
    run::start_threads(args.jobs)?;
    let deadline = args.time.map(|time| Instant::now() + time);
    let judge = config.judge(args.pass.pass.in_llc(&llc)?, &llc);
    let gpus = Gpus::gather(&judge, &config, target.clone(), &args.paths)?;
    let writer = Writer::create(&args.out)?;
    if let Some(folder) = &args.save_batches {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }

    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    anstream::eprintln!(
        "fuzzing llc {} with seed {seed}, and {} functions of cases to mutate",
        llc.version,
        gpus.corpus()
    );
    let (count, copies) = (args.count.map(NonZeroU64::get), args.save_batches.as_deref());
    let lit_test = &|reduced: &_| reproducer(reduced, &llc).lit_test();
    let folder = &args.out.join("findings");
    let plan = Plan { seed, deadline, count, strict: args.strict, folder, lit_test, copies };
    let mut search = Search::new(&judge, &gpus, plan)?;
    let ending = search.run();
    if let Some(reason) = search.refusal_of_all() {
        bail!("llc refused every function: {reason}");
    }
    if search.functions() == 0 {
        // There is nothing to put in the last report's place.
        return ending.map(|()| Status::Clean);
    }

    let command = args.repetition(seed, search.functions(), target);
    let status = process::despite_interrupt(|| args.report(writer, &search, &llc, &command));
    ending.and(status)
}

impl Args {
    fn report(&self, writer: Writer, search: &Search, llc: &Llc, command: &str) -> Result<Status> {
        search.outcomes().try_for_each(|outcome| writer.add(vec![outcome]))?;
        let coverage = self.out.join("findings").join(COVERAGE);
        fs::write(&coverage, search.coverage())
            .with_context(|| format!("cannot write {}", coverage.display()))?;
        let mut notes = search.sentences();
        notes.push(format!("To repeat it: {command}"));
        let run = Run {
            kind: RunKind::Fuzz,
            llc: Some(llc.info(self.llc.as_deref())),
            pass: named_pass(self.pass.pass),
            strict: self.strict,
            flags: self.settings.flags(),
            notes,
            ..Run::default()
        };
        let summary = writer.finish(run, None)?;
        Ok(Status::after_printing(&summary))
    }

    fn repetition(&self, seed: u64, count: u64, target: Option<Target>) -> String {
        let mut words = vec![format!("--seed={seed}"), format!("--count={count}")];
        words.extend(self.llc.iter().map(|llc| format!("--llc={}", llc.display())));
        words.extend(named_pass(self.pass.pass).map(|pass| format!("--pass={pass}")));
        words.extend(self.strict.then(|| "--strict".to_owned()));
        words.extend(self.settings.flags());
        words.extend(target.iter().flat_map(Target::flags));
        words.extend(self.paths.iter().map(|path| path.display().to_string()));
        format!("difftest fuzz {}", shell::join(words))
    }
}
