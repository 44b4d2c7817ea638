//! A known fault does not excuse a second one in its function, under any release.

use std::fs;

use crate::support::{Sandbox, fixture, llc, llc_23, may_use};

/// Each case has a known fault, and a sed script that plants another in llc's output.
fn second_faults_fail(real: &str) {
    let sandbox = Sandbox::new();
    let files = fs::read_dir(fixture("second-faults")).unwrap().map(|it| it.unwrap().path());
    let scripts: Vec<_> = files.filter(|it| it.extension().unwrap() == "sed").collect();
    assert_eq!(scripts.len(), 6);
    for script in scripts {
        let case = script.with_extension("mir").display().to_string();
        sandbox.run_with(real, &case).exits(0);
        let faulty = sandbox.misbehaving(
            real,
            "llc",
            &format!(r#""$LLC" "$@" | sed -E -f '{}'"#, script.display()),
        );
        sandbox.run_with(&faulty, &case).exits(1);
        sandbox.run_with(&faulty, &format!("{case} --against {real}")).exits(1);
    }
}

#[test]
fn under_21() {
    second_faults_fail(&Sandbox::new().fetched("21.1.8"));
}

#[test]
fn under_22() {
    second_faults_fail(&llc());
}

#[test]
fn under_23() {
    let Some(llc) = llc_23() else { return };
    second_faults_fail(&llc);
}

#[test]
fn a_fault_that_cannot_be_replayed_excuses_only_itself() {
    if !may_use("17.0.6") {
        return;
    }
    let sandbox = Sandbox::new();
    let case =
        fs::read_to_string(crate::support::repository("cases/regressions/const-fold-live-scc.mir"));
    let other = "%90:sreg_32 = S_MOV_B32 77\n    S_NOP 0, implicit %90\n    S_ENDPGM";
    sandbox.write("a.mir", case.unwrap().replace("S_ENDPGM", other));
    let real = sandbox.fetched("17.0.6");
    sandbox.run_with(&real, "a.mir").exits(0).says("const-fold-live-scc");
    sandbox
        .run_with(&sandbox.misbehaving(&real, "llc", r#""$LLC" "$@" | sed 's/ 77$/ 78/'"#), "a.mir")
        .exits(1);
}
