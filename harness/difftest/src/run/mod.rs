//! Carrying out a plan on all cores.

mod plan;
mod shard;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use self::plan::PlannedFile;
pub(crate) use self::plan::{Plan, Selection, no_cases};
pub(crate) use self::shard::parse_shard;
use crate::judge::{self, Judge, Source};
use crate::llc::Llc;
use crate::process;
use crate::report::Writer;
use crate::results::Outcome;
use crate::target::Target;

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
pub(crate) fn start_threads(jobs: Option<NonZeroUsize>) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, NonZeroUsize::get));
    Ok(pool.stack_size(STACK_BYTES).build_global()?)
}

/// Judges everything in `plan`, and returns how many results `writer` got.
pub(crate) fn execute(
    plan: &Plan,
    judge: &Judge,
    lowering: &Llc,
    writer: &Writer,
) -> Result<usize> {
    let count = AtomicUsize::new(0);
    let record = |outcomes: Vec<Outcome>| {
        count.fetch_add(outcomes.len(), Ordering::Relaxed);
        if outcomes.is_empty() { Ok(()) } else { writer.add(outcomes) }
    };
    for file in &plan.files {
        if let Err(reason) = &file.targets {
            record(vec![judge::rejected_file(&file.name, &Target::default(), reason)])?;
        }
    }

    let jobs = jobs(plan);
    let progress = progress_bar(jobs.iter().map(Job::cost).sum(), judge.llc);
    let next = AtomicUsize::new(0);
    let work = || -> Result<()> {
        while let Some(job) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
            run_job(job, plan.selection, judge, lowering)?.into_iter().try_for_each(record)?;
            progress.inc(job.cost());
            progress.set_message(format!("{} functions", count.load(Ordering::Relaxed)));
        }
        Ok(())
    };
    let stop_the_others = |_: &anyhow::Error| next.store(jobs.len(), Ordering::Relaxed);
    rayon::broadcast(|_| work().inspect_err(stop_the_others))
        .into_iter()
        .collect::<Result<()>>()?;
    process::check_interrupt()?;
    Ok(count.into_inner())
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

/// The results of each of the job's files.
fn run_job(
    job: &Job,
    selection: Selection,
    judge: &Judge,
    lowering: &Llc,
) -> Result<Vec<Vec<Outcome>>> {
    let cases: Vec<_> = job.files.iter().map(|file| file.found.read(judge.config)).collect();
    let (mut inputs, mut refused) = (Vec::new(), Vec::new());
    for (file, case) in job.files.iter().zip(&cases) {
        let (reason, log) = match case {
            Err(error) => (format!("cannot read the file: {error:#}"), None),
            Ok(case) => match case.mir(lowering, job.target)? {
                Err(failure) => (failure.reason, Some(failure.log)),
                Ok(mir) => {
                    inputs.push((&*file.name, mir, case.program_hash()));
                    continue;
                }
            },
        };
        if selection.wants(&file.name, "") {
            refused.push(vec![Outcome {
                log,
                ..judge::rejected_file(&file.name, job.target, &reason)
            }]);
        }
    }
    // IR that only declares things is not malformed. It has nothing to judge.
    inputs.retain(|(_, mir, program_hash)| program_hash.is_none() || mir.contains("\nname:"));
    let sources: Vec<Source> = inputs.iter().map(|(name, mir, _)| Source { name, mir }).collect();
    let mut outcomes =
        judge.judge_all(&sources, job.target, |file, function| selection.wants(file, function))?;
    for (outcomes, (_, _, program_hash)) in outcomes.iter_mut().zip(&inputs) {
        outcomes.iter_mut().for_each(|outcome| outcome.program_hash.clone_from(program_hash));
    }
    outcomes.append(&mut refused);
    Ok(outcomes)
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
