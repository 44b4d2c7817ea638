//! LLVM 23: its spellings, its folds and its GPUs.

use crate::support::{Sandbox, fixture, function, llc_23};

#[test]
fn the_bundled_cases_have_nothing_unexpected() {
    let Some(llc) = llc_23() else { return };
    let sandbox = Sandbox::new();
    sandbox.run_with(&llc, "--strict").exits(0);
    let known = sandbox.rows(&["known"]);
    assert!(known.iter().any(|it| it == "add-zero-loses-undef"));
    assert!(!known.iter().any(|it| it == "or-minus-one-keeps-wrong-operand"));
}

#[test]
fn fold_prints_what_llc_23_prints_only_when_asked() {
    let Some(llc) = llc_23() else { return };
    let functions = |mir: String| mir.split_once("\n...\n").unwrap().1.trim_end().to_owned();
    let case = fixture("llvm-23.mir");
    for triple in
        ["amdgpu8.03", "amdgpu9.00", "amdgpu10.30", "amdgpu11.70", "amdgpu13.10", "amdgcn"]
    {
        let flags = [&format!("-mtriple={triple}"), "-run-pass=si-fold-operands", &case, "-o", "-"];
        let ours = Sandbox::new().difftest([&["fold", "--llvm", "23"], &flags[..]].concat());
        let (ours, theirs) =
            (functions(ours.exits(0).stdout), functions(duct::cmd(&llc, flags).read().unwrap()));
        assert!(ours == theirs, "{}", similar::TextDiff::from_lines(&theirs, &ours).unified_diff());
    }
    let add = crate::support::repository("cases/regressions/add-zero-loses-undef.mir");
    let fold = |flags: &[&str]| {
        Sandbox::new().difftest([&["fold", &add, "-mtriple=amdgcn", "-o=-"], flags].concat())
    };
    assert!(fold(&[]).exits(0).stdout.contains("S_ADD_U32"));
    assert!(!fold(&["--llvm", "23"]).exits(0).stdout.contains("S_ADD_U32"));
}

#[test]
fn what_it_lowers_is_all_judged() {
    let Some(llc) = llc_23() else { return };
    let sandbox = Sandbox::new();
    for gpu in ["gfx900", "gfx1030", "gfx1100", "gfx1170"] {
        sandbox
            .run_with(&llc, &format!("{} -mcpu={gpu}", fixture("programs/respelled.ll")))
            .exits(0);
        assert_eq!(sandbox.rows(&["verdict", "unknown"]), ["match"; 8], "{gpu}");
    }
}

#[test]
fn the_types_that_global_isel_leaves_are_read() {
    let Some(llc) = llc_23() else { return };
    let sandbox = Sandbox::new();
    let store = "define void @f(ptr addrspace(3) %p, i8 %x) {\n  store atomic i8 %x, ptr addrspace(3) %p monotonic, align 1\n  ret void\n}";
    sandbox.write(
        "a.ll",
        format!("; RUN: llc -global-isel -new-reg-bank-select -mtriple=amdgpu9.00\n{store}"),
    );
    sandbox.run_with(&llc, "a.ll").exits(0).says("-new-reg-bank-select");
    assert!(sandbox.results("out")[0]["texts"]["input"].to_string().contains("(i8)"));
}

#[test]
fn a_pair_of_doubles_takes_an_sgpr_only_for_its_low_half() {
    let Some(llc) = llc_23() else { return };
    let add = |name, modifiers| {
        let body = format!(
            "%0:sgpr_128 = IMPLICIT_DEF\n%1:vreg_128_align2 = COPY %0
             %2:vreg_128_align2 = V_PK_ADD_F64 {modifiers}, %1, 8, %1, 0, 0, 0, implicit $mode, implicit $exec
             S_ENDPGM 0, implicit %2"
        );
        function(name, &body)
    };
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", add("low", 0) + &add("both", 8));
    sandbox.run_with(&llc, "a.mir -mcpu=gfx1251").exits(0);
    assert_eq!(sandbox.verdicts(), ["low match", "both match"]);
}

#[test]
fn generated_functions_match_on_its_new_gpus() {
    let Some(llc) = llc_23() else { return };
    for gpu in ["-mcpu=gfx1170", "-mtriple=amdgpu13.10"] {
        let args = ["fuzz", "--llc", &llc, "--seed=1", "--count=200", "--strict", gpu];
        Sandbox::new().difftest(args).exits(0).says("Judged 200 functions");
    }
}

#[test]
fn fields_that_follow_from_the_ir_are_those_of_llc_23() {
    let Some(llc) = llc_23() else { return };
    let ir = r#"--- |
  define void @framed() "frame-pointer"="non-leaf" { ret void }
  define amdgpu_cs_chain void @chained() { ret void }
...
"#;
    let functions = ["framed", "chained"].map(|name| function(name, "S_ENDPGM 0")).concat();
    let sandbox = Sandbox::new();
    sandbox.write("a.mir", ir.to_owned() + &functions);
    for gpu in ["gfx1030", "gfx1200"] {
        sandbox.run_with(&llc, &format!("a.mir -mcpu={gpu}")).exits(0);
        assert_eq!(sandbox.rows(&["verdict"]), ["match"; 2]);
    }
}
