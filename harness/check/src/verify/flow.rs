//! The control flow of a function. Blocks go by their index here.

use std::cell::OnceCell;

use difftest_mir::{Function, Inst};
use smallvec::SmallVec;

use super::dominators::{Edges, NONE, Walk, dominator_tree};
use super::sets::Sets;

pub(super) struct Flow {
    pub predecessors: Edges,
    successors: Edges,
    walk: Walk,
    dominators: Walk,
    /// For each instruction, its place in the function and that of the first in its bundle.
    places: Vec<(u32, u32)>,
    shape: OnceCell<Option<Shape>>,
}

/// What is known of a function whose loops each have one entry.
pub(super) struct Shape {
    /// For each block, the header of the innermost loop that holds it.
    headers: Vec<usize>,
    /// A walk that takes each block's successors in the opposite order.
    mirrored: Walk,
}

impl Flow {
    pub(super) fn new(function: &Function) -> Self {
        let successors: Edges = function
            .blocks()
            .map(|block| function.successors(block).map(|next| next.index()).collect())
            .collect();
        let mut predecessors: Edges = vec![SmallVec::new(); successors.len()];
        for (block, successors) in successors.iter().enumerate() {
            successors.iter().for_each(|&next| predecessors[next].push(block));
        }
        let mut places = vec![(0, 0); function.inst_limit()];
        let mut bundle = 0;
        for (inst, place) in function.all_insts().zip(0..) {
            if !function[inst].is_inside_bundle() {
                bundle = place;
            }
            places[inst.index()] = (place, bundle);
        }
        let walk = Walk::new(&successors);
        let dominators = dominator_tree(&walk, &predecessors);
        Self { predecessors, successors, walk, dominators, places, shape: OnceCell::new() }
    }

    pub(super) fn place(&self, inst: Inst) -> u32 {
        self.places[inst.index()].0
    }

    /// The instructions of a bundle read their operands at the same moment.
    pub(super) fn moment(&self, inst: Inst) -> u32 {
        self.places[inst.index()].1
    }

    pub(super) fn is_reachable(&self, block: usize) -> bool {
        self.walk.reaches(block)
    }

    /// A block dominates itself, unless it is unreachable.
    pub(super) fn dominates(&self, above: usize, below: usize) -> bool {
        self.dominators.is_under(below, above)
    }

    /// None if some loop has two entries.
    pub(super) fn shape(&self) -> Option<&Shape> {
        let find = || {
            let mirrored = self.successors.iter().map(|it| it.iter().rev().copied().collect());
            Some(Shape { headers: self.loop_headers()?, mirrored: Walk::new(&mirrored.collect()) })
        };
        self.shape.get_or_init(find).as_ref()
    }

    /// Two numbers that both fall along every edge but those that go round a loop.
    pub(super) fn heights(&self, shape: &Shape, block: usize) -> (usize, usize) {
        (self.walk.left[block], shape.mirrored.left[block])
    }

    /// Finds inner loops first, and shrinks each to its header so that no block is walked twice.
    fn loop_headers(&self) -> Option<Vec<usize>> {
        let mut headers = vec![NONE; self.successors.len()];
        let mut loops = Sets::new(self.successors.len());
        let mut pending = Vec::new();
        for &header in self.walk.preorder.iter().rev() {
            for &latch in &self.predecessors[header] {
                if self.walk.is_under(latch, header) {
                    self.dominates(header, latch).then_some(())?;
                    headers[header] = header;
                    pending.push(latch);
                }
            }
            while let Some(block) = pending.pop() {
                let block = loops.find(block);
                if block == header || !self.is_reachable(block) {
                    continue;
                }
                loops.merge(block, header);
                if headers[block] == NONE {
                    headers[block] = header;
                }
                pending.extend(&self.predecessors[block]);
            }
        }
        Some(headers)
    }
}

impl Shape {
    pub(super) fn loop_header(&self, block: usize) -> Option<usize> {
        Some(self.headers[block]).filter(|&header| header != NONE)
    }
}
