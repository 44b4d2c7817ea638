//! Pairs the IMPLICIT_DEFs of two functions, so that a pair gets the same seeded value.
//!
//! They pair in order within each block. Where one side has more, those are unused ones: left
//! behind by a rewrite, or erased by it.

use crate::interp::bits::mix;
use difftest_amdgpu::op;
use difftest_mir::{Block, Function, Inst};
use rustc_hash::FxHashMap;

/// A block's IMPLICIT_DEFs, and whether each is used.
fn listed(function: &Function, block: Block) -> Vec<(Inst, bool)> {
    let is_undefined =
        |&inst: &Inst| matches!(function[inst].opcode, op::IMPLICIT_DEF | op::G_IMPLICIT_DEF);
    let is_used = |inst: Inst| {
        let reg = function[inst].result().and_then(|result| result.reg.as_virtual());
        reg.is_none_or(|reg| function.is_used(reg))
    };
    function.insts(block).filter(is_undefined).map(|inst| (inst, is_used(inst))).collect()
}

/// The key of each IMPLICIT_DEF that is used, on each side.
pub(super) fn keys(before: &Function, after: &Function) -> [FxHashMap<Inst, u64>; 2] {
    let mut keys = [FxHashMap::default(), FxHashMap::default()];
    let mut count = 0;
    for (old, new) in before.blocks().zip(after.blocks()) {
        let lists = [listed(before, old), listed(after, new)];
        let mut rest = [lists[0].as_slice(), lists[1].as_slice()];
        while rest.iter().any(|rest| !rest.is_empty()) {
            let is_used = rest.map(|rest| rest.first().is_none_or(|&(_, is_used)| is_used));
            let is_extra = |side: usize| {
                rest[side].len() > rest[1 - side].len() && !is_used[side] && is_used[1 - side]
            };
            let waits = [is_extra(1), is_extra(0)];
            count += 1;
            for side in (0..2).filter(|&side| !waits[side]) {
                let Some((&(inst, is_used), later)) = rest[side].split_first() else { continue };
                keys[side].extend(is_used.then_some((inst, mix(2, count))));
                rest[side] = later;
            }
        }
    }
    keys
}
