//! A VGPR PHI with an input that is copied from AGPRs becomes an AGPR PHI, copied out afterwards.
//!
//! ```text
//! bb.0:  %1:vgpr_32 = COPY %0:agpr_32
//! bb.1:  %3:vgpr_32 = PHI %1, %bb.0, %2, %bb.1   =>   %5:agpr_32 = PHI %0, %bb.0, %4, %bb.1
//!                                                     %3:vgpr_32 = COPY %5
//! ```
//!
//! Any other input is copied to AGPRs right after its definition: here `%4:agpr_32 = COPY %2`.
//! An accumulator can then stay in AGPRs round a loop.

use crate::analysis::{next_outside_bundle, writes};
use crate::moves;
use crate::pass::{Folded, Pass, require};
use crate::rewrite::{build, build_move};
use crate::steps::{Departure, Guard, Rule};
use crate::uses::{marked_if_undefined, redirect};
use difftest_amdgpu::{Feature, Opcode, OpcodeFlags, PhysReg, RegClass, RegFile, op};
use difftest_mir::{Block, Function, Inst, Instruction, Operand, Position, RegOperand, Slot};

/// One input of a PHI.
#[derive(Clone, Copy)]
pub(super) struct Incoming {
    pub(super) slot: Slot,
    pub(super) read: RegOperand,
    from: Block,
}

pub(super) fn incoming(func: &Function, phi: Inst) -> Vec<Incoming> {
    let pairs = func[phi].operands.windows(2).enumerate();
    let input = |(index, pair): (usize, &[Operand])| match *pair {
        [Operand::Reg(read), Operand::Block(from)] => {
            Some(Incoming { slot: phi.slot(index), read, from })
        }
        _ => None,
    };
    pairs.filter_map(input).collect()
}

pub(crate) fn fold(pass: &mut Pass, phi: Inst) -> Option<Folded> {
    require(pass.func[phi].opcode.is_phi())?;
    let result = moves::result(pass.func, phi).filter(|&it| pass.is_in(RegFile::Vgpr, it))?;
    let inputs = incoming(pass.func, phi);
    let class = agpr_class(pass, &inputs)?;
    pass.depart_if(inputs.iter().any(|it| it.read.sub.is_some()), Departure::AgprPhiIgnoresSubreg)?;

    for input in inputs {
        let agpr = agpr_source(pass, input.read).unwrap_or_else(|| copy_in(pass, input, class));
        redirect(pass, input.slot, agpr);
        pass.extended.add(agpr.reg, Departure::AgprPhiStaleKill);
    }
    let func = &mut *pass.func;
    let merged = func.add_vreg(class);
    func.edit_reg(phi.slot(0), |old| RegOperand { reg: merged.into(), ..old });
    let operands = [RegOperand::write(result).into(), RegOperand::read(merged).into()];
    build(func, skip(func, phi, |it| it.opcode.is_phi()), phi, op::COPY, operands);
    pass.folded(Rule::AgprPhi)
}

/// The AGPR that a register is a copy of, directly or as a part of a copied tuple.
fn agpr_source(pass: &Pass, read: RegOperand) -> Option<RegOperand> {
    let copied = |read| moves::copied(pass.func, moves::def_of(pass.func, read)?);
    let is_agpr =
        |it: &RegOperand| it.reg.as_virtual().is_some_and(|it| pass.is_in(RegFile::Agpr, it));
    let first = copied(read)?;
    if is_agpr(&first) {
        return Some(first);
    }
    Some(
        copied(first).filter(|second| is_agpr(second) && second.sub.is_none())?.with_sub(first.sub),
    )
}

/// The class of the AGPR inputs. Each must fit the class of the one before it.
fn agpr_class(pass: &Pass, inputs: &[Incoming]) -> Option<RegClass> {
    let agprs = inputs.iter().filter_map(|input| agpr_source(pass, input.read));
    let mut classes = agprs.filter_map(|agpr| moves::class_read(pass.func, agpr));
    let first = classes.next()?;
    let narrowest = classes.try_fold(first, |wider, class| wider.includes(class).then_some(class));
    pass.need(narrowest, Guard::MixedAgprClasses)
}

fn copy_in(pass: &mut Pass, input: Incoming, class: RegClass) -> RegOperand {
    let func = &*pass.func;
    let position = match moves::def_of(func, input.read) {
        Some(def) => skip(func, def, belongs_at_top),
        None => {
            let terminator =
                func.insts(input.from).find(|&it| func[it].is(OpcodeFlags::TERMINATOR));
            terminator.map_or(Position::End(input.from), Position::Before)
        }
    };
    let opcode = opcode_to_copy_in(pass, input.read, class);
    let source = marked_if_undefined(pass, RegOperand::read(input.read.reg));
    pass.extended.add(source.reg, Departure::AgprPhiStaleKill);
    let agpr = build_move(pass.func, position, input.slot.inst, (opcode, class), source);
    RegOperand::read(agpr).with_sub(input.read.sub)
}

/// GFX908 needs a VGPR between an SGPR and an AGPR. If that VGPR is shared, a real write keeps
/// this pass from folding it away.
fn opcode_to_copy_in(pass: &Pass, read: RegOperand, class: RegClass) -> Opcode {
    let func = &*pass.func;
    let source = moves::def_of(func, read).and_then(|def| moves::copied(func, def));
    let is_shared_scalar = source.is_some_and(|it| pass.is_in(RegFile::Sgpr, it.reg))
        && read.reg.as_virtual().and_then(|reg| func.only_use(reg)).is_none();
    if is_shared_scalar && class == RegClass::AGPR_32 && !pass.has(Feature::GFX90A_INSTS) {
        op::V_ACCVGPR_WRITE_B32_e64
    } else {
        op::COPY
    }
}

/// PHIs, labels, debug instructions, and the writes to exec that a block may open with.
fn belongs_at_top(inst: &Instruction) -> bool {
    let is_label = matches!(
        inst.opcode,
        op::EH_LABEL | op::GC_LABEL | op::ANNOTATION_LABEL | op::CFI_INSTRUCTION
    );
    let sets_exec =
        writes(inst, PhysReg::EXEC) && inst.opcode != op::COPY && !inst.is(OpcodeFlags::TERMINATOR);
    inst.opcode.is_phi() || inst.opcode.is_debug() || is_label || sets_exec
}

/// The gap after `inst` and the run of such instructions that follows it.
pub(super) fn skip(func: &Function, inst: Inst, is_skipped: fn(&Instruction) -> bool) -> Position {
    let mut rest = std::iter::successors(Some(inst), |&it| next_outside_bundle(func, it)).skip(1);
    let next = rest.find(|&it| !is_skipped(&func[it]));
    next.map_or(Position::End(func.block_of(inst)), Position::Before)
}
