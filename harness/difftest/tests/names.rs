//! A function's name changes no verdict, whatever characters it has.

use crate::support::{RUN_LINE, Sandbox, folding_function, function};

const ESCAPES: [&str; 18] = [
    r"\0",
    r"\a",
    r"\b",
    r"\t",
    r"\n",
    r"\v",
    r"\f",
    r"\r",
    r"\e",
    r"\N",
    r"\_",
    r"\L",
    r"\\",
    r#"\""#,
    r"\x7f",
    r"\xad",
    r"\u200b",
    r"\U000E0001",
];

/// The verdict and blame that all functions get which `make` gives for names with an escape.
fn verdicts(make: impl Fn(&str) -> String) -> Vec<String> {
    let sandbox = Sandbox::new();
    let functions = ESCAPES.map(|escape| make(&format!("\"a{escape}b\"")));
    sandbox.write("a.mir", RUN_LINE.to_owned() + &make("plain") + &functions.concat());
    sandbox.run("a.mir");
    let mut rows = sandbox.rows(&["verdict", "blame", "known"]);
    assert_eq!(rows.len(), 1 + ESCAPES.len());
    rows.dedup();
    rows
}

#[test]
fn a_match_stays_one() {
    assert_eq!(verdicts(|name| folding_function(name, 7)), ["match"]);
}

#[test]
fn a_fault_keeps_its_blame() {
    let or = |name: &str| folding_function(name, -1).replace("V_XOR_B32_e64", "V_OR_B32_e32");
    assert_eq!(verdicts(or), ["miscompile llc or-minus-one-keeps-wrong-operand"]);
}

#[test]
fn a_crash_is_pinned_on_its_function() {
    let body = "liveins: $vgpr0\n%0:vgpr_32 = V_AND_B32_e32 65535, $vgpr0, implicit $exec";
    assert_eq!(verdicts(|name| function(name, body)), ["crash llc zero-high-bits-physreg"]);
}
