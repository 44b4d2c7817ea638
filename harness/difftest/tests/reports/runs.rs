//! Reports of real runs.

use super::browser::Browser;
use super::*;
use crate::support::{RUN_LINE, folding_function, llc, repository};

fn write_cases(sandbox: &Sandbox, count: i32) {
    for n in 0..count {
        let functions = folding_function("first", n) + &folding_function("second", n + 1);
        sandbox.write(&format!("cases/{n}.mir"), format!("{RUN_LINE}{functions}"));
    }
}

fn run(sandbox: &Sandbox, llc: &str, args: &str) -> Ran {
    sandbox.difftest(["cases", "--llc", llc].into_iter().chain(args.split(' ')))
}

fn llc_that_skips_the_pass(sandbox: &Sandbox) -> String {
    let body = r#"exec "$LLC" $(echo "$@" | sed s/=si-fold-operands/=none/)"#;
    sandbox.misbehaving_llc("lazy-llc", body)
}

#[test]
fn against_a_baseline_only_an_llc_that_stops_folding_fails() {
    let sandbox = Sandbox::new();
    write_cases(&sandbox, 1);
    run(&sandbox, &llc(), "--out before").exits(0);
    run(&sandbox, &llc(), "--out out --baseline before/results.json").exits(0);
    run(&sandbox, &llc_that_skips_the_pass(&sandbox), "--out out --baseline before/results.json")
        .exits(1)
        .says("first: 3 → 4 instructions (+1), lost fold");
    assert_has(&sandbox.read(&sandbox.page("first")), "<strong>Baseline: llc 22.");
}

#[test]
fn against_another_llc_a_lost_fold_fails_and_a_gained_one_does_not() {
    let sandbox = Sandbox::new();
    write_cases(&sandbox, 1);
    let (real, lazy) = (llc(), llc_that_skips_the_pass(&sandbox));
    let against =
        |llc, other| sandbox.difftest(["cases", "--out", "out", "--llc", llc, "--against", other]);
    against(&lazy, &real).exits(1).says("lost fold");
    against(&real, &lazy).exits(0).says("first: 4 → 3 instructions (-1)");
}

#[test]
fn merged_shards_are_the_results_of_one_run() {
    let sandbox = Sandbox::new();
    write_cases(&sandbox, 5);
    run(&sandbox, &llc(), "--out whole").exits(0);
    for index in 1..=3 {
        run(&sandbox, &llc(), &format!("--shard {index}/3 --out {index}")).exits(0);
    }
    sandbox.difftest(["merge", "3", "1", "2", "--out", "out"]).exits(0).says("10 match");
    assert_eq!(sandbox.results("out"), sandbox.results("whole"));

    write_cases(&sandbox, 6);
    run(&sandbox, &llc(), "--shard 3/3 --out 3").exits(0);
    sandbox.difftest(["merge", "1", "2", "3", "--out", "out"]).exits(2).says("mismatched");
}

#[test]
fn the_commands_on_a_page_run_as_pasted() {
    let sandbox = Sandbox::new();
    let functions = folding_function("f.1", 1) + &folding_function("fx1", 2);
    sandbox.write("cases/it's $(a) café.mir", format!("{RUN_LINE}{functions}"));
    run(&sandbox, &llc(), "--out out").exits(0);
    let mut browser = Browser::at(&sandbox, &sandbox.page("f_1"));
    sandbox.paste(&browser.text("seen('.commands code')[0]")).says(": 1 match");
    sandbox.paste(&browser.text("seen('.commands code')[1]")).says("V_XOR_B32_e64 1,");
}

/// Never regenerate the fixture: it stands for the files that users have kept.
#[test]
fn a_results_file_of_schema_1_still_opens() {
    let sandbox = Sandbox::new();
    let fixture = repository("harness/difftest/tests/fixtures/results-schema-1.json");
    let stored: Value = serde_json::from_str(&std::fs::read_to_string(&fixture).unwrap()).unwrap();
    sandbox.difftest(["merge", &fixture, "--out", "out"]).exits(1);
    let reopened = sandbox.results("out");
    assert_eq!(reopened.len(), stored["results"].as_array().unwrap().len());
    for (stored, reopened) in stored["results"].as_array().unwrap().iter().zip(&reopened) {
        for (field, value) in stored.as_object().unwrap() {
            assert_eq!(&reopened[field], value, "{field}");
        }
    }
    sandbox.difftest(["merge", &fixture, "--out", "out", "--baseline", &fixture]).exits(0);
}
