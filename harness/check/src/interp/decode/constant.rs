//! The bits that an instruction really reads from an immediate operand.
//!
//! MIR holds a value, and the assembler makes an inline constant or a literal of it. Mostly the
//! instruction then reads that same value, but not where the operand is wider than its type.
//! This table is our own, so that the pass and its judge cannot share a wrong one.

use crate::interp::bits::low_bits;
use crate::interp::float::Format;
use difftest_amdgpu::ValueType;

/// In the order of their codes.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interp::cross_check::run_tool;

    const FORMATS: [Format; 4] = [Format::F16, Format::Bf16, Format::F32, Format::F64];

    /// A VOP3 instruction for each type, with `{}` for `src0`, and how many bits may be written.
    const USERS: [(ValueType, &str, u8); 11] = [
        (ValueType::I16, "v_add_nc_u16 v0, {}, v1", 16),
        (ValueType::F16, "v_add_f16_e64 v0, {}, v1", 16),
        (ValueType::Bf16, "v_rcp_bf16_e64 v0, {}", 16),
        (ValueType::I32, "v_add_nc_u32_e64 v0, {}, v1", 32),
        (ValueType::F32, "v_add_f32_e64 v0, {}, v1", 32),
        (ValueType::V2I16, "v_pk_add_u16 v0, {}, v1", 32),
        (ValueType::V2F16, "v_pk_add_f16 v0, {}, v1", 32),
        (ValueType::V2Bf16, "v_pk_add_bf16 v0, {}, v1", 32),
        (ValueType::V2F32, "v_pk_add_f32 v[0:1], {}, v[2:3]", 32),
        (ValueType::I64, "v_cmp_eq_u64_e64 s0, {}, v[2:3]", 64),
        (ValueType::F64, "v_add_f64_e64 v[0:1], {}, v[2:3]", 64),
    ];

    /// The integers round the inline range, and each inline float of each format with its
    /// neighbours, its negation and its double.
    fn immediates(bits: u8) -> Vec<i64> {
        let floats = FORMATS.into_iter().flat_map(|format| {
            let near = move |value: f64| {
                let own = float_bits(value, format);
                [own, own + 1, own - 1, own ^ format.sign(), format.encode(value * 2.0)]
            };
            FLOATS.into_iter().flat_map(near)
        });
        let both_halves = [0x3c00_3c00, 0x3c00_0000, 0x1_0001];
        // In assembly, unlike MIR, 32 bits in a 64-bit float are its high word.
        let fits = |&it: &u64| it <= low_bits(bits) && (bits < 64 || it > u32::MAX.into());
        let patterns = floats.chain(both_halves).filter(fits);
        (-18..=66).chain(patterns.map(|it| it as i64)).collect()
    }

    fn code(constant: Inline) -> u32 {
        match constant {
            Inline::Integer(value @ 0..) => 128 + value as u32,
            Inline::Integer(value) => (192 - value) as u32,
            Inline::Float(value) => 240 + FLOATS.iter().position(|&it| it == value).unwrap() as u32,
        }
    }

    #[test]
    fn the_assembler_makes_the_same_inline_constants() {
        let cases: Vec<(ValueType, i64, String)> = USERS
            .into_iter()
            .flat_map(|(of, user, bits)| {
                let spell = |value: i64| {
                    if (-18..=66).contains(&value) {
                        value.to_string()
                    } else {
                        format!("{value:#x}")
                    }
                };
                immediates(bits).into_iter().map(move |it| (of, it, user.replace("{}", &spell(it))))
            })
            .collect();
        // A literal that the assembler refuses leaves nothing between two markers.
        let source: String =
            cases.iter().map(|(_, _, line)| format!("{line}\ns_endpgm\n")).collect();
        let printed =
            run_tool("llvm-mc-22", &["-triple=amdgcn", "-mcpu=gfx1250", "-show-encoding"], &source);
        let answers: Vec<&str> = printed.stdout.split("s_endpgm").collect();
        assert_eq!(answers.len(), cases.len() + 1, "{}", printed.stderr);

        for ((of, immediate, line), answer) in cases.iter().zip(answers) {
            let encoding = answer
                .lines()
                .find(|it| it.contains("v_"))
                .and_then(|it| it.split_once("encoding: ["));
            let src0 = encoding.map(|(_, bytes)| {
                u32::from_str_radix(&bytes.split(',').nth(4).unwrap()[2..4], 16).unwrap()
            });
            assert_eq!(
                inline(*immediate, *of).map(code),
                src0.filter(|&code| code < 254),
                "{line}"
            );
        }
    }
}
