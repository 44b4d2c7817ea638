use crate::reduce;

fn function(fields: &str, body: &str) -> String {
    let indented = |line: &str| match line.trim() {
        label if label.starts_with("bb.") => format!("  {label}\n"),
        other => format!("    {other}\n"),
    };
    let body: String = body.trim().lines().map(indented).collect();
    format!("---\nname: f\ntracksRegLiveness: true\n{fields}body: |\n{body}...\n")
}

/// Asserts what is left of `mir` when every one of `kept` must stay in its text.
#[track_caller]
fn assert_reduces(mir: &str, kept: &[&str], expected: &str) {
    let (best, _) = reduce(mir, "gfx900", |it| kept.iter().all(|text| it.mir().contains(text)));
    assert_eq!(best.mir().replace("\n\n", "\n"), expected);
}

#[test]
fn a_value_becomes_an_input_and_a_result_stays_observed() {
    let body = "bb.0:
        liveins: $vgpr8_vgpr9
        %0:vreg_64 = COPY $vgpr8_vgpr9
        %1:vgpr_32 = GLOBAL_LOAD_DWORD %0, 16, 0, implicit $exec :: (load (s32), addrspace 1)
        %sum:vgpr_32 = nsz V_ADD_F32_e64 1, killed %1, 0, 1065353216, 1, 0, implicit $mode, implicit $exec
        GLOBAL_STORE_DWORD %0, %sum, 0, 0, implicit $exec
        S_ENDPGM 0";
    let is_observed = |mir: &str| {
        let result =
            mir.lines().find(|line| line.contains("V_ADD_F32")).and_then(|it| it.split(':').next());
        result.is_some_and(|name| mir.matches(name.trim()).count() > 1)
    };
    let (best, _) = reduce(&function("", body), "gfx900", |it| is_observed(&it.mir()));
    let expected = "bb.0:
        liveins: $vgpr0
        %0:vgpr_32 = COPY $vgpr0
        %1:vgpr_32 = V_ADD_F32_e64 0, %0, 0, 0, 0, 0, implicit $mode, implicit $exec
        S_ENDPGM 0, implicit %1";
    assert_eq!(best.mir().replace("\n\n", "\n"), function("", expected));
}

#[test]
fn a_physical_register_keeps_the_definition_that_its_reader_needs() {
    let body = "bb.0:
        S_CMP_EQ_U32 1, 1, implicit-def $scc
        S_CMP_LG_U32 1, 2, implicit-def $scc
        %0:sreg_32 = S_CSELECT_B32 3, 4, implicit $scc
        $sgpr0 = COPY %0
        SI_RETURN implicit $sgpr0";
    let expected = "bb.0:
        S_CMP_LG_U32 0, 0, implicit-def $scc
        %0:sreg_32 = S_CSELECT_B32 0, 0, implicit $scc
        S_ENDPGM 0";
    assert_reduces(&function("", body), &["S_CSELECT"], &function("", expected));
}

const BRANCHES: &str = "bb.0:
    liveins: $sgpr0
    %0:sreg_32 = COPY $sgpr0
    S_CMP_EQ_U32 %0, 0, implicit-def $scc
    S_CBRANCH_SCC1 %bb.2, implicit $scc
  bb.1:
    S_SLEEP 1
    S_BRANCH %bb.3
  bb.2:
    S_SLEEP 2
  bb.3:
    %1:sreg_32 = PHI %0, %bb.1, %0, %bb.2, %2, %bb.3
    %2:sreg_32 = S_BREV_B32 %1
    S_CMP_EQ_U32 %2, 0, implicit-def $scc
    S_CBRANCH_SCC1 %bb.3, implicit $scc
  bb.4:
    S_ENDPGM 0";

#[test]
fn either_arm_of_a_branch_can_be_all_that_is_left() {
    for arm in ["S_SLEEP 1", "S_SLEEP 2"] {
        let expected = function("", &format!("bb.0:\n{arm}\nS_ENDPGM 0"));
        assert_reduces(&function("", BRANCHES), &[arm], &expected);
    }
}

#[test]
fn a_loop_that_is_needed_keeps_its_way_out() {
    let has_loop = |mir: &str| {
        mir.contains("S_BREV") && mir.contains("PHI") && mir.matches(", %bb.").count() >= 2 && {
            let phi = mir.lines().find(|line| line.contains("PHI")).unwrap_or_default();
            let result = mir
                .lines()
                .find(|line| line.contains("S_BREV"))
                .and_then(|it| it.split(':').next());
            result.is_some_and(|name| phi.contains(&format!("{},", name.trim())))
        }
    };
    let (best, _) = reduce(&function("", BRANCHES), "gfx900", |it| has_loop(&it.mir()));
    let mir = best.mir();
    assert_eq!(mir.matches("\n  bb.").count(), 3, "{mir}");
    assert!(mir.contains("S_CBRANCH_SCC1 %bb.1") && mir.contains("S_ENDPGM"), "{mir}");
}

#[test]
fn a_defined_value_never_becomes_an_undefined_one() {
    let body = "bb.0:
        %0:vreg_64 = IMPLICIT_DEF
        %1:vreg_64 = COPY %0
        %2:vreg_64 = V_LSHLREV_B64_e64 63, %1, implicit $exec
        %3:vreg_64 = V_ASHRREV_I64_e64 1, %2, implicit $exec
        S_ENDPGM 0, implicit %3";
    reduce(&function("", body), "gfx900", |candidate| {
        let mir = candidate.mir();
        let has_both_ends = mir.contains("IMPLICIT_DEF") && mir.contains("V_ASHRREV");
        let is_cut_off = mir.contains("V_LSHLREV") || mir.contains("COPY $vgpr");
        assert!(!has_both_ends || is_cut_off, "{mir}");
        has_both_ends
    });
}

const IR: &str = r#"--- |
  @table = addrspace(1) global i32 0
  define amdgpu_ps void @other() { ret void }
  define amdgpu_ps void @f(ptr addrspace(1) %p) #0 {
  entry:
    %slot = alloca i32, addrspace(5)
    ret void
  }
  attributes #0 = { "target-cpu"="gfx1030" "target-features"="+dpp,+wavefrontsize64" }
...
"#;

fn with_ir() -> String {
    let fields = "frameInfo:\n  maxAlignment: 16\nstack:\n  - { id: 0, name: slot, size: 4 }\n";
    let body = "bb.0.entry:
        %0:sreg_32 = S_MOV_B32 target-flags(amdgpu-abs32-lo) @table
        %1:vreg_64 = V_MOV_B64_PSEUDO 0, implicit $exec
        %2:vgpr_32 = GLOBAL_LOAD_DWORD %1, 0, 0, implicit $exec :: (load (s32) from %ir.p, addrspace 1)
        %3:vgpr_32 = V_MOV_B32_e32 %stack.0.slot, implicit $exec
        S_ENDPGM 0";
    format!("{IR}---\nname: other\nbody: |\n  bb.0:\n...\n{}", function(fields, body))
}

#[test]
fn the_ir_goes_and_its_gpu_becomes_flags() {
    let (best, _) = reduce(&with_ir(), "gfx900", |it| it.mir().contains("%stack.0"));
    let body = "bb.0:\n%0:vgpr_32 = V_MOV_B32_e32 %stack.0, implicit $exec\nS_ENDPGM 0";
    assert_eq!(best.mir(), function("stack:\n  - { id: 0, size: 4 }\n", body));
    assert_eq!((best.cpu(), best.features()), ("gfx1030", "+wavefrontsize64"));
}

#[test]
fn a_global_and_a_calling_convention_need_only_a_stub() {
    let stub =
        "--- |\n  @table = external global i32\n  define amdgpu_ps void @f() { ret void }\n...\n";
    let body = "bb.0:\n%0:sreg_32 = S_MOV_B32 target-flags(amdgpu-abs32-lo) @table\nS_ENDPGM 0";
    assert_reduces(&with_ir(), &["@table", "amdgpu_ps"], &(stub.to_owned() + &function("", body)));
}

#[test]
fn ir_that_is_needed_loses_the_other_functions() {
    let (best, _) = reduce(&with_ir(), "gfx900", |it| it.mir().contains("from %ir.p"));
    assert!(best.mir().contains("@f(ptr addrspace(1) %p) #0") && !best.mir().contains("other"));
    assert_eq!(best.instructions(), 3);
}

#[test]
fn a_function_that_cannot_be_read_is_reduced_by_lines() {
    let mir = function("alignment: 4\n", "bb.0:\nS_NOP 1\nV_FROM_THE_FUTURE 1\nS_NOP 2");
    assert_reduces(&mir, &["FUTURE"], &function("", "bb.0:\nV_FROM_THE_FUTURE 1"));
}

#[test]
fn a_few_instructions_among_many_take_few_batches() {
    let needles = ["S_SLEEP 101", "S_SLEEP 350", "S_SLEEP 602", "S_SLEEP 977"];
    let body: String = (0..1000).map(|n| format!("S_SLEEP {n}\n")).collect();
    let mir = function("", &format!("bb.0:\n{body}S_ENDPGM 0"));
    let (best, batches) = reduce(&mir, "gfx900", |candidate| {
        let mir = candidate.mir();
        needles.iter().all(|needle| mir.contains(needle))
    });
    assert_eq!(best.instructions(), 5);
    assert!(batches <= 60, "{batches} batches");
}
