//! Decides how many trials a pair of functions needs, runs them, and comes to an outcome.
//!
//! A few trials show that both sides give the same operands to the same operations, which is all
//! that most folds need. A rewritten computation gets more, and a doubt gets a long search.

mod account;
mod coverage;
mod digest;
mod names;
mod replay;
mod search;
mod unused;
mod verdict;
mod wiring;

use super::bits::mix;
use super::counterexample::{self, Counterexample};
use super::lanes::{LaneMapping, LaneSet};
use super::liveness::live_steps;
use super::machine::{EdgeCoverage, SWEEP_LENGTH, State, Style, Undefined};
use super::pair::{ALL_PROBES, Pair};
use super::program::{Action, Program};
use super::proof::Witness;
use super::{Checked, Comparison, Equivalence, Options, annotations};
use crate::doubt::Doubt;
use account::{Account, DoubtedStep, account};
use difftest_mir::Function;
use digest::Digest;
use std::borrow::Cow;
use std::ops::ControlFlow;

/// One of each style.
const FIRST_TRIALS: u32 = 8;
/// Steered runs are cheap, but a function could need one for each of its blocks.
const MOST_STEERED_TRIALS: u32 = 200;
/// How many differences may turn out to prove nothing before the search stops.
const MOST_DEAD_ENDS: u32 = 8;
/// The steps that all trials may take together: so many, and so many more for each of the input's.
const BUDGET: (u64, u64) = (50_000_000, 20_000);

type Trials = ControlFlow<Box<Counterexample>>;

#[derive(Clone, Copy)]
enum PathKind {
    /// Follows the conditions, until a block has had this many visits.
    Natural(u32),
    Exploring,
}

struct TrialRunner<'a> {
    functions: [&'a Function; 2],
    programs: &'a [Program; 2],
    options: &'a Options,
    pair: Pair<'a>,
    edge_coverage: EdgeCoverage<'a>,
    digests: [Digest; 2],
    trials: u32,
    /// A difference that was seen, and why it is no counterexample.
    suspicion: Option<Doubt>,
    dead_ends: u32,
    needs_whole_wave: bool,
    needs_uniform: bool,
}

/// `witness` is asked for only if the trials find no counterexample.
pub(super) fn run(
    functions: [&Function; 2],
    programs: &[Program; 2],
    options: &Options,
    witness: impl FnOnce() -> Option<Witness>,
) -> Comparison {
    let mut runner = TrialRunner::new(functions, programs, options);
    let (mut outcome, mut queries) = (runner.run(), Vec::new());
    if let Some(witness) = outcome.is_continue().then(witness).flatten()
        && let ControlFlow::Break(found) = runner.replay(&witness)
    {
        (outcome, queries) = (ControlFlow::Break(found), vec![witness.query]);
    }
    match outcome {
        ControlFlow::Break(found) => {
            Comparison { queries, ..Comparison::of(Equivalence::Miscompile(found), Checked::Full) }
        }
        ControlFlow::Continue(account) => {
            let coverage = coverage::coverage(programs, &runner.digests, &runner.edge_coverage);
            let is_clear = account.doubts.is_empty();
            let unexplained = || {
                let names = [0, 1].map(|side| names::of(&programs[side], &runner.digests[side]));
                annotations::doubt(functions, programs, &names)
            };
            let suspicion = runner.suspicion.take().or_else(|| is_clear.then(unexplained)?);
            verdict::conclude(functions, programs, suspicion, &account, &coverage)
        }
    }
}

/// Whether one of the first few trials shows a difference.
pub(super) fn soon_differ(
    functions: [&Function; 2],
    programs: &[Program; 2],
    options: &Options,
) -> bool {
    let mut runner = TrialRunner::new(functions, programs, options);
    (0..FIRST_TRIALS).any(|number| {
        runner.trials = number;
        let state = State { is_speculative: false, ..runner.next_state(&[]) };
        runner.pair.run(&state, runner.edge_coverage.natural(8), &mut [(), ()]);
        runner.pair.mismatch(&state, FIRST_TRIALS).is_some_and(|it| it.confirmed)
    })
}

impl<'a> TrialRunner<'a> {
    fn new(functions: [&'a Function; 2], programs: &'a [Program; 2], options: &'a Options) -> Self {
        Self {
            functions,
            programs,
            options,
            pair: Pair::new(programs),
            edge_coverage: EdgeCoverage::new(&programs[0].blocks),
            digests: programs.each_ref().map(Digest::new),
            trials: 0,
            suspicion: None,
            dead_ends: 0,
            needs_whole_wave: programs.iter().any(Program::needs_whole_wave),
            needs_uniform: programs[0].steps.iter().any(|it| matches!(it.action, Action::Uniform)),
        }
    }

    fn run(&mut self) -> ControlFlow<Box<Counterexample>, Account> {
        let hints: Vec<u32> = self.programs.iter().flat_map(Program::constants).collect();
        let trials = self.options.trials.max(1);
        // Only where lanes leave a loop at different times do the inputs matter to a mere fold.
        let lanes_can_part = self.edge_coverage.has_loop() && self.programs[0].can_diverge();
        self.natural_trials(trials.div_ceil(if lanes_can_part { 2 } else { 16 }), &hints)?;
        self.explore(&hints)?;

        let mut outcome = account(self.programs, &self.digests);
        if outcome.rewritten {
            self.natural_trials(trials, &hints)?;
            self.sweep()?;
            for _ in 0..if self.needs_whole_wave { trials.div_ceil(4) } else { 0 } {
                self.trial(&self.in_whole_wave(self.next_state(&hints)), PathKind::Natural(8))?;
            }
            outcome = account(self.programs, &self.digests);
        }
        if self.suspicion.is_some() || self.can_show(&outcome.doubts) {
            self.search(&outcome, &hints)?;
            outcome = account(self.programs, &self.digests);
        }
        ControlFlow::Continue(outcome)
    }

    /// Whether any of these steps leads to something that is observed.
    fn can_show(&self, doubts: &[DoubtedStep]) -> bool {
        !doubts.is_empty() && {
            let live = self.programs.each_ref().map(live_steps);
            doubts.iter().any(|doubt| live[doubt.side][doubt.step])
        }
    }

    fn natural_trials(&mut self, count: u32, hints: &[u32]) -> Trials {
        (0..count).try_for_each(|_| self.trial(&self.next_state(hints), PathKind::Natural(8)))
    }

    fn sweep(&mut self) -> Trials {
        (0..SWEEP_LENGTH.min(self.options.trials)).try_for_each(|number| {
            let state = self.next_state(&[]);
            let state = State { style: Style::Sweep(number), exec: state.mapping.all(), ..state };
            self.trial(&state, PathKind::Natural(8))
        })
    }

    /// Steers until every edge is covered that can be.
    fn explore(&mut self, hints: &[u32]) -> Trials {
        let mut uncovered = self.edge_coverage.uncovered();
        for _ in 0..MOST_STEERED_TRIALS {
            if uncovered == 0 {
                break;
            }
            let state = self.next_state(hints);
            let (undefined, exec) = (Undefined::Benign, state.mapping.all());
            let style = [Style::Random, Style::Moderate][self.trials as usize % 2];
            self.trial(
                &State { undefined, exec, style, is_speculative: true, ..state },
                PathKind::Exploring,
            )?;
            let left = self.edge_coverage.uncovered();
            uncovered = if left < uncovered { left } else { 0 };
        }
        ControlFlow::Continue(())
    }

    fn next_state<'h>(&self, hints: &'h [u32]) -> State<'h> {
        use Style::*;
        let number = self.trials as usize;
        let seed = mix(self.options.seed, number as u64);
        let mapping = match number {
            0 => LaneMapping::FIRST,
            _ => LaneMapping::spread(self.programs[0].wave_size, seed >> 16),
        };
        State {
            seed,
            style: [Random, Small, Mixed, Moderate, Edges, Sparse, Moderate, Mixed][number % 8],
            undefined: if number % 3 == 2 { Undefined::Junk } else { Undefined::Benign },
            is_speculative: number % 4 == 3,
            mapping,
            exec: if number % 5 == 2 { LaneSet(seed % 14 + 1) } else { mapping.all() },
            hints,
            rerolls: Vec::new(),
            chosen: Default::default(),
        }
    }

    /// With every lane active, or about half of them if the state had some switched off.
    fn in_whole_wave<'h>(&self, state: State<'h>) -> State<'h> {
        let mapping = LaneMapping::Whole(self.programs[0].wave_size);
        let chosen = if state.exec == state.mapping.all() { !0 } else { mix(state.seed, 0) | 2 };
        State { mapping, exec: mapping.lanes_in(chosen), ..state }
    }

    fn trial(&mut self, state: &State, path_kind: PathKind) -> Trials {
        if self.pair.work() > BUDGET.0 + BUDGET.1 * self.programs[0].steps.len() as u64 {
            self.suspicion.get_or_insert(Doubt::OutOfBudget);
            return ControlFlow::Continue(());
        }
        self.trials += 1;
        let chooser = || match path_kind {
            PathKind::Natural(visit_limit) => self.edge_coverage.natural(visit_limit),
            PathKind::Exploring => self.edge_coverage.exploring(),
        };
        let visit_limit = if let PathKind::Natural(limit) = path_kind { limit } else { 8 };
        let mut state = Cow::Borrowed(state);
        if self.needs_uniform {
            self.pair.before.run(&state, &mut chooser(), &mut ());
            if self.pair.before.behaviour.has_divergent_copy {
                state.to_mut().exec = LaneSet::only(state.exec.first());
            }
        }
        let (state, chooser) = (&*state, chooser());
        // Junk in undefined places would make the digests of a correct rewrite differ.
        if state.undefined == Undefined::Benign {
            let edges = self.pair.run(state, chooser, &mut self.digests);
            self.edge_coverage.cover(&edges);
        } else {
            self.pair.run(state, chooser, &mut [(), ()]);
        }
        self.weigh(state, visit_limit)
    }

    /// Looks into any difference in the latest run.
    fn weigh(&mut self, state: &State, visit_limit: u32) -> Trials {
        if self.pair.is_void() {
            if self.pair.after.behaviour.is_cut_short && !self.pair.before.behaviour.is_cut_short {
                self.suspicion.get_or_insert(Doubt::Endless);
            }
            return ControlFlow::Continue(());
        }
        if self.pair.is_reordered {
            self.suspicion.get_or_insert(Doubt::SideEffects { lost: None, added: None });
        }
        let has_nothing_new = self.suspicion.is_some() && !self.pair.differed_unsteered();
        if has_nothing_new || self.dead_ends >= MOST_DEAD_ENDS {
            return ControlFlow::Continue(());
        }
        let case = counterexample::Case {
            functions: self.functions,
            programs: self.programs,
            edge_coverage: &self.edge_coverage,
            visit_limit,
        };
        match self.pair.mismatch(state, ALL_PROBES) {
            None if state.undefined == Undefined::Benign
                && self.suspicion.is_none()
                && self.pair.differed() =>
            {
                self.suspicion = case.doubt_undefined(&mut self.pair, state);
            }
            None => {}
            Some(mismatch) if mismatch.confirmed => {
                match case.counterexample(state, self.options.minimize) {
                    Ok(found) => return ControlFlow::Break(Box::new(found)),
                    Err(reason @ Doubt::Speculative(_)) => _ = self.suspicion.get_or_insert(reason),
                    Err(reason) => {
                        (self.suspicion, self.dead_ends) = (Some(reason), self.dead_ends + 1)
                    }
                }
            }
            Some(mismatch) => {
                self.dead_ends += u32::from(mismatch.place.is_none());
                let steered = || {
                    Doubt::Steered(counterexample::shown_at(self.functions, &self.pair, mismatch))
                };
                self.suspicion = self.suspicion.take().or_else(|| Some(steered()));
            }
        }
        ControlFlow::Continue(())
    }
}
