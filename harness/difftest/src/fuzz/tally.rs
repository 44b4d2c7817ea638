//! What a search has done, in numbers and in words.

use std::collections::BTreeMap;
use std::fmt::Write;

use difftest_fold::{Step, StepKind};
use difftest_judge::Pass;
use difftest_results::{Blame, Outcome, Verdict};
use difftest_system::plain;

use super::findings::Finding;
use super::steering::Steering;

pub(super) const TABLE_HEADER: &str = "kind\tname\tfunctions\tdescription\n";

#[derive(Default)]
pub(super) struct Tally {
    pub verdicts: BTreeMap<Verdict, u64>,
    pub mutants: u64,
    /// Changes that were proved, and then put to trials.
    pub proofs: u64,
    /// Functions on which the sides differ, and a listed fault accounts for it.
    known: u64,
    /// The others on which they differ, and how many of all are blamed on the Rust pass.
    unknown: u64,
    ours: u64,
    /// Time-outs that did not come again. On a busy machine these say nothing about llc.
    pub slow: u64,
    /// Why llc refused functions, and how many for each reason.
    pub refusals: BTreeMap<String, u64>,
}

impl Tally {
    pub(super) fn functions(&self) -> u64 {
        self.verdicts.values().sum()
    }

    pub(super) fn count_difference(&mut self, outcome: &Outcome) {
        *if outcome.known.is_some() { &mut self.known } else { &mut self.unknown } += 1;
        self.ours += u64::from(matches!(outcome.blame, Some(Blame::Rust | Blame::Both)));
    }

    pub(super) fn refusal_of_all(&self) -> Option<&str> {
        let is_all = self.verdicts.keys().all(|&verdict| verdict == Verdict::Rejected);
        self.refusals.iter().filter(|_| is_all).max_by_key(|(_, count)| **count).map(|it| &**it.0)
    }

    pub(super) fn counts(&self) -> Vec<String> {
        let counts: Vec<String> = self
            .verdicts
            .iter()
            .rev()
            .map(|(verdict, count)| format!("{count} {verdict}"))
            .collect();
        let mut sentences = vec![format!(
            "Judged {} functions, {} of them mutants: {}. The results are one reduced case for each cause.",
            self.functions(),
            self.mutants,
            if counts.is_empty() { "none".to_owned() } else { counts.join(", ") }
        )];
        if self.known + self.unknown > 0 {
            sentences.push(format!(
                "Of the {} that do not match, {} are traced to a listed fault, and {} blamed on the Rust pass.",
                self.known + self.unknown,
                self.known,
                self.ours
            ));
        }
        if self.proofs > 0 {
            sentences.push(format!("{} proofs were also put to trials.", self.proofs));
        }
        if self.slow > 0 {
            sentences.push(format!(
                "{} ran out of time once and not again, and are left out.",
                self.slow
            ));
        }
        if let Some((reason, count)) = self.refusals.iter().max_by_key(|(_, count)| **count) {
            sentences.push(format!(
                "The commonest reason for a rejection ({count}): {}",
                plain::line(reason)
            ));
        }
        sentences
    }
}

pub(super) fn missed_steps(pass: &Pass, steering: &Steering) -> String {
    let missed: Vec<&str> =
        pass.steps().filter(|&step| steering.count(step) == 0).map(Step::name).collect();
    match missed.as_slice() {
        [] => "Reached every rule, guard and departure of the Rust pass.".to_owned(),
        _ => format!("Reached {}. Never reached: {}.", reach(pass, steering), missed.join(", ")),
    }
}

pub(super) fn reach(pass: &Pass, steering: &Steering) -> String {
    let reached = pass.steps().filter(|&step| steering.count(step) > 0).count();
    format!("{reached} of {} steps", pass.steps().count())
}

/// How many functions took each step.
pub(super) fn step_rows(pass: &Pass, steering: &Steering) -> String {
    let mut table = String::new();
    for step in pass.steps() {
        let kind = match step.kind() {
            StepKind::Rule => "rule",
            StepKind::Guard => "guard",
            StepKind::Departure => "departure",
        };
        let _ = writeln!(
            table,
            "{kind}\t{}\t{}\t{}",
            step.name(),
            steering.count(step),
            step.description()
        );
    }
    table
}

pub(super) fn rows<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let mut table = String::new();
    for finding in findings {
        let name = finding.outcome.file.rsplit('/').next().unwrap_or_default();
        let cause = finding.outcome.cause().unwrap_or_default();
        let _ = writeln!(table, "finding\t{name}\t{}\t{}", finding.count, plain::line(&cause));
    }
    table
}
