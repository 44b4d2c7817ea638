//! Whether lanes that are off at one instruction can be on at a later one.

use super::order::preceding;
use difftest_amdgpu::{OpcodeFlags, PhysReg, op};
use difftest_mir::{Function, Inst, Instruction};
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

/// `from` must dominate `to`. A mask that was saved after `from` has only lanes that were on there,
/// and the lanes that left a loop ran through it first.
pub(crate) fn lanes_may_join(func: &Function, from: Inst, to: Inst) -> bool {
    let writers = exec_writers_between(func, from, to);
    let restores_own_lanes = |inst: &Instruction| {
        let saver = |reg| {
            func.def(reg)
                .filter(|&def| writers.contains(&def) || func[def].opcode == op::SI_IF_BREAK)
        };
        inst.regs().filter(|it| it.is_use()).any(|it| it.reg.as_virtual().and_then(saver).is_some())
    };
    writers.iter().any(|&it| !only_switches_off(&func[it]) && !restores_own_lanes(&func[it]))
}

/// As a terminator, SI_ELSE is after its block's instructions; lowering moves its effect before them.
fn only_switches_off(inst: &Instruction) -> bool {
    let name = inst.opcode.name();
    name.starts_with("SI_") && inst.is(OpcodeFlags::TERMINATOR)
        || name.starts_with("S_AND_SAVEEXEC")
        || name.starts_with("V_CMPX")
}

fn exec_writers_between(func: &Function, from: Inst, to: Inst) -> FxHashSet<Inst> {
    let predecessors = LazyCell::new(|| func.predecessors());
    let (mut writers, mut seen) = (FxHashSet::default(), FxHashSet::default());
    let mut pending = vec![(func.block_of(to), preceding(func, to).next())];
    while let Some((block, last)) = pending.pop() {
        let backwards = last.into_iter().chain(last.into_iter().flat_map(|it| preceding(func, it)));
        writers.extend(backwards.take_while(|&it| it != from).filter(|&it| sets_exec(&func[it])));
        if block != func.block_of(from) {
            let earlier = predecessors[block.index()].iter().filter(|&&it| seen.insert(it));
            pending.extend(earlier.map(|&it| (it, func.last_inst(it))));
        }
    }
    writers
}

/// A call's register mask does not count: the callee gives exec back as it was.
fn sets_exec(inst: &Instruction) -> bool {
    inst.regs()
        .any(|it| it.is_def() && it.reg.as_physical().is_some_and(|it| it.overlaps(PhysReg::EXEC)))
}
