//! Moves, copies and REG_SEQUENCEs: the instructions that only carry values, and what they carry.

use crate::budget::Budget;
use difftest_amdgpu::{OpcodeFlags, OperandName, RegClass, SubReg, op};
use difftest_mir::{Function, Inst, Operand, RegOperand, Slot, VReg};

/// The source operand, if the instruction is a move or a copy.
pub(crate) fn source(func: &Function, inst: Inst) -> Option<Slot> {
    match func[inst].opcode {
        op::COPY | op::WWM_COPY => (func[inst].operands.len() > 1).then(|| inst.slot(1)),
        op::S_MOV_B32
        | op::S_MOV_B64
        | op::S_MOV_B64_IMM_PSEUDO
        | op::V_MOV_B16_t16_e32
        | op::V_MOV_B16_t16_e64
        | op::V_MOV_B32_e32
        | op::V_MOV_B32_e64
        | op::V_MOV_B64_e32
        | op::V_MOV_B64_e64
        | op::V_MOV_B64_PSEUDO
        | op::V_ACCVGPR_MOV_B32
        | op::V_ACCVGPR_READ_B32_e64
        | op::V_ACCVGPR_WRITE_B32_e64
        | op::AV_MOV_B32_IMM_PSEUDO
        | op::AV_MOV_B64_IMM_PSEUDO => func.slot(inst, OperandName::Src0),
        _ => None,
    }
}

/// The source of a plain COPY.
pub(crate) fn copied(func: &Function, inst: Inst) -> Option<RegOperand> {
    func[inst].operands.get(1).filter(|_| func[inst].opcode == op::COPY)?.as_reg()
}

/// The virtual register that the instruction makes.
pub(crate) fn result(func: &Function, inst: Inst) -> Option<VReg> {
    func[inst].result()?.reg.as_virtual()
}

/// The instruction that defines the operand's virtual register.
pub(crate) fn def_of(func: &Function, operand: RegOperand) -> Option<Inst> {
    func.def(operand.reg.as_virtual()?)
}

/// The class of what the operand reads: its register, or the part that it names.
pub(crate) fn class_read(func: &Function, operand: RegOperand) -> Option<RegClass> {
    let whole = func.class_of(operand.reg)?;
    Some(operand.sub.and_then(|index| whole.part(index)).unwrap_or(whole))
}

/// A part of an immediate of up to 64 bits. MIR holds each part sign-extended.
pub(crate) fn part_of(value: i64, index: Option<SubReg>) -> Option<i64> {
    let Some(index) = index else { return Some(value) };
    let end = index.offset() + index.bits();
    (index.bits() <= 32 && end <= 64).then(|| value << (64 - end) >> (64 - index.bits()))
}

/// What a move carries, as one use sees it.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    /// The move's source operand.
    pub(crate) whole: Operand,
    /// The part of it that the use reads.
    pub(crate) part: Option<SubReg>,
    /// The move.
    pub(crate) def: Inst,
}

impl Value {
    /// The operand that would replace the use. Only an immediate can be taken apart.
    pub(crate) fn operand(&self) -> Option<Operand> {
        match self.whole {
            Operand::Imm(whole) => part_of(whole, self.part).map(Operand::Imm),
            whole => self.part.is_none().then_some(whole),
        }
    }
}

/// The operand's value, if it is an immediate or the result of a move of one.
pub(crate) fn constant(func: &Function, operand: &Operand) -> Option<i64> {
    let Operand::Reg(reg) = *operand else { return operand.as_imm() };
    let def = &func[def_of(func, reg)?];
    let value = def.operands.get(1).filter(|_| def.is(OpcodeFlags::MOVE_IMMEDIATE))?.as_imm()?;
    part_of(value, reg.sub)
}

/// Where a register operand's value comes from: follows moves and copies back to an immediate,
/// or else to the last virtual register. A read of a part ends the search.
pub(crate) fn origin(func: &Function, mut slot: Slot, budget: &Budget) -> Slot {
    // Copies can form a cycle through undef operands, which no chain is as long as.
    for _ in budget.metered(func.vregs()) {
        let whole = func[slot].as_reg().filter(|reg| reg.sub.is_none());
        match whole.and_then(|reg| source(func, def_of(func, reg)?)) {
            Some(from) if func[from].as_imm().is_some() => return from,
            Some(from) if func[from].as_virtual().is_some() => slot = from,
            _ => break,
        }
    }
    slot
}

/// One input of a REG_SEQUENCE.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub(crate) slot: Slot,
    pub(crate) input: RegOperand,
    pub(crate) index: SubReg,
}

impl Piece {
    pub(crate) fn at(func: &Function, slot: Slot) -> Option<Self> {
        let index = func[slot.inst].operands.get(slot.index + 1)?.as_imm()?;
        Some(Self { slot, input: func[slot].as_reg()?, index: SubReg::from_number(index)? })
    }
}

/// The inputs, if the instruction is a REG_SEQUENCE.
pub(crate) fn pieces(func: &Function, inst: Inst) -> Option<Vec<Piece>> {
    if func[inst].opcode != op::REG_SEQUENCE {
        return None;
    }
    let positions = (1..func[inst].explicit_count()).step_by(2);
    positions.map(|index| Piece::at(func, inst.slot(index))).collect()
}

/// The class of the first piece, if all the others could have it too.
pub(crate) fn piece_class(func: &Function, pieces: &[Piece]) -> Option<RegClass> {
    let class = |piece: &Piece| class_read(func, piece.input);
    let first = class(pieces.first()?)?;
    let fits = |piece: &Piece| {
        class(piece).and_then(|it| func.registers().common_subclass(it, first)).is_some()
    };
    pieces.iter().all(fits).then_some(first)
}
