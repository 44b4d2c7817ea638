//! Runs whose side effects differ in number, kind or order. That is a fault when the last store to
//! an address is lost, or an access that has to stay. Otherwise it is only a doubt.

use super::describe::{quote, text};
use super::report::{Counterexample, Site, Value};
use crate::doubt::Doubt;
use crate::interp::lanes::Rows;
use crate::interp::machine::{Event, Machine};
use crate::interp::pair::Pair;
use crate::interp::program::{Action, MicroOp, SideEffects};
use difftest_amdgpu::OperandName::{Data0, Data1, Vdata};
use difftest_mir::Function;
use rustc_hash::FxHashMap;

fn step<'a>(machine: &Machine<'a>, event: &Event) -> Option<&'a MicroOp> {
    machine.program.steps.get(event.step as usize)
}

fn is_of_kind(machine: &Machine, event: &Event, kind: SideEffects) -> bool {
    step(machine, event)
        .is_some_and(|it| matches!(it.action, Action::Opaque(it) if it.side_effects == kind))
}

fn stores(machine: &Machine, event: &Event) -> bool {
    is_of_kind(machine, event, SideEffects::Stores)
}

/// The events of one run that the other does not have, in whatever order.
fn extra<'a>(one: &'a Machine, other: &Machine) -> Vec<&'a Event> {
    let mut counts: FxHashMap<(Option<u64>, Rows), u32> = FxHashMap::default();
    for event in &other.behaviour.events {
        *counts.entry((event.key, other.behaviour.values(event))).or_default() += 1;
    }
    let is_extra = |event: &&Event| match counts.get_mut(&(event.key, one.behaviour.values(event)))
    {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    one.behaviour.events.iter().filter(is_extra).collect()
}

pub(super) fn are_reordered(pair: &Pair) -> bool {
    extra(&pair.before, &pair.after).is_empty() && extra(&pair.after, &pair.before).is_empty()
}

/// A store's operands other than its data.
fn address<'a>(machine: &'a Machine, event: &Event) -> Vec<&'a [u64]> {
    let Some((step, (_, opcode))) = step(machine, event).and_then(|it| Some((it, it.origin?)))
    else {
        return Vec::new();
    };
    let name = |position: u16| {
        opcode.desc(machine.program.release).operands().get(usize::from(position))?.name
    };
    let operands = machine.program.sources(step).iter().zip(machine.behaviour.values(event).iter());
    operands
        .filter(|(it, _)| !matches!(it.operand.and_then(name), Some(Vdata | Data0 | Data1)))
        .map(|it| it.1)
        .collect()
}

pub(super) fn explain(functions: [&Function; 2], pair: &Pair) -> Result<Counterexample, Doubt> {
    let (old, new) = (&pair.before, &pair.after);
    let (lost, added) = (extra(old, new), extra(new, old));
    let first = |side: usize, machine: &Machine, events: &[&Event]| {
        events.iter().find_map(|it| step(machine, it)).map(|step| quote(functions, side, step))
    };
    let reason = Doubt::SideEffects { lost: first(0, old, &lost), added: first(1, new, &added) };
    let has_lanes = |event: &Event| old.behaviour.values(event).values.iter().any(|&it| it != 0);
    let orders = |machine: &Machine| {
        machine
            .behaviour
            .events
            .iter()
            .filter(|it| is_of_kind(machine, it, SideEffects::Orders))
            .count()
    };
    let lost_order =
        lost.iter().find(|it| is_of_kind(old, it, SideEffects::Orders) && has_lanes(it));
    // A new instruction with no modelled semantics may be why the output takes another way.
    let acts = added.iter().any(|it| is_of_kind(new, it, SideEffects::Acts));
    let (lost_kind, lost) = match lost_order.filter(|_| !acts && orders(new) < orders(old)) {
        Some(&event) => (
            Some((SideEffects::Orders, "the count of volatile and atomic accesses so far")),
            first(0, old, &[event]),
        ),
        None => {
            let is_needed = lost
                .last()
                .is_some_and(|it| added.is_empty() && stores(old, it) && is_final(old, it));
            (
                is_needed.then_some((SideEffects::Stores, "the count of stores so far")),
                first(0, old, &lost),
            )
        }
    };
    let last = new.behaviour.events.last().and_then(|it| step(new, it));
    let (Some((kind, what)), Some((last, (inst, _)))) =
        (lost_kind, last.and_then(|it| Some((it, it.origin?))))
    else {
        return Err(reason);
    };
    let count = |machine: &Machine| {
        Value::new(
            machine.behaviour.events.iter().filter(|it| is_of_kind(machine, it, kind)).count()
                as u64,
            32,
            None,
        )
    };
    let wrong = Site { inst, text: text(functions[1], last), what: what.into() };
    let reason = Doubt::SideEffects { lost, added: None };
    let notes = vec![format!("In every lane that gets there, {reason}.")];
    Ok(Counterexample {
        inputs: Vec::new(),
        lane: None,
        wrong,
        expected: count(old),
        actual: count(new),
        notes,
    })
}

/// Whether a store wrote anything, and no other store of the run can stand for it.
fn is_final(machine: &Machine, store: &Event) -> bool {
    let own = address(machine, store);
    let others =
        machine.behaviour.events.iter().filter(|it| it.time != store.time && stores(machine, it));
    let is_elsewhere = |other: &Event| other.key == store.key && address(machine, other) != own;
    own.iter().copied().flatten().any(|&bits| bits != 0) && others.into_iter().all(is_elsewhere)
}
