//! The passes of llc's own pipeline on a program.

use super::{NO_FAULTS, convictions, sandbox};
use crate::support::{Sandbox, llc, llc_23};

const RUN_LINE: &str = "; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 %s -o -\n";

fn xor(name: &str, constant: u32) -> String {
    format!("define i32 @{name}(i32 %a) {{\n  %r = xor i32 %a, {constant}\n  ret i32 %r\n}}\n")
}

/// The real llc, which also writes its arguments to the file `starts`.
fn logging(sandbox: &Sandbox, real: &str) -> String {
    sandbox.write("starts", "");
    let log = sandbox.path("starts");
    sandbox.script("logging", &format!("echo \"$*\" >> '{}'\nexec '{real}' \"$@\"", log.display()))
}

fn starts_with(sandbox: &Sandbox, flag: &str) -> usize {
    sandbox.read("starts").lines().filter(|it| it.contains(flag)).count()
}

#[test]
fn the_wrong_pass_is_convicted_and_no_other() {
    let sandbox = sandbox();
    sandbox.copy("programs/second-run.ll", "second.ll");
    sandbox.run(&format!("sdwa.ll second.ll --pass all {NO_FAULTS}")).exits(1);
    assert_eq!(
        convictions(&sandbox),
        ["ashr si-peephole-sdwa 0 miscompile", "second_run si-fold-operands 1 miscompile"]
    );
    assert!(sandbox.results("out").iter().all(|it| it["input_hash"] != it["llc_hash"]));
}

#[test]
fn a_named_pass_has_a_row_for_each_run_changed_or_not() {
    let sandbox = sandbox();
    sandbox.run("sdwa.ll --pass machine-cse").exits(0);
    let rows = sandbox.rows(&["pass", "instance", "verdict"]);
    assert_eq!(rows, ["machine-cse 0 equivalent", "machine-cse 1 equivalent"]);
}

#[test]
fn two_starts_give_every_snapshot_under_each_release() {
    for real in [Some(llc()), llc_23()].into_iter().flatten() {
        let sandbox = sandbox();
        sandbox.copy("programs/every-spelling.ll", "a.ll");
        sandbox.run_with(&logging(&sandbox, &real), "a.ll --pass all");
        assert_eq!(starts_with(&sandbox, "-stop-before"), 2, "{}", sandbox.read("starts"));
        let rows = sandbox.rows(&["pass", "verdict"]);
        // This pass only sets fields, and the Rust pass has to read what llc really had.
        for row in ["localstackalloc equivalent", "si-fold-operands match"] {
            assert!(rows.contains(&row.into()), "{rows:?}");
        }
    }
}

#[test]
fn a_dump_gives_the_code_that_llc_prints_when_it_is_stopped() {
    let sandbox = sandbox();
    sandbox.copy("programs/every-spelling.ll", "a.ll");
    sandbox.run("a.ll --pass peephole-opt");
    let args = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "a.ll", "-o", "-"];
    for (side, stop) in [("input", "-stop-before"), ("llc", "-stop-after")] {
        let stop = format!("{stop}=peephole-opt");
        let printed = duct::cmd(llc(), args.into_iter().chain([&*stop])).dir(sandbox.path(""));
        let code = |mir: &str| -> Vec<String> {
            let lines = mir.split_once("\nbody:").unwrap().1.lines().skip(1).map(str::trim);
            lines.filter(|it| !it.is_empty()).map(str::to_owned).collect()
        };
        let converted = &sandbox.results("out")[0]["texts"][side]["raw"];
        assert_eq!(code(converted.as_str().unwrap()), code(&printed.read().unwrap()));
    }
}

#[test]
fn a_dump_that_is_not_understood_is_not_used() {
    let sandbox = sandbox();
    let run = |llc: &str| {
        sandbox.run_with(llc, &format!("sdwa.ll --pass all {NO_FAULTS}")).exits(1);
        sandbox.rows(&["pass", "instance", "verdict"])
    };
    let respelling =
        format!("{{ '{}' \"$@\" 2>&1 >&3 | sed 's/ = COPY / = COPY2 /' >&2; }} 3>&1", llc());
    assert_eq!(run(&sandbox.script("respelling", &respelling)), run(&llc()));
}

#[test]
fn a_large_program_is_printed_in_pieces() {
    const FUNCTIONS: u32 = 750;
    let sandbox = sandbox();
    let functions: String = (0..FUNCTIONS).map(|at| xor(&format!("f{at}"), 100 + at)).collect();
    let caller = "define i32 @caller() {\n  %r = call i32 @f0(i32 1)\n  ret i32 %r\n}\n";
    sandbox.write("a.ll", [RUN_LINE, &functions, caller].concat());
    sandbox.run_with(&logging(&sandbox, &llc()), "a.ll --pass si-i1-copies").exits(0);
    assert_eq!(sandbox.results("out").len(), FUNCTIONS as usize + 1);
    let pieces = starts_with(&sandbox, "-start-before");
    assert!(pieces > 1 && starts_with(&sandbox, "-stop-before") == pieces + 2, "{pieces}");
}

#[test]
fn a_verifier_error_is_blamed_on_its_pass_and_hides_no_other_function() {
    let sandbox = sandbox();
    for pass in ["all", "si-shrink-instructions"] {
        sandbox.run(&format!("dpp.ll --pass {pass} {NO_FAULTS}")).exits(1).says("llc's verifier");
        assert_eq!(convictions(&sandbox), ["shift gcn-dpp-combine 0 invalid"]);
    }
    let rows = sandbox.rows(&["function", "pass"]);
    assert_eq!(rows[1..], ["before si-shrink-instructions", "after si-shrink-instructions"]);
}

/// An llc that does `deed` where machine-sink would start on `@victim`.
fn failing_in_machine_sink(sandbox: &Sandbox, deed: &str) -> String {
    let body = format!(
        r#"in=$(mktemp -p .) log=$(mktemp -p .); cat > $in
        case "$*" in *-stop-before=phi-node*|*-stop-before=peephole-opt*) grep -q 4242 $in ;;
          *) false ;; esac || exec '{0}' "$@" < $in
        '{0}' "$@" < $in > /dev/null 2> $log
        sed '/(machine-sink) on victim/,$d' $log >&2
        {deed}"#,
        llc()
    );
    sandbox.script("failing", &body)
}

#[test]
fn a_crash_and_a_hang_are_blamed_on_their_pass_and_hide_no_other_function() {
    let sandbox = sandbox();
    let functions = [xor("before", 1000), xor("victim", 4242), xor("after", 2000)];
    sandbox.write("a.ll", RUN_LINE.to_owned() + &functions.concat());
    for (deed, verdict) in [("kill -SEGV $$", "crash"), ("sleep 1000", "timeout")] {
        let llc = failing_in_machine_sink(&sandbox, deed);
        sandbox.run_with(&llc, "a.ll --pass all --timeout 2").exits(1);
        assert_eq!(convictions(&sandbox), [format!("victim machine-sink 0 {verdict}")]);
        let rows = sandbox.rows(&["function", "pass", "verdict"]);
        for function in ["before", "after"] {
            assert!(
                rows.contains(&format!("{function} si-shrink-instructions equivalent")),
                "{rows:?}"
            );
        }
    }
}

#[test]
fn an_error_in_the_first_verification_is_blamed_on_the_pass_that_brought_it() {
    let sandbox = sandbox();
    sandbox.write("a.ll", RUN_LINE.to_owned() + &xor("f", 1000));
    let late = "*=early-tailduplication*|*=finalize-isel*";
    let all = format!("{late}|*=si-i1-copies*|*=si-fix-sgpr-copies*");
    for (broken_stops, culprit) in [(late, "si-i1-copies"), (&all, "amdgpu-isel")] {
        let body = format!(
            r#"case "$*" in
            *-verify-machineinstrs*-print-changed*)
              '{0}' "$@" 2>&1 > /dev/null | sed '/(early-tailduplication) on/,$d' >&2
              printf '%s\n' '*** Bad machine code: Reading virtual register without a def ***' \
                '- function: f' '- instruction: %1 = V_XOR_B32_e64 %99' \
                "2. Running pass 'Verify generated machine code' on function '@f'" >&2
              exit 1 ;;
            {broken_stops}) '{0}' "$@" | sed -E 's/(V_XOR_B32_e64) %[0-9]+/\1 %99:vgpr_32/' ;;
            *) exec '{0}' "$@" ;;
            esac"#,
            llc()
        );
        sandbox.run_with(&sandbox.script("broken", &body), "a.ll --pass all").exits(1);
        assert_eq!(convictions(&sandbox), [format!("f {culprit} 0 invalid")]);
    }
}

#[test]
fn what_cannot_be_selected_is_rejected_in_the_name_of_the_selector() {
    let sandbox = sandbox();
    let ir = "define double @f(double %a) {\n %r = call double @llvm.amdgcn.sin(double %a)\n ret double %r\n}";
    sandbox.write("a.ll", RUN_LINE.to_owned() + ir);
    sandbox.run("a.ll --pass all").exits(1).says("llc cannot lower the IR");
    assert_eq!(sandbox.rows(&["pass", "verdict"]), ["amdgpu-isel rejected"]);
}

#[test]
fn global_isel_is_judged_from_its_output_on_and_says_so() {
    let sandbox = sandbox();
    sandbox.write("a.ll", RUN_LINE.replace("%s", "-global-isel %s") + &xor("f", 1000));
    sandbox.run("a.ll --pass all").exits(0).says("GlobalISel's generic passes are not checked");
    assert!(
        sandbox.rows(&["pass", "verdict"]).contains(&"si-shrink-instructions equivalent".into())
    );
}
