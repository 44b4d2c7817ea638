//! A listed fault excuses what it causes, and nothing else.

use crate::support::{RUN_LINE, Sandbox, function};
use crate::verdicts::edited_by;

fn known_fault(releases: &str) -> String {
    format!(
        r#"[[known-fault]]
           id = "off-by-one"
           cause = "The constant is one too small."
           case = "a.mir"
           [[known-fault.symptom]]
           {releases}
           verdict = "miscompile"
           wrong = 'V_XOR_B32_e64 6,'"#
    )
}

#[test]
fn a_known_fault_excuses_only_itself_and_only_in_its_releases() {
    for (script, releases, is_known) in [
        ("s/e64 7,/e64 6,/", "since = '22.1.0'", true),
        ("s/e64 7,/e64 6,/", "since = '19.1.0'\nfixed-in = '22.1.0'", false),
        ("s/e64 7,/e64 5,/", "since = '22.1.0'", false),
        (
            "s/e64 7,/e64 6,/; s/COPY (.vgpr0)/V_NOT_B32_e32 \\1, implicit $exec/",
            "since = '22.1.0'",
            false,
        ),
    ] {
        let (sandbox, llc) = edited_by(script);
        sandbox.write("c.toml", known_fault(releases));
        sandbox.run_with(&llc, "a.mir --config c.toml").exits(if is_known { 0 } else { 1 });
        let expected = if is_known { "miscompile off-by-one" } else { "miscompile" };
        assert_eq!(sandbox.rows(&["verdict", "known"]), [expected], "{script}");
    }
}

#[test]
fn a_listed_fault_that_no_longer_happens_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("c.toml", known_fault("since = '22.1.0'"));
    sandbox.run("a.mir --config c.toml").exits(0).says("off-by-one").says("no longer");
}

#[test]
fn an_entry_that_would_excuse_anything_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("c.toml", known_fault("since = '22.1.0'").replace("wrong =", "# wrong ="));
    sandbox.run("a.mir --config c.toml").exits(2).says("too wide");
}

#[test]
fn a_pattern_that_is_no_regular_expression_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("c.toml", known_fault("since = '22.1.0'").replace("e64 6,", "e64 (6,"));
    sandbox.run("a.mir --config c.toml").exits(2).says("off-by-one").says("unclosed group");
}

/// A case in which llc 22 takes `x | -1` for `x`, and folds that onward.
fn with_a_real_fault(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let body = format!(
        "liveins: $vgpr0, $vgpr1
         %0:vgpr_32 = COPY $vgpr0
         %1:vgpr_32 = COPY $vgpr1
         %2:vgpr_32 = V_MOV_B32_e32 -1, implicit $exec
         %3:vgpr_32 = V_OR_B32_e32 %2, %0, implicit $exec
         %4:vgpr_32 = V_SUB_U32_e32 %3, %1, implicit $exec
         %5:vgpr_32 = V_XOR_B32_e32 %0, %1, implicit $exec{more}
         S_ENDPGM 0, implicit %4, implicit %5"
    );
    sandbox.write("a.mir", RUN_LINE.to_owned() + &function("f", &body));
    sandbox
}

#[test]
fn a_fault_is_known_however_far_its_wrong_value_is_folded() {
    let sandbox = with_a_real_fault("");
    sandbox.run("a.mir").exits(0);
    assert_eq!(
        sandbox.rows(&["verdict", "known"]),
        ["miscompile or-minus-one-keeps-wrong-operand"]
    );
}

#[test]
fn a_second_fault_that_changes_only_a_register_is_not_excused() {
    let sandbox = with_a_real_fault("");
    let llc =
        sandbox.misbehaving_llc("llc", r#""$LLC" "$@" | sed 's/XOR_B32_e32 %0/XOR_B32_e32 %1/'"#);
    sandbox.run_with(&llc, "a.mir").exits(1);
    assert_eq!(sandbox.rows(&["verdict", "known"]), ["miscompile"]);
}

#[test]
fn two_faults_in_one_function_are_known_only_if_both_are_listed() {
    let sandbox = with_a_real_fault(
        "
        %6:sreg_32 = S_MOV_B32 1000
        %7:vgpr_32, dead %8:sreg_64 = V_ADD_CO_U32_e64 %6, %0, 1, implicit $exec
        S_NOP 0, implicit %7",
    );
    sandbox.run("a.mir").exits(0).says("1 known");
    let only_one = known_fault("since = '22.1.0'\ndeparture = 'or-minus-one-keeps-wrong-operand'");
    sandbox.write("c.toml", only_one.replace("V_XOR_B32_e64 6,", "."));
    sandbox.run("a.mir --config c.toml").exits(1);
}
