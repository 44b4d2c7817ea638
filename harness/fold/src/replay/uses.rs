//! llc's faults in making uses read another register.

use super::replayer::Replayer;
use crate::moves;
use crate::steps::Departure;
use difftest_mir::{Function, Inst, RegOperand, VReg};

impl Replayer<'_> {
    /// llc reads a register that has no value without marking it `undef`.
    pub(crate) fn lost_undef_flag(&self, read: RegOperand) -> Option<RegOperand> {
        self.repeats(Departure::LostUndefFlag).then_some(read)
    }

    /// llc leaves a kill flag that its register outlives. Each fold has its own such fault.
    pub(crate) fn stale_kill(&self, fault: Departure) -> bool {
        self.repeats(fault)
    }

    /// llc leaves no copy, and puts `same` wherever the result is named, even in other writes.
    pub(crate) fn erase_and_rename(&self, func: &mut Function, inst: Inst, same: VReg) -> bool {
        match moves::result(func, inst) {
            Some(_) if self.repeats(Departure::ResultOfOtherClass) => {}
            None if self.repeats(Departure::ResultIsPhysreg) => {}
            _ => return false,
        }
        let Some(result) = func[inst].result() else { return true };
        let renamed = |old: RegOperand| {
            if old.reg == result.reg { RegOperand { reg: same.into(), ..old } } else { old }
        };
        func.remove(inst);
        for inst in func.all_insts().collect::<Vec<_>>() {
            for index in 0..func[inst].operands.len() {
                func.edit_reg(inst.slot(index), renamed);
            }
        }
        true
    }
}
