//! A waterfall loop, taken as the one round in which the lane is active.
//!
//! Such a loop reads a VGPR in its first active lane, runs its body for the lanes that have the same
//! value, and goes round again for the rest. If a loop is shown to do just that, each lane sees its
//! own value in the SGPR, and the loop is straight-line code.

use super::cells::Cells;
use super::execute::Walk;
use super::memory::Memory;
use super::{Prover, Unproved};
use crate::interp::graph::{Facts, Node};
use crate::interp::program::{Action, Depends, MicroOp, Slot, When, slot};
use crate::interp::semantics::Binary;
use rustc_hash::FxHashSet;

impl Prover<'_> {
    /// `steps` begin with one round, which ends at `branch`.
    pub(super) fn waterfall(&mut self, walk: &mut Walk, steps: &[usize], branch: usize) {
        let Some(end) = steps.iter().position(|&it| it == branch) else {
            return self.fail(Unproved::ControlFlow.into());
        };
        let (steps, rest) = steps.split_at(end);
        let (side, program) = (walk.side, &self.programs[walk.side]);
        let narrows = |&it: &usize| {
            program.dests(&program.steps[it]).iter().any(|it| is_exec(it.field.slots[0]))
        };
        // The last write of exec leaves the lanes for the next round.
        let last = steps.iter().rposition(narrows).unwrap_or(0);
        let head = &steps[..steps[..last].iter().rposition(narrows).map_or(0, |it| it + 1)];
        let (remaining, carried) = self.carried_between_rounds(walk, steps);
        let writes_vgpr =
            |&it: &usize| program.dests(&program.steps[it]).iter().any(|it| it.vector);
        if steps[last..].iter().any(writes_vgpr)
            || !(self.stays_in_lane(side, steps, head.len())
                && self.takes_equal_lanes(walk, steps, head.len(), &remaining, &carried))
        {
            self.fail(Unproved::ControlFlow.into());
        }
        for (nth, &index) in steps.iter().enumerate() {
            match is_pick(&program.steps[index]) && nth < head.len() {
                true => _ = self.pick(walk, index, None),
                false => self.execute(walk, index),
            }
        }
        // After the loop an SGPR has the last round's value, and not the lane's own.
        let dests = steps.iter().flat_map(|&it| program.dests(&program.steps[it]));
        for &slot in dests.filter(|it| !it.vector).flat_map(|it| it.field.used_slots()) {
            if !is_exec(slot) && !carried.contains(&slot) {
                let last = self.stranger(side, slot);
                self.set_word(side, walk.cells, slot, last);
            }
        }
        rest.iter().for_each(|&index| self.execute(walk, index));
    }

    fn stranger(&mut self, side: usize, slot: Slot) -> Node {
        self.graph.unknown(u64::from(slot) << 32 | (side as u64) << 16, &[], Facts::unsigned(32))
    }

    /// Runs a read of the first lane as if it gave `value`, or else each lane's own. Returns that.
    fn pick(&mut self, walk: &mut Walk, index: usize, value: Option<Node>) -> Node {
        let program = &self.programs[walk.side];
        let step = &program.steps[index];
        let own = self.read(walk.side, walk.cells, program.sources(step)[0].field, walk.exec);
        self.write(walk.side, walk.cells, &program.dests(step)[0], value.unwrap_or(own), Node::ONE);
        own
    }

    /// The slots that a round reads before it writes them: those that begin as a word of exec, each
    /// with that word's slot, and the others.
    fn carried_between_rounds(
        &mut self,
        walk: &Walk,
        steps: &[usize],
    ) -> (Vec<[Slot; 2]>, Vec<Slot>) {
        let (side, program) = (walk.side, &self.programs[walk.side]);
        let written_by = |index: usize| {
            program.dests(&program.steps[index]).iter().flat_map(|it| it.field.used_slots())
        };
        let mut unwritten: FxHashSet<Slot> =
            steps.iter().flat_map(|&it| written_by(it)).copied().collect();
        unwritten.retain(|&slot| !is_exec(slot));
        let mut carried = Vec::new();
        for &index in steps {
            let sources = program.sources(&program.steps[index]).iter();
            carried.extend(
                sources.flat_map(|it| it.field.used_slots()).filter(|it| unwritten.contains(it)),
            );
            written_by(index).for_each(|it| _ = unwritten.remove(it));
        }
        let mut remaining = Vec::new();
        carried.retain(|&own| {
            if self.slots[side].is_vector[own as usize] {
                return true;
            }
            let mut word = |slot| self.word(side, walk.cells, slot, Node::ONE);
            let half = [slot::EXEC_LO, slot::EXEC_HI].into_iter().find(|&it| word(it) == word(own));
            remaining.extend(half.map(|half| [own, half]));
            half.is_none()
        });
        (remaining, carried)
    }

    /// Whether, past its head, a round depends on no other lane.
    fn stays_in_lane(&self, side: usize, steps: &[usize], head: usize) -> bool {
        steps.iter().enumerate().all(|(nth, &index)| {
            let step = &self.programs[side].steps[index];
            match step.action {
                Action::ReadLane => nth < head && is_pick(step),
                Action::Opaque(it) => nth >= head && it.depends != Depends::OtherLanes,
                Action::Compute(_) | Action::Undefine(_) | Action::Branch(When::Always, _) => true,
                action => action.is_move(),
            }
        })
    }

    /// Whether, in any round, the head leaves just the lanes that have the first one's values, and
    /// the end just the rest. `remaining` must follow exec, and `carried` stay as they are in those.
    fn takes_equal_lanes(
        &mut self,
        walk: &Walk,
        steps: &[usize],
        head: usize,
        remaining: &[[Slot; 2]],
        carried: &[Slot],
    ) -> bool {
        let (side, program) = (walk.side, &self.programs[walk.side]);
        let is_left = self.graph.unknown(8, &[], Facts { varies: true, ..Facts::unsigned(1) });
        let entered = self.graph.both(walk.exec, is_left);
        let kept = [
            self.names[side].len(),
            self.made[side].len(),
            self.effects[side].len(),
            self.loads[side].len(),
        ];
        let (cells, memory) =
            (&mut walk.cells.clone(), Memory::new(Default::default(), walk.segment));
        let trial = &mut Walk { cells, memory, exec: entered, ..*walk };
        self.set_exec(side, trial.cells, entered);
        for &[own, half] in remaining {
            let word = self.word(side, trial.cells, half, Node::ONE);
            self.set_word(side, trial.cells, own, word);
        }
        let (mut agrees, mut taken) = (entered, Node::ZERO);
        for (nth, &index) in steps.iter().enumerate() {
            let step = &program.steps[index];
            if is_pick(step) {
                let first = self.stranger(side, program.dests(step)[0].field.slots[0]);
                let own = self.pick(trial, index, Some(first));
                let is_same = self.graph.binary(Binary::Equal, own, first);
                agrees = self.graph.both(agrees, is_same);
            } else {
                self.execute(trial, index);
            }
            if nth + 1 == head {
                taken = trial.exec;
            }
        }
        self.names[side].truncate(kept[0]);
        self.made[side].truncate(kept[1]);
        self.effects[side].truncate(kept[2]);
        self.loads[side].truncate(kept[3]);
        let rest = self.graph.without(entered, agrees);
        let mut word = |cells: &Cells, slot: Slot| self.word(side, cells, slot, rest);
        remaining.iter().all(|&[own, half]| word(trial.cells, own) == word(trial.cells, half))
            && carried.iter().all(|&it| word(trial.cells, it) == word(walk.cells, it))
            && (taken, trial.exec) == (agrees, rest)
    }
}

fn is_pick(step: &MicroOp) -> bool {
    matches!(step.action, Action::ReadLane) && step.sources.len() == 1
}

fn is_exec(slot: Slot) -> bool {
    matches!(slot, slot::EXEC_LO | slot::EXEC_HI)
}
