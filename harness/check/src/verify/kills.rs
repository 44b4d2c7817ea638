//! Kill flags on virtual registers: no path may lead from one to a read without passing the
//! definition.
//!
//! Working out where each register is live costs registers times blocks. Instead, a loop is
//! recognized from its header, and a search runs only between blocks whose order allows a path.

use difftest_mir::{Function, Slot};

use super::Flow;
use super::flow::Shape;
use super::reads::Read;

const IN_BLOCK: &str = "later in the block";
const AFTER_BLOCK: &str = "after the block";
const IN_LOOP: &str = "in the loop's next iteration";

pub(super) struct Kills<'a> {
    function: &'a Function,
    flow: &'a Flow,
    /// Counts registers, so that the marks of one need not be cleared for the next.
    round: usize,
    marks: Vec<Marks>,
    /// The blocks that kill this register.
    killers: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Marks {
    /// The round, and the block's first kill in it.
    kill: Option<(usize, Slot)>,
    /// The last round in which the register was found live at the block's start.
    searched: usize,
}

impl<'a> Kills<'a> {
    pub(super) fn new(function: &'a Function, flow: &'a Flow) -> Self {
        let marks = vec![Marks::default(); function.blocks().len()];
        Self { function, flow, round: 0, marks, killers: Vec::new() }
    }

    /// A kill after which the register is still needed, and where it is. The register is defined
    /// in the block `home`, and that dominates the reads.
    pub(super) fn premature(
        &mut self,
        home: usize,
        reads: &[Read],
    ) -> Option<(Slot, &'static str)> {
        let phi_kills = self.mark_kills(home, reads);
        if self.killers.is_empty() {
            return None;
        }
        if let Some(found) = reads.iter().find_map(|read| self.killed_in_block(read)) {
            return Some(found);
        }
        let flow = self.flow;
        let mut elsewhere =
            reads.iter().map(|read| read.block).filter(|&it| it != home && flow.is_reachable(it));
        if let Some(kill) = self.kill_in(home) {
            return elsewhere.next().map(|_| (kill, AFTER_BLOCK));
        }
        self.killers.retain(|&block| flow.is_reachable(block));
        // A PHI's kill is not itself a read in its block, so a loop proves nothing about it.
        let shape = flow.shape().filter(|_| !phi_kills);
        if let Some(kill) = shape.and_then(|shape| self.killed_in_loop(shape, home)) {
            return Some((kill, IN_LOOP));
        }
        Some((self.search(shape, home, elsewhere.collect())?, AFTER_BLOCK))
    }

    fn kill_in(&self, block: usize) -> Option<Slot> {
        self.marks[block].kill.filter(|&(round, _)| round == self.round).map(|(_, kill)| kill)
    }

    /// Returns whether a PHI kills the register.
    fn mark_kills(&mut self, home: usize, reads: &[Read]) -> bool {
        self.round += 1;
        self.killers.clear();
        let mut phi_kills = false;
        for read in reads.iter().filter(|read| read.kills) {
            let block = self.function.block_of(read.slot.inst).index();
            // Nothing else can read what reaches a PHI from outside the definition's region.
            if read.is_phi && (block == home || !self.flow.dominates(home, block)) {
                continue;
            }
            phi_kills |= read.is_phi;
            match self.kill_in(block) {
                Some(kill) if self.flow.place(kill.inst) <= self.flow.place(read.slot.inst) => {
                    continue;
                }
                Some(_) => {}
                None => self.killers.push(block),
            }
            self.marks[block].kill = Some((self.round, read.slot));
        }
        phi_kills
    }

    fn killed_in_block(&self, read: &Read) -> Option<(Slot, &'static str)> {
        let kill = self.kill_in(read.block)?;
        if read.is_phi {
            return Some((kill, AFTER_BLOCK));
        }
        (self.flow.moment(kill.inst) < self.flow.moment(read.slot.inst)).then_some((kill, IN_BLOCK))
    }

    fn killed_in_loop(&self, shape: &Shape, home: usize) -> Option<Slot> {
        let is_inside_home = |header: usize| header != home && self.flow.dominates(home, header);
        let repeats = |&&block: &&usize| shape.loop_header(block).is_some_and(is_inside_home);
        self.kill_in(*self.killers.iter().find(repeats)?)
    }

    /// Walks back from the blocks that read the register, until it meets a kill.
    fn search(
        &mut self,
        shape: Option<&Shape>,
        home: usize,
        mut pending: Vec<usize>,
    ) -> Option<Slot> {
        let flow = self.flow;
        let frontier = shape.map(|shape| Frontier::new(flow, shape, &self.killers));
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut self.marks[block].searched, self.round) == self.round {
                continue;
            }
            match frontier.as_ref().map(|frontier| frontier.killer_above(block)) {
                Some(None) => continue,
                Some(Some(killer)) if flow.dominates(killer, block) => return self.kill_in(killer),
                _ => {}
            }
            for &before in &flow.predecessors[block] {
                if before != home && flow.is_reachable(before) {
                    if let Some(kill) = self.kill_in(before) {
                        return Some(kill);
                    }
                    pending.push(before);
                }
            }
        }
        None
    }
}

/// The killing blocks, arranged to tell quickly whether any is above a block in both heights.
struct Frontier<'a> {
    flow: &'a Flow,
    shape: &'a Shape,
    /// The first height falls and the second rises.
    steps: Vec<((usize, usize), usize)>,
}

impl<'a> Frontier<'a> {
    fn new(flow: &'a Flow, shape: &'a Shape, killers: &[usize]) -> Self {
        let mut steps: Vec<_> = killers.iter().map(|&it| (flow.heights(shape, it), it)).collect();
        steps.sort_unstable_by(|a, b| b.cmp(a));
        steps.dedup_by(|(later, _), (kept, _)| later.1 < kept.1);
        Self { flow, shape, steps }
    }

    /// None proves that no kill leads to the block without going round a loop.
    fn killer_above(&self, block: usize) -> Option<usize> {
        let (first, second) = self.flow.heights(self.shape, block);
        let higher = &self.steps[..self.steps.partition_point(|(heights, _)| heights.0 > first)];
        higher.last().filter(|(heights, _)| heights.1 > second).map(|&(_, killer)| killer)
    }
}
