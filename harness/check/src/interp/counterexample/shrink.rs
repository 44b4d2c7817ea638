//! Makes a failing state small: few lanes, and plain numbers in the unknowns that matter.

use super::Case;
use super::slice::Reached;
use crate::interp::float::Format;
use crate::interp::lanes::{LaneMapping, LaneSet};
use crate::interp::machine::{State, Undefined};
use crate::interp::pair::Pair;

const MOST_UNKNOWNS: usize = 48;
const MOST_STEPS: u64 = 3_000_000;
/// All zeros, all ones and two at random. The result is checked again with more.
const PROBES: u32 = 4;

/// Words to try in place of an unknown, the plainest first.
fn plain_words(format: Option<Format>) -> &'static [u32] {
    match format {
        Some(Format::F16) => &[0, 0x3c00, 0x4000, 0xbc00, 0x3c00_3c00, 0x4000_4000, 0x3800],
        Some(Format::Bf16) => &[0, 0x3f80, 0x4000, 0xbf80, 0x3f80_3f80, 0x4000_4000, 0x3f00],
        Some(Format::F32) => &[0, 0x3f80_0000, 0x4000_0000, 0xbf80_0000, 0x3f00_0000, 0x4040_0000],
        Some(Format::F64) => &[0, 0x3ff0_0000, 0x4000_0000, 0xbff0_0000, 0x3fe0_0000, 0x4008_0000],
        None => &[0, 1, 2, 3, 4, !0, 0x1_0000, 0x8000_0000],
    }
}

struct Shrinker<'a, 'h> {
    case: &'a Case<'a>,
    pair: Pair<'a>,
    state: State<'h>,
}

pub(super) fn shrink<'h>(case: &Case, state: &State<'h>) -> State<'h> {
    let mut shrinker = Shrinker { case, pair: Pair::new(case.programs), state: state.clone() };
    shrinker.attempt(|state| state.undefined = Undefined::Benign);
    shrinker.attempt(|state| {
        state.mapping = LaneMapping::FIRST;
        state.exec = state.mapping.lanes_in(state.exec.0);
    });
    let lanes: Vec<usize> = shrinker.state.mapping.all().iter().collect();
    let alone = lanes.iter().find(|&&it| shrinker.attempt(|state| state.exec = LaneSet::only(it)));
    match (alone, shrinker.state.mapping) {
        (Some(&lane), LaneMapping::Sampled(_)) => {
            shrinker.attempt(|state| state.mapping = LaneMapping::first_for(lane));
        }
        (Some(_), LaneMapping::Whole(_)) => {}
        (None, _) => lanes.into_iter().rev().for_each(|dropped| {
            shrinker.attempt(|state| state.exec = state.exec.filter(|it| it != dropped));
        }),
    }
    // The key of an uninterpreted result follows its operands, so each turn needs a fresh look.
    for turn in 0..MOST_UNKNOWNS {
        let Some(words) = shrinker.words_of(turn).filter(|_| shrinker.pair.work() < MOST_STEPS)
        else {
            break;
        };
        for (keys, format) in words {
            if !shrinker.simplify(&keys, format) && keys.len() > 1 {
                keys.iter().for_each(|&key| _ = shrinker.simplify(&[key], format));
            }
        }
    }
    shrinker.state
}

impl Shrinker<'_, '_> {
    /// Keeps a change if the two sides still differ with it.
    fn attempt(&mut self, change: impl FnOnce(&mut State)) -> bool {
        let mut state = self.state.clone();
        change(&mut state);
        self.pair.run(&state, self.case.chooser(), &mut [(), ()]);
        let still_fails = !state.exec.is_empty()
            && self.pair.mismatch(&state, PROBES).is_some_and(|it| it.confirmed);
        if still_fails {
            self.state = state;
        }
        still_fails
    }

    /// For each word of the nth unknown, its keys in the active lanes and how it is read.
    fn words_of(&mut self, nth: usize) -> Option<Vec<(Vec<u64>, Option<Format>)>> {
        let (logs, unknowns) = self.case.unknowns(&mut self.pair, &self.state)?;
        let unknown: Reached = *unknowns.get(nth)?;
        let log = &logs[unknown.side];
        let lanes = log.entry(unknown.write.entry).lanes;
        let keys = |word: usize| {
            let active = lanes.iter().filter(|&lane| self.state.exec.contains(lane));
            let mut keys: Vec<u64> = active.map(|lane| unknown.key(&logs, lane, word)).collect();
            keys.dedup();
            (keys, unknown.format)
        };
        Some((0..log.dest(unknown.write).field.used_slots().len()).map(keys).collect())
    }

    fn simplify(&mut self, keys: &[u64], format: Option<Format>) -> bool {
        let mut set = |word: u32| {
            self.attempt(|state| state.chosen.extend(keys.iter().map(|&key| (key, word))))
        };
        if plain_words(format).iter().any(|&word| set(word)) {
            return true;
        }
        // No plain word does it, so keep only the digits that it needs.
        for digit in (0..32).step_by(4).filter(|_| keys.len() == 1) {
            let word = self.state.draw(keys[0]);
            if word >> digit & 0xf != 0 {
                self.attempt(|state| _ = state.chosen.insert(keys[0], word & !(0xf << digit)));
            }
        }
        false
    }
}
