//! A flag allows more in the input, and must be earned in the output.

use crate::support::{doubted, equivalent, miscompile, observing};

#[test]
fn a_promise_may_be_dropped_but_not_added() {
    let float = "V_ADD_F32_e32 %0, %1;f";
    let (add, or) = ("V_ADD_U32_e32 %0, %1;e", "V_OR_B32_e32 %0, %1;e");
    for (flag, instruction) in
        [("nnan", float), ("ninf", float), ("contract", float), ("nuw", add), ("disjoint", or)]
    {
        let body = |flags: String| observing(&format!("%9:vgpr_32 = {flags} {instruction}"));
        equivalent("gfx900", &body(format!("<<{flag}|>>")));
        doubted("gfx900", &body(format!("<<|{flag}>>")), &format!("`{flag}`"));
    }
}

#[test]
fn floating_point_exceptions_are_not_switched_off() {
    let lines = "%9:vgpr_32 = <<|nofpexcept>> V_ADD_F32_e32 %0, %1, implicit $mode;e";
    doubted("gfx900", &observing(lines), "exceptions");
}

#[test]
fn a_rewrite_that_a_flag_allows_is_not_convicted() {
    let or = "%9:vgpr_32 = <<? V_OR_B32_e32|V_ADD_U32_e32>> %0, %1;e";
    doubted("gfx900", &observing(&or.replace('?', "disjoint")), "undefined");
    miscompile("gfx900", &observing(&or.replace('?', "")));

    let fused = "<<%2:vgpr_32 = ? V_MUL_F32_e32 %0, %1;f|>>
        <<%9:vgpr_32 = nofpexcept ? V_ADD_F32_e32 %2, %0|%9:vgpr_32 = nofpexcept V_FMA_F32_e64 0, %0, 0, %1, 0, %0, 0, 0>>, implicit $mode;e";
    doubted("gfx900", &observing(&fused.replace('?', "contract")), "may allow");
    miscompile("gfx900", &observing(&fused.replace('?', "")));
}

#[test]
fn a_flag_excuses_no_difference_that_begins_before_it() {
    let lines = "%2:vgpr_32 = V_CVT_F32_U32_e32 <<%0|%1>>;f
        %3:vgpr_32 = afn V_MUL_F32_e32 1333788670, %2;f
        %4:vgpr_32 = V_CVT_U32_F32_e32 %3;f\n%5:vgpr_32 = V_MUL_HI_U32_e64 %4, %0;e
        %9:vgpr_32 = V_SUB_U32_e32 %5, %1;e";
    miscompile("gfx900", &observing(lines));
}

#[test]
fn a_clamp_needs_no_ground_for_nsz() {
    let lines = "%9:vgpr_32 = <<|nsz>> V_ADD_F32_e64 0, %0, 0, %1, ?, 0;f";
    equivalent("gfx900", &observing(&lines.replace('?', "1")));
    doubted("gfx900", &observing(&lines.replace('?', "0")), "`nsz`");
}

#[test]
fn an_opcode_that_the_tables_let_raise_nothing_switches_no_exception_off() {
    let lines = "%9:vgpr_32 = <<V_FMAC_LEGACY_F32_e64|? V_FMA_LEGACY_F32_e64>> 0, %0, 0, %1, 0, %0, 0, 0, implicit $mode;e";
    equivalent("gfx1030", &observing(&lines.replace('?', "")));
    doubted("gfx1030", &observing(&lines.replace('?', "nofpexcept")), "exceptions");
}
