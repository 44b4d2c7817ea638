//! Releases other than the reference as the other side. They are fetched if this machine lacks them.

use crate::support::{RUN_LINE, Sandbox, folding_function, function, llc};

const PROGRAM: &str = r#"
define i32 @f(ptr addrspace(1) captures(none) %p, i32 %x) {
  %y = call i32 asm "v_mov_b32 $0, $1", "=v,v"(i32 %x)
  %z = call i32 @llvm.umin.i32(i32 %y, i32 1000)
  store i32 %z, ptr addrspace(1) %p
  ret i32 %z
}
"#;

#[test]
fn an_old_fault_is_invalid_and_blamed_on_llc() {
    let sandbox = Sandbox::new();
    sandbox.write("none.toml", "known-fault = []");
    sandbox
        .run_with("19", "cases/regressions/omod-kill-flag-in-loop.mir --config none.toml")
        .exits(1);
    assert_eq!(sandbox.verdicts(), ["omod_kill_flag_in_loop invalid llc"]);
    assert!(sandbox.results("out")[0]["llc_hash"].is_string(), "the invalid output is kept");
}

#[test]
fn an_older_llc_gets_newer_mir_without_what_it_does_not_know() {
    let sandbox = Sandbox::new();
    let lower =
        duct::cmd!(llc(), "-mtriple=amdgcn", "-mcpu=gfx900", "-stop-before=si-fold-operands");
    let mir = lower.stdin_bytes(PROGRAM).read().unwrap();
    sandbox.write("a.mir", RUN_LINE.to_owned() + &mir);
    sandbox.run("a.mir").exits(0);
    let fields = ["verdict", "input_hash", "llc_hash"];
    let reference = sandbox.rows(&fields);

    sandbox.run_with("19", "a.mir").exits(0);
    assert_eq!(sandbox.rows(&fields), reference);
    let left_out = &sandbox.rows(&["left_out"])[0];
    assert!(["captures", "isSSA", "nocreateundeforpoison"].iter().all(|it| left_out.contains(it)));
}

#[test]
fn a_newer_llc_gets_older_mir_without_the_keys_that_were_retired() {
    let sandbox = Sandbox::new();
    let keys = "hasEHCatchret: false\nframeInfo:\n  savePoint: ''\nbody:";
    sandbox.write("a.mir", RUN_LINE.to_owned() + &folding_function("f", 7).replace("body:", keys));
    sandbox.run("a.mir").exits(0);
    assert_eq!(sandbox.rows(&["verdict", "left_out"]), [r#"match ["hasEHCatchret","savePoint"]"#]);
}

#[test]
fn a_key_that_changes_the_meaning_is_not_left_out() {
    let sandbox = Sandbox::new();
    let with_key = |name, value| {
        let info = format!("machineFunctionInfo:\n  isWholeWaveFunction: {value}\nbody:");
        folding_function(name, 7).replace("body:", &info)
    };
    sandbox
        .write("a.mir", [RUN_LINE, &with_key("plain", false), &with_key("whole", true)].concat());
    sandbox.run_with("19", "a.mir").exits(1).says("isWholeWaveFunction");
    assert_eq!(sandbox.verdicts(), ["plain match", "whole rejected input"]);
}

#[test]
fn a_gpu_that_llc_is_too_old_for_rejects_the_case() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", RUN_LINE.replace("gfx900", "gfx1250") + &folding_function("f", 7));
    sandbox.run_with("19", "a.mir").exits(1).says("does not know the processor gfx1250");
    assert_eq!(sandbox.verdicts(), ["f rejected input"]);
}

#[test]
fn an_opcode_newer_than_our_tables_makes_one_function_unsupported() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.mir",
        [RUN_LINE, &function("new", "S_FUTURE 0"), &folding_function("old", 7)].concat(),
    );
    let future = r#"sed s/S_FUTURE/S_NOP/ | "$LLC" "$@" | sed s/S_NOP/S_FUTURE/"#;
    sandbox.run_with(&sandbox.misbehaving_llc("llc", future), "a.mir").exits(1).says("S_FUTURE");
    assert_eq!(sandbox.verdicts(), ["new unsupported", "old match"]);
}
