//! Orders in which to visit blocks and instructions.

use difftest_mir::{Block, Function, Inst};
use std::iter::successors;

/// The reachable blocks in pre-order, taking successors as they are listed.
pub(crate) fn depth_first(func: &Function) -> Vec<Block> {
    depth_first_tree(func).into_iter().map(|(block, _)| block).collect()
}

/// As [`depth_first`], each block with the place in the list of its parent in the tree.
pub(super) fn depth_first_tree(func: &Function) -> Vec<(Block, usize)> {
    let mut seen = vec![false; func.blocks().len()];
    let mut pending: Vec<(Block, usize)> = func.blocks().take(1).map(|entry| (entry, 0)).collect();
    let mut order = Vec::new();
    while let Some((block, parent)) = pending.pop() {
        if !std::mem::replace(&mut seen[block.index()], true) {
            pending.extend(func.successors(block).rev().map(|next| (next, order.len())));
            order.push((block, parent));
        }
    }
    order
}

/// The instructions after this one in its block.
pub(super) fn following(func: &Function, inst: Inst) -> impl Iterator<Item = Inst> {
    successors(func.next_inst(inst), |&inst| func.next_inst(inst))
}

/// The instructions before this one in its block, the nearest first.
pub(super) fn preceding(func: &Function, inst: Inst) -> impl Iterator<Item = Inst> {
    successors(func.previous_inst(inst), |&inst| func.previous_inst(inst))
}

pub(crate) fn next_outside_bundle(func: &Function, inst: Inst) -> Option<Inst> {
    following(func, inst).find(|&next| !func[next].is_inside_bundle())
}
