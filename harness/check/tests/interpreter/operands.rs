//! Each kind of fold passes when it is right, and is convicted when it is wrong.

use crate::support::{doubted, equivalent, miscompile, observing, proved, unproved};

/// `lines` has `?` where `right` and each of `wrong` go.
#[track_caller]
fn only_right(gpu: &str, lines: &str, right: &str, wrong: &[&str]) {
    equivalent(gpu, &observing(&lines.replace('?', right)));
    wrong.iter().for_each(|wrong| _ = miscompile(gpu, &observing(&lines.replace('?', wrong))));
}

#[test]
fn a_constant_is_the_right_half_of_its_register() {
    let lines = "%2:sreg_64 = S_MOV_B64 -8\n%9:vgpr_32 = V_MUL_LO_U32_e64 <<%2.sub1|?>>, %0;e";
    only_right("gfx900", lines, "-1", &["-8", "0"]);
}

#[test]
fn an_uninterpreted_opcode_sees_values_and_modifiers() {
    let lines = "%2:sreg_32 = S_MOV_B32 3\n%9:vgpr_32 = V_LDEXP_F32_e64 <<2, %0, 0, %2|?>>, 0, 0;f";
    only_right(
        "gfx900",
        lines,
        "2, %0, 0, 3",
        &["2, %0, 0, 4", "0, %0, 0, 3", "3, %0, 0, 3", "2, %1, 0, 3"],
    );
}

#[test]
fn commuting_needs_the_reversed_opcode() {
    let lines = "%9:vgpr_32 = <<V_SUB_U32_e64 %0, %1, 0|?>>;e";
    only_right("gfx900", lines, "V_SUBREV_U32_e32 %1, %0", &["V_SUB_U32_e32 %1, %0"]);
    let lines = "%9:sreg_64 = <<V_CMP_NLT_F32_e64 1, %0, 0, %1|?>>, 0;f";
    let wrong = ["V_CMP_NLT_F32_e64 0, %1, 1, %0", "V_CMP_LE_F32_e64 0, %1, 1, %0"];
    only_right("gfx900", lines, "V_CMP_NGT_F32_e64 0, %1, 1, %0", &wrong);
}

#[test]
fn an_uninterpreted_opcode_commutes_in_each_of_its_forms() {
    let fmac = "%9:vgpr_32 = V_FMAC_LEGACY_F32_e32 <<%0, %1|%1, %0>>, %0;f";
    equivalent("gfx1030", &observing(fmac));
    let untied = "%9:vgpr_32 = <<V_FMAC|V_FMA>>_LEGACY_F32_e64 1, %0, 0, %1, 0, %0, 0, 0;f";
    equivalent("gfx1030", &observing(untied));
    equivalent("gfx1010", &observing(&untied.replace("FMAC", "MAC").replace("FMA", "MAD")));
}

#[test]
fn a_shrunk_add_keeps_its_carry() {
    let lines = "<<%2:vgpr_32, %3:sreg_64 = V_ADD_CO_U32_e64 %0, %1, 0;e|%2:vgpr_32 = V_ADD_CO_U32_e32 %1, %0, implicit-def $vcc;e
        %3:sreg_64 = COPY ?>>
        %9:vgpr_32, %4:sreg_64 = V_ADDC_U32_e64 0, %2, %3, 0;e";
    only_right("gfx900", lines, "$vcc", &["$exec"]);
}

#[test]
fn packed_constants_follow_op_sel() {
    let lines = "%2:sreg_32 = S_MOV_B32 1006648320
        %9:vgpr_32 = V_PK_ADD_F16 8, %0, <<8, %2|?>>, 0, 0, 0, 0, 0;f";
    only_right("gfx900", lines, "0, 15360", &["8, 15360", "4, 15360", "2, 15360"]);
    let lines = "%2:sreg_32 = S_MOV_B32 -2031648
        %9:vgpr_32 = <<V_PK_ADD_U16 8, %0, 8, %2, 0|V_PK_SUB_U16 8, %0, ?>>, 0, 0, 0, 0;e";
    only_right("gfx900", lines, "0, 32, 0", &["8, 32, 0", "0, 32, 1"]);
}

#[test]
fn gfx1250_reads_one_word_of_a_packed_scalar() {
    let body = observing(
        "%2:vreg_64_align2 = V_MOV_B64_PSEUDO 1065353216;e
        %3:vreg_64_align2 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
        %9:vreg_64_align2 = V_PK_ADD_F32 8, %3, 8, <<%2|1065353216>>, 0, 0, 0, 0, 0;f",
    );
    equivalent("gfx90a", &body);
    miscompile("gfx1250", &body);
}

#[test]
fn a_constant_fills_each_element_of_an_accumulator() {
    let lines = "%2:vgpr_32 = V_MOV_B32_e32 5;e\n%3:vgpr_32 = V_MOV_B32_e32 ?;e
        %4:vreg_64_align2 = REG_SEQUENCE %2, %subreg.sub0, %3, %subreg.sub1
        %5:vreg_64_align2 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
        %9:vreg_64_align2 = V_MFMA_F64_4X4X4F64_vgprcd_e64 %5, %5, <<%4|5>>, 0, 0, 0;f";
    only_right("gfx90a", lines, "0", &["5"]);
}

#[test]
fn a_clamp_moves_only_onto_a_result_of_its_type() {
    let lines = "<<%2|%9>>:vgpr_32 = ? 0, %0, <<0|1>>, 0;f
        <<%9:vgpr_32 = V_MAX_F32_e64 0, %2, 0, %2, 1, 0;f|>>";
    only_right("gfx900", lines, "V_RCP_F32_e64", &["V_RCP_F16_e64", "V_FREXP_EXP_I32_F32_e64"]);
}

#[test]
fn omod_needs_its_mode_and_no_signed_zeros() {
    let lines = "<<%2|%9>>:vgpr_32 = V_SIN_F32_e64 0, %0, 0, <<0|?>>;f
        <<%9:vgpr_32 = nsz V_MUL_F32_e64 0, %2, 0, 1056964608, 0, 0;f|>>";
    only_right("gfx900 omod", lines, "3", &["0", "1", "2"]);
    miscompile("gfx900", &observing(&lines.replace('?', "3")));
    miscompile("gfx900 omod", &observing(&lines.replace('?', "3").replace("nsz", "")));
}

#[test]
fn whether_the_high_half_is_zero_depends_on_the_gpu() {
    let masked = |def: &str| {
        observing(&format!(
            "<<%2|%9>>:vgpr_32 = {def};f\n<<%9:vgpr_32 = V_AND_B32_e32 65535, %2;e|>>"
        ))
    };
    equivalent("gfx900", &masked("V_RCP_F16_e32 %0"));
    miscompile("gfx1030", &masked("V_RCP_F16_e32 %0"));
    equivalent("gfx803", &masked("V_MAC_F16_e32 %0, %1, %0"));
    miscompile("gfx900", &masked("V_MAC_F16_e32 %0, %1, %0"));
}

#[test]
fn a_returned_half_need_not_keep_its_zeros() {
    let body = "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = IMPLICIT_DEF
        <<%2|%9>>:vgpr_32 = V_MAD_MIXLO_F16 8, %0, 8, %0, 8, %0, <<0|1>>, %1, 0, 0;f
        <<%9:vgpr_32 = V_MAX_F16_e64 0, %2, 0, %2, 1, 0;f|>>\n";
    doubted("gfx900", &format!("{body}$vgpr0 = COPY %9\nSI_RETURN implicit $vgpr0"), "high half");
    let returned = |line: &str| {
        format!("{body}%8:vgpr_32 = {line};e\n$vgpr0 = COPY %8\nSI_RETURN implicit $vgpr0")
    };
    doubted("gfx900", &returned("V_XOR_B32_e32 32768, %9"), "high half");
    miscompile("gfx900", &returned("V_ADD_U32_e32 %0, %9"));
    miscompile("gfx900", &format!("{body}DS_WRITE_B32_gfx9 %0, %9, 0, 0;e\nSI_RETURN"));
}

#[test]
fn a_scratch_address_may_move_to_the_scalar_form() {
    let lines = "%2:vgpr_32 = V_MOV_B32_e32 %stack.0;e
        %9:vgpr_32 = <<SCRATCH_LOAD_DWORD %2, 0|SCRATCH_LOAD_DWORD_SADDR ?>>, 0;e, implicit $flat_scr";
    only_right("gfx942", lines, "%stack.0, 0", &["%stack.0, 4", "0, 0"]);
}

#[test]
fn sdwa_selects_are_real() {
    let lines = "<<%2:vgpr_32 = V_LSHRREV_B32_e32 16, %0;e|>>
        %9:vgpr_32 = <<V_ADD_U32_e32 %2, %1|V_ADD_U32_sdwa 0, %0, 0, %1, 0, 6, 0, ?, 6>>;e";
    only_right("gfx900", lines, "5", &["4", "2"]);
}

#[test]
fn a_narrow_store_ignores_the_bits_that_it_drops() {
    let body = "%0:vgpr_32 = COPY $vgpr0\n%1:vreg_64 = COPY $vgpr2_vgpr3\n%2:vgpr_32 = V_AND_B32_e32 255, %0;e
        GLOBAL_STORE_? %1, <<%2|%0>>, 0, 0;e\nS_ENDPGM 0";
    equivalent("gfx900", &body.replace('?', "BYTE"));
    miscompile("gfx900", &body.replace('?', "SHORT"));
}

#[test]
fn a_physical_register_counts_only_where_it_is_read() {
    let body = "%0:vgpr_32 = COPY $vgpr0\n%5:sreg_64 = COPY $sgpr4_sgpr5\n$m0 = S_MOV_B32 -1\n?\n<<$m0 = S_MOV_B32 -1|>>
        DS_WRITE_B32 %0, %0, 0, 0, implicit $m0;e\nS_ENDPGM 0";
    equivalent("gfx803", &body.replace('?', "S_NOP 0"));
    miscompile("gfx803", &body.replace('?', "$sgpr30_sgpr31 = SI_CALL %5, 0, csr_amdgpu"));
}

#[test]
fn a_byte_conversion_reads_its_byte_of_what_sdwa_selects() {
    let lines = |shift: &str, byte: u32, sext: u32| {
        observing(&format!(
            "%2:vgpr_32 = {shift} 24, %0;e
            %9:vgpr_32 = <<V_CVT_F32_UBYTE{byte}_e32 %2;e|V_CVT_F32_UBYTE{byte}_sdwa {sext}, %0, 0, 0, 6, 0, 3;e>>"
        ))
    };
    for byte in [0, 1] {
        proved("gfx900", &lines("V_LSHRREV_B32_e32", byte, 0));
        proved("gfx900", &lines("V_ASHRREV_I32_e32", byte, 16));
    }
    miscompile("gfx900", &lines("V_ASHRREV_I32_e32", 1, 0));
}

#[test]
fn a_conversion_rounds_as_its_opcode_or_its_operand_says() {
    let truncation = |mode: u32| {
        observing(&format!(
            "%2:vgpr_32 = <<FPTRUNC_ROUND_F16_F32_PSEUDO %0, {mode}, implicit $mode;e|V_CVT_PKRTZ_F16_F32_e64 0, %0, 0, 0, 0, 0;f>>
            %9:vgpr_32 = V_AND_B32_e32 65535, %2;e"
        ))
    };
    equivalent("gfx900", &truncation(3));
    miscompile("gfx900", &truncation(1));
    let floor =
        "%2:vgpr_32 = ? %0;f\n%9:vgpr_32 = <<V_CVT_I32_F32_e32 %2|V_CVT_FLR_I32_F32_e32 %0>>;f";
    equivalent("gfx900", &observing(&floor.replace('?', "V_FLOOR_F32_e32")));
    miscompile("gfx900", &observing(&floor.replace('?', "V_CEIL_F32_e32")));
}

#[test]
fn a_modifier_of_unknown_effect_goes_with_its_source() {
    let dot = |other: &str| {
        observing(&format!(
            "%9:vgpr_32 = V_DOT2C_F32_F16_e64 <<2, %0, 0, %1|{other}>>, 0, %0, 0, 0;f"
        ))
    };
    proved("gfx942", &dot("0, %1, 2, %0"));
    assert!(crate::support::judge("gfx942", &dot("2, %1, 0, %0")).proof.is_err());
}

#[test]
fn naming_part_of_a_physical_operand_again_changes_nothing() {
    let load = |result: &str, marker: &str| {
        observing(&format!(
            "$vgpr4_vgpr5 = GLOBAL_LOAD_DWORDX2 $vgpr2_vgpr3, 0, 0;e<<|, {marker}>>
            %9:vgpr_32 = COPY {result}"
        ))
    };
    proved("gfx900", &load("$vgpr4", "implicit $vgpr3"));
    proved("gfx900", &load("$vgpr4", "implicit $vgpr0_vgpr1_vgpr2_vgpr3"));
    proved("gfx900", &load("$vgpr5", "implicit-def $vgpr5"));
    let indexed =
        "%9:vgpr_32 = V_MOVRELS_B32_e32 $vgpr2, implicit $m0;e<<, implicit $vgpr2_vgpr3|>>";
    unproved("gfx900", &observing(indexed), "");
}
