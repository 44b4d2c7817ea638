//! The order within a block, and the agreement of PHIs and branches with the edges.

use difftest_amdgpu::OpcodeFlags;
use difftest_mir::{Block, Function, Inst, Operand};

use super::{Faults, Flow, Rule};

/// The attributes of blocks that are entered by something other than a branch.
const ENTERED_UNSEEN: [&str; 2] = ["landing-pad", "inlineasm-br-indirect-target"];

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
            } else if let Some(before) = first_terminator.filter(|_| !opcode.is_debug()) {
                faults.add(inst, Rule::Terminators, format!("{before} comes before it"));
            }
        }
        edges.check_exits(function, block, faults);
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
    targeted: Vec<Option<Block>>,
    feeds: Vec<Option<Inst>>,
}

impl EdgeMarks {
    fn new(function: &Function) -> Self {
        let count = function.blocks().len();
        let [precedes, follows, targeted] = [(); 3].map(|()| vec![None; count]);
        Self { precedes, follows, targeted, feeds: vec![None; count] }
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

    /// Compares the successors with where the block's instructions can go.
    fn check_exits(&mut self, function: &Function, block: Block, faults: &mut Faults) {
        let (mut last, mut is_plain) = (None, true);
        for inst in function.insts(block).filter(|&inst| !function[inst].opcode.is_debug()) {
            last = Some(inst);
            let instruction = &function[inst];
            if !instruction.is(OpcodeFlags::TERMINATOR) {
                continue;
            }
            let is_branch = instruction.is(OpcodeFlags::BRANCH);
            let mut names_block = false;
            for operand in &instruction.operands {
                let Operand::Block(target) = *operand else { continue };
                names_block = true;
                self.targeted[target.index()] = Some(block);
                if is_branch && self.follows[target.index()] != Some(block) {
                    faults.add(inst, Rule::Successors, format!("{target:?} is not listed"));
                }
            }
            // SI_IF and its like are not branches yet, and may name a block further on.
            is_plain &= is_branch && names_block;
        }
        let Some(last) = last.filter(|_| is_plain) else { return };
        let next = Some(block.index() + 1).filter(|_| !function[last].is(OpcodeFlags::BARRIER));
        let is_reached = |to: Block| {
            let label = function[to].label.map_or("", |label| &function[label]);
            self.targeted[to.index()] == Some(block)
                || next == Some(to.index())
                || ENTERED_UNSEEN.iter().any(|attribute| label.contains(attribute))
        };
        if let Some(unreached) = function.successors(block).find(|&to| !is_reached(to)) {
            faults.add(last, Rule::Successors, format!("nothing leads to {unreached:?}"));
        }
        // A block may just end where the program cannot go on, but not after a conditional branch.
        let is_listed = |next: usize| self.follows.get(next) == Some(&Some(block));
        if function[last].is(OpcodeFlags::BRANCH) && next.is_some_and(|next| !is_listed(next)) {
            faults.add(last, Rule::Successors, "the block that it falls into is not listed");
        }
    }
}
