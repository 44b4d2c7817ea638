//! What every fold is handed.

use crate::analysis::{Loops, VgprReads};
use crate::budget::Budget;
use crate::replay::Replayer;
use crate::stale_kills::ExtendedRanges;
use crate::steps::{Departure, Guard, Rule, Step};
use crate::trace::Trace;
use difftest_amdgpu::{
    Change, Feature, InstrDesc, Opcode, RegClass, RegFile, RegisterInfo, Subtarget,
};
use difftest_mir::{Function, Reg, VReg};
use std::cell::OnceCell;

pub(crate) struct Pass<'a> {
    pub(crate) func: &'a mut Function,
    pub(crate) extended: ExtendedRanges,
    pub(crate) replayer: Replayer<'a>,
    pub(crate) budget: Budget,
    pub(crate) vgpr_reads: VgprReads,
    trace: &'a Trace,
    loops: OnceCell<Loops>,
}

/// A fold returns `Some(Folded)` if it was made, so that `?` can end it at any guard.
pub(crate) struct Folded;

impl<'a> Pass<'a> {
    pub(crate) fn new(func: &'a mut Function, trace: &'a Trace, faults: &'a [Step]) -> Self {
        let replayer = Replayer::new(trace, faults);
        let (budget, (extended, vgpr_reads, loops)) = (Budget::of(func), Default::default());
        Self { func, extended, replayer, budget, vgpr_reads, trace, loops }
    }

    pub(crate) fn subtarget(&self) -> &Subtarget {
        &self.func.subtarget
    }

    pub(crate) fn desc(&self, opcode: Opcode) -> InstrDesc {
        self.func.desc(opcode)
    }

    pub(crate) fn registers(&self) -> RegisterInfo {
        self.func.registers()
    }

    /// Whether the release whose output is to be printed has made this change.
    pub(crate) fn follows(&self, change: Change) -> bool {
        self.func.release().has(change)
    }

    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.subtarget().has(feature)
    }

    /// The register's class. One from before instruction selection may have only a bank, which llc
    /// misreads as a class. Where that goes well, it ends up with these.
    pub(crate) fn class_of(&self, reg: impl Into<Reg>) -> Option<RegClass> {
        let reg = reg.into();
        self.func.class_of(reg).or_else(|| {
            let bank = self.func[reg.as_virtual()?].bank?;
            require(!self.follows(Change::BankHasNoClass))?;
            self.llc_dies(Departure::BankTakenForClass);
            match bank {
                "sgpr" => Some(RegClass::SREG_32_XEXEC_HI),
                "vgpr" => Some(RegClass::VGPR_32_LO256),
                "vcc" if self.subtarget().is_wave32() => Some(RegClass::SREG_32_XM0_XEXEC),
                "vcc" => Some(RegClass::SREG_64_XEXEC),
                _ => None,
            }
        })
    }

    /// Whether the register can only be of this file.
    pub(crate) fn is_in(&self, file: RegFile, reg: impl Into<Reg>) -> bool {
        self.class_of(reg).is_some_and(|class| class.file() == Some(file))
    }

    /// The AGPR class of this register's size.
    pub(crate) fn equivalent_agpr_class(&self, reg: VReg) -> Option<RegClass> {
        RegClass::largest(RegFile::Agpr, self.func[reg].class?.bits(), self.subtarget())
    }

    /// No fold changes the control flow, so the loops are found at most once.
    pub(crate) fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::of(self.func))
    }

    pub(crate) fn note(&self, rule: Rule) {
        self.trace.note(rule.into());
    }

    pub(crate) fn folded(&self, rule: Rule) -> Option<Folded> {
        self.note(rule);
        Some(Folded)
    }

    /// Ends the fold, as llc does, and notes why.
    pub(crate) fn stop<T>(&self, guard: Guard) -> Option<T> {
        self.trace.note(guard.into());
        None
    }

    pub(crate) fn stop_if(&self, condition: bool, guard: Guard) -> Option<()> {
        if condition { self.stop(guard) } else { Some(()) }
    }

    /// The value, or a stop at this guard if there is none.
    pub(crate) fn need<T>(&self, value: Option<T>, guard: Guard) -> Option<T> {
        value.or_else(|| self.stop(guard))
    }

    /// Ends a fold that llc wrongly makes. A replay of the fault goes on with it.
    pub(crate) fn depart_if(&self, condition: bool, fault: Departure) -> Option<()> {
        if condition { self.replayer.depart(fault) } else { Some(()) }
    }

    /// Notes that llc dies here, hangs or reads stray memory. No replay of that is faithful.
    pub(crate) fn llc_dies(&self, fault: Departure) {
        self.replayer.llc_dies(fault);
    }

    /// The value. If there is none, llc dies, and the fold ends even in a replay.
    pub(crate) fn llc_dies_without<T>(&self, value: Option<T>, fault: Departure) -> Option<T> {
        if value.is_none() {
            self.llc_dies(fault);
        }
        value
    }
}

/// Ends a fold that does not apply. That is no decision, so the trace does not have it.
pub(crate) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
