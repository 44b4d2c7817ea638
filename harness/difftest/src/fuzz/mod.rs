//! A search for faults with generated functions, in [rounds](round) of batches.

mod batch;
mod cause;
mod findings;
mod gpus;
mod progress;
mod round;
mod specimen;
mod steering;
mod tally;

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use rayon::prelude::*;

use self::batch::Judged;
use self::findings::{Findings, Reduction};
pub(crate) use self::gpus::Gpus;
use self::progress::Progress;
use self::round::{Done, Judges, Round};
use self::steering::Steering;
use self::tally::Tally;
use crate::judge::Judge;
use crate::results::{Outcome, Verdict};
use crate::{process, report};

/// Rounds start small, while there is most to learn, and grow to this many batches.
const MAX_ROUND: u64 = 48;
/// A reduction takes as long as several batches. Early on, findings wait so that the search goes on.
const BATCHES_PER_REDUCTION: u64 = 4;

#[derive(Clone, Copy)]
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
        let rest = self.reduce_the_rest(&progress);
        ending.and(rest).and(process::check_interrupt())
    }

    fn run_rounds(&mut self, progress: &Progress) -> Result<()> {
        let llc = self.judge.llc.with_huge_pages();
        let of_batches = &Judge::new(&llc, self.judge.config);
        let judges = Judges { of_cases: self.judge, of_batches };
        let (mut first, mut due) = (0, Vec::new());
        loop {
            let length = (first / 2).clamp(2, MAX_ROUND);
            let round = Round {
                plan: self.plan,
                batches: first..first + length,
                reserve: self.findings.time_to_settle(),
                steering: self.steering.clone(),
            };
            let is_whole = round.run(due, judges, self.gpus, |done| {
                match done {
                    Done::Reduced(reduction) => self.keep(*reduction, progress)?,
                    Done::Judged { batch, functions } => {
                        progress.advance(functions.len() as u64);
                        functions.into_iter().for_each(|it| self.learn(batch, it, progress));
                    }
                }
                progress.set_status(self.status());
                Ok(())
            })?;
            if !is_whole {
                return Ok(());
            }
            due = self.findings.take_due((length / BATCHES_PER_REDUCTION) as usize);
            first += length;
        }
    }

    fn reduce_the_rest(&mut self, progress: &Progress) -> Result<()> {
        progress.set_status(self.status());
        let due = self.findings.take_due(usize::MAX).into_par_iter().with_max_len(1);
        let reductions: Vec<Reduction> =
            due.map(|it| it.reduce(self.judge)).collect::<Result<_>>()?;
        reductions.into_iter().try_for_each(|it| self.keep(it, progress))
    }

    fn keep(&mut self, reduction: Reduction, progress: &Progress) -> Result<()> {
        self.findings.keep(reduction, self.judge.llc, |finding| progress.announce_case(finding))
    }

    fn learn(&mut self, batch: u64, judged: Judged, progress: &Progress) {
        let Judged { function, specimen, outcome } = judged;
        let (gpu_number, gpu) = self.gpus.for_batch(batch);
        let verdict = outcome.as_ref().map_or(Verdict::Match, |it| it.verdict);
        let was_slow = verdict == Verdict::Timeout && outcome.as_ref().is_some_and(|it| it.flaky);
        let lesson = if was_slow { Verdict::Match } else { verdict };
        self.steering.learn(gpu_number, &specimen, &function, lesson);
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
                self.findings.add(&specimen, &function, &gpu.target, outcome, |it| {
                    progress.announce_cause(it)
                });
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
