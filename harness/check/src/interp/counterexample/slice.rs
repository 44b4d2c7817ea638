//! The results and the unknowns that an observed difference depends on.

use super::blame::Walker;
use super::log::{Log, Spot, Write};
use crate::interp::float::Format;
use crate::interp::machine::draw_key;
use crate::interp::program::{Action, slot};
use rustc_hash::{FxHashMap, FxHashSet};

/// A result of one side's run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reached {
    pub side: usize,
    pub write: Write,
    /// How it is read, if as a float.
    pub format: Option<Format>,
}

impl Reached {
    /// Whether it is an input register, an uninterpreted result or an undefined value.
    fn is_drawn(self, logs: &[Log; 2]) -> bool {
        let action = logs[self.side].step(self.write.entry).action;
        matches!(action, Action::Input(_) | Action::Undefine(_) | Action::Opaque(_))
    }

    /// The key under which one of its words was drawn.
    pub(super) fn key(self, logs: &[Log; 2], lane: usize, word: usize) -> u64 {
        let (log, write) = (&logs[self.side], self.write);
        let entry = log.entry(write.entry);
        let lane = if log.dest(write).vector { lane } else { entry.lanes.first() };
        draw_key(entry.seeds[lane], write.result as usize, word)
    }
}

/// In the order of the run, the input's first. With `control`, those that decided the path and
/// the active lanes are among them.
pub(super) fn slice(
    logs: &[Log; 2],
    walker: &Walker,
    observed: [Spot; 2],
    control: bool,
) -> Vec<Reached> {
    let shared: FxHashSet<u64> =
        logs[1].entries.iter().map(|entry| entry.seeds[entry.lanes.first()]).collect();
    let mut found = Vec::new();
    for (side, log) in logs.iter().enumerate() {
        // Behind a result that both sides drew alike, nothing matters.
        let is_leaf = |write: Write| match side {
            0 => {
                shared.contains(&log.entry(write.entry).seeds[log.entry(write.entry).lanes.first()])
            }
            _ => walker.is_known(write),
        };
        let mut roots = vec![(observed[side].entry, observed[side].operand)];
        if control && side == 0 {
            roots.extend(deciding_reads(log, observed[side].entry));
        }
        let mut reached: Vec<_> = reach(log, roots, is_leaf).into_iter().collect();
        reached.sort_unstable_by_key(|(write, _)| *write);
        found.extend(reached.into_iter().map(|(write, format)| Reached { side, write, format }));
    }
    found
}

/// Those of a slice that were drawn, each once.
pub(super) fn unknowns(logs: &[Log; 2], slice: &[Reached]) -> Vec<Reached> {
    let mut keys = FxHashSet::default();
    let is_new = |it: &Reached| {
        keys.insert(it.key(logs, logs[it.side].entry(it.write.entry).lanes.first(), 0))
    };
    slice.iter().copied().filter(|it| it.is_drawn(logs)).filter(is_new).collect()
}

fn deciding_reads<'a>(log: &'a Log, before: u32) -> impl Iterator<Item = (u32, usize)> + 'a {
    let decides = |&entry: &u32| {
        let step = log.step(entry);
        let sets_exec = log.program.dests(step).iter().any(|it| it.field.slots[0] == slot::EXEC_LO);
        sets_exec || matches!(step.action, Action::Branch(..))
    };
    (0..before)
        .filter(decides)
        .flat_map(|entry| (0..log.sources(entry).len()).map(move |it| (entry, it)))
}

/// The writes that these operands depend on, and the format in which each is read.
fn reach(
    log: &Log,
    roots: Vec<(u32, usize)>,
    is_leaf: impl Fn(Write) -> bool,
) -> FxHashMap<Write, Option<Format>> {
    let mut pending: Vec<_> =
        roots.into_iter().map(|(entry, operand)| (entry, operand, None)).collect();
    let mut reached = FxHashMap::default();
    while let Some((entry, operand, format)) = pending.pop() {
        let format = log.sources(entry)[operand].format().or(format);
        for write in log.producers(entry, operand) {
            if let Some(known) = reached.get_mut(&write) {
                *known = format.or(*known);
                continue;
            }
            reached.insert(write, format);
            match log.step(write.entry).action {
                action if action.is_move() => {
                    pending.push((write.entry, write.result as usize, format))
                }
                action @ Action::Opaque(_) if action.is_observed() || is_leaf(write) => {}
                _ => pending
                    .extend((0..log.sources(write.entry).len()).map(|it| (write.entry, it, None))),
            }
        }
    }
    reached
}
