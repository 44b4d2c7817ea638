//! Where the hardware supplies an inline bf16 constant otherwise than in the low half alone.
//!
//! ```text
//! V_DOT2_F32_BF16 8, 0x3f80, …      GFX11 and GFX12.0 put it in both halves
//! V_PK_MUL_BF16 8, %0, 0, 0x4080    gfx1250 supplies the f32 4.0, whose low half is 0
//! ```
//!
//! The first was captured on GPUs for AMD's rocjitsu emulator. The second is in the CDNA5 manual,
//! 7.2.2 and 7.7.

use crate::pass::Pass;
use crate::steps::Departure;
use difftest_amdgpu::{Feature, OpcodeFlags, SourceModifiers, ValueType};
use difftest_mir::Slot;

const INV_2PI: u32 = 0x3e22_f983;

/// The halves of a word that go to the low and the high result.
fn selected(word: i64, select: SourceModifiers) -> [u16; 2] {
    [SourceModifiers::OP_SEL, SourceModifiers::OP_SEL_HI]
        .map(|bit| (word >> if select.contains(bit) { 16 } else { 0 }) as u16)
}

/// Whether the operand reads from `constant`, under these modifiers, the halves that MIR has.
pub(super) fn check(pass: &Pass, slot: Slot, constant: i64, select: SourceModifiers) -> Option<()> {
    let user = &pass.func[slot.inst];
    let (kind, name) = (user.desc().operands()[slot.index].kind, user.opcode.name());
    let value_type = match kind.value_type() {
        Some(bf16 @ (ValueType::Bf16 | ValueType::V2Bf16)) => bf16,
        // The true 16-bit form of V_FMA_MIXLO_BF16 is typed as if it read f16.
        Some(ValueType::F16) if name.starts_with("V_FMA_MIX_BF16") => ValueType::Bf16,
        _ => return Some(()),
    };
    let is_pair = value_type == ValueType::V2Bf16;
    // The encoder looks only at the operand's own bits, so what llc takes for a literal may be inline.
    let encoded = if is_pair { constant } else { (constant as i16).into() };
    if !value_type.is_inline(encoded, pass.subtarget()) {
        return Some(());
    }
    let read = |word| selected(word, select).into_iter().take(1 + usize::from(is_pair));
    let differs = |supplied: u32| read(supplied.into()).ne(read(constant));
    let low = u32::from(constant as u16);

    if !pass.has(Feature::GFX1250_INSTS) {
        let repeats = pass.has(Feature::GFX11_INSTS) && name.starts_with("V_DOT2_F32_BF16");
        return pass
            .depart_if(repeats && differs(low << 16 | low), Departure::Dot2Bf16InlineConstant);
    }
    // A mixed-precision source without op_sel_hi is an f32. The sources do not settle what the
    // other conversions and the matrix instructions get.
    let gets_f32 = name.starts_with("V_PK_")
        || name.starts_with("V_FMA_MIX") && select.contains(SourceModifiers::OP_SEL_HI)
        || name.starts_with("V_CVT_F32_BF16")
        || user.is(OpcodeFlags::TRANS);
    let is_float = !ValueType::I16.is_inline((constant as i16).into(), pass.subtarget());
    let single = if low == INV_2PI >> 16 { INV_2PI } else { low << 16 };
    pass.depart_if(gets_f32 && is_float && differs(single), Departure::Bf16InlineInHighHalf)
}
