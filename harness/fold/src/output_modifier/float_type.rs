//! The floating-point type of an opcode's result, which only its name tells.

use difftest_amdgpu::Opcode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FloatType {
    F16,
    Bf16,
    F32,
    F64,
}

impl FloatType {
    /// The first type in a name is the result's, as in `V_CVT_F16_F32`. An integer has none.
    pub(super) fn of_result(opcode: Opcode) -> Option<Self> {
        // The first step of a 16-bit interpolation keeps full precision.
        if opcode.name().starts_with("V_INTERP_P1") {
            return Some(Self::F32);
        }
        opcode.name().split('_').find_map(|word| match word {
            "F16" => Some(Some(Self::F16)),
            "BF16" => Some(Some(Self::Bf16)),
            "F32" => Some(Some(Self::F32)),
            "F64" => Some(Some(Self::F64)),
            "I16" | "U16" | "I32" | "U32" | "B16" | "B32" => Some(None),
            _ => None,
        })?
    }
}
