//! When two findings of a search are the same.
//!
//! A report groups by symptom, which for a miscompile names an opcode. Random functions show one
//! fault through hundreds of opcodes, so here the departures of the Rust pass come first: they name
//! the condition under which llc goes wrong.

use difftest_fold::Step;
use xxhash_rust::xxh3::xxh3_64;

use super::specimen::Specimen;
use crate::report;
use crate::results::{Blame, Outcome, Verdict};

const MAX_SLUG: usize = 60;

/// Ordered by how much is known about it, most first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Listed(String),
    Departures(Verdict, Vec<Step>),
    Symptom(Verdict, Option<Blame>, String),
}

impl Cause {
    pub(super) fn of(outcome: &Outcome, specimen: &Specimen) -> Cause {
        let is_ours = matches!(outcome.blame, Some(Blame::Rust | Blame::Both));
        match &outcome.known {
            Some(id) => Cause::Listed(id.clone()),
            None if specimen.is_suspect() && !is_ours => {
                Cause::Departures(outcome.verdict, specimen.departures().collect())
            }
            None => Cause::Symptom(
                outcome.verdict,
                outcome.blame,
                report::cause(outcome).unwrap_or_default(),
            ),
        }
    }

    /// Differs between causes, and is the same in every run.
    pub(super) fn file_name(&self) -> String {
        let text = match self {
            Cause::Listed(id) => format!("known {id}"),
            Cause::Departures(verdict, steps) => format!("{verdict} {}", names(steps)),
            Cause::Symptom(verdict, _, symptom) => format!("{verdict} {symptom}"),
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let mut slug = words.collect::<Vec<_>>().join("-").to_lowercase();
        slug.truncate(MAX_SLUG);
        let hash = xxh3_64(format!("{self:?}").as_bytes()) >> 40;
        format!("{}-{hash:06x}.mir", slug.trim_end_matches('-'))
    }

    /// What the report is to group this finding by, if its own symptom would not do.
    pub(super) fn for_report(&self, outcome: &Outcome) -> Option<String> {
        let Cause::Departures(_, steps) = self else { return None };
        Some(format!("{}, at the departure {}", report::cause(outcome)?, names(steps)))
    }
}

fn names(steps: &[Step]) -> String {
    steps.iter().map(|step| step.name()).collect::<Vec<_>>().join(" and ")
}
