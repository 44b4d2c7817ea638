//! The rules about numbers that only name things: virtual registers, metadata, register classes.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Normalizer;

/// The bits of an INLINEASM flag word below the number of its register class.
const ASM_KIND_AND_COUNT: u32 = 0xffff;

/// A virtual register that the text has mentioned.
pub(super) struct Mention {
    /// What the normalized text calls it.
    pub number: usize,
    /// Where the class that stood beside it is in `Numbering::classes`.
    class: Option<usize>,
}

/// Numbers things in the order of their first mention.
pub(super) struct Numbering<'a> {
    rules: &'a Normalizer,
    registers: FxHashMap<usize, Mention>,
    classes: Vec<String>,
    metadata: FxHashMap<String, usize>,
}

impl<'a> Numbering<'a> {
    pub(super) fn new(rules: &'a Normalizer) -> Self {
        let (registers, classes, metadata) = Default::default();
        Numbering { rules, registers, classes, metadata }
    }

    /// The new number of a register that was mentioned, and the class that stood beside it.
    pub(super) fn mention_of(&self, register: usize) -> Option<(usize, Option<&str>)> {
        let mention = self.registers.get(&register)?;
        Some((mention.number, mention.class.map(|index| self.classes[index].as_str())))
    }

    pub(super) fn number_of(&mut self, register: usize) -> usize {
        let number = if self.rules.virtual_registers { self.registers.len() } else { register };
        self.registers.entry(register).or_insert(Mention { number, class: None }).number
    }

    /// Appends `line` to `out` with its numbers replaced.
    pub(super) fn rewrite(&mut self, mut line: &str, out: &mut String) {
        while let Some(at) =
            line.bytes().position(|b| matches!(b, b'%' | b'!' | b'<' | b'"' | b'/'))
        {
            out.push_str(&line[..at]);
            line = &line[at..];
            let replaced = match line.as_bytes()[0] {
                b'%' => self.register(line, out),
                b'"' => string(line, out),
                b'/' => self.asm_class(line, out),
                _ => self.metadata(line, out),
            };
            let length = replaced.unwrap_or_else(|| {
                out.push_str(&line[..1]);
                1
            });
            line = &line[length..];
        }
        out.push_str(line);
    }

    // Each of the following appends the token at the start of `text`, and returns its length.

    fn register(&mut self, text: &str, out: &mut String) -> Option<usize> {
        let digits = leading(&text[1..], u8::is_ascii_digit);
        let register = digits.parse().ok()?;
        write!(out, "%{}", self.number_of(register)).ok()?;
        let length = 1 + digits.len();
        if let Some(rest) = text[length..].strip_prefix(':') {
            let class = leading(rest, |&b| b.is_ascii_alphanumeric() || b == b'_');
            let index = self.classes.iter().position(|it| it == class).unwrap_or_else(|| {
                self.classes.push(class.to_owned());
                self.classes.len() - 1
            });
            self.registers.entry(register).and_modify(|it| it.class = Some(index));
        }
        Some(length)
    }

    /// `!7`, or the `<0x5567024a4268>` that llc prints for a node without a number.
    fn metadata(&mut self, text: &str, out: &mut String) -> Option<usize> {
        let length = match text.strip_prefix("<0x") {
            Some(address) => {
                let digits = leading(address, u8::is_ascii_hexdigit).len();
                address[digits..].starts_with('>').then_some("<0x>".len() + digits)?
            }
            None => 1 + leading(text.strip_prefix('!')?, u8::is_ascii_digit).len(),
        };
        if !self.rules.metadata_numbers || length == 1 {
            return None;
        }
        let next = self.metadata.len();
        write!(out, "!{}", self.metadata.entry(text[..length].to_owned()).or_insert(next)).ok()?;
        Some(length)
    }

    /// In `1245194 /* regdef:VGPR_32 */` the comment names the class, so the word need not.
    fn asm_class(&self, text: &str, out: &mut String) -> Option<usize> {
        let comment = text.strip_prefix("/* reg")?.split_once(" */")?.0;
        if !self.rules.inline_asm_classes || !comment.contains(':') || comment.contains("tiedto") {
            return None;
        }
        let start = out.strip_suffix(' ')?.trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let word: u32 = out[start..].trim_end().parse().ok()?;
        // Bit 30 lets the operand be folded into memory, and is no part of the class.
        let kept = word & (ASM_KIND_AND_COUNT | 1 << 30);
        out.truncate(start);
        write!(out, "{kept} /").ok()?;
        Some(1)
    }
}

/// A quoted string is never rewritten: `"%0"` in inline assembly is no register.
fn string(text: &str, out: &mut String) -> Option<usize> {
    let length = text[1..].find('"')? + 2;
    out.push_str(&text[..length]);
    Some(length)
}

fn leading(text: &str, accept: impl Fn(&u8) -> bool) -> &str {
    &text[..text.bytes().take_while(accept).count()]
}
