//! Telling which candidate of a batch still has the finding, with few starts of llc.

use std::time::{Duration, Instant};

use anyhow::Result;
use difftest_judge::{Judge, Source};
use difftest_llc::{Answer, Failure, FailureKind, Llc};
use difftest_mir::Documents;
use difftest_results::{Blame, Outcome, Target, Verdict};
use difftest_system::process::Limits;

/// The pass takes microseconds, so an llc that is still in it after this long is stuck.
const LEAST_PATIENCE: Duration = Duration::from_millis(250);
/// How many times as long as it takes to read the function llc gets for a batch.
const SLACK: u32 = 4;
/// How much longer it gets where a hang is not what we are after, and so is rare.
const SLACK_WITHOUT_HANG: u32 = 20;
/// The share of its memory that llc gets where running out of it is the finding.
const MEMORY_SHARE: u64 = 4;

/// The position of a function that has the finding, and its outcome.
type Found = (usize, Outcome);

pub(super) struct Oracle<'a> {
    judge: &'a Judge<'a>,
    finding: &'a Outcome,
    /// It does not repeat a failure, nor show our output to llc's verifier. So it can be wrong.
    is_quick: bool,
}

impl<'a> Oracle<'a> {
    pub(super) fn thorough(judge: &'a Judge<'a>, finding: &'a Outcome) -> Oracle<'a> {
        Oracle { judge, finding, is_quick: false }
    }

    /// It is thorough all the same about a finding in our own output.
    pub(super) fn quick(judge: &'a Judge<'a>, finding: &'a Outcome) -> Oracle<'a> {
        let is_quick = matches!(finding.blame, None | Some(Blame::Llc));
        Oracle { is_quick, ..Oracle::thorough(judge, finding) }
    }

    pub(super) fn first_with_finding(&self, mir: &str, target: &Target) -> Result<Option<Found>> {
        let file = Documents::split(mir);
        if self.stops_llc() {
            return self.first_that_stops_llc(&file, target);
        }
        if !self.is_quick {
            return self.first_in_full(mir, target);
        }
        for (at, answer) in self.judge.runner(target).run(&file)?.into_iter().enumerate() {
            if let Some(outcome) = self.examine(&alone(&file, at), target, answer)? {
                return Ok(Some((at, outcome)));
            }
        }
        Ok(None)
    }

    /// Judges a file of one function in full, as a run would.
    pub(super) fn confirm(&self, mir: &str, target: &Target) -> Result<Option<Outcome>> {
        Ok(self.first_in_full(mir, target)?.map(|(_, outcome)| outcome))
    }

    fn first_in_full(&self, mir: &str, target: &Target) -> Result<Option<Found>> {
        let outcomes = self.judge.judge(Source { name: &self.finding.file, mir }, target)?;
        Ok(outcomes.into_iter().enumerate().find(|(_, it)| is_same_finding(self.finding, it)))
    }

    /// Then each function that has the finding costs a start of llc, so only the first is looked at.
    fn stops_llc(&self) -> bool {
        match self.finding.verdict {
            Verdict::Crash | Verdict::Timeout => self.finding.blame == Some(Blame::Llc),
            _ => self.finding.fails_llc_verifier(),
        }
    }

    fn first_that_stops_llc(&self, file: &Documents, target: &Target) -> Result<Option<Found>> {
        let mut left: Vec<usize> = (0..file.functions.len()).collect();
        while let Some((at, answer)) = self.judge.runner(target).first_failure(file, &left)? {
            // llc reads every function before it runs the pass on any.
            if answer.failure.as_ref().is_some_and(|it| it.kind == FailureKind::Refused) {
                left.retain(|&other| other != at);
            } else if let Some(outcome) = self.examine(&alone(file, at), target, answer)? {
                return Ok(Some((at, outcome)));
            } else {
                left.retain(|&other| other > at);
            }
        }
        Ok(None)
    }

    /// The outcome of the only function of `mir`, if it is the finding.
    fn examine(&self, mir: &str, target: &Target, answer: Answer) -> Result<Option<Outcome>> {
        let was_in_pass =
            |log: Option<&str>| log.is_some_and(|it| self.judge.pass.info.is_running_in(it));
        // On a busy machine, llc can run out of a tight limit without being stuck in the pass.
        let is_only_slow = |failure: &Failure| {
            failure.kind == FailureKind::TimedOut
                && was_in_pass(self.finding.log.as_deref())
                && !was_in_pass(Some(&failure.log))
        };
        if !self.is_quick || answer.failure.as_ref().is_some_and(is_only_slow) {
            let outcome = self.confirm(mir, target)?;
            return Ok(outcome.filter(|it| !self.is_quick || was_in_pass(it.log.as_deref())));
        }
        let source = Source { name: &self.finding.file, mir };
        Ok(self
            .judge
            .judge_answer(source, target, answer)?
            .filter(|it| is_same_finding(self.finding, it)))
    }
}

/// A listed fault must stay that fault. One that is not listed may turn out to be, once the rest of
/// the function is out of the way.
pub(super) fn is_same_finding(finding: &Outcome, outcome: &Outcome) -> bool {
    (outcome.verdict, outcome.blame) == (finding.verdict, finding.blame)
        && !outcome.flaky
        && (finding.known.is_none() || outcome.known == finding.known)
        && outcome.cause() == finding.cause()
}

fn alone(file: &Documents, at: usize) -> String {
    [file.ir.as_ref().map_or("", |ir| ir.text), file.functions[at].text].concat()
}

/// The same llc under limits so tight that a candidate which hangs it costs little.
pub(super) fn quick_llc(llc: &Llc, finding: &Outcome, mir: &str, target: &Target) -> Result<Llc> {
    let is_out_of_memory = finding.reason.as_ref().is_some_and(|it| it.contains("out of memory"));
    let mut file = Documents::split(mir);
    file.functions.retain(|function| function.name == finding.function);
    let memory =
        llc.limits.memory.map(|all| if is_out_of_memory { all / MEMORY_SHARE } else { all });
    let limits = Limits { memory, ..llc.limits };

    let started = Instant::now();
    let answers = llc.with_limits(limits).verify(&file, target)?;
    if answers.iter().any(|answer| answer.failure.is_some()) {
        return Ok(llc.clone());
    }
    let mut time = LEAST_PATIENCE.max(SLACK * started.elapsed());
    if finding.verdict != Verdict::Timeout {
        time *= SLACK_WITHOUT_HANG;
    }
    Ok(llc
        .with_limits(Limits { time: Some(limits.time.map_or(time, |it| it.min(time))), ..limits }))
}
