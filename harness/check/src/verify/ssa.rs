//! Virtual registers: one definition, which dominates every use and is not marked dead.
//!
//! A register has at most one fault, however often it is read. So a pass that forwards an already
//! faulty register to more users adds none.

use difftest_mir::{Function, Inst, Operand, RegFlags, Slot, VReg};

use super::kills::Kills;
use super::{Faults, Flow, Promises, Rule, Site};

/// A use that needs the register's value.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub slot: Slot,
    /// A PHI reads at the end of the block that the value comes from.
    pub block: usize,
    pub is_phi: bool,
    pub kills: bool,
}

pub(super) fn check(function: &Function, flow: &Flow, promises: Promises, faults: &mut Faults) {
    let mut kills = Kills::new(function, flow);
    let mut reads = Vec::new();
    let label = |slot: Slot| Site::new(function, slot.inst).label(slot.index);
    for reg in function.vregs() {
        if let Some((slot, complaint)) = extra_definition(function, flow, reg) {
            if promises.ssa {
                faults.add(
                    slot.inst,
                    Rule::SingleDefinition,
                    format!("{} {complaint}", label(slot)),
                );
            }
            continue;
        }
        reads.clear();
        reads.extend(function.uses(reg).filter_map(|slot| Read::at(function, slot)));
        let Some(first) = reads.first() else { continue };
        let Some(def) = function.defs(reg).next() else {
            faults.add(first.slot.inst, Rule::Undefined, label(first.slot));
            continue;
        };
        let is_dead = function[def].as_reg().is_some_and(|def| def.is(RegFlags::DEAD));
        if let Some(read) = reads.iter().find(|read| !read.follows(function, flow, def.inst)) {
            faults.add(read.slot.inst, Rule::Dominance, label(read.slot));
        } else if promises.liveness && is_dead {
            let reader = function[first.slot.inst].opcode;
            faults.add(def.inst, Rule::DeadFlag, format!("{} is read by {reader}", label(def)));
        } else if promises.liveness
            && let Some((kill, place)) =
                kills.premature(function.block_of(def.inst).index(), &reads)
        {
            faults.add(kill.inst, Rule::KillFlag, format!("{} is needed {place}", label(kill)));
        }
    }
}

fn extra_definition(function: &Function, flow: &Flow, reg: VReg) -> Option<(Slot, &'static str)> {
    let mut defs = function.defs(reg);
    let first = defs.next()?;
    if defs.next().is_some() {
        let last = function.defs(reg).max_by_key(|def| flow.place(def.inst))?;
        return Some((last, "is defined before"));
    }
    function[first].as_reg()?.sub.map(|_| (first, "is a subregister"))
}

impl Read {
    fn at(function: &Function, slot: Slot) -> Option<Self> {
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
    fn follows(&self, function: &Function, flow: &Flow, def: Inst) -> bool {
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
