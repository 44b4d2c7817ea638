//! What an operation makes of one lane's operands. Each meaning is one expression over [`Term`]s.
//!
//! The source is AMD's ISA manuals, by the opcode's entry in the chapter of instructions. A rule
//! from elsewhere names its section, or the capture in AMD's emulator, rocjitsu, that shows it.

mod evaluate;
mod floats;
mod integers;
mod mode;
mod operation;
mod poison;
mod term;
#[cfg(test)]
mod tests;

pub(crate) use mode::{Mode, ModeRules};
pub(crate) use operation::{Op, Operation, Predicate, Type};
pub(crate) use term::{Binary, Expr, Ieee, Term, Unary};

impl Operation {
    /// The value, and what goes to `$scc` or to the lane's bit of a mask. Each operand has only the
    /// bits of its type.
    pub(crate) fn apply<T: Term>(self, operands: [Expr<T>; 4], mode: Mode<T>) -> [Expr<T>; 2] {
        let once = |op: Op, operands: [Expr<T>; 4]| match self.operands {
            _ if matches!(op, Op::Convert | Op::ConvertTowardZero | Op::ConvertRounded) => {
                [self.convert([operands[0], operands[1]], mode), 0.into()]
            }
            Type::Float(format) => self.on_floats(op, format, operands, mode),
            _ => self.on_integers(op, operands, mode),
        };
        let ([a, b, c, _], zero) = (operands, 0.into());
        match (self.then, self.operands, self.result) {
            (Some(then), ..) => {
                let c = if then == Op::ShiftLeft { c & (self.result.bits() - 1) } else { c };
                once(then, [once(self.op, [a, b, zero, zero])[0], c, zero, zero])
            }
            // It computes in one type and then converts to another, as `V_FMA_MIXLO_F16` does.
            (_, Type::Float(wide), Type::Float(narrow))
                if wide != narrow && matches!(self.op, Op::Fma | Op::Mad) =>
            {
                [self.convert([once(self.op, operands)[0], zero], mode), zero]
            }
            _ => once(self.op, operands),
        }
    }
}
