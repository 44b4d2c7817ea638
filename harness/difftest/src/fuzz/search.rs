//! Running [rounds](super::round) of batches, and learning from each.

use anyhow::Result;
use difftest_judge::{Glance, Judge};
use difftest_results::{Outcome, Verdict};
use difftest_system::process;
use rayon::prelude::*;

use super::batch::Judged;
use super::findings::{Findings, Reduction};
use super::gpus::Gpus;
use super::plan::Plan;
use super::progress::Progress;
use super::round::{Done, Round};
use super::steering::{MAX_KEPT_INSTRUCTIONS, Parent, Steering};
use super::tally::{self, TABLE_HEADER, Tally};

/// Rounds start small, while there is most to learn, and grow to this many batches.
const MAX_ROUND: u64 = 48;
/// A reduction takes as long as several batches. Early on, findings wait so that the search goes on.
const BATCHES_PER_REDUCTION: u64 = 4;

/// The state of one search.
pub struct Search<'a> {
    judge: &'a Judge<'a>,
    gpus: &'a Gpus,
    plan: Plan<'a>,
    steering: Steering,
    findings: Findings<'a>,
    tally: Tally,
}

impl<'a> Search<'a> {
    pub fn new(judge: &'a Judge, gpus: &'a Gpus, plan: Plan<'a>) -> Result<Self> {
        let findings = Findings::create(plan.folder, plan.lit_test)?;
        let (steering, tally) = Default::default();
        Ok(Search { judge, gpus, plan, steering, findings, tally })
    }

    /// Goes on until the plan's end or Ctrl-C. Even after an error, what was found is kept.
    pub fn run(&mut self) -> Result<()> {
        let progress = Progress::start();
        let ending = self.run_rounds(&progress);
        let rest = self.reduce_the_rest(&progress);
        ending.and(rest).and(process::check_interrupt())
    }

    fn run_rounds(&mut self, progress: &Progress) -> Result<()> {
        let llc = self.judge.llc.with_huge_pages();
        let of_batches = &self.judge.with_llc(&llc);
        let (mut first, mut due) = (0, Vec::new());
        loop {
            let length = (first / 2).clamp(2, MAX_ROUND);
            let round = Round {
                plan: self.plan,
                gpus: self.gpus,
                of_cases: self.judge,
                of_batches,
                batches: first..first + length,
                reserve: self.findings.time_to_settle(),
                steering: self.steering.clone(),
            };
            let is_whole = round.run(due, |done| {
                match done {
                    Done::Reduced(reduction) => self.keep(*reduction, progress)?,
                    Done::Judged { gpu, functions } => {
                        progress.advance(functions.len() as u64);
                        functions.into_iter().for_each(|it| self.learn(gpu, it, progress));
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
        self.findings.keep(reduction, self.judge, |finding| progress.announce_case(finding))
    }

    fn learn(&mut self, gpu: usize, judged: Judged, progress: &Progress) {
        let Judged { function, features, model, glance } = judged;
        let Glance { outcome, rewrites, proofs } = glance;
        let verdict = outcome.as_ref().map_or(self.judge.pass.best_verdict(), |it| it.verdict);
        let was_slow = verdict == Verdict::Timeout && outcome.as_ref().is_some_and(|it| it.flaky);
        let is_routine = outcome.as_ref().is_none_or(Outcome::is_routine);
        let lesson = if was_slow || is_routine { Verdict::Match } else { verdict };
        self.steering.learn(gpu, &features, &function, lesson);
        // The mutants of a finding would mostly show it again.
        let is_fit = !verdict.is_finding(false) && features.instructions <= MAX_KEPT_INSTRUCTIONS;
        let parent = is_fit.then(|| Parent { function: function.clone(), model });
        self.steering.rewrites.learn(gpu, rewrites, parent);
        self.tally.proofs += proofs;
        *self.tally.verdicts.entry(verdict).or_default() += 1;
        self.tally.mutants += u64::from(features.is_mutant);
        let Some(outcome) = outcome else { return };
        if !was_slow && verdict != Verdict::Rejected && self.judge.pass.has_rust_side() {
            self.tally.count_difference(&outcome);
        }
        match verdict {
            _ if was_slow => self.tally.slow += 1,
            Verdict::Rejected => {
                *self.tally.refusals.entry(outcome.cause().unwrap_or_default()).or_default() += 1;
            }
            Verdict::Differs | Verdict::Equivalent if outcome.known.is_some() => {}
            _ if verdict.is_finding(self.plan.strict) => {
                self.findings.add(&features, &function, self.gpus.target(gpu), outcome, |it| {
                    progress.announce_cause(it)
                });
            }
            _ => {}
        }
    }

    fn status(&self) -> String {
        let known = self.findings.iter().filter(|it| it.outcome.known.is_some()).count();
        let new = self.findings.iter().count() - known;
        let reach = match self.plan.is_blind_to(&self.judge.pass) {
            true => format!("{} rewrites", self.steering.rewrites.count()),
            false => tally::reach(&self.judge.pass, &self.steering),
        };
        format!("{reach}; {new} new, {known} known, {} to reduce", self.findings.pending())
    }

    /// How many functions were judged, which is the count that repeats this search.
    pub fn functions(&self) -> u64 {
        self.tally.functions()
    }

    /// The commonest reason, if llc refused every function.
    pub fn refusal_of_all(&self) -> Option<&str> {
        self.tally.refusal_of_all()
    }

    /// The finding on each reduced case.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.findings.iter().map(|finding| finding.outcome.clone())
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = self.tally.counts();
        sentences.push(match self.plan.is_blind_to(&self.judge.pass) {
            true => self.steering.rewrites.sentence(),
            false => tally::missed_steps(&self.judge.pass, &self.steering),
        });
        sentences
    }

    pub fn coverage(&self) -> String {
        let reached = match self.plan.is_blind_to(&self.judge.pass) {
            true => self.steering.rewrites.rows(),
            false => tally::step_rows(&self.judge.pass, &self.steering),
        };
        TABLE_HEADER.to_owned() + &reached + &tally::rows(self.findings.iter())
    }
}
