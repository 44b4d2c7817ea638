//! Releases other than the reference as the other side. They are fetched if this machine lacks them.

use crate::support::{RUN_LINE, Sandbox, fixture, folding_function, llc, llc_23, may_use};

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
    assert_eq!(sandbox.verdicts(), ["plain match", "whole rejected"]);
}

#[test]
fn a_gpu_that_llc_is_too_old_for_rejects_the_case() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", RUN_LINE.replace("gfx900", "gfx1250") + &folding_function("f", 7));
    sandbox.run_with("19", "a.mir").exits(1).says("does not know the processor gfx1250");
    assert_eq!(sandbox.verdicts(), ["f rejected"]);
}

#[test]
fn an_older_llc_gets_the_meaning_of_newer_ir() {
    let sandbox = Sandbox::new();
    sandbox.copy("programs/newer-spellings.ll", "new.ll");
    for release in may_use("17.0.6").then_some("17").into_iter().chain(["19", "21", &llc()]) {
        sandbox.run_with(release, "new.ll").exits(0).says("nooutline");
        let input = sandbox.results("out")[0]["texts"]["input"]["normalized"].to_string();
        assert!(input.contains("fp32-output-denormals: false"), "{release}");
        assert!(!input.contains("fp64-fp16-output-denormals"), "{release}");
        for bits in [1.7f32.to_bits(), f32::NEG_INFINITY.to_bits(), 0x7fc0_0001, 0x3eaa_aaab] {
            assert!(input.contains(&bits.cast_signed().to_string()), "{bits:#x} on {release}");
        }
    }
}

#[test]
fn what_stops_an_older_llc_is_named() {
    let sandbox = Sandbox::new();
    let program =
        |body: &str| format!("define i64 @f(ptr %p) {{\n  %r = {body}\n  ret i64 %r\n}}\n");
    sandbox.write("a.ll", program("ptrtoaddr ptr %p to i64"));
    sandbox.run_with("19", "a.ll -mcpu=gfx900").exits(1).says("at `ptrtoaddr`");

    let intrinsic = "llvm.amdgcn.wave.reduce.add.i64";
    let declaration = format!("declare i64 @{intrinsic}(i64, i32)\n");
    sandbox.write("a.ll", program(&format!("call i64 @{intrinsic}(i64 1, i32 0)")) + &declaration);
    sandbox.run("a.ll -mcpu=gfx900").exits(0);
    sandbox
        .run_with("19", "a.ll -mcpu=gfx900")
        .exits(1)
        .says(&format!("not know the intrinsic {intrinsic}"));
    assert_eq!(sandbox.verdicts(), ["rejected"]);
}

#[test]
fn a_releases_output_is_checked_by_its_own_facts() {
    if !may_use("20.1.8") {
        return;
    }
    let sandbox = Sandbox::new();
    let check = |release: &str, case: &str, flags: &str| {
        let before = fixture(&format!("passes/{case}.mir"));
        let run_line = std::fs::read_to_string(&before).unwrap().lines().next().unwrap().to_owned();
        let args =
            run_line.split(' ').filter(|it| it.starts_with("-m") || it.starts_with("-run-pass"));
        let llc = duct::cmd(
            if release.contains('/') { release.to_owned() } else { sandbox.fetched(release) },
            args.chain([&*before, "-o", "after.mir"]),
        );
        llc.dir(sandbox.path("")).run().unwrap();
        sandbox.difftest(
            ["check", &before, "after.mir", "--out", "out"]
                .into_iter()
                .chain(flags.split_whitespace()),
        );
        sandbox.rows(&["verdict"]).remove(0)
    };
    for release in ["17", "19", "20", "21", "22.1.0"] {
        assert_eq!(check(release, "sdwa-sext", ""), "equivalent", "{release}");
        assert_ne!(check(release, "readfirstlane", ""), "invalid", "{release}");
    }
    assert_ne!(check("20", "sdwa-sext", "--llvm 22"), "equivalent");
    assert_eq!(check("20", "readfirstlane", "--llvm 22"), "invalid");
    // Both make the same move. The verifier of 20 refuses it, and that of 23 does not.
    assert_eq!(check("20", "unaligned-move", ""), "invalid");
    let Some(newer) = llc_23() else { return };
    assert_eq!(check(&newer, "unaligned-move", ""), "equivalent");
}

#[test]
fn a_label_or_a_string_that_looks_like_a_hint_stays() {
    let sandbox = Sandbox::new();
    let body = "br label %flatten\nflatten:\n  call void asm sideeffect \"; noipa 1.7\", \"\"()\n  ret void";
    sandbox.write("a.ll", format!("define void @f() {{\n  {body}\n}}\n"));
    sandbox.run("a.ll -mcpu=gfx900").exits(0);
    assert_eq!(sandbox.rows(&["verdict", "left_out"]), ["match"; 2]);
}
