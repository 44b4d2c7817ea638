//! Takes an instruction out of a chain, by giving its readers one of its sources.
//!
//! ```text
//! %2 = COPY %1
//! %3 = V_OR_B32_e32 %2, %0   =>   %3 = V_OR_B32_e32 %1, %0
//! ```

use difftest_amdgpu::op;
use difftest_mir::{Function, Inst, RegFlags, RegOperand, VReg};
use rustc_hash::FxHashSet;

use super::Edit;
use super::flow::is_transfer;
use crate::removal;

/// Takes the source that is `NTH` among those that fit.
pub(super) struct Bypass<const NTH: usize>;

impl<const NTH: usize> Edit for Bypass<NTH> {
    type Site = Inst;

    fn sites(function: &Function) -> Vec<Inst> {
        function.all_insts().filter(|&inst| shortcut(function, inst, NTH).is_some()).collect()
    }

    fn apply(function: &mut Function, sites: &[Inst]) -> Option<()> {
        let mut doomed = Vec::new();
        for &inst in sites {
            if let Some((result, source)) = shortcut(function, inst, NTH) {
                function.replace_uses(result, source);
                function.clear_kill_flags(source);
                doomed.push(inst);
            }
        }
        removal::remove(function, &doomed, Vec::new())
    }
}

/// The result, and the source that can stand in for it.
fn shortcut(function: &Function, inst: Inst, nth: usize) -> Option<(VReg, VReg)> {
    let instruction = &function[inst];
    let result = instruction.result()?.reg.as_virtual().filter(|&it| function.is_used(it))?;
    let class = function[result].class?;
    let writes_physical =
        |it: RegOperand| it.is_def() && it.reg.as_physical().is_some() && !it.is(RegFlags::DEAD);
    // A PHI's source is there on only one of several paths.
    let is_join = instruction.opcode.is_phi() && instruction.operands.len() > 3;
    if is_join || is_transfer(instruction) || instruction.regs().any(writes_physical) {
        return None;
    }
    let whole =
        instruction.regs().filter(|it| it.is_use() && it.sub.is_none() && !it.is(RegFlags::UNDEF));
    let fits = |source: &VReg| {
        function[*source].class.is_some_and(|it| class.includes(it))
            && !may_be_undefined(function, *source)
    };
    Some((result, whole.filter_map(|it| it.reg.as_virtual()).filter(fits).nth(nth)?))
}

/// Whether any part of `value` can have been moved there from an undefined one.
fn may_be_undefined(function: &Function, value: VReg) -> bool {
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = pending.pop() {
        let Some(def) = function.def(value).map(|def| &function[def]) else { return true };
        let sources = || def.regs().filter(|it| it.is_use());
        let is_partial = def.opcode == op::REG_SEQUENCE && {
            let indices = def.operands.iter().filter_map(|it| it.as_imm());
            let parts = indices.filter_map(difftest_amdgpu::SubReg::from_number);
            Some(parts.map(|part| part.bits()).sum()) < function[value].class.map(|it| it.bits())
        };
        if def.opcode == op::IMPLICIT_DEF
            || is_partial
            || sources().any(|it| it.is(RegFlags::UNDEF))
        {
            return true;
        }
        if matches!(def.opcode, op::COPY | op::PHI | op::REG_SEQUENCE | op::INSERT_SUBREG) {
            pending.extend(
                sources().filter_map(|it| it.reg.as_virtual()).filter(|&it| seen.insert(it)),
            );
        }
    }
    false
}
