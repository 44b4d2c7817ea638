//! Pairs the IMPLICIT_DEFs of two functions, so that a pair gets the same seeded value. LLVM's
//! tests use them for inputs, and reading one for another should not pass unseen.
//!
//! They pair in order within each block, unused ones aside if the counts differ. Where a pass has
//! moved, added or erased one that is used, or has marked more operands `undef`, none has a key and all are merely undefined.

use crate::interp::bits::mix;
use difftest_amdgpu::op;
use difftest_mir::{Block, Function, Inst, RegFlags};
use rustc_hash::FxHashMap;

pub(super) fn is_used(function: &Function, inst: Inst) -> bool {
    let reg = function[inst].result().and_then(|result| result.reg.as_virtual());
    reg.is_none_or(|reg| function.is_used(reg))
}

fn listed(function: &Function, block: Block) -> Vec<Inst> {
    let is_undefined =
        |&inst: &Inst| matches!(function[inst].opcode, op::IMPLICIT_DEF | op::G_IMPLICIT_DEF);
    function.insts(block).filter(is_undefined).collect()
}

pub(super) fn keys(before: &Function, after: &Function) -> Option<[FxHashMap<Inst, u64>; 2]> {
    let count = |function: &Function| {
        function
            .all_insts()
            .flat_map(|it| function[it].regs())
            .filter(|it| it.is(RegFlags::UNDEF))
            .count()
    };
    let mut keys = [FxHashMap::default(), FxHashMap::default()];
    for (old, new) in before.blocks().zip(after.blocks()) {
        let (mut old, mut new) = (listed(before, old), listed(after, new));
        if old.len() != new.len() {
            old.retain(|&it| is_used(before, it));
            new.retain(|&it| is_used(after, it));
        }
        let size = |function: &Function, inst: Inst| {
            Some(function.class_of(function[inst].result()?.reg)?.bits())
        };
        if old.iter().map(|&it| size(before, it)).ne(new.iter().map(|&it| size(after, it))) {
            return None;
        }
        for (old, new) in old.into_iter().zip(new) {
            let key = mix(2, keys[0].len() as u64);
            keys[0].insert(old, key);
            keys[1].insert(new, key);
        }
    }
    let is_kept = before.blocks().len() == after.blocks().len();
    (is_kept && (keys[0].is_empty() || count(after) <= count(before))).then_some(keys)
}
