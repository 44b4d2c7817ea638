//! A pass alone on MIR, and choosing it.

use super::{NO_FAULTS, convictions, right_case, sandbox, wrong_case};
use crate::support::{RUN_LINE, function};

#[test]
fn a_named_pass_takes_the_files_whose_run_lines_name_it() {
    let sandbox = sandbox();
    sandbox.write("cases/right.mir", right_case());
    sandbox.write("cases/other.mir", right_case().replace("=si-peephole", "=not-si-peephole"));
    sandbox.case("cases/fold.mir", &["g"]);
    sandbox.run("cases --pass si-peephole-sdwa").exits(0).says("2 files passed over");
    let rows = sandbox.rows(&["file", "pass", "instance", "verdict"]);
    assert_eq!(rows, ["cases/right.mir si-peephole-sdwa 0 equivalent"]);
}

#[test]
fn under_all_each_pass_runs_alone_and_only_a_change_has_a_row() {
    let sandbox = sandbox();
    sandbox.write("a.mir", wrong_case());
    sandbox.write("b.mir", RUN_LINE.to_owned() + &function("unread", "NO_SUCH_OPCODE"));
    sandbox.run(&format!("a.mir b.mir --pass all {NO_FAULTS}")).exits(1);
    assert_eq!(convictions(&sandbox), ["f si-peephole-sdwa 0 miscompile"]);
    let rows = sandbox.rows(&["function", "pass"]);
    assert!(rows.contains(&"f si-shrink-instructions".into()), "{rows:?}");
    assert!(!rows.contains(&"f gcn-dpp-combine".into()), "{rows:?}");
    assert_eq!(rows.iter().filter(|it| it.starts_with("unread")).count(), 1);
}

#[test]
fn a_pass_that_cannot_be_checked_is_an_error_that_says_why() {
    let sandbox = sandbox();
    sandbox.write("a.mir", right_case());
    for (pass, why) in [
        ("si-peephole-swda", "did you mean si-peephole-sdwa?"),
        ("nothing-like-it", "give `all`, or one of si-fix-sgpr-copies, "),
        ("legalizer", "a generic pass of GlobalISel, and is not checked"),
        ("codegenprepare", "works on LLVM IR"),
        ("phi-node-elimination", "runs after SSA form"),
        ("machine-cse,machine-sink", "give one pass"),
    ] {
        sandbox.run(&format!("a.mir --pass {pass}")).exits(2).says(why);
    }
}

#[test]
fn a_pass_outside_the_ssa_pipeline_runs_on_mir_and_not_on_a_program() {
    let sandbox = sandbox();
    sandbox.write("a.mir", right_case());
    sandbox.run("a.mir sdwa.ll --pass early-ifcvt").exits(1).says("does not run early-ifcvt on");
    assert_eq!(sandbox.verdicts(), ["f equivalent", "rejected"]);
}

#[test]
fn the_report_names_the_pass_and_shows_two_columns() {
    let sandbox = sandbox();
    let ran = sandbox.run(&format!("sdwa.ll --pass all {NO_FAULTS}")).exits(1);
    ran.says("miscompile: si-peephole-sdwa: wrong value");
    assert!(sandbox.read("out/index.html").contains(r#"<th id="passes">"#));
    assert!(sandbox.read("out/junit.xml").contains("ashr under si-peephole-sdwa"));
    let pages = std::fs::read_dir(sandbox.path("out/functions")).unwrap();
    let pages: Vec<_> =
        pages.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()).collect();
    assert_eq!(pages.len(), sandbox.results("out").len());
    let page = pages.iter().find(|it| it.contains("ashr under si-peephole-sdwa")).unwrap();
    assert!(page.contains("<strong>llc ") && !page.contains("<strong>Rust"));
    assert!(page.contains("--pass=si-peephole-sdwa"));
}
