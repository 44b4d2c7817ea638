//! Fetching releases. The channel is a folder, whose one package hands over to the real llc.
#![cfg(feature = "fetch")]

use std::process::Command;

use serde_json::json;

use crate::support::{RUN_LINE, Ran, Sandbox, folding_function, llc};

const PACKAGE: &str = "llvm-tools-21.1.77-0.tar.bz2";

fn sandbox_with_channel() -> Sandbox {
    let sandbox = Sandbox::new();
    let record = |version| {
        json!({"name": "llvm-tools", "version": version, "build": "0", "build_number": 0,
               "depends": [], "subdir": "noarch"})
    };
    let packages = json!({"packages": {
        PACKAGE: record("21.1.77"),
        "llvm-tools-20.1.77-0.tar.bz2": record("20.1.77"),
        "llvm-tools-23.1.0.rc1-0.tar.bz2": record("23.1.0.rc1"),
    }});
    sandbox.write("channel/noarch/repodata.json", packages.to_string());
    sandbox.script("package/bin/llc", &format!(r#"exec '{}' "$@""#, llc()));
    sandbox.write("package/info/index.json", record("21.1.77").to_string());
    sandbox.write("package/info/files", "bin/llc\n");
    let archive = sandbox.path("channel/noarch").join(PACKAGE);
    duct::cmd!("tar", "-cjf", archive, "info", "bin").dir(sandbox.path("package")).run().unwrap();
    sandbox
}

fn difftest(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.command();
    command.env("DIFFTEST_CHANNEL", sandbox.path("channel")).env("DIFFTEST_CACHE", "cache");
    // No conda is to be found.
    command.env("PATH", "").args(args);
    command
}

#[test]
fn a_release_is_fetched_once_by_runs_at_once_and_then_needs_no_channel() {
    let sandbox = sandbox_with_channel();
    let fetch = || Ran::of(&mut difftest(&sandbox, &["fetch", "21.1.77"])).exits(0);
    let runs = std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(fetch)).map(|it| it.join()));
    let fetched =
        runs.iter().flatten().filter(|ran| ran.stderr.contains("fetching llc 21.1.77 into"));
    assert_eq!((runs.iter().flatten().count(), fetched.count()), (3, 1));

    std::fs::remove_dir_all(sandbox.path("channel")).unwrap();
    sandbox.write("case.mir", RUN_LINE.to_owned() + &folding_function("f", 7));
    Ran::of(&mut difftest(&sandbox, &["case.mir", "--llc", "21.1.77"])).exits(0);
}

#[test]
fn an_unknown_release_lists_those_there_are() {
    let sandbox = sandbox_with_channel();
    let ran = Ran::of(&mut difftest(&sandbox, &["--llc", "21.1.9"]));
    ran.exits(2).says("there is no llc 21.1.9").says("the releases are 20.1.77, 21.1.77\n");
    assert_eq!(Ran::of(&mut difftest(&sandbox, &["fetch"])).exits(0).stdout, "20.1.77\n21.1.77\n");
}

#[test]
fn a_download_that_fails_leaves_no_release() {
    let sandbox = sandbox_with_channel();
    Ran::of(&mut difftest(&sandbox, &["fetch", "20"])).exits(2).says("cannot fetch llc 20.1.77");
    assert!(!sandbox.path("cache/llvm/20.1.77").exists());
}
