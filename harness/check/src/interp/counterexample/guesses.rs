//! Differences that rest on a guess, and so convict nobody.

use super::blame::Walker;
use super::describe::quote;
use super::log::{Log, Spot, Write};
use super::slice::{Reached, slice};
use crate::doubt::Doubt;
use crate::interp::bits::{mix, mix_all};
use crate::interp::program::{Action, MicroOp, Reach};
use difftest_mir::{Function, InstFlags};
use rustc_hash::{FxHashMap, FxHashSet};

/// The flags that let a float be computed in another way, with another rounding.
const RELAXING: InstFlags =
    InstFlags::CONTRACT.union(InstFlags::REASSOC).union(InstFlags::ARCP).union(InstFlags::AFN);

/// An unknown instruction may ignore the bits that differ, or never give the value drawn for it.
pub(super) fn check_known(
    functions: [&Function; 2],
    side: usize,
    step: &MicroOp,
) -> Result<(), Doubt> {
    let is_unknown = step.origin.is_some_and(|(inst, _)| functions[side].is_opaque(inst));
    if is_unknown { Err(Doubt::DependsOnUnknown(quote(functions, side, step))) } else { Ok(()) }
}

/// So may one whose semantics are not modelled.
pub(super) fn check_values(
    functions: [&Function; 2],
    logs: &[Log; 2],
    slice: &[Reached],
) -> Result<(), Doubt> {
    slice.iter().try_for_each(|&Reached { side, write, .. }| {
        let step = logs[side].step(write.entry);
        check_known(functions, side, step)?;
        match step.action {
            Action::Opaque(it) if it.is_guess => Err(Doubt::Guessed(quote(functions, side, step))),
            _ => Ok(()),
        }
    })
}

/// A lane that is off has no value to read. A proof assumes that the input reads none by number.
pub(super) fn check_lanes(
    functions: [&Function; 2],
    [log, _]: &[Log; 2],
    slice: &[Reached],
) -> Result<(), Doubt> {
    let mut entries = slice.iter().filter(|it| it.side == 0).map(|it| it.write.entry);
    let read = entries.find(|&it| log.sources(it).len() > 1 && log.reads_lane_that_is_off(it));
    read.map_or(Ok(()), |it| Err(Doubt::IdleLane(quote(functions, 0, log.step(it)))))
}

/// Stores are paired by their addresses. One that rests on a guess may meet the wrong store.
pub(super) fn check_address(
    functions: [&Function; 2],
    logs: &[Log; 2],
    walker: &Walker,
    observed: [Spot; 2],
) -> Result<(), Doubt> {
    let address = |side: usize| {
        let (log, spot) = (&logs[side], observed[side]);
        Some(Spot { operand: log.program.address_position(log.step(spot.entry))?, ..spot })
    };
    let Some(addresses) = address(0).zip(address(1)) else { return Ok(()) };
    let behind = slice(logs, walker, addresses.into(), false);
    check_rewrite(functions, logs, walker, &behind)?;
    check_values(functions, logs, &behind)
}

/// Whether the rewrite is one that trials cannot judge.
pub(super) fn check_rewrite(
    functions: [&Function; 2],
    logs: &[Log; 2],
    walker: &Walker,
    slice: &[Reached],
) -> Result<(), Doubt> {
    let step = |it: &Reached| logs[it.side].step(it.write.entry);
    // An inexact result always differs from what replaces it, which proves nothing.
    let mut balance: FxHashMap<u64, i32> = FxHashMap::default();
    for (log, sign) in logs.iter().zip([1, -1]) {
        for step in log.program.steps.iter().filter(|step| step.action.is_inexact()) {
            *balance.entry(step.action.identity()).or_default() += sign;
        }
    }
    let is_replaced =
        |it: &&Reached| balance.get(&step(it).action.identity()).is_some_and(|&it| it != 0);
    if let Some(it) = slice.iter().rfind(is_replaced) {
        return Err(Doubt::Uninterpreted(quote(functions, it.side, step(it))));
    }
    // A mark decides which lanes run all that leads to it, even if its own result is unused.
    if slice.iter().any(|it| step(it).reach == Reach::WholeWave) {
        let mut steps =
            (0..2).flat_map(|side| logs[side].program.steps.iter().map(move |it| (side, it)));
        let is_unmatched = |it: &MicroOp| {
            matches!(it.action, Action::Mark(_)) && balance[&it.action.identity()] != 0
        };
        if let Some((side, mark)) = steps.find(|it| is_unmatched(it.1)) {
            return Err(Doubt::Uninterpreted(quote(functions, side, mark)));
        }
    }
    let changed: Vec<Reached> = slice
        .iter()
        .copied()
        .filter(|it| is_arithmetic(step(it)) && walker.is_unpaired(it.side, it.write))
        .collect();
    match changed.iter().find(|it| it.side == 0 && step(it).finish.flags.intersects(RELAXING)) {
        Some(relaxed) if !begins_elsewhere(logs, &changed) && is_restructured(logs, &changed) => {
            Err(Doubt::Relaxed(quote(functions, 0, step(relaxed))))
        }
        _ => Ok(()),
    }
}

/// A minimum, a comparison or a select rounds nothing, so no flag is about it.
fn is_arithmetic(step: &MicroOp) -> bool {
    step.action.computes() && !matches!(step.action, Action::Compute(it) if it.op.decides())
}

/// Whether both functions have the same operations, and the first to give another value is of a kind
/// that no flag is on. The flagged ones then only pass the difference on.
fn begins_elsewhere(logs: &[Log; 2], changed: &[Reached]) -> bool {
    let [old, new] = logs.each_ref().map(|log| {
        let floats = log.program.steps.iter().filter(|step| match step.action {
            Action::Compute(operation) => operation.has_floats(),
            _ => false,
        });
        floats
            .map(|it| mix(it.action.identity(), log.program.variant(it)))
            .fold(0, u64::wrapping_add)
    });
    let first = changed.iter().filter(|it| it.side == 1).map(|it| it.write.entry).min();
    let is_flagged = |identity: u64| {
        let mut steps = logs[0].program.steps.iter();
        steps.any(|it| it.finish.flags.intersects(RELAXING) && it.action.identity() == identity)
    };
    old == new && first.is_some_and(|it| !is_flagged(logs[1].step(it).action.identity()))
}

/// A flag allows other operations, or the same ones on the same values in another order. It does
/// not allow one instruction to read something else while the rest stay as they are.
fn is_restructured(logs: &[Log; 2], changed: &[Reached]) -> bool {
    let is_changed: FxHashSet<(usize, Write)> =
        changed.iter().map(|it| (it.side, it.write)).collect();
    let mut operations = [FxHashSet::default(), FxHashSet::default()];
    let mut reads: [FxHashMap<u64, usize>; 2] = Default::default();
    for &Reached { side, write, .. } in changed {
        let (log, step) = (&logs[side], logs[side].step(write.entry));
        let (index, lanes) = (log.entry(write.entry).step, log.entry(write.entry).lanes);
        operations[side].insert((index, step.action.identity()));
        reads[side].insert(mix(step.action.identity(), log.program.variant(step)), index);
        for nth in 0..step.sources.len() {
            if !log.makers(write.entry, nth).any(|it| is_changed.contains(&(side, it))) {
                let commutes = step.action.swapped_identity().is_some() && nth < 2;
                let place = if commutes { 0 } else { nth as u64 };
                let value = lanes.digest(0, log.operand(write.entry, nth));
                reads[side].insert(mix_all([step.action.identity(), place, value]), index);
            }
        }
    }
    let has_modifier = |side: usize| {
        let mut finishes = operations[side].iter().map(|it| logs[side].program.steps[it.0].finish);
        finishes.any(|it| it.clamp || it.omod != 0)
    };
    // Nor does it allow a clamp or an omod to move onto an operation that stays.
    let is_kept = |new: &(usize, u64)| operations[0].iter().any(|old| old.1 == new.1);
    if has_modifier(1) && !has_modifier(0) && operations[1].iter().all(is_kept) {
        return false;
    }
    let [old, new] =
        operations.each_ref().map(|it| it.iter().map(|it| mix(0, it.1)).fold(0, u64::wrapping_add));
    let new_reads = reads[1].iter().filter(|(read, _)| !reads[0].contains_key(read));
    let readers: FxHashSet<_> =
        new_reads.map(|(_, &index)| logs[1].program.steps[index].origin).collect();
    old != new || readers.len() != 1
}
