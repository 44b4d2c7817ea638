//! `difftest reduce PROGRAM -o OUT.ll`, and the issue that it writes.

use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{Ran, Sandbox, eventually, llc, llc_23};

/// A saturating add that llc lets wrap, behind a branch, a load and a division.
const HISTOGRAM: &str = r#"; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 %s -o -
define void @count(ptr addrspace(1) %bin, i32 %n, i1 %skip) "denormal-fp-math-f32"="preserve-sign" {
  br i1 %skip, label %done, label %add
add:
  %index = udiv i32 64, %n
  %slot = getelementptr i32, ptr addrspace(1) %bin, i32 %index
  %old = load i32, ptr addrspace(1) %slot
  %sum = call i32 @llvm.uadd.sat.i32(i32 %old, i32 1000)
  store i32 %sum, ptr addrspace(1) %bin
  br label %done
done:
  ret void
}
"#;

fn reduce(sandbox: &Sandbox, llc: &str, args: &str) -> Ran {
    sandbox.difftest(["reduce", "--llc", llc].into_iter().chain(args.split_whitespace()))
}

/// Runs the first line of a file as lit would.
fn lit(sandbox: &Sandbox, llc: &str, file: &str) -> Ran {
    let text = sandbox.read(file);
    let flags = text.lines().next().unwrap().split_once("RUN: llc").unwrap().1;
    let line = format!("{llc}{flags}").replace("%s", file).replace("FileCheck", "FileCheck-22");
    Ran::of(Command::new("sh").args(["-c", &line]).current_dir(sandbox.path("")))
}

#[test]
fn a_program_becomes_a_few_defined_lines_that_llc_gets_wrong() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", HISTOGRAM);
    let issue = reduce(&sandbox, &llc(), "a.ll --releases none -o small.ll").exits(0).stdout;
    let ir = sandbox.read("small.ll");
    let code: Vec<&str> = ir.lines().filter(|line| line.starts_with("  ")).collect();
    assert!(code.len() <= 3, "{ir}");
    assert!(["null", "poison", "undef"].iter().all(|it| !code.concat().contains(it)), "{ir}");
    for file in ["small.ll", "small.mir"] {
        sandbox.run(file);
        assert_eq!(sandbox.rows(&["verdict", "known"])[0], "miscompile shrink-carry-clamp");
    }

    let wrong = issue.lines().find_map(|it| it.strip_suffix("  ; <-- wrong")).expect(&issue);
    assert!(wrong.starts_with("v_add_u32_e32"), "{issue}");
    lit(&sandbox, &llc(), "small.ll").exits(0).says(wrong);
    lit(&sandbox, &llc(), "small.mir").exits(1).says("expected string not found");
    for item in [
        "-mcpu=gfx803 input.ll",
        "@llvm.uadd.sat.i32(",
        "expected 0xffffffff",
        "only difftest's checks",
        "The assembler: no.",
        "GCN3",
        "; CHECK-NEXT: [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr0",
    ] {
        assert!(issue.contains(item), "no `{item}` in:\n{issue}");
    }
}

#[test]
fn bitcode_is_reduced_for_an_llc_with_no_reducer_of_its_own() {
    let Some(newer) = llc_23() else { return };
    let sandbox = Sandbox::new();
    duct::cmd!("llvm-as-22", "-o", sandbox.path("a.bc")).stdin_bytes(HISTOGRAM).run().unwrap();
    let args = "a.bc -mtriple=amdgpu8.03 --llvm-reduce llvm-reduce-22 --releases none -o small.ll";
    reduce(&sandbox, &newer, args).exits(0).says("llc -mtriple=amdgpu8.03 input.ll");
    assert!(!sandbox.read("small.ll").contains("udiv"));
    lit(&sandbox, &newer, "small.ll").exits(0).says("v_add_u32_e32");
    assert!(sandbox.read("small.mir").starts_with("# RUN: llc -mtriple=amdgpu8.03 -run-pass"));
}

#[test]
fn any_pass_is_found_and_the_issue_says_which_releases_are_right() {
    let Some(newer) = llc_23() else { return };
    let sandbox = Sandbox::new();
    sandbox.copy("programs/sdwa-shift.ll", "a.ll");
    let ran = reduce(&sandbox, &llc(), &format!("a.ll --releases {newer} -o small.ll")).exits(0);
    ran.says("[AMDGPU] si-peephole-sdwa").says("on the IR:\n- Wrong: 22.").says("- Right: 23.");
    lit(&sandbox, &llc(), "small.mir").exits(1);
    lit(&sandbox, &newer, "small.mir").exits(0);
}

#[test]
fn the_issue_names_the_last_right_release() {
    let Some(newer) = llc_23() else { return };
    let sandbox = Sandbox::new();
    let case = "cases/regressions/add-zero-to-frame-index.mir";
    let ran = reduce(&sandbox, &newer, &format!("{case} --releases {} -o a.mir", llc())).exits(0);
    ran.says("that is right is 22.");
}

#[test]
fn the_issue_says_that_the_verifier_objects() {
    let sandbox = Sandbox::new();
    sandbox.copy("programs/dpp-shift.ll", "a.ll");
    let ran = reduce(&sandbox, &llc(), "a.ll --releases none -o small.ll").exits(0);
    ran.says("llc's verifier, after the pass: yes").says("-verify-machineinstrs input.ll");
    lit(&sandbox, &llc(), "small.ll").says("Bad machine code");
    assert!(!sandbox.read("small.ll").contains("@before"));
}

#[test]
fn a_time_limit_leaves_a_program_that_has_the_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", HISTOGRAM);
    let ran = reduce(&sandbox, &llc(), "a.ll --time 0.001 --releases none -o b.ll").exits(0);
    ran.says("8 of 8 IR instructions").says("the best in the time given");
    sandbox.run("b.ll");
    assert_eq!(sandbox.verdicts()[0], "count miscompile llc");
}

#[test]
fn ctrl_c_leaves_the_best_program_so_far() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", HISTOGRAM);
    // This llc stalls as soon as the result has lost its division.
    let stall = "if [ -e b.ll ] && ! grep -q udiv b.ll; then touch stalled; exec sleep 600; fi";
    let stalling = sandbox.script("llc", &format!("{stall}\nexec '{}' \"$@\"", llc()));
    let mut command = sandbox.command();
    command.args(["reduce", "a.ll", "--llc", &stalling, "-o", "b.ll"]).stderr(Stdio::piped());
    let child = command.spawn().unwrap();
    eventually("llc stalls", || sandbox.path("stalled").exists());
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the best so far"));
    sandbox.run("b.ll");
    assert_eq!(sandbox.verdicts()[0], "count miscompile llc");
}

#[test]
fn what_cannot_be_done_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", HISTOGRAM);
    sandbox.case("a.mir", &["f"]);
    sandbox.write("right.ll", HISTOGRAM.replace("uadd.sat", "umin"));
    let refuses = |args, why| drop(reduce(&sandbox, &llc(), args).exits(2).says(why));
    refuses("a.ll -o a.ll", "is the input");
    refuses("a.mir -o b.ll", "ends in .mir");
    refuses("a.ll --llvm-reduce missing -o b.ll", "there is no program `missing`");
    refuses("a.ll --releases missing -o b.ll", "there is no program `missing`");
    refuses("right.ll --pass si-fold-operands -o b.ll", "it has no finding");
    assert!(!sandbox.path("b.ll").exists() && !sandbox.path("b.mir").exists());
    assert_eq!(sandbox.read("a.ll"), HISTOGRAM);
}
