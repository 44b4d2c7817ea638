//! Lays out a block's steps. A PHI becomes what LLVM makes of it: a copy at the end of each
//! predecessor, under that block's exec, and a copy of those at the top of its own.

use super::moves::Moves;
use super::places::Place;
use super::{Decoder, program};
use crate::interp::program::{Action, Reach};
use difftest_amdgpu::{OpcodeFlags, op};
use difftest_mir::{Block, Function, Inst, Operand, RegFlags};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// One value that a PHI takes from a predecessor.
#[derive(Clone, Copy)]
pub(super) struct Incoming {
    phi: Inst,
    position: usize,
    /// Where all the PHI's predecessors leave their values.
    meeting: Place,
}

/// The successors of each block, with the targets of its branches, and the edges that close loops.
pub(super) fn graph(function: &Function) -> Vec<program::Block> {
    let node = |block: Block| {
        let branches =
            function.insts(block).filter(|&inst| function[inst].is(OpcodeFlags::TERMINATOR));
        let targets =
            branches.flat_map(|inst| &function[inst].operands).filter_map(|it| match it {
                Operand::Block(target) => Some(*target),
                _ => None,
            });
        let mut successors: Vec<u32> =
            function.successors(block).chain(targets).map(|it| it.index() as u32).collect();
        let (first, following) = (successors.first().copied(), block.index() as u32 + 1);
        successors.sort_unstable();
        successors.dedup();
        let next = if successors.contains(&following) { Some(following) } else { first };
        let is_waterfall =
            function.insts(block).any(|it| function[it].opcode == op::SI_WATERFALL_LOOP);
        let counts_remaining_lanes =
            is_waterfall && function.insts(block).any(|it| ends_round(function, it));
        program::Block {
            successors,
            next,
            is_waterfall,
            counts_remaining_lanes,
            ..program::Block::default()
        }
    };
    let mut blocks: Vec<program::Block> = function.blocks().map(node).collect();
    find_loops(&mut blocks);
    blocks
}

/// Whether it switches to the lanes of a waterfall loop's next round, and is no terminator.
fn ends_round(function: &Function, inst: Inst) -> bool {
    matches!(function[inst].opcode, op::S_ANDN2_WREXEC_B32 | op::S_ANDN2_WREXEC_B64)
        && function.next_inst(inst).is_some_and(|it| function[it].opcode == op::SI_WATERFALL_LOOP)
}

fn find_loops(blocks: &mut [program::Block]) {
    let (mut seen, mut on_path) = (vec![false; blocks.len()], vec![false; blocks.len()]);
    let mut path: Vec<(usize, usize)> = blocks.first().map(|_| (0, 0)).into_iter().collect();
    while let Some((block, edge)) = path.pop() {
        let successor = blocks[block].successors.get(edge).copied();
        (seen[block], on_path[block]) = (true, successor.is_some());
        let Some(to) = successor else { continue };
        path.push((block, edge + 1));
        if on_path[to as usize] {
            blocks[block].loops_to.push(to);
        } else if !seen[to as usize] {
            path.push((to as usize, 0));
        }
    }
}

/// The instructions that run in all lanes, because a whole-wave result is computed from them.
pub(super) fn whole_wave(function: &Function) -> FxHashSet<Inst> {
    let is_root = |&inst: &Inst| matches!(function[inst].opcode, op::STRICT_WWM | op::STRICT_WQM);
    let mut pending: Vec<Inst> = function.all_insts().filter(is_root).collect();
    let mut marked = FxHashSet::default();
    while let Some(inst) = pending.pop() {
        let is_border = function[inst].opcode == op::V_SET_INACTIVE_B32;
        // The first source of V_SET_INACTIVE is the value of the active lanes only.
        let operands = function[inst].operands.iter().skip(if is_border { 3 } else { 0 });
        let read = operands.filter_map(Operand::as_reg).filter(|reg| reg.is_use());
        let defs = read.filter_map(|reg| function.def(reg.reg.as_virtual()?));
        pending.extend(defs.filter(|&def| marked.insert(def)));
    }
    marked
}

impl Decoder<'_> {
    /// Returns what each block must leave for the PHIs of its successors.
    pub(super) fn plan_phis(&mut self) -> Vec<Vec<Incoming>> {
        let function = self.function;
        let mut outgoing = vec![Vec::new(); function.blocks().len()];
        for phi in function.all_insts().filter(|&inst| function[inst].opcode.is_phi()) {
            let Some(result) = function[phi].result() else { continue };
            let place = self.place(result);
            let meeting = self.temporary_like(place);
            self.meetings.insert(phi, meeting);
            for (after, operand) in function[phi].operands.iter().enumerate().skip(2) {
                if let Operand::Block(from) = operand {
                    outgoing[from.index()].push(Incoming { phi, position: after - 1, meeting });
                }
            }
        }
        outgoing
    }

    pub(super) fn block(&mut self, block: Block, outgoing: &[Incoming], is_loop_header: bool) {
        let function = self.function;
        self.block = block.index() as u32;
        let start = self.program.steps.len() as u32;
        self.join(block, false, Reach::Scalar);
        for inst in function.insts(block) {
            if let Some(mask) = self.early_mask(inst) {
                self.enter(inst);
                let saved = self.rejoin(mask);
                self.rejoined.insert(inst, saved);
            }
        }
        let middle = self.program.steps.len() as u32;
        // At the top of a loop, the lanes that have left must keep the values that they left with.
        self.join(block, true, if is_loop_header { Reach::Active } else { Reach::WholeWave });

        let (mut insts, mut copied) = (function.insts(block).peekable(), Cow::Borrowed(outgoing));
        while let Some(inst) = insts.next_if(|&inst| !function[inst].is(OpcodeFlags::TERMINATOR)) {
            // An `undef` input becomes no copy, so the next round's lanes keep what they have.
            if ends_round(function, inst) {
                let (undefined, rest): (Vec<_>, _) = outgoing.iter().partition(|it| {
                    function[it.phi].operands[it.position]
                        .as_reg()
                        .is_some_and(|it| it.is(RegFlags::UNDEF))
                });
                self.leave(&undefined, true);
                copied = Cow::Owned(rest);
            }
            self.instruction(inst);
        }
        self.leave(&copied, true);
        let first_terminator = self.program.steps.len();
        insts.for_each(|inst| self.instruction(inst));
        // A scalar PHI may take what a terminator defines, so its copy goes just before the jump.
        let jumps = |step: &program::MicroOp| matches!(step.action, Action::Branch(..));
        let first_jump = self.program.steps[first_terminator..].iter().position(jumps);
        let end = self.program.steps.len();
        self.leave(outgoing, false);
        if let Some(offset) = first_jump {
            self.program.steps[first_terminator + offset..]
                .rotate_left(end - first_terminator - offset);
        }

        let end = self.program.steps.len() as u32;
        let layout = &mut self.program.blocks[block.index()];
        (layout.prologue, layout.body) = (start..middle, middle..end);
    }

    fn join(&mut self, block: Block, vector: bool, reach: Reach) {
        let function = self.function;
        for phi in function.insts(block).filter(|&inst| function[inst].opcode.is_phi()) {
            let (Some(result), Some(&meeting)) = (function[phi].result(), self.meetings.get(&phi))
            else {
                continue;
            };
            if (meeting.vector || meeting.is_condition) == vector {
                self.enter(phi);
                self.whole_wave |= reach == Reach::WholeWave;
                let (mut moves, place) = (Moves::default(), self.place(result));
                self.add_moves(&mut moves, place, meeting, None);
                self.emit_moves(Action::Join, &moves);
            }
        }
    }

    fn leave(&mut self, outgoing: &[Incoming], vector: bool) {
        for incoming in
            outgoing.iter().filter(|it| (it.meeting.vector || it.meeting.is_condition) == vector)
        {
            let current = self.enter(incoming.phi);
            let mut moves = Moves::default();
            self.add_operand(&mut moves, &current, incoming.meeting, incoming.position);
            let to = self.function.block_of(incoming.phi).index() as u32;
            self.emit_moves(Action::Incoming(to), &moves);
        }
    }
}
