//! summary.md and junit.xml, within the limits of the servers that show them.

use regex::Regex;

use super::*;

#[test]
fn the_summary_has_the_diff_of_each_causes_smallest_example() {
    let sandbox = Sandbox::new();
    let mut small = invalid("small", "one");
    small["counts"]["input"] = json!(1);
    small["texts"]["input"] = text("%1 = S_NOT_B32 7; S_ENDPGM 0, implicit %1");
    let crash = row("crashes", "crash", json!({ "texts": { "input": text(INPUT) } }));
    sandbox.render(&[invalid("large", "one"), small, crash]);
    let summary = sandbox.read("out/summary.md");
    let examples: Vec<_> = summary.split("<details>").skip(1).collect();
    assert_eq!(examples.len(), 2);
    let diff = "```diff\n--- the input\n+++ llc's output\n  bb.0:\n- %1 = S_NOT_B32 7\n+ %1 = S_MOV_B32 -8\n";
    for part in ["`small`", diff, "difftest a.mir --llc llc --filter '^small$'"] {
        assert_has(examples[0], part);
    }
    assert_has(examples[1], "  %0 = S_MOV_B32 7\n  %1 = S_NOT_B32 %0\n");
}

#[test]
fn a_summary_of_many_causes_fits_a_comment_by_dropping_evidence_before_examples() {
    let sandbox = Sandbox::new();
    let cause = |n| invalid(&format!("f{n}"), &format!("rule{n} {}", "is broken ".repeat(30)));
    let summary_of = |causes| {
        sandbox.render(&(0..causes).map(cause).collect::<Vec<_>>());
        let summary = sandbox.read("out/summary.md");
        assert!(summary.len() < 65_536, "{}", summary.len());
        summary
    };
    let summary = summary_of(80);
    assert_eq!(summary.matches("```diff").count(), 80);
    assert!((1..80).contains(&summary.matches("```sh").count()));

    let summary = summary_of(300);
    let shown = summary.matches("</details>").count();
    assert!(shown >= 80, "{shown}");
    assert_has(&summary, &format!("The report has {} more examples.", 300 - shown));
}

/// Renders `count` results of `verdict` with long names and one more failure, and returns junit.xml.
fn junit_of_large_run(count: usize, verdict: &str) -> String {
    let sandbox = Sandbox::new();
    // Every test repeats the file's name, and escaping makes it five times as long.
    let fields = json!({ "file": "&".repeat(2100), "texts": null });
    let mut rows: Vec<_> =
        (0..count).map(|n| row(&format!("f{n}"), verdict, fields.clone())).collect();
    rows.push(with(invalid("last", "bad"), json!({ "file": "z.mir" })));
    sandbox.render(&rows).exits(1);
    let junit = sandbox.read("out/junit.xml");
    assert!(junit.len() < 30_000_000, "{}", junit.len());
    let totals = Regex::new(r#"tests="(\d+)" failures="(\d+)""#).unwrap().captures(&junit).unwrap();
    let listed = ["<testcase ", "<failure "].map(|tag| junit.matches(tag).count().to_string());
    assert_eq!([&totals[1], &totals[2]], listed);
    junit
}

#[test]
fn junit_of_a_large_run_lists_the_failures_and_counts_the_rest() {
    let junit = junit_of_large_run(3000, "match");
    assert_has(&junit, r#"name="functions that pass: 3,000""#);
    assert_has(&junit, "--filter &#39;^last$&#39;");
}

#[test]
fn junit_stays_small_when_everything_fails() {
    let junit = junit_of_large_run(3000, "differs");
    let listed = junit.matches("<failure ").count() - 1;
    assert!(junit.contains(&format!(r#"name="other findings: {}""#, 3001 - listed)), "{listed}");
}
