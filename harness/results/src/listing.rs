//! A light reading of printed MIR, for counting and showing it.
//!
//! It has to take whatever any llc printed, valid or not, so it does not use the real parser. No
//! verdict depends on it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

#[derive(Clone)]
pub struct Listing<'a> {
    pub lines: Vec<Line<'a>>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub in_body: bool,
    /// Only an instruction has one.
    pub opcode: Option<&'a str>,
}

impl<'a> Listing<'a> {
    pub fn new(document: &'a str) -> Self {
        let mut in_body = false;
        let line = |text: &'a str| {
            let top_level = text.starts_with(|c: char| !c.is_whitespace());
            let line_in_body = in_body && !top_level;
            if top_level && !text.starts_with('#') {
                in_body = text.starts_with("body:");
            }
            let opcode = line_in_body.then(|| opcode(text)).flatten();
            Line { text, in_body: line_in_body, opcode }
        };
        Self { lines: document.lines().map(line).collect() }
    }

    /// Each instruction, with the index of its line.
    pub fn instructions(&self) -> impl Iterator<Item = (usize, &Line<'a>)> {
        self.lines.iter().enumerate().filter(|(_, line)| line.opcode.is_some())
    }

    /// The line that a verifier or the interpreter quoted.
    ///
    /// llc's verifier has its own way of printing operands, so this takes the closest line.
    pub fn find_instruction(&self, quoted: &str) -> Option<usize> {
        let opcode = opcode(quoted)?;
        let without_class = |word| str::split(word, ':').next();
        let wanted: Vec<_> = words(quoted).map(without_class).collect();
        let distance = |line: &Line| {
            let found: Vec<_> = words(line.text).map(|word| word.split(':').next()).collect();
            let lacking = |a: &[Option<&str>], b: &[Option<&str>]| {
                a.iter().filter(|it| !b.contains(it)).count()
            };
            (lacking(&wanted, &found) + lacking(&found, &wanted), found != wanted)
        };
        let candidates = self.instructions().filter(|(_, line)| line.opcode == Some(opcode));
        candidates.min_by_key(|(_, line)| distance(line)).map(|(at, _)| at)
    }

    /// A key for each line, in which a register stands for all that went into its value. Equal
    /// keys in two listings mark the same computation, however the registers are numbered.
    pub(crate) fn value_keys(&self) -> Vec<u64> {
        let mut values = FxHashMap::default();
        let key = |line: &Line<'a>| {
            let key = line.key(|register| values.get(register).copied().unwrap_or(0));
            values.extend(line.definitions().map(|register| (register, key)));
            key
        };
        self.lines.iter().map(key).collect()
    }
}

impl<'a> Line<'a> {
    /// The virtual registers that it defines.
    pub fn definitions(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let before_opcode = self.opcode.map_or(0, |opcode| offset_in(self.text, opcode));
        words(&self.text[..before_opcode]).filter_map(|word| split_register(word).0)
    }

    /// A key that leaves out which virtual registers it names.
    pub fn shape(&self) -> u64 {
        self.key(|_| 0)
    }

    fn key(&self, register_key: impl Fn(&str) -> u64) -> u64 {
        if !self.in_body {
            return FxBuildHasher.hash_one(self.text);
        }
        let mut hasher = FxHasher::default();
        for word in words(self.text).filter(|&word| word != "killed") {
            let (register, rest) = split_register(word);
            (register.map(&register_key), rest).hash(&mut hasher);
        }
        hasher.finish()
    }
}

/// The opcode of a line of a body, or of an instruction that a verifier quotes.
pub fn opcode(line: &str) -> Option<&str> {
    // Flags and registers come before the opcode, and none begins with a capital.
    words(line)
        .take_while(|word| !word.starts_with([';', '#']) && !word.starts_with("bb."))
        .find(|word| word.starts_with(|c: char| c.is_ascii_uppercase()))
}

/// Opcodes, operands and flags.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_ascii_whitespace().map(|word| word.strip_suffix(',').unwrap_or(word))
}

/// Where each of [`words`] is in the line.
pub fn word_ranges(line: &str) -> impl Iterator<Item = Range<usize>> {
    words(line).map(move |word| {
        let start = offset_in(line, word);
        start..start + word.len()
    })
}

fn offset_in(line: &str, part: &str) -> usize {
    part.as_ptr().addr() - line.as_ptr().addr()
}

/// Splits `%5.sub0:vreg_64` into `%5` and the rest. Any other word is all rest.
pub fn split_register(word: &str) -> (Option<&str>, &str) {
    const NOT_REGISTERS: [&str; 8] =
        ["bb", "stack", "fixed-stack", "subreg", "ir", "ir-block", "const", "jump-table"];
    let Some(name) = word.strip_prefix('%') else { return (None, word) };
    let length = name.bytes().take_while(|byte| !matches!(byte, b'.' | b':' | b'(' | b')')).count();
    if name[length..].starts_with('.') && NOT_REGISTERS.contains(&&name[..length]) {
        return (None, word);
    }
    let (register, rest) = word.split_at(length + 1);
    (Some(register), rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_instructions_have_opcodes() {
        let listing = Listing::new(
            "name: F\nbody: |\n  bb.0 (Entry):\n    liveins: $vgpr0\n    ; Not This\n\n    \
             dead %a:sreg_32 = nsz S_NOT_B32 0\n    S_ENDPGM 0\n...\n",
        );
        let opcodes: Vec<_> = listing.instructions().map(|(at, line)| (at, line.opcode)).collect();
        assert_eq!(opcodes, [(6, Some("S_NOT_B32")), (7, Some("S_ENDPGM"))]);
        assert_eq!(listing.lines[6].definitions().collect::<Vec<_>>(), ["%a"]);
    }

    #[test]
    fn blocks_and_stack_objects_are_not_registers() {
        assert_eq!(split_register("%5.sub0:vreg_64"), (Some("%5"), ".sub0:vreg_64"));
        assert_eq!(split_register("%stack.0"), (None, "%stack.0"));
        assert_eq!(split_register("%bb.1(0x80000000)").0, None);
    }
}
