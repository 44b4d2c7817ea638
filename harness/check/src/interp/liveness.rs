//! Which steps can affect what is observed. Any write of a slot counts for any read of it.

use super::program::{Action, Home, Program, Slot, indices, slot};

pub(crate) fn live_steps(program: &Program) -> Vec<bool> {
    let mut writers: Vec<(Slot, usize)> = Vec::with_capacity(program.dests.len());
    for (index, step) in program.steps.iter().enumerate() {
        let slots = program.dests(step).iter().flat_map(|dest| dest.field.used_slots());
        writers.extend(slots.map(|&slot| (slot, index)));
    }
    writers.sort_unstable();

    let is_root = |action: &Action| action.is_observed() || matches!(action, Action::Branch(..));
    let mut live: Vec<bool> = program.steps.iter().map(|step| is_root(&step.action)).collect();
    let read_by = |index: usize| {
        let sources = program.sources(&program.steps[index]).iter();
        sources.flat_map(|source| source.field.used_slots()).copied()
    };
    let roots = (0..live.len()).filter(|&index| live[index]);
    let mut pending: Vec<Slot> = roots.flat_map(read_by).chain([slot::EXEC_LO]).collect();
    let mut is_needed = vec![false; program.homes.len()];
    while let Some(slot) = pending.pop() {
        if std::mem::replace(&mut is_needed[slot as usize], true) {
            continue;
        }
        let from = &writers[writers.partition_point(|writer| writer.0 < slot)..];
        for &(_, index) in from.iter().take_while(|writer| writer.0 == slot) {
            if !std::mem::replace(&mut live[index], true) {
                pending.extend(read_by(index));
            }
        }
    }
    live
}

/// For each destination, whether anything reads it. Of a physical register, only the reads that
/// follow in the same block count.
pub(crate) fn read_dests(program: &Program) -> Vec<bool> {
    let mut is_read = vec![false; program.homes.len()];
    let slots = program.sources.iter().flat_map(|source| source.field.used_slots());
    slots.for_each(|&slot| is_read[slot as usize] = true);
    let mut next_reader = vec![u32::MAX; program.homes.len()];
    let mut read = vec![false; program.dests.len()];
    for step in program.steps.iter().rev() {
        for index in indices(&step.dests) {
            let slot = program.dests[index].field.slots[0] as usize;
            let is_physical = matches!(program.homes[slot], Home::Physical(_));
            read[index] = if is_physical { next_reader[slot] == step.block } else { is_read[slot] };
        }
        for &slot in program.sources(step).iter().flat_map(|it| it.field.used_slots()) {
            next_reader[slot as usize] = step.block;
        }
    }
    read
}
