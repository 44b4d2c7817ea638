//! The reads of a virtual register, each in the block where it counts.

use difftest_mir::{Function, Inst, Operand, RegFlags, Slot};

use super::Flow;

/// A use that needs the register's value.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub slot: Slot,
    /// A PHI reads at the end of the block that the value comes from.
    pub block: usize,
    pub is_phi: bool,
    pub kills: bool,
}

impl Read {
    pub(super) fn at(function: &Function, slot: Slot) -> Option<Self> {
        let operand = function[slot].as_reg().filter(|it| !it.is(RegFlags::UNDEF))?;
        let instruction = &function[slot.inst];
        let is_phi = instruction.opcode.is_phi();
        let block = match instruction.operands.get(slot.index + 1) {
            _ if !is_phi => function.block_of(slot.inst),
            Some(&Operand::Block(from)) => from,
            _ => return None,
        };
        Some(Self { slot, block: block.index(), is_phi, kills: operand.is(RegFlags::KILL) })
    }

    /// Whether every path to here passes `def`.
    pub(super) fn follows(&self, function: &Function, flow: &Flow, def: Inst) -> bool {
        let home = function.block_of(def).index();
        if !flow.is_reachable(self.block) {
            true
        } else if home == self.block {
            self.is_phi || flow.place(def) < flow.place(self.slot.inst)
        } else {
            flow.dominates(home, self.block)
        }
    }
}
