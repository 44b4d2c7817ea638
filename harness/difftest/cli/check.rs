//! `difftest check BEFORE AFTER`: judge any rewrite of SSA machine code against its input.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use difftest::{Case, Config, Lines, Pass, Source, Targets};
use difftest_amdgpu::Release;
use difftest_llc::dialect::release_that_printed;
use difftest_report::Writer;
use difftest_results::{DEFAULT_PASS, Run, RunKind, parse_release};

use crate::options::{TargetOptions, named_pass};
use crate::status::Status;

const EXAMPLES: &str = "\
Example:
  llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-peephole-sdwa before.mir -o after.mir
  difftest check before.mir after.mir";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The input, in SSA form. Its first RUN line gives the target
    before: PathBuf,
    /// The same functions, rewritten
    after: PathBuf,
    /// The pass that did it, whose RUN line then comes first, and which may set its own fields
    #[arg(long, value_name = "NAME", value_parser = Pass::named, hide_default_value = true)]
    #[arg(default_value = DEFAULT_PASS)]
    pass: Pass,
    /// Where the report goes
    #[arg(long, value_name = "DIR", default_value = "reports/check")]
    out: PathBuf,
    /// Count a change that is not proved as a finding
    #[arg(long)]
    require_proof: bool,
    /// The release by whose facts to judge [default: the one that printed the files, or 22]
    #[arg(long, value_name = "RELEASE", value_parser = parse_release)]
    llvm: Option<Release>,
    /// Settings to lay over the built-in difftest.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    target: TargetOptions,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    ensure!(!args.pass.is_all(), "a pair is the work of one pass; give --pass its name");
    let config = Config::load(args.config.as_deref())?;
    let (before, after) = (read_mir(&args.before, &config)?, read_mir(&args.after, &config)?);
    let (before_name, after_name) =
        (args.before.display().to_string(), args.after.display().to_string());
    let printer = release_that_printed(&after).or_else(|| release_that_printed(&before));
    let fallback = args.target.target(args.llvm.unwrap_or_default())?;
    let case = Case::Mir(before.clone());
    let targets = case.targets(args.pass.info, Lines::ForThePass, fallback.as_ref());
    let targets = targets.and_then(Targets::at_least_one).with_context(|| before_name.clone())?;
    let target = &targets[0];
    let has_gpu =
        |release: &Release| release.gpus().any(|gpu| Some(gpu) == target.gpu().as_deref());
    let release =
        args.llvm.or(printer).or(Release::with_tables().find(has_gpu)).unwrap_or_default();
    let mut notes = Vec::new();
    if release != Release::DEFAULT {
        notes.push(format!(
            "Judged by the facts of LLVM {}; --llvm chooses another release.",
            release.major()
        ));
    }
    if targets.len() > 1 {
        notes.push(format!("{before_name} names several targets; the first was taken: {target}"));
    }

    let pair =
        [(&before_name, &before), (&after_name, &after)].map(|(name, mir)| Source { name, mir });
    let outcomes = args.pass.judge_pair(pair, target, release, &config.normalizer);
    ensure!(!outcomes.is_empty(), "{before_name} has no machine function");
    difftest_system::process::check_interrupt()?;
    let writer = Writer::create(&args.out)?;
    writer.add(outcomes)?;
    let mut flags = fallback.map(|target| target.flags()).unwrap_or_default();
    flags.extend(args.llvm.map(|release| format!("--llvm={}", release.major())));
    let (pass, after) = (named_pass(args.pass), Some(after_name));
    let run = Run {
        kind: RunKind::Check,
        pass,
        after,
        flags,
        notes,
        require_proof: args.require_proof,
        ..Run::default()
    };
    let summary = writer.finish(run, None)?;
    Ok(Status::after_printing(&summary))
}

fn read_mir(path: &Path, config: &Config) -> Result<String> {
    match Case::read(path, config).with_context(|| format!("cannot read {}", path.display()))? {
        Case::Mir(text) => Ok(text),
        _ => bail!(
            "{} is LLVM IR or source, and `check` compares MIR; lower it with llc -stop-before=PASS",
            path.display()
        ),
    }
}
