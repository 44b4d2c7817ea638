//! Which of llc's faults a run repeats. A normal run repeats none.

use crate::steps::{Departure, Step};
use crate::trace::Trace;
use std::cell::Cell;

pub(crate) struct Replayer<'a> {
    trace: &'a Trace,
    faults: &'a [Step],
    is_faithful: Cell<bool>,
}

impl<'a> Replayer<'a> {
    pub(crate) fn new(trace: &'a Trace, faults: &'a [Step]) -> Self {
        Self { trace, faults, is_faithful: Cell::new(true) }
    }

    pub(crate) fn is_faithful(&self) -> bool {
        self.is_faithful.get()
    }

    /// Notes that llc goes wrong here, and says whether this run is to do the same.
    pub(super) fn repeats(&self, fault: Departure) -> bool {
        self.trace.note(fault.into());
        self.faults.contains(&fault.into())
    }

    pub(crate) fn depart(&self, fault: Departure) -> Option<()> {
        self.repeats(fault).then_some(())
    }

    pub(crate) fn llc_dies(&self, fault: Departure) {
        if self.repeats(fault) {
            self.is_faithful.set(false);
        }
    }
}
