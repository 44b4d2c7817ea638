//! What one llc did with one function, and when two of them did the same.
//!
//! Only llc's part of a result counts: whether the Rust pass agrees is beside the point here.

use std::fmt;

use crate::{Blame, Counts, Outcome, Verdict};

/// How a point stands to the two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Older,
    Newer,
    Third,
    /// It could not be built, or could not be judged.
    Skipped,
}

#[derive(Clone)]
pub struct Behaviour {
    pub outcome: Outcome,
    /// The verdict and its cause, if llc is at fault.
    fault: Option<(Verdict, String)>,
}

impl Behaviour {
    /// An error says why the result tells nothing about the pass.
    pub fn of(outcome: &Outcome) -> Result<Behaviour, String> {
        let is_wrong = matches!(
            outcome.verdict,
            Verdict::Miscompile | Verdict::Invalid | Verdict::Crash | Verdict::Timeout
        );
        let is_llc = matches!(outcome.blame, Some(Blame::Llc | Blame::Both));
        let cause = || outcome.cause().unwrap_or_default();
        let fault = (is_wrong && is_llc).then(|| (outcome.verdict, cause()));
        if outcome.flaky {
            return Err(format!("a {} that did not repeat", outcome.verdict));
        }
        if fault.is_none() && outcome.llc_hash.is_none() {
            let reason = outcome.reason.clone().unwrap_or_else(cause);
            return Err(format!("the pass never ran: {reason}"));
        }
        Ok(Behaviour { outcome: outcome.clone(), fault })
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.fault.as_ref().map(|(verdict, _)| *verdict)
    }

    /// The same output is the same fault, though one release's verifier may word it otherwise.
    fn has_fault_of(&self, other: &Behaviour) -> bool {
        let same_output = self.outcome.llc_hash.is_some() && self.has_output_of(other);
        self.fault == other.fault || (self.verdict() == other.verdict() && same_output)
    }

    fn has_output_of(&self, other: &Behaviour) -> bool {
        self.outcome
            .has_output_of(&other.outcome)
            .unwrap_or(self.outcome.llc_hash == other.outcome.llc_hash)
    }
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.fault, self.outcome.counts) {
            (Some((verdict, cause)), _) => write!(f, "{verdict} ({cause})"),
            (None, Some(Counts { input, llc, folded })) => {
                let verb = if self.outcome.has_rust_side() { "folded" } else { "rewritten" };
                write!(f, "no fault found; {folded} of {input} instructions {verb}, {llc} left")
            }
            (None, None) => f.write_str("no fault found"),
        }
    }
}

/// How the two ends differ on one function, which is what the search follows.
pub struct EndsDiffer {
    pub older: Behaviour,
    pub newer: Behaviour,
}

impl EndsDiffer {
    pub fn between(older: Behaviour, newer: Behaviour) -> Option<EndsDiffer> {
        let change = EndsDiffer { older, newer };
        (change.is_of_fault() || !change.older.has_output_of(&change.newer)).then_some(change)
    }

    /// Whether a fault came, went or changed. If so, other changes of output are of no interest.
    pub fn is_of_fault(&self) -> bool {
        !self.older.has_fault_of(&self.newer)
    }

    /// Sorts the change that a user most likely means first: the worst fault, then any output.
    pub fn rank(&self) -> impl Ord + use<> {
        let worst = [&self.older, &self.newer].into_iter().filter_map(Behaviour::verdict).min();
        (!self.is_of_fault(), worst)
    }

    pub fn mark(&self, behaviour: &Behaviour) -> Mark {
        let is_like = |end: &Behaviour| {
            behaviour.has_fault_of(end) && (self.is_of_fault() || behaviour.has_output_of(end))
        };
        match (is_like(&self.older), is_like(&self.newer)) {
            (true, false) => Mark::Older,
            (false, true) => Mark::Newer,
            _ => Mark::Third,
        }
    }
}
