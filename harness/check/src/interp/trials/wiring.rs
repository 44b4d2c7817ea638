//! Follows each operand back through moves to the step that made it, without running anything.
//!
//! Two conditions that are rarely true hold the same values in every trial. Reading one for the
//! other leaves no mark in the digests, and neither does an `abs` that never met a negative value.

use super::digest::{Digest, fingerprint};
use crate::interp::bits::{mix, mix_all};
use crate::interp::program::{Action, Home, MicroOp, Program, Rest, indices};
use rustc_hash::{FxHashMap, FxHashSet};

/// Half of a word that a step made: the step's name, and which half of which result.
type Origin = Option<(u64, u64)>;

struct Wire {
    step: usize,
    reader: u64,
    maker: u64,
    /// Of the whole connection.
    hash: u64,
}

struct Wiring {
    /// A name for each step that makes or observes values, the same for its counterpart.
    names: Vec<u64>,
    wires: Vec<Wire>,
}

fn name(step: &MicroOp, index: usize, digest: &Digest) -> Option<u64> {
    match step.action {
        _ if !digest.steps[index].active => None,
        Action::Move | Action::Uniform | Action::Undefine(_) => None,
        Action::Input(key) => Some(key),
        Action::Join | Action::Incoming(_) => {
            Some(mix(step.action.identity(), mix_all(digest.results(step).iter().copied())))
        }
        _ => Some(fingerprint(step, &digest.steps[index])),
    }
}

fn wiring(program: &Program, digest: &Digest) -> Wiring {
    let mut origins: Vec<[Origin; 2]> = vec![[None; 2]; program.homes.len()];
    let (mut names, mut wires, mut read) = (Vec::new(), Vec::new(), Vec::new());
    // What a physical register holds is known only up to the end of the block.
    let (mut written, mut block): (Vec<u32>, u32) = (Vec::new(), 0);
    let setup = indices(&program.setup);
    for index in setup.clone().chain(0..setup.start) {
        let step = &program.steps[index];
        if std::mem::replace(&mut block, step.block) != step.block {
            written.drain(..).for_each(|slot| origins[slot as usize] = [None; 2]);
        }
        let own = name(step, index, digest);
        names.extend(own);

        read.clear();
        for source in program.sources(step) {
            let field = source.field;
            let mut halves = [None; 4];
            for (origin, (word, half)) in halves.iter_mut().zip(field.halves()) {
                *origin = origins[field.slots[word] as usize][half].filter(|_| !field.undef);
            }
            read.push(halves);
            let Some(reader) = own else { continue };
            wires.extend(halves.into_iter().flatten().map(|(maker, part)| {
                let hash = mix(mix(reader, maker), part << 1 | u64::from(source.abs));
                Wire { step: index, reader, maker, hash }
            }));
        }
        for (result, dest) in program.dests(step).iter().enumerate() {
            if dest.rest != Rest::Kept {
                origins[dest.field.slots[0] as usize] = [None; 2];
            }
            for (nth, (word, half)) in dest.field.halves().enumerate() {
                let slot = dest.field.slots[word];
                origins[slot as usize][half] = match step.action {
                    Action::Move | Action::Uniform => read[result][nth],
                    Action::Incoming(_) => None,
                    _ => own.map(|own| (own, (result * 4 + nth) as u64)),
                };
                if let Home::Physical(_) = program.homes[slot as usize] {
                    written.push(slot);
                }
            }
        }
    }
    Wiring { names, wires }
}

fn is_plain_arithmetic(step: &MicroOp) -> bool {
    matches!(step.action, Action::Compute(operation) if !operation.op.decides())
        && !step.action.is_inexact()
}

/// The input's steps whose counterparts do not read what they read, though the output still
/// makes it. `None` if the two are wired alike throughout.
pub(super) fn rewired(programs: &[Program; 2], digests: &[Digest; 2]) -> Option<Vec<usize>> {
    let [old, new] = [0, 1].map(|side| wiring(&programs[side], &digests[side]));
    let sum =
        |wiring: &Wiring| wiring.wires.iter().map(|wire| wire.hash).fold(0, u64::wrapping_add);
    if sum(&old) == sum(&new) {
        return None;
    }
    let mut balance: FxHashMap<u64, i32> = FxHashMap::default();
    for (wiring, sign) in [(&old, 1), (&new, -1)] {
        wiring.names.iter().for_each(|&name| *balance.entry(name).or_default() += sign);
    }
    let kept: FxHashSet<u64> = new.wires.iter().map(|wire| wire.hash).collect();
    let joined: FxHashSet<(u64, u64)> =
        new.wires.iter().map(|wire| (wire.reader, wire.maker)).collect();
    let mut feeders: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
    for wire in old.wires.iter().filter(|wire| is_plain_arithmetic(&programs[0].steps[wire.step])) {
        feeders.entry(wire.reader).or_default().push(wire.maker);
    }
    // Going round a step that does nothing, such as a needless mask, is for the trials to judge.
    let is_bypassed = |wire: &Wire| {
        feeders
            .get(&wire.maker)
            .is_some_and(|it| it.iter().any(|&feeder| joined.contains(&(wire.reader, feeder))))
    };
    let is_cut = |wire: &&Wire| {
        let both_remain = balance[&wire.reader] == 0 && balance[&wire.maker] == 0;
        both_remain && !kept.contains(&wire.hash) && !is_bypassed(wire)
    };
    let mut steps: Vec<usize> = old.wires.iter().filter(is_cut).map(|wire| wire.step).collect();
    steps.dedup();
    Some(steps)
}
