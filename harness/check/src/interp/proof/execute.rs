//! From a step's operands to its results, as nodes.

use super::cells::{Cells, Content};
use super::memory::Memory;
use super::{Origin, Prover};
use crate::interp::annotations::Named;
use crate::interp::bits::{mix, mix_all};
use crate::interp::dpp::Dpp;
use crate::interp::graph::{Facts, Kind, Node, Operands};
use crate::interp::program::{
    Action, Dest, Field, MicroOp, Reach, Role, View, When, indices, slot,
};
use crate::interp::semantics::{Binary, Op, Operation};
use smallvec::smallvec;

/// One side's way through one segment.
pub(super) struct Walk<'a> {
    pub side: usize,
    pub segment: u32,
    pub cells: &'a mut Cells,
    pub memory: Memory,
    pub exec: Node,
    pub possible: Node,
    /// How many side effects that keep their order have run.
    pub ordinal: u64,
}

pub(super) fn name_of(identity: u64, operands: &[Node]) -> u64 {
    operands.iter().fold(identity, |name, it| mix(name, it.0.into()))
}

impl Prover<'_> {
    pub(super) fn execute(&mut self, walk: &mut Walk, index: usize) {
        let (side, program) = (walk.side, &self.programs[walk.side]);
        let step = &program.steps[index];
        let lanes = if step.reach == Reach::WholeWave { Node::ONE } else { walk.exec };
        let dests = program.dests(step);
        if matches!(step.action, Action::Branch(..))
            || lanes == Node::ONE && self.copy_cells(walk, index)
        {
            return;
        }
        let mut operands = self.operands(walk, step, lanes);
        let (mut name, mut results): (u64, Operands) = match step.action {
            Action::Move | Action::Incoming(_) | Action::Join | Action::Branch(..) => {
                (0, operands.clone())
            }
            Action::Uniform => (0, self.uniform(walk, &operands)),
            Action::Input(key) => {
                (0, self.drawn(walk, index, key, &[], dests[0].vector.into(), lanes))
            }
            Action::Undefine(key) => (0, self.undefined(key, dests)),
            Action::Compute(operation) => self.compute(walk, step, operation, &mut operands, lanes),
            Action::Opaque(opaque) => self.opaque(walk, index, opaque, &mut operands, lanes),
            action => (
                name_of(action.identity(), &operands),
                self.across_lanes(walk, step, &operands, lanes),
            ),
        };
        if !step.action.is_move() {
            self.finish(walk, step, &mut results);
        }
        let value = results.first().map_or(0, |it| it.0.into());
        if program.writes_mode(step) {
            walk.ordinal += 1;
            name = mix_all([walk.segment.into(), walk.ordinal]);
        }
        self.names[side].push(Named {
            step: index,
            name: if name == 0 { value } else { name },
            value,
        });
        let can_cancel =
            matches!(step.action, Action::Compute(it) if !matches!(it.op, Op::Select | Op::Blend));
        if can_cancel
            && operands.iter().filter(|&&it| self.graph.facts(it).is_undefined).count() > 1
        {
            self.mixers_of_undefined[side].push((name, index));
        }
        for (nth, (dest, &result)) in dests.iter().zip(&results).enumerate() {
            self.made[side].push((step.dests.start + nth as u32, index as u32, result));
            self.write(side, walk.cells, dest, result, lanes);
        }
        if dests.iter().any(|it| matches!(it.field.slots[0], slot::EXEC_LO | slot::EXEC_HI)) {
            walk.exec = self.exec(side, walk.cells);
        }
    }

    fn operands(&mut self, walk: &Walk, step: &MicroOp, lanes: Node) -> Operands {
        let sources = self.programs[walk.side].sources(step).iter();
        let operand = |source: &crate::interp::program::Source| {
            let raw = self.read(walk.side, walk.cells, source.field, lanes);
            if source.view != View::LaneBit {
                return self.graph.modified(source, raw);
            }
            let bit = self.graph.lane_bit(raw);
            let possible = self.graph.both(lanes, walk.possible);
            self.graph.given(bit, possible)
        };
        sources.map(operand).collect()
    }

    /// A move of whole VGPRs in all lanes, as a PHI is. What the active lanes have is settled now,
    /// so that a read under any narrower exec gives the same node.
    fn copy_cells(&mut self, walk: &mut Walk, index: usize) -> bool {
        let (side, program) = (walk.side, &self.programs[walk.side]);
        let step = &program.steps[index];
        let moves = || program.sources(step).iter().zip(program.dests(step));
        let is_whole = |it: Field| it.bits == 32 && it.shift == 0 && !it.undef;
        let is_copied = step.action.is_move()
            && moves().all(|(from, to)| {
                let is_vector =
                    self.slots[side].is_vector[from.field.slots[0] as usize] && to.vector;
                // The PHI of a 16-bit register has an undefined half on both sides.
                let fills = is_whole(to.field) || matches!(step.action, Action::Join);
                is_vector && from.is_plain() && is_whole(from.field) && fills
            });
        if !is_copied {
            return false;
        }
        let cells: Vec<_> =
            moves().map(|it| self.cell_of(side, walk.cells, it.0.field.slots[0])).collect();
        for (place, ((_, to), cell)) in step.dests.clone().zip(moves().zip(cells)) {
            let active = self.resolve(cell, walk.exec);
            let active = self.settle(side, active);
            self.made[side].push((place, index as u32, active));
            // Narrower lanes may leave out those in which it is undefined.
            let cell = if self.graph.facts(active).is_undefined {
                cell
            } else {
                let active = self.cell(Content::Value(active));
                self.cell(Content::Choice(walk.exec, active, cell))
            };
            self.set_cell(side, walk.cells, to.field.slots[0], cell);
        }
        self.names[side].push(Named { step: index, name: 0, value: 0 });
        true
    }

    fn finish(&mut self, walk: &Walk, step: &MicroOp, results: &mut [Node]) {
        let program = &self.programs[walk.side];
        for ((dest, result), place) in
            program.dests(step).iter().zip(results).zip(indices(&step.dests))
        {
            if let Some(format) = dest.format() {
                let mode = self.word(walk.side, walk.cells, slot::MODE, Node::ONE);
                *result = self.graph.finished(step.finish, format, *result, mode);
            }
            let is_flag = matches!(dest.role, Role::Flag | Role::LaneMask);
            if self.sweep.is_some() && (self.is_read[walk.side][place] || !is_flag) {
                let [low, high] = [0, 32].map(|offset| {
                    let word = self.graph.field(*result, offset, 32);
                    self.settle(walk.side, word)
                });
                *result = self.graph.join(high, low, 32);
            }
        }
    }

    fn uniform(&mut self, walk: &Walk, operands: &[Node]) -> Operands {
        if walk.side == 0 {
            operands.iter().for_each(|&it| self.graph.assume_uniform(it));
        }
        operands.iter().map(|&it| self.in_lane(it, walk.exec, None)).collect()
    }

    /// The value in one lane, or else in the first that is active.
    pub(super) fn in_lane(&mut self, value: Node, exec: Node, lane: Option<Node>) -> Node {
        let facts = self.graph.facts(value);
        if !facts.varies {
            return value;
        }
        let operands: Operands = [value, exec].into_iter().chain(lane).collect();
        let read = self.graph.unknown(
            5,
            &operands,
            Facts { crosses_lanes: true, ..Facts::unsigned(facts.width) },
        );
        self.in_one_lane.insert(read, value);
        read
    }

    fn undefined(&mut self, key: u64, dests: &[Dest]) -> Operands {
        let word = |(nth, dest): (u64, &Dest)| {
            let word = self.graph.unknown(
                mix(key, nth),
                &[],
                Facts { varies: dest.vector, ..Facts::unsigned(32) },
            );
            self.implicit_defs.insert(word);
            word
        };
        (0..).zip(dests).map(word).collect()
    }

    /// An unknown for each result of a step.
    pub(super) fn drawn(
        &mut self,
        walk: &Walk,
        index: usize,
        key: u64,
        operands: &[Node],
        facts: Facts,
        lanes: Node,
    ) -> Operands {
        let program = &self.programs[walk.side];
        let result = |(result, dest): (usize, &Dest)| {
            let is_bit = !matches!(dest.role, Role::Bits | Role::Float(_));
            let width = if is_bit { 1 } else { dest.field.bits };
            let node =
                self.graph.unknown(mix(key, result as u64), operands, Facts { width, ..facts });
            self.origins.push((node, Origin { side: walk.side, step: index, result }));
            match dest.role {
                Role::LaneMask | Role::LaneBits => self.mask_of(lanes, node),
                _ if dest.vector => node,
                _ => self.in_lane(node, lanes, None),
            }
        };
        program.dests(&program.steps[index]).iter().enumerate().map(result).collect()
    }

    fn mask_of(&mut self, lanes: Node, bit: Node) -> Node {
        let set = self.graph.both(lanes, bit);
        self.graph.mask(set)
    }

    fn compute(
        &mut self,
        walk: &Walk,
        step: &MicroOp,
        mut operation: Operation,
        operands: &mut Operands,
        lanes: Node,
    ) -> (u64, Operands) {
        let (side, program) = (walk.side, &self.programs[walk.side]);
        if program.sources(step).last().is_some_and(|it| it.view == View::Mode) {
            operands.pop();
        }
        let mut dests = program.dests(step).iter().zip(indices(&step.dests));
        let uses_flag =
            dests.any(|(dest, place)| dest.role == Role::Flag && self.is_read[side][place]);
        if let (Some(swapped), [a, b, ..]) = (operation.swapped(), operands.as_slice())
            && !(uses_flag && operation.flag_tells_order())
            && (self.graph.value(*a).is_some(), a) > (self.graph.value(*b).is_some(), b)
        {
            operation = swapped;
            operands.swap(0, 1);
        }
        let mut arguments = [Node::ZERO; 5];
        arguments[..operands.len()].copy_from_slice(operands);
        if operation.depends_on_mode() {
            arguments[4] = self.word(side, walk.cells, slot::MODE, Node::ONE);
        }
        let graph = &mut self.graph;
        let [value, flag] = *self
            .computed
            .entry((operation, arguments))
            .or_insert_with(|| graph.operation(operation, arguments));
        let result = |(dest, place): (&Dest, usize)| match dest.role {
            Role::Bits | Role::Float(_) => value,
            Role::Flag if operands.iter().any(|&it| self.graph.is_wave_ballot(it)) => {
                self.with_some_lane(flag, walk.exec)
            }
            Role::Flag => flag,
            Role::LaneMask | Role::LaneBits => {
                let flag = if self.is_read[side][place] { self.settle(side, flag) } else { flag };
                self.mask_of(lanes, flag)
            }
        };
        let results = program.dests(step).iter().zip(indices(&step.dests)).map(result).collect();
        (name_of(operation.identity(), &arguments), results)
    }

    /// A scalar condition, given that some lane is active. A test of exec itself stays one.
    fn with_some_lane(&mut self, condition: Node, exec: Node) -> Node {
        let (atom, [if_set, if_clear]) = self.graph.split(condition);
        if let Kind::Any(mask) = self.graph.kind(atom)
            && self.graph.without(mask, exec) == Node::ZERO
            && let own @ Node(2..) = self.graph.given(mask, exec)
            && !self.graph.facts(own).varies
        {
            return self.graph.decide(own, if_set, if_clear);
        }
        let is_active = self.graph.any(exec);
        let simpler = self.graph.given(condition, is_active);
        if simpler <= Node::ONE { condition } else { simpler }
    }

    /// What a branch tests. For one on exec, it is whether the lane is active.
    pub(super) fn condition(&mut self, walk: &Walk, index: usize) -> (bool, Node) {
        let step = &self.programs[walk.side].steps[index];
        let value = self.operands(walk, step, walk.exec)[0];
        if let Action::Branch(When::NoLanes | When::SomeLanes, _) = step.action {
            return (true, self.graph.lane_bit(value));
        }
        let condition = self.graph.is_nonzero(value);
        (false, self.with_some_lane(condition, walk.exec))
    }

    fn across_lanes(
        &mut self,
        walk: &Walk,
        step: &MicroOp,
        operands: &[Node],
        lanes: Node,
    ) -> Operands {
        match step.action {
            Action::ReadLane => {
                smallvec![self.read_lane(walk, operands[0], operands.get(1).copied())]
            }
            Action::WriteLane => {
                let [value, lane] = [0, 1].map(|it| self.in_lane(operands[it], walk.exec, None));
                let own = self.word(walk.side, walk.cells, slot::LANE_ID, Node::ONE);
                let is_written = self.graph.binary(Binary::Equal, own, lane);
                smallvec![self.graph.select(is_written, value, operands[2])]
            }
            Action::Shuffle(dpp) => self.shuffle(dpp, operands[0], lanes),
            // A mark changes no value in the lanes that run here, and must stay all the same.
            action => {
                let mark =
                    |&it: &Node| self.graph.unknown(action.identity(), &[it], Facts::unsigned(32));
                operands.iter().map(mark).collect()
            }
        }
    }

    /// A lane that the input does not read may be off, and then lacks even a uniform value.
    fn read_lane(&mut self, walk: &Walk, value: Node, lane: Option<Node>) -> Node {
        if let Some(lane) = lane {
            if walk.side == 0 {
                self.read_lanes.insert((walk.exec, lane));
            } else if !self.read_lanes.contains(&(walk.exec, lane)) {
                return self.graph.unknown(7, &[value, walk.exec, lane], Facts::unsigned(32));
            }
        }
        self.in_lane(value, walk.exec, lane)
    }

    /// Which lane is read is left uninterpreted. The value, and whether the lane is written.
    fn shuffle(&mut self, dpp: Dpp, value: Node, lanes: Node) -> Operands {
        let route = Dpp { row_mask: 0, bank_mask: 0, reads_zero: false, ..dpp }.code();
        let across =
            |width: u8| Facts { varies: true, crosses_lanes: true, ..Facts::unsigned(width) };
        let has_source = self.graph.unknown(mix(route, 0), &[lanes], across(1));
        let moved = self.graph.unknown(mix(route, 1), &[lanes, value], across(32));
        let wave = 0..u32::from(self.programs[0].wave_size);
        let is_enabled =
            match wave.fold(0, |all: u64, lane| all | u64::from(!dpp.is_enabled(lane)) << lane) {
                0 => Node::ONE,
                disabled => self.graph.unknown(mix(6, disabled), &[], across(1)),
            };
        let is_written =
            if dpp.reads_zero { is_enabled } else { self.graph.both(is_enabled, has_source) };
        smallvec![self.graph.select(has_source, moved, Node::ZERO), is_written]
    }
}

impl From<bool> for Facts {
    fn from(varies: bool) -> Self {
        Self { varies, ..Self::default() }
    }
}
