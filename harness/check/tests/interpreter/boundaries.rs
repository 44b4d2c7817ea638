//! Calls, returns, inline assembly and bundles: what code outside the function counts on.

use crate::support::{doubted, equivalent, miscompile, observing};

const VALUES: &str = "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = V_NOT_B32_e32 %0;e";

#[test]
fn a_result_leaves_in_the_register_that_the_input_names() {
    miscompile(
        "gfx900",
        &format!("{VALUES}\n<<$vgpr0|$vgpr5>> = COPY %1\nSI_RETURN implicit <<$vgpr0|$vgpr5>>"),
    );
    let both = format!("{VALUES}\n$vgpr0 = COPY %1\n$vgpr1 = COPY %0\nSI_RETURN implicit ");
    equivalent("gfx900", &(both + "<<$vgpr0, implicit $vgpr1|$vgpr1, implicit $vgpr0>>"));
}

#[test]
fn an_argument_goes_in_the_register_that_the_input_names() {
    let call = "%2:sreg_64 = COPY $sgpr0_sgpr1\n? = COPY %1
        $sgpr30_sgpr31 = SI_CALL %2, 0, csr_amdgpu, implicit ?\nS_ENDPGM 0";
    miscompile("gfx900", &format!("{VALUES}\n{}", call.replace('?', "<<$vgpr0|$vgpr1>>")));
}

#[test]
fn inline_assembly_keeps_its_ties_and_clobbers() {
    let asm = |result: &str, rest: &str| {
        observing(&format!("INLINEASM &\"x\", 0, 1835018, def {result} %9:vgpr_32, {rest}"))
    };
    doubted("gfx900", &asm("<<early-clobber|>>", "1835017, %0"), "constraints");
    doubted("gfx900", &asm("", "<<2147483657, %0(tied-def 3)|1835017, %0>>"), "constraints");
    doubted("gfx900", &asm("", "12, implicit-def early-clobber <<$vgpr7|$vgpr8>>"), "constraints");
}

#[test]
fn a_bundle_stays_whole() {
    let lines = "<<BUNDLE implicit-def $sgpr4_sgpr5 {|>>\n$sgpr4_sgpr5 = S_GETPC_B64
        $sgpr4 = S_ADD_U32 $sgpr4, 8, implicit-def $scc\n<<}|>>\n%9:sreg_32 = COPY $sgpr4";
    doubted("gfx900", &observing(lines), "bundle");
}

#[test]
fn whole_quad_mode_is_no_copy() {
    for other in ["COPY %0", "SOFT_WQM %0;e"] {
        doubted("gfx900", &observing(&format!("%9:vgpr_32 = <<WQM %0;e|{other}>>")), "WQM");
    }
}

#[test]
fn a_stack_object_is_no_more_aligned_than_it_says() {
    let lines = "%2:sreg_32 = S_MOV_B32 %stack.0
        %9:sreg_32 = <<S_ADD_I32|S_OR_B32>> %2, ?, implicit-def dead $scc";
    equivalent("gfx900", &observing(&lines.replace('?', "3")));
    miscompile("gfx900", &observing(&lines.replace('?', "12")));
}
