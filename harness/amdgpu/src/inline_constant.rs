//! Inline constants: the values that fit in a source field itself, with no literal after it.
//!
//! They are the integers from -16 to 64 and a few floats, whose bits depend on the operand's type.

use crate::{Constants, Feature, Generation, OperandKind, Subtarget, ValueType};

/// The bits of 0.5, 1.0, 2.0 and 4.0, which may also be negated, and of 1/(2π), which may not.
struct Floats {
    powers_of_two: [u64; 4],
    sign: u64,
    inv_2pi: u64,
}

const F16: Floats =
    Floats { powers_of_two: [0x3800, 0x3c00, 0x4000, 0x4400], sign: 1 << 15, inv_2pi: 0x3118 };
const BF16: Floats =
    Floats { powers_of_two: [0x3f00, 0x3f80, 0x4000, 0x4080], sign: 1 << 15, inv_2pi: 0x3e22 };
const F32: Floats = Floats {
    powers_of_two: [0x3f00_0000, 0x3f80_0000, 0x4000_0000, 0x4080_0000],
    sign: 1 << 31,
    inv_2pi: 0x3e22_f983,
};
const F64: Floats = Floats {
    powers_of_two: [0x3fe0 << 48, 0x3ff0 << 48, 0x4000 << 48, 0x4010 << 48],
    sign: 1 << 63,
    inv_2pi: 0x3fc4_5f30_6dc9_c882,
};

impl Floats {
    fn contains(&self, bits: u64, has_inv_2pi: bool) -> bool {
        self.powers_of_two.contains(&(bits & !self.sign)) || has_inv_2pi && bits == self.inv_2pi
    }
}

fn is_small_integer(value: impl Into<i64>) -> bool {
    (-16..=64).contains(&value.into())
}

impl ValueType {
    /// Whether an immediate, as MIR holds it, is an inline constant of this type.
    pub fn is_inline(self, value: i64, subtarget: &Subtarget) -> bool {
        let has_inv_2pi = subtarget.has(Feature::INV_2PI_INLINE_IMM);
        let word = |floats: &Floats, has_inv_2pi: bool| {
            is_small_integer(value as i32) || floats.contains((value as u32).into(), has_inv_2pi)
        };
        // A 16-bit float may be held with either extension.
        let half = |floats: &Floats| {
            let supported = has_inv_2pi && subtarget.has(Feature::INSTS_16_BIT);
            let fits = (i16::MIN.into()..=u16::MAX.into()).contains(&value);
            let bits = u64::from(value as u16);
            supported && fits && (is_small_integer(value as i16) || floats.contains(bits, true))
        };
        match self {
            Self::I16 => is_small_integer(value),
            Self::F16 => half(&F16),
            Self::Bf16 => half(&BF16),
            Self::I32 | Self::F32 | Self::V2I32 | Self::V2F32 => word(&F32, has_inv_2pi),
            Self::I64 | Self::F64 => {
                is_small_integer(value) || F64.contains(value as u64, has_inv_2pi)
            }
            // A packed integer operand gets the 32-bit float; a packed float, 16 bits and zeros.
            Self::V2I16 => word(&F32, true),
            Self::V2Bf16 => word(&BF16, true),
            Self::V2F16Splat if subtarget.generation() >= Generation::Gfx11 => {
                let (low, high) = (value as u16, (value >> 16) as u16);
                is_small_integer(value as i32)
                    || low == high && Self::V2F16.is_inline(low.into(), subtarget)
            }
            Self::V2F16 | Self::V2F16Splat => word(&F16, true),
        }
    }
}

impl OperandKind {
    /// Whether an immediate in this operand needs no literal, as a field of the encoding never does.
    pub fn is_inline(self, value: i64, subtarget: &Subtarget) -> bool {
        match self {
            Self::Source(_, Constants::LiteralOnly) | Self::Literal(_) => false,
            Self::Source(value_type, _) => value_type.is_inline(value, subtarget),
            Self::InlinePair => {
                [value, value >> 32].iter().all(|&half| ValueType::I32.is_inline(half, subtarget))
            }
            _ => true,
        }
    }
}
