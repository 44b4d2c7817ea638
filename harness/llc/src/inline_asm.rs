//! The flag words of inline assembly, whose spelling and class numbers change with the release.
//!
//! In `1245194 /* regdef:VGPR_32 */` llc reads the class from the number and ignores the comment,
//! so another release would take it for a different class. The number is therefore translated by
//! the name. A word that is only a name gets a number for an llc that needs one.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::Result;
use difftest_amdgpu::{Change, Release};
use difftest_mir::inline_asm_word;
use difftest_system::pattern;
use regex::Captures;

use crate::Llc;

pattern!(FLAG_WORD = r"\b([0-9]+) /\* (reg[a-z-]+:([A-Za-z0-9_]+)) \*/");
pattern!(ASM_LINE = r#"(?m)^( *[a-z ]*INLINEASM(?:_BR)? &(?:"[^"]*"|[^,\n]*), )(.*)$"#);
pattern!(PRINTED_CLASS = r"\[reguse:([A-Za-z0-9_]*)");

/// Where a flag word holds its class, which is counted from 1.
const CLASS_SHIFT: u32 = 16;
const CLASS_MASK: u32 = 0x3fff << CLASS_SHIFT;
const ONE_REGISTER_USE: u32 = 9;
/// More classes than any release has.
const PROBED_CLASSES: u32 = 2000;

type ClassNumbers = HashMap<String, u32>;

impl Llc {
    /// For our reader, which goes by the release's tables.
    pub fn in_our_numbers<'a>(&self, mir: &'a str) -> Cow<'a, str> {
        let release = self.release();
        // Stored hashes depend on the default release reading a number as it stands.
        if release == Release::DEFAULT || !mir.contains("INLINEASM") {
            return mir.into();
        }
        renumbered(mir, &|class| number_in(release, class))
    }

    pub(crate) fn with_own_flag_words<'a>(&self, mir: &'a str) -> Result<Cow<'a, str>> {
        if !mir.contains("INLINEASM") {
            return Ok(mir.into());
        }
        let release = self.release();
        Ok(match (self.version.surely_has(Change::SymbolicInlineAsm), release.has_own_tables()) {
            (true, true) => self.in_our_numbers(mir),
            (true, false) => named(mir),
            (false, true) => in_numbers_of(release, mir),
            (false, false) => {
                let numbers = self.class_numbers()?;
                let number_of = |class: &str| numbers.get(class).copied();
                numbered(&renumbered(mir, &number_of), &number_of).into_owned().into()
            }
        })
    }

    /// llc has no flag that lists its classes, but it will print an operand of each. It crashes
    /// just past the last, so the names are taken from standard error, which is not buffered.
    fn class_numbers(&self) -> Result<&ClassNumbers> {
        if let Some(numbers) = self.probed.class_numbers.get() {
            return Ok(numbers);
        }
        let mut probe = "---\nname: classes\nbody: |\n  bb.0:\n".to_owned();
        for class in 1..=PROBED_CLASSES {
            let word = class << CLASS_SHIFT | ONE_REGISTER_USE;
            probe += &format!("    INLINEASM &\"\", 0, {word}, undef $vgpr0\n");
        }
        let args = "-mtriple=amdgcn -run-pass=machineverifier -print-after-all -x mir - -o -";
        let args: Vec<String> = args.split(' ').map(String::from).collect();
        let mut numbers = ClassNumbers::new();
        let printed = self.run(&args, probe.as_bytes())?.stderr;
        for (number, found) in (0..).zip(PRINTED_CLASS.captures_iter(&printed)) {
            numbers.entry(found[1].to_owned()).or_insert(number);
        }
        Ok(self.probed.class_numbers.get_or_init(|| numbers))
    }
}

/// With each flag word that is only a name spelled as `release` prints it.
pub fn in_numbers_of(release: Release, mir: &str) -> Cow<'_, str> {
    if mir.contains("INLINEASM") {
        numbered(mir, &|class| number_in(release, class))
    } else {
        mir.into()
    }
}

type NumberOf<'a> = &'a dyn Fn(&str) -> Option<u32>;

fn number_in(release: Release, class: &str) -> Option<u32> {
    let registers = release.registers();
    registers.number(registers.class(&class.to_lowercase())?)?.try_into().ok()
}

fn renumbered<'a>(mir: &'a str, number_of: NumberOf) -> Cow<'a, str> {
    FLAG_WORD.replace_all(mir, |found: &Captures| {
        match (found[1].parse::<u32>(), number_of(&found[3])) {
            (Ok(word), Some(class)) => {
                format!("{} /* {} */", word & !CLASS_MASK | (class + 1) << CLASS_SHIFT, &found[2])
            }
            _ => found[0].to_owned(),
        }
    })
}

/// A name stands for one register, so a word for more stays a number.
fn named(mir: &str) -> Cow<'_, str> {
    FLAG_WORD.replace_all(mir, |found: &Captures| {
        let without_class = |word: u32| word & !CLASS_MASK;
        let by_name = inline_asm_word(&found[2], |_| Some(0)).map(without_class);
        let says_all = found[1].parse().ok().map(without_class) == by_name;
        found[if says_all { 2 } else { 0 }].to_owned()
    })
}

fn numbered<'a>(mir: &'a str, number_of: NumberOf) -> Cow<'a, str> {
    let operand = |text: &str| match inline_asm_word(text, number_of) {
        Some(word) => format!("{word} /* {text} */"),
        None => text.to_owned(),
    };
    ASM_LINE.replace_all(mir, |line: &Captures| {
        line[1].to_owned() + &line[2].split(", ").map(operand).collect::<Vec<_>>().join(", ")
    })
}
