//! What the tests share: a scratch folder to run the binary in, and real and stand-in llcs.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

/// The reference llc: `$DIFFTEST_LLC`, or `llc-22` on `PATH`.
pub(crate) fn llc() -> String {
    let name = std::env::var("DIFFTEST_LLC").unwrap_or_else(|_| "llc-22".into());
    let path = which::which(name).expect("the tests need llc-22 on PATH, or DIFFTEST_LLC");
    path.to_str().unwrap().to_owned()
}

/// An llc of release 23: `$DIFFTEST_LLC_23`, `llc-23` on `PATH`, or a fetched one. Without any, it
/// says that the calling test is skipped.
pub(crate) fn llc_23() -> Option<String> {
    static FOUND: LazyLock<Option<String>> = LazyLock::new(|| {
        let name = std::env::var("DIFFTEST_LLC_23").unwrap_or_else(|_| "llc-23".into());
        let at_hand = which::which(name).ok().map(|path| path.display().to_string());
        let fetched = || {
            let sandbox = Sandbox::new();
            let mut fetch = sandbox.command();
            if !wants_all_releases() {
                // Then only the cache can have it.
                fetch.env("DIFFTEST_CHANNEL", sandbox.path("absent"));
            }
            Some(Ran::of(fetch.args(["fetch", "23"]))).filter(|it| it.status == Some(0))
        };
        at_hand.or_else(|| Some(fetched()?.stdout.trim().to_owned()))
    });
    FOUND.clone().or_else(|| skip("llc 23"))
}

const ALL_RELEASES: &str = "DIFFTEST_ALL_RELEASES";

fn wants_all_releases() -> bool {
    std::env::var_os(ALL_RELEASES).is_some_and(|it| !it.is_empty())
}

/// Whether the calling test may use `release`. If not, it says that the test is skipped.
pub(crate) fn may_use(release: &str) -> bool {
    // Each release takes hundreds of megabytes. `harness/scripts/test` always fetches these.
    const USUAL: [&str; 3] = ["19.1.0", "20.1.0", "21.1.8"];
    let may = USUAL.contains(&release) || wants_all_releases();
    if !may {
        skip(&format!("llc {release} unless {ALL_RELEASES}=1"));
    }
    may
}

/// The path of `clang-23` or the like. Without one, it says that the calling test is skipped.
pub(crate) fn clang(major: u32) -> Option<String> {
    let name = format!("clang-{major}");
    which::which(&name).ok().map(|path| path.display().to_string()).or_else(|| skip(&name))
}

pub(crate) fn skip(missing: &str) -> Option<String> {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    // Unlike `eprintln!`, this is shown for a test that passes.
    let line = format!("SKIPPED {test}: there is no {missing}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    None
}

/// The path of a file in `tests/fixtures`.
pub(crate) fn fixture(name: &str) -> String {
    repository(&format!("harness/difftest/tests/fixtures/{name}"))
}

/// A path in the repository, such as `cases/regressions`.
pub(crate) fn repository(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub(crate) const RUN_LINE: &str =
    "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-fold-operands %s -o -\n";

/// A function of one block. `body` has an instruction on each line, not indented.
pub(crate) fn function(name: &str, body: &str) -> String {
    let body: String = body.trim().lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("---\nname: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n{body}...\n")
}

/// A function in which the pass folds `constant` into an exclusive or.
pub(crate) fn folding_function(name: &str, constant: i32) -> String {
    let body = format!(
        "liveins: $vgpr0
         %0:vgpr_32 = COPY $vgpr0
         %1:vgpr_32 = V_MOV_B32_e32 {constant}, implicit $exec
         %2:vgpr_32 = V_XOR_B32_e64 %1, %0, implicit $exec
         S_ENDPGM 0, implicit %2"
    );
    function(name, &body)
}

/// An empty folder in which the binary runs.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Writes a shell script and returns its path.
    pub(crate) fn script(&self, name: &str, body: &str) -> String {
        // Another test's fork could inherit a file that we have open for writing, and running it
        // would then fail with "text file busy". So a child writes the copy that runs.
        let source = self.write(&format!("{name}.source"), format!("#!/bin/sh\n{body}\n"));
        duct::cmd!("install", "-m", "755", &source, self.path(name)).run().unwrap();
        fs::remove_file(source).unwrap();
        self.path(name).to_str().unwrap().to_owned()
    }

    /// Writes an llc that runs the shell commands `body` when it is asked for the pass, and is the
    /// real one otherwise. `$LLC` is the real one, and the case is on standard input.
    pub(crate) fn misbehaving_llc(&self, name: &str, body: &str) -> String {
        self.misbehaving(&llc(), name, body)
    }

    /// The same around another real llc.
    pub(crate) fn misbehaving(&self, real: &str, name: &str, body: &str) -> String {
        let dispatch =
            r#"case "$*" in *-run-pass=si-fold-operands*) ;; *) exec "$LLC" "$@" ;; esac"#;
        self.script(name, &format!("LLC='{real}'\n{dispatch}\n{body}"))
    }

    /// Copies a file of `tests/fixtures` to `name`.
    pub(crate) fn copy(&self, from: &str, name: &str) {
        self.write(name, fs::read(fixture(from)).unwrap());
    }

    /// The path of a release's llc.
    pub(crate) fn fetched(&self, release: &str) -> String {
        self.difftest(["fetch", release]).exits(0).stdout.trim().to_owned()
    }

    /// The binary, ready to run in this folder.
    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_difftest"));
        command.current_dir(self.0.path());
        command
    }

    pub(crate) fn difftest(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Ran {
        Ran::of(self.command().args(args))
    }

    /// The rows of `results.json` in the folder `report`.
    pub(crate) fn results(&self, report: &str) -> Vec<Value> {
        let text = self.read(&format!("{report}/results.json"));
        serde_json::from_str::<Value>(&text).unwrap()["results"].as_array().unwrap().clone()
    }
}

/// A finished run of the binary.
#[derive(Debug)]
pub(crate) struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        Ran {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error has `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Ran {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "no `{text}` in:\n{all}");
        self
    }
}

impl Sandbox {
    /// Writes a case for gfx900 with a function of each name, in which the pass folds a constant.
    pub(crate) fn case(&self, file: &str, functions: &[&str]) {
        let functions: String = functions.iter().map(|name| folding_function(name, 7)).collect();
        self.write(file, RUN_LINE.to_owned() + &functions);
    }

    /// Runs cases under `llc`, with the report in `out`. No word of `args` may have a space.
    pub(crate) fn run_with(&self, llc: &str, args: &str) -> Ran {
        self.difftest(["--llc", llc, "--out", "out"].into_iter().chain(args.split_whitespace()))
    }

    /// The same under the reference llc.
    pub(crate) fn run(&self, args: &str) -> Ran {
        self.run_with(&llc(), args)
    }

    /// Some fields of each row of the report in `out`, joined by spaces. Null ones are left out.
    pub(crate) fn rows(&self, fields: &[&str]) -> Vec<String> {
        let describe = |row: &Value| {
            let values = fields.iter().map(|&field| &row[field]).filter(|value| !value.is_null());
            let words = values.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
            words.collect::<Vec<_>>().join(" ").trim().to_owned()
        };
        self.results("out").iter().map(describe).collect()
    }

    /// Each row's function, verdict and blame.
    pub(crate) fn verdicts(&self) -> Vec<String> {
        self.rows(&["function", "verdict", "blame"])
    }
}

/// Waits for something that another process does.
pub(crate) fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("it never happened that {what}");
}
