//! A record of what decided a run of the pass.

use crate::steps::Step;
use std::cell::Cell;

/// The steps that were taken at least once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace([Cell<u128>; 3]);

impl Trace {
    /// Each step once, in the order of [`Step::all`].
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        Step::all().filter(|step| self.0[step.kind as usize].get() >> step.number & 1 != 0)
    }

    pub(crate) fn note(&self, step: Step) {
        self.0[step.kind as usize].update(|taken| taken | 1 << step.number);
    }
}
