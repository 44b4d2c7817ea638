//! Each case is two functions, `<<sound|faulty>>`. The first has no fault and the second has one.

use difftest_check::{Rule, verify};
use difftest_mir::RegFlags;

use crate::support::{alternatives, function};

const VALUES: &str = "
    %s:sreg_32 = IMPLICIT_DEF
    %t:sreg_32 = IMPLICIT_DEF
    %ss:sreg_64_xexec = IMPLICIT_DEF
    %v:vgpr_32 = IMPLICIT_DEF
    %vv:vreg_64_align2 = IMPLICIT_DEF
";

fn faults(gpu: &str, body: &str) -> Vec<Rule> {
    verify(&function(gpu, &format!("{VALUES}{body}"))).iter().map(|fault| fault.rule).collect()
}

macro_rules! cases {
    ($($name:ident: $rule:ident, $gpu:literal, $body:literal;)*) => {
        const COVERED: &[Rule] = &[$(Rule::$rule),*];
        $(#[test]
        fn $name() {
            let [sound, faulty] = alternatives($body);
            assert_eq!(faults($gpu, &sound), []);
            assert_eq!(faults($gpu, &faulty), [Rule::$rule]);
        })*
    };
}

cases! {
    defined_twice: SingleDefinition, "gfx900", "<<%0|%s>>:sreg_32 = S_MOV_B32 1";
    defined_in_part: SingleDefinition, "gfx900", "<<%0|undef %0.sub0>>:sreg_64 = IMPLICIT_DEF";
    never_defined: Undefined, "gfx900", "S_ENDPGM 0, implicit <<undef |>>%0:sreg_32";
    read_by_its_definition: Dominance, "gfx900", "%0:sreg_32 = COPY <<%s|%0>>";
    defined_on_one_path: Dominance, "gfx900", "
        S_CBRANCH_SCC1 %bb.2, implicit undef $scc
        bb.1:
        %0:sreg_32 = S_MOV_B32 1
        bb.2:
        %1:sreg_32 = PHI <<%s|%0>>, %bb.0, %0, %bb.1";

    read_after_kill: KillFlag, "gfx900", "
        S_NOP 0, implicit <<|killed >>%s
        S_NOP 0, implicit killed %s, implicit %s";
    kill_of_one_half_ends_both: KillFlag, "gfx900", "
        S_NOP 0, implicit <<|killed >>%ss.sub0
        S_NOP 0, implicit %ss.sub1";
    killed_in_a_loop: KillFlag, "gfx900", "
        bb.1:
        %0:sreg_32 = COPY %s
        S_NOP 0, implicit killed <<%0|%s>>
        S_CBRANCH_SCC1 %bb.1, implicit undef $scc
        bb.2:";
    killed_before_a_phi: KillFlag, "gfx900", "
        S_NOP 0, implicit killed <<%t|%s>>
        bb.1:
        %0:sreg_32 = PHI %s, %bb.0";
    physical_read_after_kill: KillFlag, "gfx900", "
        $vgpr0_vgpr1 = COPY %vv
        S_NOP 0, implicit killed <<$vgpr0|$vgpr0_vgpr1>>
        S_NOP 0, implicit $vgpr1";
    dead_and_read: DeadFlag, "gfx900", "
        dead %0:sreg_32 = S_MOV_B32 1
        S_NOP 0, implicit <<undef |>>%0";
    dead_condition_read: DeadFlag, "gfx900", "
        S_CMP_EQ_U32 %s, 0, implicit-def <<|dead >>$scc
        %0:sreg_32 = S_CSELECT_B32 1, 2, implicit $scc";
    dead_carry_live_out: DeadFlag, "gfx900", "
        %0:vgpr_32 = V_ADD_CO_U32_e32 1, %v, implicit-def <<|dead >>$vcc, implicit $exec
        bb.1:
        liveins: $vcc";
    physical_never_written: UndefinedPhysical, "gfx900", "%0:sreg_32 = COPY <<$m0|$sgpr4>>";
    condition_not_live_out: UndefinedPhysical, "gfx900", "
        <<S_CMP_EQ_U32 %s, 0, implicit-def $scc|>>
        bb.1:
        liveins: $scc";
    clobbered_by_a_call: UndefinedPhysical, "gfx900", "
        $vgpr0 = COPY %v
        $vgpr40 = COPY %v
        $sgpr30_sgpr31 = SI_CALL %ss, 0, csr_amdgpu
        S_NOP 0, implicit <<$vgpr40|$vgpr0>>";

    phi_after_a_move: PhiPlacement, "gfx900", "
        bb.1:
        %0:sreg_32 = <<PHI %t, %bb.0|S_MOV_B32 0>>
        %1:sreg_32 = PHI %s, %bb.0";
    phi_lacks_an_input: PhiInputs, "gfx900", "
        S_CBRANCH_SCC1 %bb.2, implicit undef $scc
        bb.1:
        bb.2:
        %0:sreg_32 = PHI %s, %bb.0<<, %t, %bb.1|>>";
    phi_input_from_elsewhere: PhiInputs, "gfx900", "
        bb.1:
        bb.2:
        %0:sreg_32 = PHI %s, %bb.1<<|, %t, %bb.0>>";
    move_after_a_branch: Terminators, "gfx900", "
        S_BRANCH %bb.1
        <<|%0:sreg_32 = S_MOV_B32 0>>
        bb.1:";
    branch_without_an_edge: Successors, "gfx900", "
        bb.1:
        successors: %bb.2
        S_CBRANCH_SCC1 <<%bb.2|%bb.1>>, implicit undef $scc
        bb.2:";
    edge_without_a_branch: Successors, "gfx900", "
        bb.1:
        successors: %bb.1, %bb.2
        <<S_CBRANCH_SCC1 %bb.1, implicit undef $scc|S_NOP 0>>
        bb.2:";
    falls_through_without_an_edge: Successors, "gfx900", "
        bb.1:
        successors: %bb.1<<, %bb.2|>>
        S_CBRANCH_SCC1 %bb.1, implicit undef $scc
        bb.2:";
    branch_to_a_number: OperandKind, "gfx900", "bb.1:\nS_BRANCH <<%bb.1|0>>";
    frame_closed_unopened: CallFrame, "gfx900", "
        <<ADJCALLSTACKUP 0, 0, implicit-def $scc|>>
        bb.1:
        ADJCALLSTACKDOWN 0, 0, implicit-def $scc";

    too_few_operands: OperandCount, "gfx900", "%0:sreg_32 = S_NOT_B32 <<%s, |>>implicit-def $scc";
    too_many_operands: OperandCount, "gfx900", "%0:sreg_32 = COPY %s<<|, 0>>";
    sequence_lacks_an_index: OperandCount, "gfx900",
        "%0:sreg_64 = REG_SEQUENCE %s, %subreg.sub0, %t<<, %subreg.sub1|>>";
    constant_for_a_register: OperandKind, "gfx900",
        "%0:vgpr_32 = V_AND_B32_e32 1, <<%v|1>>, implicit $exec";
    register_for_a_literal: OperandKind, "gfx1200",
        "%0:sreg_32 = S_FMAAK_F32 %s, %t, <<100|%t>>, implicit $mode";
    constant_in_inline_assembly: OperandKind, "gfx900", "INLINEASM &\"\", 1, 9, <<%v|5>>";
    undef_on_a_whole_result: OperandFlags, "gfx900", "<<|undef >>%0:sreg_32 = S_MOV_B32 0";
    exec_not_read: ImplicitOperand, "gfx900", "%0:vgpr_32 = V_MOV_B32_e32 0<<, implicit $exec|>>";
    half_of_vcc_on_wave64: ImplicitOperand, "gfx900",
        "V_CMP_EQ_U32_e32 0, %v, implicit-def <<$vcc|$vcc_lo>>, implicit $exec";
    constant_in_a_tied_source: OperandKind, "gfx900",
        "%0:vgpr_32 = V_MAC_F32_e64 0, %v, 0, %v, 0, <<%v|0>>, 0, 0, implicit $mode, implicit $exec";
    stale_tie: Tie, "gfx900", "%0:vgpr_32 = V_AND_B32_e32 1, %v<<|(tied-def 0)>>, implicit $exec";
    tied_to_another_register: Tie, "gfx900",
        "$vgpr0 = V_MAC_F32_e32 %v, %v, undef <<$vgpr0|$vgpr1>>, implicit $mode, implicit $exec";
    early_clobber_left_out: EarlyClobber, "gfx90a",
        "<<early-clobber |>>%0:areg_512_align2 = V_MFMA_F32_16X16X1F32_e64 %v, %v, 0, 0, 0, 0, \
         implicit $mode, implicit $exec";
    early_clobber_over_a_source: EarlyClobber, "gfx900",
        "early-clobber $vgpr0_vgpr1 = V_QSAD_PK_U16_U8_e64 %vv, undef $vgpr2, %vv, 0, implicit $exec
         early-clobber $vgpr<<2_vgpr3|0_vgpr1>> = V_QSAD_PK_U16_U8_e64 %vv, $vgpr1, %vv, 0, implicit $exec";

    sgpr_for_a_vgpr: RegisterClass, "gfx900",
        "%0:vgpr_32 = V_AND_B32_e32 1, <<%v|%s>>, implicit $exec";
    pair_for_one_register: RegisterClass, "gfx900", "%0:sreg_32 = S_MOV_B32 %ss<<.sub1|>>";
    part_of_the_wrong_file: RegisterClass, "gfx900", "%0:sreg_32 = S_MOV_B32 <<%ss|%vv>>.sub1";
    physical_of_the_wrong_file: RegisterClass, "gfx900", "<<$sgpr0|$vgpr0>> = S_MOV_B32 0";
    part_out_of_range: Subregister, "gfx900", "S_NOP 0, implicit %vv.<<sub1|sub2>>";
    part_of_a_single_register: Subregister, "gfx900", "S_NOP 0, implicit %v<<|.sub0>>";
    class_of_mixed_files: Allocatable, "gfx900", "%0:<<vgpr_32|vs_32>> = IMPLICIT_DEF";
    unaligned_class: Alignment, "gfx90a", "%0:vreg_64<<_align2|>> = V_MOV_B64_PSEUDO 0, implicit $exec";
    unaligned_derived_class: Alignment, "gfx90a", "
        %0:<<av_64_align2_and_|>>av_64_with_hi16_in_vgpr_16_lo128 = IMPLICIT_DEF
        GLOBAL_STORE_DWORD %0, %v, 0, 0, implicit $exec";
    unaligned_part: Alignment, "gfx90a", "
        %0:vreg_128_align2 = IMPLICIT_DEF
        GLOBAL_STORE_DWORD %0.<<sub2_sub3|sub1_sub2>>, %v, 0, 0, implicit $exec";

    copy_of_a_frame_index: CopySource, "gfx900", "%0:sreg_32 = <<S_MOV_B32|COPY>> %stack.0";
    constant_in_a_sequence: CopySource, "gfx900",
        "%0:sreg_64 = REG_SEQUENCE %s, %subreg.sub0, <<%t|0>>, %subreg.sub1";
    copy_narrows: CopySize, "gfx900", "%0:vgpr_32 = COPY %vv<<.sub0|>>";
    copy_of_a_half_widens: CopySize, "gfx1100", "%0:<<vgpr_32|vreg_64>> = COPY %v.lo16";
    piece_too_large: CopySize, "gfx900",
        "%0:vreg_64 = REG_SEQUENCE %v, %subreg.sub0, <<%v|%vv>>, %subreg.sub1";
    vector_into_scalar: CopyToScalar, "gfx900", "%0:sreg_32 = COPY <<%s|%v>>";
    index_out_of_range: SubregisterIndex, "gfx900",
        "%0:vreg_64 = REG_SEQUENCE %v, %subreg.sub0, %v, %subreg.<<sub1|sub2>>";
    index_given_twice: SubregisterIndex, "gfx900",
        "%0:vreg_64 = REG_SEQUENCE %v, %subreg.sub0, %v, %subreg.<<sub1|sub0>>";
    insertion_out_of_range: SubregisterIndex, "gfx900",
        "%0:vreg_64 = INSERT_SUBREG %vv, %v, %subreg.<<sub1|sub2>>";

    literal_in_vop3: Literal, "gfx900", "%0:vgpr_32 = V_AND_B32_e64 <<64|65>>, %v, implicit $exec";
    literal_where_only_inline: Literal, "gfx90a",
        "%0:agpr_32 = V_ACCVGPR_WRITE_B32_e64 <<1065353216|1065353217>>, implicit $exec";
    literal_of_64_bits: Literal, "gfx900", "%0:sreg_64 = S_MOV_B64<<_IMM_PSEUDO|>> 4294967297";
    double_with_low_bits: Literal, "gfx1030",
        "%0:vreg_64 = V_ADD_F64_e64 0, 462181911758897152<<0|1>>, 0, %vv, 0, 0, implicit $mode, \
         implicit $exec";
    short_immediate: Literal, "gfx900", "%0:sreg_32 = S_MOVK_I32 <<32767|32768>>";
    constant_accumulator: Literal, "gfx908", "
        %0:areg_128 = IMPLICIT_DEF
        %1:areg_128 = V_MFMA_F32_4X4X1F32_e64 %v, %v, <<%0|0>>, 0, 0, 0, implicit $mode, implicit $exec";
    two_vector_literals: LiteralCount, "gfx1030",
        "%0:vgpr_32 = V_AND_B32_e64 100, <<100|101>>, implicit $exec";
    two_scalar_literals: LiteralCount, "gfx900",
        "%0:sreg_32 = S_AND_B32 100, <<100|101>>, implicit-def $scc";
    literal_beside_the_built_in_one: LiteralCount, "gfx1200",
        "%0:sreg_32 = S_FMAAK_F32 %s, <<100|101>>, 100, implicit $mode";
    literal_at_two_widths: ConstantBus, "gfx1030",
        "%0:vreg_64, %1:sreg_32 = V_MAD_U64_U32_e64 100, %s, <<64|100>>, 0, implicit $exec";
    two_sgprs: ConstantBus, "gfx900", "%0:vgpr_32 = V_AND_B32_e64 %s, <<%s|%t>>, implicit $exec";
    two_halves_of_a_pair: ConstantBus, "gfx900",
        "%0:vgpr_32 = V_AND_B32_e64 %ss.sub0, %ss.<<sub0|sub1>>, implicit $exec";
    two_sgprs_and_a_literal: ConstantBus, "gfx1030",
        "%0:vgpr_32 = V_OR3_B32_e64 %s, %t, <<64|65>>, implicit $exec";
    sgpr_beside_vcc: ConstantBus, "gfx900",
        "%0:vgpr_32 = V_CNDMASK_B32_e32 <<1|%s>>, %v, implicit undef $vcc, implicit $exec";
    lane_write: ConstantBus, "gfx900", "%0:vgpr_32 = V_WRITELANE_B32 %s, <<$m0|%t>>, %v";

    sdwa_sgpr: Sdwa, "fiji",
        "%0:vgpr_32 = V_MOV_B32_sdwa 0, <<%v|%s>>, 0, 6, 0, 4, implicit $exec";
    sdwa_constant: Sdwa, "gfx900",
        "%0:vgpr_32 = V_MOV_B32_sdwa 0, <<%s|1>>, 0, 6, 0, 4, implicit $exec";
    sdwa_selection: Sdwa, "gfx900",
        "%0:vgpr_32 = V_MOV_B32_sdwa 0, %v, 0, <<6|7>>, 0, 4, implicit $exec";
    sdwa_omod: Sdwa, "fiji",
        "%0:vgpr_32 = V_RCP_F32_sdwa 0, %v, 0, <<0|1>>, 6, 0, 6, implicit $mode, implicit $exec";
    sdwa_preserves_nothing: Sdwa, "gfx900",
        "%0:vgpr_32 = V_MOV_B32_sdwa 0, %v, 0, 5, 2, 4, implicit $exec<<, implicit %v(tied-def 0)|>>";
    dpp_scalar_source: Dpp, "gfx1100",
        "%0:vgpr_32 = V_MUL_I32_I24_e64_dpp %v, %v, <<%v|%s>>, 0, 93, 15, 15, 0, implicit $exec";
    agpr_from_sgpr: Agpr, "gfx908", "%0:agpr_32 = V_ACCVGPR_WRITE_B32_e64 <<%v|%s>>, implicit $exec";
    agpr_on_a_gpu_without: NoAgprs, "gfx900", "%0:<<av_32|agpr_32>> = COPY %v";
    abs_with_carry_out: Modifier, "gfx900",
        "%0:vgpr_32, %1:sreg_64_xexec = V_DIV_SCALE_F32_e64 <<1|2>>, %v, 0, %v, 0, %s, 0, 0, \
         implicit $mode, implicit $exec";
    high_half_of_scalar_pair: Modifier, "gfx1250",
        "%0:vreg_64_align2 = V_PK_ADD_F32 <<0|8>>, %ss, 8, %vv, 0, 0, 0, 0, 0, implicit $mode, \
         implicit $exec";
    scales_a_third_value: DivScale, "gfx900",
        "%0:vgpr_32, %1:sreg_64_xexec = V_DIV_SCALE_F32_e64 0, <<%v|%s>>, 0, %v, 0, %v, 0, 0, \
         implicit $mode, implicit $exec";
    form_that_no_gpu_has: Opcode, "gfx1100",
        "%0:vgpr_32 = V_DOT2_F16_F16<<_fake16|>>_e64 0, %v, 0, %v, 0, %v, 0, implicit $mode, \
         implicit $exec";
    short_form_whose_opcode_another_has_taken: Opcode, "gfx90a",
        "%r:vgpr_32 = <<V_MUL_F32_sdwa|V_MUL_LEGACY_F32_sdwa>> 0, %v, 0, %v, 0, 0, 6, 0, 5, 6, implicit $mode, implicit $exec";
    instruction_of_an_older_gpu: Opcode, "gfx900",
        "%0:vgpr_32 = <<V_LSHLREV|V_LSHL>>_B32_e64 %v, %v, implicit $exec";
}

#[test]
fn every_rule_has_a_case_and_a_row_in_the_manual() {
    let manual = include_str!("../../../../docs/verifier.md");
    for rule in Rule::ALL {
        assert!(COVERED.contains(rule), "{rule:?} has no case");
        assert!(manual.contains(&format!("| `{}` |", rule.name())), "{rule:?} has no row");
    }
}

#[test]
fn memory_is_reached_through_agprs_only_from_gfx90a() {
    let load = "%0:agpr_32 = GLOBAL_LOAD_DWORD %vv, 0, 0, implicit $exec";
    assert_eq!(faults("gfx90a", load), []);
    assert!(faults("gfx908", load).contains(&Rule::Agpr));
}

#[test]
fn a_bundle_reads_all_its_operands_at_once() {
    let bundle = "S_NOP 0, implicit killed %s {\nS_NOP 0, implicit %s\n}";
    assert_eq!(faults("gfx900", bundle), []);
}

#[test]
fn flags_mean_nothing_unless_liveness_is_tracked() {
    let mut function = function("gfx900", "dead %0:sreg_32 = COPY $sgpr0\nS_NOP 0, implicit %0");
    assert_eq!(verify(&function).len(), 2);
    function.properties.tracks_liveness = false;
    assert_eq!(verify(&function), []);
}

/// No text reads as this, but a pass can leave it in memory.
#[test]
fn a_result_cannot_be_killed() {
    let mut function = function("gfx900", "%0:sreg_32 = S_MOV_B32 0");
    let inst = function.all_insts().next().unwrap();
    function.edit_reg(inst.slot(0), |result| result.with(RegFlags::KILL));
    assert_eq!(verify(&function)[0].rule, Rule::OperandFlags);
}

#[test]
fn a_fault_names_its_cause_operand_and_instruction() {
    let function = function("gfx900", "S_NOP 0\n%7:vreg_64 = V_MOV_B32_e32 7, implicit $exec");
    let [fault] = &verify(&function)[..] else { panic!() };
    assert_eq!(function.all_insts().nth(1), Some(fault.inst));
    assert_eq!(
        fault.to_string(),
        "a register is of the wrong class for its operand: vdst takes vgpr_32, not vreg_64"
    );
}
