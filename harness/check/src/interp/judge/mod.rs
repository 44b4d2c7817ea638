//! Decides how many trials a pair of functions needs, runs them, and comes to an outcome.
//!
//! A few trials show that both sides give the same operands to the same operations, which is all
//! that most folds need. A rewritten computation gets more, and a doubt gets a long search.

mod account;
mod coverage;
mod liveness;
mod search;
mod trace;
mod unused;
mod verdict;
mod wiring;

use super::bits::mix;
use super::lanes::{LaneSet, Seats};
use super::machine::{Atlas, SWEEP_LENGTH, State, Style, Undefined};
use super::pair::{ALL_PROBES, Pair};
use super::program::Program;
use super::witness::{self, Counterexample};
use super::{Checked, Comparison, Options, Outcome};
use account::{Account, Doubt, account};
use difftest_mir::Function;
use liveness::live_steps;
use std::ops::ControlFlow;
use trace::Trace;

/// Steered runs are cheap, but a function could need one for each of its blocks.
const MOST_STEERED_TRIALS: u32 = 200;
/// How many differences may turn out to prove nothing before the search stops.
const MOST_DEAD_ENDS: u32 = 8;

type Trials = ControlFlow<Box<Counterexample>>;

#[derive(Clone, Copy)]
enum Course {
    /// Follows the conditions, until a block has had this many visits.
    Natural(u32),
    Exploring,
}

struct Judge<'a> {
    functions: [&'a Function; 2],
    programs: &'a [Program; 2],
    options: &'a Options,
    pair: Pair<'a>,
    atlas: Atlas<'a>,
    traces: [Trace; 2],
    trials: u32,
    /// A difference that was seen, and why it is no counterexample.
    suspicion: Option<String>,
    dead_ends: u32,
}

pub(super) fn judge(
    functions: [&Function; 2],
    programs: &[Program; 2],
    options: &Options,
) -> Comparison {
    let mut judge = Judge {
        functions,
        programs,
        options,
        pair: Pair::new(programs),
        atlas: Atlas::new(&programs[0].blocks),
        traces: programs.each_ref().map(Trace::new),
        trials: 0,
        suspicion: None,
        dead_ends: 0,
    };
    match judge.run() {
        ControlFlow::Break(found) => Comparison {
            outcome: Outcome::Miscompile(found),
            checked: Checked::Full,
            unobserved: Vec::new(),
        },
        ControlFlow::Continue(account) => {
            let coverage = coverage::coverage(programs, &judge.traces, &judge.atlas);
            verdict::conclude(functions, programs, judge.suspicion, &account, &coverage)
        }
    }
}

impl Judge<'_> {
    fn run(&mut self) -> ControlFlow<Box<Counterexample>, Account> {
        let hints: Vec<u32> = self.programs.iter().flat_map(Program::constants).collect();
        let trials = self.options.trials.max(1);
        // Only where lanes leave a loop at different times do the inputs matter to a mere fold.
        let lanes_can_part = self.atlas.has_loop() && self.programs[0].can_diverge();
        self.natural_trials(trials.div_ceil(if lanes_can_part { 2 } else { 16 }), &hints)?;
        self.explore(&hints)?;

        let mut outcome = account(self.programs, &self.traces);
        if outcome.rewritten {
            self.natural_trials(trials, &hints)?;
            self.sweep()?;
            outcome = account(self.programs, &self.traces);
        }
        if self.suspicion.is_some() || self.can_show(&outcome.doubts) {
            self.search(&outcome, &hints)?;
            outcome = account(self.programs, &self.traces);
        }
        ControlFlow::Continue(outcome)
    }

    /// Whether any of these steps leads to something that is observed.
    fn can_show(&self, doubts: &[Doubt]) -> bool {
        !doubts.is_empty() && {
            let live = self.programs.each_ref().map(live_steps);
            doubts.iter().any(|doubt| live[doubt.side][doubt.step])
        }
    }

    fn natural_trials(&mut self, count: u32, hints: &[u32]) -> Trials {
        (0..count).try_for_each(|_| self.trial(&self.next_state(hints), Course::Natural(8)))
    }

    fn sweep(&mut self) -> Trials {
        (0..SWEEP_LENGTH.min(self.options.trials)).try_for_each(|number| {
            let state =
                State { style: Style::Sweep(number), exec: LaneSet::ALL, ..self.next_state(&[]) };
            self.trial(&state, Course::Natural(8))
        })
    }

    /// Steers until every edge is covered that can be.
    fn explore(&mut self, hints: &[u32]) -> Trials {
        let mut uncovered = self.atlas.uncovered();
        for _ in 0..MOST_STEERED_TRIALS {
            if uncovered == 0 {
                break;
            }
            let (undefined, exec) = (Undefined::Agreeable, LaneSet::ALL);
            let style = [Style::Random, Style::Moderate][self.trials as usize % 2];
            self.trial(
                &State { undefined, exec, style, ..self.next_state(hints) },
                Course::Exploring,
            )?;
            let left = self.atlas.uncovered();
            uncovered = if left < uncovered { left } else { 0 };
        }
        ControlFlow::Continue(())
    }

    fn next_state<'h>(&self, hints: &'h [u32]) -> State<'h> {
        use Style::*;
        let number = self.trials as usize;
        let seed = mix(self.options.seed, number as u64);
        let some_lanes = LaneSet::from_fn(|lane| (seed % 14 + 1) >> lane & 1 != 0);
        State {
            seed,
            style: [Random, Small, Mixed, Moderate, Edges, Sparse, Moderate, Mixed][number % 8],
            undefined: if number % 3 == 2 { Undefined::Hostile } else { Undefined::Agreeable },
            seats: if number == 0 {
                Seats::FIRST
            } else {
                Seats::spread(self.programs[0].wave_size, seed >> 16)
            },
            exec: if number % 5 == 2 { some_lanes } else { LaneSet::ALL },
            hints,
            rerolls: Vec::new(),
            chosen: Default::default(),
        }
    }

    fn trial(&mut self, state: &State, course: Course) -> Trials {
        self.trials += 1;
        let (pilot, patience) = match course {
            Course::Natural(patience) => (self.atlas.natural(patience), patience),
            Course::Exploring => (self.atlas.exploring(), 8),
        };
        // Junk in undefined places would make the traces of a correct rewrite differ.
        if state.undefined == Undefined::Agreeable {
            let edges = self.pair.run(state, pilot, &mut self.traces);
            self.atlas.cover(&edges);
        } else {
            self.pair.run(state, pilot, &mut [(), ()]);
        }
        self.weigh(state, patience)
    }

    /// Looks into any difference in the latest run.
    fn weigh(&mut self, state: &State, patience: u32) -> Trials {
        let has_nothing_new = self.suspicion.is_some() && !self.pair.differed_unsteered();
        if has_nothing_new || self.dead_ends >= MOST_DEAD_ENDS {
            return ControlFlow::Continue(());
        }
        let case = witness::Case {
            functions: self.functions,
            programs: self.programs,
            atlas: &self.atlas,
            patience,
        };
        match self.pair.mismatch(state, ALL_PROBES) {
            None if state.undefined == Undefined::Agreeable
                && self.suspicion.is_none()
                && self.pair.differed() =>
            {
                self.suspicion = case.doubt_undefined(&mut self.pair, state);
            }
            None => {}
            Some(mismatch) if mismatch.confirmed => {
                match case.counterexample(state, self.options.minimize) {
                    Ok(found) => return ControlFlow::Break(Box::new(found)),
                    Err(reason) => {
                        (self.suspicion, self.dead_ends) = (Some(reason), self.dead_ends + 1)
                    }
                }
            }
            Some(mismatch) => {
                self.dead_ends += u32::from(mismatch.place.is_none());
                let steered = || witness::on_steered_path(self.functions[1], &self.pair, mismatch);
                self.suspicion = self.suspicion.take().or_else(|| Some(steered()));
            }
        }
        ControlFlow::Continue(())
    }
}
