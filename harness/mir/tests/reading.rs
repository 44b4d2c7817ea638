//! What the model holds after reading.

use difftest_amdgpu::{Generation, PhysReg};
use difftest_mir::{
    Function, Module, Operand, ReadOptions, Reading, Style, print_function, print_inst,
};

use crate::{SAMPLES, read, read_all, with_body};

fn instructions(function: &Function) -> Vec<String> {
    function.all_insts().map(|inst| print_inst(function, inst)).collect()
}

fn with_ir(attributes: &str, header: &str) -> String {
    format!(
        "--- |\n  define void @f() #0 {{ ret void }}\n  attributes #0 = {{ {attributes} }}\n---\nname: f\n{header}"
    )
}

#[test]
fn attributes_choose_the_gpu_and_flags_have_the_last_word_on_features() {
    let source = with_ir(
        r#"noinline optnone "target-cpu"="gfx1010" "target-features"="+wavefrontsize64""#,
        "",
    );
    let function = read(&source);
    assert_eq!(function.subtarget.generation(), Generation::Gfx10);
    assert!(function.properties.optnone && !function.subtarget.is_wave32());

    let options =
        ReadOptions { features: "-wavefrontsize64,+wavefrontsize32", ..Default::default() };
    let module = Module::parse(&source).unwrap();
    assert!(module.function("f").unwrap().parse(&options).unwrap().subtarget.is_wave32());
}

#[test]
fn the_document_and_not_the_ir_sets_the_floating_point_mode() {
    let attributes = r#""no-signed-zeros-fp-math"="true" "amdgpu-ieee"="false""#;
    let properties = read(&with_ir(attributes, "")).properties;
    assert!(properties.mode.ieee && !properties.no_signed_zeros);

    let header = "machineFunctionInfo:\n  noSignedZerosFPMath: true\n  scratchRSrcReg: $sgpr4_sgpr5_sgpr6_sgpr7\n  mode: { ieee: false }\n";
    let properties = read(&with_ir("nounwind", header)).properties;
    assert!(!properties.mode.ieee && properties.mode.dx10_clamp && properties.no_signed_zeros);
    assert_eq!(Some(properties.scratch_resource), PhysReg::from_name("sgpr4_sgpr5_sgpr6_sgpr7"));
}

#[test]
fn ssa_needs_one_whole_definition_of_each_register() {
    let once = with_body("%0:sreg_64 = IMPLICIT_DEF");
    assert!(read(&once).is_ssa());
    assert!(!read(&format!("isSSA: false\n{once}")).is_ssa());
    assert!(!read(&with_body("%0:sreg_64 = IMPLICIT_DEF\n%0 = IMPLICIT_DEF")).is_ssa());
    assert!(!read(&with_body("undef %0.sub0:sreg_64 = IMPLICIT_DEF")).is_ssa());
}

#[test]
fn uses_are_in_the_order_of_the_text_and_know_their_line() {
    let body = "S_NOP 0, implicit %0\n\n%0:sreg_32 = S_MOV_B32 0\nDBG_VALUE %0, _\n; note\nS_NOP 1, implicit %0, implicit %0";
    let function = read(&format!("# two lines, then a marker\n\n---\n{}", with_body(body)));
    let reg = function.vregs().next().unwrap();
    let uses: Vec<_> =
        function.uses(reg).map(|slot| (function[slot.inst].line, slot.index)).collect();
    assert_eq!(uses, [(7, 1), (12, 1), (12, 2)]);
    assert_eq!(function.debug_uses(reg).count(), 1);
}

#[test]
fn reading_as_printed_restores_nothing() {
    let source = with_body("%0:vreg_64 = V_MQSAD_PK_U16_U8_e64 0, 0, 0, 0, implicit $exec");
    assert!(instructions(&read(&source))[0].starts_with("early-clobber %0"));

    let faulty = [
        "%0:vreg_64 = V_MQSAD_PK_U16_U8_e64 0, 0, 0, 0",
        "killed %1:vs_32 = COPY dead %0",
        "S_CBRANCH_VCCZ %bb.0, implicit $vcc",
        "S_NOP @unseen, debug-location <0x55aa> :: (load (s32) from %ir.unseen, !tbaa !9)",
    ];
    let source = format!("isSSA: true\n{}", with_body(&faulty.join("\n")));
    assert_eq!(instructions(&read_all(&source, "gfx1010", Reading::AsPrinted).unwrap()[0]), faulty);
}

#[test]
fn keys_of_other_releases_are_read() {
    let old = "name: f\nhasEHCatchret: false\nframeInfo:\n  savePoint: '%bb.0'\n  restorePoint: ''\nbody: |\n  bb.0:\n";
    assert!(
        print_function(&read(old), Style::Minimal)
            .contains("savePoint:\n    - point: '%bb.0'\nbody")
    );
    let newer =
        "name: f\nnewKey: { a: [ 1 ] }\nregisters: [{ id: 0, class: sreg_32, newKey: 1 }]\n";
    assert_eq!(read_all(newer, "", Reading::AnyRelease).unwrap()[0].vregs().len(), 1);
}

#[test]
fn wave32_prints_vcc_lo_unless_llc_is_to_read_it() {
    for vcc in ["$vcc", "$vcc_lo"] {
        let source = with_body(&format!("S_CBRANCH_VCCZ %bb.0, implicit {vcc}"));
        let function = read_all(&source, "gfx1010", Reading::LikeLlc).unwrap().remove(0);
        assert!(print_function(&function, Style::Full).contains("implicit $vcc_lo\n"));
        assert!(print_function(&function, Style::Readable).contains("implicit $vcc\n"));
    }
}

#[test]
fn stack_objects_go_by_frame_index() {
    let mut function =
        read("name: f\nfixedStack: [{ id: 5, size: 4 }, { id: 2, size: 8, offset: 16 }]\n");
    assert_eq!(function.stack_object(-2).map(|object| (object.size, object.offset)), Some((8, 16)));
    assert_eq!(function.stack_object(0), None);
    assert_eq!(function.add_stack_object(12, 4), Operand::FrameIndex(0));
    assert!(
        print_function(&function, Style::Minimal)
            .contains("stack:\n  - { id: 0, size: 12, alignment: 4 }\n")
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let printed = |source: &str| {
        let functions = read_all(source, "gfx908", Reading::LikeLlc).unwrap();
        let ir = Module::parse(source).unwrap().print_ir(&ReadOptions::default());
        (
            ir,
            functions
                .iter()
                .map(|function| print_function(function, Style::Full))
                .collect::<Vec<_>>(),
        )
    };
    for clean in SAMPLES {
        for saved in [
            clean.replace('\n', "\r\n"),
            clean.replace('\n', " \t\n"),
            format!("\u{feff}{clean}"),
            format!("# 注釈\n{clean}# конец"),
            clean.trim_end().to_owned(),
            clean.trim_end_matches(['.', '\n']).to_owned(),
        ] {
            assert_eq!(printed(&saved), printed(clean));
        }
    }
}
