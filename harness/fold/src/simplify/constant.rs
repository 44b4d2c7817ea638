//! A 32-bit operation whose constants decide its result is a move or a copy.
//!
//! ```text
//! %1 = S_AND_B32 12, 10      =>   %1 = S_MOV_B32 8
//! %1 = V_OR_B32_e32 -1, %0   =>   %1 = V_MOV_B32_e32 -1
//! %1 = V_XOR_B32_e32 0, %0   =>   %1 = COPY %0
//! %1 = S_ADD_I32 %0, 0       =>   %1 = COPY %0
//! ```
//!
//! A constant is an immediate or the result of a move of one. The fold is tried on the users of
//! such a move, before its immediate is propagated and again after.

use crate::moves::constant;
use crate::pass::{Folded, Pass};
use crate::rewrite::keep_only;
use crate::steps::{Guard, Rule};
use difftest_amdgpu::OperandName::{Src0, Src1};
use difftest_amdgpu::{Change, Opcode, OpcodeFlags, op};
use difftest_mir::{Inst, Operand, RegFlags, Slot};

#[derive(Clone, Copy)]
enum Operation {
    Not,
    And,
    Or,
    Xor,
    Add,
    Subtract,
    /// One with no rule for a single constant.
    Other(fn(i32, i32) -> i32),
}

impl Operation {
    fn of(pass: &Pass, opcode: Opcode) -> Option<Self> {
        use Operation::{Add, And, Not, Or, Other, Subtract, Xor};
        // A shift uses the low five bits of its amount, as `wrapping_shl` does.
        Some(match opcode {
            op::S_NOT_B32 | op::V_NOT_B32_e32 | op::V_NOT_B32_e64 => Not,
            op::S_AND_B32 | op::V_AND_B32_e32 | op::V_AND_B32_e64 => And,
            op::S_OR_B32 | op::V_OR_B32_e32 | op::V_OR_B32_e64 => Or,
            op::S_XOR_B32 | op::V_XOR_B32_e32 | op::V_XOR_B32_e64 => Xor,
            op::S_ADD_I32 | op::S_ADD_U32 if pass.follows(Change::FoldsScalarAdds) => Add,
            op::S_SUB_I32 | op::S_SUB_U32 if pass.follows(Change::FoldsScalarAdds) => Subtract,
            op::S_NAND_B32 => Other(|a, b| !(a & b)),
            op::S_NOR_B32 => Other(|a, b| !(a | b)),
            op::S_XNOR_B32 => Other(|a, b| !(a ^ b)),
            op::S_ANDN2_B32 => Other(|a, b| a & !b),
            op::S_ORN2_B32 => Other(|a, b| a | !b),
            op::S_LSHL_B32 | op::V_LSHL_B32_e32 | op::V_LSHL_B32_e64 => Other(shift_left),
            op::S_LSHR_B32 | op::V_LSHR_B32_e32 | op::V_LSHR_B32_e64 => Other(shift_right),
            op::S_ASHR_I32 | op::V_ASHR_I32_e32 | op::V_ASHR_I32_e64 => Other(shift_signed),
            op::V_LSHLREV_B32_e32 | op::V_LSHLREV_B32_e64 => Other(|a, b| shift_left(b, a)),
            op::V_LSHRREV_B32_e32 | op::V_LSHRREV_B32_e64 => Other(|a, b| shift_right(b, a)),
            op::V_ASHRREV_I32_e32 | op::V_ASHRREV_I32_e64 => Other(|a, b| shift_signed(b, a)),
            _ => return None,
        })
    }

    fn evaluate(self, a: Option<i64>, b: Option<i64>) -> Option<i64> {
        let binary: fn(i32, i32) -> i32 = match self {
            // All 64 bits of the immediate are inverted, which is how llc spells the result.
            Self::Not => return Some(!a?),
            Self::And => |a, b| a & b,
            Self::Or => |a, b| a | b,
            Self::Xor => |a, b| a ^ b,
            Self::Add => i32::wrapping_add,
            Self::Subtract => i32::wrapping_sub,
            Self::Other(binary) => binary,
        };
        Some(binary(a? as i32, b? as i32).into())
    }
}

fn shift_left(value: i32, amount: i32) -> i32 {
    value.wrapping_shl(amount as u32)
}

fn shift_right(value: i32, amount: i32) -> i32 {
    (value as u32).wrapping_shr(amount as u32) as i32
}

fn shift_signed(value: i32, amount: i32) -> i32 {
    value.wrapping_shr(amount as u32)
}

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let func = &*pass.func;
    let operation = Operation::of(pass, func[inst].opcode)?;
    let mut implicit = func[inst].implicit_operands().iter().filter_map(Operand::as_reg);
    pass.stop_if(implicit.any(|it| it.is_def() && !it.is(RegFlags::DEAD)), Guard::LiveCondition)?;

    let mov = if func[inst].is(OpcodeFlags::SALU) { op::S_MOV_B32 } else { op::V_MOV_B32_e32 };
    let (src0, src1) = (func.slot(inst, Src0)?, func.slot(inst, Src1));
    let (a, b) = (constant(func, &func[src0]), src1.and_then(|slot| constant(func, &func[slot])));
    if let Some(value) = operation.evaluate(a, b) {
        pass.func.set_operand(src0, Operand::Imm(value));
        keep_only(pass.func, src0, mov);
        return pass.folded(Rule::Evaluate);
    }

    let (known, unknown) = if a.is_some() { (src0, src1?) } else { (src1?, src0) };
    match (operation, a.or(b)? as i32) {
        (Operation::And, -1) | (Operation::Or | Operation::Xor, 0) => copy(pass, unknown, mov),
        (Operation::Add, 0) => copy(pass, unknown, mov),
        (Operation::Subtract, 0) if b.is_some() => copy(pass, unknown, mov),
        (Operation::And, 0) => absorb(pass, known, mov),
        (Operation::Or, -1) => {
            absorb(pass, pass.replayer.or_minus_one(unknown).unwrap_or(known), mov)
        }
        _ => None,
    }
}

fn absorb(pass: &mut Pass, known: Slot, mov: Opcode) -> Option<Folded> {
    keep_only(pass.func, known, mov);
    pass.folded(Rule::Absorb)
}

fn copy(pass: &mut Pass, source: Slot, mov: Opcode) -> Option<Folded> {
    let opcode = if pass.func[source].is_reg() { op::COPY } else { mov };
    let opcode = pass.replayer.copy_of_frame_index(pass.func[source]).unwrap_or(opcode);
    keep_only(pass.func, source, opcode);
    pass.folded(Rule::Identity)
}
