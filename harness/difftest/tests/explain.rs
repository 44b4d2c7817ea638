//! `difftest explain`: from a program to the first wrong pass.

use crate::support::{Ran, Sandbox, clang, llc};

fn explain(sandbox: &Sandbox, words: &str) -> Ran {
    let start = ["explain", "--llc", &llc(), "--out", "out"].map(str::to_owned);
    sandbox.difftest(start.into_iter().chain(words.split_whitespace().map(str::to_owned)))
}

fn last_line(ran: &Ran) -> &str {
    ran.stdout.lines().last().unwrap_or_default()
}

#[test]
fn the_first_wrong_pass_is_named_with_commands_that_work() {
    let sandbox = Sandbox::new();
    sandbox.copy("programs/sdwa-shift.ll", "a b.ll");
    sandbox.write("none.toml", "known-fault = []");
    // The GPU is not the RUN line's, so each command has to carry it.
    let ran = sandbox.difftest([
        "explain",
        "a b.ll",
        "-mcpu=gfx810",
        "--config=none.toml",
        "--llc",
        &llc(),
    ]);
    let ran = ran.exits(1).says("expected 0x").says("not a known fault").says("difftest bisect ");
    assert_eq!(last_line(&ran), "first wrong pass: si-peephole-sdwa");
    let reduce =
        ran.stdout.lines().find_map(|it| it.trim().strip_prefix("difftest reduce")).unwrap();
    sandbox.difftest(shlex::split(&format!("reduce{reduce}")).unwrap()).exits(0);
    assert!(sandbox.read("reduced.mir").contains("-mcpu=gfx810 -run-pass=si-peephole-sdwa"));
}

#[test]
fn a_known_fault_convicts_and_a_plain_run_points_here() {
    let sandbox = Sandbox::new();
    sandbox.copy("programs/second-run.ll", "a.ll");
    let ran = explain(&sandbox, "a.ll").exits(1).says("si-fold-operands (run 2)");
    let ran = ran.says("known fault omod-into-int-result, seen since LLVM 17.0.6");
    assert_eq!(last_line(&ran), "first wrong pass: si-fold-operands");
    sandbox.run("a.ll").exits(0).says("compiles 1 program wrongly").says("difftest explain a.ll");
}

#[test]
fn a_right_kernel_convicts_none_and_says_what_was_not_checked() {
    let Some(_) = clang(22) else { return };
    let sandbox = Sandbox::new();
    sandbox.copy("programs/mfma-loop.cl", "a.cl");
    let ran = explain(&sandbox, "a.cl -mcpu=gfx908").exits(0).says("The IR passes");
    let ran = ran.says("Instruction selection").says("All that follows SSA form");
    assert_eq!(last_line(&ran), "first wrong pass: none");
    let uncleared = sandbox.rows(&["verdict"]).iter().filter(|it| *it == "differs").count();
    assert_eq!(ran.stdout.matches("Not cleared: ").count(), uncleared);
}

#[test]
fn a_kernel_gets_its_source_line_and_a_page_of_passes() {
    let Some(_) = clang(22) else { return };
    let sandbox = Sandbox::new();
    let line = "o[id] = __builtin_elementwise_add_sat(o[id], 1000u); // <b>";
    let start = "kernel void k(global uint *o) {\n  uint id = __builtin_amdgcn_workitem_id_x();";
    sandbox.write("a.cl", format!("{start}\n  {line}\n}}\n"));
    explain(&sandbox, "a.cl -mcpu=gfx803").exits(1).says("a.cl:3:").says(line);
    let page = sandbox.read("out/index.html");
    let place = |text| page.find(text).unwrap_or_else(|| panic!("no {text}"));
    assert!(place("<b>si-i1-copies</b> no change") < place(r#"class="miscompile culprit""#));
    assert!(place(r#"class="miscompile culprit""#) < place("<b>gcn-dpp-combine</b>"));
    assert!(!page.contains("// <b>"));
    // The page is made from results.json alone.
    sandbox.difftest(["merge", "out", "--out", "again"]).exits(1);
    assert_eq!(sandbox.read("again/index.html"), page);
}

#[test]
fn a_function_without_a_name_is_said_to_be_unchecked() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", "define void @0() { ret void }\ndefine i32 @f() { ret i32 1 }");
    explain(&sandbox, "a.ll -mcpu=gfx900").exits(0).says("where the function has no name");
    let rows = sandbox.verdicts();
    assert_eq!(rows[0], "rejected input");
    assert!(rows.len() > 1 && rows[1..].iter().all(|it| it.starts_with("f ")), "{rows:?}");
}

#[test]
fn what_is_no_program_or_does_not_compile_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("a.ll", "define nonsense");
    explain(&sandbox, "a.mir").exits(2).says("run MIR with --pass all");
    explain(&sandbox, "a.ll").exits(2).says("-mcpu=gfx900");
    explain(&sandbox, "a.ll -mcpu=gfx900").exits(2).says("llc cannot lower the IR");
}
