//! Whatever llc does is a verdict, and leaves nothing behind.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{RUN_LINE, Ran, Sandbox, eventually, folding_function, function};

/// Runs `action` in place of llc whenever the function `bad` is among the input.
fn on_bad_function(sandbox: &Sandbox, action: &str) -> String {
    let body = format!(
        r#"input=$(cat); case "$input" in *"name: bad"*) {action} ;; esac
           printf '%s\n' "$input" | "$LLC" "$@""#
    );
    sandbox.misbehaving_llc("llc", &body)
}

fn assert_gone(pids: &str) {
    assert!(!pids.is_empty());
    for pid in pids.lines() {
        let is_running = |stat: String| !stat.contains(") Z ");
        let stat = format!("/proc/{pid}/stat");
        eventually("the process ended", || !std::fs::read_to_string(&stat).is_ok_and(is_running));
    }
}

#[test]
fn a_real_crash_is_pinned_on_its_function() {
    let sandbox = Sandbox::new();
    let crashing = "liveins: $vgpr0\n%0:vgpr_32 = V_AND_B32_e32 65535, $vgpr0, implicit $exec\nS_ENDPGM 0, implicit %0";
    let ir =
        ["a", "bad", "b"].map(|name| format!("  define void @{name}() {{ ret void }}\n")).concat();
    let functions = [folding_function("a", 7), function("bad", crashing), folding_function("b", 7)];
    sandbox.write("a.mir", format!("{RUN_LINE}--- |\n{ir}...\n{}", functions.concat()));
    sandbox.write("none.toml", "known-fault = []");
    sandbox.run("a.mir --config none.toml").exits(1).says("SIGSEGV in SI Fold Operands");
    assert_eq!(sandbox.verdicts(), ["a match", "bad crash llc", "b match"]);
}

#[test]
fn a_death_without_a_word_is_found_by_halving() {
    for (action, verdict) in
        [("kill -KILL $$", "crash"), ("exit 7", "crash"), ("exec yes", "crash")]
    {
        let sandbox = Sandbox::new();
        sandbox.case("a.mir", &["a", "b", "bad", "c"]);
        sandbox.write("c.toml", "limits.llc-output-mib = 1");
        sandbox.run_with(&on_bad_function(&sandbox, action), "a.mir --config c.toml").exits(1);
        assert_eq!(
            sandbox.verdicts(),
            ["a match", "b match", &format!("bad {verdict} llc"), "c match"]
        );
        assert_eq!(sandbox.rows(&["flaky"]).concat(), "");
    }
}

#[test]
fn a_hang_is_a_timeout_and_its_children_die_with_it() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let llc =
        sandbox.misbehaving_llc("llc", "trap '' ABRT TERM; sleep 600 & echo $! >> pids; wait");
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let args = ["a.mir", "--out", "out", "--timeout", "1", "--llc", &llc];
    Ran::of(sandbox.command().args(args).env("TMPDIR", sandbox.path("tmp"))).exits(1);
    assert_eq!(sandbox.verdicts(), ["f timeout llc"]);
    assert_gone(&sandbox.read("pids"));
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
}

#[test]
fn a_child_that_llc_leaves_running_is_killed() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let llc = sandbox.misbehaving_llc("llc", r#"sleep 600 & echo $! >> pids; exec "$LLC" "$@""#);
    sandbox.run_with(&llc, "a.mir").exits(0);
    assert_gone(&sandbox.read("pids"));
}

#[test]
fn ctrl_c_kills_llc_and_keeps_the_last_report() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.run("a.mir").exits(0);
    let report = sandbox.read("out/results.json");
    let llc = sandbox.misbehaving_llc("llc", "sleep 600 & echo $! > pid; mv pid pids; wait");
    let mut command = sandbox.command();
    command.args(["a.mir", "--out", "out", "--llc", &llc]).stderr(Stdio::null());
    let mut run = command.spawn().unwrap();
    eventually("llc started", || sandbox.path("pids").exists());
    kill(Pid::from_raw(run.id().cast_signed()), Signal::SIGINT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_gone(&sandbox.read("pids"));
    assert_eq!(sandbox.read("out/results.json"), report);
}

#[test]
fn llc_gets_the_memory_limit() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("c.toml", "limits.llc-memory-mib = 1500");
    let llc = sandbox.misbehaving_llc("llc", r#"ulimit -v > limit; exec "$LLC" "$@""#);
    sandbox.run_with(&llc, "a.mir --config c.toml").exits(0);
    assert_eq!(sandbox.read("limit").trim(), (1500 * 1024).to_string());
}

#[test]
fn a_crash_that_does_not_repeat_is_flaky() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let once = r#"[ -e crashed ] && exec "$LLC" "$@"; touch crashed; kill -SEGV $$"#;
    sandbox.run_with(&sandbox.misbehaving_llc("llc", once), "a.mir").exits(1);
    assert_eq!(sandbox.rows(&["verdict", "flaky"]), ["crash true"]);
}

#[test]
fn output_that_is_not_the_function_is_invalid() {
    for body in [
        "true",
        r"printf 'rubbish \377\n'",
        r#""$LLC" "$@" | sed 's/ = V_XOR/ = = V_XOR/'"#,
        r#""$LLC" "$@" | head -n 30"#,
    ] {
        let sandbox = Sandbox::new();
        sandbox.case("a.mir", &["f"]);
        sandbox.run_with(&sandbox.misbehaving_llc("llc", body), "a.mir").exits(1);
        assert_eq!(sandbox.verdicts(), ["f invalid llc"], "{body}");
    }
}
