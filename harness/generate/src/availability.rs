//! Which opcodes instruction selection can give on a GPU.
//!
//! The tables say whether an instruction set has room for an opcode. They do not hold the features
//! that an opcode needs on top of that, so those are here, by the stem of its name.

use difftest_amdgpu::{
    Feature, Generation, InstrDesc, OpcodeFlags, OperandName, Relation, Release, Subtarget,
};
use std::sync::LazyLock;

const SALU_FLOAT: Feature = Feature::named("salu-float");
const FP8_CONVERSIONS: Feature = Feature::named("fp8-conversion-insts");
const SDWA_SDST: Feature = Feature::named("sdwa-sdst");
static LANDMARKS: LazyLock<[Subtarget; 2]> = LazyLock::new(|| {
    ["gfx600", "gfx1100"].map(|gpu| Subtarget::in_release(Release::NEWEST, "amdgcn", gpu, ""))
});

/// A part of a name, and the features of which the GPU needs one. The first row that fits decides.
const NEEDS: &[(&str, &[&str])] = &[
    ("V_ACCVGPR_MOV", &["gfx90a-insts"]),
    ("V_ACCVGPR", &["mai-insts"]),
    ("XF32", &["xf32-insts"]),
    ("V_MFMA_F32_16X16X32_BF16", &["gfx950-insts"]),
    ("V_MFMA_F32_16X16X32_F16", &["gfx950-insts"]),
    ("V_MFMA_F32_32X32X16_BF16", &["gfx950-insts"]),
    ("V_MFMA_F32_32X32X16_F16", &["gfx950-insts"]),
    ("V_MFMA_I32_16X16X64_I8", &["gfx950-insts"]),
    ("V_MFMA_I32_32X32X32_I8", &["gfx950-insts"]),
    ("V_MFMA", &["mai-insts"]),
    ("V_MAD_MIX", &["mad-mix-insts"]),
    ("V_FMA_MIX_F32_BF16", &["fma-mix-bf16-insts"]),
    ("V_FMA_MIX_BF16", &["fma-mix-bf16-insts"]),
    ("V_FMA_MIX", &["fma-mix-insts"]),
    ("V_MAC_F32", &["mad-mac-f32-insts"]),
    ("V_MAD_F32", &["mad-mac-f32-insts"]),
    ("V_MADAK_F32", &["mad-mac-f32-insts"]),
    ("V_MADMK_F32", &["mad-mac-f32-insts"]),
    ("V_MAC_LEGACY", &["mad-mac-f32-insts"]),
    ("V_MAD_LEGACY", &["mad-mac-f32-insts"]),
    ("V_FMAC_LEGACY", &["gfx10-3-insts"]),
    ("V_FMA_LEGACY", &["gfx10-3-insts"]),
    ("V_FMAC_F32", &["dl-insts"]),
    ("V_XNOR_B32", &["dl-insts"]),
    ("V_FMAC_F64", &["fmacf64-inst"]),
    ("V_FMAAK_F32", &["gfx10-insts", "gfx940-insts"]),
    ("V_FMAMK_F32", &["gfx10-insts", "gfx940-insts"]),
    ("V_PK_FMAC_F16", &["pk-fmac-f16-inst"]),
    ("V_PK_ADD_F32", &["packed-fp32-ops"]),
    ("V_PK_MUL_F32", &["packed-fp32-ops"]),
    ("V_PK_FMA_F32", &["packed-fp32-ops"]),
    ("V_PK_MOV_B32", &["gfx90a-insts"]),
    ("V_PK_ADD_NC_U64", &["packed-u64-ops"]),
    ("V_PK_SUB_NC_U64", &["packed-u64-ops"]),
    ("V_PK_LSHL_ADD_U64", &["packed-u64-ops"]),
    ("V_PK_ADD_F64", &["packed-fp64-ops"]),
    ("V_PK_MUL_F64", &["packed-fp64-ops"]),
    ("V_PK_FMA_F64", &["packed-fp64-ops"]),
    ("V_PK_MAX_NUM_F64", &["packed-fp64-ops"]),
    ("V_PK_MIN_NUM_F64", &["packed-fp64-ops"]),
    ("V_WMMA_F64", &["gfx1251-gemm-insts"]),
    ("V_MOV_B64_e", &["gfx940-insts", "gfx1250-insts"]),
    ("V_LSHL_ADD_U64", &["lshl-add-u64-inst"]),
    ("V_DOT2C_F32_F16", &["dot5-insts"]),
    ("V_DOT2C_I32_I16", &["dot4-insts"]),
    ("V_DOT2C_F32_BF16", &["dot13-insts"]),
    ("V_DOT4C", &["dot6-insts"]),
    ("V_DOT8C", &["dot3-insts"]),
    ("V_DOT2_F32_F16", &["dot10-insts"]),
    ("V_DOT2_F32_BF16", &["dot12-insts"]),
    ("V_DOT2_F16", &["dot9-insts"]),
    ("V_DOT2_BF16", &["dot9-insts"]),
    ("V_DOT2_", &["dot2-insts"]),
    ("V_DOT4_F32", &["dot11-insts"]),
    ("_I32_IU", &["dot8-insts"]),
    ("V_DOT4_I32", &["dot1-insts"]),
    ("V_DOT8_I32", &["dot1-insts"]),
    ("V_DOT", &["dot7-insts"]),
    ("V_BITOP3", &["bitop3-insts"]),
    ("V_PRNG", &["prng-inst"]),
    ("V_ASHR_PK", &["ashr-pk-insts"]),
    ("V_CVT_PK_BF16_F32", &["bf16-cvt-insts"]),
    ("V_CVT_F32_BF16", &["bf16-cvt-insts"]),
    ("V_CVT_PK_F16_F32", &["cvt-pk-f16-f32-inst"]),
    ("V_WMMA", &["gfx11-insts"]),
    ("BF16", &["gfx1250-insts"]),
    ("MINIMUM3_F32", &["minimum3-maximum3-f32"]),
    ("MAXIMUM3_F32", &["minimum3-maximum3-f32"]),
    ("V_PK_MINIMUM3", &["minimum3-maximum3-pkf16"]),
    ("V_PK_MAXIMUM3", &["minimum3-maximum3-pkf16"]),
    ("GLOBAL_", &["flat-global-insts"]),
    ("SCRATCH_", &["flat-scratch-insts"]),
    ("FLAT_", &["flat-address-space"]),
    ("V_EXP_LEGACY", &["ci-insts"]),
    ("V_LOG_LEGACY", &["ci-insts"]),
    ("V_CEIL_F64", &["ci-insts"]),
    ("V_FLOOR_F64", &["ci-insts"]),
    ("V_RNDNE_F64", &["ci-insts"]),
    ("V_TRUNC_F64", &["ci-insts"]),
    ("V_MAD_I64_I32", &["ci-insts"]),
    ("V_MAD_U64_U32", &["ci-insts"]),
    ("V_MAXIMUM_F64", &["ieee-minimum-maximum-insts"]),
    ("V_MINIMUM_F64", &["ieee-minimum-maximum-insts"]),
];

/// Parts of the names of opcodes that came with GFX9, which shares its encodings with GFX8.
const FROM_GFX9: &str = "S_BITREPLICATE 1_ADD_U32 2_ADD_U32 3_ADD_U32 4_ADD_U32 S_MUL_HI S_PACK V_ADD3 \
    V_ADD_I V_SUB_I V_ADD_LSHL V_AND_OR V_CVT_NORM PKNORM_I16_F16 PKNORM_U16_F16 V_LSHL_ADD V_LSHL_OR \
    V_MAD_I32_I16 V_MAD_U32_U16 3_F16 3_I16 3_U16 V_OR3 V_PACK V_PK_ V_SAT_PK V_XAD _gfx9";

/// Matrix instructions of GFX908 and GFX90A that later GPUs have in other shapes.
const GONE_IN_GFX940: [&str; 8] = [
    "X2BF16",
    "X8BF16_e",
    "X8BF16_vgprcd",
    "32X4BF16_e",
    "32X4BF16_mac",
    "32X4BF16_vgprcd",
    "16X16X16I8",
    "32X32X8I8",
];

/// Parts of the names of opcodes that are never generated: they index registers, change exec or
/// the program counter, appear only after register allocation, or have rules of their own for
/// operands that the tables do not give.
const LEFT_OUT: &[&str] = &[
    "INDIRECT",
    "indirect",
    "MOVREL",
    "SWAP",
    "CMPX",
    "CMPS",
    "nosdst",
    "EXEC",
    "_PC",
    "PC_",
    "CMOV",
    "INTERP",
    "PERMLANE",
    "SCALE",
    "F8F6F4",
    "INACTIVE",
    "V_CMP_F_",
    "V_CMP_T_",
    "V_CVT_F32_BF16_t16",
    "V_CVT_F32_BF16_fake16",
    "V_MUL_LO_I32",
    "_gfx1250",
    "_SR_",
    "SMFMAC",
    "SWMMAC",
    "SCREEN",
    "PKACCUM",
    "BARRIER",
    "RFE",
    "CBRANCH",
    "GPR_IDX",
    "SENDMSG",
    "SETVSKIP",
    "SLEEP",
    "ALLOC",
    "WQM",
    "_term",
    "sideeffects",
    "QSAD",
    "TIED",
    "V_MULLIT",
    "V_NOP",
    "V_CLREXCP",
    "V_PIPEFLUSH",
    "V_PERM_PK16",
    "V_SAT_PK4",
    "V_MOV_B16_fake16",
    "SHADER_CYCLES",
    "_dpp8",
];

/// The pseudos that selection gives and a later pass expands.
const EXPANDED_LATER: &[&str] = &["V_CNDMASK_B64_PSEUDO", "V_MAX_BF16_PSEUDO_e64"];

pub(crate) fn is_available(desc: InstrDesc, subtarget: &Subtarget) -> bool {
    let name = desc.name();
    let is_left_out = LEFT_OUT.iter().any(|part| name.contains(part))
        && !name.starts_with("V_DIV_SCALE")
        || name.contains("PSEUDO") && !EXPANDED_LATER.contains(&name);
    let has = |name: &&str| Feature::from_name(name).is_some_and(|it| subtarget.has(it));
    let needs = || NEEDS.iter().find(|(part, _)| name.contains(part));
    desc.is_encodable(subtarget)
        && !is_left_out
        && needs().is_none_or(|(_, features)| features.iter().any(has))
        && is_in_generation(desc, subtarget)
        && is_right_variant(desc, subtarget)
        && (!has_8_bit_floats(desc) || is_selected_for_8_bit_floats(desc, subtarget))
}

pub(crate) fn has_8_bit_floats(desc: InstrDesc) -> bool {
    desc.name().contains("_FP8") || desc.name().contains("_BF8")
}

/// Of the many forms of each conversion, GFX940 and GFX12 use different ones.
fn is_selected_for_8_bit_floats(desc: InstrDesc, subtarget: &Subtarget) -> bool {
    let name = desc.name().replace("BF8", "FP8");
    let forms = match subtarget.generation() {
        _ if name.starts_with("V_DOT4") => return !desc.is(OpcodeFlags::DPP),
        _ if !subtarget.has(FP8_CONVERSIONS) => return false,
        Generation::Gfx9 => {
            "F32_FP8_e32 F32_FP8_sdwa PK_F32_FP8_e32 PK_F32_FP8_sdwa PK_FP8_F32_e64"
        }
        Generation::Gfx12 if !subtarget.has(Feature::GFX1250_INSTS) => {
            "F32_FP8_OP_SEL_e64 PK_F32_FP8_fake16_e64 PK_FP8_F32_fake16_e64"
        }
        _ => "PK_F32_FP8_fake16_e64",
    };
    forms.split(' ').any(|form| name.strip_prefix("V_CVT_") == Some(form))
}

fn is_in_generation(desc: InstrDesc, subtarget: &Subtarget) -> bool {
    let (name, generation) = (desc.name(), subtarget.generation());
    let is_scalar_float =
        name.starts_with("S_") && (name.contains("_F16") || name.contains("_F32"));
    let is_gone =
        subtarget.has(Feature::GFX940_INSTS) && GONE_IN_GFX940.iter().any(|it| name.contains(it));
    let is_to_come = is_scalar_float && !subtarget.has(SALU_FLOAT)
        || generation < Generation::Gfx9
            && FROM_GFX9.split_whitespace().any(|it| name.contains(it));
    let is_for_another = name.contains("_gfx11") && generation != Generation::Gfx11
        || desc.is(OpcodeFlags::MUBUF)
            && name.contains("VBUFFER") != (generation >= Generation::Gfx12);
    !(is_gone || is_to_come || is_for_another || is_phantom(desc))
}

/// An opcode that no GPU has looks to the tables like a pseudo, which every GPU has.
fn is_phantom(desc: InstrDesc) -> bool {
    let [gfx6, gfx11] = &*LANDMARKS;
    let (stem, encoding) = desc.name().rsplit_once('_').unwrap_or_default();
    // GFX6 has neither of these encodings, and GFX11 has 16-bit operations only in its own variants.
    desc.is(OpcodeFlags::DPP | OpcodeFlags::SDWA) && desc.is_encodable(gfx6)
        || desc.is_encodable(gfx11)
            && desc.is_encodable(gfx6)
            && desc.release().opcode(&format!("{stem}_fake16_{encoding}")).is_some()
}

/// Many operations have several opcodes, of which each GPU uses one.
fn is_right_variant(desc: InstrDesc, subtarget: &Subtarget) -> bool {
    let (name, generation) = (desc.name(), subtarget.generation());
    let is_gfx90a = subtarget.has(Feature::GFX90A_INSTS);
    let fits = |part: &str, condition: bool| condition || !name.contains(part);

    fits("_t16", subtarget.uses_real_true16())
        && fits("_fake16", subtarget.has(Feature::TRUE16) && !subtarget.uses_real_true16())
        && fits("_vgprcd", is_gfx90a) && fits("V_MUL_LEGACY_F32", !is_gfx90a || name.ends_with("_e64"))
        && fits("_w32", subtarget.is_wave32())
        && fits("_w64", !subtarget.is_wave32())
        && fits("V_ADD_U32", subtarget.has(Feature::ADD_NO_CARRY_INSTS))
        && fits("V_SUB_U32", subtarget.has(Feature::ADD_NO_CARRY_INSTS))
        && fits("V_SUBREV_U32", subtarget.has(Feature::ADD_NO_CARRY_INSTS))
        && fits("_e64_dpp", generation >= Generation::Gfx11)
        && fits("_dpp", generation >= Generation::Gfx8 && is_plain_dpp(desc))
        && fits("_sdwa", (Generation::Gfx8..=Generation::Gfx10).contains(&generation) && is_plain_sdwa(desc, subtarget))
        // Until registers are allocated, nothing can promise the low 128 that these need.
        && fits("16_e32", !name.contains("_t16") && !name.contains("_fake16"))
        && (desc.related(Relation::E64)).is_none_or(|wide| wide.is_encodable(subtarget))
}

/// The others take only some controls, or only some modifiers.
fn is_plain_dpp(desc: InstrDesc) -> bool {
    !["64_", "_t16", "_DOT", "CNDMASK", "V_MAD_U32_dpp", "V_MUL_HI", "V_MUL_LO_U32", "LEGACY"]
        .iter()
        .any(|part| desc.name().replace("_e64", "").contains(part))
}

/// Accumulating forms have further rules, and on GFX8 a comparison can write only `$vcc`.
fn is_plain_sdwa(desc: InstrDesc, subtarget: &Subtarget) -> bool {
    match desc.is(OpcodeFlags::COMPARE) {
        true => subtarget.has(SDWA_SDST),
        false => {
            (desc.has(OperandName::DstSel) || has_8_bit_floats(desc))
                && !desc.has(OperandName::Src2)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_names_real_opcodes_and_features() {
        let parts = NEEDS
            .iter()
            .map(|row| &row.0)
            .chain(LEFT_OUT)
            .chain(EXPANDED_LATER)
            .chain(&GONE_IN_GFX940);
        let names: Vec<&str> = Release::NEWEST.opcodes().map(|it| it.name()).collect();
        for part in parts {
            assert!(names.iter().any(|name| name.contains(part)), "{part}");
        }
        for feature in NEEDS.iter().flat_map(|row| row.1) {
            assert!(Feature::from_name(feature).is_some(), "{feature}");
        }
    }
}
