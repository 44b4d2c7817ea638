//! A function's blocks.

use std::borrow::Cow;
use std::fmt::Write;

use difftest_amdgpu::PhysReg;

use super::instruction::instruction;
use super::record::Writer;
use super::{Style, write_number};
use crate::successors::{implied_successors, probabilities};
use crate::{Block, Function, Instruction, Operand, RegFlags};

pub(super) fn body(writer: &mut Writer<'_>, function: &Function) {
    let (out, style) = (&mut *writer.out, writer.style);
    out.push_str(if style == Style::Minimal { "body: |\n" } else { "body:             |\n" });
    // llc indents even its blank lines.
    let blank_line = if style == Style::Minimal { "\n" } else { "  \n" };
    for block in function.blocks() {
        if block.index() > 0 {
            out.push_str(blank_line);
        }
        out.push_str("  bb.");
        write_number(out, block.index());
        out.extend([function[block].label.map_or("", |label| &function[label]), ":\n"]);
        let label_end = out.len();
        successors(out, function, block, style);
        live_ins(out, function, block);
        if out.len() > label_end && function.first_inst(block).is_some() {
            out.push_str(blank_line);
        }
        instructions(out, function, block, style);
    }
}

fn successors(out: &mut String, function: &Function, block: Block, style: Style) {
    let successors = &function[block].successors;
    let shares = probabilities(successors);
    let shows_probabilities =
        style != Style::Minimal || shares.clone().min() != shares.clone().max();
    let may_be_implied = successors.is_empty() || !shows_probabilities;
    if may_be_implied && function.successors(block).eq(implied_successors(function, block)) {
        return;
    }
    out.push_str("    successors:");
    for (index, (successor, share)) in successors.iter().zip(shares).enumerate() {
        out.push_str(if index == 0 { " %bb." } else { ", %bb." });
        write_number(out, successor.block.index());
        if shows_probabilities {
            let _ = write!(out, "({share:#010x})");
        }
    }
    out.push('\n');
}

fn live_ins(out: &mut String, function: &Function, block: Block) {
    for (index, live_in) in function[block].live_ins.iter().enumerate() {
        let _ = write!(out, "{}${}", if index == 0 { "    liveins: " } else { ", " }, live_in.reg);
        if let Some(lanes) = live_in.lanes {
            let _ = write!(out, ":0x{lanes:016X}");
        }
    }
    if !function[block].live_ins.is_empty() {
        out.push('\n');
    }
}

fn instructions(out: &mut String, function: &Function, block: Block, style: Style) {
    let widens_vcc = style != Style::Full && function.subtarget.is_wave32();
    let mut in_bundle = false;
    for inst in function.insts(block) {
        out.push_str(if in_bundle { "      " } else { "    " });
        let data = if widens_vcc {
            with_wide_vcc(&function[inst])
        } else {
            Cow::Borrowed(&function[inst])
        };
        instruction(out, function, &data);
        let next_in_bundle =
            function.next_inst(inst).is_some_and(|next| function[next].is_inside_bundle());
        out.push_str(match (in_bundle, next_in_bundle) {
            (false, true) => " {\n",
            (true, false) => "\n    }\n",
            _ => "\n",
        });
        in_bundle = next_in_bundle;
    }
}

/// Puts back the `$vcc` that the opcode's description has, and that llc's reader looks for.
fn with_wide_vcc(original: &Instruction) -> Cow<'_, Instruction> {
    let mut instruction = Cow::Borrowed(original);
    for (described, is_def) in
        [(original.desc().implicit_defs(), true), (original.desc().implicit_uses(), false)]
    {
        let position = |physical: PhysReg| {
            original.operands.iter().position(|operand| {
                operand.as_reg().is_some_and(|reg| {
                    reg.reg == physical.into()
                        && reg.is_def() == is_def
                        && reg.is(RegFlags::IMPLICIT)
                })
            })
        };
        if described.contains(&PhysReg::VCC)
            && position(PhysReg::VCC).is_none()
            && let Some(index) = position(PhysReg::VCC_LO)
            && let Operand::Reg(reg) = &mut instruction.to_mut().operands[index]
        {
            reg.reg = PhysReg::VCC.into();
        }
    }
    instruction
}
