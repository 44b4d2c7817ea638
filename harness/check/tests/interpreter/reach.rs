//! What was not exercised, or cannot be known, is neither passed nor convicted.

use crate::support::{doubted, equivalent, judge, miscompile, observing};
use difftest_check::Checked;

/// `%0` is a scalar input, and bb.1 runs if `condition` sets `$scc`.
fn behind(condition: &str, constant: &str) -> String {
    format!(
        "bb.0:\n%0:sreg_32 = COPY $sgpr0\n%1:sreg_32 = S_MOV_B32 5\n{condition}, implicit-def $scc
        S_CBRANCH_SCC0 %bb.2, implicit $scc
        bb.1:\n%2:sreg_32 = S_MUL_I32 %0, <<%1|{constant}>>\nS_NOP 0, implicit %2
        bb.2:\nS_ENDPGM 0"
    )
}

#[test]
fn a_fault_behind_a_rare_condition_is_confirmed() {
    let found = miscompile("gfx900", &behind("S_CMP_EQ_U32 %0, 123456789", "6"));
    assert_eq!(found.inputs[0].value.bits(), 123_456_789);
}

#[test]
fn a_path_that_cannot_happen_is_checked_but_convicts_nobody() {
    equivalent("gfx900", &behind("S_CMP_LG_U32 %0, %0", "5"));
    doubted("gfx900", &behind("S_CMP_LG_U32 %0, %0", "6"), "steered");
}

#[test]
fn a_change_in_an_unreachable_block_is_not_observed() {
    let body =
        "bb.0:\n%0:sreg_32 = S_MOV_B32 5\n%1:sreg_32 = S_MUL_I32 %0, ?\nS_ENDPGM 0, implicit %1
        bb.1:\n%2:sreg_32 = S_MOV_B32 <<1|2>>\nS_ENDPGM 0, implicit %2";
    let alone = doubted("gfx900", &body.replace('?', "%0"), "no trial ran");
    assert_eq!((alone.checked, alone.unobserved.len()), (Checked::None, 1));
    assert_eq!(judge("gfx900", &body.replace('?', "<<%0|5>>")).checked, Checked::Partial);
    equivalent("gfx900", &body.replace('?', "<<%0|5>>").replace("<<1|2>>", "1"));
}

#[test]
fn unused_results_can_earn_a_pass_but_not_a_conviction() {
    let body = "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = <<V_OR_B32_e32 -1, %0|V_MOV_B32_e32 ?>>;e\nS_ENDPGM 0";
    equivalent("gfx900", &body.replace('?', "-1"));
    doubted("gfx900", &body.replace('?', "%0"), "makes a value");
    let halves = "%0:sreg_64 = S_MOV_B64 -8\n%1:sreg_32 = <<COPY %0.sub0|S_MOV_B32 -8>>\n$sgpr0 = <<COPY %0.sub1|S_MOV_B32 ?>>";
    equivalent("gfx900", &halves.replace('?', "-1"));
    doubted("gfx900", &halves.replace('?', "-8"), "makes a value");
}

#[test]
fn a_changed_operand_that_never_shows_is_not_a_pass() {
    // No trial finds the one input whose product is the constant.
    let rarely = |other: &str| {
        format!(
            "%2:vgpr_32 = V_MUL_LO_U32_e64 %0, 1000003;e\n%3:sreg_64 = V_CMP_EQ_U32_e64 %2, 77777;e
            %4:sreg_64 = V_CMP_EQ_U32_e64 %2, 88888;e\n{other}"
        )
    };
    let constant = rarely("%9:vgpr_32 = V_CNDMASK_B32_e64 0, %1, 0, <<1|2>>, %3;e");
    doubted("gfx1030 +wavefrontsize64", &observing(&constant), "reads a value");
    let condition = rarely("%9:vgpr_32 = V_CNDMASK_B32_e64 0, %1, 0, 1, <<%3|%4>>;e");
    doubted("gfx1030 +wavefrontsize64", &observing(&condition), "another operand");
    let dropped = rarely("%9:vgpr_32 = <<V_CNDMASK_B32_e64 0, %1, 0, 1, %3;e|COPY %1>>");
    doubted("gfx1030 +wavefrontsize64", &observing(&dropped), "few values");
}

#[test]
fn a_changed_step_does_not_pass_for_another_that_it_now_equals() {
    let compare = |constant: &str| {
        format!("S_CMP_EQ_U32 %3, {constant}, implicit-def $scc\nS_NOP 0, implicit $scc\n")
    };
    let start =
        "%2:sreg_32 = COPY $sgpr0\n%3:sreg_32 = S_MUL_I32 %2, 1000003\n%9:sreg_32 = COPY %2\n";
    let body = start.to_owned() + &["77777", "88888", "<<77777|88888>>"].map(compare).concat();
    doubted("gfx900", &observing(&body), "reads a value");
}

#[test]
fn a_modifier_that_never_acted_is_not_a_pass() {
    doubted("gfx900", &observing("%9:vgpr_32 = V_ADD_F32_e64 0, %0, 0, %1, 0, <<1|0>>;f"), "omod");
}

#[test]
fn rewritten_arithmetic_with_real_meanings_can_pass() {
    equivalent(
        "gfx900",
        &observing("%9:vgpr_32 = <<V_MUL_LO_U32_e64 8|V_LSHLREV_B32_e32 3>>, %0;e"),
    );
}

#[test]
fn another_uninterpreted_opcode_proves_nothing() {
    doubted(
        "gfx900",
        &observing("%9:vgpr_32 = <<V_RCP_F32_e32|V_RSQ_F32_e32>> %0;f"),
        "does not know",
    );
}

#[test]
fn an_address_adds_up_but_what_memory_holds_is_not_followed() {
    let offset =
        "%2:vgpr_32 = V_ADD_U32_e32 4, %0;e\n%9:vgpr_32 = DS_READ_B32_gfx9 <<%2, 0|%0, 4>>, 0;e";
    equivalent("gfx900", &observing(offset));
    let load = "%9:vgpr_32 = DS_READ_B32_gfx9 %0, 0, 0;e";
    doubted(
        "gfx900",
        &observing(&format!("<<{load}|>>\nDS_WRITE_B32_gfx9 %1, %1, 0, 0;e\n<<|{load}>>")),
        "moved",
    );
    let stores = |first: &str| {
        format!(
            "%9:vgpr_32 = COPY %0\n<<DS_WRITE_B32_gfx9 {first}, %0, 0, 0;e|>>\nDS_WRITE_B32_gfx9 %1, %1, 0, 0;e"
        )
    };
    doubted("gfx900", &observing(&stores("%1")), "lacks");
    miscompile("gfx900", &observing(&stores("%0")));
}

#[test]
fn other_blocks_are_followed_and_lost_ssa_is_out_of_reach() {
    let retargeted = "bb.0:\nS_BRANCH %bb.<<1|2>>\nbb.1:\nS_NOP 0\nbb.2:\nS_ENDPGM 0";
    doubted("gfx900", retargeted, "lacks");
    equivalent("gfx900", "bb.0:\n<<bb.1:|>>\nS_ENDPGM 0");
    let twice = "%0:sreg_32 = S_MOV_B32 0\n%0:sreg_32 = S_MOV_B32 1";
    assert_eq!(doubted("gfx900", twice, "not in SSA form").checked, Checked::None);
}

#[test]
fn a_loop_with_no_exit_ends() {
    let body = "bb.0:\n%0:sreg_32 = S_MOV_B32 5\nbb.1:\n%1:sreg_32 = S_MUL_I32 %0, <<%0|5>>\nS_NOP 0, implicit %1\nS_BRANCH %bb.1";
    equivalent("gfx900", body);
}

#[test]
fn a_fault_after_a_long_counted_loop_is_confirmed() {
    let body = "bb.0:\n%0:sreg_32 = S_MOV_B32 0
        bb.1:\n%1:sreg_32 = PHI %0, %bb.0, %2, %bb.1\n%2:sreg_32 = S_ADD_I32 %1, 1, implicit-def $scc
        S_CMP_LG_U32 %2, 1000, implicit-def $scc\nS_CBRANCH_SCC1 %bb.1, implicit $scc
        bb.2:\n%3:sreg_32 = S_MUL_I32 %2, <<3|4>>\nS_ENDPGM 0, implicit %3";
    assert_eq!(miscompile("gfx900", body).expected.bits(), 3000);
}
