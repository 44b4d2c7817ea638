//! What an operand may hold. Every fold asks here before it changes one.
//!
//! A vector instruction reads its SGPRs and literals over the constant bus, which carries one
//! value, or two from GFX10 on. Any instruction has room for at most one literal. Inline
//! constants cost nothing.

use crate::pass::Pass;
use crate::steps::{Departure, Guard};
use difftest_amdgpu::{
    Constants, Feature, Generation, Opcode, OpcodeFlags, OperandInfo, OperandKind, OperandName,
    PhysReg, RegClass, RegFile, SourceModifiers, ValueType, op,
};
use difftest_mir::{Inst, Instruction, Operand, Reg, RegFlags, RegOperand, Slot};
use smallvec::SmallVec;

/// Whether `value` may stand in `slot`, given the other operands as they are now.
pub(crate) fn allows(pass: &Pass, slot: Slot, value: Operand) -> bool {
    check(pass, slot, value).is_some()
}

pub(crate) fn check(pass: &Pass, slot: Slot, value: Operand) -> Option<()> {
    let inst = &pass.func[slot.inst];
    let info = inst.desc().operands().get(slot.index)?;
    check_dpp_source(pass, inst, info, value)?;
    if is_inline(pass, info, &value) {
        let is_affected =
            pass.subtarget().generation() == Generation::Gfx12 || pass.has(Feature::GFX11_7_INSTS);
        let refuses_inline = is_affected && F16_SCALAR_TRANSCENDENTALS.contains(&inst.opcode);
        pass.stop_if(refuses_inline, Guard::NoInlineConstant)?;
    } else if inst.is(OpcodeFlags::VALU) {
        check_constant_bus(pass, slot, value)?;
    } else if inst.is(OpcodeFlags::SALU) && !value.is_reg() {
        check_scalar_literal(pass, slot, value)?;
    }
    match (value, info.class(pass.subtarget())) {
        (Operand::Reg(_), None) => (info.kind == OperandKind::Unknown).then_some(()),
        (Operand::Reg(reg), Some(_)) => check_register(pass, slot, reg),
        (_, None) => check_wide_literal(pass, inst.opcode, info, value),
        (_, Some(_)) => {
            check_wide_literal(pass, inst.opcode, info, value)?;
            check_constant(pass, inst.opcode, info, value)
        }
    }
}

/// Before GFX11.5, the second source of a DPP instruction has to be a VGPR too.
fn check_dpp_source(
    pass: &Pass,
    inst: &Instruction,
    info: &OperandInfo,
    value: Operand,
) -> Option<()> {
    let takes_only_vgprs = inst.is(OpcodeFlags::DPP)
        && inst.is(OpcodeFlags::VOP3 | OpcodeFlags::VOP3P)
        && info.name == Some(OperandName::Src1)
        && !pass.has(Feature::DPP_SRC1_SGPR);
    let is_scalar = || value.as_reg().is_none_or(|it| pass.is_in(RegFile::Sgpr, it.reg));
    pass.depart_if(takes_only_vgprs && is_scalar(), Departure::DppScalarSource)
}

const F16_SCALAR_TRANSCENDENTALS: [Opcode; 5] = [
    op::V_S_EXP_F16_e64,
    op::V_S_LOG_F16_e64,
    op::V_S_RCP_F16_e64,
    op::V_S_RSQ_F16_e64,
    op::V_S_SQRT_F16_e64,
];

pub(crate) fn is_inline(pass: &Pass, info: &OperandInfo, value: &Operand) -> bool {
    value.as_imm().is_some_and(|value| info.kind.is_inline(value, pass.subtarget()))
}

/// The modifiers on this source of the instruction; none if it cannot have any.
pub(crate) fn source_modifiers(inst: &Instruction, info: &OperandInfo) -> SourceModifiers {
    let name = info.name.and_then(OperandName::modifiers);
    SourceModifiers::from_bits_retain(name.map_or(0, |name| inst.field(name)))
}

/// The operands other than `slot`, each with what the opcode says of it.
fn others(
    inst: &Instruction,
    slot: Slot,
) -> impl Iterator<Item = (&Operand, Option<&OperandInfo>)> {
    let others = inst.operands.iter().enumerate().filter(move |&(index, _)| index != slot.index);
    others.map(|(index, operand)| (operand, inst.desc().operands().get(index)))
}

pub(crate) fn fits_constant_bus(pass: &Pass, slot: Slot, operand: RegOperand) -> bool {
    !pass.func[slot.inst].is(OpcodeFlags::VALU)
        || check_constant_bus(pass, slot, operand.into()).is_some()
}

fn check_constant_bus(pass: &Pass, slot: Slot, value: Operand) -> Option<()> {
    if matches!(value, Operand::Reg(reg) if !is_on_constant_bus(pass, reg)) {
        return Some(());
    }
    let inst = &pass.func[slot.inst];
    let mut carried: SmallVec<[Operand; 4]> = SmallVec::from_slice(&[value]);
    for (operand, info) in others(inst, slot) {
        let is_carried = match *operand {
            Operand::Reg(reg) => reg.is_use() && is_on_constant_bus(pass, reg),
            _ => info.is_some_and(|info| info.kind.is_source() && !is_inline(pass, info, operand)),
        };
        if is_carried && !carried.iter().any(|other| other.is_same(operand)) {
            carried.push(*operand);
        }
    }
    let literals = carried.iter().filter(|operand| !operand.is_reg()).count();
    pass.stop_if(literals > 0 && !has_room_for_literal(pass, inst.opcode), Guard::NoLiteral)?;
    pass.stop_if(literals > 1, Guard::SecondLiteral)?;
    let limit = inst.opcode.constant_bus_limit(pass.subtarget());
    let is_overfull = carried.len() > limit;
    if inst.opcode == op::V_LSHLREV_B64_pseudo_e64 {
        pass.depart_if(is_overfull, Departure::ShiftB64TwoScalars)?;
    } else {
        pass.stop_if(is_overfull, Guard::ConstantBus)?;
    }
    let counts_twice = literals == 1 && has_literal_at_two_widths(pass, slot, value);
    pass.depart_if(counts_twice && carried.len() >= limit, Departure::LiteralAtTwoWidths)
}

/// Whether, with `value` in `slot`, both a 64-bit source and a narrower one would be literals.
fn has_literal_at_two_widths(pass: &Pass, slot: Slot, value: Operand) -> bool {
    let inst = &pass.func[slot.inst];
    let operands = others(inst, slot).chain([(&value, inst.desc().operands().get(slot.index))]);
    let mut widths = operands.filter_map(|(operand, info)| {
        let info = info.filter(|info| !operand.is_reg() && !is_inline(pass, info, operand))?;
        Some(matches!(info.kind.value_type()?, ValueType::I64 | ValueType::F64))
    });
    widths.next().is_some_and(|first| widths.any(|is_wide| is_wide != first))
}

fn is_on_constant_bus(pass: &Pass, operand: RegOperand) -> bool {
    match operand.reg {
        Reg::Physical(PhysReg::SGPR_NULL | PhysReg::SGPR_NULL64) => false,
        // Of the implicit reads, exec and mode have paths of their own.
        Reg::Physical(reg) if operand.is(RegFlags::IMPLICIT) => {
            matches!(reg, PhysReg::VCC | PhysReg::VCC_LO | PhysReg::M0)
        }
        Reg::Physical(reg) => [RegClass::SREG_32, RegClass::SREG_64]
            .iter()
            .any(|&it| pass.registers().contains(it, reg)),
        reg => pass.is_in(RegFile::Sgpr, reg),
    }
}

fn has_room_for_literal(pass: &Pass, opcode: Opcode) -> bool {
    !pass.desc(opcode).is(OpcodeFlags::VOP3) || pass.has(Feature::VOP3_LITERAL)
}

fn check_scalar_literal(pass: &Pass, slot: Slot, value: Operand) -> Option<()> {
    let needs_the_literal = |(operand, info): (&Operand, Option<&OperandInfo>)| match operand {
        Operand::Reg(_) | Operand::RegMask(_) => false,
        // Its value is not known yet, so it cannot share the literal even with itself.
        Operand::FrameIndex(_) => true,
        _ => *operand != value && !info.is_some_and(|info| is_inline(pass, info, operand)),
    };
    pass.stop_if(others(&pass.func[slot.inst], slot).any(needs_the_literal), Guard::SecondLiteral)
}

/// A 32-bit literal gives the high half of a double, or the low half of an integer.
fn check_wide_literal(
    pass: &Pass,
    opcode: Opcode,
    info: &OperandInfo,
    value: Operand,
) -> Option<()> {
    use ValueType::{F64, I64, V2F32, V2I32};
    let (value, value_type) = match (value, info.kind) {
        (Operand::Imm(value), OperandKind::Source(value_type, Constants::InlineOrLiteral))
            if matches!(value_type, F64 | I64 | V2F32 | V2I32) =>
        {
            (value, value_type)
        }
        _ => return Some(()),
    };
    let has_64_bit_literal = pass.has(Feature::LITERALS_64_BIT) && pass.desc(opcode).bytes() == 4;
    let fits = match value_type {
        _ if I64.is_inline(value, pass.subtarget()) => true,
        F64 => value as u32 == 0 || has_64_bit_literal,
        // Some instructions extend an integer literal by its sign and some with zeros, so bit 31
        // must be clear.
        _ if (i32::MIN.into()..=u32::MAX.into()).contains(&value) => value as i32 >= 0,
        _ => has_64_bit_literal,
    };
    pass.stop_if(!fits, Guard::WideLiteral)
}

/// Whether this operand of an opcode takes the constant, whatever the other operands hold.
pub(crate) fn check_constant(
    pass: &Pass,
    opcode: Opcode,
    info: &OperandInfo,
    value: Operand,
) -> Option<()> {
    if is_inline(pass, info, &value) {
        let is_accumulator = match info.kind {
            OperandKind::Source(_, Constants::InlineAccumulator) | OperandKind::InlinePair => true,
            OperandKind::Source(..) => {
                pass.desc(opcode).is(OpcodeFlags::MAI) && info.name == Some(OperandName::Src2)
            }
            _ => return None,
        };
        let is_broken = is_accumulator && pass.has(Feature::MFMA_INLINE_LITERAL_BUG);
        return pass.stop_if(is_broken, Guard::NoInlineConstant);
    }
    let takes_literal = match info.kind {
        OperandKind::Source(_, Constants::InlineOrLiteral | Constants::LiteralOnly) => {
            has_room_for_literal(pass, opcode)
        }
        kind => kind == OperandKind::Immediate,
    };
    pass.stop_if(!takes_literal, Guard::NoLiteral)
}

/// Whether the register can be given the operand's class, and the hardware can read it there.
pub(crate) fn check_register(pass: &Pass, slot: Slot, operand: RegOperand) -> Option<()> {
    let inst = &pass.func[slot.inst];
    let info = inst.desc().operands().get(slot.index)?;
    let wanted = info.class(pass.subtarget())?;
    let narrowed = match (operand.reg, operand.sub) {
        (Reg::Physical(reg), _) => pass.registers().contains(wanted, reg).then_some(wanted),
        (reg, Some(index)) => {
            let class = either_vector_file(pass, pass.func.class_of(reg)?);
            pass.registers().subclass_with_part_in(class, index, wanted)
        }
        (reg, None) => pass.registers().common_subclass(pass.class_of(reg)?, wanted),
    };
    pass.need(narrowed, Guard::RegisterClass)?;
    check_agprs(pass, inst, info, operand.reg)?;
    if pass.has(Feature::GFX1250_INSTS)
        && operand.reg == PhysReg::SRC_FLAT_SCRATCH_BASE_HI.into()
        && inst.is(OpcodeFlags::SALU)
    {
        pass.stop_if(is_64_bit_operation(pass, inst), Guard::FlatScratchHazard)?;
    }
    if pass.subtarget().generation() >= Generation::Gfx12
        && (info.is_pair
            || matches!(inst.opcode, op::V_PK_ADD_F32 | op::V_PK_MUL_F32 | op::V_PK_FMA_F32))
        && pass.is_in(RegFile::Sgpr, operand.reg)
    {
        let modifiers = SourceModifiers::from_bits_retain(inst.field(info.name?.modifiers()?));
        let reads_high = modifiers.intersects(SourceModifiers::OP_SEL | SourceModifiers::OP_SEL_HI);
        pass.stop_if(reads_high, Guard::PackedF32Scalar)?;
    }
    Some(())
}

/// On a GPU with AGPRs, the class that has both VGPR and AGPR tuples of this kind.
fn either_vector_file(pass: &Pass, class: RegClass) -> RegClass {
    let widened = || {
        let (prefix, rest) = class.name().split_once('_')?;
        let is_plain = matches!(prefix, "vgpr" | "agpr" | "vreg" | "areg");
        let has_twin = matches!(class.bits(), 32 | 64 | 96 | 128 | 160 | 192 | 256 | 512 | 1024);
        let is_whole_file = rest.split('_').skip(1).all(|word| word == "align2");
        (is_plain && has_twin && is_whole_file)
            .then(|| RegClass::of_any_release(&format!("av_{rest}")))?
    };
    pass.has(Feature::MAI_INSTS).then(widened).flatten().unwrap_or(class)
}

fn check_agprs(pass: &Pass, inst: &Instruction, info: &OperandInfo, reg: Reg) -> Option<()> {
    use OperandName::{Data0, Data1, Vdata, Vdst};
    let (is_agpr, is_gfx90a) = (pass.is_in(RegFile::Agpr, reg), pass.has(Feature::GFX90A_INSTS));
    let memory =
        OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE | OpcodeFlags::DS | OpcodeFlags::MIMG;
    let takes_agprs = pass.has(Feature::MAI_INSTS) && (is_gfx90a || !inst.is(memory));

    // One bit in the encoding selects AGPRs for both the data and the result.
    let data = if inst.is(OpcodeFlags::DS) { Data0 } else { Vdata };
    let partners: &[OperandName] = match info.name {
        Some(Vdst) => &[data],
        Some(name) if name == data => &[Vdst, Data1],
        _ => &[],
    };
    let mut partners = partners.iter().filter_map(|&name| inst.named(name)?.as_reg());
    let is_mixed = partners.any(|partner| pass.is_in(RegFile::Agpr, partner.reg) != is_agpr);

    let writes_sgpr_to_agpr =
        inst.opcode == op::V_ACCVGPR_WRITE_B32_e64 && pass.is_in(RegFile::Sgpr, reg);
    let is_refused = is_agpr && !takes_agprs || is_mixed || writes_sgpr_to_agpr && !is_gfx90a;
    pass.stop_if(is_refused, Guard::AgprOperand)
}

fn is_64_bit_operation(pass: &Pass, inst: &Instruction) -> bool {
    let result = inst.named(OperandName::Sdst).and_then(Operand::as_reg);
    let class = result.and_then(|result| pass.func.class_of(result.reg));
    let llc_knows_width = |class: RegClass| {
        let classes = ["sgpr_32", "sreg_32", "sreg_32_xm0", "sgpr_64", "sreg_64", "sreg_64_xexec"];
        classes.contains(&class.name())
    };
    if !class.is_none_or(llc_knows_width) {
        pass.llc_dies(Departure::FlatScratchResultClass);
    }
    class.is_some_and(|class| class.bits() == 64)
        || matches!(inst.opcode, op::S_BITCMP0_B64 | op::S_BITCMP1_B64)
}

/// On GFX1250, packed F32 math uses the low 32 bits of a constant for both halves.
pub(crate) fn check_packed_f32(pass: &Pass, slot: Slot, value: Operand) -> Option<()> {
    let info = pass.func[slot.inst].desc().operands().get(slot.index)?;
    let replicates =
        pass.has(Feature::GFX1250_INSTS) && info.kind.value_type() == Some(ValueType::V2F32);
    let halves_differ = value.as_imm().is_some_and(|value| value as u32 != (value >> 32) as u32);
    pass.stop_if(replicates && halves_differ, Guard::PackedF32Scalar)
}

/// A scalar cannot stand in for its per-lane copy once lanes have left a loop at different times.
pub(crate) fn check_lanes_agree(
    pass: &Pass,
    source: RegOperand,
    copy: Inst,
    user: Inst,
) -> Option<()> {
    let func = &*pass.func;
    let is_per_lane = func[copy].result().is_some_and(|it| !pass.is_in(RegFile::Sgpr, it.reg));
    let may_drift = is_per_lane
        && func.block_of(copy) != func.block_of(user)
        && pass.is_in(RegFile::Sgpr, source.reg)
        && pass.loops().may_drift(func, source.into(), copy, user);
    pass.depart_if(may_drift, Departure::ScalarAcrossDivergentExit)
}
