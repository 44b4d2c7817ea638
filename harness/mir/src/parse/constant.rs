//! Types and typed constants of generic instructions, respelled as llc prints them.

use super::cursor::Cursor;
use crate::error::{Fault, Result};

/// A type such as `s32`, `p1` or `<2 x s16>`.
pub(super) struct GenericType {
    pub(super) text: String,
    pub(super) bits: u64,
}

pub(super) fn generic_type(cursor: &mut Cursor<'_>) -> Result<GenericType> {
    if !cursor.eat(b'<') {
        return element_type(cursor);
    }
    let times = |cursor: &mut Cursor<'_>| {
        if cursor.eat_word("x") { Ok(()) } else { Err(cursor.expected("'x'")) }
    };
    let scale = if cursor.eat_word("vscale") { times(cursor).map(|()| "vscale x ")? } else { "" };
    let count: u16 = cursor.integer()?;
    times(cursor)?;
    let element = element_type(cursor)?;
    cursor.expect(b'>')?;
    Ok(GenericType {
        text: format!("<{scale}{count} x {}>", element.text),
        bits: u64::from(count) * element.bits,
    })
}

fn element_type(cursor: &mut Cursor<'_>) -> Result<GenericType> {
    let word = cursor.peek_word();
    let bits = match (
        word.as_bytes().first(),
        word.get(1..).and_then(|digits| digits.parse::<u32>().ok()),
    ) {
        (Some(b's'), Some(bits)) => bits,
        (Some(b'p'), Some(address_space)) => pointer_bits(address_space),
        _ => return Err(cursor.expected("a type such as s32, p1 or <2 x s16>")),
    };
    Ok(GenericType { text: cursor.word().to_owned(), bits: bits.into() })
}

fn pointer_bits(address_space: u32) -> u32 {
    match address_space {
        2 | 3 | 5 | 6 => 32,
        7 => 160,
        8 => 128,
        9 => 192,
        _ => 64,
    }
}

/// The value after `i32` and the like. llc prints it signed.
pub(super) fn integer(bits: u32, cursor: &mut Cursor<'_>) -> Result<String> {
    let start = *cursor;
    let literal = cursor.literal();
    let digits = literal.strip_prefix('-').unwrap_or(literal);
    let value = match literal {
        "true" | "false" if bits == 1 => Some(i128::from(literal == "true")),
        _ if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            return Err(start.expected("an integer"));
        }
        _ => literal
            .parse::<i128>()
            .ok()
            .or_else(|| literal.parse::<u128>().ok().map(u128::cast_signed)),
    };
    Ok(match (value, bits) {
        (Some(value), 1) => format!("i1 {}", value & 1 == 1),
        (Some(value), 2..=128) => format!("i{bits} {}", value << (128 - bits) >> (128 - bits)),
        _ => format!("i{bits} {literal}"),
    })
}

/// The value after `half`, `float` and the like.
pub(super) fn float(kind: &str, cursor: &mut Cursor<'_>) -> Result<String> {
    let literal = cursor.literal();
    let bad = || Fault::syntax(literal, format!("expected a constant that a {kind} holds exactly"));
    let value = match literal.strip_prefix("0x") {
        Some(raw) if raw.starts_with(['H', 'R']) => {
            let bits = u16::from_str_radix(&raw[1..], 16).map_err(|_| bad())?;
            return Ok(format!("{kind} 0x{}{bits:04X}", &raw[..1]));
        }
        Some(raw) if raw.starts_with(['K', 'L', 'M']) => return Ok(format!("{kind} {literal}")),
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).map_err(|_| bad())?),
        None => literal.parse().ok().filter(|_| literal.contains('.')).ok_or_else(bad)?,
    };
    let text = match kind {
        "half" => narrowed(value, 5, 10).map(|bits| format!("0xH{bits:04X}")),
        "bfloat" => narrowed(value, 8, 7).map(|bits| format!("0xR{bits:04X}")),
        "float" => narrowed(value, 8, 23).map(|_| short_or_hex(value)),
        _ => Some(short_or_hex(value)),
    };
    Ok(format!("{kind} {}", text.ok_or_else(bad)?))
}

/// llc prints six significant digits if they give the value back.
fn short_or_hex(value: f64) -> String {
    let short = format!("{value:.5e}");
    match short
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) if short.parse() == Ok(value) => {
            format!("{digits}0e{exponent:+03}")
        }
        _ => format!("0x{:X}", value.to_bits()),
    }
}

/// The bits of `value` in a narrower format, if that holds it exactly.
fn narrowed(value: f64, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    let sign = u64::from(value.is_sign_negative()) << (exponent_bits + fraction_bits);
    let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
    if !value.is_finite() {
        return Some(sign | infinity | (value.to_bits() << 12 >> (64 - fraction_bits)));
    }
    let least_exponent = 2 - (1 << (exponent_bits - 1));
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(least_exponent);
    let significand = value.abs() * 2f64.powi(fraction_bits as i32 - exponent);
    // The leading one of a normal number carries into the exponent field.
    let bits = (((exponent - least_exponent) as u64) << fraction_bits) + significand as u64;
    (significand.fract() == 0.0 && bits < infinity).then_some(sign | bits)
}
