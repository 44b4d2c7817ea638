//! The commands of docs/walk-throughs.md print what it shows.
//!
//! A `c` block is a file, named by the comment in its first line. A `console` block has commands after
//! `$ `, each followed by its output. There `…` stands for any text, or alone for any lines, and a
//! number for any number, since counts and versions vary with the llc.

use std::process::Command;
use std::{env, fs};

use regex::Regex;

use crate::support::{Ran, Sandbox, clang, llc, llc_23, repository};

fn pattern(shown: &str) -> Regex {
    let number = Regex::new(r"\b\d+\b").unwrap();
    let line = |line: &str| match line {
        "…" => r"(?:.*\n)*".to_owned(),
        _ => number.replace_all(&regex::escape(line), r"\d+").replace('…', ".*") + r"\n",
    };
    Regex::new(&format!("^{}$", shown.lines().map(line).collect::<String>())).unwrap()
}

/// `llcs` are the names that the text uses, each with its path.
fn follow(heading: &str, llcs: &[(&str, &str)]) {
    let manual = fs::read_to_string(repository("docs/walk-throughs.md")).unwrap();
    let section = manual.split("\n## ").find(|it| it.starts_with(heading)).unwrap();
    assert!(section.contains("```console\n$ "), "{heading} has no command");

    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("bin")).unwrap();
    for (name, path) in llcs.iter().chain([&("difftest", env!("CARGO_BIN_EXE_difftest"))]) {
        std::os::unix::fs::symlink(path, sandbox.path("bin").join(name)).unwrap();
    }
    let path = format!("{}:{}", sandbox.path("bin").display(), env::var("PATH").unwrap());

    let mut status = 0;
    for block in section.split("```").skip(1).step_by(2) {
        if let Some(source) = block.strip_prefix("c\n") {
            sandbox.write(source.lines().next().unwrap().trim_start_matches("// "), source);
            continue;
        }
        for step in block.strip_prefix("console").unwrap().split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            // The status of the last command is there for `echo $?`.
            let script = format!("exec 2>&1; (exit {status}); {command}");
            let mut shell = Command::new("sh");
            shell.args(["-c", &script]).current_dir(sandbox.path("")).env("PATH", &path);
            let ran = Ran::of(&mut shell);
            status = ran.status.unwrap();
            assert!(
                status <= 1 && pattern(shown).is_match(&ran.stdout),
                "`{command}` exited with {status}, and printed:\n{}\nThe manual shows:\n{shown}",
                ran.stdout
            );
        }
    }
}

#[test]
fn my_kernel_is_wrong() {
    let Some(_) = clang(22) else { return };
    follow("My kernel is wrong", &[("llc-22", &llc())]);
}

#[test]
fn review_my_patch() {
    let Some(newer) = llc_23() else { return };
    follow("Review my patch", &[("llc-22", &llc()), ("llc-23", &newer)]);
}

#[test]
fn set_up_a_nightly() {
    let Some(newer) = llc_23() else { return };
    follow("Set up a nightly", &[("llc-22", &llc()), ("llc-23", &newer)]);
}

#[test]
fn hunt_for_bugs() {
    follow("Hunt for bugs", &[("llc-22", &llc())]);
}
