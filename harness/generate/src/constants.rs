//! Constants at the edges of what an operand takes inline, and those that decide an operation.

use crate::random::Random;
use difftest_amdgpu::ValueType::{
    self, Bf16, F16, F32, F64, I16, I32, I64, V2Bf16, V2F16, V2F16Splat, V2F32, V2I16, V2I32,
};

/// Inline integers are -16 to 64.
const INTEGERS: [i64; 16] = [0, 0, 1, -1, 2, 4, 5, 16, 31, 32, 64, 65, -15, -16, -17, -64];
const MASKS: [i64; 10] = [
    0xff,
    0x7fff,
    0x8000,
    0xffff,
    0x1_0000,
    0xffff_0000,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_fff0,
    0xffff_ffff,
];

/// The bits of 0.5, 2, 4, 1, 1/(2π), 0, 3 and infinity.
fn floats(of: ValueType) -> [u64; 8] {
    match of {
        F16 | I16 => [0x3800, 0x4000, 0x4400, 0x3c00, 0x3118, 0, 0x4200, 0x7c00],
        Bf16 => [0x3f00, 0x4000, 0x4080, 0x3f80, 0x3e22, 0, 0x4040, 0x7f80],
        F64 | I64 => {
            [0.5, 2.0, 4.0, 1.0, f64::from_bits(0x3fc4_5f30_6dc9_c882), 0.0, 3.0, f64::INFINITY]
                .map(f64::to_bits)
        }
        _ => [0.5, 2.0, 4.0, 1.0, f32::from_bits(0x3e22_f983), 0.0, 3.0, f32::INFINITY]
            .map(|it: f32| it.to_bits().into()),
    }
}

pub(crate) fn width(of: ValueType) -> u32 {
    match of {
        I16 | F16 | Bf16 => 16,
        I32 | F32 | V2I16 | V2F16 | V2F16Splat | V2Bf16 => 32,
        I64 | F64 | V2I32 | V2F32 => 64,
    }
}

/// The type of each half of a packed type, or else the type itself.
pub(crate) fn element(of: ValueType) -> ValueType {
    match of {
        V2I16 => I16,
        V2F16 | V2F16Splat => F16,
        V2Bf16 => Bf16,
        V2I32 => I32,
        V2F32 => F32,
        other => other,
    }
}

pub(crate) fn is_float(of: ValueType) -> bool {
    matches!(element(of), F16 | Bf16 | F32 | F64)
}

/// The low bits of `value`, as MIR holds them.
pub(crate) fn sign_extend(value: i64, bits: u32) -> i64 {
    let unused = 64 - bits.min(64);
    value << unused >> unused
}

impl Random {
    /// A constant for a register of `bits` bits, whose reader takes it as `of`.
    pub(crate) fn constant(&mut self, of: ValueType, bits: u32) -> i64 {
        let of = if self.percent(8) { self.one_of([I32, F32, F16, V2F16, F64, I64]) } else { of };
        let value = match width(of) {
            narrow if narrow < bits && (narrow == 32 || self.percent(25)) => {
                self.pair(of, bits / 2)
            }
            _ if element(of) != of => self.pair(element(of), width(of) / 2),
            64 if self.percent(25) => self.pair(I32, 32),
            16 if self.percent(50) => self.scalar(of) & 0xffff,
            _ => self.scalar(of),
        };
        sign_extend(value, bits)
    }

    /// One of the factors that an output modifier has.
    pub(crate) fn factor(&mut self, of: ValueType) -> i64 {
        floats(element(of))[self.below(3) as usize] as i64
    }

    fn scalar(&mut self, of: ValueType) -> i64 {
        let value = match self.below(10) {
            0 => self.bits() as i64 >> self.one_of([0, 32, 48]),
            1 => self.one_of(MASKS),
            kind if (kind < 8) == is_float(of) => {
                let sign = u64::from(self.percent(25)) << (width(of) - 1);
                (self.one_of(floats(of)) | sign) as i64
            }
            _ => self.one_of(INTEGERS),
        };
        sign_extend(value, width(of))
    }

    fn pair(&mut self, of: ValueType, half: u32) -> i64 {
        let (one, other) = (self.constant(of, half), self.constant(of, half));
        let (high, low) =
            self.one_of([(one, one), (one, one), (0, one), (one, 0), (-1, one), (other, one)]);
        high << half | low & ((1 << half) - 1)
    }
}
