//! Bad input gets an error that says what and where.

use difftest_mir::{ErrorKind, Module, ReadOptions, Reading};

use crate::{read_all, with_body};

#[track_caller]
fn refuses(source: &str, kind: ErrorKind, underlined: &str, message: &str) {
    let error = read_all(source, "gfx900", Reading::LikeLlc).expect_err(source);
    assert_eq!((error.kind, &source[error.span.clone()]), (kind, underlined), "{error}");
    assert!(error.message.contains(message), "{error}");
}

#[test]
fn a_name_newer_than_the_tables_is_not_a_syntax_error() {
    for (instruction, name, what) in [
        ("V_NEW_B32_e64 0", "V_NEW_B32_e64", "opcode"),
        ("brandnew S_NOP 0", "brandnew", "instruction flag"),
        ("$newreg = S_MOV_B32 0", "newreg", "register"),
        ("%0:vreg_4096 = IMPLICIT_DEF", "vreg_4096", "register class"),
        ("undef %0.sub99:vreg_64 = IMPLICIT_DEF", "sub99", "subregister index"),
        ("S_ENDPGM 0, csr_new", "csr_new", "operand"),
        ("S_NOP target-flags(amdgpu-new) &s", "amdgpu-new", "target flag"),
        ("S_NOP 0 :: (\"amdgpu-new\" load (s32))", "amdgpu-new", "memory operand flag"),
        ("G_INTRINSIC intrinsic(@llvm.amdgcn.new)", "llvm.amdgcn.new", "intrinsic"),
    ] {
        refuses(&with_body(instruction), ErrorKind::UnknownName, name, what);
    }
    refuses("name: f\nnewKey: 1\n", ErrorKind::UnknownName, "newKey", "key");
}

#[test]
fn a_bad_instruction_is_underlined() {
    for (instruction, underlined, message) in [
        ("S_NOP 0 1", "1", "expected ','"),
        ("S_NOP 0x10", "0x10", "hexadecimal"),
        ("S_NOP 18446744073709551616", "18446744073709551616", "out of range"),
        ("S_NOP é", "é", "expected an operand"),
        ("S_NOP &\"open", "\"open", "not closed"),
        ("S_BRANCH %bb.4", "%bb.4", "not defined"),
        ("S_BRANCH %bb.0.other", "%bb.0.other", "is not 'other'"),
        ("S_NOP %stack.0", "%stack.0", "not defined"),
        ("S_NOP @g", "g", "no global"),
        ("S_NOP 0, debug-location !3", "!3", "not defined"),
        ("S_NOP 0 :: (load (s32) from %ir.p)", "p", "no value"),
        ("S_NOP 0 :: (load (s32), align 3)", "3", "power of two"),
        ("S_NOP implicit %1", "%1", "never given a class"),
        ("killed $m0 = COPY $sgpr0", "killed $m0", "'dead'"),
        ("$m0 = COPY dead $sgpr0", "dead $sgpr0", "'killed'"),
        ("$m0 = COPY $vcc.sub0", "sub0", "only a virtual register"),
        ("%0:vgpr_32 = COPY %0:sreg_32", "sreg_32", "already has the class 'vgpr_32'"),
        ("%0:vs_32 = IMPLICIT_DEF", "vs_32", "no virtual register may"),
        ("%0:_ = G_IMPLICIT_DEF", "%0:_", "needs a type"),
        ("%0:_(s32) = G_FCONSTANT float 0.1", "0.1", "exactly"),
        ("$vgpr0 = V_MOV_B32_e32 0", "$vgpr0 = V_MOV_B32_e32 0", "'implicit $exec'"),
        ("S_NOP $m0(tied-def 9)", "S_NOP $m0(tied-def 9)", "does not name a definition"),
        ("BUNDLE {", "{", "not closed"),
        ("}", "}", "closes no bundle"),
        ("bb.0:", "bb.0", "defined twice"),
        ("S_NOP 0\nliveins: $m0", "liveins", "come first"),
    ] {
        refuses(&with_body(instruction), ErrorKind::Syntax, underlined, message);
    }
}

#[test]
fn a_bad_document_is_underlined() {
    for (source, underlined, message) in [
        ("alignment: 1\n", "alignment: 1", "missing the key 'name'"),
        ("name: f\nname: g\n", "name", "twice"),
        ("name: f\n  selected: true\n", "selected: true", "indented"),
        ("name: f\nselected: maybe\n", "maybe", "'true' or 'false'"),
        ("name: f\nstack: [ { id: 0, size: 4 }\n", "[", "never closed"),
        ("name: f\nstack:\n- { id: 0 }\n", "{ id: 0 }", "missing the key 'size'"),
        ("name: f\nmachineFunctionInfo: { frameOffsetReg: $vgpr0 }\n", "$vgpr0", "SGPRs"),
        ("name: f\nmachineFunctionInfo: { scavengeFI: '%stack.0' }\n", "%stack.0", "no such"),
        ("name: f\nnoVRegs: true\nregisters: [{ id: 0, class: sreg_32 }]\n", "true", "contradicts"),
        ("name: f\nbody: |\n  S_NOP 0\n", "S_NOP", "label"),
        ("name: f\n---\nname: f\n", "f", "defined twice"),
        (
            "--- |\n  define void @g() { ret void }\n---\nname: f\n",
            "f",
            "not defined in the embedded IR",
        ),
        ("--- |\n  define void @g() {\n", "define", "ends in the middle"),
    ] {
        refuses(source, ErrorKind::Syntax, underlined, message);
    }
}

#[test]
fn lines_and_columns_count_from_one_in_characters() {
    let source = format!("# é\n---\n{}", with_body("S_NOP &\"é\", ?"));
    let error = read_all(&source, "", Reading::LikeLlc).unwrap_err();
    assert_eq!(error.to_string(), "6:17: expected an operand");
}

#[test]
fn one_bad_function_leaves_its_neighbours() {
    let source = "name: a\n---\nname: b\nstack: [\n---\n{\n---\nname: d\n";
    let module = Module::parse(source).unwrap();
    let outcomes: Vec<_> = module
        .functions()
        .map(|text| (text.name(), text.parse(&ReadOptions::default()).is_ok()))
        .collect();
    assert_eq!(outcomes, [("a", true), ("b", false), ("", false), ("d", true)]);
}

#[test]
fn nesting_is_limited() {
    let location = format!("S_NOP 0, debug-location {}", "!DILocation(inlinedAt: ".repeat(100_000));
    let flow = format!("name: f\nstack: {}", "[".repeat(100_000));
    let dashes = format!("name: f\nstack:\n{}", "- ".repeat(100_000));
    for source in [with_body(&location), flow, dashes] {
        assert_eq!(read_all(&source, "", Reading::LikeLlc).unwrap_err().kind, ErrorKind::Limit);
    }
}
