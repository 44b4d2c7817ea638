//! The mode register, and what it does to floats (RDNA 3 manual, 3.4.2 and 7.2.3.1).

use super::term::{Expr, Ieee, Term, rounding};
use crate::interp::float::Format;
use difftest_amdgpu::{Feature, Generation, Subtarget};

const SINGLE_DENORMALS: u8 = 4;
const OTHER_DENORMALS: u8 = 6;
const DX10_CLAMP: u8 = 8;
const IEEE: u8 = 9;

/// What the mode is at a function's entry, and which of its bits the GPU has.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ModeRules {
    pub at_entry: u32,
    /// From GFX12 on (RDNA 4 manual, 7.2.3.1).
    always_honours_omod: bool,
}

impl ModeRules {
    pub(crate) fn new(mode: difftest_mir::FloatMode, gpu: &Subtarget) -> Self {
        let always_honours_omod = gpu.generation() >= Generation::Gfx12;
        // MIR still prints both fields where the GPU has neither bit.
        let has_bits = !always_honours_omod && !gpu.has(Feature::GFX11_7_INSTS);
        let bits = [
            (SINGLE_DENORMALS, mode.fp32_input_denormals),
            (SINGLE_DENORMALS + 1, mode.fp32_output_denormals),
            (OTHER_DENORMALS, mode.fp64_fp16_input_denormals),
            (OTHER_DENORMALS + 1, mode.fp64_fp16_output_denormals),
            (DX10_CLAMP, mode.dx10_clamp || !has_bits),
            (IEEE, mode.ieee && has_bits),
        ];
        let at_entry = bits.into_iter().map(|(place, is_set)| u32::from(is_set) << place).sum();
        Self { at_entry, always_honours_omod }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Mode<T> {
    pub register: Expr<T>,
    pub rules: ModeRules,
}

impl<T: Term> Mode<T> {
    pub(super) fn rounding(self, format: Format) -> Expr<T> {
        match format {
            Format::F32 => self.register.field(0, 2),
            Format::F16 | Format::F64 => self.register.field(2, 2),
            Format::Bf16 => rounding::NEAREST_EVEN.into(),
        }
    }

    /// The low bit keeps denormal inputs, and the high one denormal results.
    fn denormals(self, format: Format) -> Expr<T> {
        match format {
            Format::F32 => self.register.field(SINGLE_DENORMALS, 2),
            Format::F16 | Format::F64 => self.register.field(OTHER_DENORMALS, 2),
            Format::Bf16 => 3.into(),
        }
    }

    /// LLVM lets a value be flushed anywhere once either direction allows it, so both do here.
    pub(crate) fn flush(self, format: Format, bits: Expr<T>) -> Expr<T> {
        self.denormals(format).equals(3).select(bits, bits.flushed(format))
    }

    /// `omod` is the field's value: 1 doubles, 2 quadruples, 3 halves. Before GFX12 it does nothing
    /// in IEEE mode, or while denormal results are kept. Where it acts, a zero or a denormal first
    /// becomes +0 (rocjitsu, `output_modifier.h`).
    pub(crate) fn scale(self, format: Format, bits: Expr<T>, omod: u8) -> Expr<T> {
        let exponent = [0, 1, 2, -1][usize::from(omod & 3)].into();
        let scaled = Expr::ieee(Ieee::Scale, format, self.rounding(format), [bits, exponent]);
        let scaled = bits.exponent_field(format).select(scaled.flushed(format), 0);
        let is_ignored = self.register.bit(IEEE) | self.denormals(format).bit(1);
        (is_ignored & !self.rules.always_honours_omod).select(bits, scaled)
    }

    pub(crate) fn clamp(self, format: Format, bits: Expr<T>) -> Expr<T> {
        let zeroes_nan = self.register.bit(DX10_CLAMP) | self.rules.always_honours_omod;
        let clamped = bits.sign(format).select(0, bits.min(format.encode(1.0)));
        bits.is_nan(format).select(zeroes_nan.select(0, bits), clamped)
    }
}

/// The parts of a float.
impl<T: Term> Expr<T> {
    pub(crate) fn sign(self, format: Format) -> Self {
        self.bit(format.bits() - 1)
    }

    pub(crate) fn magnitude(self, format: Format) -> Self {
        self.low(format.bits() - 1)
    }

    pub(crate) fn exponent_field(self, format: Format) -> Self {
        self.magnitude(format) >> format.fraction_bits()
    }

    pub(crate) fn is_nan(self, format: Format) -> Self {
        self.magnitude(format).is_above(format.infinity())
    }

    pub(crate) fn is_infinite(self, format: Format) -> Self {
        self.magnitude(format).equals(format.infinity())
    }

    pub(crate) fn is_zero(self, format: Format) -> Self {
        self.magnitude(format).equals(0)
    }

    /// A denormal becomes the zero of its sign.
    pub(crate) fn flushed(self, format: Format) -> Self {
        (self & format.infinity()).select(self, self & format.sign())
    }

    pub(crate) fn with_one_nan(self, format: Format) -> Self {
        self.is_nan(format).select(format.nan(), self)
    }

    /// An `f16` or `bf16` as the `f32` of the same value.
    pub(crate) fn widened(self, format: Format) -> Self {
        Self::ieee(Ieee::From(format), Format::F32, rounding::NEAREST_EVEN, [self])
    }
}
