//! The known faults of a pass that has no Rust side.

use super::{sandbox, wrong_case};
use crate::support::{Sandbox, llc};

const SIGN_EXTENDS: &str = r#"
[[known-fault]]
id = "extends-too-far"
pass = "si-peephole-sdwa"
cause = "The sign of a 16-bit shift fills 32 bits."
case = "a.mir"
[[known-fault.symptom]]
since = "17.0.6"
verdict = "miscompile"
input = ['V_ASHRREV_I16']
wrong = '_sdwa 16, '
"#;

fn with_fault(config: &str) -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("faults.toml", config);
    sandbox.write("a.mir", wrong_case());
    sandbox
}

fn known(sandbox: &Sandbox) -> Vec<String> {
    sandbox.rows(&["verdict", "known"]).into_iter().filter(|it| it.starts_with("misc")).collect()
}

#[test]
fn an_entry_excuses_its_fault_among_right_rewrites() {
    let sandbox = with_fault(SIGN_EXTENDS);
    for pass in ["si-peephole-sdwa", "all"] {
        sandbox.run(&format!("a.mir sdwa.ll --pass {pass} --config faults.toml")).exits(0);
        assert_eq!(known(&sandbox), ["miscompile extends-too-far"; 2]);
    }
}

#[test]
fn an_entry_excuses_its_own_pass_alone() {
    for other in ["pass = \"machine-cse\"", ""] {
        let sandbox = with_fault(&SIGN_EXTENDS.replace("pass = \"si-peephole-sdwa\"", other));
        sandbox.run("a.mir --pass all --config faults.toml").exits(1);
        assert_eq!(known(&sandbox), ["miscompile"]);
    }
}

#[test]
fn an_entry_does_not_excuse_a_second_fault() {
    let sandbox = with_fault(SIGN_EXTENDS);
    let script = format!("'{}' \"$@\" | sed s/V_ADD_U32_sdwa/V_SUB_U32_sdwa/", llc());
    let llc = sandbox.script("llc", &script);
    sandbox.run_with(&llc, "a.mir --pass si-peephole-sdwa --config faults.toml").exits(1);
    assert_eq!(known(&sandbox), ["miscompile"]);
}

#[test]
fn invalid_code_is_excused_by_its_messages_and_its_instruction() {
    let config = (SIGN_EXTENDS.replace("si-peephole-sdwa", "gcn-dpp-combine"))
        .replace("\"miscompile\"", "\"invalid\"\nmessage = 'MESSAGES'")
        .replace("V_ASHRREV_I16", "V_MOV_B32_dpp")
        .replace("_sdwa 16, ", "_B64_pseudo_dpp");
    for (messages, status) in [(".", 0), ("no such message", 1)] {
        let sandbox = with_fault(&config.replace("MESSAGES", messages));
        sandbox.run("dpp.ll --pass gcn-dpp-combine --config faults.toml").exits(status);
    }
}

#[test]
fn an_entry_needs_one_pass_and_no_departure_of_another() {
    let sandbox = with_fault(&SIGN_EXTENDS.replace("si-peephole-sdwa", "all"));
    sandbox.run("a.mir --config faults.toml").exits(2).says("needs one pass");
    let sandbox = with_fault(&format!("{SIGN_EXTENDS}departure = 'lost-undef-flag'"));
    sandbox.run("a.mir --config faults.toml").exits(2).says("only for a pass with a Rust side");
}
