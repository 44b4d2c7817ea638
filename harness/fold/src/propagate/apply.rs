//! Carrying out the plans. One can still fail, because those before it have used up the room.

use super::plan::{Plan, Plans, Room, read_at};
use super::{accumulator, commute, packed, read_back, shrink_carry};
use crate::analysis::{exec_may_change, reads};
use crate::legality;
use crate::pass::{Folded, Pass};
use crate::simplify::constant;
use crate::steps::{Departure, Guard, Rule};
use difftest_amdgpu::OperandName::{Src0, Src1, Src2};
use difftest_amdgpu::{Change, Feature, OpcodeFlags, PhysReg, RegFile, ValueType, op};
use difftest_mir::{Function, Inst, Operand, Reg, RegFlags, RegOperand, Slot};

pub(super) fn carry_out(pass: &mut Pass, plans: Plans) {
    let mut given_immediates: Vec<Inst> = Vec::new();
    for plan in plans.into_vec() {
        // A user that was commuted for this plan stays so, as in llc.
        if check_current(pass, &plan).and_then(|()| check_exec(pass, &plan)).is_none() {
            continue;
        }
        let user = plan.slot.inst;
        match (apply(pass, &plan), plan.room) {
            (Some(Folded), _) => given_immediates.extend(plan.value.whole.as_imm().map(|_| user)),
            (None, Room::Commuted | Room::ToShrink(_)) => drop(commute::swap_sources(pass, user)),
            (None, Room::ScalarFmaak) => accumulator::undo_fmaak(pass, plan.slot),
            (None, Room::Ready) => {}
        }
    }
    for user in given_immediates {
        constant::fold(pass, user);
    }
}

/// An earlier plan may have moved the operand, or shrunk its instruction away.
fn check_current(pass: &mut Pass, plan: &Plan) -> Option<()> {
    if pass.func[plan.slot.inst].opcode == op::IMPLICIT_DEF {
        if let Room::ToShrink(planned) = plan.room {
            pass.replayer.shrink_again(pass.func, plan.slot.inst, planned);
        }
        return None;
    }
    read_at(pass.func, plan.slot)?;
    pass.depart_if(!plan.is_current(pass.func), Departure::CommuteSwapsPlannedValue)
}

/// A vector move writes only the active lanes, so its source equals it only under the same exec.
fn check_exec(pass: &Pass, plan: &Plan) -> Option<()> {
    let def = plan.value.def;
    let may_differ = plan.value.whole.as_virtual().is_some()
        && reads(&pass.func[def], PhysReg::EXEC)
        && exec_may_change(pass.func, def, plan.slot.inst);
    pass.stop_if(may_differ, Guard::ExecChanges)
}

fn apply(pass: &mut Pass, plan: &Plan) -> Option<Folded> {
    if let Room::ToShrink(planned) = plan.room {
        return shrink_carry::fold(pass, plan.slot.inst, planned);
    }
    let (slot, operand) = (plan.slot, plan.value.operand()?);
    let rule = match operand {
        Operand::Reg(source) => return put_register(pass, slot, source, plan.value.def),
        Operand::Imm(value) => {
            read_back::check(pass, slot, value)?;
            if packed::may_be_reselected(pass, slot, operand)
                && let Some(folded) = packed::fold(pass, slot, value)
            {
                return Some(folded);
            }
            accumulator::untie_mfma(pass, slot)?;
            legality::check(pass, slot, operand)?;
            Rule::Immediate
        }
        Operand::FrameIndex(_) => {
            check_frame_index(pass, slot)?;
            Rule::FrameIndex
        }
        _ => {
            check_address(pass, slot, operand)?;
            Rule::Global
        }
    };
    pass.func.set_operand(slot, operand);
    pass.folded(rule)
}

/// Outside a kernel, frame lowering gives each frame index a register of its own. Where all its
/// sources are registers, V_DIV_SCALE's first must be one of the others.
fn check_frame_index(pass: &Pass, slot: Slot) -> Option<()> {
    let user = &pass.func[slot.inst];
    if !user.opcode.name().starts_with("V_DIV_SCALE") || pass.func.is_entry_function() {
        return Some(());
    }
    let sources = [user.named(Src0)?, user.named(Src1)?, user.named(Src2)?];
    let has_constant = sources.iter().any(|it| matches!(it, Operand::Imm(_) | Operand::Global(_)));
    let is_scaled = pass.func[slot].is_same(sources[0]);
    pass.depart_if(is_scaled && !has_constant, Departure::FrameIndexIntoDivScale)
}

fn check_address(pass: &Pass, slot: Slot, address: Operand) -> Option<()> {
    let user = &pass.func[slot.inst];
    let kind = user.desc().operands()[slot.index].kind;
    // A packed literal is one element, and an address has two different halves.
    if matches!(kind.value_type(), Some(ValueType::V2F32 | ValueType::V2I32)) {
        return pass.depart_if(true, Departure::GlobalIntoPackedF32);
    }
    // Only the 32-bit encodings have room for a 64-bit literal.
    let is_wide = matches!(address, Operand::Global(text) if has_64_bit_flag(&pass.func[text]));
    pass.depart_if(is_wide && user.is(OpcodeFlags::VOP3), Departure::GlobalIntoVop3)
}

fn has_64_bit_flag(address: &str) -> bool {
    address.split_once('@').is_some_and(|(flags, _)| flags.trim_end().ends_with("64)"))
}

fn put_register(pass: &mut Pass, slot: Slot, source: RegOperand, copy: Inst) -> Option<Folded> {
    let func = &*pass.func;
    let old = func[slot].as_reg()?;
    let wanted = func[slot.inst].desc().operands().get(slot.index)?.class(&func.subtarget)?;
    let class = pass.class_of(source.reg)?;
    let narrowed = match (source.reg, source.sub) {
        (Reg::Physical(_), _) => Some(class),
        (_, Some(index)) => pass.registers().subclass_with_part_in(class, index, wanted),
        (_, None) => pass.registers().common_subclass(class, wanted),
    };
    let narrowed = pass.need(narrowed, Guard::RegisterClass)?;
    let starts_odd = source.sub.is_some_and(|it| it.bits() > 32 && !it.offset().is_multiple_of(64));
    let needs_even = pass.has(Feature::VGPR_ALIGN2) && !pass.is_in(RegFile::Sgpr, source.reg);
    pass.depart_if(starts_odd && needs_even, Departure::MisalignedTuplePart)?;
    legality::check_lanes_agree(pass, source, copy, slot.inst)?;

    let mut new = RegOperand { reg: source.reg, sub: source.sub, ..old };
    new.flags -= RegFlags::KILL;
    if let Reg::Virtual(reg) = source.reg {
        new.flags.set(RegFlags::UNDEF, source.is(RegFlags::UNDEF));
        (pass.func[reg].class, pass.func[reg].bank) = (Some(narrowed), None);
        // The source now lives up to this use, past any that was its last.
        pass.func.clear_kill_flags(reg);
    }
    pass.func.set_operand(slot, new);
    if pass.follows(Change::FoldUpdatesBundleHeader) && source.reg.as_virtual().is_some() {
        rename_in_bundle_header(pass.func, slot.inst, old.reg, source);
    }
    pass.folded(Rule::Register)
}

/// The header of a bundle lists what the instructions inside it read.
fn rename_in_bundle_header(func: &mut Function, inside: Inst, old: Reg, new: RegOperand) {
    let mut before = std::iter::successors(Some(inside), |&inst| func.previous_inst(inst));
    let header = before.find(|&inst| !func[inst].is_inside_bundle()).filter(|&it| it != inside);
    let Some(header) = header else { return };
    for index in 0..func[header].operands.len() {
        func.edit_reg(header.slot(index), |listed| match listed.reg == old {
            true => RegOperand { reg: new.reg, sub: new.sub, ..listed },
            false => listed,
        });
    }
}
