//! A counterexample names the first wrong instruction, on inputs that can be checked by hand.

use crate::support::{miscompile, observing};

#[test]
fn it_reads_as_a_short_argument() {
    let body = observing(
        "%2:vgpr_32 = V_ADD_F32_e64 0, %0, 0, 1065353216, <<1|0>>, 0;f
        %9:vgpr_32 = V_MUL_F32_e32 1073741824, %2;f",
    );
    let expected = "$vgpr0 = 0x3f800000 (1.0)
%2:vgpr_32 = nofpexcept V_ADD_F32_e64 0, %0, 0, 1065353216, 0, 0, implicit $mode, implicit $exec
%2 in lane 0 is 0x40000000 (2.0), not 0x3f800000 (1.0)
It shows at `S_ENDPGM 0, implicit %3` in bb.0, whose %3 is 0x40800000 (4.0), not 0x40000000 (2.0).";
    assert_eq!(miscompile("gfx900", &body).to_string(), expected);
}

#[test]
fn the_blame_goes_past_instructions_that_only_pass_a_wrong_value_on() {
    let found = miscompile(
        "gfx900",
        &observing(
            "%2:vgpr_32 = V_XOR_B32_e32 <<1|3>>, %0;e\n%3:vgpr_32 = COPY %2
            %4:vgpr_32 = V_FFBH_U32_e32 %3;e\n%9:vgpr_32 = V_ADD_U32_e32 %1, %4;e",
        ),
    );
    assert!(found.wrong.text.contains("V_XOR_B32_e32 3"), "{found}");
    assert_eq!((found.expected.bits(), found.actual.bits()), (1, 3), "{found}");
}

#[test]
fn a_wrong_move_is_blamed_though_the_input_moves_the_same_value_elsewhere() {
    for wrong in ["%0", "0"] {
        let lines = format!(
            "%2:vgpr_32 = V_MOV_B32_e32 0;e\nS_NOP 0, implicit %2
            %9:vgpr_32 = <<V_OR_B32_e32 -1, %0|V_MOV_B32_e32 {wrong}>>;e"
        );
        let found = miscompile("gfx900", &observing(&lines));
        assert_eq!(found.wrong.what, "%3", "{found}");
        assert!(found.wrong.text.contains("V_MOV_B32_e32"), "{found}");
    }
}

#[test]
fn a_scalar_has_no_lane_and_a_load_is_an_input() {
    let body = "%0:sreg_64 = COPY $sgpr0_sgpr1\n%1:sreg_32_xm0_xexec = S_LOAD_DWORD_IMM %0, 0, 0
        %2:sreg_32 = S_MUL_I32 %1, <<3|4>>\nS_ENDPGM 0, implicit %2";
    let found = miscompile("gfx900", body);
    let inputs: Vec<_> =
        found.inputs.iter().map(|it| (it.name.as_str(), it.value.bits())).collect();
    assert_eq!((inputs, found.lane), (vec![("%1 (from S_LOAD_DWORD_IMM)", 1)], None));
}
