//! The coverage features of a function: what it has in it, and what the Rust pass did to it.

use difftest_amdgpu::Opcode;
use difftest_fold::{Step, StepKind};
use difftest_judge::Pass;
use difftest_mir::Function;

pub(super) struct Features {
    pub instructions: usize,
    /// The rules, guards and departures that decided, in a fixed order.
    pub steps: Vec<Step>,
    /// Each once.
    pub opcodes: Vec<Opcode>,
    pub is_mutant: bool,
}

impl Features {
    /// With no `pass`, it has no steps.
    pub(super) fn new(pass: Option<&Pass>, function: &Function, is_mutant: bool) -> Features {
        let mut opcodes: Vec<Opcode> = function.all_insts().map(|it| function[it].opcode).collect();
        opcodes.sort_unstable();
        opcodes.dedup();
        let steps = pass.map(|it| it.trace(function).steps().collect()).unwrap_or_default();
        Features { instructions: function.all_insts().count(), steps, opcodes, is_mutant }
    }

    pub(super) fn departures(&self) -> impl Iterator<Item = Step> {
        self.steps.iter().copied().filter(|step| step.kind() == StepKind::Departure)
    }

    /// Whether llc 22 is expected to go wrong on it.
    pub(super) fn is_suspect(&self) -> bool {
        self.departures().next().is_some()
    }
}
