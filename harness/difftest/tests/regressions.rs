//! Each release's faults get the right verdict and blame, and the list of known faults has them.

use std::collections::BTreeMap;
use std::fs;

use crate::support::{Sandbox, llc, llc_23, may_use, repository};

const EXPECTED: &str = include_str!("fixtures/releases.tsv");

fn pass_of(case: &str) -> String {
    let text = fs::read_to_string(repository(case)).unwrap();
    text.split_once("-run-pass=").unwrap().1.split(' ').next().unwrap().to_owned()
}

fn has_the_expected_faults(release: &str, llc: &str) {
    let lines = EXPECTED.lines().filter(|line| !line.starts_with('#'));
    let rows: Vec<Vec<&str>> = lines.map(|line| line.split('\t').collect()).collect();
    let column = rows[0].iter().position(|name| *name == release).unwrap();
    let path = |row: &[&str]| format!("cases/regressions/{}.mir", row[0]);
    let mut paths_by_pass: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for path in rows[1..].iter().map(|row| path(row)) {
        paths_by_pass.entry(pass_of(&path)).or_default().push(path);
    }

    let sandbox = Sandbox::new();
    // Where llc allocates without end, it needs the time to meet the memory limit.
    let timeout = if rows.iter().any(|row| row[column] == "timeout") { 10 } else { 60 };
    let mut results = Vec::new();
    for (pass, paths) in paths_by_pass {
        sandbox.run_with(llc, &format!("--pass {pass} --timeout {timeout} {}", paths.join(" ")));
        results.extend(sandbox.results("out"));
    }
    for row in &rows[1..] {
        let result = results.iter().find(|it| it["file"] == path(row)).unwrap();
        let field = |name: &str| result[name].as_str().unwrap_or("");
        let found = match field("verdict") {
            "match" | "equivalent" => ("ok", field("blame"), field("known")),
            verdict => (verdict, field("blame"), field("known")),
        };
        let expected = match row[column] {
            "ok" => ("ok", "", ""),
            "rejected" => ("rejected", "", ""),
            fault => (fault, "llc", row[0]),
        };
        assert_eq!(found, expected, "{} on {release}", row[0]);
    }
}

macro_rules! releases {
    ($($name:ident: $release:literal),*) => {$(
        #[test]
        fn $name() {
            if may_use($release) {
                has_the_expected_faults($release, $release);
            }
        }
    )*};
}

releases!(
    llc_17_0_6: "17.0.6", llc_18_1_8: "18.1.8", llc_19_1_0: "19.1.0", llc_20_1_0: "20.1.0",
    llc_20_1_8: "20.1.8", llc_21_1_0: "21.1.0", llc_21_1_8: "21.1.8", llc_22_1_0: "22.1.0"
);

#[test]
fn the_reference_llc() {
    has_the_expected_faults("22.1.8", &llc());
}

#[test]
fn llc_23_1_3() {
    let Some(llc) = llc_23() else { return };
    has_the_expected_faults("23.1.3", &llc);
}

#[test]
fn a_fault_is_known_in_the_forms_that_its_case_does_not_show() {
    let case = "cases/regressions/agpr-reg-sequence-through-physreg.mir";
    let case = fs::read_to_string(repository(case)).unwrap();
    let load = "$vgpr2_vgpr3 = GLOBAL_LOAD_DWORDX2 %1, 8, 0, implicit $exec";
    let store = "GLOBAL_STORE_DWORDX2 %1, %3, 0, 0, implicit $exec";
    let cycle = case.replace(load, "").replace(store, "$vgpr2_vgpr3 = COPY %3");
    let read_too_early = case
        .replace("$vgpr2_vgpr3 = COPY %2", "")
        .replace(store, &format!("{store}\n    $vgpr2_vgpr3 = COPY %2"));

    let sandbox = Sandbox::new();
    sandbox.write("cycle.mir", cycle);
    sandbox.write("early.mir", read_too_early);
    sandbox.run("--timeout 3 cycle.mir early.mir").exits(0);
    let known = |verdict| format!("{verdict} agpr-reg-sequence-through-physreg");
    assert_eq!(sandbox.rows(&["verdict", "known"]), ["timeout", "miscompile"].map(known));
}
