//! Removes instructions, other than those that decide where control goes.
//!
//! One that writes a physical register stays for as long as an instruction needs what it wrote.

use difftest_amdgpu::{PhysReg, op};
use difftest_mir::{Block, Function, Inst, Instruction, RegFlags, Slot};
use rustc_hash::FxHashSet;

use super::Edit;
use super::flow::is_transfer;
use crate::inputs::Inputs;
use crate::removal::{self, is_optional};
use crate::sinks;

pub(super) struct Cut;

impl Edit for Cut {
    type Site = Inst;

    fn sites(function: &Function) -> Vec<Inst> {
        let inputs = Inputs::of(function);
        let needed: FxHashSet<Inst> =
            inputs.iter().filter(|it| function.is_used(it.value)).map(|it| it.copy).collect();
        let is_site = |inst: &Inst| {
            let instruction = &function[*inst];
            !needed.contains(inst) && !sinks::is_sink(instruction) && !is_transfer(instruction)
        };
        function.all_insts().filter(is_site).collect()
    }

    fn apply(function: &mut Function, sites: &[Inst]) -> Option<()> {
        let mut doomed: FxHashSet<Inst> = sites.iter().copied().collect();
        doom_whole_call_frames(function, &mut doomed);
        for block in function.blocks() {
            spare_needed_writes(function, block, &mut doomed);
            drop_stranded_reads(function, block, &doomed);
        }
        let doomed: Vec<Inst> = function.all_insts().filter(|it| doomed.contains(it)).collect();
        (!doomed.is_empty()).then(|| removal::remove(function, &doomed, Vec::new()))?
    }
}

/// The two instructions around a call must come as a pair, though a call is valid without them.
fn doom_whole_call_frames(function: &Function, doomed: &mut FxHashSet<Inst>) {
    let mut opened = None;
    for inst in function.all_insts().filter(|&inst| is_call_frame(&function[inst])) {
        if function[inst].opcode == op::ADJCALLSTACKUP {
            opened = Some(inst);
        } else if let Some(first) = opened.take()
            && (doomed.contains(&first) || doomed.contains(&inst))
        {
            doomed.extend([first, inst]);
        }
    }
}

fn is_call_frame(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, op::ADJCALLSTACKUP | op::ADJCALLSTACKDOWN)
}

fn spare_needed_writes(function: &Function, block: Block, doomed: &mut FxHashSet<Inst>) {
    let live_out = function.successors(block).flat_map(|next| &function[next].live_ins);
    let mut needed: FxHashSet<u32> = live_out.flat_map(|live_in| live_in.reg.halves()).collect();
    let backwards =
        std::iter::successors(function.last_inst(block), |&it| function.previous_inst(it));
    for inst in backwards {
        let mut is_needed = false;
        for half in writes(&function[inst]).flat_map(PhysReg::halves) {
            is_needed |= needed.remove(&half);
        }
        if is_needed {
            doomed.remove(&inst);
        }
        if !doomed.contains(&inst) {
            let required = reads(function, inst).filter(|&(slot, _)| !is_optional(function, slot));
            needed.extend(required.flat_map(|(_, reg)| reg.halves()));
        }
    }
}

/// Takes away the optional reads of what doomed instructions write, such as a call's arguments.
fn drop_stranded_reads(function: &mut Function, block: Block, doomed: &FxHashSet<Inst>) {
    let mut lost: FxHashSet<u32> = FxHashSet::default();
    for inst in function.insts(block).collect::<Vec<Inst>>() {
        let written: Vec<u32> = writes(&function[inst]).flat_map(PhysReg::halves).collect();
        if doomed.contains(&inst) {
            lost.extend(written);
            continue;
        }
        let is_lost = |reg: PhysReg| reg.halves().any(|half| lost.contains(&half));
        let stranded: Vec<Slot> =
            reads(function, inst).filter(|&(_, reg)| is_lost(reg)).map(|(slot, _)| slot).collect();
        stranded.into_iter().rev().for_each(|slot| sinks::remove_operand(function, slot));
        written.iter().for_each(|half| _ = lost.remove(half));
    }
}

fn writes(instruction: &Instruction) -> impl Iterator<Item = PhysReg> {
    let written = instruction.regs().filter(|it| it.is_def()).filter_map(|it| it.reg.as_physical());
    // The stack pointer is defined with or without a call frame.
    written.filter(|&reg| !is_always_defined(reg) && !is_call_frame(instruction))
}

fn reads(function: &Function, inst: Inst) -> impl Iterator<Item = (Slot, PhysReg)> {
    function[inst].operands.iter().enumerate().filter_map(move |(index, operand)| {
        let operand = operand.as_reg().filter(|it| it.is_use() && !it.is(RegFlags::UNDEF))?;
        Some((inst.slot(index), operand.reg.as_physical()?))
    })
}

fn is_always_defined(reg: PhysReg) -> bool {
    reg.overlaps(PhysReg::EXEC) || reg == PhysReg::MODE || reg.is_constant()
}
