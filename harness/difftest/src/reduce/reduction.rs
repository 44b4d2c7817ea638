//! The search for a smaller case, a batch of candidates at a time.

use std::time::{Duration, Instant};

use anyhow::Result;
use difftest_judge::Judge;
use difftest_mir::{Documents, Reading};
use difftest_reduce::{Candidate, Search};
use difftest_results::listing::Listing;
use difftest_results::{Outcome, Target};
use difftest_system::process;

use super::finding::Finding;
use super::name::with_readable_name;
use super::oracle::{self, Oracle};

/// When to stop early. The default is never.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    pub time: Option<Duration>,
    /// Batches of candidates. Unlike time, this stops at the same place on every run.
    pub batches: Option<usize>,
}

impl Budget {
    pub(super) fn is_spent(&self, batches: usize, started: Instant) -> bool {
        self.batches.is_some_and(|most| batches >= most)
            || self.time.is_some_and(|most| started.elapsed() >= most)
    }
}

/// A case that has the finding.
#[derive(Clone, Debug)]
pub struct Reduced {
    pub mir: String,
    /// The finding on this case. Its target may have gained what the dropped IR said.
    pub outcome: Outcome,
    pub instructions: usize,
    /// No step can shrink it further.
    pub is_minimal: bool,
}

/// Shrinks the function of `finding`, which `judge` found.
///
/// Running out of budget and Ctrl-C are no errors: the result is then the best so far. So is the
/// whole case, if the finding does not show on the function alone.
pub fn reduce(
    judge: &Judge,
    finding: &Finding,
    budget: Budget,
    on_progress: impl FnMut(&Reduced),
) -> Result<Reduced> {
    let Finding { mir, target, outcome } = finding;
    let (best, started) = (Reduced::unreduced(finding), Instant::now());
    let mut reduction = Reduction { mir, target, budget, started, batches: 0, best, on_progress };
    match reduction.run(&judge.for_outcome(outcome)?, outcome) {
        Err(error) if !process::interrupted() => Err(error),
        _ => Ok(reduction.best),
    }
}

impl Reduced {
    pub fn unreduced(Finding { mir, outcome, .. }: &Finding) -> Reduced {
        let file = Documents::split(mir);
        let function = file.functions.iter().find(|it| it.name == outcome.function);
        let instructions = function.map_or(0, |it| Listing::new(it.text).instructions().count());
        // The comments above the first document have the old RUN lines.
        let start = file.ir.iter().chain(&file.functions).next().map_or(1, |first| first.line);
        let mir = mir.split_inclusive('\n').skip(start - 1).collect();
        Reduced { mir, outcome: outcome.clone(), instructions, is_minimal: false }
    }
}

struct Reduction<'a, F> {
    mir: &'a str,
    target: &'a Target,
    budget: Budget,
    started: Instant,
    batches: usize,
    best: Reduced,
    on_progress: F,
}

impl<F: FnMut(&Reduced)> Reduction<'_, F> {
    fn run(&mut self, judge: &Judge, finding: &Outcome) -> Result<()> {
        let whole = self.best.clone();
        let thorough = Oracle::thorough(judge, finding);
        let quick_llc =
            oracle::quick_llc(&judge.llc.with_huge_pages(), finding, self.mir, self.target)?;
        let quick_judge = judge.with_llc(&quick_llc);
        // The second search is only for when the result of the first does not stand up.
        for oracle in [&Oracle::quick(&quick_judge, finding), &thorough] {
            let (search, is_finished) = self.search(oracle, judge)?;
            let target = search.best().map(|best| (best, target_of(best, self.target)));
            let named = |mir: &str| with_readable_name(mir, &self.best.outcome);
            if let Some((best, target)) = target
                && let Some(outcome) = thorough.confirm(&named(&best.mir()), &target)?
            {
                let mir = named(&self.best.mir);
                self.best = Reduced { mir, outcome, is_minimal: is_finished, ..self.best };
                return Ok(());
            }
            self.best = whole.clone();
            (self.on_progress)(&self.best);
        }
        Ok(())
    }

    /// Also says whether the search came to its end.
    fn search(&mut self, oracle: &Oracle, judge: &Judge) -> Result<(Search, bool)> {
        let (name, mir) = (self.best.outcome.function.clone(), judge.llc.in_our_numbers(self.mir));
        let mut search = self.target.with_options(Reading::default(), |options| {
            Search::in_release(judge.llc.release(), &mir, &name, &options)
        });
        while let Some(batch) = search.next_batch() {
            if self.budget.is_spent(self.batches, self.started) {
                return Ok((search, false));
            }
            self.batches += 1;
            let Some(target) = batch.candidates().next().map(|it| target_of(it, self.target))
            else {
                break;
            };
            let (first, outcome) = oracle.first_with_finding(&batch.mir(), &target)?.unzip();
            search.answer(batch, first);
            if let Some((best, outcome)) = search.best().zip(outcome) {
                self.best = Reduced {
                    mir: judge.llc.in_own_spelling(&best.mir(), &target)?.into_owned(),
                    outcome: Outcome { function: name.clone(), ..outcome },
                    instructions: best.instructions(),
                    is_minimal: false,
                };
                (self.on_progress)(&self.best);
            }
        }
        Ok((search, true))
    }
}

fn target_of(candidate: &Candidate, original: &Target) -> Target {
    let features = candidate.features().split(',').filter(|feature| !feature.is_empty());
    Target {
        cpu: Some(candidate.cpu().to_owned()).filter(|cpu| !cpu.is_empty()),
        features: features.map(str::to_owned).collect(),
        ..original.clone()
    }
}
