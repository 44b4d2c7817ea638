//! The instructions in which a fault can be planted.

use difftest_amdgpu::OpcodeFlags;
use difftest_mir::{Function, Inst, RegFlags, print_inst};
use rustc_hash::FxHashSet;

/// Those that the pass changed and that lead to a side effect. Where it only erased, moved or
/// marked instructions and `takes_any` is set, all that lead to one.
pub(crate) fn places(input: &Function, output: &Function, takes_any: bool) -> Vec<Inst> {
    let unchanged: FxHashSet<String> =
        input.all_insts().map(|inst| print_inst(input, inst)).collect();
    let live = live(output);
    let live = output.all_insts().filter(|inst| live.contains(inst));
    let (changed, rest): (Vec<Inst>, _) =
        live.partition(|&inst| !unchanged.contains(&print_inst(output, inst)));
    if changed.is_empty() && takes_any { rest } else { changed }
}

/// The side effects, and all that they read, through virtual and physical registers.
fn live(function: &Function) -> FxHashSet<Inst> {
    use OpcodeFlags as Flags;
    let acts =
        Flags::MAY_STORE | Flags::SIDE_EFFECTS | Flags::CALL | Flags::RETURN | Flags::TERMINATOR;
    let is_root = |&inst: &Inst| function[inst].is(acts) || function[inst].opcode.is_inline_asm();
    let mut pending: Vec<Inst> = function.all_insts().filter(is_root).collect();
    let mut live: FxHashSet<Inst> = pending.iter().copied().collect();
    while let Some(inst) = pending.pop() {
        for read in function[inst].regs().filter(|reg| reg.is_use() && !reg.is(RegFlags::UNDEF)) {
            let def = match read.reg.as_physical() {
                None => read.reg.as_virtual().and_then(|reg| function.def(reg)),
                Some(reg) => std::iter::successors(function.previous_inst(inst), |&it| {
                    function.previous_inst(it)
                })
                .find(|&it| {
                    function[it].regs().any(|def| {
                        def.is_def() && def.reg.as_physical().is_some_and(|def| def.overlaps(reg))
                    })
                }),
            };
            pending.extend(def.filter(|&def| live.insert(def)));
        }
    }
    live
}
