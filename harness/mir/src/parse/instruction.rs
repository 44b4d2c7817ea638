//! One instruction: `defs = flags OPCODE operands, markers :: memory operands`.

use difftest_amdgpu::Opcode;

use super::cursor::Cursor;
use super::memory::memory_operand;
use super::operand::machine_symbol;
use super::registers::at_register_operand;
use super::{Reader, completion};
use crate::error::{Fault, Result};
use crate::print::INSTRUCTION_FLAGS;
use crate::{Annotations, InstFlags, Instruction, Operand, RegFlags};

const MARKERS: [&str; 9] = [
    "debug-location",
    "debug-instr-number",
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
];

#[inline]
fn at_end_of_operands(cursor: &Cursor<'_>) -> bool {
    matches!(cursor.peek(), b'\n' | b'{' | b':')
}

#[inline]
fn at_marker(cursor: &Cursor<'_>) -> bool {
    matches!(cursor.peek(), b'c' | b'd' | b'h' | b'm' | b'p')
        && MARKERS.contains(&cursor.peek_word())
}

impl<'a> Reader<'a> {
    pub(super) fn instruction(&mut self, cursor: &mut Cursor<'a>) -> Result<Instruction> {
        let start = *cursor;
        self.operands.clear();
        if at_register_operand(cursor) {
            self.definitions(cursor)?;
        }
        let (flags, opcode) = flags_and_opcode(cursor)?;
        while !at_end_of_operands(cursor) && !at_marker(cursor) {
            let operand = self.operand(cursor, opcode)?;
            self.operands.push(operand);
            if !cursor.eat(b',') && !at_end_of_operands(cursor) {
                return Err(cursor.expected("',' or the end of the line"));
            }
        }
        let mut instruction = Instruction::verbatim(opcode, self.operands.clone());
        instruction.flags = flags;
        instruction.annotations = self.annotations(cursor)?;
        completion::complete(&mut instruction, self.scope.reading, &self.function.subtarget)
            .map_err(|message| Fault::syntax(cursor.since(start), message))?;
        Ok(instruction)
    }

    fn definitions(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        loop {
            let definition = self.register_operand(cursor, RegFlags::DEF)?;
            self.operands.push(Operand::Reg(definition));
            if !(cursor.eat(b',') && at_register_operand(cursor)) {
                return cursor.expect(b'=');
            }
        }
    }

    fn annotations(&mut self, cursor: &mut Cursor<'a>) -> Result<Annotations> {
        let mut annotations = Annotations::default();
        let mut markers = Vec::new();
        while at_marker(cursor) {
            match (cursor.word(), &self.scope) {
                ("debug-location", scope) => {
                    annotations.debug_location =
                        Some(self.function.intern(&scope.metadata(cursor)?))
                }
                (marker @ ("debug-instr-number" | "cfi-type"), _) => {
                    markers.extend(
                        Some(cursor.integer::<u32>()?)
                            .filter(|&n| n != 0)
                            .map(|n| format!("{marker} {n}")),
                    );
                }
                (marker @ "deactivation-symbol", scope) => {
                    markers.push(format!("{marker} @{}", scope.global(cursor)?.0))
                }
                (marker, _) if marker.ends_with("-symbol") => {
                    markers.push(format!("{marker} {}", machine_symbol(cursor)?))
                }
                (marker, scope) => markers.push(format!("{marker} {}", scope.metadata(cursor)?)),
            }
            cursor.eat(b',');
        }
        if !markers.is_empty() {
            annotations.markers = Some(self.function.intern(&markers.join(", ")));
        }
        if cursor.rest().starts_with("::") {
            cursor.advance("::".len());
            let mut memory = String::with_capacity(128);
            while !matches!(cursor.peek(), b'\n' | b'{') {
                memory.push_str(if memory.is_empty() { "" } else { ", " });
                memory_operand(cursor, &self.scope, &mut memory)?;
                if !cursor.eat(b',') {
                    break;
                }
            }
            annotations.memory = (!memory.is_empty()).then(|| self.function.intern(&memory));
        }
        Ok(annotations)
    }
}

fn flags_and_opcode(cursor: &mut Cursor<'_>) -> Result<(InstFlags, Opcode)> {
    let mut flags = InstFlags::empty();
    loop {
        let word = cursor.identifier("an opcode")?;
        if word.starts_with(|first: char| first.is_ascii_uppercase()) {
            return Ok((
                flags,
                Opcode::from_name(word).ok_or_else(|| Fault::unknown("opcode", word))?,
            ));
        }
        flags |= match INSTRUCTION_FLAGS.iter().find(|(_, name)| *name == word) {
            Some((flag, _)) => *flag,
            None if cursor.peek() == b':' => {
                return Err(Fault::syntax(
                    word,
                    "expected an opcode; 'successors:' and 'liveins:' come first in a block",
                ));
            }
            None => return Err(Fault::unknown("opcode or instruction flag", word)),
        };
    }
}
