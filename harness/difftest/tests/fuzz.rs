//! `difftest fuzz`, with the real llc and with ones that have a planted fault.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{RUN_LINE, Ran, Sandbox, eventually, function, llc};

/// One GPU and one case keep the start short. No word of `args` may have a space.
fn words(sandbox: &Sandbox, llc: &str, args: &str) -> Vec<String> {
    sandbox.case("case.mir", &["f"]);
    let fixed = ["fuzz", "case.mir", "-mcpu=gfx900", "--timeout=60", "--llc", llc];
    fixed.into_iter().chain(args.split_whitespace()).map(str::to_owned).collect()
}

fn fuzz(sandbox: &Sandbox, llc: &str, args: &str) -> Ran {
    sandbox.difftest(words(sandbox, llc, args))
}

fn files(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, String> {
    let entries = fs::read_dir(sandbox.path(folder)).into_iter().flatten().map(|it| it.unwrap());
    let named = entries.map(|it| (it.file_name().into_string().unwrap(), it.path()));
    let cases = named.filter(|(name, _)| name.ends_with(".mir"));
    cases.map(|(name, path)| (name, fs::read_to_string(path).unwrap())).collect()
}

/// An llc that dies on any file with this opcode.
fn crashing_on(sandbox: &Sandbox, opcode: &str) -> String {
    let body = format!(
        r#"input=$(cat); case "$input" in *" {opcode} "*) kill -SEGV $$ ;; esac
        printf '%s\n' "$input" | "$LLC" "$@""#
    );
    sandbox.misbehaving_llc("llc", &body)
}

#[test]
fn a_crash_in_many_functions_is_one_reduced_finding_and_the_rest_are_judged() {
    let sandbox = Sandbox::new();
    let llc = crashing_on(&sandbox, "S_SETREG_B32");
    let ran = fuzz(&sandbox, &llc, "--seed 1 --count 40 --out out").exits(1);
    ran.says("new crash").says("Judged 40 functions").says(" match, ").says("Never reached: ");

    let rows = sandbox.results("out");
    // Unlike the real llc, the stand-in prints no stack.
    let crashes: Vec<_> =
        rows.iter().filter(|row| row["verdict"] == "crash" && row["stack"].is_null()).collect();
    let [crash] = crashes[..] else { panic!("{crashes:?}") };
    let file = crash["file"].as_str().unwrap();
    let case = sandbox.read(file);
    assert!(case.contains("S_SETREG_B32") && case.matches(" = ").count() <= 2, "{case}");
    assert!(sandbox.path("out/index.html").exists() && sandbox.path("out/junit.xml").exists());
    sandbox.difftest([file, "--llc", &llc, "--out", "again"]).exits(1).says("1 crash");
}

#[test]
fn a_listed_fault_is_found_and_marked_known() {
    let sandbox = Sandbox::new();
    let body = "liveins: $vgpr0
        %0:vgpr_32 = COPY $vgpr0
        %1:vgpr_32 = V_MOV_B32_e32 -1, implicit $exec
        %2:vgpr_32 = V_OR_B32_e32 %1, %0, implicit $exec
        S_ENDPGM 0, implicit %2";
    sandbox.write("or.mir", RUN_LINE.to_owned() + &function("or", body));
    let ran = fuzz(&sandbox, &llc(), "or.mir --seed 1 --count 100 --out out");
    ran.says("2 functions of cases to mutate").says("Known faults");
    assert!(files(&sandbox, "out/findings").keys().any(|it| it.starts_with("known-or-minus-one")));
    assert!(sandbox.read("out/findings/coverage.tsv").contains("rule\tabsorb\t"));
}

#[test]
fn a_seed_repeats_a_search_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    // The third batch is the first that is steered by others.
    for jobs in [1, 3] {
        let args =
            format!("--seed 5 --count 150 --jobs {jobs} --out {jobs} --save-batches b{jobs}");
        fuzz(&sandbox, &llc(), &args).says("To repeat it: difftest fuzz --seed=5 --count=150");
    }
    assert!(files(&sandbox, "b1").contains_key("batch-2-0.mir"));
    assert!(files(&sandbox, "b1") == files(&sandbox, "b3"));
    assert!(!files(&sandbox, "1/findings").is_empty());
    assert_eq!(files(&sandbox, "1/findings"), files(&sandbox, "3/findings"));
}

#[test]
fn ctrl_c_keeps_the_findings_and_writes_the_report() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command();
    let llc = crashing_on(&sandbox, "S_SETREG_B32");
    command.args(words(&sandbox, &llc, "--seed 1 --jobs 1 --out out --save-batches batches"));
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the second batch started", || sandbox.path("batches/batch-1-0.mir").exists());
    kill(Pid::from_raw(run.id().cast_signed()), Signal::SIGINT).unwrap();
    assert_eq!(run.wait().unwrap().code(), Some(130));
    let rows = sandbox.results("out");
    assert!(!rows.is_empty());
    for row in rows {
        assert!(sandbox.read(row["file"].as_str().unwrap()).starts_with("# RUN: llc "));
    }
}

#[test]
fn a_search_that_cannot_judge_anything_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("empty/notes.txt", "");
    let args = ["fuzz", "empty", "-mcpu=gfx900", "--llc", &llc(), "--count=1"];
    sandbox.difftest(args).exits(2).says("no function to mutate");
    sandbox.difftest(["fuzz", "-mcpu=gfx9000"]).exits(2).says("unknown GPU");
    sandbox.difftest(["fuzz", "-mcpu=gfx1250", "--llc=19.1.0"]).exits(2).says("takes no function");
}
