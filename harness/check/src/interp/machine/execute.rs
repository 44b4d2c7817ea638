//! From a step's operands to its results.

use super::state::{State, Undefined};
use crate::interp::bits::{low_bits, mix};
use crate::interp::dpp::Dpp;
use crate::interp::float::Format;
use crate::interp::lanes::LaneSet;
use crate::interp::program::{
    Action, Depends, Dest, MicroOp, Opaque, Program, Reach, Role, SideEffects, View, space,
};
use crate::interp::semantics::{Expr, Mode, Operation};
use difftest_mir::InstFlags;
use std::array;

/// The key of one word of a step's nth result, in a lane with this seed.
pub(crate) fn draw_key(seed: u64, result: usize, word: usize) -> u64 {
    seed.wrapping_add((result * 2 + word) as u64)
}

/// Lanes often agree, and then one evaluation serves them all.
fn each_lane<K: PartialEq, V: Copy, const N: usize>(
    keys: &[K; N],
    evaluate: impl Fn(&K) -> V,
) -> [V; N] {
    let first = evaluate(&keys[0]);
    array::from_fn(|lane| if keys[lane] == keys[0] { first } else { evaluate(&keys[lane]) })
}

/// One step about to run, with all that it reads.
pub(super) struct Execution<'a, const N: usize> {
    pub program: &'a Program,
    pub step: &'a MicroOp,
    pub state: &'a State<'a>,
    pub lanes: LaneSet,
    pub exec: LaneSet,
    pub operands: &'a [[u64; N]],
    pub mode: u32,
    pub time: u32,
    pub effects_so_far: u64,
    pub memory_versions: [u64; space::COUNT],
}

impl<const N: usize> Execution<'_, N> {
    /// Returns the seeds of the results that were drawn, and whether an output modifier changed any.
    pub(super) fn run(&self, results: &mut Vec<[u64; N]>) -> ([u64; N], bool) {
        results.clear();
        let (state, operands) = (self.state, self.operands);
        let by_lane = |key: u64| {
            let is_vector = self.dests().first().is_some_and(|dest| dest.vector);
            array::from_fn(|lane| mix(key, if is_vector { lane as u64 } else { 0 }))
        };
        let (mut seeds, mut saturated) = ([0; N], false);
        match self.step.action {
            Action::Move | Action::Incoming(_) | Action::Join | Action::Branch(..) => {
                return (seeds, false);
            }
            Action::Uniform => results.extend(operands.iter().map(|it| [it[self.exec.first()]; N])),
            Action::Mark(_) => results.extend(operands),
            Action::Input(key) => {
                seeds = by_lane(key);
                self.draw(&seeds, results, |key| state.draw(key));
            }
            Action::Undefine(key) => {
                seeds = by_lane(key);
                self.draw(&seeds, results, |key| state.undefined(key));
            }
            Action::Opaque(opaque) => {
                seeds = self.seeds(opaque);
                self.draw(&seeds, results, |key| state.draw(key));
            }
            Action::Compute(operation) => saturated = self.compute(operation, results),
            Action::ReadLane => {
                let chosen = operands.get(1).map(|place| state.mapping.lane_at(place[0]));
                results.push([self.read_in(chosen.unwrap_or(self.exec.first()), self.exec); N]);
            }
            Action::WriteLane => {
                let mut values = operands[2];
                values[state.mapping.lane_at(operands[1][0])] = operands[0][0];
                results.push(values);
            }
            Action::Shuffle(dpp) => results.extend(self.shuffle(dpp)),
        }
        (seeds, self.finish(results) || saturated)
    }

    fn dests(&self) -> &[Dest] {
        self.program.dests(self.step)
    }

    /// What each lane itself takes from each operand of the operation.
    fn own_operands(&self) -> impl Iterator<Item = [u64; N]> {
        let sources = self.program.sources(self.step).iter().zip(self.operands);
        sources.filter_map(|(source, values)| match source.view {
            View::Mode => None,
            View::LaneBit => Some(array::from_fn(|it| values[it] >> self.state.mapping.of(it) & 1)),
            _ => Some(*values),
        })
    }

    fn mode(&self) -> Mode<i128> {
        Mode { register: Expr(self.mode.into()), rules: self.program.mode }
    }

    /// Under a probe, a value that stands for whatever is undefined here.
    fn probed(&self, key: u64) -> Option<u64> {
        let word = |nth: u64| u64::from(self.state.undefined(mix(key, nth)));
        matches!(self.state.undefined, Undefined::Probe(_)).then(|| word(1) << 32 | word(0))
    }

    /// Another value may have taken the register since a lane was switched off.
    fn read_in(&self, lane: usize, active: LaneSet) -> u64 {
        let junk = self.probed(self.time.into()).filter(|_| !active.contains(lane));
        junk.unwrap_or(self.operands[0][lane])
    }

    fn shuffle(&self, dpp: Dpp) -> [[u64; N]; 2] {
        let mapping = self.state.mapping;
        // In whole-wave code, the lanes that do not run in this trial are active too.
        let is_open = dpp.reads_inactive || self.step.reach != Reach::Active;
        let read: [Option<u64>; N] = array::from_fn(|lane| {
            let place =
                dpp.source(mapping.of(lane)).filter(|&it| it < self.program.wave_size.into())?;
            match mapping.find(place.into()) {
                Some(lane) if is_open || self.lanes.contains(lane) => {
                    Some(self.read_in(lane, self.lanes))
                }
                None if is_open => Some(self.read_in(mapping.lane_at(place.into()), LaneSet(0))),
                _ => None,
            }
        });
        let is_written = |lane: usize| {
            dpp.is_enabled(mapping.of(lane)) && (dpp.reads_zero || read[lane].is_some())
        };
        [read.map(Option::unwrap_or_default), array::from_fn(|lane| is_written(lane).into())]
    }

    /// Returns whether a result saturated.
    fn compute(&self, operation: Operation, results: &mut Vec<[u64; N]>) -> bool {
        let mut arguments = [[0; 4]; N];
        for (position, values) in self.own_operands().enumerate() {
            (0..N).for_each(|lane| arguments[lane][position] = values[lane]);
        }
        let answers = each_lane(&arguments, |arguments| {
            let arguments = arguments.map(Expr::<i128>::from);
            let [value, flag] = operation.apply(arguments, self.mode());
            let is_poison =
                |_: &u64| operation.breaks(self.step.finish.flags, arguments, value).0 != 0;
            match self.probed(value.0 as u64).filter(is_poison) {
                Some(junk) => (junk & low_bits(operation.result.bits()), junk & 1 != 0),
                None => (value.0 as u64, flag.0 != 0),
            }
        });
        let flagged = self.lanes.filter(|lane| answers[lane].1);
        results.extend(self.dests().iter().map(|dest| match dest.role {
            Role::Bits | Role::Float(_) => answers.map(|answer| answer.0),
            Role::Flag => answers.map(|answer| answer.1.into()),
            Role::LaneMask | Role::LaneBits => [self.state.mapping.mask_of(flagged); N],
        }));
        operation.saturates && !flagged.is_empty()
    }

    fn seeds(&self, opaque: Opaque) -> [u64; N] {
        let by_lane = |seeds: [u64; N]| array::from_fn(|lane| mix(seeds[lane], lane as u64));
        let key = match opaque.side_effects {
            SideEffects::Reads if self.state.is_speculative => {
                let versions =
                    space::each(opaque.memory.follows).map(|it| self.memory_versions[it]);
                opaque.key.wrapping_add(versions.sum::<u64>() << 32)
            }
            SideEffects::None | SideEffects::Reads => opaque.key,
            // Its operands are compared anyway. Leaving them out keeps a harmless difference in an
            // undefined one from spreading.
            _ => return by_lane([mix(opaque.key, self.effects_so_far); N]),
        };
        let (mut seeds, mut operands) = ([key; N], self.own_operands());
        if opaque.commutes
            && let (Some(a), Some(b)) = (operands.next(), operands.next())
        {
            seeds = array::from_fn(|lane| mix(key, a[lane]).wrapping_add(mix(key, b[lane])));
        }
        for values in operands {
            seeds = array::from_fn(|lane| mix(seeds[lane], values[lane]));
        }
        match opaque.depends {
            Depends::PerhapsLaneNumber if !self.state.is_speculative => seeds,
            Depends::Nothing => seeds,
            Depends::LaneNumber | Depends::PerhapsLaneNumber => by_lane(seeds),
            Depends::OtherLanes => by_lane([self.lanes.digest(key, &seeds); N]),
        }
    }

    fn draw(&self, seeds: &[u64; N], results: &mut Vec<[u64; N]>, word: impl Fn(u64) -> u32) {
        results.extend(self.dests().iter().enumerate().map(|(result, dest)| {
            let value = |&seed: &u64| {
                let high = if dest.field.bits > 32 { word(draw_key(seed, result, 1)) } else { 0 };
                let value = u64::from(high) << 32 | u64::from(word(draw_key(seed, result, 0)));
                value & low_bits(dest.field.bits)
            };
            match dest.role {
                Role::LaneMask | Role::LaneBits => {
                    let set = self.lanes.filter(|lane| value(&seeds[lane]) & 1 != 0);
                    [self.state.mapping.mask_of(set); N]
                }
                Role::Flag => [value(&seeds[self.lanes.first()]) & 1; N],
                _ if dest.vector => each_lane(seeds, value),
                _ => [value(&seeds[self.lanes.first()]); N],
            }
        }));
    }

    /// Returns whether omod or clamp changed a result.
    fn finish(&self, results: &mut [[u64; N]]) -> bool {
        let (finish, mode, mut modified) = (self.step.finish, self.mode(), false);
        for (dest, values) in self.dests().iter().zip(results) {
            let Some(format) = dest.format() else { continue };
            for (lane, bits) in values.iter_mut().enumerate() {
                let plain = finish.canonical(format, Expr::from(*bits), mode);
                let result = finish.modified(format, plain, mode);
                modified |= result != plain && self.lanes.contains(lane);
                *bits = self.respelled(format, result.0 as u64);
            }
        }
        modified
    }

    /// Under a probe, another spelling of the same value: any NaN for a NaN, and under `nsz` either
    /// zero. Undefined operands make a NaN, which two probes spell as the output would.
    fn respelled(&self, format: Format, bits: u64) -> u64 {
        let Undefined::Probe(0 | 1 | 4..) = self.state.undefined else { return bits };
        let pattern = u64::from(self.state.undefined(2)) << 32 | u64::from(self.state.undefined(3));
        match bits {
            _ if format.is_nan(bits) => format.nan_like(pattern),
            0 if self.step.finish.flags.contains(InstFlags::NSZ) => pattern & format.sign(),
            _ => bits,
        }
    }
}
