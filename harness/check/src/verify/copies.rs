//! The instructions that only move bits between registers. Their opcodes demand no class, so llc's
//! verifier lets most faults in them through.

use difftest_amdgpu::{RegFile, SubReg, op};
use difftest_mir::{Operand, RegOperand};

use super::classes::{describe, has_part};
use super::{Faults, Rule, Site};

pub(super) fn check(site: Site<'_>, faults: &mut Faults) {
    let Some(result) = site.instruction.result() else { return };
    let mut copy = Copy { site, result, faults };
    match site.opcode {
        op::COPY | op::WWM_COPY => copy.source(1, None),
        op::PHI => (1..site.operands.len()).step_by(2).for_each(|index| copy.source(index, None)),
        op::REG_SEQUENCE => copy.sequence(),
        op::INSERT_SUBREG => {
            copy.source(1, None);
            copy.piece(2);
        }
        _ => {}
    }
}

struct Copy<'a> {
    site: Site<'a>,
    result: RegOperand,
    faults: &'a mut Faults,
}

impl Copy<'_> {
    fn fault(&mut self, rule: Rule, detail: impl Into<String>) {
        self.faults.add(self.site.inst, rule, detail);
    }

    fn sequence(&mut self) {
        let count = self.site.instruction.explicit_count();
        if count.is_multiple_of(2) {
            return self.fault(Rule::OperandCount, "REG_SEQUENCE takes an index for each register");
        }
        if self.result.reg.as_virtual().is_none() || self.result.sub.is_some() {
            return self.fault(Rule::OperandKind, "the result must be a whole virtual register");
        }
        let mut filled_halves = 0u128;
        for index in (1..count).step_by(2) {
            let Some(sub) = self.piece(index) else { continue };
            let halves = ((1u128 << (sub.bits() / 16)) - 1) << (sub.offset() / 16);
            if filled_halves & halves != 0 {
                self.fault(Rule::SubregisterIndex, format!("{} is filled twice", sub.name()));
            }
            filled_halves |= halves;
        }
    }

    /// Checks a source and the index after it, and returns the index if it is sound.
    fn piece(&mut self, index: usize) -> Option<SubReg> {
        let number = self.site.operands.get(index + 1).and_then(Operand::as_imm);
        let Some(sub) = number.and_then(SubReg::from_number) else {
            self.fault(Rule::SubregisterIndex, format!("operand {} is not an index", index + 1));
            return None;
        };
        self.source(index, Some(sub));
        let class = self.site.function.class_of(self.result.reg)?;
        if !has_part(class, sub) {
            self.fault(Rule::SubregisterIndex, format!("{class:?} has no {}", sub.name()));
            return None;
        }
        Some(sub)
    }

    /// Checks a source that goes into the result, or into that part of it.
    fn source(&mut self, index: usize, part: Option<SubReg>) {
        let site = self.site;
        let Some(source) = site.reg(index) else {
            return self.fault(Rule::CopySource, site.label(index));
        };
        let target = self.result.with_sub(part.or(self.result.sub));
        let (Some(from), Some(to)) = (site.bits(source), site.bits(target)) else { return };
        // A condition is widened to a lane mask later, and may then be of any file.
        if from == 1 || to == 1 {
            return;
        }
        // A 16-bit value is kept in the low half of a 32-bit register, and SGPRs have no other way.
        let rule = if from.max(32) != to.max(32) {
            Rule::CopySize
        } else if site.file(target) == Some(RegFile::Sgpr) && is_vector(site, source) {
            Rule::CopyToScalar
        } else {
            return;
        };
        self.fault(rule, format!("{} into {}", describe(site, source), describe(site, target)));
    }
}

fn is_vector(site: Site<'_>, operand: RegOperand) -> bool {
    site.function.class_of(operand.reg).is_some_and(|class| !class.has(RegFile::Sgpr))
}
