//! Instructions that write the mode register.

use super::{Current, Decoder};
use crate::interp::bits::low_bits;
use crate::interp::program::{Action, Dest, Field, Finish, Source, slot};
use crate::interp::semantics::{Op, Operation, Type};
use difftest_amdgpu::OperandName;

const MODE_ID: i64 = 1;

impl Current<'_> {
    /// The id, offset and size that S_GETREG and S_SETREG name.
    pub(super) fn hardware_register(&self) -> Option<(i64, u8, u8)> {
        let code = self.inst.named(OperandName::Simm16)?.as_imm()?;
        Some((code & 63, (code >> 6 & 31) as u8, (code >> 11 & 31) as u8 + 1))
    }
}

impl Decoder<'_> {
    /// `field` is the offset and size of the bits, unless an operand gives them.
    pub(super) fn set_mode(&mut self, current: &Current, field: Option<(u8, u8)>) -> Option<()> {
        let named =
            || current.hardware_register().filter(|it| it.0 == MODE_ID).map(|it| (it.1, it.2));
        let (offset, bits) = field.or_else(named)?;
        let word = Type::Unsigned(32);
        let shifted = self.temporary(32, false);
        let shifted = self.field(shifted, 32);
        let sources = [self.raw(current, 0, bits), self.literal(offset.into(), 32)];
        let shift = Action::Compute(Operation::new(Op::ShiftLeft, word));
        self.emit(shift, Finish::default(), &sources, &[Dest::scalar(shifted)]);

        let (mask, mode) = (self.literal(low_bits(bits) << offset, 32), Field::word(slot::MODE));
        let sources = [mask, Source::new(shifted, None), Source::new(mode, None)];
        let insert = Action::Compute(Operation::new(Op::Insert, word));
        self.emit(insert, Finish::default(), &sources, &[Dest::scalar(mode)]);
        Some(())
    }
}
