//! Baselines, shards, reduce, bisect, fuzz and check under another pass.

use super::{NO_FAULTS, convictions, right_case, sandbox, wrong_case};
use crate::support::{Ran, Sandbox, llc, llc_23};

fn difftest(sandbox: &Sandbox, words: &str) -> Ran {
    sandbox.difftest(words.split_whitespace())
}

/// The rows of the pass that llc 22 gets wrong, each with its status.
fn changes(sandbox: &Sandbox) -> Vec<String> {
    let rows = sandbox.results("out").into_iter().filter(|it| it["pass"] == "si-peephole-sdwa");
    rows.map(|it| format!("{} {}", it["verdict"], it["change"]["status"]).replace('"', ""))
        .collect()
}

#[test]
fn a_baseline_knows_each_pass_and_sees_a_fix_that_leaves_no_change() {
    let sandbox = sandbox();
    let all = format!("sdwa.ll --pass all {NO_FAULTS}");
    sandbox.run(&all).exits(1);
    sandbox.write("old.json", sandbox.read("out/results.json"));
    sandbox.run(&format!("{all} --baseline old.json")).exits(0);
    assert_eq!(changes(&sandbox), ["miscompile unchanged"]);

    let without = format!("exec '{}' -amdgpu-sdwa-peephole=0 \"$@\"", llc());
    let without = sandbox.script("without", &without);
    sandbox.run_with(&without, &format!("{all} --baseline old.json")).says("1 fixed");
    assert_eq!(changes(&sandbox), ["equivalent fixed"]);
    sandbox.run(&format!("{all} --against {without}")).exits(1);
    assert_eq!(changes(&sandbox), ["miscompile new"]);
}

#[test]
fn shards_of_one_pass_merge_and_those_of_two_do_not() {
    let sandbox = sandbox();
    let shard = |pass: &str, number: u32| {
        let args = format!("sdwa.ll dpp.ll --pass {pass} {NO_FAULTS} --shard {number}/2");
        difftest(&sandbox, &format!("{args} --llc {} --out {pass}{number}", llc()));
    };
    shard("all", 1);
    shard("all", 2);
    shard("machine-cse", 2);
    difftest(&sandbox, "merge all1 all2 --out out").exits(1);
    let both = ["shift gcn-dpp-combine 0 invalid", "ashr si-peephole-sdwa 0 miscompile"];
    assert_eq!(convictions(&sandbox), both);
    difftest(&sandbox, "merge all1 machine-cse2 --out out").exits(2).says("--pass differs");
}

#[test]
fn a_program_is_reduced_to_a_test_of_the_guilty_pass() {
    let sandbox = sandbox();
    let reduce = format!(
        "reduce sdwa.ll --pass all {NO_FAULTS} --llc {} --releases none -o small.mir",
        llc()
    );
    difftest(&sandbox, &reduce).exits(0).says("[AMDGPU] si-peephole-sdwa: miscompile");
    let test = sandbox.read("small.mir");
    assert!(test.contains("-run-pass=si-peephole-sdwa") && test.contains("CHECK-NEXT: "), "{test}");
    assert!(!test.contains("define "), "{test}");
    sandbox.run(&format!("small.mir --pass si-peephole-sdwa {NO_FAULTS}")).exits(1);
    assert_eq!(convictions(&sandbox), ["ashr si-peephole-sdwa 0 miscompile"]);
}

#[test]
fn bisect_follows_the_pass_whose_fault_came_or_went() {
    let Some(newer) = llc_23() else { return };
    let sandbox = sandbox();
    sandbox.write("a.mir", wrong_case());
    for case in ["sdwa.ll --pass si-peephole-sdwa", "a.mir --pass all"] {
        let ran = difftest(&sandbox, &format!("bisect {case} --good {} --bad {newer}", llc()));
        ran.says("[AMDGPU] si-peephole-sdwa: miscompile result for").says("is fixed in");
    }
}

#[test]
fn fuzzing_finds_a_fault_of_another_pass() {
    let sandbox = sandbox();
    let wrong = format!("'{}' \"$@\" | sed -E 's/_(AND|XOR)_B32/_OR_B32/'", llc());
    let wrong = sandbox.script("wrong", &wrong);
    let fuzz = "fuzz --pass si-shrink-instructions --seed 1 --count 50 -mcpu=gfx900 --out out";
    difftest(&sandbox, &format!("{fuzz} --llc {wrong}")).exits(1);
    let found = convictions(&sandbox);
    assert!(
        found.iter().any(|it| it.ends_with("si-shrink-instructions 0 miscompile")),
        "{found:?}"
    );
}

#[test]
fn check_lets_a_pass_set_its_own_fields_and_no_further() {
    let sandbox = sandbox();
    let with_stack = |second: &str| {
        let object = |id, more| format!("  - {{ id: {id}, size: 16, alignment: 4{more} }}\n");
        let first = if second.is_empty() { "" } else { ", local-offset: 0" };
        let stack = ["stack:\n", &object(0, first), &object(1, second), "body:"].concat();
        right_case().replace("body:", &stack)
    };
    sandbox.write("a.mir", with_stack(""));
    for (offset, pass, verdict) in [
        (16, "localstackalloc", "equivalent"),
        (8, "localstackalloc", "differs"),
        (16, "machine-cse", "differs"),
    ] {
        sandbox.write("b.mir", with_stack(&format!(", local-offset: {offset}")));
        difftest(&sandbox, &format!("check a.mir b.mir --pass {pass} --out out"));
        assert_eq!(sandbox.rows(&["pass", "verdict"]), [format!("{pass} {verdict}")]);
    }
}
