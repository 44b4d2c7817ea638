//! Fetching releases. The channel is a folder, whose one package hands over to the real llc.
#![cfg(feature = "fetch")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::support::{RUN_LINE, Ran, Sandbox, folding_function, llc};

const PACKAGE: &str = "llvm-tools-21.1.77-0.tar.bz2";

/// A cache's folder `tools`, with micromamba in it. Only the first run of the tests needs the network.
static TOOLS: LazyLock<PathBuf> = LazyLock::new(|| {
    let (sandbox, cache) = (Sandbox::new(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
    let mut fetch = sandbox.command();
    fetch.arg("fetch").env("DIFFTEST_CACHE", &cache);
    if std::env::var_os("DIFFTEST_CHANNEL").is_none() {
        sandbox.write("empty/noarch/repodata.json", "{}");
        fetch.env("DIFFTEST_CHANNEL", "./empty");
    }
    Ran::of(&mut fetch).exits(0);
    cache.join("tools")
});

fn sandbox_with_channel() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("cache")).unwrap();
    std::os::unix::fs::symlink(&*TOOLS, sandbox.path("cache/tools")).unwrap();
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

    fs::remove_dir_all(sandbox.path("channel")).unwrap();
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

#[test]
fn a_package_with_the_wrong_checksum_is_refused() {
    let sandbox = sandbox_with_channel();
    let list = "channel/noarch/repodata.json";
    let checksum = format!(r#""sha256":"{}","depends""#, "0".repeat(64));
    sandbox.write(list, sandbox.read(list).replace(r#""depends""#, &checksum));
    Ran::of(&mut difftest(&sandbox, &["fetch", "21.1.77"])).exits(2).says("SHA256");
    assert!(!sandbox.path("cache/llvm/21.1.77").exists());
}

#[test]
fn a_micromamba_with_the_wrong_checksum_is_refused() {
    let sandbox = Sandbox::new();
    for platform in ["linux-64", "linux-aarch64"] {
        sandbox.write(&format!("channel/{platform}/micromamba-2.9.0-0.tar.bz2"), "cut short");
    }
    Ran::of(&mut difftest(&sandbox, &["fetch"])).exits(2).says("its SHA-256 is");
}

#[test]
fn the_users_conda_is_neither_read_nor_written() {
    let sandbox = sandbox_with_channel();
    sandbox.write("home/.condarc", "dry_run: [");
    let mut command = difftest(&sandbox, &["fetch", "21.1.77"]);
    command.env("HOME", sandbox.path("home")).env("CONDARC", sandbox.path("home/.condarc"));
    Ran::of(command.env("CONDA_PKGS_DIRS", sandbox.path("home/packages"))).exits(0);
    assert!(sandbox.path("cache/llvm/21.1.77/bin/llc").exists());
    assert_eq!(fs::read_dir(sandbox.path("home")).unwrap().count(), 1);
}

#[test]
fn a_mirrors_folder_may_have_a_space_in_its_name() {
    let sandbox = sandbox_with_channel();
    fs::rename(sandbox.path("channel"), sandbox.path("my mirror")).unwrap();
    let mut command = difftest(&sandbox, &["fetch", "21.1.77"]);
    Ran::of(&mut command).exits(2).says("cannot read the list of releases").says("no folder");
    Ran::of(command.env("DIFFTEST_CHANNEL", "./my mirror")).exits(0);
}

/// A server, and a `difftest fetch` that has it for a mirror.
fn with_server(sandbox: &Sandbox) -> (TcpListener, Command) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = difftest(sandbox, &["fetch"]);
    command.env("DIFFTEST_CHANNEL", format!("http://{}/mirror", server.local_addr().unwrap()));
    command.env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1");
    (server, command)
}

#[test]
fn micromamba_comes_from_the_mirror() {
    let sandbox = Sandbox::new();
    let (server, mut command) = with_server(&sandbox);
    let asked = std::thread::spawn(move || {
        let mut client = server.accept().unwrap().0;
        let lines = BufReader::new(&client).lines().map(Result::unwrap);
        let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        client.write_all(b"HTTP/1.1 500 Broken\r\nContent-Length: 0\r\n\r\n").unwrap();
        request
    });
    Ran::of(&mut command).exits(2).says("status: 500");
    assert!(asked.join().unwrap()[0].starts_with("GET /mirror/linux-"));
}

#[test]
fn ctrl_c_ends_the_wait_for_a_silent_mirror() {
    for sandbox in [Sandbox::new(), sandbox_with_channel()] {
        let (server, mut command) = with_server(&sandbox);
        let mut fetch = command.stderr(Stdio::null()).spawn().unwrap();
        let _request = server.accept().unwrap();
        let start = std::time::Instant::now();
        kill(Pid::from_raw(fetch.id().cast_signed()), Signal::SIGINT).unwrap();
        assert_eq!(fetch.wait().unwrap().code(), Some(130));
        assert!(start.elapsed().as_secs() < 30);
    }
}
