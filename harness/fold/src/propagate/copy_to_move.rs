//! A copy of a constant becomes a move of it.
//!
//! ```text
//! %0:sreg_64 = S_MOV_B64 -8
//! %1:vgpr_32 = COPY %0.sub1   =>   %1 = V_MOV_B32_e32 -1
//! ```
//!
//! The opcode changes first. If the move then cannot take the constant, it moves the register.

use crate::legality::check_constant;
use crate::moves::Value;
use crate::pass::Pass;
use crate::rewrite::reset_implicit_operands;
use crate::steps::{Departure, Guard, Rule};
use difftest_amdgpu::{Feature, Opcode, OperandName, RegClass, RegFile, ValueType, op};
use difftest_mir::{Operand, RegOperand, Slot};

/// The first whose result class includes the destination's is the one to use.
const MOVES: [Opcode; 8] = [
    op::S_MOV_B32,
    op::V_MOV_B32_e32,
    op::S_MOV_B64,
    op::V_MOV_B64_PSEUDO,
    op::V_MOV_B16_t16_e64,
    op::V_ACCVGPR_WRITE_B32_e64,
    op::AV_MOV_B32_IMM_PSEUDO,
    op::AV_MOV_B64_IMM_PSEUDO,
];

/// Gives the new move's source, to which the value is then offered.
pub(super) fn rewrite(pass: &mut Pass, slot: Slot, value: Value) -> Option<Slot> {
    let (func, copy) = (&*pass.func, slot.inst);
    let (destination, read) = (func[copy].result()?.reg, func[slot].as_reg()?);
    let (source, class) = (read.reg.as_virtual()?, func.class_of(read.reg)?);
    // The coalescer can put the first move straight into that register.
    let is_coalescable =
        destination.as_physical().is_some_and(|reg| pass.registers().contains(class, reg));
    pass.stop_if(is_coalescable, Guard::CopyForCoalescer)?;
    let choice = choose_move(pass, func.class_of(destination)?, read, value);
    let (mov, narrowed) = pass.need(choice, Guard::NoSuitableMove)?;
    pass.depart_if(
        leaves_sgpr_in_agpr_write(pass, mov, read, value),
        Departure::SgprLiteralCopiedToAgpr,
    )?;

    let func = &mut *pass.func;
    func[source].class = Some(narrowed);
    func.truncate_operands(copy, slot.index + 1);
    func.set_opcode(copy, mov);
    let desc = func.desc(mov);
    let source_index = desc.position(OperandName::Src0)?;
    for modifier in (1..desc.operands().len()).filter(|&index| index != source_index) {
        func.insert_operand(copy.slot(modifier), Operand::Imm(0));
    }
    reset_implicit_operands(func, copy);
    pass.note(Rule::CopyToMove);
    Some(copy.slot(source_index))
}

/// The move, and the class that its source register needs in case the constant stays there.
fn choose_move(
    pass: &Pass,
    destination: RegClass,
    read: RegOperand,
    value: Value,
) -> Option<(Opcode, RegClass)> {
    let subtarget = pass.subtarget();
    let writes_destination = |mov: &Opcode| {
        pass.desc(*mov).operands()[0].class(subtarget).is_some_and(|it| it.includes(destination))
    };
    let mov = MOVES.into_iter().find(writes_destination)?;
    let info = &pass.desc(mov).operands()[pass.desc(mov).position(OperandName::Src0)?];
    if matches!(mov, op::AV_MOV_B32_IMM_PSEUDO | op::AV_MOV_B64_IMM_PSEUDO) {
        check_constant(pass, mov, info, Operand::Imm(value.operand()?.as_imm()?))?;
    }
    let class = pass.func.class_of(read.reg)?;
    let narrowed = match (info.class(subtarget), read.sub) {
        (Some(wanted), Some(index)) => {
            pass.registers().subclass_with_part_in(class, index, wanted)?
        }
        (Some(wanted), None) => pass.registers().common_subclass(class, wanted)?,
        (None, _) => class,
    };
    Some((mov, narrowed))
}

/// GFX908 writes an AGPR only from a VGPR or an inline constant.
fn leaves_sgpr_in_agpr_write(pass: &Pass, mov: Opcode, read: RegOperand, value: Value) -> bool {
    let constant = value.operand().and_then(|it| it.as_imm());
    mov == op::V_ACCVGPR_WRITE_B32_e64
        && !pass.has(Feature::GFX90A_INSTS)
        && pass.is_in(RegFile::Sgpr, read.reg)
        && !constant.is_some_and(|it| ValueType::I32.is_inline(it, pass.subtarget()))
}
