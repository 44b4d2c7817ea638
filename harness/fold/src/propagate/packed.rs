//! A pair of 16-bit constants can become an inline constant by reading its halves in another way.
//!
//! ```text
//! %0 = S_MOV_B32 0x3c003c00                   (1.0, 1.0)
//! %2 = V_PK_ADD_F16 8, %1, 8, %0, …      =>   %2 = V_PK_ADD_F16 8, %1, 0, 0x3c00, …
//! ```
//!
//! Modifier bit 2 (`op_sel`) makes the low result read the high half; bit 3 (`op_sel_hi`) does
//! so for the high result. Failing that, an integer add becomes a subtract of the negated pair.

use super::bf16;
use crate::pass::{Folded, Pass, require};
use crate::steps::{Departure, Rule};
use difftest_amdgpu::{
    Constants, Feature, Opcode, OpcodeFlags, OperandInfo, OperandKind, OperandName,
    SourceModifiers, ValueType, op,
};
use difftest_mir::{Operand, Slot};

const LOW_FROM_HIGH: SourceModifiers = SourceModifiers::OP_SEL;
const HIGH_FROM_HIGH: SourceModifiers = SourceModifiers::OP_SEL_HI;

/// Whether the operand's halves can be selected freely, so that the constant is worth a try.
pub(super) fn may_be_reselected(pass: &Pass, slot: Slot, value: Operand) -> bool {
    let desc = pass.func[slot.inst].desc();
    let (Operand::Imm(value), Some(info)) = (value, desc.operands().get(slot.index)) else {
        return false;
    };
    let is_pair = matches!(
        info.kind.value_type(),
        Some(ValueType::V2I16 | ValueType::V2F16 | ValueType::V2Bf16)
    );
    let is_matrix = desc.is(OpcodeFlags::MAI | OpcodeFlags::WMMA | OpcodeFlags::SWMMAC);
    let has_dot_hazard = desc.is(OpcodeFlags::DOT)
        && (pass.has(Feature::GFX940_INSTS) || pass.has(Feature::GFX11_INSTS));
    // Plain VOP3 ignores op_sel on a packed source, which does no harm if both halves are equal.
    let ignores_op_sel = desc.is(OpcodeFlags::VOP3) && !desc.is(OpcodeFlags::VOP3P);
    desc.is(OpcodeFlags::PACKED)
        && is_pair
        && !is_matrix
        && !has_dot_hazard
        && (!ignores_op_sel || value as u16 == (value >> 16) as u16)
}

pub(super) fn fold(pass: &mut Pass, slot: Slot, value: i64) -> Option<Folded> {
    let user = &pass.func[slot.inst];
    let info = &user.desc().operands()[slot.index];
    if info.kind.is_inline(value, pass.subtarget()) {
        pass.func.set_operand(slot, Operand::Imm(value));
        return pass.folded(Rule::PackedInline);
    }

    let modifiers_slot = pass.func.slot(slot.inst, info.name?.modifiers()?)?;
    let modifiers = SourceModifiers::from_bits_retain(pass.func[modifiers_slot].as_imm()?);
    let half = |select| (value >> if modifiers.contains(select) { 16 } else { 0 }) as u16;
    let (low, high) = (half(LOW_FROM_HIGH), half(HIGH_FROM_HIGH));

    let ((constant, select), rule) = match inline_spelling(pass, info, low, high) {
        Some(spelling) => (spelling, Rule::PackedOpSel),
        None => {
            let opposite = match user.opcode {
                op::V_PK_ADD_U16 => op::V_PK_SUB_U16,
                op::V_PK_SUB_U16 => op::V_PK_ADD_U16,
                _ => return None,
            };
            // A saturating add is no subtract.
            require(info.name == Some(OperandName::Src1) && user.field(OperandName::Clamp) == 0)?;
            let spelling = inline_spelling(pass, info, low.wrapping_neg(), high.wrapping_neg())?;
            pass.func.set_opcode(slot.inst, opposite);
            (spelling, Rule::PackedNegation)
        }
    };
    // This one has no op_sel, and an inline constant fills only its low half.
    let loses_half = is_pk_fmac(pass.func[slot.inst].opcode) && constant as u32 != value as u32;
    pass.depart_if(loses_half, Departure::PkFmacLosesHighHalf)?;
    bf16::check(pass, slot, constant, select)?;
    let modifiers = modifiers.difference(LOW_FROM_HIGH | HIGH_FROM_HIGH) | select;
    pass.func.set_operand(modifiers_slot, Operand::Imm(modifiers.bits()));
    pass.func.set_operand(slot, Operand::Imm(constant));
    pass.folded(rule)
}

/// In any of its forms.
pub(super) fn is_pk_fmac(opcode: Opcode) -> bool {
    opcode.name().starts_with("V_PK_FMAC_F16")
}

/// An inline constant and a selection of its halves that give `low` and `high`.
fn inline_spelling(
    pass: &Pass,
    info: &OperandInfo,
    low: u16,
    high: u16,
) -> Option<(i64, SourceModifiers)> {
    let pair = |low: u16, high: u16| i64::from(high) << 16 | i64::from(low);
    // Only an integer operand has constants whose low half is zero: the 32-bit floats.
    let has_32_bit_floats =
        matches!(info.kind, OperandKind::Source(ValueType::V2I16, Constants::InlineOrLiteral));
    let spellings = [
        (true, pair(low, high), HIGH_FROM_HIGH),
        (low == high, pair(low, 0), SourceModifiers::empty()),
        (low == high, (low as i16).into(), SourceModifiers::empty()),
        (low == high && has_32_bit_floats, pair(0, low), LOW_FROM_HIGH | HIGH_FROM_HIGH),
        (low != high, pair(high, low), LOW_FROM_HIGH),
    ];
    let is_usable = |&(gives_pair, constant, _): &(bool, i64, SourceModifiers)| {
        gives_pair && info.kind.is_inline(constant, pass.subtarget())
    };
    spellings.into_iter().find(is_usable).map(|(_, constant, select)| (constant, select))
}
