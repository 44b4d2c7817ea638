//! Judging several batches at once.
//!
//! The batches of a round depend only on the seed and on earlier rounds, and are handed on in their
//! order. So neither the number of threads nor their speed changes which functions are made.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::batch::{self, Batch, Judged};
use super::steering::Steering;
use super::{Gpus, Plan};
use crate::judge::Judge;

pub(super) struct Round<'a> {
    pub plan: Plan<'a>,
    pub batches: Range<u64>,
    /// The time to leave before the deadline, for reductions.
    pub reserve: Duration,
    /// As it stood when the round began.
    pub steering: Steering,
}

impl Round<'_> {
    /// Gives `learn` each batch and its number, without a gap. Says whether that was all of them,
    /// or the search is over.
    ///
    /// A batch is handed on as soon as its turn comes: starting llc costs more the more we hold.
    pub(super) fn judge(
        &self,
        judge: &Judge,
        gpus: &Gpus,
        mut learn: impl FnMut(u64, Vec<Judged>),
    ) -> Result<bool> {
        let next = &AtomicU64::new(self.batches.start);
        let judge_next = || {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let size = Some(self.size_of(number)).filter(|&size| size > 0)?;
            let batch = Batch::new(self.plan.seed, number, gpus, &self.steering);
            let judged = batch.judge(size, judge, self.plan.copies);
            if judged.is_err() {
                next.store(self.batches.end, Ordering::Relaxed);
            }
            Some((number, judged))
        };
        let (sender, finished) = mpsc::channel();
        rayon::in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| {
                // The receiver goes only after an error, which is reported.
                let _ = std::iter::from_fn(judge_next).try_for_each(|it| sender.send(it));
            });
            let (mut due, mut early) = (self.batches.start, BTreeMap::new());
            for (number, judged) in finished {
                early.insert(number, judged);
                while let Some(judged) = early.remove(&due) {
                    learn(due, judged?);
                    due += 1;
                }
            }
            Ok(due == self.batches.end)
        })
    }

    /// How many functions a batch is to have. None, once the round or the search is over.
    fn size_of(&self, batch: u64) -> u64 {
        let is_late = self.plan.deadline.is_some_and(|it| Instant::now() + self.reserve >= it);
        if batch >= self.batches.end || batch > 0 && is_late {
            return 0;
        }
        let count = self.plan.count.unwrap_or(u64::MAX);
        batch::start(batch + 1).min(count).saturating_sub(batch::start(batch))
    }
}
