//! A constant must give the instruction the bits that its register gave.
//!
//! MIR holds a number, and the assembler encodes it by the operand's type. Where the instruction
//! reads more of the operand than that type, or reads it as another, it gets other bits back:
//!
//! ```text
//! V_FMA_F16_gfx9_e64 4, 0x42003c00, …     op_sel reads a high half that was never encoded
//! V_FMA_MIX_F32 0, 0x4000, …              the f16 2.0 is read as the f32 2.0
//! V_DOT2_F16_F16_e64 0, 0x3c00, …         an inline constant fills both halves
//! V_WMMA_F16_… 8, 0x3c00, …               or every element of an accumulator
//! V_PK_ADD_F32 8, 0x4000000000000000, …   the pair (0, 2.0) is encoded by its low half
//! ```

use super::{bf16, packed};
use crate::legality::source_modifiers;
use crate::pass::Pass;
use crate::steps::Departure;
use difftest_amdgpu::{OpcodeFlags, SourceModifiers, ValueType};
use difftest_mir::Slot;

pub(super) fn check(pass: &Pass, slot: Slot, value: i64) -> Option<()> {
    use ValueType::{Bf16, F16, F64, I16, V2Bf16, V2F16, V2F32, V2I16, V2I32};
    let user = &pass.func[slot.inst];
    let info = &user.desc().operands()[slot.index];
    let modifiers = source_modifiers(user, info);
    let is_inline = info.kind.is_inline(value, pass.subtarget());
    let is_inline_integer = |value: i64| I16.is_inline(value, pass.subtarget());
    let (low, high) = (value as i16, (value >> 16) as i16);
    bf16::check(pass, slot, value, modifiers)?;

    match info.kind.value_type() {
        // GFX11's tables give this type to an accumulator of 32-bit elements.
        Some(F64) if user.is(OpcodeFlags::WMMA) && !user.opcode.name().contains("F64") => {
            pass.depart_if(value != value.rotate_left(32), Departure::WmmaAccumulatorNotSplat)
        }
        Some(F16 | Bf16 | I16 | V2F16 | V2Bf16 | V2I16) if user.is(OpcodeFlags::WMMA) => {
            let is_repeated = value == value.rotate_left(16);
            pass.depart_if(!is_repeated, Departure::WmmaAccumulatorNotSplat)
        }
        // Only the mixed-precision instructions have such a source in this encoding.
        Some(F16 | Bf16)
            if user.is(OpcodeFlags::VOP3P) && !modifiers.contains(SourceModifiers::OP_SEL_HI) =>
        {
            let is_converted = is_inline && !is_inline_integer((value as i32).into());
            pass.depart_if(is_converted, Departure::MixF32SourceInlineF16)
        }
        Some(F16 | Bf16) if modifiers.contains(SourceModifiers::OP_SEL) => {
            let supplied = match is_inline_integer(low.into()) {
                // A dot product's addend gets an inline constant whichever half it picks.
                _ if is_inline && user.is(OpcodeFlags::DOT) => low,
                true => low >> 15,
                false => 0,
            };
            pass.depart_if(high != supplied, Departure::ConstantIntoHighHalf)
        }
        Some(V2I16 | V2F16 | V2Bf16) => {
            let repeats = user.desc().flags().contains(OpcodeFlags::PACKED | OpcodeFlags::VOP3)
                && !user.is(OpcodeFlags::VOP3P)
                && !packed::is_pk_fmac(user.opcode);
            pass.depart_if(repeats && is_inline && low != high, Departure::Dot2InlineConstant)
        }
        Some(V2F32 | V2I32) => {
            let reads_high =
                modifiers.intersects(SourceModifiers::OP_SEL | SourceModifiers::OP_SEL_HI);
            let is_double = F64.is_inline(value, pass.subtarget()) && i32::try_from(value).is_err();
            pass.depart_if(reads_high && is_double, Departure::PackedF32InlineDouble)
        }
        _ => Some(()),
    }
}
