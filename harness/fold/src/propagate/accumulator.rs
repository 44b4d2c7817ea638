//! An accumulator that is tied to the result can only be a register. Each such instruction has a
//! form with a free third source.
//!
//! ```text
//! V_MAC_F32_e64 …, %a, …, %b, …, %c        =>   V_MAD_F32_e64 …, %a, …, %b, …, 1065353216
//! S_FMAC_F32 %a, %b, %c                    =>   S_FMAAK_F32 %a, %b, 1092616192
//! %d = V_MFMA_…_mac_e64 %a, %b, %c         =>   early-clobber %d = V_MFMA_…_e64 %a, %b, 0
//! ```
//!
//! A constant in a multiplicand of S_FMAC_F32 needs no other form, so S_FMAMK_F32 is never made.

use super::plan::{Offer, Plans, Room};
use crate::legality;
use crate::moves::Value;
use crate::pass::{Folded, Pass, require};
use crate::rewrite::untie;
use crate::steps::{Guard, Rule};
use difftest_amdgpu::OperandName::{OpSel, Src2};
use difftest_amdgpu::{Opcode, Relation, op};
use difftest_mir::{Operand, RegFlags, RegOperand, Slot};

pub(crate) fn mad_form(mac: Opcode) -> Option<Opcode> {
    Some(match mac {
        op::V_MAC_F16_e64 => op::V_MAD_F16_e64,
        op::V_MAC_F32_e64 => op::V_MAD_F32_e64,
        op::V_FMAC_F16_e64 => op::V_FMA_F16_gfx9_e64,
        op::V_FMAC_F16_t16_e64 => op::V_FMA_F16_gfx9_t16_e64,
        op::V_FMAC_F16_fake16_e64 => op::V_FMA_F16_gfx9_fake16_e64,
        op::V_FMAC_F32_e64 => op::V_FMA_F32_e64,
        op::V_FMAC_LEGACY_F32_e64 => op::V_FMA_LEGACY_F32_e64,
        op::V_FMAC_F64_e64 => op::V_FMA_F64_e64,
        _ => return None,
    })
}

pub(super) fn offer_as_mad(
    pass: &mut Pass,
    plans: &mut Plans,
    slot: Slot,
    value: Value,
    find_room: Offer,
) -> Option<Folded> {
    let (inst, mac) = (slot.inst, pass.func[slot.inst].opcode);
    let (mad, accumulator) = (mad_form(mac)?, pass.func.slot(inst, Src2)?);
    let added_op_sel = pass
        .desc(mad)
        .position(OpSel)
        .filter(|_| !pass.desc(mac).has(OpSel))
        .map(|it| inst.slot(it));

    // Legality depends on the opcode, so the MAD is tried in place.
    pass.func.set_opcode(inst, mad);
    added_op_sel.inspect(|&op_sel| pass.func.insert_operand(op_sel, Operand::Imm(0)));
    if find_room(pass, plans, slot, value).is_none() {
        added_op_sel.inspect(|&op_sel| pass.func.remove_operand(op_sel));
        pass.func.set_opcode(inst, mac);
        return None;
    }
    untie(pass.func, accumulator);
    pass.folded(Rule::MacToMad)
}

pub(super) fn offer_as_fmaak(
    pass: &mut Pass,
    plans: &mut Plans,
    slot: Slot,
    value: Value,
) -> Option<Folded> {
    let inst = slot.inst;
    require(pass.func[inst].opcode == op::S_FMAC_F32 && pass.func.slot(inst, Src2)? == slot)?;
    let literal = Operand::Imm(value.operand()?.as_imm()?);
    pass.func.set_opcode(inst, op::S_FMAAK_F32);
    if !legality::allows(pass, slot, literal) {
        pass.func.set_opcode(inst, op::S_FMAC_F32);
        return None;
    }
    untie(pass.func, slot);
    pass.note(Rule::ScalarFmaak);
    plans.add(pass, slot, value, Room::ScalarFmaak)
}

/// Another operand has taken the literal since the offer.
pub(super) fn undo_fmaak(pass: &mut Pass, accumulator: Slot) {
    if !pass.replayer.fmaak_two_literals() {
        pass.func.set_opcode(accumulator.inst, op::S_FMAC_F32);
        pass.func.edit_reg(accumulator, |reg| RegOperand { tied_to: Some(0), ..reg });
    }
}

/// Frees the operand for a constant. Of the tied operands, only an MFMA's can be freed here.
pub(super) fn untie_mfma(pass: &mut Pass, slot: Slot) -> Option<()> {
    let Some(result) = pass.func[slot].as_reg()?.tied_to else { return Some(()) };
    let untied =
        pass.need(pass.func[slot.inst].desc().related(Relation::EarlyClobber), Guard::Tied)?;
    pass.func.set_opcode(slot.inst, untied);
    untie(pass.func, slot);
    // The result is written while the sources are still being read.
    if pass.desc(untied).operands()[usize::from(result)].early_clobber {
        pass.func.edit_reg(slot.inst.slot(result.into()), |reg| reg.with(RegFlags::EARLY_CLOBBER));
    }
    pass.note(Rule::UntieMfma);
    Some(())
}
