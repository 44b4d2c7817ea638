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
