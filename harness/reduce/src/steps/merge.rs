//! Joins a block to the one before it, where each leads only to or from the other.

use difftest_amdgpu::{OpcodeFlags, op};
use difftest_mir::{Block, Function, Inst, Operand, Position};

use super::{Edit, flow};

pub(super) struct Merge;

impl Edit for Merge {
    /// A block, and the one that it takes in.
    type Site = (Block, Block);

    fn sites(function: &Function) -> Vec<Self::Site> {
        let predecessors = function.predecessors();
        let is_plain = |inst: Inst| {
            function[inst].opcode == op::S_BRANCH || !function[inst].is(OpcodeFlags::TERMINATOR)
        };
        let site = |second: Block| {
            let [first] = predecessors[second.index()][..] else { return None };
            let is_only_way = function.successors(first).eq([second]);
            (is_only_way && function.insts(first).all(is_plain)).then_some((first, second))
        };
        flow::reachable(function, None).into_iter().skip(1).filter_map(site).collect()
    }

    fn apply(function: &mut Function, sites: &[Self::Site]) -> Option<()> {
        flow::spell_out_branches(function);
        let mut home: Vec<Block> = function.blocks().collect();
        for &(first, second) in sites {
            home[second.index()] = home[first.index()];
            join(function, home[first.index()], second);
        }
        flow::settle(function, Vec::new())
    }
}

fn join(function: &mut Function, first: Block, second: Block) {
    if let Some(branch) =
        function.last_inst(first).filter(|&it| function[it].opcode == op::S_BRANCH)
    {
        function.remove(branch);
    }
    for phi in flow::phis(function, second) {
        function.truncate_operands(phi, 2);
        function.set_opcode(phi, op::COPY);
    }
    for inst in function.insts(second).collect::<Vec<Inst>>() {
        function.insert(Position::End(first), function[inst].clone());
    }
    while let Some(inst) = function.last_inst(second) {
        function.remove(inst);
    }
    function[first].successors = std::mem::take(&mut function[second].successors);
    for phi in
        function.successors(first).flat_map(|it| flow::phis(function, it)).collect::<Vec<Inst>>()
    {
        for slot in (0..function[phi].operands.len()).map(|index| phi.slot(index)) {
            if function[slot] == Operand::Block(second) {
                function.set_operand(slot, Operand::Block(first));
            }
        }
    }
}
