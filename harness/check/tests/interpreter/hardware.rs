//! The mode register, conditions, and the rules that differ by generation.

use crate::support::{doubted, equivalent, miscompile, observing};

const ADD: &str = "%9:vgpr_32 = V_ADD_F32_e32 %0, %1;f";

#[test]
fn a_change_of_mode_stays_where_it_is() {
    for change in ["S_DENORM_MODE 0", "S_ROUND_MODE 3", "S_SETREG_IMM32_B32_mode 1, 2049"] {
        let change = format!("{change}, implicit-def $mode, implicit $mode");
        miscompile("gfx1030", &observing(&format!("<<{change}|>>\n{ADD}")));
        miscompile("gfx1030", &observing(&format!("<<{change}|>>\n{ADD}\n<<|{change}>>")));
    }
}

#[test]
fn omod_applies_in_any_mode_only_from_gfx12_on() {
    let lines = observing(
        "%2:vgpr_32 = V_ADD_F32_e64 0, %0, 0, %1, 0, <<0|1>>;f
        <<%9:vgpr_32 = nsz V_MUL_F32_e32 1073741824, %2;f|%9:vgpr_32 = COPY %2>>",
    );
    let lines = lines.replace("V_ADD", "nsz V_ADD");
    miscompile("gfx1100", &lines);
    let flushing = "S_DENORM_MODE 0, implicit-def $mode, implicit $mode\n".to_owned() + &lines;
    miscompile("gfx1100", &flushing);
    equivalent("gfx1200", &flushing);
}

#[test]
fn a_literal_is_extended_as_the_operation_is_signed() {
    let lines = "%2:sreg_64 = COPY $sgpr0_sgpr1\n%3:sreg_64 = S_MOV_B64_IMM_PSEUDO -100
        %9:sreg_64 = ? <<%3|-100>>, SECOND, implicit-def dead $scc";
    let with = |opcode, second| observing(&lines.replace('?', opcode).replace("SECOND", second));
    miscompile("gfx1030", &with("S_AND_B64", "%2"));
    equivalent("gfx1030", &with("S_ASHR_I64", "%2.sub0"));
}

#[test]
fn a_shift_and_add_counts_with_three_bits() {
    let lines = "%2:vreg_64_align2 = COPY $vgpr2_vgpr3
        %9:vreg_64_align2 = V_LSHL_ADD_U64_e64 %2, <<1|?>>, %2;e";
    equivalent("gfx942", &observing(&lines.replace('?', "9")));
    miscompile("gfx942", &observing(&lines.replace('?', "2")));
}

#[test]
fn the_cosine_ignores_a_sign_and_the_sine_does_not() {
    let lines = "%9:vgpr_32 = V_?_F32_e64 <<1|0>>, %0, 0, 0;f";
    equivalent("gfx900", &observing(&lines.replace('?', "COS")));
    miscompile("gfx900", &observing(&lines.replace('?', "SIN")));
}

#[test]
fn scc_follows_the_result() {
    let lines = "%2:sreg_32 = COPY $sgpr0\n%3:sreg_32 = S_ABS_I32 %2, implicit-def $scc
        <<S_CMP_?_U32 %3, 0, implicit-def $scc|>>\n%9:sreg_32 = S_CSELECT_B32 7, %2, implicit $scc";
    miscompile("gfx900", &observing(&lines.replace('?', "EQ")));
    equivalent("gfx900", &observing(&lines.replace('?', "LG")));
}

#[test]
fn a_dpp_move_ignores_its_old_value_only_if_it_writes_every_lane() {
    let lines = "%9:vgpr_32 = V_MOV_B32_dpp <<%0|%1>>, %1, 273, 15, 15, ?;e";
    equivalent("gfx900", &observing(&lines.replace('?', "1")));
    miscompile("gfx900", &observing(&lines.replace('?', "0")));
}

#[test]
fn a_modifier_that_does_not_fit_its_field_is_a_doubt() {
    for modifiers in ["<<0|256>>, %1, 0, 0", "0, %1, <<1|257>>, 0", "0, %1, 0, <<0|8>>"] {
        let lines = format!("%9:vgpr_32 = V_ADD_F32_e64 0, %0, {modifiers};f");
        doubted("gfx900", &observing(&lines), "out-of-range modifier");
    }
}
