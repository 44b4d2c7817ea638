//! Prints functions as llc does.

mod body;
mod header;
mod inline_asm;
mod instruction;
mod lists;
mod record;

pub(crate) use instruction::INSTRUCTION_FLAGS;

use self::header::printed_record;
use self::record::Writer;
use crate::{Function, Inst};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// Exactly as the llc of the function's release prints. On wave32 that includes an opcode's own `implicit $vcc_lo`,
    /// which llc refuses to read.
    Full,
    /// The same, but with `$vcc` there, so that llc reads it.
    Readable,
    /// Readable, and without anything that a reader would fill in: for cases that people read.
    Minimal,
}

/// The function's document, from `---` to `...`.
pub fn print_function(function: &Function, style: Style) -> String {
    const BYTES_PER_INSTRUCTION: usize = 170;
    let mut out = String::with_capacity(4096 + function.inst_limit() * BYTES_PER_INSTRUCTION);
    out.push_str("---\n");
    Writer { out: &mut out, style, release: function.release() }.document(
        &printed_record(function, style),
        |writer, key| match key {
            "registers" => lists::registers(writer, function),
            "liveins" => lists::live_ins(writer, function),
            _ => body::body(writer, function),
        },
    );
    out + "...\n"
}

/// One instruction as llc prints it, with no indentation or line end.
pub fn print_inst(function: &Function, inst: Inst) -> String {
    let mut out = String::new();
    instruction::instruction(&mut out, function, &function[inst]);
    out
}

#[inline]
pub(crate) fn write_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

pub(crate) fn write_offset(out: &mut String, offset: i64) {
    if offset != 0 {
        out.push_str(if offset < 0 { " - " } else { " + " });
        write_number(out, offset.unsigned_abs());
    }
}
