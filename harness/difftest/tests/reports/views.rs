use super::*;

#[test]
fn one_bug_in_many_functions_is_one_row_with_the_smallest_first() {
    let sandbox = Sandbox::new();
    let mut rows: Vec<_> = (0..300)
        .map(|n| invalid(&format!("f{n}"), &format!("%{n} is read after its kill")))
        .collect();
    rows[170]["counts"]["input"] = json!(1);
    let ran = sandbox.render(&rows).exits(1).says("300 findings with 1 cause");
    ran.says("%N is read after its kill (300 functions, llc is wrong)\n    f170 in a.mir");
    assert_has(&sandbox.read("out/summary.md"), "| 300 | `f170` in `a.mir` |");
}

#[test]
fn a_counterexample_is_on_the_terminal_and_the_page() {
    let sandbox = Sandbox::new();
    let example = json!({
        "side": "llc", "lane": 5, "instruction": "%1 = S_MOV_B32 -8", "what": "%1",
        "inputs": [{ "name": "$vgpr0", "value": { "hex": "0x40000000", "float": "2.0" } }],
        "expected": { "hex": "0x3f800000", "float": "1.0" }, "actual": { "hex": "0xfffffff8" },
    });
    let ran =
        sandbox.render(&[row("f", "miscompile", json!({ "counterexample": example }))]).exits(1);
    let page = sandbox.read(&sandbox.page("f"));
    for part in
        ["$vgpr0", "0x40000000", "lane 5", "%1 = S_MOV_B32 -8", "0x3f800000 (1.0)", "0xfffffff8"]
    {
        assert_has(&ran.stdout, part);
        assert_has(&page, part);
    }
    let reduce =
        "difftest reduce a.mir --llc llc --function=f --target=-mcpu=gfx900 -o reduced.mir";
    assert_has(&page, reduce);
}

#[test]
fn a_known_fault_is_shown_and_does_not_fail() {
    let sandbox = Sandbox::new();
    let fault =
        |id: &str| json!({ "id": id, "cause": "It forgets.", "case": format!("cases/{id}.mir") });
    let run = json!({ "known_faults": [fault("live"), fault("gone"), fault("not-run")] });
    let rows = [
        row("f", "crash", json!({ "file": "cases/live.mir", "known": "live" })),
        row("g", "match", json!({ "file": "cases/gone.mir" })),
    ];
    sandbox.store("in", run, &rows);
    let ran = sandbox.difftest(["merge", "in", "--out", "out"]).exits(0).says("(1 known)");
    for view in [ran.stdout, sandbox.read("out/index.html"), sandbox.read("out/summary.md")] {
        assert_has(&view, "Known faults");
        assert_has(&view, "The listed fault gone no longer happens");
        assert_eq!(view.matches("no longer happens").count(), 1);
    }
    assert_has(&sandbox.read("out/junit.xml"), r#"tests="2" failures="0" errors="0" skipped="1""#);
}

#[test]
fn what_was_not_seen_is_counted() {
    let sandbox = Sandbox::new();
    let rows = [
        row("unseen", "match", json!({ "checked": "none", "left_out": ["noVRegs"] })),
        row("untouched", "match", json!({ "checked": "none", "llc_hash": "input" })),
        row("slow", "timeout", json!({ "checked": "partial", "flaky": true })),
    ];
    sandbox.store("in", json!({ "skipped": [{ "file": "b.mir", "reason": "XFAIL" }] }), &rows);
    let ran = sandbox.difftest(["merge", "in", "--out", "out"]).exits(1);
    for view in [ran.stdout, sandbox.read("out/index.html"), sandbox.read("out/summary.md")] {
        for part in
            ["0 in full, 1 in part and 1 not at all", "noVRegs (1)", "Flaky: 1", "1 skipped: XFAIL"]
        {
            assert_has(&view, part);
        }
    }
}

#[test]
fn the_terminal_shows_where_a_rejected_case_is_wrong() {
    let log = "error: expected ','\n --> a.mir:6:34\n\nllc says: more";
    let ran =
        Sandbox::new().render(&[row("f", "rejected", json!({ "log": log }))]).says("a.mir:6:34");
    assert!(!ran.stdout.contains("llc says"));
}

#[test]
fn equivalent_fails_only_a_strict_run() {
    let sandbox = Sandbox::new();
    for (strict, status) in [(false, 0), (true, 1)] {
        sandbox.store("in", json!({ "strict": strict }), &[row("f", "equivalent", json!({}))]);
        sandbox.difftest(["merge", "in", "--out", "out"]).exits(status);
        assert_has(&sandbox.read("out/junit.xml"), &format!(r#"failures="{status}""#));
    }
}

pub(super) const ODD_NAME: &str = "../</script><img src=x>]]>&`|[a](b)'\"$(id)\u{1b}[2J\u{202e}\n#";

/// A result with `ODD_NAME` wherever text from outside can be.
pub(super) fn odd_row() -> Value {
    let mut row = invalid(ODD_NAME, ODD_NAME);
    for field in ["file", "target", "reason", "log"] {
        row[field] = json!(ODD_NAME);
    }
    row["left_out"] = json!([ODD_NAME]);
    row["texts"]["rust"] = text(&format!("INLINEASM {ODD_NAME}"));
    row
}

#[test]
fn names_and_messages_stay_text() {
    let sandbox = Sandbox::new();
    let ran = sandbox.render(&[odd_row()]).exits(1);
    assert_eq!(sandbox.list("."), ["in", "out"]);
    assert_eq!(sandbox.list("out/functions").len(), 1);
    assert_eq!(sandbox.results("out")[0]["function"], ODD_NAME);
    assert!(!ran.stdout.contains(['\u{1b}', '\u{202e}']));
    let fenced = regex::Regex::new(r"(?s)\n```\w+\n.*?\n```\n").unwrap();
    for name in ["out/index.html", "out/junit.xml", "out/summary.md", &sandbox.page("")] {
        let view = sandbox.read(name);
        assert!(!view.contains(['\u{1b}', '\u{202e}']), "{name}");
        assert!(!fenced.replace_all(&view, "").contains("<img"), "{name}");
    }
    let markdown = fenced.replace_all(&sandbox.read("out/summary.md"), "").into_owned();
    let table_row = markdown.lines().find(|line| line.starts_with("| invalid")).unwrap();
    assert_eq!(table_row.matches('|').count(), 6);
    assert!(!markdown.contains("[a](b)"));
}

#[test]
fn backticks_in_a_message_do_not_end_its_block() {
    let sandbox = Sandbox::new();
    sandbox.render(&[row("f", "rejected", json!({ "log": "```\n<img src=x>" }))]);
    assert_has(&sandbox.read("out/summary.md"), "````text\n```\n<img src=x>\n````\n");
}

#[test]
fn the_summary_has_colour_only_where_it_is_wanted() {
    let sandbox = Sandbox::new();
    sandbox.store("in", json!({}), &[invalid("f", "bad")]);
    let coloured = |variables: &[&str]| {
        let mut command = sandbox.command();
        command
            .args(["merge", "in", "--out", "out"])
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE");
        Ran::of(command.envs(variables.iter().map(|name| (name, "1")))).stdout.contains('\u{1b}')
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_large_run_keeps_text_only_for_what_is_not_a_match() {
    let sandbox = Sandbox::new();
    let mut rows: Vec<_> = (0..2000).map(|n| matching(&format!("f{n}"))).collect();
    rows.push(invalid("bad", "bad"));
    sandbox.render(&rows).exits(1).says("2,000 match");
    assert_eq!(sandbox.list("out/functions").len(), 1);
    assert_eq!(sandbox.results("out").iter().filter(|row| row.get("texts").is_some()).count(), 1);
}
