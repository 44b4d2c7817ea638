//! What the checks found, for one output and for a whole function.

use difftest_llc::{Failure, FailureKind};
use difftest_results::{Checked, Counterexample, Problem, Side, Verdict, Verifier};

use crate::reader::Unreadable;
use crate::reason::Reason;

#[derive(Debug, Default)]
pub(crate) struct Checks {
    /// Or what kept the function from being checked at all: `rejected` or `unsupported`.
    pub llc: CheckResult,
    pub rust: Option<CheckResult>,
    pub sides_agree: bool,
    /// What llc's output names that no tables have.
    pub unknown: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CheckResult {
    /// What the side did wrong, if that is certain.
    pub fault: Option<Verdict>,
    /// Why it is at fault or, without a fault, why it cannot be called right.
    pub reason: Option<Reason>,
    /// A trial showed a difference, though not one that proves a fault.
    pub is_suspect: bool,
    /// The input is sound, and was refused for something that this llc does not know.
    pub is_unknown_to_llc: bool,
    pub checked: Checked,
    /// None if the interpreter did not run. An error says why it is not proved.
    pub proof: Option<Result<(), String>>,
    pub queries: Vec<String>,
    /// The output equals the input, so `checked` is full only for want of anything to check.
    pub is_unchanged: bool,
    pub problems: Vec<Problem>,
    pub counterexample: Option<Box<Counterexample>>,
    pub stack: Vec<String>,
    pub log: Option<String>,
}

impl Checks {
    pub(crate) fn of_llc(llc: CheckResult) -> Checks {
        Checks { llc, ..Checks::default() }
    }

    pub(crate) fn panicked(message: String) -> Checks {
        let rust = Some(CheckResult::faulty(Verdict::Crash, Reason::Quoted(message)));
        Checks { rust, ..Checks::default() }
    }

    /// Adds what llc says went wrong in its own run.
    pub(crate) fn with_failure(self, failure: Option<&Failure>) -> Checks {
        let Some(failure) = failure.filter(|_| self.llc.fault != Some(Verdict::Rejected)) else {
            return self;
        };
        let llc = CheckResult::failed(failure, Side::Llc).before(self.llc);
        // llc's verifier has then seen our text too.
        let rust = if self.sides_agree { Some(llc.shared_with(Side::Rust)) } else { self.rust };
        Checks { llc, rust, ..self }
    }
}

impl CheckResult {
    pub(crate) fn unchanged() -> Self {
        Self { checked: Checked::Full, is_unchanged: true, ..Self::default() }
    }

    pub(crate) fn doubtful(reason: Reason) -> Self {
        Self { reason: Some(reason), ..Self::default() }
    }

    pub(crate) fn faulty(verdict: Verdict, reason: Reason) -> Self {
        Self { fault: Some(verdict), ..Self::doubtful(reason) }
    }

    pub(crate) fn unreadable(
        verdict: Verdict,
        error: Unreadable,
        as_reason: fn(String) -> Reason,
    ) -> Self {
        Self { log: error.log, ..Self::faulty(verdict, as_reason(error.message)) }
    }

    /// What llc said about `side`.
    pub(crate) fn failed(failure: &Failure, side: Side) -> Self {
        let verdict = match failure.kind {
            FailureKind::Refused if side == Side::Input => Verdict::Rejected,
            FailureKind::Refused | FailureKind::Invalid => Verdict::Invalid,
            FailureKind::Crashed | FailureKind::OutOfMemory => Verdict::Crash,
            FailureKind::TimedOut => Verdict::Timeout,
        };
        let problems = failure.verifier_errors.iter().map(|error| Problem {
            side,
            verifier: Verifier::Llc,
            message: error.message.clone(),
            instruction: error.instruction.clone(),
        });
        Self {
            is_unknown_to_llc: failure.is_unknown_to_llc,
            problems: problems.collect(),
            stack: failure.stack.to_vec(),
            log: Some(failure.log.clone()).filter(|log| !log.is_empty()),
            ..Self::faulty(verdict, Reason::Quoted(failure.reason.clone()))
        }
    }

    /// The same result for another side that printed the same text.
    pub(crate) fn shared_with(&self, side: Side) -> Self {
        let mut shared = self.clone();
        shared.problems.iter_mut().for_each(|problem| problem.side = side);
        shared.counterexample.iter_mut().for_each(|example| example.side = side);
        shared
    }

    /// Puts llc's own word on an output before what our checks found in it.
    pub(crate) fn before(self, ours: Self) -> Self {
        Self { checked: ours.checked, problems: [self.problems, ours.problems].concat(), ..self }
    }
}
