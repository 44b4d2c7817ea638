//! Makes a trial of the values that a solver found.

use super::{PathKind, TrialRunner, Trials};
use crate::interp::lanes::{LaneMapping, LaneSet};
use crate::interp::machine::{Executed, Observer, State, Style, Undefined, draw_key};
use crate::interp::program::Program;
use crate::interp::proof::Witness;
use rustc_hash::FxHashMap;

/// The key of a loaded value follows its address, so each run fixes one more level of loads.
const MOST_RUNS: u32 = 32;
const VISIT_LIMIT: u32 = 16;

/// The seed of each step, the first time that it ran.
#[derive(Default)]
struct Seeds(FxHashMap<usize, u64>);

impl Observer for Seeds {
    fn executed(&mut self, _: &Program, executed: &Executed) {
        self.0.entry(executed.step).or_insert(executed.seeds[0]);
    }
}

impl TrialRunner<'_> {
    pub(super) fn replay(&mut self, witness: &Witness) -> Trials {
        let mut state = State {
            style: Style::Small,
            undefined: Undefined::Benign,
            is_speculative: false,
            mapping: LaneMapping::FIRST,
            exec: LaneSet::only(0),
            ..self.next_state(&[])
        };
        for _ in 0..MOST_RUNS {
            let mut seeds: [Seeds; 2] = Default::default();
            self.pair.run(&state, self.edge_coverage.natural(VISIT_LIMIT), &mut seeds);
            let words = witness.values.iter().flat_map(|&(origin, value)| {
                let seed = seeds[origin.side].0.get(&origin.step).copied();
                [0, 1].map(|word| {
                    Some((draw_key(seed?, origin.result, word), (value >> (32 * word)) as u32))
                })
            });
            let chosen = words.flatten().collect();
            if std::mem::replace(&mut state.chosen, chosen) == state.chosen {
                break;
            }
        }
        self.dead_ends = 0;
        self.trial(&state, PathKind::Natural(VISIT_LIMIT))
    }
}
