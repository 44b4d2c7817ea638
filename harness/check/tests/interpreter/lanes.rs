//! Divergent control flow, and the instructions that see other lanes.

use crate::support::{doubted, equivalent, miscompile, observing, proved};

/// `%4` counts the rounds, and `%5` is each lane's copy of it.
fn divergent_loop(inside: &str, after: &str) -> String {
    format!(
        "bb.0:
        %0:vgpr_32 = COPY $vgpr0\n%1:sreg_64 = S_MOV_B64 0\n%2:sreg_32 = S_MOV_B32 0
        bb.1:
        %3:sreg_32 = PHI %2, %bb.0, %4, %bb.1\n%7:sreg_64 = PHI %1, %bb.0, %8, %bb.1
        %4:sreg_32 = S_ADD_I32 %3, 1, implicit-def dead $scc\n%5:vgpr_32 = COPY %4
        %6:sreg_64 = V_CMP_GE_U32_e64 {inside}, %0;e
        %8:sreg_64 = SI_IF_BREAK %6, %7, implicit-def dead $scc
        SI_LOOP %8, %bb.1, implicit-def $exec, implicit-def dead $scc;e\nS_BRANCH %bb.2
        bb.2:
        SI_END_CF %8, implicit-def $exec, implicit-def dead $scc;e
        %9:vgpr_32 = V_MUL_LO_U32_e64 {after}, %0;e\nS_ENDPGM 0, implicit %9"
    )
}

#[test]
fn a_scalar_stands_for_its_copy_inside_a_loop_but_not_after_it() {
    equivalent("gfx900", &divergent_loop("<<%5|%4>>", "%5"));
    let found = miscompile("gfx900", &divergent_loop("%5", "<<%5|%4>>"));
    assert!(found.notes.iter().any(|note| note.starts_with("Lanes")), "{found}");
}

#[test]
fn a_phi_gives_each_lane_the_value_of_its_own_way() {
    let body = "bb.0:
        %0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = V_MOV_B32_e32 <<1|?>>;e\n%2:sreg_64 = V_CMP_GT_I32_e64 0, %0;e
        %3:sreg_64 = SI_IF %2, %bb.2, implicit-def $exec, implicit-def dead $scc;e\nS_BRANCH %bb.1
        bb.1:
        %4:vgpr_32 = V_MOV_B32_e32 2;e
        bb.2:
        <<%5:vgpr_32|%6:agpr_32>> = PHI %1, %bb.0, %4, %bb.1\n<<|%5:vgpr_32 = COPY %6>>
        SI_END_CF %3, implicit-def $exec, implicit-def dead $scc;e\nS_ENDPGM 0, implicit %5";
    equivalent("gfx908", &body.replace('?', "1"));
    miscompile("gfx908", &body.replace('?', "2"));
}

#[test]
fn a_write_does_not_reach_lanes_that_join_later() {
    let lines = "%2:sreg_64 = V_CMP_GT_I32_e64 0, %0;e
        %3:sreg_64 = S_AND_SAVEEXEC_B64 %2, implicit-def $exec, implicit-def $scc;e
        <<|%9:vgpr_32 = V_MOV_B32_e32 5;e>>\n$exec = S_MOV_B64 %3\n<<%9:vgpr_32 = V_MOV_B32_e32 5;e|>>";
    miscompile("gfx900", &observing(lines));
}

#[test]
fn a_lane_read_of_a_uniform_value_is_that_value() {
    let lines = "%2:sreg_32 = COPY $sgpr0\n%3:vgpr_32 = COPY %2\n%9:sreg_32_xm0 = <<V_READFIRSTLANE_B32 ?;e|COPY %2>>";
    equivalent("gfx900", &observing(&lines.replace('?', "%3")));
    miscompile("gfx900", &observing(&lines.replace('?', "%0")));
}

#[test]
fn whole_wave_code_sees_what_inactive_lanes_are_set_to() {
    let lines = "%2:sreg_32 = S_MOV_B32 7\n%3:sreg_64_xexec = IMPLICIT_DEF
        %4:vgpr_32 = V_SET_INACTIVE_B32 0, %0, 0, <<%2|?>>, %3;e
        %5:vgpr_32 = V_MOV_B32_dpp %4, %4, 273, 15, 15, 0;e
        early-clobber %9:vgpr_32 = STRICT_WWM %5;e";
    equivalent("gfx900", &observing(&lines.replace('?', "7")));
    miscompile("gfx900", &observing(&lines.replace('?', "8")));
}

#[test]
fn every_bit_of_a_mask_has_a_lane() {
    for bit in [0, 5, 31, 32, 47, 62] {
        let lines = format!(
            "%2:sreg_64 = S_MOV_B64_IMM_PSEUDO <<0|{}>>\n%9:vgpr_32 = V_CNDMASK_B32_e64 0, %0, 0, %1, %2;e",
            1_i64 << bit
        );
        let found = miscompile("gfx900", &observing(&lines)).to_string();
        assert!(found.contains(&format!("in lane {bit} ")), "{found}");
    }
}

#[test]
fn dpp_that_writes_every_lane_may_give_a_mask() {
    let compare = |control: u32| {
        observing(&format!(
            "<<%2:vgpr_32 = V_MOV_B32_dpp %0, %0, 177, 15, 15, 1;e|>>
            %9:sreg_32 = <<V_CMP_LT_U32_e64 %2, %1|V_CMP_LT_U32_e64_dpp %0, %1, {control}, 15, 15, 1>>;e"
        ))
    };
    equivalent("gfx1100", &compare(177));
    miscompile("gfx1100", &compare(176));
}

#[test]
fn a_scalar_carry_comes_from_the_active_lanes_alone() {
    let add = |mask: &str| {
        observing(&format!(
            "%2:sreg_32 = COPY $sgpr0\n%3:sreg_64_xexec = V_CMP_LT_U32_e64 %2, 5;e
            %4:sreg_64_xexec = {mask}, implicit-def dead $scc
            <<|S_CMP_LG_U64 %4, 0, implicit-def $scc>>
            <<%9:sreg_32, %5:sreg_64_xexec = S_ADD_CO_PSEUDO %2, 0, %4, implicit-def dead $scc|%9:sreg_32 = S_ADDC_U32 %2, 0, implicit-def $scc, implicit $scc>>"
        ))
    };
    equivalent("gfx900", &add("S_XOR_B64 %3, $exec"));
    miscompile("gfx900", &add("S_XOR_B64 %3, -1"));
}

#[test]
fn what_the_input_reads_from_a_lane_that_is_off_convicts_nobody() {
    let shifted = |value: &str| {
        observing(&format!(
            "%2:vgpr_32 = {value};e\n%3:sreg_32_xm0 = V_READLANE_B32 %2, 5
            %9:vgpr_32 = <<V_LSHRREV_B32_e64|V_ASHRREV_I32_e64>> 16, %3;e"
        ))
    };
    proved("gfx900", &shifted("V_LSHRREV_B32_e32 8, %0"));
    miscompile("gfx900", &shifted("V_NOT_B32_e32 %0"));
}

#[test]
fn erasing_an_unused_whole_wave_mark_convicts_nobody() {
    let lines = "%9:vgpr_32 = V_MOV_B32_dpp %0, %0, 244, 12, 15, 1;e
        <<early-clobber %3:vgpr_32 = STRICT_WWM %9;e|>>";
    doubted("gfx908", &observing(lines), "STRICT_WWM");
}
