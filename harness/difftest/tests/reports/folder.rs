use std::process::{Command, Stdio};
use std::time::Duration;

use super::*;

const WHOLE: [&str; 6] =
    [".difftest-lock", "functions", "index.html", "junit.xml", "results.json", "summary.md"];

fn many(prefix: &str) -> Vec<Value> {
    (0..300).map(|n| invalid(&format!("{prefix}{n}"), "bad")).collect()
}

/// Asserts that every part of `out` is of one run, and returns the name of its first function.
#[track_caller]
fn assert_whole(sandbox: &Sandbox) -> String {
    let results = sandbox.results("out");
    let first = results[0]["function"].as_str().unwrap();
    for view in ["index.html", "junit.xml", "summary.md"] {
        assert_has(&sandbox.read(&format!("out/{view}")), first);
    }
    assert!(sandbox.read("out/index.html").ends_with("</html>\n"));
    assert_eq!(sandbox.list("out/functions").len(), results.len());
    sandbox.page(first);
    first.to_owned()
}

#[test]
fn old_pages_go_and_the_users_files_stay() {
    let sandbox = Sandbox::new();
    sandbox.render(&[invalid("old", "bad")]);
    let old_page = sandbox.page("old");
    let copied_page = sandbox.read(&old_page);
    let theirs = ["notes.txt", "functions/keep.html", "functions/deep/x"];
    for name in theirs {
        sandbox.write(&format!("out/{name}"), &copied_page);
    }
    sandbox.write("out/functions/theirs-0123456789abcdef.html", "mine");

    sandbox.render(&[invalid("new", "bad")]).exits(1);
    assert!(!sandbox.path(old_page).exists());
    assert_eq!(sandbox.read("out/functions/theirs-0123456789abcdef.html"), "mine");
    for name in theirs {
        assert_eq!(sandbox.read(&format!("out/{name}")), copied_page);
    }
}

#[test]
fn a_file_of_the_users_is_never_replaced() {
    for name in &WHOLE[1..] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("out/{name}"), "mine");
        sandbox.render(&[matching("f")]).exits(2).says(name).says("choose another --out");
        assert_eq!(sandbox.read(&format!("out/{name}")), "mine");
    }
}

#[test]
fn a_folder_that_cannot_be_made_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("out", "a file");
    sandbox.render(&[matching("f")]).exits(2).says("cannot write a report to out");
}

#[test]
fn a_full_disk_leaves_the_last_report() {
    let sandbox = Sandbox::new();
    sandbox.render(&[invalid("last", "bad")]);
    // The first fills up while results are collected, the second while pages are written.
    for rows in [many("next"), vec![invalid("next", "bad")]] {
        sandbox.store("next", json!({}), &rows);
        // A limit on file size makes writes fail as a full disk does, and needs no privilege.
        let script = r#"trap '' XFSZ; ulimit -f 4; exec "$0" merge next --out out"#;
        let mut command = Command::new("bash");
        command.args(["-c", script, env!("CARGO_BIN_EXE_difftest")]).current_dir(sandbox.path("."));
        Ran::of(&mut command).exits(2).says("cannot write a report to out");
        assert_eq!(assert_whole(&sandbox), "last");
        assert_eq!(sandbox.list("out"), WHOLE);
    }
}

#[test]
fn a_kill_while_writing_leaves_the_last_report() {
    let sandbox = Sandbox::new();
    sandbox.render(&[invalid("last", "bad")]);
    sandbox.store("next", json!({}), &["a", "b", "c", "d", "e", "f"].map(many).concat());
    let mut run = sandbox.command().args(["merge", "next", "--out", "out"]).spawn().unwrap();
    while !sandbox.path("out/.difftest-new/results.json").exists() {
        assert!(run.try_wait().unwrap().is_none(), "it ended before it could be killed");
        std::thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert_eq!(assert_whole(&sandbox), "last");

    sandbox.render(&[invalid("after", "bad")]).exits(1);
    assert_eq!(sandbox.list("out"), WHOLE);
}

#[test]
fn two_runs_into_one_folder_leave_the_whole_of_one() {
    let sandbox = Sandbox::new();
    let names = ["left", "right"];
    names.iter().for_each(|name| sandbox.store(name, json!({}), &many(name)));
    let start = |name| {
        sandbox.command().args(["merge", name, "--out", "out"]).stdout(Stdio::null()).spawn()
    };
    for run in names.map(start) {
        assert_eq!(run.unwrap().wait().unwrap().code(), Some(1));
    }
    assert_whole(&sandbox);
    assert_eq!(sandbox.list("out"), WHOLE);
}
