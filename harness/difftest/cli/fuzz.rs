//! `difftest fuzz`: look for faults with generated functions.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use difftest::fuzz::{Gpus, IrSearch, Plan, Search};
use difftest::{Config, Llc, Outcome, Pass, find_llc, run};
use difftest_report::Writer;
use difftest_results::{Run, RunKind, Target};
use difftest_system::{process, shell};

use crate::options::{ReducerOption, Settings, TargetOptions, named_pass};
use crate::reduce::{ir_reproducer, reproducer};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  difftest fuzz --llc build/bin/llc --time 600      ten minutes, on every kind of GPU
  difftest fuzz -mcpu=gfx942 my-cases/              one GPU, mutating your cases, until Ctrl-C
  difftest fuzz --pass si-peephole-sdwa --time 600  another pass, steered by what llc rewrites
  difftest fuzz --from-ir --time 600                functions in IR, through every pass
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
    /// Generate LLVM IR, and judge the passes as llc's own pipeline runs them
    #[arg(long, conflicts_with = "paths")]
    from_ir: bool,
    /// Steer only by what llc rewrites, not by the Rust pass, and mutate no bundled case
    #[arg(long, conflicts_with = "from_ir")]
    blind: bool,
    /// The pass to test, as llc's -run-pass takes it, or `all` for every pass on SSA machine code
    /// [default: all with --from-ir, and else si-fold-operands]
    #[arg(long, value_name = "NAME", value_parser = Pass::named)]
    pass: Option<Pass>,
    #[command(flatten)]
    reducer: ReducerOption,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    target: TargetOptions,
}

/// What a search of either kind has to report.
struct Found {
    functions: u64,
    outcomes: Vec<Outcome>,
    sentences: Vec<String>,
    coverage: String,
}

/// Runs a search of either kind, and gives how it ended with what it found.
macro_rules! run_to_end {
    ($search:expr) => {{
        let mut search = $search;
        let ending = search.run();
        if let Some(reason) = search.refusal_of_all() {
            bail!("llc refused every function: {reason}");
        }
        let (functions, outcomes) = (search.functions(), search.outcomes().collect());
        (
            ending,
            Found {
                functions,
                outcomes,
                sentences: search.sentences(),
                coverage: search.coverage(),
            },
        )
    }};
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
    let judge = config.judge(args.pass().in_llc(&llc)?, &llc);
    let reducer = args.from_ir.then(|| args.reducer.reducer(&llc)).transpose()?;
    let gpus = match args.from_ir || args.blind && args.paths.is_empty() {
        true => Gpus::without_cases(&judge, target.clone())?,
        false => Gpus::gather(&judge, &config, target.clone(), &args.paths)?,
    };
    let writer = Writer::create(&args.out)?;
    if let Some(folder) = &args.save_batches {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }

    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let material = match args.from_ir {
        true => "from IR".to_owned(),
        false => format!("and {} functions of cases to mutate", gpus.corpus()),
    };
    anstream::eprintln!("fuzzing llc {} with seed {seed}, {material}", llc.version);
    let (count, copies) = (args.count.map(NonZeroU64::get), args.save_batches.as_deref());
    let lit_test = &|reduced: &_| reproducer(reduced, &llc).lit_test();
    let folder = &args.out.join("findings");
    let (strict, blind) = (args.strict, args.blind);
    let plan = Plan { seed, deadline, count, strict, blind, folder, lit_test, copies };
    let ir_file = &|program: &_| ir_reproducer(program, &llc).file();
    let (ending, found) = match &reducer {
        Some(reducer) => run_to_end!(IrSearch::new(&judge, &gpus, plan, reducer, ir_file)?),
        None => run_to_end!(Search::new(&judge, &gpus, plan)?),
    };
    if found.functions == 0 {
        // There is nothing to put in the last report's place.
        return ending.map(|()| Status::Clean);
    }

    let command = args.repetition(seed, found.functions, target);
    let status = process::despite_interrupt(|| args.report(writer, found, &llc, &command));
    ending.and(status)
}

impl Args {
    fn pass(&self) -> Pass {
        self.pass.unwrap_or(if self.from_ir { Pass::ALL } else { Pass::SI_FOLD_OPERANDS })
    }

    fn report(&self, writer: Writer, found: Found, llc: &Llc, command: &str) -> Result<Status> {
        found.outcomes.into_iter().try_for_each(|outcome| writer.add(vec![outcome]))?;
        let coverage = self.out.join("findings").join(COVERAGE);
        fs::write(&coverage, found.coverage)
            .with_context(|| format!("cannot write {}", coverage.display()))?;
        let mut notes = found.sentences;
        notes.push(format!("To repeat it: {command}"));
        let run = Run {
            kind: RunKind::Fuzz,
            llc: Some(llc.info(self.llc.as_deref())),
            pass: named_pass(self.pass()),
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
        words.extend(self.from_ir.then(|| "--from-ir".to_owned()));
        words.extend(self.blind.then(|| "--blind".to_owned()));
        words.extend(self.pass.map(|pass| format!("--pass={}", pass.info.argument)));
        words.extend(
            self.reducer.llvm_reduce.iter().map(|it| format!("--llvm-reduce={}", it.display())),
        );
        words.extend(self.strict.then(|| "--strict".to_owned()));
        words.extend(self.settings.flags());
        words.extend(target.iter().flat_map(Target::flags));
        words.extend(self.paths.iter().map(|path| path.display().to_string()));
        format!("difftest fuzz {}", shell::join(words))
    }
}
