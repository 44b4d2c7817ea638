//! Drops the embedded IR, and all that refers to it.
//!
//! The GPU and features that its attributes name become llc's flags. This comes first because
//! only functions without their own IR can share a start of llc.

use std::sync::Arc;

use difftest_amdgpu::Subtarget;
use difftest_mir::{Function, Inst, Module, Operand};

use super::{Reduction, annotations};
use crate::Candidate;
use crate::candidate::Setting;
use crate::ir::Ir;

pub(super) const DROP_IR: Reduction =
    Reduction { count, apply: |candidate, _| detach(candidate, false) };
/// Keeps the calling convention, which decides the floating-point mode from GFX12 on.
pub(super) const STUB_IR: Reduction =
    Reduction { count, apply: |candidate, _| detach(candidate, true) };

fn count(candidate: &Candidate) -> usize {
    usize::from(candidate.setting.ir != Ir::NONE)
}

fn detach(candidate: &Candidate, keeps_convention: bool) -> Option<Candidate> {
    let (mut function, old) = (candidate.function.clone()?, &candidate.setting);
    let mir = candidate.mir();
    let module = Module::parse_for(old.release, &mir).ok()?;
    let text = module.function(&old.name)?;
    let cpu = text.attribute("target-cpu").unwrap_or(&old.cpu);
    let features = telling_features(old, cpu, text.attribute("target-features").unwrap_or(""));
    let convention = if keeps_convention { text.calling_convention() } else { "" };
    let ir = Ir::Stub { convention: convention.to_owned() };
    if matches!(old.ir, Ir::Original(_)) {
        forget_ir(&mut function);
    }
    Candidate::of(
        &function,
        Arc::new(Setting { cpu: cpu.to_owned(), features, ir, ..Setting::clone(old) }),
    )
}

/// The attribute's features that make a difference on this GPU, and then those of the flags.
fn telling_features(setting: &Setting, cpu: &str, attribute: &str) -> String {
    let joined = |own: &[&str]| {
        let all = own.iter().copied().chain([&*setting.features]);
        all.filter(|feature| !feature.is_empty()).collect::<Vec<&str>>().join(",")
    };
    let subtarget =
        |own: &[&str]| Subtarget::in_release(setting.release, &setting.triple, cpu, &joined(own));
    let mut own: Vec<&str> = attribute.split(',').collect();
    for at in (0..own.len()).rev() {
        if subtarget(&[&own[..at], &own[at + 1..]].concat()) == subtarget(&own) {
            own.remove(at);
        }
    }
    joined(&own)
}

fn forget_ir(function: &mut Function) {
    function.unlink_header_from_ir();
    function.blocks().for_each(|block| function[block].label = None);
    for inst in function.all_insts().collect::<Vec<Inst>>() {
        if function[inst].opcode.is_debug() {
            function.remove(inst);
            continue;
        }
        annotations::strip(function, inst);
        for slot in (0..function[inst].operands.len()).rev().map(|index| inst.slot(index)) {
            if matches!(function[slot], Operand::Other(text) if function[text].starts_with('!')) {
                function.remove_operand(slot);
            }
        }
    }
}
