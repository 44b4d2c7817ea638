//! Where the stack objects are, when a pass has merged them or given them their places.

use crate::doubt::Doubt;
use difftest_amdgpu::op;
use difftest_mir::{Function, Inst, Operand};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

pub(super) fn is_marker(function: &Function, inst: Inst) -> bool {
    matches!(function[inst].opcode, op::LIFETIME_START | op::LIFETIME_END)
}

fn objects(function: &Function, inst: Inst) -> impl Iterator<Item = i32> {
    function[inst].operands.iter().filter_map(|it| match *it {
        Operand::FrameIndex(index @ 0..) => Some(index),
        _ => None,
    })
}

#[derive(Default)]
pub(super) struct Frames {
    /// For each of the input's objects, the output's that stands for it, if stack-coloring has run.
    pub merged: Option<FxHashMap<i32, i32>>,
    /// That of the block of local objects, if localstackalloc has just made it.
    pub block_alignment: Option<u64>,
}

impl Frames {
    pub(super) fn of(before: &Function, after: &Function) -> Result<Self, Doubt> {
        let has_markers = |it: &Function| it.all_insts().any(|inst| is_marker(it, inst));
        let placed = |it: &Function| {
            (0..)
                .map_while(|index| it.stack_object(index))
                .filter(|it| it.local_offset.is_some())
                .map(|it| it.alignment)
                .max()
        };
        if before.stack_object(0).is_none() {
            return Ok(Self::default());
        }
        let is_colored = has_markers(before) && !has_markers(after);
        let merged = is_colored.then(|| merges(before, after)).transpose()?;
        Ok(Self { merged, block_alignment: placed(after).filter(|_| placed(before).is_none()) })
    }
}

/// The pass rewrites operands and nothing else, so they pair in order.
fn merges(before: &Function, after: &Function) -> Result<FxHashMap<i32, i32>, Doubt> {
    let [old, new] = [before, after].map(|function| {
        let insts = function
            .all_insts()
            .filter(|&it| !is_marker(function, it) && !function[it].opcode.is_debug());
        insts.flat_map(|it| objects(function, it)).collect::<Vec<_>>()
    });
    let merged: FxHashMap<i32, i32> = old.iter().copied().zip(new.iter().copied()).collect();
    let has_room =
        |(&old, &new): (&i32, &i32)| match (before.stack_object(old), after.stack_object(new)) {
            (Some(old), Some(new)) => old.size <= new.size && old.alignment <= new.alignment,
            _ => false,
        };
    let is_sound = old.len() == new.len()
        && merged.iter().all(has_room)
        && are_never_both_live(before, &merged);
    if is_sound { Ok(merged) } else { Err(Doubt::SharedStackSlot) }
}

/// An object is live from a mention of it to the end of its lifetime.
fn are_never_both_live(function: &Function, merged: &FxHashMap<i32, i32>) -> bool {
    let mut live_in: Vec<Option<BTreeSet<i32>>> = vec![None; function.blocks().len()];
    let mut pending: Vec<_> = function.blocks().take(1).collect();
    while let Some(block) = pending.pop() {
        let mut live = live_in[block.index()].clone().unwrap_or_default();
        for inst in function.insts(block).filter(|&it| !function[it].opcode.is_debug()) {
            for object in objects(function, inst).filter(|it| merged.contains_key(it)) {
                match function[inst].opcode {
                    op::LIFETIME_START => {}
                    op::LIFETIME_END => _ = live.remove(&object),
                    _ if live.iter().any(|it| *it != object && merged[it] == merged[&object]) => {
                        return false;
                    }
                    _ => _ = live.insert(object),
                }
            }
        }
        for next in function.successors(block) {
            if live_in[next.index()].as_ref().is_none_or(|known| !live.is_subset(known)) {
                live_in[next.index()].get_or_insert_default().extend(&live);
                pending.push(next);
            }
        }
    }
    true
}
