//! Where each VGPR is read. The function keeps use lists only for virtual registers.
//!
//! No fold makes an existing instruction read a physical VGPR that it did not read before. So each
//! instruction is listed once, and dropped when it is found to read the register no longer.

use difftest_mir::{Function, Inst, Reg, Slot};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub(crate) struct VgprReads {
    readers: RefCell<FxHashMap<Reg, Vec<Inst>>>,
    /// How many of the function's instructions have been listed.
    listed: Cell<usize>,
    /// Registers whose only reads are copies that lead into a cycle, which no fold opens.
    before_cycle: RefCell<FxHashSet<Reg>>,
}

impl VgprReads {
    /// The read of exactly this register, if there is one and no other.
    pub(crate) fn only(&self, func: &Function, reg: Reg) -> Option<Slot> {
        if let Some(reg) = reg.as_virtual() {
            return func.only_use(reg);
        }
        self.list_new_instructions(func);
        let mut readers = self.readers.borrow_mut();
        let readers = readers.get_mut(&reg)?;
        let mut found = Vec::new();
        while let Some(inst) = readers.pop_if(|_| found.len() < 2) {
            if !func.is_removed(inst) {
                found.extend(reads(func, inst).filter(|it| it.0 == reg).map(|it| it.1));
            }
        }
        found.iter().for_each(|slot| list_once(readers, slot.inst));
        found.first().copied().filter(|_| found.len() == 1)
    }

    pub(crate) fn leads_to_cycle(&self, reg: Reg) -> bool {
        self.before_cycle.borrow().contains(&reg)
    }

    pub(crate) fn note_way_to_cycle(&self, way: FxHashSet<Reg>) {
        self.before_cycle.borrow_mut().extend(way);
    }

    fn list_new_instructions(&self, func: &Function) {
        let mut readers = self.readers.borrow_mut();
        for inst in func.insts_made_since(self.listed.replace(func.inst_limit())) {
            for (reg, _) in reads(func, inst).filter(|it| it.0.as_physical().is_some()) {
                list_once(readers.entry(reg).or_default(), inst);
            }
        }
    }
}

fn list_once(readers: &mut Vec<Inst>, inst: Inst) {
    if readers.last() != Some(&inst) {
        readers.push(inst);
    }
}

fn reads(func: &Function, inst: Inst) -> impl Iterator<Item = (Reg, Slot)> {
    let operands = func[inst].operands.iter().enumerate();
    operands.filter_map(move |(index, operand)| {
        let read = operand.as_reg().filter(|it| it.is_use() && !func[inst].opcode.is_debug())?;
        Some((read.reg, inst.slot(index)))
    })
}
