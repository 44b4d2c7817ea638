//! Loads, stores and their memory operands.

use crate::support::{doubted, equivalent, judge, miscompile, observing, proved};

fn load(result: &str, memory: &str) -> String {
    format!("{result}:vgpr_32 = GLOBAL_LOAD_DWORD %2, 0, 0;e :: ({memory} (s32), addrspace 1)")
}

fn with_address(lines: &str) -> String {
    observing(&format!("%2:vreg_64 = COPY $vgpr2_vgpr3\n{lines}"))
}

#[test]
fn only_a_plain_load_may_be_erased() {
    let erased =
        |memory| with_address(&format!("<<{}|>>\n%9:vgpr_32 = COPY %0", load("%3", memory)));
    equivalent("gfx900", &erased("load"));
    miscompile("gfx900", &erased("volatile load"));
    miscompile("gfx900", &erased("load acquire"));
}

#[test]
fn a_memory_operand_keeps_its_ordering_and_gains_no_promise() {
    miscompile("gfx900", &with_address(&load("%9", "<<volatile|>> load")));
    doubted("gfx900", &with_address(&load("%9", "load <<acquire|monotonic>>")), "memory operand");
    doubted("gfx900", &with_address(&load("%9", "<<|invariant>> load")), "`invariant`");
    equivalent("gfx900", &with_address(&load("%9", "<<invariant|>> load")));
}

#[test]
fn a_load_does_not_move_above_an_acquire() {
    let (plain, acquire) = (load("%9", "load"), load("%3", "load acquire"));
    let moved = format!("<<|{plain}>>\n{acquire}\n<<{plain}|>>");
    doubted("gfx900", &with_address(&moved), "moved");
}

#[test]
fn a_byte_load_gives_only_a_byte() {
    let lines =
        "%3:vgpr_32 = GLOBAL_LOAD_? %2, 0, 0;e\n%9:vgpr_32 = <<V_AND_B32_e32 255, %3;e|COPY %3>>";
    equivalent("gfx900", &with_address(&lines.replace('?', "UBYTE")));
    miscompile("gfx900", &with_address(&lines.replace('?', "SBYTE")));
}

#[test]
fn one_address_gives_one_value_in_every_lane() {
    let lines = "%3:sreg_64 = COPY $sgpr0_sgpr1\n%2:vreg_64 = COPY %3
        %4:vgpr_32 = GLOBAL_LOAD_DWORD %2, 0, 0;e
        %5:sreg_32_xm0 = V_READFIRSTLANE_B32 %4;e\n%9:vgpr_32 = COPY <<%5|%4>>";
    equivalent("gfx900", &observing(lines));
}

#[test]
fn merged_image_loads_give_each_channel_in_its_place() {
    let load = |result: &str, words: u32, mask: u32| {
        format!("{result} = IMAGE_LOAD_V{words}_V1 %0, %2, {mask}, 0, 0, 0, 0, 0, 0, 0;e")
    };
    let merged = |mask: u32, part: &str| {
        observing(&format!(
            "%2:sgpr_256 = COPY $sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7
            <<{}|{}>>\n<<{}|%4:vgpr_32 = COPY %5.sub0\n%3:vgpr_32 = COPY %5.{part}>>
            %9:vgpr_32 = V_SUB_U32_e32 %3, %4;e",
            load("%3:vgpr_32", 1, 8),
            load("%5:vreg_64", 2, mask),
            load("%4:vgpr_32", 1, 2),
        ))
    };
    proved("gfx900", &merged(10, "sub1"));
    miscompile("gfx900", &merged(10, "sub0"));
    assert!(judge("gfx900", &merged(6, "sub1")).proof.is_err());
}
