//! The four floating-point formats, and their values as the host's `f64`.

use super::bits::low_bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    F16,
    Bf16,
    F32,
    F64,
}

impl Format {
    pub(crate) const fn bits(self) -> u8 {
        match self {
            Self::F16 | Self::Bf16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub(crate) const fn fraction_bits(self) -> u8 {
        match self {
            Self::F16 => 10,
            Self::Bf16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    pub(crate) const fn bias(self) -> i32 {
        (1 << (self.bits() - self.fraction_bits() - 2)) - 1
    }

    pub(crate) const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub(crate) const fn infinity(self) -> u64 {
        low_bits(self.bits() - 1) & !low_bits(self.fraction_bits())
    }

    /// The one NaN that stands for all.
    pub(crate) const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.fraction_bits() - 1)
    }

    /// The NaN whose sign and payload are taken from `pattern`.
    pub(crate) fn nan_like(self, pattern: u64) -> u64 {
        let bits = (pattern | self.infinity()) & low_bits(self.bits());
        if self.is_nan(bits) { bits } else { bits | 1 }
    }

    pub(crate) fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign() > self.infinity()
    }

    pub(crate) fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            Self::F16 => {
                let (exponent, fraction) = ((bits >> 10 & 0x1f) as i32, (bits & 0x3ff) as f64);
                let magnitude = match exponent {
                    0 => fraction * power_of_two(-24),
                    31 if fraction == 0.0 => f64::INFINITY,
                    31 => f64::NAN,
                    _ => (1024.0 + fraction) * power_of_two(exponent - 25),
                };
                if bits & self.sign() == 0 { magnitude } else { -magnitude }
            }
        }
    }

    pub(crate) fn encode(self, value: f64) -> u64 {
        match self {
            _ if value.is_nan() => self.nan(),
            Self::F64 => value.to_bits(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F16 | Self::Bf16 => {
                let sign = if value.is_sign_negative() { self.sign() } else { 0 };
                sign | self.encode_magnitude(value.abs())
            }
        }
    }

    fn encode_magnitude(self, value: f64) -> u64 {
        let exponent = ((value.to_bits() >> 52) as i32 - 1023).max(1 - self.bias());
        if exponent > self.bias() {
            return self.infinity();
        }
        let units = value * power_of_two(i32::from(self.fraction_bits()) - exponent);
        // The leading one, or a carry out of the fraction, adds itself to the exponent field.
        let field = (exponent + self.bias() - 1) as u64;
        (field << self.fraction_bits()) + units.round_ties_even() as u64
    }

    /// `a * b + c` with one rounding.
    pub(crate) fn fused(self, a: f64, b: f64, c: f64) -> u64 {
        if self == Self::F64 {
            return self.encode(a.mul_add(b, c));
        }
        // The product is exact. Rounding the sum to odd keeps the second rounding honest.
        let product = a * b;
        let sum = product + c;
        let c_part = sum - product;
        let error = (product - (sum - c_part)) + (c - c_part);
        if !sum.is_finite() || error == 0.0 || sum.to_bits() & 1 == 1 {
            return self.encode(sum);
        }
        self.encode(if error > 0.0 { sum.next_up() } else { sum.next_down() })
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_16_bit_value_survives_a_round_trip() {
        for format in [Format::F16, Format::Bf16] {
            for bits in 0..=0xffff {
                let expected = if format.is_nan(bits) { format.nan() } else { bits };
                assert_eq!(format.encode(format.decode(bits)), expected, "{format:?} {bits:#x}");
            }
        }
    }

    #[test]
    fn halves_round_to_nearest_even() {
        let cases = [(2049.0, 0x6800), (2051.0, 0x6802), (65519.0, 0x7bff), (65520.0, 0x7c00)];
        for (value, bits) in cases {
            assert_eq!(Format::F16.encode(value), bits, "{value}");
        }
        assert_eq!(Format::F16.encode(power_of_two(-25)), 0);
        assert_eq!(Format::F16.encode(power_of_two(-25) * 1.5), 1);
    }

    #[test]
    fn a_fused_result_is_rounded_once() {
        // The product is a tie between two floats, which only the tiny addend breaks.
        let (a, b, c) = (4097.0_f32, 4097.0_f32, 1e-30_f32);
        let fused = Format::F32.fused(a.into(), b.into(), c.into());
        assert_eq!(fused, u64::from(a.mul_add(b, c).to_bits()));
        assert_ne!(fused, u64::from((a * b + c).to_bits()));
    }
}
