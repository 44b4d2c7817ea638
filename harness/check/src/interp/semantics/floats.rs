//! Operations on floats. The result is flushed, scaled and clamped afterwards, for every opcode alike.

use super::mode::Mode;
use super::operation::{Op, Operation, Type};
use super::term::{Expr, Ieee, Term, Unary, rounding};
use crate::interp::float::Format;

/// Arithmetic in one format and one rounding mode.
#[derive(Clone, Copy)]
struct Floats<T> {
    format: Format,
    rounding: Expr<T>,
}

impl Operation {
    pub(super) fn convert<T: Term>(self, [bits, given]: [Expr<T>; 2], mode: Mode<T>) -> Expr<T> {
        let rounding = |format: Format| match self.op {
            Op::ConvertTowardZero => rounding::TOWARD_ZERO.into(),
            Op::ConvertRounded => given.low(2),
            _ => mode.rounding(format),
        };
        let number = match (self.operands, self.result) {
            (Type::Float(from), Type::Float(to)) => {
                return Expr::ieee(Ieee::From(from), to, rounding(to), [mode.flush(from, bits)]);
            }
            (from, Type::Float(to)) => {
                return Expr::ieee(Ieee::FromInteger, to, rounding(to), [from.number(bits)]);
            }
            (Type::Float(from), _) => {
                Expr::ieee(Ieee::ToInteger, from, rounding::TOWARD_ZERO, [bits])
            }
            (from, _) => from.number(bits),
        };
        self.result.saturate(number).low(self.result.bits())
    }

    pub(super) fn on_floats<T: Term>(
        self,
        op: Op,
        format: Format,
        raw: [Expr<T>; 4],
        mode: Mode<T>,
    ) -> [Expr<T>; 2] {
        let floats = Floats { format, rounding: mode.rounding(format) };
        let [a, b, c] = [0, 1, 2].map(|nth| mode.flush(format, raw[nth]));
        let is_unordered = || a.is_nan(format) | b.is_nan(format);
        let has_zero_factor = || a.is_zero(format) | b.is_zero(format);
        let integral = |rounding: i32| Expr::ieee(Ieee::ToIntegral, format, rounding, [a]);
        let value = match op {
            Op::Compare => {
                let holds = self.predicate.holds(floats.rank(a), floats.rank(b), is_unordered());
                return [0.into(), holds];
            }
            Op::Class => return [0.into(), raw[1].bit(floats.class(raw[0]))],
            Op::DivScale => return floats.div_scale([a, b, c]),
            Op::Add => floats.apply(Ieee::Add, [a, b]),
            Op::Sub => floats.apply(Ieee::Add, [a, b ^ format.sign()]),
            Op::Mul => floats.apply(Ieee::Mul, [a, b]),
            Op::Fma => floats.apply(Ieee::Fma, [a, b, c]),
            Op::Mad => floats.mad([a, b, c]),
            Op::MulLegacy => has_zero_factor().select(0, floats.apply(Ieee::Mul, [a, b])),
            Op::MadLegacy | Op::FmaLegacy => {
                let [a, b, c] = [a, b, c].map(|it| it.flushed(format));
                let has_zero = a.is_zero(format) | b.is_zero(format);
                let terms = [has_zero.select(0, a), has_zero.select(0, b), c];
                let is_fused = op == Op::FmaLegacy;
                if is_fused { floats.apply(Ieee::Fma, terms) } else { floats.mad(terms) }
                    .flushed(format)
            }
            Op::Min => floats.min(a, b),
            Op::Max => floats.max(a, b),
            Op::Minimum => is_unordered().select(format.nan(), floats.min(a, b)),
            Op::Maximum => is_unordered().select(format.nan(), floats.max(a, b)),
            Op::Median => (is_unordered() | c.is_nan(format)).select(
                floats.min(floats.min(a, b), c),
                floats.max(floats.min(a, b), floats.min(floats.max(a, b), c)),
            ),
            Op::Floor => integral(rounding::DOWN),
            Op::Ceil => integral(rounding::UP),
            Op::Trunc => integral(rounding::TOWARD_ZERO),
            Op::RoundEven => integral(rounding::NEAREST_EVEN),
            Op::Fract => {
                let rest = floats.apply(Ieee::Add, [a, integral(rounding::DOWN) ^ format.sign()]);
                rest.equals(format.encode(1.0)).select(rest - 1, rest)
            }
            Op::Ldexp => floats.apply(Ieee::Scale, [a, raw[1].signed(format.bits().min(32))]),
            Op::Mantissa => floats.apply(Ieee::Scale, [a, -floats.exponent(a)]),
            Op::Exponent => floats.exponent(a).low(self.result.bits()),
            Op::DivFmas => floats.div_fmas([raw[0], raw[1], raw[2]], raw[3]),
            Op::DivFixup => floats.div_fixup([a, b, c]),
            _ => floats.transcendental(op, a),
        };
        [value, 0.into()]
    }
}

impl<T: Term> Floats<T> {
    fn apply<const N: usize>(self, op: Ieee, operands: [Expr<T>; N]) -> Expr<T> {
        Expr::ieee(op, self.format, self.rounding, operands)
    }

    /// An integer in the order of the floats. Both zeros give 0.
    fn rank(self, bits: Expr<T>) -> Expr<T> {
        let magnitude = bits.magnitude(self.format);
        bits.sign(self.format).select(-magnitude, magnitude)
    }

    /// -0 is less than +0 (rocjitsu, `minmax.h`).
    fn is_less(self, a: Expr<T>, b: Expr<T>) -> Expr<T> {
        (self.rank(a) - a.sign(self.format)).is_below(self.rank(b) - b.sign(self.format))
    }

    fn number_or(self, a: Expr<T>, b: Expr<T>, chosen: Expr<T>) -> Expr<T> {
        b.is_nan(self.format).select(a, a.is_nan(self.format).select(b, chosen))
    }

    fn min(self, a: Expr<T>, b: Expr<T>) -> Expr<T> {
        self.number_or(a, b, self.is_less(a, b).select(a, b))
    }

    fn max(self, a: Expr<T>, b: Expr<T>) -> Expr<T> {
        self.number_or(a, b, self.is_less(a, b).select(b, a))
    }

    fn mad(self, operands: [Expr<T>; 3]) -> Expr<T> {
        let [a, b, c] = operands.map(|it| it.flushed(self.format));
        let product = self.apply(Ieee::Mul, [a, b]).flushed(self.format);
        self.apply(Ieee::Add, [product, c]).flushed(self.format)
    }

    /// The bit of `V_CMP_CLASS`'s mask that this value answers to.
    fn class(self, bits: Expr<T>) -> Expr<T> {
        let format = self.format;
        let is_normal = bits.exponent_field(format).differs(0);
        let distance = (bits.is_zero(format) ^ 1) + is_normal + bits.is_infinite(format);
        let number = bits.sign(format).select(Expr::from(5) - distance, distance + 6);
        bits.is_nan(format).select(bits.bit(format.fraction_bits() - 1), number)
    }

    /// C's `frexp`, with 0 for what has no exponent.
    fn exponent(self, bits: Expr<T>) -> Expr<T> {
        let (format, field) = (self.format, bits.exponent_field(self.format));
        let of_denormal = bits.magnitude(format).unary(Unary::BitLength) - format.fraction_bits();
        let has_none = bits.is_zero(format) | bits.is_infinite(format) | bits.is_nan(format);
        has_none.select(0, field.select(field, of_denormal) + (1 - format.bias()))
    }

    fn transcendental(self, op: Op, x: Expr<T>) -> Expr<T> {
        let function = op.transcendental().unwrap_or_else(|| unreachable!("{op:?} on floats"));
        let flushes = self.format == Format::F32 && !matches!(op, Op::Sin | Op::Cos | Op::Tanh);
        let flush = |bits: Expr<T>| if flushes { bits.flushed(self.format) } else { bits };
        flush(self.apply(Ieee::Approximate(function), [flush(x)]))
    }

    /// The power of two by which a division moves its operands away from the ends of the range.
    fn division_step(self) -> i32 {
        if self.format == Format::F64 { 128 } else { 64 }
    }

    fn div_scale(self, [value, denominator, numerator]: [Expr<T>; 3]) -> [Expr<T>; 2] {
        let (format, step) = (self.format, self.division_step());
        let [below, above] = [denominator, numerator].map(|it| it.exponent_field(format));
        let is_huge = (above - below).is_above(if format == Format::F64 { 767 } else { 95 });
        let is_tiny = (above - below).is_below(1 - format.bias());
        let has_tiny_reciprocal = below.is_above(2 * format.bias() - 2);
        let only = |which: Expr<T>, step: i32| value.equals(which).select(step, 0);
        // The first that holds gives the exponent, and whether the quotient is scaled.
        let cases = [
            (is_huge, only(denominator, step), 1),
            (below.equals(0), step.into(), 0),
            (has_tiny_reciprocal & is_tiny, only(denominator, -step), 1),
            (has_tiny_reciprocal, (-step).into(), 0),
            (is_tiny, only(numerator, step), 1),
            (above.is_below(format.fraction_bits() + 1), step.into(), 0),
        ];
        let [exponent, flag] = cases.into_iter().rfold([0.into(); 2], |rest, (holds, by, flag)| {
            [holds.select(by, rest[0]), holds.select(flag, rest[1])]
        });
        let has_zero = denominator.is_zero(format) | numerator.is_zero(format);
        let scaled = self.apply(Ieee::Scale, [value, exponent]);
        [has_zero.select(format.nan(), scaled), has_zero.select(0, flag)]
    }

    fn div_fmas(self, operands: [Expr<T>; 3], is_scaled: Expr<T>) -> Expr<T> {
        let is_large = operands[2].exponent_field(self.format).is_above(self.format.bias());
        let step = is_large.select(self.division_step(), -self.division_step());
        self.apply(Ieee::Scale, [self.apply(Ieee::Fma, operands), is_scaled.select(step, 0)])
    }

    fn div_fixup(self, [quotient, denominator, numerator]: [Expr<T>; 3]) -> Expr<T> {
        let format = self.format;
        let is_infinite = denominator.is_zero(format) | numerator.is_infinite(format);
        let is_zero = denominator.is_infinite(format) | numerator.is_zero(format);
        let is_nan = denominator.is_nan(format) | numerator.is_nan(format) | is_infinite & is_zero;
        let magnitude =
            is_infinite.select(format.infinity(), is_zero.select(0, quotient.magnitude(format)));
        is_nan.select(format.nan(), magnitude | (denominator ^ numerator) & format.sign())
    }
}
