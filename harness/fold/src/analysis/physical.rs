//! What happens to a physical register near an instruction.
//!
//! The scans stop where llc's do, because a fold that llc gives up on must not be made here.

use super::order::{following, next_outside_bundle, preceding};
use crate::budget::Budget;
use difftest_amdgpu::{PhysReg, op};
use difftest_mir::{Block, Function, Inst, Instruction, Operand, Reg, RegFlags, RegOperand, Slot};
use std::iter::once;

const EXEC_SCAN_LIMIT: usize = 20;
const VCC_SCAN_LIMIT: usize = 16;

pub(crate) fn reads(inst: &Instruction, reg: PhysReg) -> bool {
    inst.regs().any(|it| it.is_use() && it.reg.as_physical().is_some_and(|it| it.overlaps(reg)))
}

pub(crate) fn writes(inst: &Instruction, reg: PhysReg) -> bool {
    inst.operands.iter().any(|operand| match operand {
        Operand::Reg(it) => it.is_def() && it.reg.as_physical().is_some_and(|it| it.overlaps(reg)),
        Operand::RegMask(mask) => !mask.preserves(reg),
        _ => false,
    })
}

/// False only if `to` comes soon after `from` in one block, with no write to exec between.
pub(crate) fn exec_may_change(func: &Function, from: Inst, to: Inst) -> bool {
    let scanned = following(func, from).filter(|&inst| !func[inst].opcode.is_debug());
    let is_end = |&inst: &Inst| inst == to || writes(&func[inst], PhysReg::EXEC);
    scanned.take(EXEC_SCAN_LIMIT + 1).find(is_end) != Some(to)
}

/// Whether `to` follows `from` in one block, with no write to the register between.
pub(crate) fn is_unchanged_between(
    func: &Function,
    reg: PhysReg,
    from: Inst,
    to: Inst,
    budget: &Budget,
) -> bool {
    func.block_of(from) == func.block_of(to)
        && budget.metered(following(func, from)).find(|&it| it == to || writes(&func[it], reg))
            == Some(to)
}

/// The operands in the same block that read what `def` puts in the register, or a part of it.
pub(crate) fn readers_until_overwritten(
    func: &Function,
    def: Inst,
    reg: PhysReg,
    budget: &Budget,
) -> Vec<Slot> {
    let is_read =
        |it: RegOperand| it.is_use() && it.reg.as_physical().is_some_and(|it| it.overlaps(reg));
    let mut readers = Vec::new();
    let mut next = next_outside_bundle(func, def);
    while let Some(inst) = next {
        budget.spend(1);
        readers.extend(slots(func, inst).filter(|&slot| func[slot].as_reg().is_some_and(is_read)));
        next = next_outside_bundle(func, inst).filter(|_| !writes(&func[inst], reg));
    }
    readers
}

/// Every read of exactly this register, wherever its value came from.
pub(crate) fn all_readers(func: &Function, reg: Reg) -> impl Iterator<Item = Slot> {
    let is_read = move |it: RegOperand| it.is_use() && it.reg == reg;
    let slots = func.all_insts().flat_map(|inst| slots(func, inst));
    slots.filter(move |&slot| func[slot].as_reg().is_some_and(is_read))
}

fn slots(func: &Function, inst: Inst) -> impl Iterator<Item = Slot> {
    (0..func[inst].operands.len()).map(move |index| inst.slot(index))
}

/// Whether vcc is known to hold nothing of use just before this instruction.
pub(crate) fn is_vcc_dead_at(func: &Function, inst: Inst) -> bool {
    let block = func.block_of(inst);
    let counts = |&inst: &Inst| {
        let inst = &func[inst];
        !(inst.opcode.is_debug() || inst.opcode == op::PSEUDO_PROBE || inst.is_inside_bundle())
    };

    let (mut next, mut budget) = (Some(inst), VCC_SCAN_LIMIT);
    while let Some(current) = next.filter(|_| budget > 0) {
        if counts(&current) {
            let access = VccAccess::by(func, current);
            if access.read || access.overwritten || access.clobbered {
                return !access.read;
            }
            budget -= 1;
        }
        next = next_outside_bundle(func, current);
    }
    if next.is_none() {
        return !func.successors(block).any(|successor| has_live_in_vcc(func, successor));
    }

    let mut behind = preceding(func, inst).filter(counts);
    for previous in behind.by_ref().take(VCC_SCAN_LIMIT) {
        match VccAccess::by(func, previous) {
            VccAccess { written: true, kept: true, .. } => return false,
            VccAccess { overwritten: true, .. } | VccAccess { clobbered: true, .. } => return true,
            // A dead write of one half says nothing about the other.
            VccAccess { written: true, .. } => break,
            VccAccess { read: true, killed, .. } => return killed,
            _ => {}
        }
    }
    behind.next().is_none() && !has_live_in_vcc(func, block)
}

fn has_live_in_vcc(func: &Function, block: Block) -> bool {
    func[block].live_ins.iter().any(|live_in| live_in.reg.overlaps(PhysReg::VCC))
}

/// What an instruction, with the rest of its bundle, does to vcc.
#[derive(Default)]
struct VccAccess {
    read: bool,
    /// All of it is read for the last time.
    killed: bool,
    written: bool,
    /// All of it is written.
    overwritten: bool,
    /// Some write is not dead.
    kept: bool,
    /// By a call.
    clobbered: bool,
}

impl VccAccess {
    fn by(func: &Function, head: Inst) -> Self {
        let rest = following(func, head).take_while(|&inst| func[inst].is_inside_bundle());
        let mut access = Self::default();
        for operand in once(head).chain(rest).flat_map(|inst| &func[inst].operands) {
            access.clobbered |=
                matches!(operand, Operand::RegMask(it) if !it.preserves(PhysReg::VCC));
            let Some(operand) = operand.as_reg() else { continue };
            let Some(reg) = operand.reg.as_physical().filter(|it| it.overlaps(PhysReg::VCC)) else {
                continue;
            };
            if operand.is_def() {
                access.written = true;
                access.overwritten |= reg == PhysReg::VCC;
                access.kept |= !operand.is(RegFlags::DEAD);
            } else if !operand.is(RegFlags::UNDEF | RegFlags::INTERNAL) {
                access.read = true;
                access.killed |= reg == PhysReg::VCC && operand.is(RegFlags::KILL);
            }
        }
        access
    }
}
