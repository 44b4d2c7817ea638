//! Up to GFX9 a 16-bit maximum, multiply or add clears the high half of its register, and
//! instruction selection counts on that for a zero extension. An instruction that keeps or fills
//! that half cannot take over from one of them if anything reads it.

use crate::analysis::readers_until_overwritten;
use crate::legality::source_modifiers;
use crate::moves::{self, constant};
use crate::pass::Pass;
use crate::steps::Departure;
use difftest_amdgpu::OperandName::{
    Data0, DstUnused, OpSel, Src0, Src0Sel, Src1, Src1Sel, Src2, Vdata, VdstIn,
};
use difftest_amdgpu::{Generation, OpcodeFlags, SourceModifiers, ValueType, op};
use difftest_mir::{Function, Inst, Reg, Slot};
use rustc_hash::FxHashSet;

pub(super) fn check(pass: &Pass, erased: Inst, def: Inst) -> Option<()> {
    let func = &*pass.func;
    let keeps_half = func.subtarget.generation() == Generation::Gfx9 && func[def].desc().has(OpSel);
    // It makes a pair, or SDWA leaves or extends into what it does not write.
    let fills_half = func[def].opcode.name().contains("_PK") || func[def].field(DstUnused) != 0;
    let loses_zeros =
        func[erased].opcode.zeroes_high_half(&func.subtarget) && (keeps_half || fills_half);
    pass.depart_if(loses_zeros && is_read(pass, erased), Departure::ModifierKeepsHighHalf)
}

/// Whether the high half of the result matters.
fn is_read(pass: &Pass, inst: Inst) -> bool {
    let (func, budget) = (&*pass.func, &pass.budget);
    let (mut pending, mut seen) = (vec![inst], FxHashSet::default());
    while let Some(carrier) = pending.pop() {
        let readers = match func[carrier].result().filter(|_| seen.insert(carrier)).map(|it| it.reg)
        {
            Some(Reg::Virtual(reg)) => func.uses(reg).collect(),
            Some(Reg::Physical(reg)) => readers_until_overwritten(func, carrier, reg, budget),
            _ => Vec::new(),
        };
        for slot in budget.metered(readers.into_iter()) {
            match classify(pass, slot) {
                Use::Read => return true,
                Use::PassedOn => pending.push(slot.inst),
                Use::Dropped => {}
            }
        }
    }
    false
}

/// What a use does with the high half.
enum Use {
    Read,
    PassedOn,
    Dropped,
}

fn classify(pass: &Pass, slot: Slot) -> Use {
    let func = &*pass.func;
    let user = &func[slot.inst];
    let name = user.desc().operands().get(slot.index).and_then(|info| info.name);
    let value_of = |name| {
        constant(func, &func[moves::origin(func, func.slot(slot.inst, name)?, &pass.budget)])
    };
    let is_low_mask = |name| value_of(name).is_some_and(|mask| mask as u32 >> 16 == 0);
    let shifts_out = |name| value_of(name).is_some_and(|amount| amount & 31 >= 16);
    let picks_none_of = |bytes: [u8; 3]| {
        value_of(Src2)
            .is_some_and(|it| !(it as u32).to_le_bytes().iter().any(|it| bytes.contains(it)))
    };
    let field_end = || Some((value_of(Src1)? & 31) + (value_of(Src2)? & 31));
    let is_physical = func[slot].as_virtual().is_none();
    match user.opcode {
        // The calling convention leaves the high half of a 16-bit value free.
        _ if is_physical && user.is(OpcodeFlags::CALL | OpcodeFlags::RETURN) => Use::Dropped,
        op::V_AND_B32_e32 | op::V_AND_B32_e64 if is_low_mask(Src0) || is_low_mask(Src1) => {
            Use::Dropped
        }
        op::V_LSHLREV_B32_e32 | op::V_LSHLREV_B32_e64 if shifts_out(Src0) => Use::Dropped,
        op::V_LSHL_OR_B32_e64 if name == Some(Src0) && shifts_out(Src1) => Use::Dropped,
        // The selectors of a source's two high bytes, and of its sign.
        op::V_PERM_B32_e64 if name == Some(Src0) && picks_none_of([6, 7, 11]) => Use::Dropped,
        op::V_PERM_B32_e64 if name == Some(Src1) && picks_none_of([2, 3, 9]) => Use::Dropped,
        op::V_BFI_B32_e64 if name == Some(Src1) && is_low_mask(Src0) => Use::Dropped,
        op::V_BFE_I32_e64 | op::V_BFE_U32_e64
            if name == Some(Src0) && field_end().is_some_and(|end| end <= 16) =>
        {
            Use::Dropped
        }
        op::PHI | op::REG_SEQUENCE | op::V_CNDMASK_B32_e32 | op::V_CNDMASK_B32_e64 => Use::PassedOn,
        op::V_AND_B32_e32 | op::V_OR_B32_e32 | op::V_XOR_B32_e32 => Use::PassedOn,
        op::V_AND_B32_e64 | op::V_OR_B32_e64 | op::V_XOR_B32_e64 => Use::PassedOn,
        // A write to the high half takes only the low one from its tied input.
        _ if name == Some(VdstIn) && user.opcode.name().contains("HI") => Use::Dropped,
        _ if moves::source(func, slot.inst) == Some(slot) => Use::PassedOn,
        _ if reads_only_low_half(func, slot) => Use::Dropped,
        _ => Use::Read,
    }
}

fn reads_only_low_half(func: &Function, slot: Slot) -> bool {
    let user = &func[slot.inst];
    let Some(info) = user.desc().operands().get(slot.index) else { return false };
    let selects = |bits| source_modifiers(user, info).intersects(bits);
    let has_word = |words: &[&str]| user.opcode.name().split('_').any(|it| words.contains(&it));
    match info.kind.value_type() {
        _ if user.is(OpcodeFlags::SDWA) => {
            const LOW_PARTS: [i64; 3] = [0, 1, 4];
            const DWORD: i64 = 6;
            let part = user.field(if info.name == Some(Src0) { Src0Sel } else { Src1Sel });
            let is_16_bit = matches!(info.kind.value_type(), Some(ValueType::I16 | ValueType::F16));
            matches!(info.name, Some(Src0 | Src1))
                && (LOW_PARTS.contains(&part) || part == DWORD && is_16_bit)
        }
        // A mixed-precision source is an f32 unless op_sel_hi is set.
        Some(ValueType::F16) if user.is(OpcodeFlags::VOP3P) => {
            selects(SourceModifiers::OP_SEL_HI) && !selects(SourceModifiers::OP_SEL)
        }
        Some(ValueType::I16 | ValueType::F16) => !selects(SourceModifiers::OP_SEL),
        Some(ValueType::V2I16 | ValueType::V2F16) => {
            user.is(OpcodeFlags::VOP3P)
                && !selects(SourceModifiers::OP_SEL | SourceModifiers::OP_SEL_HI)
        }
        _ => {
            let is_data = matches!(info.name, Some(Vdata | Data0));
            is_data && has_word(&["SHORT", "BYTE", "B16", "B8", "D16"]) && !has_word(&["HI"])
        }
    }
}
