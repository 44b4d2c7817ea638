//! Terms as numbers, for the trials.

use super::term::{Binary, Ieee, Term, Transcendental, Unary, rounding};
use crate::interp::float::Format;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};
use std::f64::consts::TAU;

impl Term for i128 {
    #[inline(always)]
    fn constant(value: i128) -> Self {
        value
    }

    #[inline(always)]
    fn unary(self, op: Unary) -> Self {
        match op {
            Unary::CountOnes => self.count_ones().into(),
            Unary::BitLength => (128 - self.leading_zeros()).into(),
            Unary::Reverse => (self as u64).reverse_bits().into(),
        }
    }

    #[inline(always)]
    fn binary(self, op: Binary, other: Self) -> Self {
        match op {
            Binary::Add => self.wrapping_add(other),
            Binary::Sub => self.wrapping_sub(other),
            Binary::Mul => self.wrapping_mul(other),
            Binary::And => self & other,
            Binary::Or => self | other,
            Binary::Xor => self ^ other,
            Binary::ShiftLeft => self.wrapping_shl(other as u32),
            Binary::ShiftRight => self.wrapping_shr(other as u32),
            Binary::Signed => match other as u32 % 128 {
                0 => 0,
                bits => self << (128 - bits) >> (128 - bits),
            },
            Binary::Less => (self < other).into(),
            Binary::Equal => (self == other).into(),
        }
    }

    #[inline(always)]
    fn select(self, if_nonzero: Self, if_zero: Self) -> Self {
        if self != 0 { if_nonzero } else { if_zero }
    }

    fn ieee(op: Ieee, format: Format, rounding: Self, operands: [Self; 3]) -> Self {
        let rounding = rounding as i32;
        on_host(op, format, rounding, operands)
            .unwrap_or_else(|| in_software(op, format, rounding, operands))
    }
}

/// Many times faster than software, but the host rounds only to nearest.
fn on_host(op: Ieee, format: Format, rounding: i32, operands: [i128; 3]) -> Option<i128> {
    let float = |nth: usize| format.decode(operands[nth] as u64);
    let value = match op {
        Ieee::ToInteger => return Some(float(0) as i128),
        Ieee::Approximate(function) => nearest(function, float(0)),
        Ieee::ToIntegral => match rounding {
            rounding::NEAREST_EVEN => float(0).round_ties_even(),
            rounding::UP => float(0).ceil(),
            rounding::DOWN => float(0).floor(),
            _ => float(0).trunc(),
        },
        _ if rounding != rounding::NEAREST_EVEN => return None,
        Ieee::Add => float(0) + float(1),
        Ieee::Mul => float(0) * float(1),
        Ieee::Fma => return Some(format.fused(float(0), float(1), float(2)).into()),
        Ieee::From(source) => source.decode(operands[0] as u64),
        Ieee::FromInteger if operands[0].unsigned_abs() < 1 << 53 => operands[0] as i64 as f64,
        Ieee::Scale if operands[1].abs() < 1000 => {
            float(0) * f64::from_bits(((operands[1] + 1023) as u64) << 52)
        }
        Ieee::FromInteger | Ieee::Scale => return None,
    };
    Some(format.encode(value).into())
}

fn nearest(function: Transcendental, x: f64) -> f64 {
    // Whole turns are taken out exactly, so that the symmetries hold to the last bit.
    let angle = (x - x.round_ties_even()) * TAU;
    match function {
        Transcendental::Rcp => x.recip(),
        Transcendental::Rsq => x.sqrt().recip(),
        Transcendental::Sqrt => x.sqrt(),
        Transcendental::Exp2 => x.exp2(),
        Transcendental::Log2 => x.log2(),
        Transcendental::Sin if angle == 0.0 => angle.copysign(x),
        Transcendental::Sin => angle.sin(),
        Transcendental::Cos => angle.cos(),
        Transcendental::Tanh => x.tanh(),
    }
}

fn in_software(op: Ieee, format: Format, rounding: i32, operands: [i128; 3]) -> i128 {
    let round = match rounding {
        rounding::NEAREST_EVEN => Round::NearestTiesToEven,
        rounding::UP => Round::TowardPositive,
        rounding::DOWN => Round::TowardNegative,
        _ => Round::TowardZero,
    };
    let bits = match format {
        Format::F16 => rounded::<Half>(op, round, operands),
        Format::Bf16 => rounded::<BFloat>(op, round, operands),
        Format::F32 => rounded::<Single>(op, round, operands),
        Format::F64 => rounded::<Double>(op, round, operands),
    };
    (if format.is_nan(bits) { format.nan() } else { bits }).into()
}

fn rounded<F: Float>(op: Ieee, round: Round, operands: [i128; 3]) -> u64
where
    Quad: FloatConvert<F>,
{
    let [a, b, c] =
        operands.map(|bits| F::from_bits(bits as u64 as u128 & (!0 >> (128 - F::BITS))));
    let result = match op {
        Ieee::Add => a.add_r(b, round).value,
        Ieee::Mul => a.mul_r(b, round).value,
        Ieee::Fma => a.mul_add_r(b, c, round).value,
        Ieee::Scale => a.scalbn_r(operands[1].clamp(-9999, 9999) as i32, round),
        Ieee::FromInteger => F::from_i128_r(operands[0], round).value,
        Ieee::From(source) => {
            let exact = Double::from_bits(source.decode(operands[0] as u64).to_bits().into());
            let wide: Quad = exact.convert(&mut false).value;
            wide.convert_r(round, &mut false).value
        }
        Ieee::ToIntegral => a.round_to_integral(round).value,
        Ieee::ToInteger | Ieee::Approximate(_) => unreachable!("the host does these"),
    };
    result.to_bits() as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interp::bits::{low_bits, mix};

    #[test]
    fn the_host_rounds_as_the_software_does() {
        let formats = [Format::F16, Format::Bf16, Format::F32, Format::F64];
        for (seed, format) in (0..20_000).zip(formats.into_iter().cycle()) {
            let source = formats[(seed / 4 % 4) as usize];
            // Two shifts in three make a tiny value, which may be a denormal.
            let float = |of: Format, nth: u64| {
                let shift = [0, 0, 0, 3, 9][(mix(seed, nth + 8) % 5) as usize];
                i128::from((mix(seed, nth) & low_bits(of.bits())) >> shift)
            };
            let (a, small) = (float(format, 0), i128::from(mix(seed, 4) as i16 >> 4));
            let cases = [
                (Ieee::Add, [a, float(format, 1), 0]),
                (Ieee::Mul, [a, float(format, 1), 0]),
                (Ieee::Fma, [a, float(format, 1), float(format, 2)]),
                (Ieee::Scale, [a, small, 0]),
                (Ieee::ToIntegral, [a, 0, 0]),
                (Ieee::From(source), [float(source, 0), 0, 0]),
                (Ieee::FromInteger, [(mix(seed, 5) as i32).into(), 0, 0]),
            ];
            for (op, operands) in cases {
                let rounding = if op == Ieee::ToIntegral { (seed / 4 % 4) as i32 } else { 0 };
                let right = in_software(op, format, rounding, operands);
                let ours = on_host(op, format, rounding, operands).unwrap_or(right);
                assert_eq!(ours, right, "{op:?} {format:?} {operands:x?}");
            }
        }
    }
}
