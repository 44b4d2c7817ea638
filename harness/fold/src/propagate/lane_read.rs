//! Reading one lane of a value that is the same in all lanes gives that value.
//!
//! ```text
//! %1:vgpr_32 = COPY %0:sreg_32
//! %2:sreg_32 = V_READFIRSTLANE_B32 %1   =>   %2 = COPY %0
//! ```
//!
//! A constant becomes an S_MOV_B32. The move wrote only the lanes that were active, so exec must
//! not change between it and the read.

use crate::analysis::exec_may_change;
use crate::moves::Value;
use crate::pass::{Folded, Pass};
use crate::rewrite::clear_kill_flag;
use crate::steps::{Departure, Guard, Rule};
use crate::uses::redirect;
use difftest_amdgpu::{Change, Opcode, OperandName, RegFile, SubReg, op};
use difftest_mir::{Function, InstFlags, Operand, Slot};

pub(super) fn is_vector_operand(func: &Function, slot: Slot) -> bool {
    matches!(func[slot.inst].opcode, op::V_READFIRSTLANE_B32 | op::V_READLANE_B32)
        && func.slot(slot.inst, OperandName::Src0) == Some(slot)
}

pub(super) fn is_uniform(pass: &Pass, value: Value) -> bool {
    value.whole.as_reg().is_none_or(|source| pass.is_in(RegFile::Sgpr, source.reg))
}

pub(super) fn fold(pass: &mut Pass, slot: Slot, value: Value) -> Option<Folded> {
    pass.stop_if(exec_may_change(pass.func, value.def, slot.inst), Guard::ExecChanges)?;
    if let Operand::Reg(source) = value.whole {
        redirect(pass, slot, source);
        clear_kill_flag(pass.func, slot);
        turn_into(pass, slot, op::COPY);
        pass.extended.add(source.reg, Departure::LaneReadStaleKill);
        return pass.folded(Rule::LaneReadOfScalar);
    }

    // A 32-bit move of an address gives its low half.
    let is_other_part = value.operand().is_none() && value.part != Some(SubReg::SUB0);
    pass.depart_if(is_other_part, Departure::LaneReadIgnoresSubreg)?;
    pass.func.set_operand(slot, value.operand().unwrap_or(value.whole));
    turn_into(pass, slot, op::S_MOV_B32);
    pass.folded(Rule::LaneReadOfConstant)
}

/// Drops the operand that chose the lane: its number, or exec.
fn turn_into(pass: &mut Pass, source: Slot, mov: Opcode) {
    if pass.follows(Change::LaneReadDropsNoConvergent) {
        pass.func.set_flags(source.inst, pass.func[source.inst].flags - InstFlags::NOCONVERGENT);
    }
    let func = &mut *pass.func;
    if source.index + 1 < func[source.inst].operands.len() {
        func.remove_operand(source.inst.slot(source.index + 1));
    }
    func.set_opcode(source.inst, mov);
}
