//! Register classes, subregisters and alignment.

use difftest_amdgpu::{Change, Feature, OperandName, PhysReg, RegClass, RegFile, SubReg, op};
use difftest_mir::{Operand, Reg, RegOperand};

use super::{Faults, Rule, Site};

pub(super) fn check(site: Site<'_>, faults: &mut Faults) {
    let described = site.desc.operands();
    // These pseudos are expanded to two moves when their result is not aligned.
    let is_split = site.opcode == op::AV_MOV_B64_IMM_PSEUDO
        || site.opcode == op::V_MOV_B64_PSEUDO && site.gpu.release().has(Change::UnalignedMove64);
    let wants_pairs = site.gpu.has(Feature::VGPR_ALIGN2) && !is_split;
    for (index, operand) in site.operands.iter().enumerate() {
        let Operand::Reg(operand) = *operand else { continue };
        let wanted = described.get(index).and_then(|info| info.class(site.gpu));
        let takes_it = |class: RegClass| {
            let mut classes = [class].into_iter().chain(site.desc.older_classes(index, class));
            classes.any(|class| fits(site, operand, class)) || is_narrow_mask(site, index, operand)
        };
        let (rule, complaint) = if let Some(complaint) = missing_part(site, operand) {
            (Rule::Subregister, complaint)
        } else if operand.is_def() && !is_allocatable(site, operand) {
            (Rule::Allocatable, format!("is {}", describe(site, operand)))
        } else if wants_pairs && wanted.is_some() && may_be_odd(site, operand) {
            (Rule::Alignment, format!("is {}", describe(site, operand)))
        } else if let Some(wanted) = wanted.filter(|&wanted| !takes_it(wanted)) {
            (Rule::RegisterClass, format!("takes {wanted:?}, not {}", describe(site, operand)))
        } else {
            continue;
        };
        faults.add(site.inst, rule, format!("{} {complaint}", site.label(index)));
    }
}

/// This pseudo is declared with a 64-bit condition on any wave, and finalize-isel expands it before
/// llc's verifier first runs.
fn is_narrow_mask(site: Site<'_>, index: usize, operand: RegOperand) -> bool {
    site.opcode == op::V_CNDMASK_B64_PSEUDO
        && site.desc.position(OperandName::Src2) == Some(index)
        && site.gpu.is_wave32()
        && (site.file(operand), site.bits(operand)) == (Some(RegFile::Sgpr), Some(32))
}

pub(super) fn has_part(class: RegClass, sub: SubReg) -> bool {
    sub.offset() + sub.bits() <= class.bits() && class.part(sub).is_some()
}

fn missing_part(site: Site<'_>, operand: RegOperand) -> Option<String> {
    let sub = operand.sub?;
    let exists = match operand.reg {
        Reg::None => true,
        Reg::Virtual(reg) => site.function[reg].class.is_some_and(|class| has_part(class, sub)),
        Reg::Physical(_) => false,
    };
    (!exists).then(|| format!("is {}", describe(site, operand)))
}

fn is_allocatable(site: Site<'_>, operand: RegOperand) -> bool {
    let class = operand.reg.as_virtual().and_then(|reg| site.function[reg].class);
    class.is_none_or(|class| site.function.registers().is_allocatable(class))
}

fn fits(site: Site<'_>, operand: RegOperand, wanted: RegClass) -> bool {
    match operand.reg {
        Reg::None => true,
        Reg::Physical(reg) => site.function.registers().contains(wanted, reg),
        Reg::Virtual(reg) => site.function[reg].class.is_some_and(|class| match operand.sub {
            Some(sub) => class.has_part_in(sub, wanted),
            // si-i1-copies has yet to make a lane mask of it.
            None if class.name() == "vreg_1" => true,
            None => wanted.includes(class),
        }),
    }
}

fn may_be_odd(site: Site<'_>, operand: RegOperand) -> bool {
    let is_odd_vector =
        |reg: PhysReg| reg.number().is_some_and(|(file, n)| file != RegFile::Sgpr && n % 2 == 1);
    let is_odd = match operand.reg {
        Reg::None => false,
        Reg::Physical(reg) => is_odd_vector(reg),
        Reg::Virtual(reg) => site.function[reg].class.is_some_and(|class| {
            let starts_odd = operand.sub.is_some_and(|sub| sub.offset() % 64 != 0);
            // A class that TableGen derives from an aligned one may lack the mark.
            let has_odd_member = class.alignment() != 2
                && site.function.registers().members(class).any(is_odd_vector);
            !class.has(RegFile::Sgpr) && (has_odd_member || starts_odd)
        }),
    };
    is_odd && site.bits(operand) > Some(32)
}

/// A physical register by its name, a virtual one by its class.
pub(super) fn describe(site: Site<'_>, operand: RegOperand) -> String {
    let whole = match operand.reg {
        Reg::None => "$noreg".to_owned(),
        Reg::Physical(reg) => format!("${reg}"),
        Reg::Virtual(reg) => {
            site.function[reg].class.map_or("a generic register", RegClass::name).into()
        }
    };
    match operand.sub {
        Some(sub) => format!("{} of {whole}", sub.name()),
        None => whole,
    }
}
