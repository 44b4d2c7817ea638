//! `difftest reduce`: shrink a case while its finding stays the same.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use difftest::reduce::{self, Budget, Finding, Reduced, Wanted};
use difftest::{Case, Config, Llc, Outcome, Target};
use difftest_report::Reproducer;
use difftest_results::CaseKind;
use difftest_system::{files, plain, process};
use indicatif::{ProgressBar, ProgressFinish};

use crate::options::{ClangOptions, PassOption, Settings, TargetOptions};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  difftest reduce big.mir -o small.mir
  difftest reduce kernel.ll -mcpu=gfx900 --llc 21.1.8 --function main -o small.mir > issue.md

OUT is a lit test, and always holds the best so far. Standard output is text for an LLVM issue.
Exit status: 0 reduced, 2 could not run or the case has no finding, 130 interrupted.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A .mir, .ll, .bc, .cl or .hip file
    case: PathBuf,
    /// Where to write the reduced case
    #[arg(short, long, value_name = "OUT")]
    out: PathBuf,
    /// The llc under test: a path, or a release number [default: llc-22]
    #[arg(long, value_name = "LLC")]
    llc: Option<PathBuf>,
    /// The function to reduce [default: the one with the worst finding]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Take only the RUN lines whose target flags contain this, such as gfx900
    #[arg(long = "target", value_name = "FLAGS", allow_hyphen_values = true)]
    run_line: Option<String>,
    /// Stop searching after this long, and keep the best so far
    #[arg(long, value_name = "SECONDS", value_parser = Config::parse_seconds)]
    time: Option<Duration>,
    #[command(flatten)]
    pass: PassOption,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    clang: ClangOptions,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    let (started, name) = (Instant::now(), args.case.display().to_string());
    let config = args.settings.config()?;
    let case = Case::read(&args.case, &config).with_context(|| format!("cannot read {name}"))?;
    let out = output_file(&args.out, &args.case)?;
    let llc = args.settings.llc(args.llc.as_deref(), &config)?;
    let fallback = args.target.target(llc.release())?;
    let clang = args.clang.clang(&[&llc], llc.limits)?;
    let judge = config.judge(args.pass.pass.in_llc(&llc)?, &llc);
    let (function, target) = (args.function.as_deref(), args.run_line.as_deref());
    let wanted = Wanted { function, target, fallback: fallback.as_ref() };
    let (finding, others) = Finding::worst(&judge, &clang, &name, &case, &wanted)
        .with_context(|| format!("cannot reduce {name}"))?;
    announce(&finding.outcome, others);

    let whole = Reduced::unreduced(&finding);
    let write = |reduced: &Reduced| files::replace(&out, reproducer(reduced, &llc).lit_test());
    write(&whole)?;
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(200));
    let budget = Budget { time: args.time, batches: None };
    let reduced = reduce::reduce(&judge, &finding, budget, |best| {
        let (left, all) = (best.instructions, whole.instructions);
        spinner.set_message(format!("{left} of {all} instructions left"));
        // The last write reports the error, if it lasts.
        let _ = write(best);
    })?;
    spinner.finish_and_clear();
    write(&reduced)?;

    let caveat = match reduced.is_minimal {
        true => "",
        false if process::interrupted() => ", the best so far",
        false if args.time.is_some_and(|time| started.elapsed() >= time) => {
            ", the best in the time given"
        }
        false => "; the finding does not show on the function alone, so nothing was removed",
    };
    let (before, after, seconds) =
        (whole.instructions, reduced.instructions, started.elapsed().as_secs_f64());
    let path = plain::line(&args.out.display().to_string());
    anstream::eprintln!(
        "wrote {path}: {after} of {before} instructions after {seconds:.1} s{caveat}"
    );
    process::check_interrupt()?;
    anstream::print!("{}", reproducer(&reduced, &llc).issue(&name));
    Ok(Status::Clean)
}

fn announce(outcome: &Outcome, others: usize) {
    let blame = outcome.blame.map(|blame| format!(", blamed on {blame}")).unwrap_or_default();
    let cause = outcome.cause().unwrap_or_default();
    let pass =
        if outcome.has_rust_side() { String::new() } else { format!(" under {}", outcome.pass) };
    let (function, target, verdict) = (&outcome.function, &outcome.target, outcome.verdict);
    let line = format!("{function}{pass} ({target}): {verdict}{blame}: {cause}");
    anstream::eprintln!("reducing {}", plain::line(&line));
    if others > 0 {
        anstream::eprintln!("the case has {others} more with a finding; --function chooses");
    }
}

/// The file for the result. Refuses now what could not be written later, or would lose something.
fn output_file(path: &Path, case: &Path) -> Result<PathBuf> {
    let name = path.display();
    if let Ok(existing) = fs::metadata(path) {
        let is_same =
            |case: fs::Metadata| (case.dev(), case.ino()) == (existing.dev(), existing.ino());
        ensure!(
            !fs::metadata(case).is_ok_and(is_same),
            "{name} is the input; give -o another file"
        );
        ensure!(existing.is_file(), "{name} is not a regular file; give -o the name of one");
    }
    ensure!(
        !CaseKind::is_program(path) && path != "-",
        "the result is a MIR file; give -o a name that ends in .mir"
    );
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    files::draft_of(&path).with_context(|| format!("cannot write {name}"))?;
    Ok(path)
}

pub(crate) fn reproducer<'a>(reduced: &'a Reduced, llc: &Llc) -> Reproducer<'a> {
    let target = llc.spelling_of(&Target::from_flags(&reduced.outcome.target));
    Reproducer { mir: &reduced.mir, outcome: &reduced.outcome, llc: llc.version, target }
}
