//! Holding a symptom's patterns against the lines in which two outputs differ.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use difftest_results::{Text, fields_and_body};
use difftest_system::pattern;

use super::list::{Pattern, Symptom};

/// llc's text with our instruction in place of `wrong`, and what ours reads that llc erased.
pub(super) fn mended(llc: &Text, wrong: &str, rust: &Text) -> Option<String> {
    let result = |line: &str| {
        Some(line.split_once(" = ")?.0.split_once('%')?.1.split(':').next()?.to_owned())
    };
    let ours =
        body_lines(rust).find(|line| result(line).is_some() && result(line) == result(wrong))?;
    let defined: HashSet<String> = body_lines(llc).filter_map(result).collect();
    let is_read = |register: &String| {
        let mut read = ours
            .split('%')
            .skip(2)
            .filter_map(|it| it.split(|c: char| !c.is_alphanumeric()).next());
        !defined.contains(register) && read.any(|it| it == register)
    };
    let erased = body_lines(rust).filter(|line| result(line).as_ref().is_some_and(is_read));
    Some(llc.raw.replacen(wrong, &erased.chain([ours]).collect::<Vec<_>>().join("\n    "), 1))
}

pub(super) fn accounts_for(symptom: &Symptom, outputs: Option<(&Text, &Text)>) -> bool {
    let Some((llc, rust)) = outputs else { return symptom.wrong.is_none() };
    let has_wrong_line = |wrong: &Pattern| {
        lines_only_in(llc, rust, Cow::Borrowed).iter().any(|line| wrong.is_match(line))
    };
    let is_expected =
        |line: &&str| symptom.also.iter().chain(&symptom.wrong).any(|it| it.is_match(line));
    // No fault explains a store, a branch or a return that is simply gone.
    let effects = |text| body_lines(text).filter(|line| !line.contains(" = ")).count();
    symptom.wrong.as_ref().is_none_or(has_wrong_line)
        && lines_only_in(llc, rust, without_registers).iter().all(is_expected)
        && effects(llc) == effects(rust)
}

/// The lines of one body that the other lacks, comparing their `key`s. They are taken as printed:
/// both sides give a register of the input the same number, which normalizing would shift.
pub(super) fn lines_only_in<'a>(
    text: &'a Text,
    other: &'a Text,
    key: fn(&'a str) -> Cow<'a, str>,
) -> Vec<&'a str> {
    let mut unmatched: HashMap<Cow<str>, isize> = HashMap::new();
    for line in body_lines(other) {
        *unmatched.entry(key(line)).or_default() += 1;
    }
    let only_here = |line: &&'a str| {
        let count = unmatched.entry(key(line)).or_default();
        *count -= 1;
        *count < 0
    };
    body_lines(text).filter(only_here).collect()
}

/// One wrong fold renames a value in all of its users, and shifts the numbers of new registers.
fn without_registers(line: &str) -> Cow<'_, str> {
    pattern!(REGISTER = "(killed )?%[0-9]+");
    REGISTER.replace_all(line, "%")
}

fn body_lines(text: &Text) -> impl Iterator<Item = &str> {
    fields_and_body(&text.raw).1.lines().map(str::trim).filter(|line| !line.is_empty())
}
