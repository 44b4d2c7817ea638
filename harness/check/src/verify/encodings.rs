//! The limits of particular encodings and instructions, which their operand classes do not express.

use std::sync::LazyLock;

use difftest_amdgpu::{
    Feature, Generation, OpcodeFlags, OperandName, PhysReg, RegFile, Release, SourceModifiers,
    Subtarget, op,
};
use difftest_mir::{Function, Operand, RegFlags};

use super::{Faults, Rule, Site};
use OperandName::*;

const SDWA_SCALAR: Feature = Feature::named("sdwa-scalar");
const SDWA_OMOD: Feature = Feature::named("sdwa-omod");
const SDWA_SDST: Feature = Feature::named("sdwa-sdst");
const SDWA_COMPARE_MODIFIERS: Feature = Feature::named("sdwa-out-mods-vopc");
const DPP_64_BIT: Feature = Feature::named("dpp-64bit");
const SOURCES: [OperandName; 3] = [Src0, Src1, Src2];

type Complaint = Option<&'static str>;

pub(super) fn check(site: Site<'_>, faults: &mut Faults) {
    let mut report = |rule: Rule, complaint: Complaint| {
        if let Some(complaint) = complaint {
            faults.add(site.inst, rule, complaint);
        }
    };
    if site.desc.is(OpcodeFlags::SDWA) {
        report(Rule::Sdwa, sdwa_sources(site).or_else(|| sdwa_result(site)));
    }
    if site.desc.is(OpcodeFlags::DPP) {
        report(Rule::Dpp, dpp_second_source(site).or_else(|| dpp_of_64_bits(site)));
    }
    if site.desc.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE) {
        report(Rule::Agpr, memory_data(site));
    }
    if site.desc.is(OpcodeFlags::SOPK) {
        report(Rule::Literal, short_immediate(site));
    }
    match site.opcode {
        op::V_ACCVGPR_WRITE_B32_e64 => report(Rule::Agpr, accumulator_write(site)),
        op::V_DIV_SCALE_F32_e64 | op::V_DIV_SCALE_F64_e64 => {
            report(Rule::DivScale, scaled_source(site));
            let has_abs =
                SOURCES.iter().any(|&it| modifiers(site, it).contains(SourceModifiers::ABS));
            report(Rule::Modifier, has_abs.then_some("the carry-out encoding has no abs"));
        }
        op::V_PK_ADD_F32 | op::V_PK_MUL_F32 | op::V_PK_FMA_F32 => {
            report(Rule::Modifier, packed_scalar(site));
        }
        _ if site.desc.operands().iter().any(|operand| operand.is_pair) => {
            report(Rule::Modifier, packed_scalar(site));
        }
        _ => {}
    }
    // Where AGPRs are lacking, that is the one fault, and not each instruction that moves them.
    if (!site.opcode.is_encodable(site.gpu) || is_on_no_gpu(site) || has_lost_its_opcode(site))
        && (site.gpu.has(Feature::MAI_INSTS) || !names_agpr(site))
    {
        report(Rule::Opcode, Some(site.opcode.name()));
    }
}

/// From GFX90A on, V_FMAC_F64 has the short opcode of V_MUL_LEGACY_F32 (CDNA 2 manual, VOP2 instructions).
fn has_lost_its_opcode(site: Site<'_>) -> bool {
    let form = site.opcode.name().strip_prefix("V_MUL_LEGACY_F32_");
    matches!(form, Some("e32" | "sdwa" | "dpp")) && site.gpu.has(Feature::GFX90A_INSTS)
}

/// LLVM generates forms that no GPU has, and to the tables those look like pseudos, which every GPU
/// has. But no pseudo is DPP, or has a true 16-bit variant to stand in for it.
fn is_on_no_gpu(site: Site<'_>) -> bool {
    static GFX6: LazyLock<Subtarget> =
        LazyLock::new(|| Subtarget::in_release(Release::NEWEST, "amdgcn", "gfx600", ""));
    let (name, release) = (site.opcode.name(), site.gpu.release());
    let has_16_bit_variant = || {
        let (stem, encoding) = name.rsplit_once('_').unwrap_or_default();
        release.opcode(&format!("{stem}_fake16_{encoding}")).is_some()
    };
    let is_vector_encoding = site.desc.is(OpcodeFlags::VALU) && !name.contains("PSEUDO");
    is_vector_encoding
        && release.has_own_tables()
        && site.opcode.is_encodable(&GFX6)
        && (site.desc.is(OpcodeFlags::DPP)
            || site.gpu.has(Feature::TRUE16) && name.contains("16") && has_16_bit_variant())
}

pub(super) fn check_agprs_exist(function: &Function, faults: &mut Faults) {
    if !function.subtarget.has(Feature::MAI_INSTS)
        && let Some(inst) = function.all_insts().find(|&it| names_agpr(Site::new(function, it)))
    {
        faults.add(inst, Rule::NoAgprs, "this is the first instruction to name one");
    }
}

/// The assembler refuses anything else before GFX11.5.
fn dpp_second_source(site: Site<'_>) -> Complaint {
    let is_scalar = site.instruction.named(Src1).is_some_and(|it| !it.is_reg())
        || file(site, Src1) == Some(RegFile::Sgpr);
    (is_scalar && !site.gpu.has(Feature::DPP_SRC1_SGPR)).then_some("src1 must be a VGPR")
}

fn dpp_of_64_bits(site: Site<'_>) -> Complaint {
    let is_wide = |name| {
        site.named_reg(name)
            .is_some_and(|it| site.bits(it) == Some(64) && site.file(it) != Some(RegFile::Sgpr))
    };
    let is_split = site.opcode.name().contains("DPP_PSEUDO");
    (!is_split && !site.gpu.has(DPP_64_BIT) && [Vdst, Src0, Src1].into_iter().any(is_wide))
        .then_some("an operand has 64 bits")
}

fn names_agpr(site: Site<'_>) -> bool {
    site.instruction.regs().any(|operand| site.file(operand) == Some(RegFile::Agpr))
}

fn file(site: Site<'_>, name: OperandName) -> Option<RegFile> {
    site.file(site.named_reg(name)?)
}

fn modifiers(site: Site<'_>, source: OperandName) -> SourceModifiers {
    let bits = source.modifiers().map_or(0, |name| site.instruction.field(name));
    SourceModifiers::from_bits_retain(bits)
}

fn sdwa_sources(site: Site<'_>) -> Complaint {
    const SELECTIONS: std::ops::RangeInclusive<i64> = 0..=6;
    let instruction = site.instruction;
    if SOURCES.iter().filter_map(|&name| instruction.named(name)).any(|it| !it.is_reg()) {
        Some("a source is not a register")
    } else if !site.gpu.has(SDWA_SCALAR)
        && SOURCES.iter().any(|&name| file(site, name) == Some(RegFile::Sgpr))
    {
        Some("a source is an SGPR")
    } else if [Src0Sel, Src1Sel, DstSel]
        .iter()
        .any(|&it| !SELECTIONS.contains(&instruction.field(it)))
    {
        Some("a selection names no byte, word or dword")
    } else if site.opcode.name().ends_with("F8_sdwa") && !modifiers(site, Src0).is_empty() {
        Some("an 8-bit float takes no modifier")
    } else {
        None
    }
}

fn sdwa_result(site: Site<'_>) -> Complaint {
    const PRESERVE: i64 = 2;
    let is_set = |name: OperandName| site.instruction.field(name) != 0;
    let is_compare = site.opcode.name().starts_with("V_CMP");
    let goes_elsewhere =
        || site.instruction.result().is_some_and(|it| it.reg != PhysReg::VCC.into());
    let keeps_old =
        || site.instruction.regs().any(|it| it.is(RegFlags::IMPLICIT) && it.tied_to == Some(0));
    if is_set(Omod) && !site.gpu.has(SDWA_OMOD) {
        Some("it has an output modifier")
    } else if is_compare && !site.gpu.has(SDWA_SDST) && goes_elsewhere() {
        Some("a comparison writes a register other than $vcc")
    } else if is_compare && is_set(Clamp) && !site.gpu.has(SDWA_COMPARE_MODIFIERS) {
        Some("a comparison is clamped")
    } else if site.instruction.field(DstUnused) == PRESERVE && !keeps_old() {
        Some("the result is not tied to the value whose other bits it preserves")
    } else {
        None
    }
}

/// One bit of the encoding chooses the file for all of an access's data, and only from GFX90A on.
fn memory_data(site: Site<'_>) -> Complaint {
    if site.desc.is(OpcodeFlags::SPILL) {
        return None;
    }
    let data = [Vdst, Vdata, Data0, Data1].map(|name| file(site, name));
    if !data.contains(&Some(RegFile::Agpr)) {
        None
    } else if !site.gpu.has(Feature::GFX90A_INSTS) {
        Some("memory is accessed through an AGPR")
    } else {
        data.contains(&Some(RegFile::Vgpr)).then_some("the data is partly in VGPRs")
    }
}

fn accumulator_write(site: Site<'_>) -> Complaint {
    let is_scalar = file(site, Src0) == Some(RegFile::Sgpr);
    (is_scalar && !site.gpu.has(Feature::GFX90A_INSTS)).then_some("an SGPR is written to an AGPR")
}

fn short_immediate(site: Site<'_>) -> Complaint {
    let value = site.instruction.named(Simm16)?.as_imm()?;
    let name = site.opcode.name();
    let is_unsigned =
        name.starts_with("S_GETREG") || name.starts_with("S_CMPK") && name.contains("_U32");
    let fits =
        if is_unsigned { u16::try_from(value).is_ok() } else { i16::try_from(value).is_ok() };
    (!fits).then_some("simm16 needs over 16 bits")
}

fn scaled_source(site: Site<'_>) -> Complaint {
    // Outside a kernel, each frame index is given a register of its own.
    let source = |name: OperandName| match *site.instruction.named(name)? {
        Operand::Reg(it) => Some(Some((it.reg, it.sub))),
        Operand::FrameIndex(_) if !site.function.is_entry_function() => Some(None),
        _ => None,
    };
    let (scaled, others) = (source(Src0)?, [source(Src1)?, source(Src2)?]);
    let is_one = scaled.is_some() && others.contains(&scaled);
    (!is_one).then_some("src0 is neither src1 nor src2")
}

/// From GFX12 on, these read only the low half of an SGPR pair.
fn packed_scalar(site: Site<'_>) -> Complaint {
    let high = SourceModifiers::OP_SEL | SourceModifiers::OP_SEL_HI;
    let reads_high = |&name: &OperandName| {
        file(site, name) == Some(RegFile::Sgpr) && modifiers(site, name).intersects(high)
    };
    (site.gpu.generation() >= Generation::Gfx12 && SOURCES.iter().any(reads_high))
        .then_some("op_sel picks the high half of an SGPR pair")
}
