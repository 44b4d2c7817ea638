//! What went wrong in a run of llc.

use difftest_results::listing;

use crate::pass_info::PassInfo;

/// Why llc gave no output.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub kind: FailureKind,
    pub reason: String,
    pub verifier_errors: Vec<VerifierError>,
    /// Function names, innermost first.
    pub stack: Box<[String]>,
    pub log: String,
    /// The word of the input that llc points at.
    pub construct: Option<Box<str>>,
    /// The input is sound, and has something that this llc does not know.
    pub is_unknown_to_llc: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FailureKind {
    /// llc would not take the input, so the pass never ran.
    #[default]
    Refused,
    /// The pass ran, and what came out fails llc's verifier or is not MIR.
    Invalid,
    Crashed,
    OutOfMemory,
    TimedOut,
}

/// One error from llc's verifier.
#[derive(Clone, Debug, PartialEq)]
pub struct VerifierError {
    pub message: String,
    pub instruction: Option<String>,
}

impl VerifierError {
    /// Whether it may be the same error in another printing of the function.
    pub(crate) fn is_like(&self, other: &VerifierError) -> bool {
        let [ours, theirs] =
            [self, other].map(|it| it.instruction.as_deref().and_then(listing::opcode));
        self.message == other.message && ours == theirs
    }
}

impl Failure {
    pub fn new(kind: FailureKind, reason: impl Into<String>) -> Failure {
        Failure { kind, reason: reason.into(), ..Failure::default() }
    }

    pub(crate) fn unknown_to_llc(reason: impl Into<String>) -> Failure {
        Failure { is_unknown_to_llc: true, ..Failure::new(FailureKind::Refused, reason) }
    }

    pub(crate) fn not_run(pass: PassInfo) -> Failure {
        let name = pass.argument;
        Failure::unknown_to_llc(format!("llc's pipeline does not run {name} on SSA machine code"))
    }

    /// The parser of IR says what it expected, and not what it found.
    pub(crate) fn name_construct(&mut self) {
        if let Some(construct) = self.construct.as_deref().filter(|it| !self.reason.contains(*it)) {
            self.reason += &format!(", at `{construct}`");
        }
    }
}
