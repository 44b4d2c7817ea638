//! `difftest reduce`: shrink a case while its finding stays the same.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use difftest::reduce::{self, Budget, Finding, LlvmReduce, Reduced, ReducedProgram, Wanted};
use difftest::{Case, Config, Judge, Llc, Outcome, Pass, Target, find_llc};
use difftest_llc::release;
use difftest_report::{IrReproducer, Reproducer};
use difftest_results::CaseKind;
use difftest_system::{files, plain, process};
use indicatif::{ProgressBar, ProgressFinish};

use crate::options::{ClangOptions, ReducerOption, Settings, TargetOptions};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  difftest reduce big.mir -o small.mir
  difftest reduce kernel.cl -mcpu=gfx942 -o small.ll      the IR, and small.mir beside it
  difftest reduce kernel.ll -mcpu=gfx900 --llc 21.1.8 --function main -o small.mir > issue.md

OUT is a lit test, and always holds the best so far. Standard output is text for an LLVM issue.
Exit status: 0 reduced, 2 could not run or the case has no finding, 130 interrupted.";
/// Of `--time`. The rest is for the MIR, which shrinks much faster.
const SHARE_OF_IR: f64 = 0.8;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A .mir, .ll, .bc, .cl or .hip file
    case: PathBuf,
    /// Where to write the reduced case. A name that ends in .ll reduces a program's IR too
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
    /// The pass to test, as llc's -run-pass takes it, or `all` for every pass on SSA machine code
    /// [default: all for OUT.ll, and else si-fold-operands]
    #[arg(long, value_name = "NAME", value_parser = Pass::named)]
    pass: Option<Pass>,
    #[command(flatten)]
    reducer: ReducerOption,
    /// The llcs that the issue compares with, or `none` [default: those that need no fetching]
    #[arg(long, value_name = "LLC,…", value_delimiter = ',')]
    releases: Vec<PathBuf>,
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
    let wants_ir = CaseKind::of(&args.out) == Some(CaseKind::Ir) && !matches!(case, Case::Mir(_));
    let ir_out = wants_ir.then(|| OutputFile::new(&args.out, &args.case)).transpose()?;
    let mir_path = if wants_ir { args.out.with_extension("mir") } else { args.out.clone() };
    let mir_out = OutputFile::new(&mir_path, &args.case)?;
    ensure!(
        !CaseKind::is_program(&mir_path) && mir_path != Path::new("-"),
        "the result is a MIR file; give -o a name that ends in .mir or, for a program, in .ll"
    );
    let llc = args.settings.llc(args.llc.as_deref(), &config)?;
    let reducer = wants_ir.then(|| args.reducer.reducer(&llc)).transpose()?;
    let named_releases = args.named_releases(&llc)?;
    let fallback = args.target.target(llc.release())?;
    let clang = args.clang.clang(&[&llc], llc.limits)?;
    let pass = args.pass.unwrap_or(if wants_ir { Pass::ALL } else { Pass::SI_FOLD_OPERANDS });
    let judge = config.judge(pass.in_llc(&llc)?, &llc);
    let (function, target) = (args.function.as_deref(), args.run_line.as_deref());
    let wanted = Wanted { function, target, fallback: fallback.as_ref() };
    let (mut finding, others) = Finding::worst(&judge, &clang, &name, &case, &wanted)
        .with_context(|| format!("cannot reduce {name}"))?;
    announce(&finding.outcome, others);

    let reduction = Reduction { judge: &judge, started, time: args.time };
    let mut program = None;
    if let Some((out, reducer)) = ir_out.zip(reducer) {
        let whole = ReducedProgram::unreduced(&judge, &clang, &case, &finding)?;
        finding = program.insert(reduction.of_ir(&whole, &reducer, &out)?).finding(&judge)?;
    }
    let reduced = reduction.of_mir(&finding, &mir_out)?;
    let triage = reduced.outcome.convicts_llc().then(|| {
        let at_hand =
            || release::at_hand().into_iter().filter_map(|it| Llc::open(&it.1, llc.limits).ok());
        let others = named_releases.unwrap_or_else(|| at_hand().collect());
        reduce::triage(&judge, &reduced, program.as_ref().map(|it| (it, &*finding.mir)), &others)
    });
    let (triage, program) =
        (triage.transpose()?, program.as_ref().map(|it| ir_reproducer(it, &llc)));
    anstream::print!(
        "{}",
        reproducer(&reduced, &llc).issue(&name, program.as_ref(), triage.as_ref())
    );
    Ok(Status::Clean)
}

impl Args {
    /// None if the choice is ours.
    fn named_releases(&self, llc: &Llc) -> Result<Option<Vec<Llc>>> {
        let named = self.releases.iter().filter(|it| *it != Path::new("none"));
        let opened = named.map(|it| find_llc(Some(it), llc.limits));
        (!self.releases.is_empty()).then(|| opened.collect()).transpose()
    }
}

/// The reductions of one command, which share its time.
struct Reduction<'a> {
    judge: &'a Judge<'a>,
    started: Instant,
    time: Option<Duration>,
}

impl Reduction<'_> {
    fn of_ir(
        &self,
        whole: &ReducedProgram,
        reducer: &LlvmReduce,
        out: &OutputFile,
    ) -> Result<ReducedProgram> {
        let write = |it: &ReducedProgram| out.write(&ir_reproducer(it, self.judge.llc).file());
        write(whole)?;
        let (spinner, all) = (spinner(), whole.instructions());
        let time = self.time_left().map(|it| it.mul_f64(SHARE_OF_IR));
        let reduced =
            whole.reduce(self.judge, reducer, Budget { time, batches: None }, |best| {
                spinner
                    .set_message(format!("{} of {all} IR instructions left", best.instructions()));
                // The last write reports the error, if it lasts.
                let _ = write(best);
            })?;
        spinner.finish_and_clear();
        write(&reduced)?;
        let left = format!("{} of {all} IR instructions", reduced.instructions());
        self.conclude(out, &left, reduced.is_minimal, true).map(|()| reduced)
    }

    fn of_mir(&self, finding: &Finding, out: &OutputFile) -> Result<Reduced> {
        let whole = Reduced::unreduced(finding);
        let write = |it: &Reduced| out.write(&reproducer(it, self.judge.llc).lit_test());
        write(&whole)?;
        let (spinner, all) = (spinner(), whole.instructions);
        let reduced = reduce::reduce(
            self.judge,
            finding,
            Budget { time: self.time_left(), batches: None },
            |best| {
                spinner.set_message(format!("{} of {all} instructions left", best.instructions));
                let _ = write(best);
            },
        )?;
        spinner.finish_and_clear();
        write(&reduced)?;
        let left = format!("{} of {all} instructions", reduced.instructions);
        self.conclude(out, &left, reduced.is_minimal, self.time_left() == Some(Duration::ZERO))
            .map(|()| reduced)
    }

    fn time_left(&self) -> Option<Duration> {
        self.time.map(|it| it.saturating_sub(self.started.elapsed()))
    }

    fn conclude(
        &self,
        out: &OutputFile,
        left: &str,
        is_minimal: bool,
        is_late: bool,
    ) -> Result<()> {
        let caveat = match is_minimal {
            true => "",
            false if process::interrupted() => ", the best so far",
            false if is_late => ", the best in the time given",
            false => "; the finding does not show on the function alone, so nothing was removed",
        };
        let (path, seconds) = (plain::line(&out.name), self.started.elapsed().as_secs_f64());
        anstream::eprintln!("wrote {path}: {left} after {seconds:.1} s{caveat}");
        process::check_interrupt()
    }
}

fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(200));
    spinner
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

/// The file for a result.
struct OutputFile {
    /// As the user gave it.
    name: String,
    path: PathBuf,
}

impl OutputFile {
    /// Refuses now what could not be written later, or would lose something.
    fn new(path: &Path, case: &Path) -> Result<OutputFile> {
        let name = path.display().to_string();
        if let Ok(existing) = fs::metadata(path) {
            let is_same =
                |case: fs::Metadata| (case.dev(), case.ino()) == (existing.dev(), existing.ino());
            ensure!(
                !fs::metadata(case).is_ok_and(is_same),
                "{name} is the input; give -o another file"
            );
            ensure!(existing.is_file(), "{name} is not a regular file; give -o the name of one");
        }
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        files::draft_of(&path).with_context(|| format!("cannot write {name}"))?;
        Ok(OutputFile { name, path })
    }

    fn write(&self, text: &str) -> Result<()> {
        files::replace(&self.path, text)
    }
}

pub(crate) fn ir_reproducer<'a>(program: &'a ReducedProgram, llc: &Llc) -> IrReproducer<'a> {
    let ReducedProgram { ir, options, outcome, .. } = program;
    let target = llc.spelling_in_tests(&Target::from_flags(&outcome.target));
    IrReproducer { ir, options, outcome, llc: llc.version, target }
}

pub(crate) fn reproducer<'a>(reduced: &'a Reduced, llc: &Llc) -> Reproducer<'a> {
    let target = llc.spelling_in_tests(&Target::from_flags(&reduced.outcome.target));
    Reproducer { mir: &reduced.mir, outcome: &reduced.outcome, llc: llc.version, target }
}
