//! What is proved, what is not, and what only the solver finds.

use crate::support::{observing, proved, solved, unproved};
use difftest_check::Equivalence;

#[test]
fn a_folded_constant_needs_no_solver() {
    let lines = "%2:vgpr_32 = V_MOV_B32_e32 7;e\n%9:vgpr_32 = V_ADD_U32_e32 <<%0, %2|7, %0>>;e";
    assert!(proved("gfx900", &observing(lines)).queries.is_empty());
}

#[test]
fn a_moved_clamp_is_proved_by_the_solver_and_not_without_it() {
    let lines = observing(
        "%2:vgpr_32 = V_ADD_F32_e64 0, %0, 0, %1, <<0|1>>, 0;f
        <<%9:vgpr_32 = V_MAX_F32_e64 0, %2, 0, %2, 1, 0;f|%9:vgpr_32 = COPY %2>>",
    );
    assert!(proved("gfx900", &lines).queries[0].contains("(check-sat)"));
    assert!(crate::support::judge("gfx900", &lines).proof.unwrap_err().contains("no solver"));
}

#[test]
fn the_solver_finds_the_one_input_that_shows_a_fault() {
    let lines = "%2:vreg_64 = COPY $vgpr2_vgpr3\n%3:vgpr_32 = GLOBAL_LOAD_DWORD %2, 0, 0;e
        %4:vgpr_32 = V_MUL_U32_U24_e32 1001, %3;e\n%5:sreg_64 = V_CMP_EQ_U32_e64 %4, %0;e
        %6:vgpr_32 = V_XOR_B32_e32 305419896, %0;e\n%7:vgpr_32 = V_ADD_U32_e32 -77077, %6;e
        %8:sreg_64 = V_CMP_EQ_U32_e64 %7, %4;e\n%10:sreg_64 = V_CMP_GT_U32_e64 %4, 64;e
        %11:sreg_64 = S_AND_B64 %8, %10, implicit-def dead $scc
        %9:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, <<1|2>>, %11;e";
    let found = solved("gfx900", &observing(lines));
    let Equivalence::Miscompile(example) = found.outcome else { panic!("{found:?}") };
    assert_eq!([example.expected.bits(), example.actual.bits()], [1, 2]);
    assert!(found.queries[0].contains("get-value"));
}

#[test]
fn what_the_model_only_approximates_is_not_proved_from_the_model() {
    let third = "<<V_RCP_F32_e32 1077936128|V_MOV_B32_e32 1051372203>>";
    let whole_turns = "V_SIN_F32_e32 <<1082130432|1073741824>>";
    let numerator = "V_DIV_FIXUP_F32_e64 0, %0, 0, %1, 0, <<1065353216|1073741824>>, 0, 0";
    for rewrite in [third, whole_turns, numerator] {
        unproved("gfx900", &observing(&format!("%9:vgpr_32 = {rewrite};f")), "not shown");
    }
    let folded =
        "%2:vgpr_32 = V_MOV_B32_e32 1077936128;e\n%9:vgpr_32 = V_RCP_F32_e32 <<%2|1077936128>>;f";
    proved("gfx900", &observing(folded));
}

#[test]
fn the_flag_of_a_minimum_does_not_commute() {
    let lines = "%2:sreg_32 = COPY $sgpr0\n%3:sreg_32 = COPY $sgpr1
        %4:sreg_32 = S_MIN_I32 <<%2, %3|%3, %2>>, implicit-def $scc\n%9:sreg_32 = ";
    proved("gfx900", &observing(&format!("{lines}COPY %4")));
    unproved(
        "gfx900",
        &observing(&format!("{lines}S_CSELECT_B32 1, 2, implicit $scc")),
        "not shown",
    );
}

/// Lanes leave after as many rounds as `%0` says. `?` is more of the body, and `!` what follows.
const DIVERGENT_LOOP: &str = "bb.0:\n%0:vgpr_32 = COPY $vgpr0\n%1:sreg_32 = COPY $sgpr0\n%2:sreg_64 = S_MOV_B64 0
    bb.1:\n%3:sreg_64 = PHI %2, %bb.0, %7, %bb.1\n%4:sreg_32 = PHI %1, %bb.0, %5, %bb.1
    %5:sreg_32 = S_ADD_I32 %4, 1, implicit-def dead $scc\n?\n%6:sreg_64 = V_CMP_LE_U32_e64 %0, %5;e
    %7:sreg_64 = SI_IF_BREAK %6, %3, implicit-def dead $scc
    SI_LOOP %7, %bb.1, implicit-def dead $exec, implicit-def dead $scc;e\nS_BRANCH %bb.2
    bb.2:\nSI_END_CF %7, implicit-def dead $exec, implicit-def dead $scc;e\n!\nS_ENDPGM 0, implicit %9";

#[test]
fn what_leaves_a_divergent_loop_is_each_lanes_own() {
    let with = |inside: &str, after: &str| DIVERGENT_LOOP.replace('?', inside).replace('!', after);
    proved("gfx900", &with("%8:vgpr_32 = COPY %1", "%9:vgpr_32 = V_NOT_B32_e32 <<%8|%1>>;e"));
    proved(
        "gfx900",
        &with("%8:vgpr_32 = COPY %5\n%10:vgpr_32 = COPY %8", "%9:vgpr_32 = COPY <<%10|%8>>"),
    );
    unproved(
        "gfx900",
        &with("%8:vgpr_32 = COPY %5", "%9:vgpr_32 = V_NOT_B32_e32 <<%8|%5>>;e"),
        "not shown",
    );
}

#[test]
fn what_holds_for_the_first_rounds_only_is_not_proved() {
    let body = "bb.0:\n%0:sreg_32 = S_MOV_B32 0\n%9:sreg_32 = COPY $sgpr0
        bb.1:\n%1:sreg_32 = PHI %0, %bb.0, %2, %bb.1\n%2:sreg_32 = S_ADD_I32 %1, 1, implicit-def $scc
        %3:sreg_32 = <<COPY %2|S_AND_B32 %2, ?, implicit-def $scc>>\nS_NOP 0, implicit %3
        S_CMP_LG_U32 %2, %9, implicit-def $scc\nS_CBRANCH_SCC1 %bb.1, implicit $scc\nbb.2:\nS_ENDPGM 0";
    proved("gfx900", &body.replace('?', "-1"));
    unproved("gfx900", &body.replace('?', "16777215"), "invariant");
}

#[test]
fn two_phis_that_start_alike_are_not_taken_for_one() {
    let body = "bb.0:\n%0:sreg_32 = S_MOV_B32 0\n%9:sreg_32 = COPY $sgpr0
        bb.1:\n%1:sreg_32 = PHI %0, %bb.0, %2, %bb.1\n%3:sreg_32 = PHI %0, %bb.0, %4, %bb.1
        %2:sreg_32 = S_ADD_I32 %1, 1, implicit-def $scc\n%4:sreg_32 = S_ADD_I32 %3, ?, implicit-def $scc
        S_CMP_LG_U32 %2, %9, implicit-def $scc\nS_CBRANCH_SCC1 %bb.1, implicit $scc
        bb.2:\nS_ENDPGM 0, implicit <<%1|%3>>, implicit %4";
    proved("gfx900", &body.replace('?', "1"));
    unproved("gfx900", &body.replace('?', "2"), "not shown");
}

#[test]
fn a_new_instruction_does_not_count_on_two_undefined_values_agreeing() {
    let lines = "%9:vgpr_32 = <<V_MOV_B32_e32 0|V_XOR_B32_e32 undef %0, undef %1>>;e";
    unproved("gfx900", &observing(lines), "");
}

#[test]
fn another_lane_of_a_constant_may_be_off() {
    let lines = "%2:vgpr_32 = V_MOV_B32_e32 7;e\n%9:sreg_32_xm0 = <<V_READLANE_B32 %2, 1|?>>";
    proved("gfx900", &observing(&lines.replace('?', "S_MOV_B32 7")));
    unproved("gfx900", &observing(&lines.replace('?', "V_READLANE_B32 %2, 9")), "");
}

#[test]
fn a_branch_around_nothing_may_go() {
    let branch = |skipped: &str| {
        format!(
            "bb.0:\n%0:sreg_32 = COPY $sgpr0\nS_CMP_EQ_U32 %0, 0, implicit-def $scc
            <<S_CBRANCH_SCC1 %bb.2, implicit $scc|S_BRANCH %bb.2>>
            bb.1:\n<<{skipped}|>>\nbb.2:\nS_ENDPGM 0, implicit %0"
        )
    };
    proved("gfx900", &branch(""));
    unproved("gfx900", &branch("S_NOP 0, implicit %0"), "branch");
}
