//! A VGPR tuple that is built from AGPRs stays in AGPRs, if its one user takes either.
//!
//! ```text
//! %2:vgpr_32 = COPY %0:agpr_32
//! %3:vgpr_32 = COPY %1:agpr_32
//! %4:vreg_64 = REG_SEQUENCE %2, sub0, %3, sub1   =>   %5:areg_64 = REG_SEQUENCE %0, sub0, %1, sub1
//! GLOBAL_STORE_DWORDX2 …, %4                          GLOBAL_STORE_DWORDX2 …, %5
//! ```

use crate::analysis::is_unchanged_between;
use crate::legality;
use crate::moves::{self, Piece};
use crate::pass::{Folded, Pass, require};
use crate::rewrite::{build, clear_kill_flag};
use crate::steps::{Departure, Guard, Rule};
use crate::uses::marked_if_undefined;
use difftest_amdgpu::{Feature, RegFile, op};
use difftest_mir::{Inst, Operand, Position, Reg, RegFlags, RegOperand, Slot, VReg};
use rustc_hash::FxHashSet;

/// The AGPR behind one input, and the operands through which it is read today.
struct AgprInput {
    agpr: RegOperand,
    read_at: [Slot; 2],
}

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let func = &*pass.func;
    require(func[inst].opcode == op::REG_SEQUENCE && pass.has(Feature::GFX90A_INSTS))?;
    let tuple = moves::result(func, inst).filter(|&it| pass.is_in(RegFile::Vgpr, it))?;
    let pieces = moves::pieces(func, inst)?;
    moves::piece_class(func, &pieces)?;
    let inputs: Vec<AgprInput> =
        pieces.iter().map(|it| agpr_input(pass, it)).collect::<Option<_>>()?;
    let (last_copy, slot) = pass.need(final_use(pass, tuple), Guard::NeededInVgprs)?;
    let class = pass.equivalent_agpr_class(last_copy)?;
    let is_readable = |input: &AgprInput| match input.agpr.reg {
        Reg::Physical(reg) => {
            input.agpr.sub.is_none()
                && is_unchanged_between(func, reg, input.read_at[1].inst, inst, &pass.budget)
        }
        _ => true,
    };
    pass.depart_if(!inputs.iter().all(is_readable), Departure::AgprRegSequencePhysreg)?;

    // As in llc, a refusal from here on leaves the register number spent and the flags cleared.
    let agprs = pass.func.add_vreg(class);
    let mut operands = vec![RegOperand::write(agprs).into()];
    for (input, piece) in inputs.iter().zip(pieces) {
        input.read_at.into_iter().for_each(|slot| clear_kill_flag(pass.func, slot));
        operands.extend([input.agpr.into(), Operand::Imm(piece.index.number())]);
    }
    let new_read = RegOperand { reg: agprs.into(), ..pass.func[slot].as_reg()? };
    legality::check(pass, slot, new_read.into())?;

    build(pass.func, Position::Before(inst), inst, op::REG_SEQUENCE, operands);
    pass.func.set_operand(slot, new_read);
    for reg in inputs.iter().map(|input| input.agpr.reg).chain([agprs.into()]) {
        pass.extended.add(reg, Departure::AgprRegSequenceStaleKill);
    }
    // A tuple that is still copied goes when the walk reaches the copy.
    if !pass.func.is_used(tuple) {
        pass.func.remove(inst);
    }
    pass.folded(Rule::AgprRegSequence)
}

fn agpr_input(pass: &Pass, piece: &Piece) -> Option<AgprInput> {
    let func = &*pass.func;
    let origin = moves::origin(func, piece.slot, &pass.budget);
    let read = func[origin].as_reg()?;
    if pass.is_in(RegFile::Agpr, read.reg) {
        return Some(AgprInput { agpr: read.without(RegFlags::KILL), read_at: [origin; 2] });
    }
    let copy = moves::def_of(func, read)?;
    let whole = moves::copied(func, copy)?;
    require(whole.sub.is_none() && pass.is_in(RegFile::Agpr, whole.reg))?;
    let agpr = marked_if_undefined(pass, RegOperand::read(whole.reg).with_sub(read.sub));
    Some(AgprInput { agpr, read_at: [origin, moves::source(func, copy)?] })
}

/// Follows single uses through copies, to an operand that takes both VGPRs and AGPRs.
fn final_use(pass: &Pass, tuple: VReg) -> Option<(VReg, Slot)> {
    let func = &*pass.func;
    let (mut reg, mut writer) = (Reg::from(tuple), func.def(tuple)?);
    let mut is_the_tuple = true;
    let mut seen = FxHashSet::default();
    while !pass.vgpr_reads.leads_to_cycle(reg) {
        pass.budget.spend(1);
        require(pass.is_in(RegFile::Vgpr, reg))?;
        let slot = pass.vgpr_reads.only(func, reg)?;
        require(func[slot].as_reg()?.sub.is_none())?;
        let is_kept = |it| is_unchanged_between(func, it, writer, slot.inst, &pass.budget);
        is_the_tuple = is_the_tuple && reg.as_physical().is_none_or(is_kept);
        if !seen.insert(reg) {
            // Only a replay makes a cycle with no physical register in it.
            require(!is_the_tuple)?;
            break;
        }
        if func[slot.inst].opcode == op::COPY {
            require(moves::source(func, slot.inst) == Some(slot))?;
            (reg, writer) = (func[slot.inst].result()?.reg, slot.inst);
            continue;
        }
        let class = func[slot.inst].desc().operands().get(slot.index)?.class(&func.subtarget)?;
        let takes_either = class.has(RegFile::Vgpr) && class.has(RegFile::Agpr);
        require(takes_either && !class.has(RegFile::Sgpr))?;
        let last_copy =
            pass.llc_dies_without(reg.as_virtual(), Departure::AgprRegSequenceToPhysreg)?;
        pass.depart_if(!is_the_tuple, Departure::AgprRegSequenceThroughPhysreg)?;
        return Some((last_copy, slot));
    }
    pass.vgpr_reads.note_way_to_cycle(seen);
    // llc never leaves a cycle through a physical register.
    pass.llc_dies(Departure::AgprRegSequenceThroughPhysreg);
    None
}
