//! An opcode's name, taken apart: `V_MAD_U32_U24_e64` is the stem `MAD` with two types.

use crate::interp::bits::{mix_all, mix_text};
use crate::interp::float::Format;
use crate::interp::semantics::Type;

pub(super) struct Name {
    /// `V`, `S`, `DS` and so on.
    pub unit: &'static str,
    /// The other words, without types and encodings.
    pub stem: String,
    /// The result's type comes first.
    pub types: Vec<Type>,
    words: Vec<&'static str>,
}

/// Words that tell forms of one operation apart.
fn is_encoding(word: &str) -> bool {
    const WORDS: [&str; 17] = [
        "e32",
        "e64",
        "sdwa",
        "dpp",
        "t16",
        "fake16",
        "opsel",
        "pseudo",
        "PSEUDO",
        "term",
        "vi",
        "mac",
        "vgprcd",
        "twoaddr",
        "threeaddr",
        "ec",
        "nosdst",
    ];
    WORDS.contains(&word) || word.starts_with("gfx")
}

fn type_named(word: &str) -> Option<Type> {
    let bits = |digits: &str| digits.parse().ok().filter(|bits| (4..=64).contains(bits));
    match word {
        "F16" => Some(Type::Float(Format::F16)),
        "BF16" => Some(Type::Float(Format::Bf16)),
        "F32" => Some(Type::Float(Format::F32)),
        "F64" => Some(Type::Float(Format::F64)),
        _ => match word.split_at_checked(1)? {
            ("B" | "U", digits) => bits(digits).map(Type::Unsigned),
            ("I", digits) => bits(digits).map(Type::Signed),
            _ => None,
        },
    }
}

impl Name {
    pub(super) fn new(name: &'static str) -> Self {
        let words: Vec<&str> = name.split('_').filter(|word| !is_encoding(word)).collect();
        let (&unit, rest) = words.split_first().unwrap_or((&"", &[]));
        let stem: Vec<&str> = rest.iter().copied().filter(|it| type_named(it).is_none()).collect();
        let types = rest.iter().copied().filter_map(type_named).collect();
        Self { unit, stem: stem.join("_"), types, words }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &'static str> {
        self.words.iter().copied()
    }

    pub(super) fn has_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.has(word))
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    pub(super) fn has_prefix(&self, prefix: &str) -> bool {
        self.words.iter().any(|word| word.starts_with(prefix))
    }

    /// Whether its first type is a float of 8 bits or fewer, which [`Self::types`] leaves out.
    pub(super) fn starts_with_small_float(&self) -> bool {
        let is_small = |word: &str| matches!(word, "FP8" | "BF8" | "FP6" | "BF6" | "FP4");
        let first = self.words.iter().find(|word| is_small(word) || type_named(word).is_some());
        first.is_some_and(|word| is_small(word))
    }

    /// The same for every form of an operation: shrunk, tied, or with its address or its value
    /// in another kind of operand.
    pub(super) fn canonical(&self) -> u64 {
        mix_all(self.canonical_words().map(mix_text))
    }

    pub(super) fn canonical_words(&self) -> impl Iterator<Item = &'static str> {
        let canonical = |word: &'static str| match word {
            "SADDR" | "SVS" | "ST" if matches!(self.unit, "SCRATCH" | "GLOBAL" | "FLAT") => None,
            "IMM32" | "ci" | "ISEL" | "TERMINATOR" => None,
            "MAC" => Some("MAD"),
            "FMAC" => Some("FMA"),
            word => Some(word),
        };
        self.words().filter_map(canonical)
    }
}
