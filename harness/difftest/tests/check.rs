//! `difftest check`.

use crate::support::{RUN_LINE, Ran, Sandbox, folding_function, function};

fn check(before: &str, after: &str) -> (Ran, Vec<String>) {
    let sandbox = Sandbox::new();
    sandbox.write("before.mir", RUN_LINE.to_owned() + before);
    sandbox.write("after.mir", after);
    // It must not need an llc.
    let args = ["check", "before.mir", "after.mir", "--out", "out"];
    (Ran::of(sandbox.command().args(args).env("PATH", "")), sandbox.verdicts())
}

fn folded_to(constant: i32) -> String {
    let body = format!(
        "liveins: $vgpr0
         %in:vgpr_32 = COPY $vgpr0
         %out:vgpr_32 = V_XOR_B32_e32 {constant}, %in, implicit $exec
         S_ENDPGM 0, implicit %out"
    );
    function("f", &body)
}

#[test]
fn a_right_rewrite_is_equivalent() {
    for after in [folded_to(7), folding_function("f", 7)] {
        let (ran, verdicts) = check(&folding_function("f", 7), &after);
        ran.exits(0);
        assert_eq!(verdicts, ["f equivalent"]);
    }
}

#[test]
fn a_wrong_rewrite_is_a_miscompile() {
    let (ran, verdicts) = check(&folding_function("f", 7), &folded_to(6));
    ran.exits(1).says("expected");
    assert_eq!(verdicts, ["f miscompile llc"]);
}

#[test]
fn a_function_on_one_side_only_is_a_finding() {
    let (ran, verdicts) = check(&folding_function("f", 7), &folding_function("g", 7));
    ran.exits(1).says("after.mir has no function");
    assert_eq!(verdicts, ["f invalid llc", "g rejected input"]);
}

#[test]
fn input_out_of_reach_is_named_and_not_guessed_at() {
    let not_ssa = function("f", "%0:sreg_32 = S_MOV_B32 0\n%0:sreg_32 = S_MOV_B32 1");
    let (ran, verdicts) = check(&not_ssa, &not_ssa);
    ran.exits(1).says("SSA");
    assert_eq!(verdicts, ["f rejected input"]);

    let split = folded_to(7).replace("    S_ENDPGM", "  bb.1:\n    S_ENDPGM");
    assert_eq!(check(&folded_to(7), &split).1, ["f equivalent"]);
    let (ran, verdicts) = check(&folded_to(7), &split.replace("bb.1:", "bb.1 (landing-pad):"));
    ran.exits(1).says("other attributes");
    assert_eq!(verdicts, ["f differs"]);
}

#[test]
fn a_missing_file_or_target_exits_2() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", folded_to(7));
    sandbox.difftest(["check", "a.mir", "missing.mir"]).exits(2).says("missing.mir");
    sandbox.difftest(["check", "a.mir", "a.mir"]).exits(2).says("-mcpu");
    sandbox.difftest(["check", "a.mir", "a.mir", "-mcpu=gfx900"]).exits(0);
}
