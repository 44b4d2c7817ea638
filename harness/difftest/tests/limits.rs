//! When our own side runs short of steps, time or room, it says so, and llc is not blamed.

use std::process::Command;

use crate::support::{RUN_LINE, Ran, Sandbox, folding_function, function, llc, skip};

/// Each input of each REG_SEQUENCE makes the pass follow all 32 back through all the copies.
fn costly_function() -> String {
    const COPIES: usize = 500;
    let copy = |at| format!("%{}:vgpr_32 = WWM_COPY %{at}, implicit $exec\n", at + 1);
    let inputs: String = (0..32).map(|at| format!(", %{COPIES}, %subreg.sub{at}")).collect();
    let tuple = |at| format!("%{}:vreg_1024 = REG_SEQUENCE {}\n", COPIES + at, &inputs[2..]);
    let body: String = (0..COPIES).map(copy).chain((1..=10).map(tuple)).collect();
    function("costly", &format!("%0:vgpr_32 = V_MOV_B32_e32 7, implicit $exec\n{body}S_ENDPGM 0"))
}

#[test]
fn the_end_of_the_rust_pass_budget_is_a_timeout_blamed_on_rust() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", RUN_LINE.to_owned() + &costly_function() + &folding_function("f", 7));
    sandbox.run("a.mir").exits(1).says("budget of steps");
    assert_eq!(sandbox.verdicts(), ["costly timeout rust", "f match"]);

    let folded = sandbox.difftest(["fold", "-mtriple=amdgcn", "a.mir"]).exits(2);
    assert_eq!(folded.says("budget of steps on the function 'costly'").stdout, "");
}

#[test]
fn the_version_probe_gets_the_timeout() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let slow = sandbox.script("llc", &format!(r#"sleep 5; exec '{}' "$@""#, llc()));
    sandbox.run_with(&slow, "a.mir --timeout 1").exits(2).says("--version` ran out of time");
}

/// Runs `a.mir` with a temporary folder of this size, which only that run can see.
fn with_temporary_folder(sandbox: &Sandbox, kib: u32, llc: &str) -> Option<Ran> {
    let in_folder = |args: &[&str]| {
        let script = format!(r#"mount -t tmpfs -o size={kib}k none "$TMPDIR" && exec "$@""#);
        let mut command = Command::new("unshare");
        command.args(["-rm", "sh", "-c", &script, "sh"]).args(args);
        command.env("TMPDIR", sandbox.path("small")).current_dir(sandbox.path("."));
        command
    };
    std::fs::create_dir_all(sandbox.path("small")).unwrap();
    if !in_folder(&["true"]).output().is_ok_and(|it| it.status.success()) {
        skip("way to mount a small folder");
        return None;
    }
    let difftest = env!("CARGO_BIN_EXE_difftest");
    Some(Ran::of(&mut in_folder(&[difftest, "a.mir", "--out", "out", "--llc", llc])))
}

#[test]
fn a_nearly_full_temporary_folder_ends_the_run_and_is_named() {
    let sandbox = Sandbox::new();
    let names: Vec<String> = (0..40).map(|at| format!("f{at}")).collect();
    sandbox.case("a.mir", &names.iter().map(String::as_str).collect::<Vec<_>>());
    let silent = sandbox.misbehaving_llc("llc", r#"exec "$LLC" "$@" 2>/dev/null"#);
    // There is room for the input, and not for what llc prints.
    for llc in [llc(), silent] {
        let Some(ran) = with_temporary_folder(&sandbox, 48, &llc) else { return };
        ran.exits(2).says(&format!("cannot write in {}", sandbox.path("small").display()));
    }
    with_temporary_folder(&sandbox, 4096, &llc()).unwrap().exits(0);
}
