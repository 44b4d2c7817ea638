//! What each column of a function's page is, and whether it is the wrong one.

use difftest_results::{Blame, Outcome, Run, Side, Status, Text, Verdict};
use difftest_system::plain;

use crate::wording;

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Input,
    Before,
    Llc,
    Rust,
}

pub(super) struct Heading {
    pub name: String,
    pub about: &'static str,
    pub is_wrong: bool,
    /// The whole text, to be copied.
    pub text: String,
}

impl Role {
    pub(super) fn of(side: Side) -> Self {
        match side {
            Side::Input => Self::Input,
            Side::Llc => Self::Llc,
            Side::Rust => Self::Rust,
        }
    }

    pub(super) fn is_wrong(self, outcome: &Outcome) -> bool {
        match self {
            Self::Input => false,
            Self::Llc => matches!(outcome.blame, Some(Blame::Llc | Blame::Both)),
            Self::Rust => matches!(outcome.blame, Some(Blame::Rust | Blame::Both)),
            Self::Before => outcome.change.as_ref().is_some_and(|change| {
                change.status == Status::Fixed
                    && matches!(change.verdict_before, Some(Verdict::Miscompile | Verdict::Invalid))
            }),
        }
    }

    pub(super) fn heading(self, text: &Text, outcome: &Outcome, run: &Run) -> Heading {
        let other = run.comparison.as_ref().and_then(|other| other.llc.as_ref());
        let (name, about) = match self {
            Self::Input => ("Input".to_owned(), "before the pass"),
            Self::Before => {
                let llc = other.map_or("llc".to_owned(), wording::llc);
                (format!("Baseline: {llc}"), "the output to compare with")
            }
            Self::Llc => (
                run.llc.as_ref().map_or("Output".to_owned(), wording::llc),
                "the output under test",
            ),
            Self::Rust => ("Rust".to_owned(), "difftest's own version of the pass"),
        };
        let text = text.raw.lines().map(|line| plain::escaped(line) + "\n").collect();
        Heading { name, about, is_wrong: self.is_wrong(outcome), text }
    }
}
