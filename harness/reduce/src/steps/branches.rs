//! Leaves a block one way out, and removes the blocks that nothing reaches after that.
//!
//! The way out always leads forward, so no endless loop is made. A block that has none, such as the
//! last of a loop, ends the program.

use difftest_amdgpu::{OpcodeFlags, op};
use difftest_mir::{Block, Function, Inst, Instruction, Operand, Position, Successor};

use super::{Edit, flow};
use crate::removal::is_optional;

pub(super) const NEAREST: bool = true;
pub(super) const FARTHEST: bool = false;

pub(super) struct Straighten<const WAY: bool>;

impl<const WAY: bool> Edit for Straighten<WAY> {
    /// A block, and where it is to go.
    type Site = (Block, Option<Block>);

    fn sites(function: &Function) -> Vec<Self::Site> {
        let mut rank = vec![None; function.blocks().len()];
        for (place, block) in flow::reachable(function, None).into_iter().enumerate() {
            rank[block.index()] = Some(place);
        }
        let site = |block: Block| {
            let rank_of = |block: &Block| rank[block.index()];
            let forward = function.successors(block).filter(|next| rank_of(next) > rank_of(&block));
            let way = if WAY == NEAREST {
                forward.min_by_key(rank_of)
            } else {
                forward.max_by_key(rank_of)
            };
            let is_plain = |inst: Inst| {
                !flow::is_transfer(&function[inst])
                    || matches!(function[inst].opcode, op::S_BRANCH | op::S_ENDPGM)
            };
            let is_straight =
                function.successors(block).eq(way) && function.insts(block).all(is_plain);
            (!is_straight || rank_of(&block).is_none()).then_some((block, way))
        };
        function.blocks().filter_map(site).collect()
    }

    fn apply(function: &mut Function, sites: &[Self::Site]) -> Option<()> {
        let could_end = can_always_end(function);
        let mut doomed = Vec::new();
        for &(block, way) in sites {
            let old: Vec<Inst> =
                function.insts(block).filter(|&inst| flow::is_transfer(&function[inst])).collect();
            let exit = way.map_or_else(|| end_program(function, &old), flow::branch);
            function.insert(Position::End(block), exit);
            function[block].successors =
                way.map(|block| Successor { block, probability: None }).into_iter().collect();
            doomed.extend(old);
        }
        flow::settle(function, doomed)?;
        // A way forward may lead to a block that goes back and was left as it is.
        (can_always_end(function) || !could_end).then_some(())
    }
}

/// An `S_ENDPGM` that reads what the old return did.
fn end_program(function: &Function, old: &[Inst]) -> Instruction {
    let mut end = Instruction::new(op::S_ENDPGM, [Operand::Imm(0)]);
    for &inst in old.iter().filter(|&&inst| function[inst].is(OpcodeFlags::RETURN)) {
        let slots = (0..function[inst].operands.len()).map(|index| inst.slot(index));
        end.operands.extend(slots.filter(|&it| is_optional(function, it)).map(|it| function[it]));
    }
    end
}

fn can_always_end(function: &Function) -> bool {
    let predecessors = function.predecessors();
    let mut can_end = vec![false; predecessors.len()];
    let mut pending: Vec<Block> =
        function.blocks().filter(|&block| function[block].successors.is_empty()).collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut can_end[block.index()], true) {
            pending.extend(&predecessors[block.index()]);
        }
    }
    flow::reachable(function, None).iter().all(|block| can_end[block.index()])
}
