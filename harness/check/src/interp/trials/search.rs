//! The search for a state that shows a doubted difference, without steering.
//!
//! Half of its trials are fresh. The others climb: they change a few values of the state under
//! which the difference has spread furthest, and keep the change unless it does worse.

use super::account::{Account, Kind};
use super::{MOST_DEAD_ENDS, PathKind, TrialRunner, Trials};
use crate::interp::machine::{Executed, Observer, Reroll, State, Undefined};
use crate::interp::program::{Home, Program};
use rustc_hash::FxHashSet;
use std::ops::ControlFlow;

/// For each of `Options::trials`, what the search may spend.
const TRIALS: u32 = 64;
const STEPS: u64 = 40_000;
/// A climb starts afresh after this many trials, or this many kept changes.
const CLIMB_TRIALS: u32 = 200;
const MOST_REROLLS: usize = 24;

/// Each value that a run computed, and the step that did.
#[derive(Default)]
struct Computed(Vec<(u64, usize)>);

impl Observer for Computed {
    fn executed(&mut self, program: &Program, executed: &Executed) {
        if program.steps[executed.step].action.computes() {
            let values =
                executed.results.iter().fold(0, |hash, it| executed.lanes.digest(hash, it));
            self.0.push((values, executed.step));
        }
    }
}

/// How many of the output's steps made a value that the input never did, and then how many ran:
/// getting deeper into the function is the way to a difference that has not shown yet.
fn progress([old, new]: &[Computed; 2]) -> (usize, usize) {
    let known: FxHashSet<u64> = old.0.iter().map(|&(values, _)| values).collect();
    let count = |only_new: bool| {
        let counted = new.0.iter().filter(|(values, _)| !only_new || !known.contains(values));
        counted.map(|&(_, step)| step).collect::<FxHashSet<usize>>().len()
    };
    (count(true), count(false))
}

impl TrialRunner<'_> {
    pub(super) fn search(&mut self, account: &Account, hints: &[u32]) -> Trials {
        let focus = self.focus(account);
        // An idle modifier is mostly a needless one, such as a clamp of what is clamped already.
        let is_slight = self.suspicion.is_none()
            && account.doubts.iter().all(|doubt| doubt.kind == Kind::IdleModifier);
        let effort = self.options.trials.div_ceil(if is_slight { 4 } else { 1 });
        let budget = STEPS * u64::from(effort);
        let (start, size) = (self.pair.work(), self.programs[0].steps.len() as u64 + 1);
        let mut best = None;
        for round in 0..TRIALS.saturating_mul(effort) {
            if self.pair.work() - start > budget || self.dead_ends >= MOST_DEAD_ENDS {
                break;
            }
            let hints = if round % 5 < 2 && !focus.is_empty() { &focus } else { hints };
            let mut state = State { is_speculative: false, ..self.next_state(hints) };
            if self.needs_whole_wave && round % 16 == 0 {
                state = self.in_whole_wave(state);
            }
            // Three to each kind in turn, since the styles repeat every eight trials.
            if round / 3 % 2 == 1 {
                best.take_if(|_| round % (2 * CLIMB_TRIALS) < 6);
                self.climb(&mut best, state)?;
            } else {
                // Now and then, enough visits to see a counted loop out.
                let visit_limit = [8, 70, 8, 8, 70, 8, 1100][round as usize % 7];
                self.trial(
                    &state,
                    PathKind::Natural(visit_limit.min((budget / 8 / size).max(8)) as u32),
                )?;
            }
        }
        ControlFlow::Continue(())
    }

    fn climb<'h>(
        &mut self,
        best: &mut Option<((usize, usize), State<'h>)>,
        fresh: State<'h>,
    ) -> Trials {
        const VISIT_LIMIT: u32 = 16;
        self.trials += 1;
        best.take_if(|(_, state)| state.rerolls.len() >= MOST_REROLLS);
        let state = match best {
            Some((_, state)) => {
                let mut state = state.clone();
                state.rerolls.push(Reroll {
                    seed: fresh.seed,
                    style: fresh.style,
                    one_in: 2 << (fresh.seed % 3),
                });
                state
            }
            None => State { undefined: Undefined::Benign, ..fresh },
        };
        let mut computed = Default::default();
        self.pair.run(&state, self.edge_coverage.natural(VISIT_LIMIT), &mut computed);
        self.weigh(&state, VISIT_LIMIT)?;
        let reached = progress(&computed);
        if best.as_ref().is_none_or(|(most, _)| reached >= *most) {
            *best = Some((reached, state));
        }
        ControlFlow::Continue(())
    }

    /// The constants that only one side has, and those of the steps in doubt.
    fn focus(&self, account: &Account) -> Vec<u32> {
        let [old, new] =
            self.programs.each_ref().map(|it| it.constants().collect::<FxHashSet<u32>>());
        let mut focus: Vec<u32> = old.symmetric_difference(&new).copied().collect();
        for doubt in &account.doubts {
            let program = &self.programs[doubt.side];
            let sources = program.sources(&program.steps[doubt.step]).iter();
            let slots = sources.flat_map(|source| source.field.used_slots());
            focus.extend(slots.filter_map(|&slot| match program.homes[slot as usize] {
                Home::Constant(value) => Some(value),
                _ => None,
            }));
        }
        focus.sort_unstable();
        focus.dedup();
        focus
    }
}
