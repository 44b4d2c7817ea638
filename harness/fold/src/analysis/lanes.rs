//! Whether lanes that are off at one instruction can be on at a later one.

use super::order::preceding;
use super::physical::reads;
use crate::budget::Budget;
use difftest_amdgpu::{OpcodeFlags, PhysReg, op};
use difftest_mir::{Function, Inst, Instruction, Operand, Reg};
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

/// `from` must dominate `to`.
pub(crate) fn lanes_may_join(func: &Function, from: Inst, to: Inst, budget: &Budget) -> bool {
    let between = instructions_between(func, from, to, budget);
    let adds_lanes = |&inst: &Inst| {
        sets_exec(&func[inst])
            && !only_switches_off(&func[inst])
            && !restores(func, inst, &between, budget)
    };
    between.iter().any(adds_lanes)
}

/// A call's register mask does not count: the callee gives exec back as it was.
fn sets_exec(inst: &Instruction) -> bool {
    inst.regs().any(|it| it.is_def() && is_exec(it.reg))
}

fn is_exec(reg: Reg) -> bool {
    reg.as_physical().is_some_and(|it| it.overlaps(PhysReg::EXEC))
}

/// SI_ELSE is among these, since lowering moves its effect to the top of its block.
fn only_switches_off(inst: &Instruction) -> bool {
    let name = inst.opcode.name();
    name.starts_with("SI_") && inst.is(OpcodeFlags::TERMINATOR)
        || name.starts_with("S_AND_") && reads(inst, PhysReg::EXEC)
        || name.starts_with("V_CMPX")
}

/// Whether all that a write to exec reads are masks that were made under exec by one of `later`,
/// or are the lanes that have left a loop, which ran through it first.
fn restores(func: &Function, write: Inst, later: &FxHashSet<Inst>, budget: &Budget) -> bool {
    let (mut pending, mut seen) = (func[write].operands.clone(), FxHashSet::default());
    while let Some(operand) = pending.pop() {
        budget.spend(1);
        let def = match operand {
            Operand::Reg(it) if it.is_def() || is_exec(it.reg) => continue,
            Operand::Imm(0) | Operand::Block(_) => continue,
            _ => operand.as_virtual().and_then(|reg| func.def(reg)),
        };
        let Some(def) = def else { return false };
        let inst = &func[def];
        match inst.opcode {
            _ if !seen.insert(def) => {}
            op::IMPLICIT_DEF => {}
            // Its last source has the lanes that left in earlier rounds.
            op::SI_IF_BREAK => pending.extend(inst.explicit_operands().last()),
            _ if reads(inst, PhysReg::EXEC) && later.contains(&def) => {}
            _ if reads(inst, PhysReg::EXEC) => return false,
            op::PHI | op::COPY | op::S_MOV_B32 | op::S_MOV_B64 => pending.extend(&inst.operands),
            _ => return false,
        }
    }
    true
}

fn instructions_between(func: &Function, from: Inst, to: Inst, budget: &Budget) -> FxHashSet<Inst> {
    let predecessors = LazyCell::new(|| {
        budget.spend(func.blocks().len());
        func.predecessors()
    });
    let (mut between, mut seen) = (FxHashSet::default(), FxHashSet::default());
    let mut pending = vec![(func.block_of(to), preceding(func, to).next())];
    while let Some((block, last)) = pending.pop() {
        let backwards = last.into_iter().chain(last.into_iter().flat_map(|it| preceding(func, it)));
        between.extend(budget.metered(backwards).take_while(|&it| it != from));
        if block != func.block_of(from) {
            let earlier = predecessors[block.index()].iter().filter(|&&it| seen.insert(it));
            pending.extend(earlier.map(|&it| (it, func.last_inst(it))));
        }
    }
    between
}
