//! Offering a value to one use: which kind of user it is, and how it could make room.

use super::plan::{Plans, Room, read_at};
use super::reg_sequence::Readers;
use super::{accumulator, commute, copy_of_copy, copy_to_move, frame_index, lane_read, packed};
use crate::legality;
use crate::moves::Value;
use crate::pass::{Folded, Pass, require};
use crate::steps::{Guard, Rule};
use difftest_amdgpu::{OpcodeFlags, RegFile, SubReg, op};
use difftest_mir::{Operand, RegFlags, Slot};
use rustc_hash::FxHashSet;

/// Offers the value to a use and, depth first, to all that it reaches through REG_SEQUENCEs.
pub(super) fn offer(pass: &mut Pass, plans: &mut Plans, slot: Slot, value: Value) {
    // A stack and no recursion, since a chain of them can be as long as the function.
    let mut open: Vec<Readers> = Vec::new();
    // Reads that are `undef` can close a cycle.
    let mut entered = FxHashSet::default();
    let mut next = Some(slot);
    while !pass.budget.is_used_up() {
        match next.filter(|&slot| check_use(pass, slot, value).is_some()) {
            Some(slot) if pass.func[slot.inst].opcode == op::REG_SEQUENCE => {
                open.extend(entered.insert(slot).then(|| Readers::of(pass, slot)).flatten());
            }
            Some(slot) => {
                let folded = offer_to_user(pass, plans, slot, value);
                if folded.is_some() && !open.is_empty() {
                    pass.note(Rule::ThroughRegSequence);
                }
            }
            None => {}
        }
        let Some(readers) = open.last_mut() else { break };
        next = readers.next(pass, plans, value);
        open.pop_if(|_| next.is_none());
    }
}

fn check_use(pass: &Pass, slot: Slot, value: Value) -> Option<()> {
    let (read, opcode) = (read_at(pass.func, slot)?, pass.func[slot.inst].opcode);
    require(!read.is(RegFlags::IMPLICIT))?;
    pass.stop_if(pass.desc(opcode).is(OpcodeFlags::SDWA), Guard::Sdwa)?;
    if let Operand::Reg(source) = value.whole {
        // The low half of an SGPR is read as the SGPR itself.
        let is_scalar_half =
            read.sub == Some(SubReg::LO16) && pass.is_in(RegFile::Sgpr, source.reg);
        pass.stop_if(read.sub.is_some() && !is_scalar_half, Guard::Subregister)?;
    }
    Some(())
}

fn offer_to_user(pass: &mut Pass, plans: &mut Plans, slot: Slot, value: Value) -> Option<Folded> {
    match (pass.func[slot.inst].opcode, value.whole) {
        (op::COPY, Operand::Reg(source)) => {
            copy_of_copy::fold(pass, plans, slot, source, value.def)
        }
        (op::COPY, _) => {
            let source = copy_to_move::rewrite(pass, slot, value)?;
            plans.rewrote_copy = true;
            find_room(pass, plans, source, value)
        }
        _ if lane_read::is_vector_operand(pass.func, slot)
            && lane_read::is_uniform(pass, value) =>
        {
            lane_read::fold(pass, slot, value)
        }
        (_, Operand::FrameIndex(index)) if frame_index::is_address(pass.func, slot) => {
            frame_index::fold(pass, slot, index)
        }
        _ => offer_to_operand(pass, plans, slot, value),
    }
}

fn offer_to_operand(
    pass: &mut Pass,
    plans: &mut Plans,
    slot: Slot,
    value: Value,
) -> Option<Folded> {
    let desc = pass.func[slot.inst].desc();
    let info = desc.operands().get(slot.index)?;
    info.class(pass.subtarget())?;
    // Of a variadic instruction, such as a call, only the sources take anything: an immediate.
    if desc.is(OpcodeFlags::VARIADIC) {
        let operand =
            value.operand().filter(|it| it.as_imm().is_some() && info.kind.is_source())?;
        legality::check(pass, slot, operand)?;
    }
    find_room(pass, plans, slot, value)
}

/// Plans the fold, if the operand takes the value or another form of the instruction would.
fn find_room(pass: &mut Pass, plans: &mut Plans, slot: Slot, value: Value) -> Option<Folded> {
    if let Some(operand) = pass.need(value.operand(), Guard::Subregister)
        && (legality::allows(pass, slot, operand) || packed::may_be_reselected(pass, slot, operand))
    {
        legality::check_packed_f32(pass, slot, operand)?;
        return plans.add(pass, slot, value, Room::Ready);
    }
    accumulator::offer_as_mad(pass, plans, slot, value, find_room)
        .or_else(|| accumulator::offer_as_fmaak(pass, plans, slot, value))
        .or_else(|| offer_as_setreg_immediate(pass, plans, slot, value))
        .or_else(|| commute::offer(pass, plans, slot, value))
}

/// `S_SETREG_B32 %0, id   =>   S_SETREG_IMM32_B32 42, id`
fn offer_as_setreg_immediate(
    pass: &mut Pass,
    plans: &mut Plans,
    slot: Slot,
    value: Value,
) -> Option<Folded> {
    let immediate_form = match pass.func[slot.inst].opcode {
        op::S_SETREG_B32 => op::S_SETREG_IMM32_B32,
        op::S_SETREG_B32_mode => op::S_SETREG_IMM32_B32_mode,
        _ => return None,
    };
    value.operand()?.as_imm()?;
    pass.func.set_opcode(slot.inst, immediate_form);
    pass.note(Rule::SetregImmediate);
    plans.add(pass, slot, value, Room::Ready)
}
