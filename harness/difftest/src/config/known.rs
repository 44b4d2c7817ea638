//! llc's known faults, and whether a finding is one of them.
//!
//! An entry must be too narrow to excuse another fault. So it never matches on a file's or a
//! function's name, and it has to account for everything that went wrong in the function.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use difftest_fold::{Step, StepKind};
use regex::Regex;
use serde::{Deserialize, Deserializer, de};

use crate::documents::fields_and_body;
use crate::llc::Version;
use crate::results::{self, Blame, Outcome, Text, Verdict};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct KnownFault {
    pub id: String,
    pub cause: String,
    pub case: String,
    /// A fault can change its kind between releases, or come and go.
    #[serde(rename = "symptom")]
    symptoms: Vec<Symptom>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Symptom {
    since: Version,
    fixed_in: Option<Version>,
    verdict: Verdict,
    /// The Rust pass took this departure from llc in the function, so the fault's condition holds.
    departure: Option<String>,
    /// Matches each of the verifiers' messages, or the reason for a crash.
    message: Option<Pattern>,
    /// Each matches somewhere in the normalized input.
    #[serde(default)]
    input: Vec<Pattern>,
    /// Matches a line that only llc printed: the wrong instruction.
    wrong: Option<Pattern>,
    /// Every other line that only llc printed, register numbers aside, matches one of these.
    #[serde(default)]
    also: Vec<Pattern>,
}

#[derive(Debug)]
struct Pattern(Regex);

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Regex::new(&String::deserialize(deserializer)?).map(Pattern).map_err(de::Error::custom)
    }
}

impl KnownFault {
    pub(crate) fn affects(&self, release: Version) -> bool {
        self.symptoms.iter().any(|symptom| symptom.affects(release))
    }

    pub(crate) fn explains(
        &self,
        outcome: &Outcome,
        departures: &[&str],
        release: Version,
    ) -> bool {
        outcome.blame == Some(Blame::Llc)
            && self
                .symptoms
                .iter()
                .any(|it| it.affects(release) && it.describes(outcome, departures))
    }

    /// Whether the Rust pass takes this departure to avoid the fault, and the release has it.
    pub(crate) fn is_avoided_by(&self, departure: &str, release: Version) -> bool {
        let names_it = |it: &Symptom| it.departure.as_deref() == Some(departure);
        self.symptoms.iter().any(|symptom| symptom.affects(release) && names_it(symptom))
    }

    pub(crate) fn for_report(&self) -> results::KnownFault {
        results::KnownFault {
            id: self.id.clone(),
            cause: self.cause.clone(),
            case: self.case.clone(),
        }
    }
}

impl Symptom {
    fn affects(&self, release: Version) -> bool {
        self.since <= release && self.fixed_in.is_none_or(|fixed| release < fixed)
    }

    fn validate(&self) -> Result<()> {
        let (wrong, message) = (self.wrong.is_some(), self.message.is_some());
        let condition = self.departure.is_some() || !self.input.is_empty();
        let (is_narrow, needs) = match self.verdict {
            Verdict::Miscompile => (wrong, "`wrong`"),
            Verdict::Invalid => (
                message && (wrong || self.departure.is_some()),
                "`message`, and `wrong` or `departure`",
            ),
            Verdict::Crash => (condition && message, "`message`, and `departure` or `input`"),
            Verdict::Timeout => (condition, "`departure` or `input`"),
            other => bail!("`{other}` is no fault; give miscompile, invalid, crash or timeout"),
        };
        ensure!(is_narrow, "too wide: a symptom that is `{}` needs {needs}", self.verdict);
        ensure!(self.affects(self.since), "`fixed-in` must come after `since`");
        if let Some(name) = &self.departure {
            let is_it = |step: Step| step.kind() == StepKind::Departure && step.name() == name;
            ensure!(Step::all().any(is_it), "the Rust pass has no departure `{name}`");
        }
        Ok(())
    }

    fn describes(&self, outcome: &Outcome, departures: &[&str]) -> bool {
        let Some(texts) = &outcome.texts else { return false };
        let input = texts.input.as_ref().map_or("", |text| &text.normalized);
        outcome.verdict == self.verdict
            && self.departure.as_deref().is_none_or(|name| departures.contains(&name))
            && self.message.as_ref().is_none_or(|it| matches_messages(&it.0, outcome))
            && self.input.iter().all(|pattern| pattern.0.is_match(input))
            && self.accounts_for(texts.llc.as_ref().zip(texts.rust.as_ref()))
    }

    fn accounts_for(&self, outputs: Option<(&Text, &Text)>) -> bool {
        let Some((llc, rust)) = outputs else { return self.wrong.is_none() };
        let has_wrong_line = |wrong: &Pattern| {
            lines_only_in(llc, rust, Cow::Borrowed).iter().any(|line| wrong.0.is_match(line))
        };
        let is_expected =
            |line: &&str| self.also.iter().chain(&self.wrong).any(|it| it.0.is_match(line));
        // No fault explains a store, a branch or a return that is simply gone.
        let effects = |text| body_lines(text).filter(|line| !line.contains(" = ")).count();
        self.wrong.as_ref().is_none_or(has_wrong_line)
            && lines_only_in(llc, rust, without_registers).iter().all(is_expected)
            && effects(llc) == effects(rust)
    }
}

fn matches_messages(pattern: &Regex, outcome: &Outcome) -> bool {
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

pub(super) fn validate(faults: &[KnownFault]) -> Result<()> {
    let mut ids = HashSet::new();
    for KnownFault { id, symptoms, .. } in faults {
        ensure!(ids.insert(id), "the known fault `{id}` is listed twice");
        ensure!(!symptoms.is_empty(), "the known fault `{id}` has no symptom");
        for symptom in symptoms {
            symptom.validate().with_context(|| format!("the known fault `{id}`"))?;
        }
    }
    Ok(())
}
