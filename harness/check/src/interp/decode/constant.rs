//! The bits that an instruction really reads from an immediate operand.
//!
//! MIR holds a value, and the assembler makes an inline constant or a literal of it. Mostly the
//! instruction then reads that same value, but not where the operand is wider than its type.
//! This table is our own, so that the pass and its judge cannot share a wrong one.

use crate::interp::bits::low_bits;
use crate::interp::float::Format;
use difftest_amdgpu::ValueType;

const FLOATS: [f64; 9] = [0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, INVERSE_2PI];
/// The hardware's 1/(2π) is rounded down.
const INVERSE_2PI: f64 = f64::from_bits(0x3fc4_5f30_6dc9_c882);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Inline {
    Integer(i64),
    Float(f64),
}

fn float_bits(value: f64, format: Format) -> u64 {
    match format {
        // Cut from the `f32`, not rounded.
        Format::Bf16 => Format::F32.encode(value) >> 16,
        _ => format.encode(value),
    }
}

/// The inline constant that the assembler makes of this immediate, if it makes one.
pub(super) fn inline(immediate: i64, of: ValueType) -> Option<Inline> {
    use ValueType::*;
    let (width, format) = match of {
        F16 => (16, Format::F16),
        Bf16 => (16, Format::Bf16),
        V2F16 | V2F16Splat => (32, Format::F16),
        V2Bf16 => (32, Format::Bf16),
        I16 | V2I16 | I32 | F32 | V2I32 | V2F32 => (32, Format::F32),
        I64 | F64 => (64, Format::F64),
    };
    let integer = immediate << (64 - width) >> (64 - width);
    if (-16..=64).contains(&integer) {
        return Some(Inline::Integer(integer));
    }
    let bits = immediate as u64 & low_bits(width);
    FLOATS.into_iter().find(|&value| float_bits(value, format) == bits).map(Inline::Float)
}

/// What a source of this type holds, before op_sel picks from it.
pub(super) fn supplied(immediate: i64, of: ValueType) -> u64 {
    use ValueType::*;
    match (of, inline(immediate, of)) {
        (_, Some(Inline::Integer(integer))) => integer as u64,
        (F16 | Bf16, _) => immediate as u64 & 0xffff,
        (I64 | F64, _) => immediate as u64,
        _ => immediate as u64 & 0xffff_ffff,
    }
}

/// What a mixed-precision instruction holds in a source that it reads as an `f32`.
pub(super) fn supplied_as_single(immediate: i64, of: ValueType) -> u64 {
    match inline(immediate, of) {
        Some(Inline::Float(value)) => Format::F32.encode(value),
        Some(Inline::Integer(integer)) => integer as u64,
        None => immediate as u64,
    }
}
