//! On each input that some llc gets wrong, the pass prints the right instructions.

use crate::support::{case_files, cases_folder, fold_file};

/// For each case, parts of instructions that the output must have, in this order.
const RIGHT: &[(&str, &[&str])] = &[
    ("add-zero-loses-undef", &["undef %2"]),
    ("add-zero-to-frame-index", &["%stack.0"]),
    ("agpr-cache-after-phi", &["PHI %0,", "PHI %1,", "V_ACCVGPR_READ_B32_e64 %2.sub0"]),
    ("agpr-cache-of-other-class", &["PHI %0.sub0_sub1", "PHI %0.sub0_sub1"]),
    ("agpr-copy-across-divergent-exit", &["%8:areg_128 = COPY %5"]),
    ("agpr-copy-ignores-subreg", &["%6:areg_64 = COPY %4.sub2_sub3"]),
    ("agpr-copy-stale-kill", &["V_XOR_B32_e32 %0, %1", "%4:areg_64 = REG_SEQUENCE %0,"]),
    ("agpr-load-of-half", &["%1:vgpr_32 = GLOBAL_LOAD_DWORD", "%2:vgpr_16 = COPY"]),
    ("agpr-phi-ignores-subreg", &["%2:vgpr_32 = PHI %1.sub1"]),
    ("agpr-phi-stale-kill", &["%1:vgpr_32 = COPY %0", "%3:agpr_32 = PHI %0,"]),
    ("agpr-reg-sequence-physreg", &["%2:vreg_64_align2 = REG_SEQUENCE %1,"]),
    (
        "agpr-reg-sequence-stale-kill",
        &["GLOBAL_STORE_DWORD %0, %1,", "areg_64_align2 = REG_SEQUENCE %1,"],
    ),
    ("agpr-reg-sequence-through-physreg", &["%3:vreg_64_align2 = COPY $vgpr2_vgpr3", "X2 %1, %3,"]),
    (
        "agpr-reg-sequence-to-physreg",
        &["%2:vreg_64_align2 = REG_SEQUENCE %0,", "$vgpr2_vgpr3 = COPY %2"],
    ),
    ("bank-taken-for-class", &["%1:vgpr_32_lo256(s32) = G_CONSTANT", "V_MAX_U32_e32 %1(s32), %0"]),
    ("bf16-inline-in-high-half", &["V_PK_ADD_BF16 8, 1065369472, 8, %0,"]),
    ("bf16-inline-under-other-bits", &["V_SQRT_BF16_fake16_e32 %0"]),
    (
        "clamp-f32-into-f16-def",
        &["V_CVT_F16_F32_e64 0, %0, 0, 0", "V_MAX_F32_e64 0, %1, 0, %1, 1, 0"],
    ),
    (
        "clamp-ignores-one-modifier",
        &["V_ADD_F32_e64 0, %0, 0, %1, 0, 0", "V_MAX_F32_e64 0, %2, 1, %2, 1, 0"],
    ),
    ("clamp-into-dot", &["8, 0, 0, 0, 0, 0, 0,", "V_MAX_F32_e64 0, %1, 0, %1, 1,"]),
    (
        "clamp-into-scalar-result",
        &["V_S_SQRT_F32_e64 0, %0, 1, 0", "%3:vgpr_32 = COPY %2", "DWORD %1, %3"],
    ),
    (
        "clamp-kill-flag-in-loop",
        &["V_ADD_F32_e64 0, %0, 0, %1, 1, 0", "V_SUB_F32_e64 0, %5, 0, %4,"],
    ),
    (
        "clamp-of-copied-frame-index",
        &["%2:vgpr_32 = V_MOV_B32_e32 %stack.0", "V_MAX_F32_e64 0, %2"],
    ),
    ("clamp-of-low-half", &["0, %0, 1, %0, 0, 0", "%3:vgpr_16 = COPY %1", "implicit %3"]),
    ("clamp-through-copy-other-user", &["V_ADD_F32_e64 0, %0, 0, %1, 0, 0", "V_MAX_F32_e64"]),
    ("cndmask-b64-same-imm", &["%1:vreg_64 = V_MOV_B64_PSEUDO 7, implicit $exec"]),
    ("cndmask-move-without-exec", &["%1:vgpr_32 = V_MOV_B32_e32 7, implicit $exec"]),
    ("commute-swaps-planned-value", &["V_SUBREV_U32_e32 9, %0.sub0"]),
    ("const-fold-copy-of-frame-index", &["%1:sreg_32 = S_MOV_B32 %stack.0"]),
    ("const-fold-live-scc", &["S_AND_B32 %0, 0, implicit-def $scc", "S_CSELECT_B32"]),
    ("constant-into-high-half", &["V_FMA_F16_gfx9_e64 4, %1,"]),
    ("copy-fold-stale-kill", &["V_XOR_B32_e32 %0, %1", "V_SUB_U32_e32 %0, %3"]),
    ("dot2-bf16-inline-constant", &["V_DOT2_F32_BF16 8, %0, 8, %1,"]),
    ("dot2-inline-constant", &["V_DOT2_F16_F16_fake16_e64 0, %1,"]),
    ("dpp-commuted", &["V_MAX_U16_fake16_e64_dpp %0, %1, %0,"]),
    ("dpp-scalar-source", &["V_MUL_I32_I24_e64_dpp %0, %0, %1,"]),
    ("flat-scratch-result-class", &["S_XOR_B32 %0, $src_flat_scratch_base_hi"]),
    ("fma-constant-bus-overflow", &["V_FMA_F32_e64 0, %0, 0, 1095761920, 0, 1095761920,"]),
    ("fmaak-two-literals", &["S_FMAC_F32 %0, 1092616192, %1.sub1, implicit $mode"]),
    ("fmamk-swap-drops-subreg", &["S_FMAC_F32 1092616192, %0.sub1, %1"]),
    ("fmamk-swap-loses-subreg", &["S_FMAC_F32 1092616192, %0.sub1, %1"]),
    ("frame-add-illegal-form", &["V_ADD_U32_e32 target-flags(amdgpu-abs32-lo) @table, %stack.0"]),
    ("frame-add-stale-kill", &["V_ADD_U32_e64 8, %stack.0", "PHI", "GLOBAL_STORE_DWORD %0, %5,"]),
    ("frame-add-under-other-exec", &["S_ADD_I32 %stack.0, 8", "$exec = S_MOV_B64 %0", "COPY %1"]),
    ("frame-index-into-div-scale", &["V_DIV_SCALE_F32_e64 0, %1, 0, %1,"]),
    ("global-into-packed-f32", &["V_PK_MUL_F32 8, %0, 8, %1,"]),
    ("global-into-vop3", &["V_CMP_LT_U64_e64 %0, %1,"]),
    ("half-copy-wrong-subreg", &["%2:vgpr_16 = COPY %0.sub1"]),
    ("imm-fold-keeps-subreg-index", &["S_MOV_B32 -1", "S_MUL_I32 %0, -21"]),
    ("imm64-into-high-half-use", &["%1:sreg_32_xm0 = S_MOV_B32 0"]),
    ("lane-read-ignores-subreg", &["V_READFIRSTLANE_B32 %0.sub1"]),
    ("lane-read-stale-kill", &["S_MUL_I32 %0, 3", "%3:sreg_32_xm0 = COPY %0"]),
    ("literal-at-two-widths", &["%1:vgpr_32 = COPY %0", "V_MAD_I64_I32_e64 %1, 1000, 1000,"]),
    ("literal-beside-frame-index", &["S_AND_B32 %stack.1, %0,"]),
    ("lost-undef-flag", &["%2:vgpr_32 = COPY undef %1"]),
    (
        "mfma-imm-missing-early-clobber",
        &["early-clobber %4:areg_512_align2 = V_MFMA_F32_16X16X1F32_e64 %0, %1, 0,"],
    ),
    ("misaligned-tuple-part", &["V_FMAMK_F64 %0, 0, %2,"]),
    ("mix-f32-source-inline-f16", &["V_FMA_MIX_F32 0, %0, 0, %0, 0, %1,"]),
    (
        "modifier-into-partial-write",
        &["V_ADD_F16_sdwa 0, %0, 0, %1, 0, 0,", "V_ADD_F16_e64 0, %2, 0, %2"],
    ),
    ("modifier-into-dpp", &["0, %0, 0, 0, 228,", "V_ADD_F32_e64 0, %1, 0, %1,"]),
    ("modifier-keeps-high-half", &["0, %0, 0, 0, ", "_F16_e64 0, %2, 0, %2, "]),
    ("modifier-of-undef", &["_F32_e64 0,", "S_ENDPGM 0, implicit %0"]),
    (
        "omod-into-int-result",
        &["V_CVT_I32_F32_e64 0, %0, 0, 0", "V_MUL_F32_e64 0, 1073741824, 0, %1"],
    ),
    ("omod-kill-flag-in-loop", &["V_RCP_F32_e64 0, %0, 0, 1", "V_SUB_F32_e64 0, %5, 0, %4,"]),
    ("omod-loses-exception", &["V_RCP_F32_e64 0, %0, 0, 0", "V_ADD_F32_e64 0, %1, 0, %1,"]),
    ("or-minus-one-keeps-wrong-operand", &["%2:vgpr_32 = V_MOV_B32_e32 -1"]),
    ("packed-f32-inline-double", &["V_PK_ADD_F32 8, %0, 8, %1,"]),
    ("pk-fmac-loses-high-half", &["V_PK_FMAC_F16_e64 0, %1,"]),
    ("regseq-use-list-hang", &["_e64 %2.sub1, %0", "_e64 %0, %2.sub1", "_e64 %2.sub1, %2.sub0"]),
    ("result-is-physreg", &["%0:vgpr_32 = COPY $vgpr0", "0, %0, 0, %1, 1, 0", "$vgpr0 = COPY %2"]),
    (
        "result-of-other-class",
        &["V_S_SQRT_F32_e64 0, %0, 0, 1", "%3:vgpr_32 = COPY %2", "DWORD %1, %3"],
    ),
    ("scalar-across-divergent-exit", &["%6:vgpr_32 = COPY %5", "V_ADD_U32_e32 %6, %0"]),
    ("scalar-result-high-half", &["%3:vgpr_32 = COPY %2", "COPY %3.hi16"]),
    ("scalar-result-on-full-bus", &["%3:vgpr_32 = COPY %2", "V_ADD3_U32_e64 %0, %1, %3"]),
    ("sgpr-literal-copied-to-agpr", &["%1:agpr_32 = COPY %0"]),
    ("shift-b64-two-scalars", &["%2:vgpr_32 = COPY %0", "V_LSHLREV_B64_pseudo_e64 %2, %1"]),
    ("shrink-carry-clamp", &["V_ADD_CO_U32_e64 %1, %0, 1,"]),
    ("shrink-carry-no-encoding", &["V_SUBREV_CO_U32_e64 %0, %1.sub1, 0"]),
    ("shrink-carry-physreg", &["$vgpr1 = V_ADD_CO_U32_e32 %1, %0", "%3:vgpr_32 = IMPLICIT_DEF"]),
    (
        "shrink-carry-twice",
        &["%2:vgpr_32 = V_SUBREV_CO_U32_e32 %1.sub0, %1.sub1", "%4:vgpr_32 = IMPLICIT_DEF"],
    ),
    ("splat-copy-cycle-hang", &["$vgpr0 = COPY %2.sub0", "$vgpr0 = COPY %0"]),
    ("splat-copy-to-physreg", &["V_ADD_U32_e64 %0, %1, 0"]),
    ("splat-into-sdwa", &["V_MAX_U32_sdwa 0, %0, 0, %2.sub1"]),
    ("splat-misaligned", &["COPY %3.sub1_sub2", "V_ADD_U32_e32 %4.sub0, %0"]),
    ("splat32-into-64bit-operand", &["V_MFMA_F64_4X4X4F64_vgprcd_e64 %0, %1, %3,"]),
    ("wmma-accumulator-not-splat", &["8, %0, 8, %1, 8, %2,"]),
    ("wmma-accumulator-of-pairs", &["8, %0, 8, %0, 8, %2,"]),
    ("zero-high-bits-imm-operand", &["%4:vgpr_32 = V_MOV_B32_e32 9"]),
    ("zero-high-bits-physreg", &["V_AND_B32_e32 65535, $vgpr0"]),
];

#[test]
fn the_output_has_the_right_instructions() {
    for (case, parts) in RIGHT {
        for folded in fold_file(&cases_folder().join(format!("regressions/{case}.mir"))) {
            let mut rest = folded.instructions.iter();
            for part in *parts {
                let output = folded.instructions.join("\n");
                assert!(rest.any(|it| it.contains(part)), "{case} lacks `{part}`:\n{output}");
            }
        }
    }
}

#[test]
fn every_regression_says_what_is_right() {
    for path in case_files().iter().filter(|it| it.parent().unwrap().ends_with("regressions")) {
        let name = path.file_stem().unwrap();
        let is_of_fold = std::fs::read_to_string(path).unwrap().contains("=si-fold-operands");
        assert_eq!(RIGHT.iter().any(|(case, _)| name == *case), is_of_fold, "{}", path.display());
    }
}
