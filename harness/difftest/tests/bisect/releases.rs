use super::{OMOD, bisect, regression};
use crate::support::{RUN_LINE, Ran, Sandbox, clang, fixture, folding_function, llc, may_use};

fn run(case: &str, good: &str, bad: &str) -> Ran {
    Ran::of(&mut bisect(&Sandbox::new(), case, good, bad))
}

#[test]
fn names_the_release_that_fixed_a_fault() {
    if !may_use("22.1.0") {
        return;
    }
    run(&regression(OMOD), "19.1.0", "22.1.0").exits(0).names("20.1.0").says("is fixed in");
}

#[test]
fn follows_a_fault_that_only_our_verifier_sees() {
    if !may_use("22.1.0") {
        return;
    }
    let case = regression("mfma-imm-missing-early-clobber.mir");
    run(&case, "19.1.0", "22.1.0").exits(0).names("22.1.0").says("early-clobber");
}

#[test]
fn names_the_release_that_brought_a_miscompile() {
    if !may_use("18.1.8") {
        return;
    }
    let case = regression("clamp-through-copy-other-user.mir");
    run(&case, "18.1.8", &llc()).exits(0).names("21.1.0").says("miscompile result");
}

#[test]
fn the_issue_text_reproduces_the_fault() {
    let sandbox = Sandbox::new();
    let text = run(&regression(OMOD), "19.1.0", "20.1.0").exits(0).stdout;
    let blocks: Vec<&str> = text.split("```").skip(1).step_by(2).collect();
    sandbox.write("input.mir", blocks[1].strip_prefix("yaml\n").unwrap());
    let arguments = shlex::split(blocks[0].strip_prefix("sh\nllc ").unwrap()).unwrap();
    let with = |release| {
        let llc = sandbox.difftest(["fetch", release]).exits(0).stdout;
        Ran::of(
            std::process::Command::new(llc.trim()).args(&arguments).current_dir(sandbox.path("")),
        )
    };
    with("19.1.0").says("Bad machine code");
    let after = with("20.1.0").exits(0).stdout;
    assert!(after.contains(blocks.last().unwrap().trim()), "{text}");
    assert!(blocks[2].contains("killed") && !blocks.last().unwrap().contains("killed"), "{text}");
}

#[test]
fn follows_the_function_that_changed_unless_told_another() {
    let sandbox = Sandbox::new();
    let omod = std::fs::read_to_string(regression(OMOD)).unwrap();
    sandbox.write("two.mir", folding_function("steady", 7) + &omod);
    let run = |more: &[&str]| Ran::of(bisect(&sandbox, "two.mir", "19.1.0", "20.1.0").args(more));
    run(&[]).exits(0).says("following the finding in omod_kill_flag_in_loop");
    run(&["--function", "steady"]).exits(2).says("the two ends do not differ");
    run(&["--function", "absent"]).exits(2).says("no function \"absent\"").says("steady");
}

#[test]
fn says_when_the_change_in_a_program_is_not_in_this_pass() {
    if !may_use("22.1.0") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("add.ll", "define i32 @f(i32 %x) {\n  %y = xor i32 %x, 7\n  ret i32 %y\n}\n");
    let ran = Ran::of(bisect(&sandbox, "add.ll", "19.1.0", "22.1.0").arg("-mcpu=gfx900"));
    ran.exits(2).says("the change is not in this pass");
}

#[test]
fn refuses_ends_that_cannot_be_bisected() {
    if !may_use("22.1.0") {
        return;
    }
    run(&regression(OMOD), "22.1.0", "19.1.0").exits(2).says("swap them");
    run(&regression(OMOD), "20.1.0", "22.1.0").exits(2).says("the two ends do not differ");
    run(&regression(OMOD), "19.1.0", "main").exits(2).says("add --git");
    run("absent.mir", "19.1.0", "22.1.0").exits(2).says("absent.mir");

    let sandbox = Sandbox::new();
    let case = RUN_LINE.replace("gfx900", "gfx1250") + &folding_function("f", 7);
    sandbox.write("new-gpu.mir", case);
    let ran = Ran::of(&mut bisect(&sandbox, "new-gpu.mir", "17.0.6", "22.1.0"));
    ran.exits(2).says("the older end tells nothing").says("gfx1250");
}

#[test]
fn takes_the_ir_that_a_newer_clang_writes() {
    if !may_use("22.1.0") {
        return;
    }
    let Some(clang) = clang(22) else { return };
    let sandbox = Sandbox::new();
    let source = fixture("programs/private-array.cl");
    let flags =
        "--target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -O2 -g -S -emit-llvm -o kernel.ll";
    duct::cmd(clang, flags.split(' ').chain([&*source])).dir(sandbox.path("")).run().unwrap();
    for case in ["kernel.ll", &source] {
        Ran::of(&mut bisect(&sandbox, case, "21.1.8", &llc())).exits(0).names("22.1.0");
    }
}
