//! A bad case is one row. A run that cannot be made exits 2 and says what to do.

use crate::support::{RUN_LINE, Sandbox, folding_function, function, llc};

#[test]
fn a_malformed_function_is_rejected_and_its_neighbours_are_judged() {
    let sandbox = Sandbox::new();
    let functions = [
        folding_function("first", 7),
        function("typo", "%0:vgpr_32 = V_MOVE 0"),
        function("wrong_class", "%0:vgpr_32 = S_MOV_B32 0"),
        function("not_ssa", "%0:sreg_32 = S_MOV_B32 0\n%0:sreg_32 = S_MOV_B32 1"),
        "---\nname: open_quote\nalignment: 'x\n...\n".to_owned(),
        folding_function("last", 7),
    ];
    sandbox.write("a.mir", RUN_LINE.to_owned() + &functions.concat());
    sandbox.run("a.mir").exits(1);
    let rejected =
        ["typo", "wrong_class", "not_ssa", "open_quote"].map(|it| format!("{it} rejected input"));
    assert_eq!(
        sandbox.verdicts(),
        [&["first match".into()], &rejected[..], &["last match".into()]].concat()
    );
    assert!(sandbox.rows(&["reason"])[3].contains("SSA"));
    assert!(sandbox.rows(&["log"])[1].contains("a.mir:18:18"), "{}", sandbox.rows(&["log"])[1]);
}

#[test]
fn a_malformed_file_is_one_row() {
    let sandbox = Sandbox::new();
    sandbox.case("good.mir", &["f"]);
    sandbox.write("prose.mir", format!("{RUN_LINE}this is not MIR\n"));
    sandbox.write("empty.mir", RUN_LINE);
    sandbox.write("quote.mir", RUN_LINE.replace("%s", "'%s") + &folding_function("f", 7));
    sandbox.write("untargeted.mir", folding_function("f", 7));
    sandbox.write("broken.ll", "; RUN: llc -mtriple=amdgcn %s\ndefine nothing\n");
    for (file, reason) in [
        ("prose.mir", "mapping"),
        ("empty.mir", "no machine function"),
        ("quote.mir", "quote is not closed"),
        ("untargeted.mir", "-mcpu"),
        ("broken.ll", "cannot lower"),
    ] {
        sandbox.run(&format!("good.mir {file}")).exits(1).says(reason);
        let mut verdicts = sandbox.verdicts();
        verdicts.sort();
        assert_eq!(verdicts, ["f match", "rejected input"], "{file}");
    }
}

#[test]
fn a_function_that_only_the_ir_defines_does_not_crash_llc() {
    let sandbox = Sandbox::new();
    let define = |head| format!("  define {head}() {{ ret void }}\n");
    let ir = ["void @f", r#"void @"a \22b""#, "void @0", "internal void @1"].map(define).concat();
    sandbox.write("a.mir", [RUN_LINE, "--- |\n", &ir, "...\n", &folding_function("f", 7)].concat());
    sandbox.run("a.mir").exits(0);
    assert_eq!(sandbox.verdicts(), ["f match"]);
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    let huge = std::fs::File::create(sandbox.path("huge.mir")).unwrap();
    huge.set_len(1 << 36).unwrap();
    sandbox.run("huge.mir").exits(1).says("limit of 64 MiB");
    assert_eq!(sandbox.verdicts(), ["rejected input"]);
}

#[test]
fn an_unknown_gpu_in_a_run_line_only_draws_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", RUN_LINE.replace("gfx900", "gfx9000") + &folding_function("f", 7));
    sandbox.run("a.mir").exits(0).says("warning: a.mir: unknown GPU `gfx9000`");
}

#[test]
fn a_run_that_cannot_be_made_exits_2_or_125_for_git_bisect() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("empty/notes.txt", "");
    sandbox.write("untargeted.mir", folding_function("f", 7));
    sandbox.write("typo.toml", "[limits]\ntimeout = 3\n");
    for (args, message) in [
        ("missing.mir", "missing.mir does not exist"),
        ("untargeted.mir", "-mcpu=gfx900"),
        ("empty", "use --all"),
        ("a.mir --config typo.toml", "unknown field `timeout`"),
        ("a.mir --config missing.toml", "missing.toml"),
        ("a.mir -mcpu=gfx9000", "gfx900, "),
        ("a.mir -mattr -wings", "unknown feature"),
        ("a.mir --shard 0/2", "from 1"),
        ("a.mir --timeout 0", "above 0"),
        ("a.mir --jobs 0", "--jobs"),
        ("a.mir --baseline a.mir", "a.mir"),
    ] {
        sandbox.run(args).exits(2).says(message);
        sandbox.run(&format!("{args} --bisect-run")).exits(125);
    }
    assert!(!sandbox.path("out/results.json").exists());
}

#[test]
fn an_llc_that_does_not_work_is_never_replaced_by_another() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let without_amdgpu = sandbox.script("x86-llc", "echo 'LLVM version 22.1.8'; echo ' x86 - X86'");
    for (llc, message) in [
        ("./missing-llc", "there is no program"),
        (&without_amdgpu, "without the AMDGPU target"),
        (&sandbox.script("failing", "exit 3"), "status 3"),
        (&sandbox.script("silent", ""), "names no LLVM version"),
    ] {
        sandbox.run_with(llc, "a.mir").exits(2).says(message);
    }
}

#[test]
fn an_error_in_an_ir_case_is_at_a_line_of_that_file() {
    let sandbox = Sandbox::new();
    let start = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s\n\ndefine i32 @f(i32 %x) {";
    sandbox.write("typo.ll", format!("{start}\n %y = xor i32 %x, %z\n ret i32 %y\n}}\n"));
    sandbox.write("sound.ll", format!("{start}\n %y = xor i32 %x, 1000\n ret i32 %y\n}}\n"));
    let garbling = format!(r#"'{}' "$@" | sed 's/V_XOR_B32_e64 /&= /'"#, llc());
    let garbling =
        format!(r#"case "$*" in *-run-pass=*) exec '{}' "$@" ;; esac; {garbling}"#, llc());
    let garbling = sandbox.script("llc", &garbling);
    for pass in ["si-fold-operands", "machine-cse"] {
        sandbox.run(&format!("typo.ll --pass {pass}")).exits(1).says("typo.ll:4:19: error");
        sandbox
            .run_with(&garbling, &format!("sound.ll --pass {pass}"))
            .exits(1)
            .says("--> sound.ll:3\n")
            .says("V_XOR_B32_e64 = ");
    }
}
