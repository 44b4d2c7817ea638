//! Finds the changes that no trial came to: in a block that was never reached, or never with a
//! lane active, or on an edge that was never taken.

use super::digest::Digest;
use crate::interp::bits::{mix, mix_all};
use crate::interp::machine::EdgeCoverage;
use crate::interp::program::{Action, Field, Home, MicroOp, Program, When};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

#[derive(Default)]
pub(super) struct Coverage {
    /// On each side, the steps that differ from the other side and were never seen at work.
    pub unseen: [Vec<usize>; 2],
    /// Whether a step that was seen differs too.
    pub saw_a_change: bool,
}

fn seen_steps(program: &Program, digest: &Digest, edge_coverage: &EdgeCoverage) -> Vec<bool> {
    let is_seen = |(step, digest): (&MicroOp, &super::digest::OpDigest)| match step.action {
        Action::Branch(When::Always, _) if program.is_reshaped => true,
        _ if program.is_reshaped => digest.active,
        Action::Incoming(to) => digest.active && edge_coverage.was_taken(step.block, to),
        Action::Branch(When::Always, to) => edge_coverage.was_taken(step.block, to),
        _ => digest.active,
    };
    program.steps.iter().zip(&digest.steps).map(is_seen).collect()
}

/// A hash of each step that does not depend on register numbers. A virtual register goes by the
/// values that it was seen to hold, or else by the place of its definition.
fn signatures(program: &Program, digest: &Digest) -> Vec<u64> {
    let name = |home: &Home| FxBuildHasher.hash_one(home);
    let mut names: Vec<u64> = program.homes.iter().map(name).collect();
    let mut unseen_in_block = vec![0; program.blocks.len()];
    let opcode = |step: &MicroOp| step.origin.map_or(0, |(_, opcode)| opcode.index() as u64);
    for (step, seen) in program.steps.iter().zip(&digest.steps) {
        for (dest, &values) in program.dests(step).iter().zip(digest.results(step)) {
            let count = &mut unseen_in_block[step.block as usize];
            *count += u64::from(!seen.active);
            let name = if seen.active {
                mix(values, opcode(step))
            } else {
                mix(step.block.into(), *count)
            };
            for (word, &slot) in (0..).zip(dest.field.used_slots()) {
                if program.homes[slot as usize] == Home::Virtual {
                    names[slot as usize] = mix(names[slot as usize], name ^ word);
                }
            }
        }
    }
    let named =
        |field: &Field| mix_all(field.used_slots().iter().map(|&slot| names[slot as usize]));
    let sign = |step: &MicroOp| {
        let sources = program.sources(step).iter().map(|it| mix(named(&it.field), it.shape()));
        let dests = program.dests(step).iter().map(|it| named(&it.field));
        let block = if program.is_reshaped { 0 } else { step.block.into() };
        let own = [block, opcode(step), step.action.identity(), program.variant(step)];
        mix_all(own.into_iter().chain(sources).chain(dests))
    };
    program.steps.iter().map(sign).collect()
}

pub(super) fn coverage(
    programs: &[Program; 2],
    digests: &[Digest; 2],
    edge_coverage: &EdgeCoverage,
) -> Coverage {
    let seen = [0, 1].map(|side| seen_steps(&programs[side], &digests[side], edge_coverage));
    let mut coverage = Coverage::default();
    if seen.iter().flatten().all(|&is_seen| is_seen) {
        return coverage;
    }
    let signatures = [0, 1].map(|side| signatures(&programs[side], &digests[side]));
    for side in [0, 1] {
        let mut other: FxHashMap<u64, u32> = FxHashMap::default();
        signatures[1 - side].iter().for_each(|&it| *other.entry(it).or_default() += 1);
        for (step, signature) in signatures[side].iter().enumerate() {
            match other.get_mut(signature) {
                Some(count @ 1..) => *count -= 1,
                _ if programs[side].steps[step].origin.is_none() => {}
                _ if seen[side][step] => coverage.saw_a_change = true,
                _ => coverage.unseen[side].push(step),
            }
        }
    }
    coverage
}
