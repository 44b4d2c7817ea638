//! What a function has in it, and what the Rust pass did to it.

use difftest_amdgpu::Opcode;
use difftest_fold::{Step, StepKind};
use difftest_mir::Function;

use crate::judge::panics;

pub(super) struct Specimen {
    pub instructions: usize,
    /// The rules, guards and departures that decided, in a fixed order.
    pub steps: Vec<Step>,
    /// Each once.
    pub opcodes: Vec<Opcode>,
    pub is_mutant: bool,
}

impl Specimen {
    pub(super) fn new(function: &Function, is_mutant: bool) -> Specimen {
        // A panic comes again when the function is judged, and is then its verdict.
        let trace = panics::catch(|| difftest_fold::run(&mut function.clone())).unwrap_or_default();
        let mut opcodes: Vec<Opcode> = function.all_insts().map(|it| function[it].opcode).collect();
        opcodes.sort_unstable();
        opcodes.dedup();
        Specimen {
            instructions: function.all_insts().count(),
            steps: trace.steps().collect(),
            opcodes,
            is_mutant,
        }
    }

    pub(super) fn departures(&self) -> impl Iterator<Item = Step> {
        self.steps.iter().copied().filter(|step| step.kind() == StepKind::Departure)
    }

    /// Whether llc 22 is expected to go wrong on it.
    pub(super) fn is_suspect(&self) -> bool {
        self.departures().next().is_some()
    }
}
