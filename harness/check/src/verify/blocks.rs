//! The order within a block, and the agreement of PHIs and branches with the edges.

use difftest_amdgpu::OpcodeFlags;
use difftest_mir::{Block, Function, Inst, Operand};

use super::{Faults, Flow, Rule};

pub(super) fn check(function: &Function, flow: &Flow, faults: &mut Faults) {
    let mut edges = EdgeMarks::new(function);
    for block in function.blocks() {
        edges.mark(function, flow, block);
        let (mut first_ordinary, mut first_terminator) = (None, None);
        for inst in function.insts(block).filter(|&inst| !function[inst].is_inside_bundle()) {
            let opcode = function[inst].opcode;
            if !opcode.is_phi() {
                first_ordinary.get_or_insert(opcode);
            } else if let Some(before) = first_ordinary {
                faults.add(inst, Rule::PhiPlacement, format!("{before} comes before it"));
            } else if let Some(detail) = edges.wrong_inputs(function, flow, inst) {
                faults.add(inst, Rule::PhiInputs, detail);
            }
            if ends_block(function, inst) {
                first_terminator.get_or_insert(opcode);
                edges.check_targets(function, inst, faults);
            } else if let Some(before) = first_terminator.filter(|_| !opcode.is_debug()) {
                faults.add(inst, Rule::Terminators, format!("{before} comes before it"));
            }
        }
    }
}

/// A bundle is a terminator if any instruction in it is.
fn ends_block(function: &Function, first: Inst) -> bool {
    let next =
        |&inst: &Inst| function.next_inst(inst).filter(|&it| function[it].is_inside_bundle());
    std::iter::successors(Some(first), next).any(|inst| function[inst].is(OpcodeFlags::TERMINATOR))
}

/// For each block, how it stands to the block being checked. Marks make each test one look-up.
struct EdgeMarks {
    precedes: Vec<Option<Block>>,
    follows: Vec<Option<Block>>,
    feeds: Vec<Option<Inst>>,
}

impl EdgeMarks {
    fn new(function: &Function) -> Self {
        let count = function.blocks().len();
        Self { precedes: vec![None; count], follows: vec![None; count], feeds: vec![None; count] }
    }

    fn mark(&mut self, function: &Function, flow: &Flow, block: Block) {
        flow.predecessors[block.index()].iter().for_each(|&it| self.precedes[it] = Some(block));
        function.successors(block).for_each(|it| self.follows[it.index()] = Some(block));
    }

    fn wrong_inputs(&mut self, function: &Function, flow: &Flow, phi: Inst) -> Option<String> {
        let block = function.block_of(phi);
        if function[phi].result().is_none_or(|result| result.reg.as_virtual().is_none()) {
            return Some("its result is not a virtual register".into());
        }
        for input in function[phi].operands[1..].chunks(2) {
            let &[value, Operand::Block(from)] = input else {
                return Some("a value has no block".into());
            };
            if value.as_reg().is_some_and(|it| it.is_def() || it.reg.as_virtual().is_none()) {
                return Some(format!("the value from {from:?} is not a virtual register"));
            }
            if self.precedes[from.index()] != Some(block) {
                return Some(format!("{from:?} is not a predecessor"));
            }
            self.feeds[from.index()] = Some(phi);
        }
        let predecessors = &flow.predecessors[block.index()];
        let missing = predecessors.iter().find(|&&from| self.feeds[from] != Some(phi))?;
        flow.is_reachable(block.index()).then(|| format!("it has no value from %bb.{missing}"))
    }

    fn check_targets(&self, function: &Function, inst: Inst, faults: &mut Faults) {
        // SI_IF and its like are not branches yet, and may name a block further on.
        if !function[inst].is(OpcodeFlags::BRANCH) {
            return;
        }
        for operand in &function[inst].operands {
            if let Operand::Block(target) = operand
                && self.follows[target.index()] != Some(function.block_of(inst))
            {
                faults.add(inst, Rule::BranchTarget, format!("{target:?}"));
            }
        }
    }
}
