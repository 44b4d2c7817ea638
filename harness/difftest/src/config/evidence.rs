//! Whether a finding is one of llc's listed faults.
//!
//! A fault has to account for everything that went wrong in the function, so that it excuses no
//! other. A replay of the listed faults settles that. Where it cannot, a symptom's patterns do.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use difftest_fold::Step;
use regex::Regex;

use super::known::{KnownFault, Pattern, Symptom};
use crate::documents::fields_and_body;
use crate::llc::Version;
use crate::results::{Blame, Outcome, Text, Verdict};

/// What the Rust pass can tell about a function on which llc did something else.
#[derive(Debug, Default)]
pub(crate) struct Evidence {
    /// The faults whose conditions held.
    pub departures: Vec<Step>,
    pub tracing: Tracing,
}

/// What a replay of the listed faults showed.
#[derive(Debug, Default)]
pub(crate) enum Tracing {
    /// It printed what llc did, and took these faults to do so.
    Traced(Vec<Step>),
    /// llc 22 would have printed something else.
    #[default]
    Refuted,
    /// It met a fault that it cannot imitate. The text, if it came to an end, has the other faults.
    Open(Option<Text>),
}

impl Evidence {
    pub(crate) fn fault_behind<'a>(
        &self,
        outcome: &Outcome,
        faults: &'a [KnownFault],
        release: Version,
    ) -> Option<&'a KnownFault> {
        let with_symptom = |fits: &dyn Fn(&Symptom) -> bool| {
            faults.iter().find(|fault| fault.symptoms_in(release).any(fits))
        };
        let is_undecided = matches!(outcome.verdict, Verdict::Differs | Verdict::Equivalent);
        let is_llc_at_fault = outcome.blame == Some(Blame::Llc);
        // An llc that dies after printing has done more than a replay does.
        let has_ended_well = !matches!(outcome.verdict, Verdict::Crash | Verdict::Timeout);
        match &self.tracing {
            _ if outcome.flaky => None,
            Tracing::Traced(needed) if has_ended_well && (is_llc_at_fault || is_undecided) => {
                let is_needed = |it: &Symptom| it.is_at_one_of(needed);
                with_symptom(&|it| is_needed(it) && it.verdict == outcome.verdict)
                    .or_else(|| with_symptom(&is_needed))
            }
            _ if is_llc_at_fault => with_symptom(&|it| self.fits(it, outcome, release)),
            _ => None,
        }
    }

    fn fits(&self, symptom: &Symptom, outcome: &Outcome, release: Version) -> bool {
        let Some(texts) = &outcome.texts else { return false };
        let input = texts.input.as_ref().map_or("", |text| &text.normalized);
        // Other releases differ from a replay in harmless ways too.
        let is_refuted = matches!(self.tracing, Tracing::Refuted) && release.is_reference();
        let replayed = if let Tracing::Open(text) = &self.tracing { text.as_ref() } else { None };
        let is_all = |ours: Option<&Text>| accounts_for(symptom, texts.llc.as_ref().zip(ours));
        outcome.verdict == symptom.verdict
            && (symptom.departure.is_none()
                || !is_refuted && symptom.is_at_one_of(&self.departures))
            && symptom.message.as_ref().is_none_or(|it| matches_messages(it, outcome))
            && symptom.input.iter().all(|pattern| pattern.is_match(input))
            && (is_all(texts.rust.as_ref()) || replayed.is_some() && is_all(replayed))
    }
}

fn accounts_for(symptom: &Symptom, outputs: Option<(&Text, &Text)>) -> bool {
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

fn matches_messages(pattern: &Pattern, outcome: &Outcome) -> bool {
    match outcome.problems.as_slice() {
        [] => outcome.reason.as_ref().is_some_and(|reason| pattern.is_match(reason)),
        problems => problems.iter().all(|problem| pattern.is_match(&problem.message)),
    }
}

/// The lines of one body that the other lacks, comparing their `key`s. They are taken as printed:
/// both sides give a register of the input the same number, which normalizing would shift.
fn lines_only_in<'a>(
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
    static REGISTER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(killed )?%[0-9]+").expect("a valid regex"));
    REGISTER.replace_all(line, "%")
}

fn body_lines(text: &Text) -> impl Iterator<Item = &str> {
    fields_and_body(&text.raw).1.lines().map(str::trim).filter(|line| !line.is_empty())
}
