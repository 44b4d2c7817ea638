//! `difftest reduce`, on faults that llc really has.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{RUN_LINE, Ran, Sandbox, folding_function, llc, may_use, repository};

/// A regression case with `padding` instructions of other code after each of its own.
fn buried(case: &str, padding: usize) -> String {
    let text = fs::read_to_string(repository(&format!("cases/regressions/{case}.mir"))).unwrap();
    let (mut buried, mut number) = (String::new(), 1000);
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        buried += &format!("{line}\n");
        let is_phi = |line: &&str| line.contains("PHI");
        if !line.starts_with("    %") || lines.peek().is_some_and(is_phi) {
            continue;
        }
        buried += &format!("    %{number}:vgpr_32 = V_MOV_B32_e32 {number}, implicit $exec\n");
        for _ in 2..padding {
            let (source, result) = (number, number + 1);
            buried +=
                &format!("    %{result}:vgpr_32 = V_BFREV_B32_e32 %{source}, implicit $exec\n");
            number += 1;
        }
        buried += &format!("    S_NOP 0, implicit %{number}\n");
        number += 1;
    }
    buried + &folding_function("bystander", 7)
}

impl Sandbox {
    fn reduce(&self, args: &str) -> Ran {
        let llc = llc();
        let default = (!args.contains("--llc")).then_some(["--llc", &llc]).into_iter().flatten();
        self.difftest(
            ["reduce", "--releases=none"].into_iter().chain(default).chain(args.split_whitespace()),
        )
    }

    fn instructions(&self, file: &str) -> usize {
        let text = self.read(file);
        let body = text.split_once("\nbody:").unwrap().1;
        let code = body.lines().filter_map(|line| line.strip_prefix("    "));
        code.filter(|line| !line.starts_with(';') && !line.contains("liveins:")).count()
    }

    /// The verdict, blame and cause of each finding in a run with these arguments.
    fn findings(&self, llc: &str, args: &str) -> Vec<String> {
        self.run_with(llc, args);
        let rows = self.rows(&["verdict", "blame", "cause"]);
        rows.into_iter().filter(|row| row != "match").collect()
    }
}

#[track_caller]
fn assert_shrinks(case: &str, llc: &str, flags: &str, verdict: &str, at_most: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("big.mir", buried(case, 12));
    sandbox
        .reduce(&format!("big.mir --llc {llc} {flags} -o small.mir"))
        .exits(0)
        .says("### [AMDGPU]");
    let before = sandbox.findings(llc, &format!("big.mir {flags}"));
    assert!(before[0].starts_with(&format!("{verdict} llc")), "{before:?}");
    assert_eq!(sandbox.findings(llc, &format!("small.mir {flags}")), before);
    let small = sandbox.read("small.mir");
    assert!(sandbox.instructions("small.mir") <= at_most, "{small}");
    assert!(["bystander", "undef", "IMPLICIT_DEF"].iter().all(|it| !small.contains(it)), "{small}");
    sandbox
}

#[test]
fn a_miscompile_becomes_a_lit_test_that_only_a_right_pass_passes() {
    let sandbox = assert_shrinks("shrink-carry-clamp", &llc(), "", "miscompile", 4);
    let test = sandbox.read("small.mir");
    assert!(test.contains("miscompiles this function") && test.contains("expected 0x"), "{test}");
    let run_line = test.lines().next().unwrap().strip_prefix("# RUN: llc").unwrap();
    let passes = |program: &str| {
        let line = run_line.replace("%s", "small.mir").replace("FileCheck", "FileCheck-22");
        let mut shell = Command::new("sh");
        Ran::of(shell.args(["-c", &format!("{program}{line}")]).current_dir(sandbox.path("")))
    };
    passes(&llc()).exits(1).says("expected string not found");
    passes(&format!("'{}' fold", env!("CARGO_BIN_EXE_difftest"))).exits(0);
}

#[test]
fn invalid_output_keeps_the_loop_that_it_needs() {
    assert_shrinks("clamp-kill-flag-in-loop", &llc(), "", "invalid", 8);
}

#[test]
fn a_crash() {
    assert_shrinks("zero-high-bits-physreg", &llc(), "", "crash", 2);
}

#[test]
fn a_hang() {
    if may_use("18.1.8") {
        assert_shrinks("regseq-use-list-hang", "18.1.8", "--timeout=3", "timeout", 7);
    }
}

#[test]
fn a_difference() {
    let sandbox = Sandbox::new();
    let llc =
        sandbox.misbehaving_llc("llc", r#""$LLC" "$@" | sed 's/^alignment: .*/alignment: 64/'"#);
    sandbox.case("a.mir", &["f"]);
    sandbox.reduce(&format!("a.mir --llc {llc} -o small.mir")).exits(0).says("differs");
    assert_eq!(sandbox.instructions("small.mir"), 1);
}

#[test]
fn ir_is_lowered_and_then_dropped() {
    let sandbox = Sandbox::new();
    sandbox.reduce("cases/regressions/saturating-add.ll -o small.mir").exits(0).says("miscompile");
    let small = sandbox.read("small.mir");
    assert!(!small.contains("define") && !small.contains("machineFunctionInfo"), "{small}");
    assert!(sandbox.findings(&llc(), "small.mir")[0].starts_with("miscompile llc"));
}

#[test]
fn the_command_on_a_page_works_for_a_bundled_case() {
    let sandbox = Sandbox::new();
    sandbox.run("--filter ^cndmask_b64_same_imm$");
    let pages =
        walkdir::WalkDir::new(sandbox.path("out")).into_iter().map(|it| it.unwrap().into_path());
    let text: String = pages.filter_map(|path| fs::read_to_string(path).ok()).collect();
    let offered =
        text.split_once("difftest reduce ").unwrap().1.split_once("reduced.mir").unwrap().0;
    let words = shlex::split(&offered.replace("&#39;", "'").replace("&#x27;", "'")).unwrap();
    sandbox
        .difftest(["reduce"].into_iter().chain(words.iter().map(|it| &**it)).chain(["reduced.mir"]))
        .exits(0);
    assert!(sandbox.read("reduced.mir").contains("V_CNDMASK_B64_PSEUDO"));
}

#[test]
fn the_worst_finding_is_taken_unless_another_is_named() {
    let sandbox = Sandbox::new();
    let cases = ["cndmask-b64-same-imm", "or-minus-one-keeps-wrong-operand"];
    let text = cases
        .map(|it| fs::read_to_string(repository(&format!("cases/regressions/{it}.mir"))).unwrap());
    sandbox.write("a.mir", RUN_LINE.replace("gfx900", "gfx906") + &text.concat());
    sandbox.reduce("a.mir -o b.mir").exits(0).says("reducing or_minus_one").says("1 more");
    let ran =
        sandbox.reduce("a.mir --function cndmask_b64_same_imm --target gfx900 -o b.mir").exits(0);
    ran.says("-mcpu=gfx900): invalid");
    sandbox.reduce("a.mir --function g -o b.mir").exits(2).says("no function \"g\"");
    sandbox.reduce("a.mir --target gfx1100 -o b.mir").exits(2).says("-mcpu=gfx906");
}

#[test]
fn with_no_finding_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("b.mir", "earlier work");
    sandbox.reduce("a.mir -o b.mir").exits(2).says("it has no finding with llc 22");
    sandbox.write("a.mir", sandbox.read("a.mir").replace("V_XOR_B32_e64", "V_TYPO"));
    sandbox.reduce("a.mir -o b.mir").exits(2).says("is not valid input");
    assert_eq!(sandbox.read("b.mir"), "earlier work");
}

#[test]
fn the_input_is_never_overwritten() {
    let sandbox = Sandbox::new();
    let case = buried("cndmask-b64-same-imm", 3);
    sandbox.write("a.mir", &case);
    symlink("a.mir", sandbox.path("soft.mir")).unwrap();
    fs::hard_link(sandbox.path("a.mir"), sandbox.path("hard.mir")).unwrap();
    for out in ["a.mir", "./a.mir", "soft.mir", "hard.mir"] {
        sandbox.reduce(&format!("a.mir -o {out}")).exits(2).says("is the input");
    }
    sandbox.reduce("a.mir -o missing/b.mir").exits(2).says("cannot write missing/b.mir");
    sandbox.reduce("a.mir -o .").exits(2).says("not a regular file");
    assert_eq!(sandbox.read("a.mir"), case);
}

#[test]
fn a_time_limit_leaves_a_case_that_has_the_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", buried("cndmask-b64-same-imm", 12));
    sandbox.reduce("a.mir --time 0.001 -o b.mir").exits(0).says("the best in the time given");
    assert_eq!(sandbox.findings(&llc(), "b.mir"), sandbox.findings(&llc(), "a.mir"));
}

#[test]
fn ctrl_c_leaves_the_best_so_far() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", buried("or-minus-one-keeps-wrong-operand", 12));
    // This llc stalls as soon as the result has lost some of its padding.
    let stall = r#"if [ -e b.mir ] && [ "$(grep -c '^ .*V_BFREV' b.mir)" -lt 30 ]; then
        touch stalled; exec sleep 600
    fi
    exec "$LLC" "$@""#;
    let stalling = sandbox.misbehaving_llc("llc", stall);
    let mut command = sandbox.command();
    command.args(["reduce", "a.mir", "--llc", &stalling, "-o", "b.mir"]).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    while !sandbox.path("stalled").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the best so far"));
    assert!(sandbox.instructions("b.mir") < sandbox.instructions("a.mir") - 10);
    assert_eq!(sandbox.findings(&llc(), "b.mir"), sandbox.findings(&llc(), "a.mir"));
}
