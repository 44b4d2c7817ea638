//! What can be seen of a run: from outside, and step by step.

use crate::interp::lanes::{LaneSet, Rows};
use crate::interp::program::Program;
use std::ops::Range;

/// One execution of one step.
pub(crate) struct Executed<'a> {
    pub step: usize,
    /// The lanes that it worked on.
    pub lanes: LaneSet,
    pub exec: LaneSet,
    pub operands: Rows<'a>,
    pub results: Rows<'a>,
    /// What its results were drawn from in each lane, if they were.
    pub seeds: &'a [u64],
    /// Whether clamp or omod changed a result.
    pub modified: bool,
}

pub(crate) trait Observer {
    fn executed(&mut self, program: &Program, executed: &Executed);
}

impl Observer for () {
    fn executed(&mut self, _: &Program, _: &Executed) {}
}

/// A side effect, or the choice among a block's successors.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// The canonical form of the side effect. A choice has none.
    pub key: Option<u64>,
    /// How many steps ran before the one that caused it.
    pub time: u32,
    pub step: u32,
    pub values: Range<usize>,
}

/// All that can be seen of a run from outside.
#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    pub events: Vec<Event>,
    /// The operands of the events in each lane, with zero in inactive ones.
    pub values: Vec<u64>,
    pub lanes: usize,
    /// How many events came before the path first left the way that the conditions point.
    pub unsteered: Option<usize>,
    /// Whether the path ended before the function did.
    pub is_cut_short: bool,
    /// Whether a value that lanes disagree on was copied to an SGPR. Such a state cannot happen.
    pub has_divergent_copy: bool,
}

impl Behaviour {
    pub(crate) fn values(&self, event: &Event) -> Rows<'_> {
        Rows { values: &self.values[event.values.clone()], lanes: self.lanes }
    }

    /// Puts the events in this order.
    pub(crate) fn reorder(&mut self, order: &[usize]) {
        let (events, values) = (std::mem::take(&mut self.events), std::mem::take(&mut self.values));
        for event in order.iter().map(|&it| &events[it]) {
            self.push(
                event.key,
                (event.time, event.step),
                values[event.values.clone()].iter().copied(),
            );
        }
    }

    pub(super) fn reset(&mut self, lanes: usize) {
        self.events.clear();
        self.values.clear();
        (self.lanes, self.unsteered, self.has_divergent_copy) = (lanes, None, false);
    }

    pub(super) fn push(
        &mut self,
        key: Option<u64>,
        (time, step): (u32, u32),
        values: impl IntoIterator<Item = u64>,
    ) {
        let start = self.values.len();
        self.values.extend(values);
        self.events.push(Event { key, time, step, values: start..self.values.len() });
    }
}
