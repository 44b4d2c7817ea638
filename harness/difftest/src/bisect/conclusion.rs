//! What a bisect found, as text to paste into an LLVM issue.

use std::fmt;

use super::behaviour::{Behaviour, Change};
use super::search::Mark;
use super::walk::Found;
use crate::llc::PASS;
use crate::report::Issue;

/// One point that was tried.
pub(super) struct Step {
    pub point: String,
    pub label: String,
    pub mark: Mark,
    /// An error says why it was skipped.
    pub seen: Result<Behaviour, String>,
}

impl Step {
    pub(super) fn summary(&self) -> String {
        self.seen.as_ref().map_or_else(String::clone, Behaviour::to_string)
    }
}

pub(crate) struct Conclusion {
    pub(super) case: String,
    pub(super) input: String,
    pub(super) is_lowered: bool,
    pub(super) change: Change,
    pub(super) steps: Vec<Step>,
    pub(super) found: Found,
}

impl Conclusion {
    /// Whether it names one release or commit, and not a range.
    pub(crate) fn is_exact(&self) -> bool {
        self.found.suspects.len() == 1
    }

    fn step(&self, point: &str) -> &Step {
        self.steps.iter().find(|step| step.point == point).expect("only tried points are found")
    }

    fn after(&self) -> &Step {
        self.step(&self.found.suspects[self.found.suspects.len() - 1])
    }

    fn title(&self) -> String {
        let Change { older, newer } = &self.change;
        let (what, when) = match (self.change.is_of_fault(), older.verdict(), newer.verdict()) {
            (true, _, Some(verdict)) => (format!("{verdict} result for"), "since"),
            (true, Some(verdict), None) => (format!("{verdict} result for"), "is fixed in"),
            _ => ("the output for".to_owned(), "changed in"),
        };
        let bound = if self.is_exact() { "" } else { " or earlier" };
        let (function, label) = (&older.outcome.function, &self.after().label);
        format!("[AMDGPU] {PASS}: {what} {function} {when} {label}{bound}")
    }

    fn write_doubts(&self, issue: &mut Issue) {
        let item = |step: &Step| format!("{}: {}", step.label, step.summary());
        if !self.is_exact() {
            let lead = "Skipped steps leave a range. The change is in one of these:";
            issue.list(lead, self.found.suspects.iter().map(|point| item(self.step(point))));
        }
        let thirds = self.steps.iter().filter(|step| step.mark == Mark::Third);
        issue.list("A third behaviour, like neither end's, was seen on the way:", thirds.map(item));
        if self.found.unchanged != self.found.before {
            issue.paragraph(&format!(
                "A third behaviour leads up to the change and may hide an earlier start. The last \
                 that behaves as the older end does is {}.",
                self.step(&self.found.unchanged).label
            ));
        }
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut issue = Issue::new(&self.title());
        self.write_doubts(&mut issue);
        let lowered_by = self.is_lowered.then_some(&*self.steps[0].label);
        issue.reproducer(&self.case, &self.input, lowered_by, &self.change.older.outcome);
        for (side, step) in [("Before", self.step(&self.found.before)), ("After", self.after())] {
            if let Ok(behaviour) = &step.seen {
                issue.paragraph(&format!("{side}, with {}: {behaviour}", step.label));
                issue.llc_output(&behaviour.outcome, behaviour.verdict().is_some());
            }
        }
        let range = if self.is_exact() { "" } else { "one of " };
        write!(f, "{issue}first changed: {range}{}", self.found.suspects.join(" "))
    }
}
