//! From a step's operands to its results.

use super::{Machine, State, Undefined};
use crate::interp::alu::{Answer, Operation};
use crate::interp::bits::{low_bits, mix};
use crate::interp::float::{FloatMode, Format};
use crate::interp::lanes::{LANES, LaneMapping, LaneSet, Lanes};
use crate::interp::program::{
    Action, Depends, Dest, Finish, MicroOp, Opaque, Role, SideEffects, Source, View,
};
use std::array;

/// The key of one word of a step's nth result, in a lane with this seed.
pub(crate) fn draw_key(seed: u64, result: usize, word: usize) -> u64 {
    seed.wrapping_add((result * 2 + word) as u64)
}

/// What the lane itself takes from an operand.
fn own(source: &Source, values: &Lanes, lane: usize, mapping: LaneMapping) -> u64 {
    if source.view == View::LaneBit { values[lane] >> mapping.of(lane) & 1 } else { values[lane] }
}

/// Lanes often agree, and then one evaluation serves them all.
fn each_lane<K: PartialEq, V: Copy>(keys: [K; LANES], evaluate: impl Fn(&K) -> V) -> [V; LANES] {
    let first = evaluate(&keys[0]);
    array::from_fn(|lane| if keys[lane] == keys[0] { first } else { evaluate(&keys[lane]) })
}

impl Machine<'_> {
    /// Fills `self.results`. Returns the seeds of those that were drawn, and whether an output
    /// modifier changed any.
    pub(super) fn execute(
        &mut self,
        step: &MicroOp,
        lanes: LaneSet,
        state: &State,
    ) -> (Lanes, bool) {
        self.results.clear();
        let dests = self.program.dests(step);
        let by_lane = |key: u64| {
            let is_vector = dests.first().is_some_and(|dest| dest.vector);
            array::from_fn(|lane| mix(key, if is_vector { lane as u64 } else { 0 }))
        };
        let (mut seeds, mut saturated) = ([0; LANES], false);
        match step.action {
            Action::Move | Action::Incoming(_) | Action::Join | Action::Branch(..) => {
                return (seeds, false);
            }
            Action::Input(key) => {
                seeds = by_lane(key);
                self.draw(dests, seeds, lanes, state.mapping, |key| state.draw(key));
            }
            Action::Undefine(key) => {
                seeds = by_lane(key);
                self.draw(dests, seeds, lanes, state.mapping, |key| state.undefined(key));
            }
            Action::Opaque(opaque) => {
                seeds = self.seeds(opaque, self.program.sources(step), lanes, state.mapping);
                self.draw(dests, seeds, lanes, state.mapping, |key| state.draw(key));
            }
            Action::Compute(operation) => saturated = self.compute(operation, step, lanes, state),
            Action::ReadLane => {
                let chosen = self.operands.get(1).map(|lane_id| state.mapping.lane_at(lane_id[0]));
                let lane = chosen.unwrap_or(self.registers.exec().first());
                // Another value may have taken the register since that lane was switched off.
                let is_off = !self.registers.exec().contains(lane);
                let value = match state.undefined {
                    Undefined::Probe(_) if is_off => state.undefined(self.time.into()).into(),
                    _ => self.operands[0][lane],
                };
                self.results.push([value; LANES]);
            }
            Action::WriteLane => {
                let mut values = self.operands[2];
                values[state.mapping.lane_at(self.operands[1][0])] = self.operands[0][0];
                self.results.push(values);
            }
        }
        (seeds, self.finish(step, lanes, state) || saturated)
    }

    /// Returns whether a result saturated.
    fn compute(
        &mut self,
        operation: Operation,
        step: &MicroOp,
        lanes: LaneSet,
        state: &State,
    ) -> bool {
        let mut arguments = [[0; 3]; LANES];
        let sources = self.program.sources(step).iter().zip(&self.operands);
        for (position, (source, values)) in sources.enumerate() {
            for (lane, arguments) in arguments.iter_mut().enumerate() {
                arguments[position] = own(source, values, lane, state.mapping);
            }
        }
        let mode = self.program.mode;
        let answers: [Answer; LANES] = each_lane(arguments, |&it| operation.apply(it, mode));
        let flagged = LaneSet::from_fn(|lane| answers[lane].flag && lanes.contains(lane));
        self.results.extend(self.program.dests(step).iter().map(|dest| match dest.role {
            Role::Bits | Role::Float(_) => answers.map(|answer| answer.value),
            Role::Flag => answers.map(|answer| answer.flag.into()),
            Role::LaneMask => [state.mapping.mask_of(flagged); LANES],
        }));
        operation.saturates && !flagged.is_empty()
    }

    fn seeds(
        &self,
        opaque: Opaque,
        sources: &[Source],
        lanes: LaneSet,
        mapping: LaneMapping,
    ) -> Lanes {
        let key = match opaque.side_effects {
            SideEffects::None => opaque.key,
            _ => mix(opaque.key, self.effects_so_far),
        };
        // Its operands are compared anyway. Leaving them out keeps a harmless difference in an
        // undefined one from spreading.
        if opaque.side_effects.is_observed() {
            return array::from_fn(|lane| mix(key, lane as u64));
        }
        let mut seeds = [key; LANES];
        let mut operands = sources.iter().zip(&self.operands);
        if opaque.commutes
            && let (Some(a), Some(b)) = (operands.next(), operands.next())
        {
            let half = |(source, values), lane| mix(key, own(source, values, lane, mapping));
            seeds = array::from_fn(|lane| half(a, lane).wrapping_add(half(b, lane)));
        }
        for (source, values) in operands {
            seeds = array::from_fn(|lane| mix(seeds[lane], own(source, values, lane, mapping)));
        }
        match opaque.depends {
            Depends::Nothing => seeds,
            Depends::LaneNumber => array::from_fn(|lane| mix(seeds[lane], lane as u64)),
            Depends::OtherLanes => {
                let all = lanes.digest(key, &seeds);
                array::from_fn(|lane| mix(all, lane as u64))
            }
        }
    }

    fn draw(
        &mut self,
        dests: &[Dest],
        seeds: Lanes,
        lanes: LaneSet,
        mapping: LaneMapping,
        word: impl Fn(u64) -> u32,
    ) {
        self.results.extend(dests.iter().enumerate().map(|(result, dest)| {
            let value = |&seed: &u64| {
                let high = if dest.field.bits > 32 { word(draw_key(seed, result, 1)) } else { 0 };
                let value = u64::from(high) << 32 | u64::from(word(draw_key(seed, result, 0)));
                value & low_bits(dest.field.bits)
            };
            match dest.role {
                Role::LaneMask => {
                    let is_set = |lane| lanes.contains(lane) && value(&seeds[lane]) & 1 != 0;
                    [mapping.mask_of(LaneSet::from_fn(is_set)); LANES]
                }
                Role::Flag => [value(&seeds[lanes.first()]) & 1; LANES],
                _ if dest.vector => each_lane(seeds, value),
                _ => [value(&seeds[lanes.first()]); LANES],
            }
        }));
    }

    /// Returns whether omod or clamp changed a result.
    fn finish(&mut self, step: &MicroOp, lanes: LaneSet, state: &State) -> bool {
        let mut modified = false;
        for (dest, values) in self.program.dests(step).iter().zip(&mut self.results) {
            let Some(format) = dest.format() else { continue };
            for (lane, bits) in values.iter_mut().enumerate() {
                let plain = canonical(format, *bits, step.finish, self.program.mode);
                *bits = modify(format, plain, step.finish, self.program.mode);
                modified |= *bits != plain && lanes.contains(lane);
                // Undefined ones make a NaN, which one probe must spell as the output would.
                if let Undefined::Probe(0 | 1 | 4..) = state.undefined {
                    *bits = any_equal(format, *bits, step.finish, state);
                }
            }
        }
        modified
    }
}

fn canonical(format: Format, bits: u64, finish: Finish, mode: FloatMode) -> u64 {
    match mode.flush(format, bits) {
        bits if format.is_nan(bits) => format.nan(),
        bits if finish.no_signed_zeros && format.is_zero(bits) => 0,
        bits => bits,
    }
}

fn modify(format: Format, mut bits: u64, finish: Finish, mode: FloatMode) -> u64 {
    if finish.omod != 0 && mode.honours_omod(format) {
        bits = mode.scale(format, bits, finish.omod);
    }
    if finish.clamp { mode.clamp(format, bits) } else { bits }
}

/// Another spelling of the same value: any NaN for a NaN, and under `nsz` either zero.
fn any_equal(format: Format, bits: u64, finish: Finish, state: &State) -> u64 {
    let pattern = u64::from(state.undefined(2)) << 32 | u64::from(state.undefined(3));
    match bits {
        _ if format.is_nan(bits) => format.nan_like(pattern),
        0 if finish.no_signed_zeros => pattern & format.sign(),
        _ => bits,
    }
}
