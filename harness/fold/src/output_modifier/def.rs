//! The instruction that takes the modifier.

use crate::moves;
use crate::pass::Pass;
use crate::propagate::accumulator::mad_form;
use crate::rewrite::build_like;
use crate::steps::{Departure, Rule};
use difftest_amdgpu::{Opcode, OperandName, op};
use difftest_mir::{Inst, Operand, RegFlags, RegOperand};

/// The type of an opcode's result, which only its name tells.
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

/// A modifier applies to what the instruction computes, not to the bits that it moves or keeps.
pub(super) fn check_writes_plain_result(
    pass: &Pass,
    def: Inst,
    float_type: FloatType,
) -> Option<()> {
    const SDWA_WORD_0: i64 = 4;
    const SDWA_DWORD: i64 = 6;
    let is_plain = match pass.func[def].named(OperandName::DstSel).and_then(Operand::as_imm) {
        None | Some(SDWA_DWORD) => true,
        Some(select) => select == SDWA_WORD_0 && float_type == FloatType::F16,
    };
    pass.depart_if(!is_plain || keeps_old_lanes(pass, def), Departure::ModifierIntoPartialWrite)
}

/// DPP leaves `old` in the lanes that its masks leave out, and without `bound_ctrl` in those whose
/// source lane is off.
fn keeps_old_lanes(pass: &Pass, def: Inst) -> bool {
    const ALL_ROWS_ALL_BANKS_BOUND: [Operand; 3] =
        [Operand::Imm(15), Operand::Imm(15), Operand::Imm(1)];
    let (func, dpp) = (&*pass.func, &pass.func[def]);
    let Some(control) = dpp.desc().position(OperandName::DppCtrl) else { return false };
    let is_undefined = |old: RegOperand| {
        old.is(RegFlags::UNDEF)
            || moves::def_of(func, old).is_some_and(|it| func[it].opcode == op::IMPLICIT_DEF)
    };
    dpp.operands.get(control + 1..control + 4) != Some(&ALL_ROWS_ALL_BANKS_BOUND)
        && !dpp.named(OperandName::Old).and_then(Operand::as_reg).is_some_and(is_undefined)
}

/// A modifier costs a MAC its 32-bit encoding, the only reason to keep its accumulator tied.
pub(super) fn untie_accumulator(pass: &mut Pass, def: Inst) {
    let (func, subtarget) = (&*pass.func, pass.subtarget());
    let mad = match func[def].opcode {
        op::V_MAC_LEGACY_F32_e64 => Some(op::V_MAD_LEGACY_F32_e64),
        opcode => mad_form(opcode),
    };
    let Some(mad) = mad.filter(|mad| mad.is_encodable(subtarget)) else { return };
    let named = |name: Option<OperandName>| func[def].named(name?).copied();
    let operands =
        func.desc(mad).operands().iter().map(|info| named(info.name).unwrap_or(Operand::Imm(0)));
    let operands: Vec<Operand> = operands.collect();
    build_like(pass.func, def, mad, operands);
    pass.func.remove(def);
    pass.note(Rule::ModifiedMacToMad);
}
