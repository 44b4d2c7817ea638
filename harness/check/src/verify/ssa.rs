//! Virtual registers: one definition, which dominates every use and is not marked dead.
//!
//! A register has at most one fault, however often it is read. So a pass that forwards an already
//! faulty register to more users adds none.

use difftest_mir::{Function, RegFlags, Slot, VReg};

use super::kills::Kills;
use super::reads::Read;
use super::{Faults, Flow, Promises, Rule, Site};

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
