//! A record of what decided a run of the pass.

use crate::steps::Step;
use std::cell::Cell;

/// The steps that were taken at least once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    taken: [Cell<u128>; 3],
    pub(crate) ran_out_of_budget: bool,
}

impl Trace {
    /// Each step once, in the order of [`Step::all`].
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        Step::all().filter(|step| self.taken[step.kind as usize].get() >> step.number & 1 != 0)
    }

    /// Whether the pass gave up, after far more work than a function of this size should take.
    /// The function is then sound, but only partly folded.
    pub fn ran_out_of_budget(&self) -> bool {
        self.ran_out_of_budget
    }

    pub(crate) fn note(&self, step: Step) {
        self.taken[step.kind as usize].update(|taken| taken | 1 << step.number);
    }
}
