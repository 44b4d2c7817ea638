//! Literals, and the constant bus that brings them and SGPRs to a vector instruction.

use difftest_amdgpu::{
    Constants, Feature, OpcodeFlags, OperandInfo, OperandKind, OperandName, PhysReg, RegFile,
    ValueType, op,
};
use difftest_mir::{Operand, Reg, RegFlags, RegOperand};
use smallvec::SmallVec;

use super::addresses::{frame_index_is_literal, is_64_bit_relocation};
use super::{Faults, Rule, Site};

/// The encodings that may be followed by a literal. Pseudos outside them take any constant.
const ENCODED: OpcodeFlags = OpcodeFlags::SOP1
    .union(OpcodeFlags::SOP2)
    .union(OpcodeFlags::SOPC)
    .union(OpcodeFlags::VOP1)
    .union(OpcodeFlags::VOP2)
    .union(OpcodeFlags::VOPC)
    .union(OpcodeFlags::VOP3)
    .union(OpcodeFlags::VOP3P);

pub(super) fn check(site: Site<'_>, faults: &mut Faults) {
    if !site.desc.is(OpcodeFlags::VALU | OpcodeFlags::SALU) {
        return;
    }
    let mut literals: SmallVec<[&Operand; 4]> = SmallVec::new();
    // The bus carries a literal once for each width at which it is read.
    let (mut narrow, mut wide) = (false, false);
    let mut sgprs: SmallVec<[RegOperand; 4]> = SmallVec::new();
    for (index, (operand, info)) in site.operands.iter().zip(site.desc.operands()).enumerate() {
        if let Operand::Reg(reg) = *operand {
            let is_new = !sgprs.iter().any(|seen| (seen.reg, seen.sub) == (reg.reg, reg.sub));
            if is_new && is_alu_source(info) && is_on_bus(site, reg) {
                sgprs.push(reg);
            }
            continue;
        }
        let is_literal = is_literal(site, operand, info);
        if let Some(reason) = unencodable(site, operand, info, is_literal) {
            faults.add(site.inst, Rule::Literal, format!("{} {reason}", site.label(index)));
        } else if is_literal {
            let is_wide = matches!(info.kind.value_type(), Some(ValueType::I64 | ValueType::F64))
                || info.kind == OperandKind::Literal(64);
            *(if is_wide { &mut wide } else { &mut narrow }) = true;
            if !literals.contains(&operand) {
                literals.push(operand);
            }
        }
    }
    let is_vector = site.desc.is(OpcodeFlags::VALU);
    if literals.len() > 1 && (is_vector || site.desc.is(ENCODED)) {
        faults.add(site.inst, Rule::LiteralCount, format!("it has {}", literals.len()));
    } else if is_vector {
        check_bus(site, &sgprs, usize::from(narrow) + usize::from(wide), faults);
    }
}

fn is_alu_source(info: &OperandInfo) -> bool {
    matches!(info.name, Some(OperandName::Src0 | OperandName::Src1 | OperandName::Src2))
}

fn is_literal(site: Site<'_>, operand: &Operand, info: &OperandInfo) -> bool {
    (info.kind.is_source() || info.kind == OperandKind::InlinePair)
        && match *operand {
            Operand::Imm(value) => !info.kind.is_inline(value, site.gpu),
            Operand::FrameIndex(index) => {
                matches!(info.kind, OperandKind::Literal(_))
                    || frame_index_is_literal(site, index, info)
            }
            _ => true,
        }
}

fn unencodable(
    site: Site<'_>,
    operand: &Operand,
    info: &OperandInfo,
    is_literal: bool,
) -> Option<&'static str> {
    let value = operand.as_imm();
    let is_vop3 = site.desc.is(OpcodeFlags::VOP3 | OpcodeFlags::VOP3P);
    match info.kind {
        OperandKind::Source(..)
            if info.name == Some(OperandName::Src2) && has_accumulator_bug(site) =>
        {
            Some("takes no constant on this GPU")
        }
        _ if !is_literal => None,
        OperandKind::InlinePair
        | OperandKind::Source(_, Constants::Inline | Constants::InlineAccumulator) => {
            value.map(|_| "takes only inline constants")
        }
        _ if is_vop3 && !site.gpu.has(Feature::VOP3_LITERAL) => {
            Some("is a literal, and VOP3 takes none on this GPU")
        }
        _ if is_vop3 && is_64_bit_relocation(site, operand) => {
            Some("is a 64-bit address, and a literal in VOP3 has 32 bits")
        }
        OperandKind::Source(value_type @ (ValueType::I64 | ValueType::F64), _) => {
            let is_expanded = !site.desc.is(ENCODED) || site.opcode.name().ends_with("_PSEUDO");
            let takes_64_bits = is_expanded || site.gpu.has(Feature::LITERALS_64_BIT) && !is_vop3;
            (!takes_64_bits && !fits_32_bits(value?, value_type)).then_some("needs over 32 bits")
        }
        _ => None,
    }
}

fn has_accumulator_bug(site: Site<'_>) -> bool {
    site.desc.is(OpcodeFlags::MAI) && site.gpu.has(Feature::MFMA_INLINE_LITERAL_BUG)
}

/// An integer literal is extended, and a float literal is the high half. Releases before 18 wrote
/// that half alone.
fn fits_32_bits(value: i64, value_type: ValueType) -> bool {
    let is_word = (i32::MIN.into()..=u32::MAX.into()).contains(&value);
    is_word || value_type == ValueType::F64 && value as u32 == 0
}

fn is_on_bus(site: Site<'_>, operand: RegOperand) -> bool {
    let is_free = |reg: PhysReg| reg == PhysReg::LDS_DIRECT || PhysReg::SGPR_NULL64.covers(reg);
    site.file(operand) == Some(RegFile::Sgpr) && !operand.reg.as_physical().is_some_and(is_free)
}

fn check_bus(site: Site<'_>, sgprs: &[RegOperand], literals: usize, faults: &mut Faults) {
    let count = if site.opcode == op::V_WRITELANE_B32 {
        // The lane number can come from $m0 by a path of its own.
        sgprs.iter().filter(|operand| operand.reg != PhysReg::M0.into()).count()
    } else {
        let is_named = |reg: PhysReg| {
            sgprs.iter().any(|it| it.reg.as_physical().is_some_and(|named| named.overlaps(reg)))
        };
        sgprs.len() + literals + usize::from(implicit_scalar(site).is_some_and(|it| !is_named(it)))
    };
    let limit = site.opcode.constant_bus_limit(site.gpu);
    if count > limit {
        let detail = format!("{count} SGPRs and literals, where the constant bus takes {limit}");
        faults.add(site.inst, Rule::ConstantBus, detail);
    }
}

/// The carry, mask or index that the instruction reads without naming it.
fn implicit_scalar(site: Site<'_>) -> Option<PhysReg> {
    site.instruction.implicit_operands().iter().find_map(|operand| match *operand {
        Operand::Reg(RegOperand { reg: Reg::Physical(reg), flags, .. }) => {
            let is_scalar =
                PhysReg::VCC.covers(reg) || [PhysReg::M0, PhysReg::FLAT_SCR].contains(&reg);
            (is_scalar && !flags.contains(RegFlags::DEF)).then_some(reg)
        }
        _ => None,
    })
}
