//! What the passes round the fold pass do, each beside a wrong way to do it.

use crate::support::{doubted, judge, miscompile, observing, proved, unproved};

const GLOBAL: &str = "%2:vreg_64 = COPY $vgpr2_vgpr3\n%3:vreg_64 = COPY $vgpr4_vgpr5";

#[test]
fn two_loads_become_one() {
    let lines =
        "<<%4:vgpr_32 = DS_READ_B32_gfx9 %0, 8, 0;e|%6:vreg_64 = DS_READ2_B32_gfx9 %0, ?, 0;e>>
        <<%5:vgpr_32 = DS_READ_B32_gfx9 %0, 20, 0;e|>>
        %9:vgpr_32 = V_SUB_U32_e32 <<%4, %5|%6.sub0, %6.sub1>>;e";
    proved("gfx900", &observing(&lines.replace('?', "2, 5")));
    miscompile("gfx900", &observing(&lines.replace('?', "5, 2")));
    miscompile("gfx900", &observing(&lines.replace('?', "8, 20")));
}

#[test]
fn a_store_moves_only_past_other_bytes() {
    let merged = |between: &str| {
        observing(&format!(
            "{GLOBAL}\n%4:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %1, %subreg.sub1
            <<GLOBAL_STORE_DWORD %2, %0, 4, 0;e|>>\n%9:vgpr_32 = {between}, 0;e
            <<GLOBAL_STORE_DWORD %2, %1, 8|GLOBAL_STORE_DWORDX2 %2, %4, 4>>, 0;e"
        ))
    };
    for apart in ["GLOBAL_LOAD_DWORD %2, 0", "GLOBAL_LOAD_UBYTE %2, 3", "DS_READ_B32_gfx9 %0, 4"] {
        proved("gfx900", &merged(apart));
    }
    for near in ["GLOBAL_LOAD_DWORD %2, 1", "GLOBAL_LOAD_UBYTE %2, 7", "GLOBAL_LOAD_DWORD %3, 0"] {
        unproved("gfx900", &merged(near), "");
        doubted("gfx900", &merged(near), "moved");
    }
}

#[test]
fn stores_change_places_only_at_known_distances() {
    let swapped = |second: &str| {
        let first = "GLOBAL_STORE_DWORD %2, %0, 0, 0;e";
        observing(&format!(
            "{GLOBAL}\n%9:vgpr_32 = COPY %0\n<<{first}|>>\nGLOBAL_STORE_DWORD {second}, 0;e\n<<|{first}>>"
        ))
    };
    proved("gfx900", &swapped("%2, %1, 4"));
    doubted("gfx900", &swapped("%2, %1, 2"), "another order");
    doubted("gfx900", &swapped("%3, %1, 4"), "another order");
}

#[test]
fn a_store_at_a_guessed_address_is_not_held_against_its_neighbour() {
    // The two opcodes may compute the same. If they do not, the second word lands on the first.
    let lines = format!(
        "{GLOBAL}\n%4:vgpr_32 = <<V_CVT_RPI_I32_F32_e32|V_CVT_FLR_I32_F32_e32>> %0;e
        %5:vgpr_32 = V_AND_B32_e32 4, %4;e\n%9:vgpr_32 = COPY %0
        %6:sreg_32_xm0 = V_READFIRSTLANE_B32 %5;e
        SCRATCH_STORE_DWORDX2_SADDR %2, %6, 0, 0;e, implicit $flat_scr"
    );
    doubted("gfx1030", &observing(&lines), "does not know what it computes");
}

#[test]
fn a_store_at_an_undefined_address_is_not_held_against_its_neighbour() {
    // A `vreg_1` has no bits for the lanes that are off.
    let lines =
        "bb.0:\n%0:sreg_32_xm0_xexec = COPY $sgpr0\n%1:vreg_128 = COPY $vgpr0_vgpr1_vgpr2_vgpr3
        <<%2:vreg_1 = COPY %0|>>\nbb.1:\n<<%3:vreg_1 = PHI %2, %bb.0|>>
        %4:sreg_32_xm0_xexec = COPY <<%3|%0>>
        SCRATCH_STORE_DWORDX4_SADDR %1, %4, 0, 0;e, implicit $flat_scr\nS_ENDPGM 0";
    doubted("gfx1100", lines, "");
    // Either choice for the undefined bit is right, and puts each word where the other has its neighbour.
    for chosen in [0, 4] {
        let lines = format!(
            "%1:vreg_128 = COPY $vgpr0_vgpr1_vgpr2_vgpr3\n%2:sreg_32 = IMPLICIT_DEF
            %4:sreg_32_xm0_xexec = S_AND_B32 <<%2|{chosen}>>, 4, implicit-def dead $scc
            SCRATCH_STORE_DWORDX4_SADDR %1, %4, 0, 0;e, implicit $flat_scr\nS_ENDPGM 0"
        );
        doubted("gfx1100", &lines, "undefined");
    }
}

#[test]
fn sdwa_selects_a_source_of_a_packing_conversion() {
    let selected = |select: &str| {
        observing(&format!(
            "<<%2:vgpr_32 = V_LSHRREV_B32_e32 16, %1;e|>>
            %9:vgpr_32 = <<V_CVT_PKRTZ_F16_F32_e32 %0, %2|V_CVT_PKRTZ_F16_F32_sdwa 0, %0, 0, %1, 0, 0, 6, 0, 6, {select}>>;f"
        ))
    };
    proved("gfx1030", &selected("5"));
    miscompile("gfx1030", &selected("6"));
}

#[test]
fn dpp_joins_an_add_but_not_a_reversed_subtraction() {
    let lines = "<<%2:vgpr_32 = V_MOV_B32_dpp %1, %0, 177, 15, 15, 1;e|>>
        %9:vgpr_32 = <<V_?_U32_e32 %2, %1|V_?_U32_dpp %1, %0, %1, 177, 15, 15, 1>>;e";
    proved("gfx900", &observing(&lines.replace('?', "ADD")));
    miscompile("gfx900", &observing(&lines.replace('?', "SUBREV")));
}

#[test]
fn a_dpp_form_keeps_the_promises_of_its_operation_and_gains_none() {
    // With the second, some lanes keep their old value.
    for controls in ["177, 15, 15, 1", "273, 15, 3, 0"] {
        let combined = |flags: &str| {
            observing(&format!(
                "%3:vgpr_32 = V_MOV_B32_e32 0;e
                <<%2:vgpr_32 = V_MOV_B32_dpp %3, %0, {controls};e|>>
                %9:vgpr_32 = <<nuw V_ADD_U32_e32 %2, %1|{flags} V_ADD_U32_dpp %1, %0, %1, {controls}>>;e"
            ))
        };
        proved("gfx900", &combined("nuw"));
        unproved("gfx900", &combined("nuw nsw"), "`nsw`");
    }
}

/// `?` is in both functions' first block or in the output's second.
fn sunk(instruction: &str) -> String {
    format!(
        "bb.0:\n%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = COPY $vgpr1\n<<{instruction}|>>
        %3:sreg_64 = V_CMP_LT_U32_e64 %0, %1;e
        %4:sreg_64 = SI_IF %3, %bb.2, implicit-def dead $exec, implicit-def dead $scc;e\nS_BRANCH %bb.1
        bb.1:\n<<|{instruction}>>\n%5:vgpr_32 = V_XOR_B32_e64 %2, %0;e
        bb.2:\n%6:vgpr_32 = PHI %0, %bb.0, %5, %bb.1
        SI_END_CF %4, implicit-def dead $exec, implicit-def dead $scc;e\nS_ENDPGM 0, implicit %6"
    )
}

#[test]
fn only_what_stays_in_its_lane_sinks_into_a_branch() {
    proved("gfx900", &sunk("%2:vgpr_32 = V_MIN_U32_e64 %0, %1;e"));
    miscompile("gfx900", &sunk("%2:sreg_32_xm0 = V_READFIRSTLANE_B32 %1;e"));
}

#[test]
fn a_load_is_not_hoisted_over_its_guard() {
    let load = "%2:vgpr_32 = DS_READ_B32_gfx9 %1, 0, 0;e";
    proved("gfx900", &sunk(load));
    let hoisted = sunk(load)
        .replace(&format!("<<{load}|>>"), "?")
        .replace(&format!("<<|{load}>>"), &format!("<<{load}|>>"));
    unproved("gfx900", &hoisted.replace('?', &format!("<<|{load}>>")), "may fault");
}

#[test]
fn a_duplicated_tail_is_followed() {
    let body = "bb.0:\n%0:sreg_32 = COPY $sgpr0\nS_CMP_EQ_U32 %0, 0, implicit-def $scc
        S_CBRANCH_SCC1 %bb.2, implicit $scc
        bb.1:\n%1:sreg_32 = S_NOT_B32 %0, implicit-def $scc\n<<|S_ENDPGM 0, implicit ?>>
        bb.2:\n%2:sreg_32 = <<PHI %0, %bb.0, %1, %bb.1|COPY %0>>\nS_ENDPGM 0, implicit %2";
    proved("gfx900", &body.replace('?', "%1"));
    miscompile("gfx900", &body.replace('?', "%0"));
}

#[test]
fn a_scalar_chain_moves_to_the_valu_or_is_read_back() {
    let lines = "%2:sreg_32 = <<COPY %0|V_READFIRSTLANE_B32 ?;e>>\n%9:sreg_32 = S_NOT_B32 %2, implicit-def $scc";
    proved("gfx900", &observing(&lines.replace('?', "%0")));
    miscompile("gfx900", &observing(&lines.replace('?', "%1")));
    let moved = "<<%2:sreg_32 = COPY %0|>>\n<<%9:sreg_32 = S_NOT_B32 %2, implicit-def $scc|%9:vgpr_32 = V_NOT_B32_e32 %0;e>>";
    proved("gfx900", &observing(moved));
}

#[test]
fn a_waterfall_loop_must_compare_what_it_reads() {
    let body = "bb.0:\n%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = COPY $vgpr1\n%2:sreg_64 = S_MOV_B64 $exec
        <<|bb.1:>>\n%3:sreg_32 = <<COPY %0|V_READFIRSTLANE_B32 %0;e>>\n<<|%4:sreg_64 = V_CMP_EQ_U32_e64 ?;e>>
        <<|%5:sreg_64 = S_AND_SAVEEXEC_B64 %4, implicit-def $exec, implicit-def $scc;e>>
        %9:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, %3, 0, 0, 0;e
        <<|$exec = S_XOR_B64_term $exec, %5, implicit-def $scc>>\n<<|SI_WATERFALL_LOOP %bb.1;e>>
        <<|bb.2:>>\n$exec = S_MOV_B64 %2\nS_ENDPGM 0, implicit %9";
    proved("gfx900", &body.replace('?', "%3, %0"));
    unproved("gfx900", &body.replace('?', "%3, %3"), "branch");
    assert!(!matches!(
        judge("gfx900", &body.replace('?', "%3, %3")).outcome,
        difftest_check::Equivalence::Equivalent
    ));
}

#[test]
fn stack_objects_share_a_slot_only_one_after_the_other() {
    let store = |object: &str| {
        format!("SCRATCH_STORE_DWORD_SADDR %0, %stack.{object}, 0, 0;e, implicit $flat_scr")
    };
    let body = |order: [&str; 2]| {
        let [first, second] = [store("0"), store("<<1|0>>")];
        let [early, late] = order.map(|it| format!("<<{it}|>>"));
        observing(&format!(
            "%9:vgpr_32 = COPY %0\n<<LIFETIME_START %stack.0|>>\n{first}\n{early}\n{second}\n{late}"
        ))
    };
    proved("gfx1100", &body(["LIFETIME_END %stack.0", "LIFETIME_END %stack.1"]));
    doubted("gfx1100", &body(["LIFETIME_START %stack.1", "LIFETIME_END %stack.0"]), "share a slot");
}

#[test]
fn an_lds_offset_is_unsigned() {
    let lines = "<<DS_WRITE_B32_gfx9 %0, %1, 256, 0;e|>>\n%9:vgpr_32 = COPY %0
        <<DS_WRITE_B32_gfx9 %0, %1, -256|DS_WRITE2ST64_B32_gfx9 %0, %1, %1, 1, ?>>, 0;e";
    proved("gfx900", &observing(&lines.replace('?', "255")));
    miscompile("gfx900", &observing(&lines.replace('?', "254")));
}

#[test]
fn a_swap_between_lanes_shrinks_only_without_its_controls() {
    let lines = "%8:vgpr_32, %9:vgpr_32 = V_PERMLANE16_SWAP_B32_<<e64 %0, %1, ?|e32 %0, %1>>;e";
    proved("gfx950", &observing(&lines.replace('?', "0, 0")));
    unproved("gfx950", &observing(&lines.replace('?', "1, 0")), "");
}

#[test]
fn an_uninterpreted_opcode_shrinks() {
    let lines = "%9:vgpr_32 = V_MIN_LEGACY_F32_<<e64 0, %0, 0, %1, 0, 0|e32 ?>>;f";
    proved("gfx700", &observing(&lines.replace('?', "%0, %1")));
    unproved("gfx700", &observing(&lines.replace('?', "%1, %0")), "");
}

#[test]
fn a_scalar_carry_pseudo_is_expanded_for_either_unit() {
    let with = |expanded: &str| {
        observing(&format!(
            "%2:sreg_32 = COPY $sgpr0\n%3:sreg_32 = COPY $sgpr1
            %4:sreg_32, %5:sreg_64_xexec = S_UADDO_PSEUDO %2, %3, implicit-def dead $scc
            <<%6:sreg_32, %7:sreg_64_xexec = S_SUB_CO_PSEUDO %4, %3, %5, implicit-def dead $scc|{expanded}>>
            %9:vgpr_32 = V_CNDMASK_B32_e64 0, %0, 0, %6, %7;e"
        ))
    };
    let scalar = "S_CMP_LG_U64 %5, 0, implicit-def $scc
        %6:sreg_32 = S_SUBB_U32 %4, %3, implicit-def $scc, implicit $scc
        %7:sreg_64_xexec = S_CSELECT_B64 -1, 0, implicit $scc";
    proved("gfx1030 +wavefrontsize64", &with(scalar));
    miscompile("gfx1030 +wavefrontsize64", &with(&scalar.replace("_LG_", "_EQ_")));
    let vector = "%6:vgpr_32, %7:sreg_64_xexec = V_SUBB_U32_e64 %4, %3, %5, 0;e";
    proved("gfx1030 +wavefrontsize64", &with(vector));
    miscompile("gfx1030 +wavefrontsize64", &with(&vector.replace("%4, %3", "%3, %4")));
}

#[test]
fn a_barrier_is_given_its_initial_scc() {
    let lines = "<<|S_CMP_EQ_U32 0, 0, implicit-def $scc>>
        S_BARRIER_SIGNAL_ISFIRST_IMM -1, implicit-def $scc, implicit $scc
        %9:sreg_32 = S_CSELECT_B32 -1, 0, implicit $scc";
    proved("gfx1200", &observing(lines));
    miscompile("gfx1200", &observing(&lines.replace("|S_CMP", "S_CMP").replace(">>", "|>>")));
}

#[test]
fn a_condition_is_merged_in_the_upper_lanes_too() {
    let lines = "bb.0:\nsuccessors: %bb.1, %bb.2\n%0:vgpr_32 = COPY $vgpr0
        %1:sreg_64 = V_CMP_LT_I32_e64 %0, 0;e\n%2:sreg_64 = S_MOV_B64 -1\n<<%3:vreg_1 = COPY %2|>>
        %4:sreg_64 = SI_IF %1, %bb.2, implicit-def $exec, implicit-def $scc;e\nS_BRANCH %bb.1
        bb.1:\nsuccessors: %bb.2\n%5:sreg_64 = S_MOV_B64 0
        <<%6:vreg_1 = COPY %5|%6:sreg_64 = ?, implicit-def $scc>>
        bb.2:\n<<%7:vreg_1 = PHI %3|%7:sreg_64 = PHI %2>>, %bb.0, %6, %bb.1
        SI_END_CF %4, implicit-def $exec, implicit-def $scc;e\n%8:sreg_64_xexec = COPY %7
        %9:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %8;e\nS_ENDPGM 0, implicit %9";
    proved("gfx900", &lines.replace('?', "S_XOR_B64 $exec, -1"));
    miscompile("gfx900", &lines.replace('?', "S_AND_B64 $exec, 0"));
}

#[test]
fn a_waterfall_loop_may_keep_the_lanes_that_remain_in_a_register() {
    let body = "bb.0:\n%0:vgpr_32 = COPY $vgpr0\n%2:sreg_32 = S_MOV_B32 $exec_lo
        <<|bb.1:\n%4:sreg_32 = PHI %2, %bb.0, %5, %bb.2>>
        %3:sreg_32 = <<COPY %0|V_READFIRSTLANE_B32 %0;e>>
        <<|V_CMPX_EQ_U32_nosdst_e32 %3, %0, implicit-def $exec;e\nbb.2:>>
        %9:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, %3, 0, 0, 0;e
        <<|%5:sreg_32 = S_ANDN2_WREXEC_B32 ?, implicit-def $exec, implicit-def $scc;e>>
        <<|SI_WATERFALL_LOOP %bb.1;e\nbb.3:>>\n$exec_lo = S_MOV_B32 %2\nS_ENDPGM 0, implicit %9";
    proved("gfx1100", &body.replace('?', "%4"));
    // Right in the first round, after which it brings back the lanes that are done.
    unproved("gfx1100", &body.replace('?', "%2"), "branch");
}

#[test]
fn a_value_is_undefined_only_in_the_lanes_that_a_waterfall_loop_has_done() {
    let body = "bb.0:\n%0:vgpr_32 = COPY $vgpr0\n%2:sreg_32 = S_MOV_B32 $exec_lo
        bb.1:\n%4:sreg_32 = PHI %2, %bb.0, %5, %bb.2\n<<|%1:vgpr_32 = PHI %0, %bb.0, ?, %bb.2>>
        %3:sreg_32 = V_READFIRSTLANE_B32 <<%0|%1>>;e
        V_CMPX_EQ_U32_nosdst_e32 %3, <<%0|%1>>, implicit-def $exec;e
        bb.2:\n%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, %3, 0, 0, 0;e
        %5:sreg_32 = S_ANDN2_WREXEC_B32 %4, implicit-def $exec, implicit-def $scc;e
        SI_WATERFALL_LOOP %bb.1;e\nbb.3:\n$exec_lo = S_MOV_B32 %2\nS_ENDPGM 0, implicit %9";
    proved("gfx1100", &body.replace('?', "undef %6:vgpr_32"));
    miscompile("gfx1100", &body.replace('?', "%9"));
}

#[test]
fn a_kill_takes_only_the_bits_of_active_lanes() {
    let lines = "%2:sreg_64 = V_CMP_LT_U32_e64 %0, %1;e\n%3:sreg_64 = <<COPY %2|? %2, $exec, implicit-def $scc>>
        SI_KILL_I1_PSEUDO %3, 0, implicit-def $exec, implicit-def $scc;e\n%9:vgpr_32 = COPY %0";
    proved("gfx900", &observing(&lines.replace('?', "S_ORN2_B64")));
    miscompile("gfx900", &observing(&lines.replace('?', "S_XOR_B64")));
}

#[test]
fn the_base_of_a_descriptor_may_move_into_a_64_bit_address() {
    let lines = "%2:vreg_64 = COPY $vgpr2_vgpr3\n%3:sgpr_64 = COPY $sgpr0_sgpr1\n%4:sgpr_64 = COPY $sgpr2_sgpr3
        <<|%5:sgpr_64 = S_MOV_B64 0\n%6:vreg_64 = V_?_U64_PSEUDO %2, %3, implicit-def dead $vcc;e>>
        %7:sgpr_128 = REG_SEQUENCE <<%3|%5>>, %subreg.sub0_sub1, %4, %subreg.sub2_sub3
        %9:vgpr_32 = BUFFER_LOAD_DWORD_ADDR64 <<%2|%6>>, %7, 0, 0, 0, 0;e";
    proved("gfx700", &observing(&lines.replace('?', "ADD")));
    miscompile("gfx700", &observing(&lines.replace('?', "SUB")));
}
