//! llc's faults in folding a value into its uses.

use super::replayer::Replayer;
use crate::analysis::{all_readers, is_vcc_dead_at};
use crate::moves::Value;
use crate::rewrite::build_like;
use crate::steps::Departure;
use difftest_amdgpu::{Opcode, SubReg, op};
use difftest_mir::{Function, Inst, Position, Reg, RegOperand, Slot};

impl Replayer<'_> {
    /// llc keeps an operand's first value, though commuting has put another register there.
    pub(crate) fn stale_value(&self, first: Value, now: Value) -> Option<Value> {
        (first.operand() != now.operand() && self.repeats(Departure::CommuteSwapsPlannedValue))
            .then_some(first)
    }

    /// llc leaves an S_FMAAK_F32 with a register in place of its literal.
    pub(crate) fn fmaak_two_literals(&self) -> bool {
        self.repeats(Departure::FmaakTwoLiterals)
    }

    /// llc takes VOP3 even where it has no room for the literal.
    pub(crate) fn frame_add_illegal_form(&self, wide_form: Opcode) -> Option<Opcode> {
        self.repeats(Departure::FrameAddIllegalForm).then_some(wide_form)
    }

    /// llc follows a copy to every read of a physical register, whichever write that sees.
    pub(crate) fn splat_copy_to_physreg(&self, func: &Function, reg: Reg) -> Option<Vec<Slot>> {
        reg.as_physical()?;
        self.repeats(Departure::SplatCopyToPhysreg).then(|| all_readers(func, reg).collect())
    }

    /// For a 16-bit copy of an SGPR, llc takes every index up to `sub1` to mean the first register.
    /// `low` says that the copy reads the low half of a virtual register's dword.
    pub(crate) fn half_copy(&self, source: RegOperand, bits: u32, low: bool) -> Option<RegOperand> {
        let is_wrong = !low && bits != 32
            || source.sub.is_some_and(|index| index.offset() == 16 || index == SubReg::SUB1);
        (is_wrong && self.repeats(Departure::HalfCopyWrongSubreg)).then(|| match source.sub {
            Some(index) if index.number() > SubReg::SUB1.number() => source,
            _ => source.with_sub(Some(SubReg::SUB0).filter(|_| bits != 32)),
        })
    }

    /// llc shrinks to the opcode that it planned, though the sources have been commuted since.
    pub(crate) fn stale_opcode(&self, planned: Opcode, now: Opcode) -> Option<Opcode> {
        (planned != now && self.repeats(Departure::ShrinkCarryTwice)).then_some(planned)
    }

    /// llc shrinks the IMPLICIT_DEF that a first shrinking left, into an instruction with no sources.
    pub(crate) fn shrink_again(&self, func: &mut Function, inst: Inst, opcode: Opcode) {
        if is_vcc_dead_at(func, inst)
            && self.repeats(Departure::ShrinkCarryTwice)
            && let Some(result) = func[inst].result()
        {
            let carry_copy = func.previous_inst(inst).filter(|&it| func[it].opcode == op::COPY);
            build_like(func, inst, opcode, [result.into()]);
            if let Some(copy) = carry_copy {
                func.insert(Position::Before(inst), func[copy].clone());
            }
            let next = func.add_vreg(func.class_of(result.reg));
            func.set_operand(inst.slot(0), RegOperand { reg: next.into(), ..result });
        }
    }
}
