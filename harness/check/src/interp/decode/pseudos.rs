//! Pseudos that instruction selection leaves for si-fix-sgpr-copies and finalize-isel to expand.

use super::moves::Moves;
use super::{Current, Decoder};
use crate::interp::program::{Action, Dest, Finish, Source};
use crate::interp::semantics::{Op, Operation, Type};

const WORD: Type = Type::Unsigned(32);

impl Decoder<'_> {
    /// A scalar add or subtraction whose carries are lane masks.
    pub(super) fn scalar_carry(&mut self, current: &Current, op: Op) -> Option<()> {
        let sum = self.result(current, WORD)?;
        let mask = self.place_at(current, 1)?;
        let mut sources = vec![self.scalar_source(current, 2), self.scalar_source(current, 3)];
        if current.inst.explicit_count() > 4 {
            sources.push(self.carry_in(current)?);
        }
        let carry = self.temporary_flag();
        let compute = Action::Compute(Operation::new(op, WORD));
        self.emit(compute, Finish::default(), &sources, &[sum, carry]);

        let bits = self.program.wave_size;
        let sources = [self.literal(0, bits), self.literal(!0, bits), read(carry)];
        let select = Action::Compute(Operation::new(Op::Select, Type::Unsigned(bits)));
        let mask = self.dest(mask, bits, Some(1));
        self.emit(select, Finish::default(), &sources, &[mask]);
        Some(())
    }

    /// Its bits for the lanes that are off mean nothing, as in any other condition.
    fn carry_in(&mut self, current: &Current) -> Option<Source> {
        self.place_at(current, 4).filter(|it| !it.vector)?;
        let carry = self.temporary_flag();
        self.uniform_bit(current, 4, carry);
        Some(read(carry))
    }

    /// A VGPR there has the same value in all lanes.
    fn scalar_source(&mut self, current: &Current, position: usize) -> Source {
        let (mut moves, place) = (Moves::default(), self.temporary(32, false));
        self.add_operand(&mut moves, current, place, position);
        self.emit_moves(Action::Move, &moves);
        Source::new(self.field(place, 32), Some(position as u16))
    }

    pub(super) fn lds_size(&mut self, current: &Current) -> Option<()> {
        let size = self.literal(self.function.lds_size().into(), 32);
        let dest = self.result(current, WORD)?;
        self.emit(Action::Move, Finish::default(), &[size], &[dest]);
        Some(())
    }
}

fn read(flag: Dest) -> Source {
    Source::new(flag.field, None).part(0, 1)
}
