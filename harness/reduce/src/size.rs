//! What "smaller" means. Only a smaller candidate is offered, so every search ends.

use difftest_amdgpu::op;
use difftest_mir::{Function, Inst, Operand};

use crate::inputs::Inputs;
use crate::ir::Ir;
use crate::sinks;

/// Compared field by field.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    /// None, a calling convention, or the input's own.
    ir: u8,
    blocks_and_edges: usize,
    /// Instructions other than those that a removal leaves behind.
    work: usize,
    instructions: usize,
    operands: usize,
    /// Constants that are not zero, and the numbers of the registers that inputs come in.
    detail: usize,
    bytes: usize,
}

impl Size {
    pub(crate) fn of(ir: &Ir, document: &str, function: Option<&Function>) -> Self {
        let ir = match ir {
            Ir::Stub { convention } => u8::from(!convention.is_empty()),
            Ir::Original(_) => 2,
        };
        let code = function.map(Self::of_code).unwrap_or_default();
        Self { ir, bytes: document.len(), ..code }
    }

    fn of_code(function: &Function) -> Self {
        let inputs = Inputs::of(function);
        let is_work = |&inst: &Inst| {
            !matches!(function[inst].opcode, op::S_ENDPGM | op::S_BRANCH)
                && !inputs.contains(inst)
                && !sinks::is_sink(&function[inst])
        };
        let operands = || function.all_insts().flat_map(|inst| &function[inst].operands);
        let constants = operands().filter(|it| !it.is_reg() && **it != Operand::Imm(0)).count();
        let numbers = inputs.iter().filter_map(|input| Some(input.source.number()?.1 as usize));
        Self {
            blocks_and_edges: function.blocks().map(|it| 1 + function[it].successors.len()).sum(),
            work: function.all_insts().filter(is_work).count(),
            instructions: function.all_insts().count(),
            operands: operands().count(),
            detail: constants + numbers.sum::<usize>(),
            ..Self::default()
        }
    }
}
