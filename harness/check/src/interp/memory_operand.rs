//! What the text after `::` tells later passes about an access.

use super::bits::{mix_all, mix_text};
use difftest_mir::{Function, Inst};

pub(super) const MEMORY_PROMISES: [&str; 9] = [
    "dereferenceable",
    "invariant",
    "\"amdgpu-noclobber\"",
    "\"amdgpu-last-use\"",
    "\"amdgpu-thread-private\"",
    "!tbaa",
    "!alias.scope",
    "!noalias",
    "!range",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MemoryOperand<'a> {
    text: &'a str,
    /// Which word of the access it is taken for, and how many that has.
    word: [usize; 2],
}

/// The alignment in bytes. Where it is not printed, it is the size.
pub(crate) fn alignment(text: &str) -> Option<u64> {
    let number = |after: &str| {
        let digits = text.split_once(after)?.1.split(|it: char| !it.is_ascii_digit()).next()?;
        digits.parse::<u64>().ok()
    };
    let elements = number("(<").and_then(|count| count.checked_mul(number(" x s")?));
    let size = || Some(elements.or_else(|| number("(s"))?.div_ceil(8));
    number(", align ").or_else(size)
}

impl<'a> MemoryOperand<'a> {
    pub(super) fn of(function: &'a Function, inst: Inst, word: [usize; 2]) -> Self {
        Self { text: function[inst].annotations.memory.map_or("", |it| &function[it]), word }
    }

    /// One of another width describes other bytes. It keeps the space, and claims no more alignment.
    pub(super) fn follows_from(self, old: &Self) -> bool {
        if self.word[1] == old.word[1] && (self.text == old.text || self.digest() == old.digest()) {
            return true;
        }
        let space = |text: &'a str| text.split_once("addrspace ").and_then(|it| it.1.get(..1));
        let is_aligned = || match (alignment(self.text), alignment(old.text)) {
            (Some(new), Some(known)) => self.word[0] > 0 || old.word[0] > 0 || new <= known.max(4),
            _ => true,
        };
        // A flat access may be merged with a global one.
        let is_same_space = space(self.text).is_none_or(|it| Some(it) == space(old.text));
        self.word[1] != old.word[1] && is_same_space && is_aligned()
    }

    /// Leaves out promises, the hint `non-temporal`, and numbers that change with each printing.
    fn digest(self) -> u64 {
        let words = self.text.split([' ', ',', '(', ')']).filter(|word| {
            let is_metadata = word.starts_with('!') || word.starts_with("<0x");
            !(word.is_empty()
                || is_metadata
                || *word == "non-temporal"
                || MEMORY_PROMISES.contains(word))
        });
        mix_all(
            words.map(|word| mix_text(if word.starts_with("%fixed-stack") { "" } else { word })),
        )
    }
}
