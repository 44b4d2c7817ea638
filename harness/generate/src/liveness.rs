//! Kill and dead flags. They are set last, from the finished code, so they are always true.

use crate::random::Random;
use difftest_amdgpu::PhysReg;
use difftest_mir::{Block, Function, Inst, Operand, Reg, RegFlags, VReg};

/// Replaces all flags. A last use is marked with a chance of `kills` percent.
pub(crate) fn set_flags(func: &mut Function, random: &mut Random, kills: u32) {
    let mut live_out = live_out(func);
    for block in func.blocks() {
        let live = &mut live_out[block.index()];
        let successors = func.successors(block).flat_map(|it| &func[it].live_ins);
        let mut conditions: Vec<PhysReg> = successors.map(|live_in| live_in.reg).collect();
        for inst in func.insts(block).collect::<Vec<_>>().into_iter().rev() {
            if !func[inst].opcode.is_debug() {
                mark_dead(func, inst, &mut conditions, random);
                mark_kills(func, inst, live, || random.percent(kills));
            }
        }
    }
}

/// `needed` holds the physical registers that are read further down.
fn mark_dead(func: &mut Function, inst: Inst, needed: &mut Vec<PhysReg>, random: &mut Random) {
    for index in 0..func[inst].operands.len() {
        let Some(def) = func[inst.slot(index)].as_reg().filter(|it| it.is_def()) else { continue };
        let is_dead = match def.reg {
            Reg::Virtual(reg) => {
                index > 0 && !func.is_used(reg) && func.debug_uses(reg).next().is_none()
            }
            Reg::Physical(reg) => {
                let is_condition = reg == PhysReg::SCC || reg.overlaps(PhysReg::VCC);
                is_condition
                    && def.is(RegFlags::IMPLICIT)
                    && !needed.iter().any(|it| it.overlaps(reg))
            }
            Reg::None => false,
        };
        let flag = if is_dead && random.percent(92) { RegFlags::DEAD } else { RegFlags::empty() };
        func.set_operand(inst.slot(index), def.without(RegFlags::DEAD).with(flag));
    }
    let physical = |is_def: bool| {
        func[inst]
            .regs()
            .filter(move |it| it.is_def() == is_def)
            .filter_map(|it| it.reg.as_physical())
    };
    needed.retain(|&reg| !physical(true).any(|def| def.covers(reg)));
    needed.extend(physical(false).filter(|&reg| reg == PhysReg::SCC || reg.overlaps(PhysReg::VCC)));
}

fn mark_kills(
    func: &mut Function,
    inst: Inst,
    live: &mut [bool],
    mut is_marked: impl FnMut() -> bool,
) {
    let is_phi = func[inst].opcode.is_phi();
    for index in (0..func[inst].operands.len()).rev() {
        let Some(read) = func[inst.slot(index)].as_reg().filter(|it| it.is_use()) else { continue };
        let value = read.reg.as_virtual().filter(|_| !is_phi && !read.is(RegFlags::UNDEF));
        let is_last = value.is_some_and(|it| !std::mem::replace(&mut live[it.index()], true));
        let flag = if is_last && is_marked() { RegFlags::KILL } else { RegFlags::empty() };
        func.set_operand(inst.slot(index), read.without(RegFlags::KILL).with(flag));
    }
}

/// For each block, whether each virtual register is needed after it.
fn live_out(func: &Function) -> Vec<Vec<bool>> {
    let predecessors = func.predecessors();
    let mut live = vec![vec![false; func.vregs().len()]; predecessors.len()];
    for value in func.vregs() {
        let home = func.def(value).map(|def| func.block_of(def));
        let mut pending = blocks_that_pass_on(func, value, home, &predecessors);
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut live[block.index()][value.index()], true)
                && Some(block) != home
            {
                pending.extend(&predecessors[block.index()]);
            }
        }
    }
    live
}

/// The blocks from whose end the value goes straight to a use.
fn blocks_that_pass_on(
    func: &Function,
    value: VReg,
    home: Option<Block>,
    predecessors: &[Vec<Block>],
) -> Vec<Block> {
    let mut blocks = Vec::new();
    for slot in func.uses(value) {
        let (user, block) = (&func[slot.inst], func.block_of(slot.inst));
        match user.operands.get(slot.index + 1) {
            Some(&Operand::Block(from)) if user.opcode.is_phi() => blocks.push(from),
            _ if Some(block) != home => blocks.extend(&predecessors[block.index()]),
            _ => {}
        }
    }
    blocks
}
