//! A fold that makes a register live longer can leave a kill flag on a value that is read again.
//!
//! Where llc clears all of a register's kill flags, so does the fold. Where llc forgets them,
//! clearing all would differ from its output even when that is right. So those folds name the
//! register here, and at the end only the flags that it outlives are cleared.

use crate::budget::Budget;
use crate::replay::Replayer;
use crate::rewrite::clear_kill_flag;
use crate::steps::Departure;
use difftest_mir::{Block, Function, Operand, Reg, RegFlags, Slot, VReg};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Registers whose live ranges were extended, each with the fault that a stale flag would be in llc.
#[derive(Default)]
pub(crate) struct ExtendedRanges(BTreeMap<VReg, Departure>);

impl ExtendedRanges {
    pub(crate) fn add(&mut self, reg: impl Into<Reg>, fault: Departure) {
        self.0.extend(reg.into().as_virtual().map(|reg| (reg, fault)));
    }

    /// `new` has taken over the uses of `old`, with their flags.
    pub(crate) fn inherit(&mut self, old: VReg, new: VReg) {
        if let Some(fault) = self.0.remove(&old) {
            self.0.insert(new, fault);
        }
    }

    pub(crate) fn clear_stale_kills(
        &mut self,
        func: &mut Function,
        replayer: &Replayer,
        budget: &Budget,
    ) {
        self.0.retain(|&reg, _| func.uses(reg).any(|slot| has(func, slot, RegFlags::KILL)));
        if self.0.is_empty() {
            return;
        }
        let liveness = Liveness::of(func);
        for (&reg, &fault) in &self.0 {
            // It is always sound to have no kill flag.
            if budget.is_used_up() {
                func.clear_kill_flags(reg);
                continue;
            }
            for slot in liveness.stale_kills(func, reg, budget) {
                if !replayer.stale_kill(fault) {
                    clear_kill_flag(func, slot);
                }
            }
        }
    }
}

fn has(func: &Function, slot: Slot, flag: RegFlags) -> bool {
    func[slot].as_reg().is_some_and(|reg| reg.is(flag))
}

struct Liveness {
    predecessors: Vec<Vec<Block>>,
    /// For each instruction, its place in the layout.
    places: Vec<usize>,
}

impl Liveness {
    fn of(func: &Function) -> Self {
        let mut places = vec![0; func.inst_limit()];
        func.all_insts().enumerate().for_each(|(place, inst)| places[inst.index()] = place);
        Self { predecessors: func.predecessors(), places }
    }

    fn stale_kills(&self, func: &Function, reg: VReg, budget: &Budget) -> Vec<Slot> {
        let home = func.def(reg).map(|def| func.block_of(def));
        let mut last_read: FxHashMap<Block, usize> = FxHashMap::default();
        let mut pending: Vec<Block> = Vec::new();
        for slot in func.uses(reg).filter(|&slot| !has(func, slot, RegFlags::UNDEF)) {
            let (user, block) = (&func[slot.inst], func.block_of(slot.inst));
            match user.operands.get(slot.index + 1) {
                // A PHI reads at the end of the block that the value comes from.
                Some(&Operand::Block(from)) if user.opcode.is_phi() => pending.push(from),
                _ => {
                    let last = last_read.entry(block).or_default();
                    *last = self.places[slot.inst.index()].max(*last);
                }
            }
        }

        let before = |block: Block| self.predecessors[block.index()].iter().copied();
        pending.extend(last_read.keys().copied().filter(|&it| Some(it) != home).flat_map(before));
        let mut live_out = FxHashSet::default();
        while let Some(block) = pending.pop() {
            budget.spend(1);
            if live_out.insert(block) && Some(block) != home {
                pending.extend(before(block));
            }
        }

        let is_outlived = |slot: &Slot| {
            let (block, place) = (func.block_of(slot.inst), self.places[slot.inst.index()]);
            live_out.contains(&block) || last_read.get(&block).is_some_and(|&last| last > place)
        };
        let kills = func.uses(reg).filter(|&slot| has(func, slot, RegFlags::KILL));
        kills.filter(|slot| !func[slot.inst].opcode.is_phi()).filter(is_outlived).collect()
    }
}
