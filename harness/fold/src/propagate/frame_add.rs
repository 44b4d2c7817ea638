//! Scalar arithmetic on a frame index whose result is only copied to a VGPR is done there.
//!
//! ```text
//! %0:sreg_32 = S_ADD_I32 %stack.0, 8, implicit-def dead $scc
//! %1:vgpr_32 = COPY %0                                    =>   %1 = V_ADD_U32_e64 8, %stack.0, 0
//! ```
//!
//! The vector instruction takes the scalar one's place, not the copy's.

use crate::analysis::{is_vcc_dead_at, lanes_may_join};
use crate::moves;
use crate::pass::{Folded, Pass};
use crate::rewrite::build_like;
use crate::steps::{Departure, Guard, Rule};
use difftest_amdgpu::OperandName::{Clamp, Sdst, Src0, Src1};
use difftest_amdgpu::{Feature, Opcode, RegFile, Relation, ValueType, op};
use difftest_mir::{Inst, Operand, RegFlags, RegOperand};

pub(super) fn fold(pass: &mut Pass, copy: Inst) -> Option<Folded> {
    let func = &*pass.func;
    let (result, scalar) =
        (moves::result(func, copy)?, func[moves::source(func, copy)?].as_virtual()?);
    let add = func.def(scalar).filter(|_| pass.is_in(RegFile::Vgpr, result))?;
    let wide_form = vector_form(pass, func[add].opcode)?;
    let (other, frame_index) = match (*func[add].named(Src0)?, *func[add].named(Src1)?) {
        (index @ Operand::FrameIndex(_), other) | (other, index @ Operand::FrameIndex(_)) => {
            (other, index)
        }
        _ => return None,
    };
    pass.need(func.only_use(scalar), Guard::OtherUser)?;
    // llc counts on exactly one implicit operand, which a multiply has only if it was typed in.
    let [Operand::Reg(scc)] = func[add].implicit_operands() else { return None };
    pass.stop_if(!scc.is(RegFlags::DEAD), Guard::LiveCondition)?;

    let opcode = encoding(pass, wide_form, other)?;
    let writes_vcc = opcode == op::V_ADD_CO_U32_e32;
    pass.stop_if(writes_vcc && !is_vcc_dead_at(func, add), Guard::VccLive)?;
    pass.depart_if(func[result].class?.bits() != 32, Departure::FrameAddIllegalForm)?;
    pass.depart_if(!covers_lanes_of(pass, add, copy), Departure::FrameAddUnderOtherExec)?;

    let func = &mut *pass.func;
    let desc = func.desc(opcode);
    let mut operands = vec![RegOperand::write(result).into()];
    if desc.has(Sdst) {
        let carry = func.add_vreg(func.subtarget.lane_mask_class());
        func[carry].hint = Some(func.subtarget.vcc().into());
        operands.push(RegOperand::write(carry).with(RegFlags::DEAD).into());
    }
    operands.extend([other, frame_index]);
    operands.extend(desc.has(Clamp).then_some(Operand::Imm(0)));
    let vector_add = build_like(func, add, opcode, operands);
    if writes_vcc {
        func.edit_reg(vector_add.slot(desc.operands().len()), |vcc| vcc.with(RegFlags::DEAD));
    }
    func.remove(add);
    func.remove(copy);
    pass.extended.add(result, Departure::FrameAddStaleKill);
    pass.folded(Rule::VectorFrameAdd)
}

fn vector_form(pass: &Pass, scalar: Opcode) -> Option<Opcode> {
    match scalar {
        op::S_ADD_I32 if pass.has(Feature::ADD_NO_CARRY_INSTS) => Some(op::V_ADD_U32_e64),
        op::S_ADD_I32 => Some(op::V_ADD_CO_U32_e64),
        op::S_AND_B32 => Some(op::V_AND_B32_e64),
        op::S_OR_B32 => Some(op::V_OR_B32_e64),
        op::S_MUL_I32 => Some(op::V_MUL_LO_U32_e64),
        _ => None,
    }
}

/// A literal goes in the 32-bit encoding, if there is one.
fn encoding(pass: &Pass, wide_form: Opcode, other: Operand) -> Option<Opcode> {
    let narrow_form = pass.desc(wide_form).related(Relation::E32);
    match other {
        Operand::Reg(_) | Operand::FrameIndex(_) => Some(wide_form),
        Operand::Imm(value) if ValueType::I32.is_inline(value, pass.subtarget()) => Some(wide_form),
        Operand::Imm(_) if narrow_form.is_some() => narrow_form,
        _ if pass.has(Feature::VOP3_LITERAL) => Some(wide_form),
        _ => pass.replayer.frame_add_illegal_form(wide_form).or(narrow_form),
    }
}

/// Whether a vector instruction at `add` would give every lane what it gets from the copy.
fn covers_lanes_of(pass: &Pass, add: Inst, copy: Inst) -> bool {
    let func = &*pass.func;
    let may_drift = |&operand: &Operand| pass.loops().may_drift(func, operand, add, copy);
    !lanes_may_join(func, add, copy, &pass.budget)
        && !func[add].explicit_operands().iter().any(may_drift)
}
