//! `difftest explain`: name the first pass that gets a program wrong.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use difftest::{Case, Pass, explain, run};
use difftest_report::Writer;
use difftest_results::Run;

use crate::options::{ClangOptions, Settings, TargetOptions, named_pass};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  difftest explain kernel.hip -mcpu=gfx942
  difftest explain kernel.ll --llc build/bin/llc

Standard output ends with `first wrong pass: NAME` or `first wrong pass: none`.
Exit status: 0 no pass is convicted, 1 one is (known fault or not), 2 could not run.";
/// Gives each instruction its source line, and does not change the code.
const LINE_TABLES: &str = "-gline-tables-only";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A .ll, .bc, .cl or .hip file
    program: PathBuf,
    /// The llc to test: a path, or a release number to fetch [default: LLVM 22's]
    #[arg(long)]
    llc: Option<PathBuf>,
    /// Where the report goes
    #[arg(long, value_name = "DIR", default_value = "reports/explain")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    clang: ClangOptions,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    let (config, name) = (args.settings.config()?, args.program.display().to_string());
    let case = Case::read(&args.program, &config).with_context(|| format!("cannot read {name}"))?;
    ensure!(
        !matches!(case, Case::Mir(_)),
        "{name} is not a program; give a .ll, .bc, .cl or .hip file, or run MIR with --pass all"
    );
    run::start_threads(None)?;
    let llc = args.settings.llc(args.llc.as_deref(), &config)?;
    let given = args.target.target(llc.release())?;
    let targets =
        case.chosen_targets(Pass::ALL.info, given.as_ref()).with_context(|| name.clone())?;
    let target = &targets[0];
    let note = format!("Of the program's targets, the first was taken: {target}. -mcpu chooses.");
    let mut clang = args.clang.clang(&[&llc], llc.limits)?;
    clang.flags.insert(0, LINE_TABLES.to_owned());
    let judge = config.judge(Pass::ALL.in_llc(&llc)?, &llc);
    let writer = Writer::create(&args.out)?;
    let explained = explain::explain(&judge, &clang, &name, &case, target, |it| writer.add(it))
        .with_context(|| format!("cannot explain {name}"))?;

    let run = Run {
        llc: Some(llc.info(args.llc.as_deref())),
        pass: named_pass(judge.pass),
        pipeline: explained.pipeline,
        flags: [args.settings.flags(), args.clang.flags(), target.flags()].concat(),
        known_faults: judge.known_faults.iter().map(|it| it.listed(llc.version)).collect(),
        skipped: explained.skipped,
        notes: (targets.len() > 1).then_some(note).into_iter().collect(),
        ..Run::default()
    };
    Ok(Status::after_printing(&writer.finish(run, None)?))
}
