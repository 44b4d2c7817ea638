//! `difftest fold` reads and prints as llc does, and takes llc's flags.

use std::fs::{self, File};

use regex::Regex;

use crate::support::{Ran, Sandbox, folding_function, function, llc, may_use, repository};

const SAMPLES: [&str; 2] = ["typed-by-hand.mir", "embedded-ir.mir"];
const NO_PASS: [&str; 3] = ["-mtriple=amdgcn", "-run-pass=none", "-o=-"];

fn sample(name: &str) -> String {
    fs::read_to_string(repository(&format!("harness/mir/tests/samples/{name}"))).unwrap()
}

fn by_llc(llc: &str, flags: &[&str], mir: &str) -> String {
    duct::cmd(llc, [&NO_PASS, flags, &["-x=mir"]].concat()).stdin_bytes(mir).read().unwrap()
}

fn by_us(flags: &[&str], mir: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("in.mir", mir);
    sandbox.difftest([&["fold", "in.mir"], &NO_PASS[..], flags].concat()).exits(0).stdout
}

/// The functions' documents. Metadata is numbered by the IR, which we do not reprint.
fn functions(mir: &str) -> String {
    let functions = mir.split_once("\n...\n").unwrap().1.trim_end();
    Regex::new(r"!\d+").unwrap().replace_all(functions, "!N").into_owned()
}

#[track_caller]
fn assert_same(ours: &str, theirs: &str) {
    let (ours, theirs) = (functions(ours), functions(theirs));
    assert!(ours == theirs, "{}", similar::TextDiff::from_lines(&theirs, &ours).unified_diff());
}

#[test]
fn prints_what_llc_prints() {
    for mir in SAMPLES.map(sample) {
        for gpu in ["-mcpu=gfx908", "-mcpu=gfx900"] {
            assert_same(&by_us(&[gpu], &mir), &by_llc(&llc(), &[gpu], &mir));
        }
    }
}

#[test]
fn fills_in_what_the_gpu_and_the_calling_convention_imply() {
    let conventions = [
        "",
        "amdgpu_gfx",
        "amdgpu_kernel",
        "amdgpu_ps",
        "amdgpu_hs",
        "amdgpu_cs",
        "amdgpu_cs_chain",
    ];
    let attributes = [
        ("", 0),
        (r#""amdgpu-flat-work-group-size"="513,700" "amdgpu-num-vgpr"="30""#, 0),
        (
            r#""amdgpu-flat-work-group-size"="1,256" "amdgpu-waves-per-eu"="2,3" "amdgpu-num-vgpr"="9""#,
            9000,
        ),
        (r#""amdgpu-flat-work-group-size"="65,1024" "target-features"="+cumode""#, 40000),
    ];
    let (mut ir, mut documents) = (String::from("--- |\n"), String::new());
    for gpu in ["tahiti", "gfx803", "gfx908", "gfx90a", "gfx950", "gfx1010", "gfx1100", "gfx1250"] {
        for convention in conventions {
            for (attributes, lds) in attributes {
                let name = format!("f{}", ir.len());
                ir += &format!(
                    "  define {convention} void @{name}() \"target-cpu\"=\"{gpu}\" {attributes} {{ ret void }}\n"
                );
                documents +=
                    &format!("---\nname: {name}\nmachineFunctionInfo: {{ ldsSize: {lds} }}\n...\n");
            }
        }
    }
    let mir = format!("{ir}...\n{documents}");
    assert_same(&by_us(&[], &mir), &by_llc(&llc(), &[], &mir));
}

#[test]
fn llc_reads_the_same_functions_from_our_output() {
    let gpu = ["-mcpu=gfx908"];
    for mir in SAMPLES.map(sample) {
        // Reading reverses the fixed objects, so both sides go through it twice.
        let theirs = by_llc(&llc(), &gpu, &(by_llc(&llc(), &gpu, &mir) + "\n"));
        assert_same(&by_llc(&llc(), &gpu, &by_us(&gpu, &mir)), &theirs);
        let minimal = by_us(&["-mcpu=gfx908", "-simplify-mir"], &mir);
        assert!(!minimal.contains("frameInfo") && !minimal.contains("occupancy"), "{minimal}");
        assert_same(&by_us(&gpu, &minimal), &by_llc(&llc(), &gpu, &minimal));
    }
}

#[test]
fn reads_what_older_releases_print() {
    let (gpu, mir) = (["-mcpu=gfx900"], folding_function("f", 7));
    let body =
        |mir: String| mir.split_once("body:").unwrap().1.trim_end_matches(['.', '\n']).to_owned();
    let releases = ["17.0.6", "18.1.8", "19.1.0", "20.1.8", "21.1.8"];
    for release in releases.into_iter().filter(|it| may_use(it)) {
        let old_llc = Sandbox::new().difftest(["fetch", release]).exits(0).stdout;
        let printed = by_llc(old_llc.trim(), &gpu, &mir);
        assert_eq!(body(by_us(&gpu, &printed)), body(printed), "{release}");
    }
}

#[test]
fn takes_flags_in_every_spelling_and_standard_input() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("in.mir", function("f", "S_CBRANCH_VCCZ %bb.0, implicit undef $vcc"));
    for (flags, vcc) in [
        ("-mcpu=gfx1010 in.mir", "$vcc_lo\n"),
        ("--mcpu gfx1010 -march=amdgcn -passes=si-fold-operands -O2 -x mir - --o -", "$vcc_lo\n"),
        ("-mcpu gfx1010 -mattr -xnack --mattr=+wavefrontsize64 -verify-machineinstrs", "$vcc\n"),
        (
            "in.mir -mtriple amdgcn-- -run-pass none,si-fold-operands -verify-machineinstrs=0",
            "$vcc\n",
        ),
    ] {
        let mut command = sandbox.command();
        command.arg("fold").args(flags.split(' ')).stdin(File::open(&path).unwrap());
        assert_eq!(Ran::of(&mut command).exits(0).says(vcc).stderr, "");
    }
}

#[test]
fn runs_the_pass_unless_told_not_to() {
    let sandbox = Sandbox::new();
    sandbox.write("in.mir", folding_function("f", 7));
    sandbox.difftest(["fold", "in.mir", "-o", "out.mir"]).exits(0);
    assert!(sandbox.read("out.mir").contains("V_XOR_B32_e64 7, %0"));
    sandbox.difftest(["fold", "in.mir", "-run-pass=none"]).exits(0).says("V_XOR_B32_e64 %1, %0");

    sandbox.write("twice.mir", function("g", "%0:sreg_32 = S_MOV_B32 0\n%0 = S_MOV_B32 1"));
    sandbox.difftest(["fold", "twice.mir"]).exits(2).says("'g' is not in SSA form");
    sandbox.difftest(["fold", "twice.mir", "-run-pass=none"]).exits(0);
}

#[test]
fn warns_of_unknown_names_and_refuses_what_it_cannot_do() {
    let sandbox = Sandbox::new();
    sandbox.write("in.mir", function("f", "S_ENDPGM 0"));
    let fold = |flag: &str| sandbox.difftest(["fold", "in.mir", flag]);
    fold("-mcpu=gfx9999").exits(0).says("no GPU 'gfx9999'");
    fold("-mattr=+nonsense").exits(0).says("no feature 'nonsense'");
    assert_eq!(fold("-filetype=null").exits(0).stdout, "");
    fold("-run-pass=machine-cse").exits(2).says("si-fold-operands");
    fold("-mtriple=r600").exits(2).says("only on amdgcn");
    fold("-global-isel").exits(2).says("global-isel");
    sandbox.difftest(["fold", "missing.mir"]).exits(2).says("cannot read missing.mir");
}

#[test]
fn an_error_shows_its_place_and_leaves_the_output_file_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("in.mir", function("f", "S_ENDPGM 0") + &function("g", "$m0 = S_MOVE 1"));
    sandbox.write("out.mir", "earlier");
    let ran = sandbox.difftest(["fold", "in.mir", "-o", "out.mir"]).exits(2);
    ran.says("unknown opcode 'S_MOVE'")
        .says("in.mir:13:11")
        .says("$m0 = S_MOVE 1\n")
        .says("      ^^^^^^\n");
    assert_eq!(sandbox.read("out.mir"), "earlier");
}
