//! The meaning of source and output modifiers, which is the same for every opcode.

use super::float::Format;
use super::program::{Finish, Source, View};
use super::semantics::{Expr, Mode, Term};
use difftest_amdgpu::SourceModifiers as Bits;
use difftest_mir::InstFlags;

impl Source {
    /// Whether [`Self::modified`] changes nothing.
    pub(crate) fn is_plain(&self) -> bool {
        let is_bare =
            matches!(self.view, View::Bits | View::Setting | View::Mode | View::Displaced(0));
        !self.abs && !self.neg && is_bare
    }

    /// The format, if it ends by giving all NaNs one spelling.
    pub(crate) fn canonical_format(&self) -> Option<Format> {
        self.format().filter(|&format| self.view == View::Float(format))
    }

    #[inline]
    pub(crate) fn modified<T: Term>(&self, raw: Expr<T>) -> Expr<T> {
        let on_sign = |is_set: bool| i128::from(is_set) << self.sign_bit;
        let signed = raw & !on_sign(self.abs) ^ on_sign(self.neg);
        match self.view {
            View::Bits | View::Setting | View::Mode | View::LaneBit => signed,
            View::Float(format) => signed.with_one_nan(format),
            View::Widened(format) => signed.widened(format),
            View::Extended(bits) => raw.signed(self.field.bits).low(bits),
            View::Displaced(offset) => (raw + offset).low(self.field.bits),
            View::Halves(modifiers) => {
                let half = |from_high: Bits, negated: Bits| {
                    let offset = if modifiers.contains(from_high) { 16 } else { 0 };
                    raw.field(offset, 16) ^ i32::from(modifiers.contains(negated)) << 15
                };
                half(Bits::OP_SEL_HI, Bits::ABS) << 16 | half(Bits::OP_SEL, Bits::NEG)
            }
        }
    }
}

impl Finish {
    /// A float result as the mode leaves it, with one spelling for each value.
    pub(crate) fn canonical<T: Term>(
        self,
        format: Format,
        bits: Expr<T>,
        mode: Mode<T>,
    ) -> Expr<T> {
        let bits = mode.flush(format, bits).with_one_nan(format);
        if self.flags.contains(InstFlags::NSZ) {
            bits.is_zero(format).select(0, bits)
        } else {
            bits
        }
    }

    pub(crate) fn modified<T: Term>(self, format: Format, bits: Expr<T>, mode: Mode<T>) -> Expr<T> {
        let scaled = match self.omod {
            0 => bits,
            omod => self.canonical(format, mode.scale(format, bits, omod), mode),
        };
        if self.clamp { mode.clamp(format, scaled) } else { scaled }
    }
}
