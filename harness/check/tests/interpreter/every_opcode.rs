//! Every opcode runs, with operands that fit it and with some that do not.

use difftest_amdgpu::{Opcode, OpcodeFlags, OperandKind, RegClass, Subtarget, op};
use difftest_check::{Equivalence, Options, compare};
use difftest_mir::{Function, Instruction, Operand, Position, RegOperand};

/// One instruction on undefined registers, with `field` in each of its other operands.
fn function(opcode: Opcode, subtarget: Subtarget, field: i64, keep: usize) -> Function {
    let mut function = Function::new("f", subtarget);
    let block = function.add_block();
    let mut operands = Vec::new();
    for (position, info) in opcode.operands().iter().enumerate().take(keep) {
        let is_def = position < opcode.def_count();
        let is_register = is_def || info.kind == OperandKind::Register;
        let class = info.class(&subtarget).or(is_register.then_some(RegClass::VGPR_32));
        operands.push(
            match class.filter(|_| is_register || field == 0).map(|it| function.add_vreg(it)) {
                Some(reg) if is_def => RegOperand::write(reg).into(),
                Some(reg) => RegOperand::read(reg).into(),
                None if opcode.is(OpcodeFlags::BRANCH) => Operand::Block(block),
                None => Operand::Imm(field),
            },
        );
    }
    function.insert(Position::End(block), Instruction::new(opcode, operands));
    function.insert(Position::End(block), Instruction::new(op::S_ENDPGM, [Operand::Imm(0)]));
    function
}

#[test]
fn each_is_equivalent_to_itself() {
    let subtargets = ["gfx900", "gfx1250"].map(|gpu| Subtarget::new("amdgcn", gpu, ""));
    let mut options = Options::default();
    options.trials = 1;
    for opcode in Opcode::all() {
        let subtarget = subtargets[opcode.index() % 2];
        // The image opcodes are most of the table, and all decode alike.
        let is_image = opcode.is(OpcodeFlags::MIMG | OpcodeFlags::VIMAGE | OpcodeFlags::VSAMPLE);
        let shapes = [(0, usize::MAX), (-1, usize::MAX), (5, usize::MAX), (0, 1), (0, 0)];
        for (field, keep) in shapes.into_iter().take(if is_image { 1 } else { 5 }) {
            let function = function(opcode, subtarget, field, keep);
            let outcome = compare(&function, &function, &options).outcome;
            assert!(
                matches!(outcome, Equivalence::Equivalent),
                "{opcode} {field} {keep}: {outcome:?}"
            );
        }
    }
}
