//! Lines up the stores of two runs, so that a wrong one can be seen though they come in another order.

use super::machine::{Event, Machine};
use super::program::{Action, space};
use std::ops::Range;

/// How many events a store is looked for beyond.
const REACH: usize = 256;

/// Where the address in each lane is among the run's values, if the event is a plain store.
fn address_range(machine: &Machine, event: &Event) -> Option<Range<usize>> {
    let step =
        machine.program.steps.get(event.step as usize).filter(|it| it.action.is_plain_store());
    let nth = machine.program.address_position(step?)?;
    let (lanes, first) = (machine.behaviour.lanes, event.values.start);
    let range = first + nth * lanes..first + (nth + 1) * lanes;
    (event.key.is_some() && range.end <= event.values.end).then_some(range)
}

fn address<'a>(machine: &'a Machine, event: &Event) -> Option<&'a [u64]> {
    Some(&machine.behaviour.values[address_range(machine, event)?])
}

/// `loose` has the undefined bits of each of the run's values.
pub(super) fn has_undefined_address(machine: &Machine, loose: &[u64]) -> bool {
    let addresses = machine.behaviour.events.iter().filter_map(|it| address_range(machine, it));
    addresses.flatten().any(|at| loose[at] != 0)
}

fn is_barrier(machine: &Machine, event: &Event) -> bool {
    let action = event.key.and(machine.program.steps.get(event.step as usize)).map(|it| it.action);
    !matches!(action, Some(Action::Opaque(it)) if it.is_plain_store() || it.memory.writes != space::ALL)
}

/// Returns whether the output's events had to be moved. That may be a fault in itself.
pub(super) fn line_up(before: &Machine, after: &mut Machine) -> bool {
    let (old, new) = (&before.behaviour.events, &after.behaviour.events);
    if old.len() != new.len() || before.behaviour.values == after.behaviour.values {
        return false;
    }
    let mut order: Vec<Option<usize>> = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    let mut start = 0;
    for (nth, event) in old.iter().enumerate() {
        let is_counterpart = |&it: &usize| {
            let is_alike =
                new[it].key == event.key && address(after, &new[it]) == address(before, event);
            !is_taken[it] && is_alike
        };
        let near = start.max(nth.saturating_sub(REACH))..new.len().min(nth + REACH);
        let end =
            near.clone().find(|&it| is_barrier(after, &new[it])).map_or(near.end, |it| it + 1);
        order[nth] = (near.start..end).find(is_counterpart);
        order[nth].iter().for_each(|&it| is_taken[it] = true);
        if is_barrier(before, event) {
            start = nth + 1;
        }
    }
    // What is left has a wrong address, and goes with what is left on the other side.
    let mut rest = (0..new.len()).filter(|&it| !is_taken[it]);
    let order: Vec<usize> = order.into_iter().filter_map(|it| it.or_else(|| rest.next())).collect();
    let is_moved = !order.is_sorted();
    if is_moved {
        after.behaviour.reorder(&order);
    }
    is_moved
}
