//! Compares the values that no later step can vouch for: unused results, and PHIs. Each of the
//! output's must be one that the input makes too.

use super::digest::Digest;
use crate::interp::bits::mix;
use crate::interp::liveness::read_dests;
use crate::interp::program::{Action, Program, Role, indices, slot};
use rustc_hash::{FxHashMap, FxHashSet};

/// One word of a result, over all trials.
#[derive(Clone, Copy)]
struct Made {
    step: usize,
    value: u64,
    /// The value together with the opcode that made it.
    exact: u64,
    is_unused: bool,
    /// Whether it is a word that a copy from a smaller register leaves undefined.
    is_padding: bool,
}

fn results(program: &Program, digest: &Digest) -> Vec<Made> {
    let read = read_dests(program);
    let mut results = Vec::with_capacity(program.dests.len());
    for (index, step) in program.steps.iter().enumerate() {
        let Some((_, opcode)) = step.origin.filter(|_| digest.steps[index].active) else {
            continue;
        };
        for (nth, place) in indices(&step.dests).enumerate() {
            // A carry beside a value is no result, and neither is what a call clobbers.
            let dest = &program.dests[place];
            let is_carry = nth > 0 && matches!(dest.role, Role::Flag | Role::LaneMask);
            let is_unused =
                !read[place] && !is_carry && dest.operand.is_some() && !step.is_undefined();
            let source = program.sources(step).get(nth).filter(|_| step.action.is_move());
            let is_padding = source.is_some_and(|it| it.field.slots[0] == slot::UNDEFINED);
            let value = digest.results[place];
            let exact = mix(value, opcode.index() as u64);
            results.push(Made { step: index, value, exact, is_unused, is_padding });
        }
    }
    results
}

/// Takes out of both lists what pairs off, one to one.
fn pair_off(old: &mut Vec<Made>, new: &mut Vec<Made>, key: fn(&Made) -> u64) {
    let mut balance: FxHashMap<u64, i32> = FxHashMap::default();
    old.iter().for_each(|made| *balance.entry(key(made)).or_default() += 1);
    new.iter().for_each(|made| *balance.entry(key(made)).or_default() -= 1);
    for (list, sign) in [(old, 1), (new, -1)] {
        list.retain(|made| {
            let surplus = balance.entry(key(made)).or_default();
            let is_left = *surplus * sign > 0;
            *surplus -= sign * i32::from(is_left);
            is_left
        });
    }
}

/// The output's steps that make such a value, where the input does not.
pub(super) fn unknown_values(
    programs: &[Program; 2],
    digests: &[Digest; 2],
    is_unpaired: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let [old, new] = [0, 1].map(|side| results(&programs[side], &digests[side]));
    let unused = |results: &[Made]| results.iter().filter(|it| it.is_unused).copied().collect();
    let (mut lost, mut left): (Vec<Made>, Vec<Made>) = (unused(&old), unused(&new));
    pair_off(&mut lost, &mut left, |made| made.exact);
    let action = |made: &Made| programs[1].steps[made.step].action;
    let phis: Vec<Made> =
        new.iter().filter(|it| matches!(action(it), Action::Join)).copied().collect();
    if left.is_empty() && phis.is_empty() {
        return Vec::new();
    }

    // An instruction that is as it was has merely lost its users.
    let known: FxHashSet<u64> = old.iter().flat_map(|made| [made.value, made.exact]).collect();
    left.retain(|it| (action(it).is_move() || is_unpaired(it.step)) && !known.contains(&it.exact));
    pair_off(&mut lost, &mut left, |made| made.value);
    // So may one that has changed, unless an unused result is missing for it to have been.
    if lost.is_empty() {
        left.retain(|made| !known.contains(&made.value));
    }
    if left.len() <= lost.iter().filter(|made| made.is_padding).count() {
        left.clear();
    }
    let changed_phis = phis.into_iter().filter(|made| !known.contains(&made.value));
    left.into_iter().chain(changed_phis).map(|made| made.step).collect()
}
