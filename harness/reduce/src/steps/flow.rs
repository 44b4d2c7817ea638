//! What the steps that change control flow have in common.

use difftest_amdgpu::{OpcodeFlags, op};
use difftest_mir::{Block, Function, Inst, Instruction, Operand, Position, VReg};

use crate::removal;

/// Whether the instruction is a branch or a return.
pub(super) fn is_transfer(instruction: &Instruction) -> bool {
    let names_block = instruction.operands.iter().any(|it| matches!(it, Operand::Block(_)));
    instruction.is(OpcodeFlags::BRANCH | OpcodeFlags::RETURN | OpcodeFlags::BARRIER)
        || names_block && !instruction.opcode.is_phi()
}

pub(super) fn branch(target: Block) -> Instruction {
    Instruction::new(op::S_BRANCH, [Operand::Block(target)])
}

/// The blocks that control can reach without entering `avoided`, each before those that it leads to
/// other than round a loop.
pub(super) fn reachable(function: &Function, avoided: Option<Block>) -> Vec<Block> {
    let mut is_seen = vec![false; function.blocks().len()];
    let mut order = Vec::new();
    let mut stack: Vec<(Block, bool)> = function.blocks().take(1).map(|it| (it, false)).collect();
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            order.push(block);
        } else if Some(block) != avoided && !std::mem::replace(&mut is_seen[block.index()], true) {
            stack.push((block, true));
            stack.extend(function.successors(block).map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}

/// Gives each block that falls through a branch, so that blocks can move.
pub(super) fn spell_out_branches(function: &mut Function) {
    for (block, next) in function.blocks().zip(function.blocks().skip(1)) {
        let ends =
            function.last_inst(block).is_some_and(|it| function[it].is(OpcodeFlags::BARRIER));
        if !ends && function.successors(block).any(|successor| successor == next) {
            function.insert(Position::End(block), branch(next));
        }
    }
}

/// Finishes a change of the edges: removes `doomed`, the blocks that can no longer be reached, and
/// what PHIs say about the edges that went.
pub(super) fn settle(function: &mut Function, mut doomed: Vec<Inst>) -> Option<()> {
    let mut is_kept = vec![false; function.blocks().len()];
    reachable(function, None).into_iter().for_each(|block| is_kept[block.index()] = true);
    doomed.retain(|&inst| is_kept[function.block_of(inst).index()]);
    let mut released = Vec::new();
    for block in function.blocks().filter(|block| !is_kept[block.index()]) {
        doomed.extend(function.insts(block));
        function[block].successors.clear();
        function[block].live_ins.clear();
    }
    for phi in function
        .blocks()
        .filter(|it| is_kept[it.index()])
        .flat_map(|it| phis(function, it))
        .collect::<Vec<Inst>>()
    {
        released.extend(prune_phi(function, phi));
    }
    removal::remove(function, &doomed, released)?;
    function.retain_blocks(|block| is_kept[block.index()]);
    branches_to_next(function).into_iter().for_each(|branch| function.remove(branch));
    Some(())
}

pub(super) fn phis(function: &Function, block: Block) -> Vec<Inst> {
    function.insts(block).take_while(|&inst| function[inst].opcode.is_phi()).collect()
}

/// Returns the values that came along edges that are gone.
fn prune_phi(function: &mut Function, phi: Inst) -> Vec<VReg> {
    let mut released = Vec::new();
    for index in (2..function[phi].operands.len()).step_by(2).rev() {
        if let Operand::Block(from) = function[phi.slot(index)]
            && function.successors(from).all(|next| next != function.block_of(phi))
        {
            released.extend(function[phi.slot(index - 1)].as_virtual());
            function.remove_operand(phi.slot(index));
            function.remove_operand(phi.slot(index - 1));
        }
    }
    released
}

/// The branches that a block can do without, by falling through.
pub(super) fn branches_to_next(function: &Function) -> Vec<Inst> {
    let needless = |(block, next): (Block, Block)| {
        let last =
            function.last_inst(block).filter(|&last| function[last].opcode == op::S_BRANCH)?;
        // LLVM lowers SI_IF and its like together with the branch that follows them.
        let follows_pseudo = function
            .previous_inst(last)
            .is_some_and(|it| is_transfer(&function[it]) && !function[it].is(OpcodeFlags::SOPP));
        let goes_next = function[last].operands.first() == Some(&Operand::Block(next));
        (goes_next && !follows_pseudo).then_some(last)
    };
    function.blocks().zip(function.blocks().skip(1)).filter_map(needless).collect()
}
