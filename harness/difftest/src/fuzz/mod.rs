//! A search for faults with generated functions.
//!
//! It goes in rounds of batches. The batches of a round depend only on the seed and on earlier
//! rounds, and are learnt from in their order. So neither the number of threads nor their speed
//! changes which functions are made.

mod batch;
mod cause;
mod findings;
mod gpus;
mod progress;
mod specimen;
mod steering;
mod tally;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::Result;

use self::batch::{Batch, Judged};
use self::findings::Findings;
pub(crate) use self::gpus::Gpus;
use self::progress::Progress;
use self::steering::Steering;
use self::tally::Tally;
use crate::judge::Judge;
use crate::results::{Outcome, Verdict};
use crate::{process, report};

/// Rounds start small, while there is most to learn, and grow to this many batches.
const MAX_ROUND: u64 = 48;
/// A reduction takes as long as several batches. Early on, findings wait so that the search goes on.
const BATCHES_PER_REDUCTION: u64 = 4;

pub(crate) struct Plan<'a> {
    pub seed: u64,
    /// When the search should be over, with its findings reduced.
    pub deadline: Option<Instant>,
    pub count: Option<u64>,
    /// Whether `equivalent` is a finding.
    pub strict: bool,
    /// Where to leave a copy of each batch.
    pub copies: Option<&'a Path>,
}

pub(crate) struct Search<'a> {
    judge: &'a Judge<'a>,
    gpus: &'a Gpus,
    plan: Plan<'a>,
    steering: Steering,
    findings: Findings,
    tally: Tally,
}

impl<'a> Search<'a> {
    /// Reduced cases go into `folder` as they are found.
    pub(crate) fn new(
        judge: &'a Judge,
        gpus: &'a Gpus,
        plan: Plan<'a>,
        folder: &Path,
    ) -> Result<Self> {
        let findings = Findings::create(folder.to_owned())?;
        Ok(Search {
            judge,
            gpus,
            plan,
            steering: Steering::default(),
            findings,
            tally: Tally::default(),
        })
    }

    /// Goes on until the plan's end or Ctrl-C. Even after an error, what was found is kept.
    pub(crate) fn run(&mut self) -> Result<()> {
        let progress = Progress::start();
        let ending = self.run_rounds(&progress);
        let rest = self.reduce(usize::MAX, &progress);
        ending.and(rest).and(process::check_interrupt())
    }

    fn run_rounds(&mut self, progress: &Progress) -> Result<()> {
        let mut first = 0;
        while self.size_of(first) > 0 {
            progress.set_status(self.status());
            let length = (first / 2).clamp(2, MAX_ROUND);
            for (number, judged) in self.judge_round(first, first + length, progress) {
                judged?.into_iter().for_each(|it| self.learn(number, it, progress));
            }
            self.reduce((length / BATCHES_PER_REDUCTION) as usize, progress)?;
            first += length;
        }
        Ok(())
    }

    fn reduce(&mut self, most: usize, progress: &Progress) -> Result<()> {
        progress.set_status(self.status());
        self.findings.settle(self.judge, most, |finding| progress.announce_case(finding))
    }

    /// How many functions a batch is to have. None, once the search is over.
    fn size_of(&self, batch: u64) -> u64 {
        let done = Instant::now() + self.findings.time_to_settle();
        if batch > 0 && self.plan.deadline.is_some_and(|deadline| done >= deadline) {
            return 0;
        }
        let count = self.plan.count.unwrap_or(u64::MAX);
        batch::start(batch + 1).min(count).saturating_sub(batch::start(batch))
    }

    /// The batches from `first` that were started in time, in order and without a gap.
    fn judge_round(
        &self,
        first: u64,
        end: u64,
        progress: &Progress,
    ) -> Vec<(u64, Result<Vec<Judged>>)> {
        let next = AtomicU64::new(first);
        let judge_next = || {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let size = Some(self.size_of(number)).filter(|&size| size > 0 && number < end)?;
            let batch = Batch::new(self.plan.seed, number, self.gpus, &self.steering);
            let judged = batch.judge(size, &self.judge.sifting(), self.plan.copies);
            match judged {
                Ok(_) => progress.advance(size),
                Err(_) => next.store(end, Ordering::Relaxed),
            }
            Some((number, judged))
        };
        let by_thread = rayon::broadcast(|_| std::iter::from_fn(judge_next).collect::<Vec<_>>());
        let mut batches: Vec<_> = by_thread.into_iter().flatten().collect();
        batches.sort_by_key(|(number, _)| *number);
        batches
            .into_iter()
            .zip(first..)
            .take_while(|(batch, due)| batch.0 == *due)
            .map(|it| it.0)
            .collect()
    }

    fn learn(&mut self, batch: u64, Judged { specimen, outcome }: Judged, progress: &Progress) {
        let (gpu_number, gpu) = self.gpus.for_batch(batch);
        let verdict = outcome.as_ref().map_or(Verdict::Match, |it| it.verdict);
        let was_slow = verdict == Verdict::Timeout && outcome.as_ref().is_some_and(|it| it.flaky);
        self.steering.learn(gpu_number, &specimen, if was_slow { Verdict::Match } else { verdict });
        *self.tally.verdicts.entry(verdict).or_default() += 1;
        self.tally.mutants += u64::from(specimen.is_mutant);
        let Some(outcome) = outcome else { return };
        if !was_slow && verdict != Verdict::Rejected {
            self.tally.count_difference(&outcome);
        }
        match verdict {
            _ if was_slow => self.tally.slow += 1,
            Verdict::Rejected => {
                *self
                    .tally
                    .refusals
                    .entry(report::cause(&outcome).unwrap_or_default())
                    .or_default() += 1;
            }
            Verdict::Differs | Verdict::Equivalent if outcome.known.is_some() => {}
            _ if verdict.is_finding(self.plan.strict) => {
                self.findings
                    .add(&specimen, &gpu.target, outcome, |it| progress.announce_cause(it));
            }
            _ => {}
        }
    }

    fn status(&self) -> String {
        let known = self.findings.iter().filter(|it| it.outcome.known.is_some()).count();
        let new = self.findings.iter().count() - known;
        let (reach, pending) = (tally::reach(&self.steering), self.findings.pending());
        format!("{reach}; {new} new, {known} known, {pending} to reduce")
    }

    /// How many functions were judged, which is the count that repeats this search.
    pub(crate) fn functions(&self) -> u64 {
        self.tally.functions()
    }

    /// The commonest reason, if llc refused every function.
    pub(crate) fn refusal_of_all(&self) -> Option<&str> {
        let is_all = self.tally.verdicts.keys().all(|&verdict| verdict == Verdict::Rejected);
        self.tally
            .refusals
            .iter()
            .filter(|_| is_all)
            .max_by_key(|(_, count)| **count)
            .map(|it| &**it.0)
    }

    /// The finding on each reduced case.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.findings.iter().map(|finding| finding.outcome.clone())
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        self.tally.sentences(&self.steering)
    }

    pub(crate) fn coverage(&self) -> String {
        tally::table(&self.steering, &self.findings)
    }
}
