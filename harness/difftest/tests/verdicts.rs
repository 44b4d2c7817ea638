//! Who is wrong, when llc's output is edited on its way to us.

use crate::support::Sandbox;

const SKIPS_THE_PASS: &str = r#"exec "$LLC" $(echo "$@" | sed s/si-fold-operands/none/)"#;

/// A sandbox with the case `a.mir`, and an llc whose output goes through `sed`.
pub(crate) fn edited_by(script: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let llc = sandbox.misbehaving_llc("llc", &format!(r#""$LLC" "$@" | sed -E '{script}'"#));
    (sandbox, llc)
}

#[test]
fn other_register_numbers_are_a_match() {
    let (sandbox, llc) = edited_by(r"s/%([0-9])/%4\1/g; s/id: ([0-9])/id: 4\1/");
    sandbox.run_with(&llc, "a.mir").exits(0);
    assert_eq!(sandbox.rows(&["verdict", "checked"]), ["match full"]);
}

#[test]
fn a_wrong_constant_is_a_miscompile_with_a_counterexample() {
    let (sandbox, llc) = edited_by("s/e64 7,/e64 6,/");
    sandbox.run_with(&llc, "a.mir").exits(1);
    assert_eq!(sandbox.verdicts(), ["f miscompile llc"]);
    let example = &sandbox.results("out")[0]["counterexample"];
    assert!(example["instruction"].as_str().unwrap().contains("V_XOR_B32_e64 6,"));
    assert_ne!(example["expected"], example["actual"]);
}

#[test]
fn our_verifier_sees_the_text_that_llc_printed() {
    let (sandbox, llc) = edited_by("s/e64 7, %0/e64 7, killed %0/; s/S_ENDPGM 0/&, implicit %0/");
    sandbox.run_with(&llc, "a.mir").exits(1);
    assert_eq!(sandbox.verdicts(), ["f invalid llc"]);
}

#[test]
fn a_change_that_the_interpreter_cannot_see_is_never_equivalent() {
    for script in ["s/stackSize: +0/stackSize: 16/", "s/ieee: +true/ieee: false/"] {
        let (sandbox, llc) = edited_by(script);
        sandbox.run_with(&llc, "a.mir").exits(1);
        assert_eq!(sandbox.verdicts(), ["f differs"], "{script}");
    }
}

#[test]
fn a_lost_fold_is_equivalent_and_a_finding_only_when_strict_or_compared() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let lazy = sandbox.misbehaving_llc("llc", SKIPS_THE_PASS);
    sandbox.run_with(&lazy, "a.mir").exits(0);
    assert_eq!(sandbox.rows(&["verdict", "checked"]), ["equivalent full"]);
    sandbox.run_with(&lazy, "a.mir --strict").exits(1);
    sandbox.run_with(&lazy, &format!("a.mir --against {}", crate::support::llc())).exits(1);

    sandbox.run("a.mir").exits(0);
    sandbox.run("a.mir --baseline out/results.json").exits(0);
    sandbox.run_with(&lazy, "a.mir --baseline out/results.json").exits(1);
}
