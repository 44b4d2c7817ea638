//! Register classes in inline assembly, whose numbers change with each release.
//!
//! In `1245194 /* regdef:VGPR_32 */` llc reads the class from the number and ignores the comment,
//! so another release would take it for a different class. The number is therefore translated, by
//! the name in the comment, on the way to such an llc and on the way back.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::Result;
use difftest_amdgpu::RegClass;
use regex::{Captures, Regex};

use super::Llc;
use super::diagnosis::pattern;

pattern!(FLAG_WORD = r"\b([0-9]+)( /\* reg[a-z-]+:([A-Za-z0-9_]+))");
pattern!(PRINTED_CLASS = r"\[reguse:([A-Za-z0-9_]*)");

/// Where a flag word holds its class, which is counted from 1.
const CLASS_SHIFT: u32 = 16;
const CLASS_MASK: u32 = 0x3fff << CLASS_SHIFT;
const ONE_REGISTER_USE: u32 = 9;
/// More classes than any release has.
const PROBED_CLASSES: u32 = 2000;

pub(super) type ClassNumbers = HashMap<String, u32>;

impl Llc {
    pub(crate) fn in_our_numbers<'a>(&self, mir: &'a str) -> Cow<'a, str> {
        if self.version.is_reference() {
            return mir.into();
        }
        renumber(mir, |name| RegClass::from_name(&name.to_lowercase())?.number().try_into().ok())
    }

    pub(crate) fn in_own_numbers<'a>(&self, mir: &'a str) -> Result<Cow<'a, str>> {
        if self.version.is_reference() || !FLAG_WORD.is_match(mir) {
            return Ok(mir.into());
        }
        let numbers = match self.class_numbers.get() {
            Some(numbers) => numbers,
            None => {
                let numbers = self.ask_for_class_numbers()?;
                self.class_numbers.get_or_init(|| numbers)
            }
        };
        Ok(renumber(mir, |name| numbers.get(name).copied()))
    }

    /// llc has no flag that lists its classes, but it will print an operand of each. It crashes
    /// just past the last, so the names are taken from standard error, which is not buffered.
    fn ask_for_class_numbers(&self) -> Result<ClassNumbers> {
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
        Ok(numbers)
    }
}

fn renumber(mir: &str, number_of: impl Fn(&str) -> Option<u32>) -> Cow<'_, str> {
    FLAG_WORD.replace_all(mir, |found: &Captures| {
        match (found[1].parse::<u32>(), number_of(&found[3])) {
            (Ok(word), Some(class)) => {
                format!("{}{}", word & !CLASS_MASK | (class + 1) << CLASS_SHIFT, &found[2])
            }
            _ => found[0].to_owned(),
        }
    })
}
