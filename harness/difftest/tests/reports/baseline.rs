use super::*;

fn compare(sandbox: &Sandbox, before: &[Value], now: &[Value]) -> Ran {
    sandbox.store("before", json!({}), before);
    sandbox.store("now", json!({}), now);
    sandbox.difftest(["merge", "now", "--out", "out", "--baseline", "before/results.json"])
}

fn unfolded(function: &str, verdict: &str) -> Value {
    let counts = json!({ "input": 3, "llc": 3, "folded": 0 });
    row(function, verdict, json!({ "llc_hash": "input", "counts": counts }))
}

#[test]
fn only_what_is_new_fails() {
    let sandbox = Sandbox::new();
    let mut before = [invalid("old", "bad"), invalid("mended", "bad"), matching("broken")];
    before[1]["cause"] = json!("a stale kill");
    let mut now = [invalid("old", "bad"), matching("mended"), matching("broken")];
    compare(&sandbox, &before, &now)
        .exits(0)
        .says("(1 fixed, 1 unchanged)")
        .says("a stale kill (mended)");

    now[2] = invalid("broken", "bad");
    compare(&sandbox, &before, &now).exits(1).says("1 new finding");
    let statuses: Vec<_> =
        sandbox.results("out").iter().map(|it| it["change"]["status"].clone()).collect();
    assert_eq!(statuses, ["unchanged", "fixed", "new"]);
    assert_has(&sandbox.read("out/junit.xml"), r#"tests="3" failures="1" errors="0" skipped="1""#);
}

#[test]
fn an_old_finding_does_not_excuse_another_in_the_same_function() {
    let sandbox = Sandbox::new();
    let mut before = invalid("f", "a stale kill");
    before["cause"] = json!("a stale kill");
    let mut now = invalid("f", "too many literals");
    now["llc_hash"] = json!("other");
    compare(&sandbox, &[before], &[now]).exits(1);

    let differs = |hash| [row("f", "differs", json!({ "llc_hash": hash }))];
    compare(&sandbox, &differs("one"), &differs("one")).exits(0);
    compare(&sandbox, &differs("one"), &differs("another")).exits(1);
}

#[test]
fn a_lost_fold_is_a_finding_and_a_gained_one_is_listed() {
    let sandbox = Sandbox::new();
    let (folds, does_not) = ([matching("f")], [unfolded("f", "equivalent")]);
    compare(&sandbox, &folds, &does_not).exits(1).says("f: 2 → 3 instructions (+1), lost fold");
    compare(&sandbox, &does_not, &folds).exits(0).says("f: 3 → 2 instructions (-1)");
}

#[test]
fn giving_up_a_wrong_fold_is_a_fix() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &[invalid("f", "bad")], &[unfolded("f", "match")]).exits(0).says("1 fixed");
}

#[test]
fn an_edited_case_is_not_a_changed_llc() {
    let sandbox = Sandbox::new();
    let mut edited = unfolded("f", "match");
    edited["input_hash"] = json!("edited");
    let ran =
        compare(&sandbox, &[matching("f")], &[edited]).exits(0).says("Edited since the baseline");
    assert!(!ran.stdout.contains("moved"));
}

#[test]
fn a_program_that_llc_lowers_differently_is_not_edited() {
    let sandbox = Sandbox::new();
    let program = |constant: i32| {
        let function =
            format!("define i32 @f(i32 %x) {{\n %y = xor i32 %x, {constant}\n ret i32 %y\n}}");
        sandbox
            .write("f.ll", format!("; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s\n{function}\n"));
    };
    let change = |llc: &str| {
        sandbox.run_with(llc, "f.ll --baseline before.json").exits(0);
        sandbox.results("out")[0]["change"].clone()
    };
    program(1000);
    sandbox.run("f.ll").exits(0);
    sandbox.write("before.json", sandbox.read("out/results.json"));

    let llc = crate::support::llc();
    let other_selector = sandbox.script("llc", &format!("exec '{llc}' -global-isel \"$@\""));
    let relowered = change(&other_selector);
    assert_eq!((&relowered["relowered"], &relowered["edited"]), (&json!(true), &Value::Null));

    program(2000);
    let edited = change(&llc);
    assert_eq!((&edited["relowered"], &edited["edited"]), (&Value::Null, &json!(true)));
}

#[test]
fn functions_that_came_and_went_are_counted() {
    let sandbox = Sandbox::new();
    compare(&sandbox, &[matching("went")], &[invalid("came", "bad")])
        .exits(1)
        .says("Not in the baseline: 1 function")
        .says("In the baseline and not in this run: 1 function");
}

#[test]
fn the_baseline_may_be_the_report_that_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.render(&[invalid("f", "bad")]).exits(1);
    sandbox.difftest(["merge", "in", "--out", "out", "--baseline", "out"]).exits(0);
}

#[test]
fn a_bad_baseline_stops_the_run_and_says_why() {
    let sandbox = Sandbox::new();
    sandbox.render(&[matching("f")]).exits(0);
    let whole = sandbox.read("out/results.json");
    let newer = whole.replace(r#""schema":1"#, r#""schema":2"#).replace("match", "unheard_of");
    let cases = [
        (&whole[..whole.len() - 3], "is damaged"),
        ("", "is damaged"),
        (r#"{"results":[]}"#, "missing field `schema`"),
        (r#"{"schema":1}"#, "missing field `results`"),
        (&newer, "schema 2, which is newer"),
    ];
    for (content, message) in cases {
        sandbox.write("old.json", content);
        let ran = sandbox.difftest(["merge", "in", "--out", "next", "--baseline", "old.json"]);
        ran.exits(2).says("baseline").says("old.json").says(message);
        assert!(!sandbox.path("next").exists());
    }
}
