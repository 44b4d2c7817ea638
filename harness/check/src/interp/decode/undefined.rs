//! Pairs the IMPLICIT_DEFs of two functions, so that a pair gets the same seeded value. LLVM's
//! tests use them for inputs, and reading one for another should not pass unseen.
//!
//! They pair by the number of their register, or else in order. Where one side has more, those are
//! taken to be unused ones: left behind by a rewrite, or erased by it.

use crate::interp::bits::mix;
use difftest_amdgpu::op;
use difftest_mir::{Function, Inst, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

/// The key of all that have no counterpart.
pub(crate) const UNPAIRED: u64 = 0;

struct Listed {
    inst: Inst,
    reg: Option<VReg>,
    is_used: bool,
}

fn listed(function: &Function) -> Vec<Listed> {
    let is_undefined =
        |&inst: &Inst| matches!(function[inst].opcode, op::IMPLICIT_DEF | op::G_IMPLICIT_DEF);
    let list = |inst: Inst| {
        let reg = function[inst].result().and_then(|result| result.reg.as_virtual());
        Listed { inst, reg, is_used: reg.is_none_or(|reg| function.is_used(reg)) }
    };
    function.all_insts().filter(is_undefined).map(list).collect()
}

/// The key of each IMPLICIT_DEF that is used, on each side.
pub(super) fn keys(before: &Function, after: &Function) -> [FxHashMap<Inst, u64>; 2] {
    let mut lists = [listed(before), listed(after)];
    let mut keys = lists.each_ref().map(|list| {
        list.iter()
            .filter(|it| it.is_used)
            .map(|it| (it.inst, UNPAIRED))
            .collect::<FxHashMap<_, _>>()
    });
    let mut count = 0;
    let mut pair = |pair: [&Listed; 2]| {
        count += 1;
        for side in (0..2).filter(|&side| pair[side].is_used) {
            keys[side].insert(pair[side].inst, mix(2, count));
        }
    };
    if keeps_numbers(before, after) {
        let by_number: FxHashMap<VReg, &Listed> =
            lists[1].iter().filter_map(|it| Some((it.reg?, it))).collect();
        let mut paired = FxHashSet::default();
        for (old, new) in lists[0].iter().filter_map(|it| Some((it, *by_number.get(&it.reg?)?))) {
            pair([old, new]);
            paired.insert(old.reg);
        }
        lists.iter_mut().for_each(|list| list.retain(|it| !paired.contains(&it.reg)));
    }
    if lists[0].len() != lists[1].len() {
        lists.iter_mut().for_each(|list| list.retain(|it| it.is_used));
    }
    if lists[0].len() == lists[1].len() {
        lists[0].iter().zip(&lists[1]).for_each(|(old, new)| pair([old, new]));
    }
    keys
}

/// Whether most of the input's, if the output has their numbers, are IMPLICIT_DEFs there too.
fn keeps_numbers(before: &Function, after: &Function) -> bool {
    let maker = |function: &Function, reg| function.def(reg).map(|def| function[def].opcode);
    let shared = before.vregs().zip(after.vregs());
    let makers = shared.filter_map(|(old, new)| maker(before, old).zip(maker(after, new)));
    let undefined = makers.filter(|it| it.0 == op::IMPLICIT_DEF);
    undefined.map(|(old, new)| if old == new { 1 } else { -3 }).sum::<i32>() >= 0
}
