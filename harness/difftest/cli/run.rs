//! `difftest [PATH…]`: run both passes on each case and write a report.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use difftest::run::{self, Plan, Selection, Toolchain};
use difftest::{Judge, Llc};
use difftest_report::Writer;
use difftest_results::{Baseline, Run, Shard, Target};
use difftest_system::plain;
use regex::Regex;

use crate::options::{
    ClangOptions, PassOption, Settings, TargetOptions, any_later_release, named_pass,
};
use crate::status::Status;

pub(crate) const EXAMPLES: &str = "\
Examples:
  difftest --llc build/bin/llc                       the bundled cases
  difftest --llc 21.1.8 llvm/test/CodeGen/AMDGPU     LLVM's tests of the pass, under a release
  difftest kernel.hip -mcpu=gfx942                   a program of your own
  difftest kernel.ll --pass all                      every pass on SSA machine code
  difftest explain kernel.hip -mcpu=gfx942           which pass gets a program wrong
  difftest --llc new/llc --against old/llc           what a patch changes
  difftest --baseline last-night/results.json        fail only on what is new

Exit status: 0 nothing unexpected, 1 findings, 2 could not run.";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Cases (.mir, .ll, .bc, .cl, .hip) or folders of them [default: the bundled cases]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The llc to test: a path, or a release number to fetch [default: LLVM 22's]
    #[arg(long)]
    llc: Option<PathBuf>,
    /// Where the report goes
    #[arg(long, value_name = "DIR", default_value = "reports/latest")]
    out: PathBuf,
    /// How many cases run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run only the functions whose name, or whose file's path, matches
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    /// Take every AMDGPU file in a folder, and not only the tests of this pass
    #[arg(long)]
    all: bool,
    /// Count `equivalent` as a finding
    #[arg(long)]
    strict: bool,
    /// Count a change that is not proved as a finding
    #[arg(long)]
    require_proof: bool,
    /// Run part K of N, counted from 1; `difftest merge` joins the parts
    #[arg(long, value_name = "K/N", value_parser = run::parse_shard)]
    shard: Option<Shard>,
    /// Compare with an earlier run, and fail only on what is new
    #[arg(long, value_name = "RESULTS_JSON")]
    baseline: Option<PathBuf>,
    /// Compare with another llc, and fail only on what is new
    #[arg(long, value_name = "LLC", conflicts_with = "baseline")]
    against: Option<PathBuf>,
    /// Exit with 125 when the run cannot be made, as `git bisect run` wants
    #[arg(long)]
    bisect_run: bool,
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
    let config = args.settings.config()?;
    let fallback = args.target.target(any_later_release())?;
    run::start_threads(args.jobs)?;
    let (pass, filter, fallback) = (args.pass.pass, args.filter.as_ref(), fallback.as_ref());
    let selection = Selection { pass, config: &config, all: args.all, filter, fallback };
    let mut plan = Plan::make(&args.paths, selection, args.shard)?;
    let mut baseline = args.baseline.as_deref().map(Baseline::open).transpose()?;
    let llc = args.settings.llc(args.llc.as_deref(), &config)?;
    args.target.target(llc.release())?;
    let judge = config.judge(pass.in_llc(&llc)?, &llc);
    let other =
        args.against.as_deref().map(|it| args.settings.llc(Some(it), &config)).transpose()?;
    // Both sides of a comparison must get the same input, and the older llc's suits both.
    let lowering = other.as_ref().filter(|other| other.version <= llc.version).unwrap_or(&llc);
    let llcs: Vec<&Llc> = [lowering, &llc].into_iter().chain(&other).collect();
    let clang = args.clang.clang(&llcs, llc.limits)?;
    plan.require_clang(&clang)?;
    let toolchain = Toolchain { clang: &clang, llc: lowering };
    let writer = Writer::create(&args.out)?;
    for warning in plan.warnings(llc.release()) {
        anstream::eprintln!("warning: {}", plain::line(&warning));
    }

    if let Some(other) = &other {
        let theirs = Writer::create(&args.out)?;
        let judge = config.judge(pass.in_llc(other)?, other);
        run::execute(&plan, &judge, toolchain, |it| theirs.add(it))?;
        let run = Run { llc: Some(other.info(args.against.as_deref())), ..Run::default() };
        baseline = Some(theirs.into_baseline(run));
    }
    let done = run::execute(&plan, &judge, toolchain, |it| writer.add(it))?;
    plan.skipped.extend(done.skipped);
    // What IR holds is known only now. A shard may well be empty, and `merge` still needs it.
    // Under `all` there is no row where no pass changed anything.
    let may_be_empty = args.shard.is_some() || pass.is_all() && filter.is_none();
    ensure!(done.results > 0 || may_be_empty, selection.no_cases(&plan.skipped));

    let summary = writer.finish(args.describe(&plan, &judge, fallback), baseline)?;
    Ok(Status::after_printing(&summary))
}

impl Args {
    fn describe(&self, plan: &Plan, judge: &Judge, fallback: Option<&Target>) -> Run {
        let mut flags = self.settings.flags();
        flags.extend(self.clang.flags());
        flags.extend(self.all.then(|| "--all".to_owned()));
        flags.extend(fallback.iter().flat_map(|target| target.flags()));
        Run {
            llc: Some(judge.llc.info(self.llc.as_deref())),
            pass: named_pass(judge.pass),
            strict: self.strict,
            require_proof: self.require_proof,
            bundled: self.paths.is_empty(),
            flags,
            filter: self.filter.as_ref().map(Regex::to_string),
            shard: self.shard,
            fingerprint: plan.fingerprint.clone(),
            known_faults: judge
                .known_faults
                .iter()
                .map(|fault| fault.listed(judge.llc.version))
                .collect(),
            skipped: plan.skipped.clone(),
            passed_over: plan.passed_over,
            notes: plan.warnings(judge.llc.release()),
            ..Run::default()
        }
    }
}
