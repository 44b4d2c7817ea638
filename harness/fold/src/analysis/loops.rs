//! Loops, and which of them the lanes of a wave can leave at different times.
//!
//! After such a loop an SGPR has the value of the last round that any lane ran, while each lane of
//! a VGPR has the value of its own last round. So there the one cannot stand in for the other.

use super::order::{depth_first_tree, preceding};
use super::physical::{reads, writes};
use difftest_amdgpu::{OpcodeFlags, PhysReg};
use difftest_mir::{Block, Function, Inst, Operand, Reg};
use std::iter::{once, successors};

/// A loop goes by its header. Every table is indexed by block.
pub(crate) struct Loops {
    innermost: Vec<Option<Block>>,
    outer: Vec<Option<Block>>,
    has_divergent_exit: Vec<bool>,
}

impl Loops {
    pub(crate) fn of(func: &Function) -> Self {
        let count = func.blocks().len();
        let mut loops = Self {
            innermost: vec![None; count],
            outer: vec![None; count],
            has_divergent_exit: vec![false; count],
        };
        loops.find_bodies(func);
        for block in func.blocks().filter(|&block| branches_on_exec(func, block)) {
            for successor in func.successors(block) {
                for left in loops.left_between(block, successor).collect::<Vec<_>>() {
                    loops.has_divergent_exit[left.index()] = true;
                }
            }
        }
        loops
    }

    /// A block heads a loop of those of its descendants in the depth-first tree that lead back to it.
    fn find_bodies(&mut self, func: &Function) {
        let (order, predecessors) = (depth_first_tree(func), func.predecessors());
        let mut places = vec![usize::MAX; predecessors.len()];
        order.iter().enumerate().for_each(|(place, (block, _))| places[block.index()] = place);
        let mut last_descendant: Vec<usize> = (0..order.len()).collect();

        // Inner loops come later in the order, so they are found first.
        for (place, &(header, parent)) in order.iter().enumerate().rev() {
            let descendants = place..=last_descendant[place];
            last_descendant[parent] = last_descendant[parent].max(*descendants.end());
            let before = |block: Block| {
                let all = predecessors[block.index()].iter().copied();
                all.filter(|it| descendants.contains(&places[it.index()]))
            };
            let mut pending: Vec<Block> = before(header).collect();
            if !pending.is_empty() {
                self.innermost[header.index()] = Some(header);
            }
            while let Some(block) = pending.pop() {
                match self.around(block).last() {
                    Some(outermost) if outermost == header => {}
                    Some(inner) => {
                        self.outer[inner.index()] = Some(header);
                        pending.extend(before(inner));
                    }
                    None => {
                        self.innermost[block.index()] = Some(header);
                        pending.extend(before(block));
                    }
                }
            }
        }
    }

    /// The loops that a block is in, from the inside out.
    fn around(&self, block: Block) -> impl Iterator<Item = Block> {
        successors(self.innermost[block.index()], |header| self.outer[header.index()])
    }

    fn contains(&self, header: Block, block: Block) -> bool {
        self.around(block).any(|it| it == header)
    }

    fn left_between(&self, from: Block, to: Block) -> impl Iterator<Item = Block> {
        self.around(from).take_while(move |&header| !self.contains(header, to))
    }

    /// Whether some lane may see another value of this scalar at `later` than it saw at `earlier`.
    pub(crate) fn may_drift(
        &self,
        func: &Function,
        scalar: Operand,
        earlier: Inst,
        later: Inst,
    ) -> bool {
        let mut left = self.left_between(func.block_of(earlier), func.block_of(later));
        left.any(|header| {
            self.has_divergent_exit[header.index()] && self.may_vary(func, scalar, header)
        })
    }

    /// Whether the value may differ from one round of the loop to the next.
    fn may_vary(&self, func: &Function, value: Operand, header: Block) -> bool {
        /// A longer computation is taken to vary.
        const OPERAND_LIMIT: usize = 64;
        let mut pending = vec![value];
        for _ in 0..OPERAND_LIMIT {
            let Some(operand) = pending.pop() else { return false };
            let def = match operand.as_reg().filter(|it| it.is_use()).map(|it| it.reg) {
                Some(Reg::Physical(reg)) if !reg.is_constant() => return true,
                Some(Reg::Virtual(reg)) => func.def(reg),
                _ => None,
            };
            if let Some(def) = def.filter(|&def| self.contains(header, func.block_of(def))) {
                let def = &func[def];
                if def.opcode.is_phi() || def.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::SIDE_EFFECTS)
                {
                    return true;
                }
                pending.extend(&def.operands);
            }
        }
        true
    }
}

fn branches_on_exec(func: &Function, block: Block) -> bool {
    let from_end =
        func.last_inst(block).into_iter().flat_map(|it| once(it).chain(preceding(func, it)));
    let mut terminators =
        from_end.map(|it| &func[it]).take_while(|it| it.is(OpcodeFlags::TERMINATOR));
    terminators.any(|it| reads(it, PhysReg::EXEC) || writes(it, PhysReg::EXEC))
}
