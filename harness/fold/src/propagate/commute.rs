//! Swapping `src0` and `src1`, so that a value lands in the operand that can take it.
//!
//! ```text
//! %0 = S_MOV_B32 42
//! %2 = V_SUB_U32_e32 %1, %0   =>   %2 = V_SUBREV_U32_e32 42, %1
//! ```

use super::plan::{Plans, Room};
use crate::legality::{self, check_constant, check_register, is_inline};
use crate::moves::Value;
use crate::pass::{Folded, Pass, require};
use crate::steps::{Departure, Guard, Rule};
use difftest_amdgpu::OperandName::{Src0, Src0Modifiers, Src0Sel, Src1, Src1Modifiers, Src1Sel};
use difftest_amdgpu::{Opcode, OpcodeFlags, RegFile, Relation, op};
use difftest_mir::{Function, Inst, Operand, RegOperand, Slot};

pub(super) fn offer(
    pass: &mut Pass,
    plans: &mut Plans,
    slot: Slot,
    value: Value,
) -> Option<Folded> {
    let (inst, func) = (slot.inst, &*pass.func);
    let other_slot = match sources(func, inst)? {
        [src0, other] | [other, src0] if src0 == slot => other,
        _ => return None,
    };
    let other = func[other_slot].as_reg()?;
    require(!func[slot].is_same(&other.into()))?;
    swap_sources(pass, inst)?;

    let room = if value.operand().is_some_and(|it| legality::allows(pass, other_slot, it)) {
        Room::Commuted
    } else if !value.whole.is_reg() && can_shrink_carry(pass.func[inst].opcode) {
        // The constant will fill the constant bus. llc leaves the operands swapped if it cannot.
        pass.stop_if(!pass.is_in(RegFile::Vgpr, other.reg), Guard::ConstantBus)?;
        Room::ToShrink(pass.func[inst].desc().related(Relation::E32)?)
    } else {
        swap_sources(pass, inst);
        return None;
    };
    // DPP permutes the lanes of whatever is in `src0`.
    if pass.depart_if(pass.func[inst].is(OpcodeFlags::DPP), Departure::DppCommuted).is_none() {
        swap_sources(pass, inst);
        return None;
    }
    pass.note(Rule::Commute);
    plans.add(pass, other_slot, value, room)
}

fn can_shrink_carry(opcode: Opcode) -> bool {
    matches!(opcode, op::V_ADD_CO_U32_e64 | op::V_SUB_CO_U32_e64 | op::V_SUBREV_CO_U32_e64)
}

fn sources(func: &Function, inst: Inst) -> Option<[Slot; 2]> {
    require(func[inst].is(OpcodeFlags::COMMUTABLE))?;
    Some([func.slot(inst, Src0)?, func.slot(inst, Src1)?])
}

/// Swaps the sources with their modifiers, and reverses the opcode if the order matters to it.
pub(super) fn swap_sources(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let [src0, src1] = sources(pass.func, inst)?;
    let opcode = pass.func[inst].opcode;
    let reversed = pass.desc(opcode).related(Relation::Reversed);
    let exists = reversed.is_none_or(|reversed| reversed.is_encodable(pass.subtarget()));
    pass.stop_if(!exists || check_swap(pass, src0, src1).is_none(), Guard::CannotCommute)?;

    let func = &mut *pass.func;
    swap(func, src0, src1);
    for (first, second) in [(Src0Modifiers, Src1Modifiers), (Src0Sel, Src1Sel)] {
        if let (Some(first), Some(second)) = (func.slot(inst, first), func.slot(inst, second)) {
            swap(func, first, second);
        }
    }
    func.set_opcode(inst, reversed.unwrap_or(opcode));
    Some(Folded)
}

fn check_swap(pass: &Pass, src0: Slot, src1: Slot) -> Option<()> {
    let (func, opcode) = (&*pass.func, pass.func[src0.inst].opcode);
    let second = &pass.desc(opcode).operands()[src1.index];
    match (func[src0], func[src1]) {
        (Operand::Reg(a), Operand::Reg(b)) => {
            check_register(pass, src1, a).and_then(|()| check_register(pass, src0, b))
        }
        (Operand::Reg(a), _) => check_register(pass, src1, a),
        (constant, _) => {
            require(!func[src0.inst].is(OpcodeFlags::VALU) || is_inline(pass, second, &constant))?;
            check_constant(pass, opcode, second, constant)
        }
    }
}

/// A tie belongs to the position, so it stays. The second operand is linked first, as in llc.
fn swap(func: &mut Function, first: Slot, second: Slot) {
    let moved = |operand: Operand, place: Operand| match operand {
        Operand::Reg(reg) => {
            RegOperand { tied_to: place.as_reg().and_then(|it| it.tied_to), ..reg }.into()
        }
        other => other,
    };
    let (a, b) = (func[first], func[second]);
    func.set_operand(second, moved(a, b));
    func.set_operand(first, moved(b, a));
}
