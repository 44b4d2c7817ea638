//! Edits that several families of folds make.

use difftest_amdgpu::{Opcode, RegClass, op};
use difftest_mir::{
    Function, Inst, InstFlags, Instruction, Operand, Position, RegFlags, RegOperand, Slot, VReg,
};

/// Builds an instruction with the debug location of `old`, the one that it stands in for.
pub(crate) fn build(
    func: &mut Function,
    position: Position,
    old: Inst,
    opcode: Opcode,
    explicit: impl IntoIterator<Item = Operand>,
) -> Inst {
    let mut new = Instruction::described_by(func.desc(opcode), explicit);
    new.annotations.debug_location = func[old].annotations.debug_location;
    if matches!(position, Position::Before(next) if func[next].is_inside_bundle()) {
        new.flags |= InstFlags::INSIDE_BUNDLE;
    }
    func.insert(position, new)
}

/// Builds, just before `old`, an instruction that does its work and has its flags.
pub(crate) fn build_like(
    func: &mut Function,
    old: Inst,
    opcode: Opcode,
    explicit: impl IntoIterator<Item = Operand>,
) -> Inst {
    let new = build(func, Position::Before(old), old, opcode, explicit);
    func.set_flags(new, func[old].flags);
    let mut annotations = func[new].annotations;
    annotations.unknown_flags = func[old].annotations.unknown_flags;
    func.set_annotations(new, annotations);
    new
}

/// Builds `%new:class = OPCODE source`, and returns `%new`.
pub(crate) fn build_move(
    func: &mut Function,
    position: Position,
    old: Inst,
    (opcode, class): (Opcode, RegClass),
    source: impl Into<Operand>,
) -> VReg {
    let new = func.add_vreg(class);
    build(func, position, old, opcode, [RegOperand::write(new).into(), source.into()]);
    new
}

/// Turns an instruction into a move or copy of one of its own explicit operands.
pub(crate) fn keep_only(func: &mut Function, source: Slot, opcode: Opcode) {
    let inst = source.inst;
    for index in (1..func[inst].explicit_count()).rev().filter(|&index| index != source.index) {
        func.remove_operand(inst.slot(index));
    }
    func.set_opcode(inst, opcode);
    reset_implicit_operands(func, inst);
}

pub(crate) fn reset_implicit_operands(func: &mut Function, inst: Inst) {
    let desc = func[inst].desc();
    func.truncate_operands(inst, desc.operands().len());
    Instruction::implicit_operands_in(desc).for_each(|operand| func.push_operand(inst, operand));
}

pub(crate) fn untie(func: &mut Function, slot: Slot) {
    func.edit_reg(slot, |reg| RegOperand { tied_to: None, ..reg });
}

pub(crate) fn clear_kill_flag(func: &mut Function, slot: Slot) {
    func.edit_reg(slot, |reg| reg.without(RegFlags::KILL));
}

pub(crate) fn replace_with_copy(func: &mut Function, inst: Inst, source: VReg) {
    if let Some(result) = func[inst].result() {
        let operands = [RegOperand::write(result.reg).into(), RegOperand::read(source).into()];
        build(func, Position::Before(inst), inst, op::COPY, operands);
        func.remove(inst);
    }
}
