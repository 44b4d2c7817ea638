//! Carrying out a plan on all cores.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use difftest_judge::{Judge, Source};
use difftest_llc::{Clang, Inputs, Llc, PassRunner};
use difftest_results::{Outcome, SkipReason, Skipped, Target};
use difftest_system::process;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::plan::{Plan, PlannedFile, Selection};
use crate::case::Case;

/// How much text small cases may put through one llc together. Beyond it, the start is no longer
/// what takes the time.
const SHARED_BYTES: u64 = 200_000;
/// Only touched pages are ever backed, so this costs nothing.
const STACK_BYTES: usize = 32 << 20;

/// Files that go through one llc.
struct Job<'a> {
    target: &'a Target,
    files: Vec<&'a PlannedFile>,
}

impl Job<'_> {
    fn cost(&self) -> u64 {
        self.files.iter().map(|file| file.cost()).sum()
    }
}

/// Sets how many cases run at once. None is one for each core.
pub fn start_threads(jobs: Option<NonZeroUsize>) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get));
    Ok(pool.stack_size(STACK_BYTES).build_global()?)
}

/// What turns a program into the inputs of the pass.
#[derive(Clone, Copy)]
pub struct Toolchain<'a> {
    pub clang: &'a Clang,
    /// The llc under test lowers what this one cannot.
    pub llc: &'a Llc,
}

/// How a plan was carried out.
pub struct Done {
    pub results: usize,
    /// Beyond what the plan skips.
    pub skipped: Vec<Skipped>,
}

/// Judges everything in `plan`, and gives `record` the results. Each call has those of one file
/// under one target, or some of them.
pub fn execute(
    plan: &Plan,
    judge: &Judge,
    toolchain: Toolchain,
    record: impl Fn(Vec<Outcome>) -> Result<()> + Sync,
) -> Result<Done> {
    let count = AtomicUsize::new(0);
    let record = |outcomes: Vec<Outcome>| {
        count.fetch_add(outcomes.len(), Ordering::Relaxed);
        if outcomes.is_empty() { Ok(()) } else { record(outcomes) }
    };
    for file in &plan.files {
        if let Err(reason) = &file.targets {
            record(vec![judge.rejected_file(&file.name, &Target::default(), reason)])?;
        }
    }

    let jobs = jobs(plan);
    let progress = progress_bar(jobs.iter().map(Job::cost).sum(), judge.llc);
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<Skipped>> {
        let mut skipped = Vec::new();
        while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            let worker = Worker { selection: plan.selection, judge, toolchain, target: job.target };
            worker.run(&job.files, &mut skipped, &record)?;
            progress.inc(job.cost());
            progress.set_message(format!("{} functions", count.load(Ordering::Relaxed)));
        }
        Ok(skipped)
    };
    let stop_the_others = |_: &anyhow::Error| next.store(jobs.len(), Ordering::Relaxed);
    let skipped = rayon::broadcast(|_| work().inspect_err(stop_the_others));
    let skipped = skipped.into_iter().collect::<Result<Vec<_>>>()?.concat();
    process::check_interrupt()?;
    Ok(Done { results: count.into_inner(), skipped })
}

/// The largest come first, so that no core is left with one at the end.
fn jobs<'a>(plan: &'a Plan) -> Vec<Job<'a>> {
    let mut jobs: Vec<Job> = Vec::new();
    // For each target, the job that small files are joining, and its size.
    let mut open: HashMap<&Target, (usize, u64)> = HashMap::new();
    for file in &plan.files {
        for target in file.targets.iter().flatten() {
            match open.get_mut(target) {
                Some((job, size)) if file.can_share && *size + file.size <= SHARED_BYTES => {
                    jobs[*job].files.push(file);
                    *size += file.size;
                }
                _ => {
                    open.extend(file.can_share.then_some((target, (jobs.len(), file.size))));
                    jobs.push(Job { target, files: vec![file] });
                }
            }
        }
    }
    jobs.sort_by_cached_key(|job| Reverse(job.cost()));
    jobs
}

struct Worker<'a> {
    selection: Selection<'a>,
    judge: &'a Judge<'a>,
    toolchain: Toolchain<'a>,
    target: &'a Target,
}

impl Worker<'_> {
    fn run(
        &self,
        files: &[&PlannedFile],
        skipped: &mut Vec<Skipped>,
        record: &impl Fn(Vec<Outcome>) -> Result<()>,
    ) -> Result<()> {
        let mut texts = Vec::new();
        for file in files {
            let name = &file.name;
            let reason = match file.found.read(self.selection.config) {
                Ok(Case::Mir(text)) => {
                    texts.push((name, text));
                    continue;
                }
                Ok(program) => {
                    let record = |outcomes| record(program.label(outcomes, self.toolchain.clang));
                    match self.judge.pass.has_rust_side() {
                        true => self.run_alone(name, &program, record)?,
                        false => self.run_pipeline(name, &program, record)?,
                    }
                }
                Err(error) if self.selection.wants(name, "") => {
                    let reason = format!("cannot read the file: {error:#}");
                    record(vec![self.judge.rejected_file(name, self.target, &reason)])?;
                    continue;
                }
                Err(_) => continue,
            };
            skipped.extend(reason.map(|reason| reason.of(name)));
        }
        if texts.is_empty() {
            return Ok(());
        }
        let sources: Vec<Source> = texts.iter().map(|(name, mir)| Source { name, mir }).collect();
        let wanted = |file: &str, function: &str| self.selection.wants(file, function);
        self.judge.judge_all(&sources, self.target, wanted)?.into_iter().try_for_each(record)
    }

    /// Judges what the pass does in the pipeline. Returns why something was not judged.
    fn run_pipeline(
        &self,
        name: &str,
        case: &Case,
        record: impl Fn(Vec<Outcome>) -> Result<()>,
    ) -> Result<Option<SkipReason>> {
        let wanted = |function: &str| self.selection.wants(name, function);
        match case.trace(self.judge, self.target, self.toolchain.clang)? {
            Ok(trace) => {
                self.judge.judge_trace(name, &trace, wanted, record)?;
                Ok(trace.pipeline().is_global_isel().then_some(SkipReason::GenericPasses))
            }
            Err(untraced) => {
                let outcome = self.judge.judge_untraced(name, self.target, untraced);
                if !wanted(&outcome.function) {
                    return Ok(Some(SkipReason::NotLowered));
                }
                record(vec![outcome]).map(|()| None)
            }
        }
    }

    /// The Rust pass starts from text, so llc's has to as well: its order of uses depends on that.
    fn run_alone(
        &self,
        name: &str,
        case: &Case,
        record: impl Fn(Vec<Outcome>) -> Result<()>,
    ) -> Result<Option<SkipReason>> {
        let Toolchain { clang, llc } = self.toolchain;
        let runner = self.judge.runner(self.target);
        let mut inputs = case.inputs(PassRunner { llc, ..runner }, clang)?;
        if inputs.runs.is_empty() && !std::ptr::eq(llc, self.judge.llc) {
            inputs = case.inputs(runner, clang)?;
        }
        if is_only_declarations(&inputs) {
            return Ok(None);
        }
        let wanted = |function: &str| self.selection.wants(name, function);
        let judged = self.judge.judge_program(name, &inputs, self.target, wanted)?;
        record(judged.outcomes).map(|()| judged.skipped)
    }
}

/// Such a program is not malformed. It has nothing to judge.
fn is_only_declarations(inputs: &Inputs) -> bool {
    inputs.runs.first().is_some_and(|mir| !mir.contains("\nname:"))
}

/// It shows only on a terminal.
fn progress_bar(length: u64, llc: &Llc) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}%  {msg}  {elapsed}");
    let bar = ProgressBar::new(length)
        .with_style(style.expect("a valid template"))
        .with_prefix(format!("llc {}", llc.version))
        .with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(500));
    }
    bar
}
