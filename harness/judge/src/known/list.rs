//! The list of llc's known faults, as the config spells it.
//!
//! An entry must be too narrow to excuse another fault, so it never matches on a file's or a
//! function's name.

use std::collections::HashSet;
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};
use difftest_fold::{Step, StepKind};
use difftest_results::{DEFAULT_PASS, ListedFault, Verdict, Version};
use regex::Regex;
use serde::Deserialize;

use crate::pass::Pass;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct KnownFault {
    pub id: String,
    /// The one pass that it excuses, as `-run-pass` takes it.
    #[serde(default = "default_pass")]
    pub pass: String,
    pub cause: String,
    pub case: String,
    /// A fault can change its kind between releases, or come and go.
    #[serde(rename = "symptom")]
    symptoms: Vec<Symptom>,
}

fn default_pass() -> String {
    DEFAULT_PASS.to_owned()
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Symptom {
    since: Version,
    fixed_in: Option<Version>,
    pub verdict: Verdict,
    /// The Rust pass took this departure from llc in the function, so the fault's condition holds.
    pub departure: Option<String>,
    /// Matches each of the verifiers' messages, or the reason for a crash.
    pub message: Option<Pattern>,
    /// Each matches somewhere in the normalized input.
    #[serde(default)]
    pub input: Vec<Pattern>,
    /// Matches the wrong instruction: a line of llc's that the Rust output lacks or, for a pass
    /// without one, that the input lacks.
    pub wrong: Option<Pattern>,
    /// For a pass without a Rust side, matches the input's instructions that the fault erases.
    pub lost: Option<Pattern>,
    /// Every other line that only llc printed, register numbers aside, matches one of these.
    #[serde(default)]
    pub also: Vec<Pattern>,
}

/// A regular expression, compiled when it is first used.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(super) struct Pattern {
    text: String,
    #[serde(skip)]
    regex: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    fn regex(&self) -> Result<&Regex, regex::Error> {
        self.regex.get_or_init(|| Regex::new(&self.text)).as_ref().map_err(Clone::clone)
    }

    pub(super) fn is_match(&self, text: &str) -> bool {
        self.regex().is_ok_and(|regex| regex.is_match(text))
    }
}

impl KnownFault {
    pub(crate) fn affects(&self, pass: &Pass, release: Version) -> bool {
        pass.covers(&self.pass) && self.symptoms_in(release).next().is_some()
    }

    pub(super) fn symptoms_in(&self, release: Version) -> impl Iterator<Item = &Symptom> {
        self.symptoms.iter().filter(move |symptom| symptom.affects(release))
    }

    /// The departures by which the Rust pass avoids the fault, if the release has it.
    pub fn departures(&self, release: Version) -> impl Iterator<Item = Step> {
        self.symptoms_in(release).filter_map(|it| departure_named(it.departure.as_deref()?))
    }

    /// What a run's results say of it.
    pub fn listed(&self, release: Version) -> ListedFault {
        let since = self.symptoms.iter().map(|it| it.since).min();
        let ends = self.symptoms.iter().filter_map(|it| it.fixed_in).filter(|&it| it > release);
        let fixed_in = ends.filter(|&it| self.symptoms_in(it).next().is_none()).min();
        let [since, fixed_in] = [since, fixed_in].map(|it| it.as_ref().map(Version::to_string));
        let [id, cause, case] = [&self.id, &self.cause, &self.case].map(String::clone);
        ListedFault { id, cause, case, since, fixed_in }
    }

    /// Refuses a list with an entry that is too wide, or that makes no sense.
    pub fn validate(faults: &[KnownFault]) -> Result<()> {
        let mut ids = HashSet::new();
        for KnownFault { id, pass, symptoms, .. } in faults {
            ensure!(ids.insert(id), "the known fault `{id}` is listed twice");
            ensure!(!symptoms.is_empty(), "the known fault `{id}` has no symptom");
            let pass = Pass::named(pass).ok().filter(|it| !it.is_all()).with_context(|| {
                format!("the known fault `{id}` needs one pass, as llc's -run-pass takes it")
            })?;
            for symptom in symptoms {
                symptom.validate(&pass).with_context(|| format!("the known fault `{id}`"))?;
            }
        }
        Ok(())
    }
}

impl Symptom {
    fn affects(&self, release: Version) -> bool {
        self.since <= release && self.fixed_in.is_none_or(|fixed| release < fixed)
    }

    fn validate(&self, pass: &Pass) -> Result<()> {
        let (wrong, message) =
            (self.wrong.is_some() || self.lost.is_some(), self.message.is_some());
        let condition = self.departure.is_some() || !self.input.is_empty();
        let (is_narrow, needs) = match self.verdict {
            Verdict::Miscompile => (wrong, "`wrong`"),
            Verdict::Invalid => (
                message && (wrong || self.departure.is_some()),
                "`message`, and `wrong` or `departure`",
            ),
            Verdict::Crash => (condition && message, "`message`, and `departure` or `input`"),
            Verdict::Timeout => (condition, "`departure` or `input`"),
            Verdict::Differs => (self.departure.is_some(), "`departure`"),
            other => {
                bail!("`{other}` is no fault; give miscompile, invalid, crash, timeout or differs")
            }
        };
        ensure!(is_narrow, "too wide: a symptom that is `{}` needs {needs}", self.verdict);
        ensure!(self.affects(self.since), "`fixed-in` must come after `since`");
        if let Some(name) = &self.departure {
            ensure!(pass.has_rust_side(), "`departure` is only for a pass with a Rust side");
            ensure!(departure_named(name).is_some(), "the Rust pass has no departure `{name}`");
        }
        ensure!(
            self.lost.is_none() || !pass.has_rust_side(),
            "`lost` is only for a pass with no Rust side"
        );
        let lines = self.wrong.iter().chain(&self.lost).chain(&self.also);
        for pattern in self.message.iter().chain(&self.input).chain(lines) {
            pattern.regex()?;
        }
        Ok(())
    }

    pub(super) fn is_at_one_of(&self, departures: &[Step]) -> bool {
        departures.iter().any(|step| self.departure.as_deref() == Some(step.name()))
    }
}

fn departure_named(name: &str) -> Option<Step> {
    Step::all().find(|step| step.kind() == StepKind::Departure && step.name() == name)
}
