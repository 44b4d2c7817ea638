//! Telling which candidate of a batch still has the finding, with few starts of llc.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::documents::Documents;
use crate::judge::{Judge, Source};
use crate::llc::{Failure, FailureKind, Llc};
use crate::process::Limits;
use crate::report;
use crate::results::{Blame, Outcome, Side, Verdict, Verifier};
use crate::target::Target;

/// The pass takes microseconds, so an llc that is still in it after this long is stuck.
const LEAST_PATIENCE: Duration = Duration::from_millis(250);
/// How many times as long as it takes to read the function llc gets for a batch.
const SLACK: u32 = 4;
/// How much longer it gets where a hang is not what we are after, and so is rare.
const SLACK_WITHOUT_HANG: u32 = 20;
/// The share of its memory that llc gets where running out of it is the finding.
const MEMORY_SHARE: u64 = 4;

pub(super) struct Oracle<'a> {
    judge: &'a Judge<'a>,
    finding: &'a Outcome,
    cause: Option<String>,
}

impl<'a> Oracle<'a> {
    pub(super) fn new(judge: &'a Judge<'a>, finding: &'a Outcome) -> Oracle<'a> {
        Oracle { judge, finding, cause: report::cause(finding) }
    }

    /// The position of the first function of `mir` that has the finding, and its outcome.
    pub(super) fn first_with_finding(
        &self,
        mir: &str,
        target: &Target,
    ) -> Result<Option<(usize, Outcome)>> {
        if self.stops_llc() {
            return self.first_that_stops_llc(Documents::split(mir), target);
        }
        let outcomes = self.judge.judge(&self.finding.file, mir, target)?;
        Ok(outcomes.into_iter().enumerate().find(|(_, outcome)| self.is_same(outcome)))
    }

    /// Judges a file of one function in full, as a run would.
    pub(super) fn confirm(&self, mir: &str, target: &Target) -> Result<Option<Outcome>> {
        let outcomes = self.judge.judge(&self.finding.file, mir, target)?;
        Ok(outcomes.into_iter().find(|outcome| self.is_same(outcome)))
    }

    fn is_same(&self, outcome: &Outcome) -> bool {
        (outcome.verdict, outcome.blame) == (self.finding.verdict, self.finding.blame)
            && !outcome.flaky
            && report::cause(outcome) == self.cause
    }

    /// Then each function that has the finding costs a start of llc, so only the first is looked at.
    fn stops_llc(&self) -> bool {
        let mut problems = self.finding.problems.iter();
        match self.finding.verdict {
            Verdict::Crash | Verdict::Timeout => self.finding.blame == Some(Blame::Llc),
            _ => problems.any(|it| it.verifier == Verifier::Llc && it.side == Side::Llc),
        }
    }

    fn first_that_stops_llc(
        &self,
        file: Documents,
        target: &Target,
    ) -> Result<Option<(usize, Outcome)>> {
        let mut left: Vec<usize> = (0..file.functions.len()).collect();
        while let Some((at, failure)) = self.judge.llc.first_failure(&file, &left, target)? {
            let ir = file.ir.as_ref().map_or("", |ir| ir.text);
            let mir = [ir, file.functions[at].text].concat();
            // llc reads every function before it runs the pass on any.
            let has_run = failure.kind != FailureKind::Refused;
            if let Some(outcome) = self.examine(&mir, target, failure)? {
                return Ok(Some((at, outcome)));
            }
            left.retain(|&other| other > at || other < at && !has_run);
        }
        Ok(None)
    }

    /// The outcome of a function that llc failed on, if it is the finding.
    fn examine(&self, mir: &str, target: &Target, failure: Failure) -> Result<Option<Outcome>> {
        match failure.kind {
            FailureKind::Refused => Ok(None),
            // On a busy machine, llc can run out of a tight limit without being stuck.
            FailureKind::TimedOut if is_in_pass(self.finding) && !failure.log.contains(IN_PASS) => {
                self.confirm(mir, target).map(|outcome| outcome.filter(is_in_pass))
            }
            // These are too slow to repeat for every candidate. The last one is repeated.
            FailureKind::TimedOut | FailureKind::OutOfMemory => {
                let source = Source { name: &self.finding.file, mir };
                let outcomes = self.judge.judge_failure(source, target, failure)?;
                Ok(outcomes.into_iter().find(|outcome| self.is_same(outcome)))
            }
            FailureKind::Invalid | FailureKind::Crashed => self.confirm(mir, target),
        }
    }
}

const IN_PASS: &str = "Running pass 'SI Fold Operands'";

fn is_in_pass(outcome: &Outcome) -> bool {
    outcome.log.as_ref().is_some_and(|log| log.contains(IN_PASS))
}

/// The same llc under limits so tight that a candidate which hangs it costs little.
pub(super) fn hasty_llc(llc: &Llc, finding: &Outcome, mir: &str, target: &Target) -> Result<Llc> {
    let is_out_of_memory = finding.reason.as_ref().is_some_and(|it| it.contains("out of memory"));
    let mut file = Documents::split(mir);
    file.functions.retain(|function| function.name == finding.function);
    let memory =
        llc.limits.memory.map(|all| if is_out_of_memory { all / MEMORY_SHARE } else { all });
    let limits = Limits { memory, ..llc.limits };

    let started = Instant::now();
    let answers = llc.with_limits(limits).verify(&file, target)?;
    if answers.iter().any(|answer| answer.failure.is_some()) {
        return Ok(llc.with_limits(llc.limits));
    }
    let mut time = LEAST_PATIENCE.max(SLACK * started.elapsed());
    if finding.verdict != Verdict::Timeout {
        time *= SLACK_WITHOUT_HANG;
    }
    Ok(llc
        .with_limits(Limits { time: Some(limits.time.map_or(time, |it| it.min(time))), ..limits }))
}
