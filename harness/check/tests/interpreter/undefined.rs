//! The output may refine what the input leaves open, and nothing else.

use difftest_check::Equivalence;

use crate::support::{doubted, equivalent, judge, miscompile, observing};

#[test]
fn anything_may_replace_an_undefined_value() {
    equivalent("gfx900", &observing("%9:vgpr_32 = <<IMPLICIT_DEF|V_MOV_B32_e32 7;e>>"));
    equivalent("gfx900", &observing("%9:vgpr_32 = COPY <<undef %1|%0>>"));
}

#[test]
fn nothing_may_become_undefined() {
    miscompile("gfx900", &observing("%9:vgpr_32 = <<V_MOV_B32_e32 7;e|IMPLICIT_DEF>>"));
    let found = miscompile("gfx900", &observing("%9:vgpr_32 = COPY <<|undef >>%0"));
    assert!(found.notes[0].contains("undefined"), "{found}");
}

#[test]
fn defined_bits_beside_undefined_ones_still_count() {
    let lines = "%2:vgpr_32 = IMPLICIT_DEF\n%9:vgpr_32 = <<V_OR_B32_e32 1, %2|V_MOV_B32_e32 2>>;e";
    miscompile("gfx900", &observing(lines));
}

#[test]
fn a_change_in_what_is_computed_from_the_undefined_is_only_doubted() {
    let lines = "%2:vgpr_32 = IMPLICIT_DEF\n%3:vgpr_32 = V_MOV_B32_e32 5;e\n%9:vgpr_32 = V_ADD_U32_e32 <<%3|?>>, %2;e";
    equivalent("gfx900", &observing(&lines.replace('?', "5")));
    doubted("gfx900", &observing(&lines.replace('?', "6")), "undefined");
    let lines = "%2:sreg_64 = IMPLICIT_DEF\n%3:sreg_64_xexec = S_LOAD_DWORDX2_IMM %2, 0, 0\n%9:sreg_32 = COPY %3.<<sub0|sub1>>";
    doubted("gfx900", &observing(lines), "undefined");
}

#[test]
fn a_left_over_implicit_def_does_not_upset_the_others() {
    let lines = "<<|%3:vgpr_32 = IMPLICIT_DEF>>\n%2:vgpr_32 = IMPLICIT_DEF\n%9:vgpr_32 = V_RCP_F32_e32 %2;f";
    equivalent("gfx900", &observing(lines));
}

#[test]
fn two_undefined_values_do_not_cancel() {
    let undefs = "%9:vgpr_32 = <<V_XOR_B32_e32 undef %0, undef %1|V_MOV_B32_e32 7>>;e";
    doubted("gfx900", &observing(undefs), "undefined");
    let never_written = "%2:sreg_64 = COPY $exec\n$exec = S_MOV_B64 0
        %3:vgpr_32 = COPY <<%0|%1>>\n%4:vgpr_32 = COPY %0\n$exec = S_MOV_B64 %2
        %9:vgpr_32 = V_SUB_U32_e32 %3, %4;e";
    equivalent("gfx900", &observing(never_written));
}

#[test]
fn a_result_that_few_choices_of_the_undefined_give_is_no_miscompile() {
    // Only a high half of zero makes a NaN here, and the rewrite happens to leave that.
    let rare_half = "%2:vgpr_32 = V_MOV_B32_e32 0;e
        %3:vgpr_32 = <<V_MAC_F16_e64 0, %2, 0, %2, 0, %2|V_MAD_F16_e64 0, %2, 0, %2, 0, 0>>, 0, 0;f
        %4:vgpr_32 = V_NOT_B32_e32 %3;e\n%9:vgpr_32 = V_MUL_F32_e32 %4, %2;f";
    // Nearly every value in a lane that is off lies outside these bounds.
    let rare_lane = "%2:vgpr_32 = V_MOV_B32_e32 5;e
        %3:sreg_32 = <<V_READLANE_B32 %2, 1|S_MOV_B32 5>>
        %9:vgpr_32 = V_MED3_U32_e64 %3, 4, 6;e";
    // Nearly every factor saturates, and the addend is undefined in part.
    let saturated = "%2:sreg_32 = COPY $sgpr0\n%3:vgpr_32 = COPY %2
        %4:sreg_32 = <<V_READLANE_B32 %3, 3|COPY %2>>\n%5:vgpr_32 = V_MAC_F16_e32 %0, %0, %1;f
        %6:vgpr_32 = V_FFBH_U32_e32 %5;e
        %9:vgpr_32 = V_PK_MAD_U16 0, 64, 0, %4, 0, %6, 1, 0, 0, 0, 0;e";
    for lines in [rare_half, rare_lane, saturated] {
        let outcome = judge("gfx900", &observing(lines)).outcome;
        assert!(!matches!(outcome, Equivalence::Miscompile(_)), "{outcome:?}\n{lines}");
    }
}

#[test]
fn what_is_computed_in_a_lane_that_was_never_written_is_undefined() {
    let lines = "%2:sreg_64 = COPY $exec\n$exec = S_MOV_B64 1
        <<%3|%9>>:vgpr_32 = V_ADD_F32_e64 0, %0, 0, %1, <<0|1>>, 0;f\n$exec = S_MOV_B64 %2
        <<%9:vgpr_32 = V_MAX_F32_e64 0, %3, 0, %3, 1, 0;f|>>";
    doubted("gfx900", &observing(lines), "undefined");
}

#[test]
fn the_first_lane_of_none_is_undefined() {
    let lines = "%2:sreg_32 = COPY $sgpr0\n%3:vgpr_32 = V_MOV_B32_e32 5;e\n$vgpr2 = COPY %3
        $exec = S_MOV_B64 0\n$vgpr2 = COPY %2\n%9:sreg_32 = <<V_READFIRSTLANE_B32 $vgpr2;e|COPY %2>>";
    let outcome = judge("gfx900", &observing(lines)).outcome;
    assert!(!matches!(outcome, Equivalence::Miscompile(_)), "{outcome:?}");
}

/// A loop that lanes leave at different times. `%2` counts its rounds.
fn in_divergent_loop(lines: &str, after: &str) -> String {
    format!(
        "bb.0:\n%0:vgpr_32 = V_AND_B32_e64 3, $vgpr0;e\n%1:sreg_32 = S_MOV_B32 0
        %7:sreg_64 = S_MOV_B64 0
        bb.1:\n%2:sreg_32 = PHI %1, %bb.0, %3, %bb.1\n%8:sreg_64 = PHI %7, %bb.0, %9, %bb.1
        %3:sreg_32 = S_ADD_I32 %2, 1, implicit-def dead $scc
        {lines}
        %6:sreg_64 = V_CMP_GE_U32_e64 %2, %0;e
        %9:sreg_64 = SI_IF_BREAK %6, %8, implicit-def dead $scc
        SI_LOOP %9, %bb.1, implicit-def $exec, implicit-def dead $scc;e\nS_BRANCH %bb.2
        bb.2:\nSI_END_CF %9, implicit-def $exec, implicit-def dead $scc;e
        S_ENDPGM 0, implicit {after}"
    )
}

#[test]
fn a_lane_that_has_left_a_loop_holds_nothing_to_read() {
    let lines = "%4:vgpr_32 = COPY %2\n%5:sreg_32 = <<V_READLANE_B32 %4, 1|COPY ?>>";
    let outcome = judge("gfx900", &in_divergent_loop(&lines.replace('?', "%2"), "%5")).outcome;
    assert!(!matches!(outcome, Equivalence::Miscompile(_)), "{outcome:?}");
    miscompile("gfx900", &in_divergent_loop(&lines.replace('?', "%3"), "%5"));
}

#[test]
fn a_write_to_a_lane_that_has_left_a_loop_is_not_seen() {
    let lines = "%4:vgpr_32 = V_WRITELANE_B32 %2, 1, %0\n%5:vgpr_32 = COPY %4";
    equivalent("gfx900", &in_divergent_loop(lines, "<<%5|%4>>"));
    miscompile("gfx900", &in_divergent_loop(&lines.replace("%2,", "<<%2|%3>>,"), "%5"));
}

#[test]
fn all_nans_are_one_value() {
    equivalent("gfx900", &observing("%9:vgpr_32 = <<V_MUL_F32_e32 1065353216, %0;f|COPY %0>>"));
}

#[test]
fn the_zeros_are_one_value_only_under_nsz() {
    let body = observing("%9:vgpr_32 = <<? V_ADD_F32_e32 0, %0;f|COPY %0>>");
    equivalent("gfx900", &body.replace('?', "nsz"));
    assert_eq!(miscompile("gfx900", &body.replace('?', "")).actual.hex(), "0x80000000");
}

#[test]
fn an_undefined_high_half_may_make_a_nan() {
    let lines = "%2:vgpr_32 = V_FMA_MIXLO_F16 0, %0, 0, %1, 0, %0, 1, %0, 0, 0;f
        <<%3:vgpr_32 = V_MAX_F16_fake16_e64 0, %2, 0, %2, 1, 0;f|>>
        %9:vgpr_32 = V_FMAC_F32_e32 $vgpr3, %1, <<%3|%2>>;f";
    doubted("gfx1100", &observing(lines), "depends on an undefined one");
}
