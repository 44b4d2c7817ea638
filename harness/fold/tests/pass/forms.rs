//! A departure holds for every form of its opcodes, and no further than its fault.

use difftest_fold::StepKind;
use difftest_mir::{Module, ReadOptions};

const BF16: &[&str] = &["bf16-inline-in-high-half"];
const DOT_BF16: &[&str] = &["dot2-bf16-inline-constant"];
const MIX: &[&str] = &["mix-f32-source-inline-f16"];
const NONE: &[&str] = &[];

/// The GPU, the constant in `%c`, the instruction that reads it, and the departures.
#[rustfmt::skip]
const FORMS: &[(&str, i32, &str, &[&str])] = &[
    ("gfx1150", 0xffff, "V_FMA_MIXLO_F16_dpp %v, 0, %v, 0, %v, 3, %c, 0, %v, 0, 0, 1, 15, 15, 0", MIX),
    ("gfx1150", 0xffff, "V_FMA_MIXLO_F16_dpp %v, 0, %v, 0, %v, 11, %c, 0, %v, 0, 0, 1, 15, 15, 0", NONE),
    ("gfx1100", 0x3f80, "V_DOT2_F32_BF16 8, %c, 8, %v, 8, %v, 0, 0, 0, 0, 0", DOT_BF16),
    ("gfx1100", -2, "V_DOT2_F32_BF16 8, %c, 8, %v, 8, %v, 0, 0, 0, 0, 0", DOT_BF16),
    ("gfx1100", -1, "V_DOT2_F32_BF16 8, %c, 8, %v, 8, %v, 0, 0, 0, 0, 0", NONE),
    ("gfx1100", 0x3f80, "V_DOT2_F32_BF16 0, %c, 8, %v, 8, %v, 0, 0, 0, 0, 0", NONE),
    ("gfx950", 0x3f80, "V_DOT2_F32_BF16 8, %c, 8, %v, 8, %v, 0, 0, 0, 0, 0", NONE),
    ("gfx1200", 0x3f80, "V_DOT2_F32_BF16_dpp %v, 8, %v, 8, %c, 8, %v, 0, 0, 0, 0, 0, 1, 15, 15, 0", DOT_BF16),
    ("gfx1200", 0x3c00, "V_DOT2_F16_F16_fake16_e64_dpp %v, 0, %v, 0, %c, 0, %v, 0, 1, 15, 15, 0", &["dot2-inline-constant"]),
    ("gfx1200", 0x3c00, "V_DOT2_F16_F16_fake16_e64 0, %v, 0, %v, 4, %c, 0", &["constant-into-high-half"]),
    ("gfx1250", 0x4080, "V_PK_MUL_BF16 8, %v, 8, %c, 0, 0, 0, 0, 0", BF16),
    ("gfx1250", 0x4080_0000, "V_PK_MUL_BF16 8, %v, 8, %c, 0, 0, 0, 0, 0", BF16),
    ("gfx1250", 0x0004_0004, "V_PK_MUL_BF16 8, %v, 8, %c, 0, 0, 0, 0, 0", NONE),
    ("gfx1250", 0x4080, "V_FMA_MIX_F32_BF16 8, %c, 0, %v, 0, %v, 0, 0, 0", BF16),
    ("gfx1250", 0x4080, "V_FMA_MIX_F32_BF16 0, %c, 0, %v, 0, %v, 0, 0, 0", MIX),
    ("gfx1250", 0x4080, "V_FMA_MIX_F32_BF16_dpp %v, 0, %v, 0, %v, 8, %c, 0, 0, 0, 1, 15, 15, 0", BF16),
    ("gfx1250", 0x4000, "V_FMA_MIX_BF16_t16 8, %c, 0, %v, 0, %v, 0, 0, 0", BF16),
    ("gfx1250", 0x4080, "V_RCP_BF16_fake16_e64 0, %c", BF16),
    ("gfx1250", 0x4080, "V_TANH_BF16_fake16_e32 %c", BF16),
    ("gfx1250", 0x4040, "V_RCP_BF16_fake16_e64 0, %c", NONE),
    ("gfx1250", 0x4080, "V_CVT_F32_BF16_gfx1250_fake16_e64 0, %c, 0", BF16),
    ("gfx1250", 0x4080, "V_CVT_F32_BF16_gfx1250_t16_e64 0, %c.lo16, 0", BF16),
    ("gfx950", 0x4080, "V_CVT_F32_BF16_e32 %c", NONE),
];

#[test]
fn each_form_takes_its_departure() {
    for &(cpu, constant, instruction, expected) in FORMS {
        let text = format!(
            "name: f\nbody: |\n  bb.0:
    %v:vgpr_32 = COPY $vgpr0
    %c:vgpr_32 = V_MOV_B32_e32 {constant}, implicit $exec
    %r:vgpr_32 = {instruction}, implicit $mode, implicit $exec\n"
        );
        let (module, options) = (Module::parse(&text), ReadOptions { cpu, ..Default::default() });
        let function = module.unwrap().functions().next().unwrap().parse(&options);
        let trace = difftest_fold::run(&mut function.expect(instruction));
        let departures = trace.steps().filter(|step| step.kind() == StepKind::Departure);
        let names: Vec<&str> = departures.map(|step| step.name()).collect();
        assert_eq!(names, expected, "{cpu}: {constant:#x} in {instruction}");
    }
}
