//! Reducing some findings and judging several batches, all at once.
//!
//! The work of a round depends only on the seed and on earlier rounds, and is handed on in its
//! order. So neither the number of threads nor their speed changes which functions are made.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;
use difftest_judge::Judge;

use super::batch::{self, Batch, Judged};
use super::findings::{Pending, Reduction};
use super::gpus::Gpus;
use super::plan::Plan;
use super::steering::Steering;

pub(super) struct Round<'a> {
    pub plan: Plan<'a>,
    pub gpus: &'a Gpus,
    /// A case must show its finding with llc as users start it.
    pub of_cases: &'a Judge<'a>,
    pub of_batches: &'a Judge<'a>,
    pub batches: Range<u64>,
    /// The time to leave before the deadline, for reductions.
    pub reserve: Duration,
    /// As it stood when the round began.
    pub steering: Steering,
}

enum Job {
    Reduce(Box<Pending>),
    Judge { batch: u64, size: u64 },
}

pub(super) enum Done {
    Reduced(Box<Reduction>),
    Judged { gpu: usize, functions: Vec<Judged> },
}

impl Round<'_> {
    /// Gives `learn` each reduction and then each batch, without a gap. Says whether that was all
    /// of them, or the search is over.
    ///
    /// A batch is handed on as soon as its turn comes: starting llc costs more the more we hold.
    pub(super) fn run(
        &self,
        due: Vec<Pending>,
        mut learn: impl FnMut(Done) -> Result<()>,
    ) -> Result<bool> {
        let total = due.len() + self.batches.clone().count();
        let batches = self.batches.clone().map_while(|batch| {
            let size = self.size_of(batch);
            (size > 0).then_some(Job::Judge { batch, size })
        });
        let jobs = due.into_iter().map(|it| Job::Reduce(Box::new(it))).chain(batches.fuse());
        let jobs = &Mutex::new(jobs.enumerate());
        let waiting = || jobs.lock().unwrap_or_else(PoisonError::into_inner);
        let do_next = || {
            let (turn, job) = waiting().next()?;
            let stop_the_others = |_: &anyhow::Error| waiting().by_ref().for_each(drop);
            Some((turn, self.work(job).inspect_err(stop_the_others)))
        };
        let (sender, finished) = mpsc::channel();
        rayon::in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                // The receiver goes only after an error, which is reported.
                let _ = std::iter::from_fn(do_next).try_for_each(|it| sender.send(it));
            });
            let (mut next, mut early) = (0, BTreeMap::new());
            for (turn, done) in finished {
                early.insert(turn, done);
                while let Some(done) = early.remove(&next) {
                    learn(done?)?;
                    next += 1;
                }
            }
            Ok(next == total)
        })
    }

    fn work(&self, job: Job) -> Result<Done> {
        Ok(match job {
            Job::Reduce(due) => Done::Reduced(Box::new(due.reduce(self.of_cases)?)),
            Job::Judge { batch, size } => {
                let chosen =
                    Batch::new(self.of_batches, &self.plan, batch, self.gpus, &self.steering);
                let gpu = chosen.gpu_number();
                Done::Judged { gpu, functions: chosen.judge(size, self.plan.copies)? }
            }
        })
    }

    /// How many functions a batch is to have. None, once the search is over.
    fn size_of(&self, batch: u64) -> u64 {
        let is_late = self.plan.deadline.is_some_and(|it| Instant::now() + self.reserve >= it);
        if batch > 0 && is_late {
            return 0;
        }
        let count = self.plan.count.unwrap_or(u64::MAX);
        batch::start(batch + 1).min(count).saturating_sub(batch::start(batch))
    }
}
