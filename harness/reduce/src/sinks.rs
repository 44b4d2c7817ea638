//! Sinks: uses that do nothing but keep a value observed.
//!
//! A wrong value shows only if something reads it, so a value whose reader goes gets one.
//!
//! ```text
//! GLOBAL_STORE_DWORD %4, %5, 0, 0   =>   S_NOP 0, implicit %4, implicit %5
//! ```

use difftest_amdgpu::{OpcodeFlags, op};
use difftest_mir::{
    Block, Function, Inst, Instruction, Operand, Position, RegFlags, RegOperand, Slot, VReg,
};

pub(crate) fn is_sink(instruction: &Instruction) -> bool {
    instruction.opcode == op::S_NOP && !instruction.implicit_operands().is_empty()
}

/// Makes sure that the end of the block that defines `value` reads it, where that is possible.
pub(crate) fn observe(function: &mut Function, value: VReg) {
    let Some(def) = function.def(value) else { return };
    let is_sunk = |slot: Slot| {
        slot.index >= function[slot.inst].explicit_count() && {
            matches!(function[slot.inst].opcode, op::S_NOP | op::S_ENDPGM)
        }
    };
    let is_needless = function[def].opcode == op::IMPLICIT_DEF || function.uses(value).any(is_sunk);
    // A kill flag may be what the finding needs, and nothing can read a value after it.
    let is_too_late = function[def].is(OpcodeFlags::TERMINATOR) || is_killed(function, value);
    if !is_needless && !is_too_late {
        let sink = sink_of(function, function.block_of(def));
        add(function, sink, value);
    }
}

pub(crate) fn add(function: &mut Function, sink: Inst, value: VReg) {
    function.push_operand(sink, RegOperand::read(value).with(RegFlags::IMPLICIT));
}

pub(crate) fn is_killed(function: &Function, value: VReg) -> bool {
    function.uses(value).any(|slot| function[slot].as_reg().is_some_and(|it| it.is(RegFlags::KILL)))
}

/// Removes an operand, and with it a sink that has no other.
pub(crate) fn remove_operand(function: &mut Function, slot: Slot) {
    let was_sink = is_sink(&function[slot.inst]);
    function.remove_operand(slot);
    if was_sink && !is_sink(&function[slot.inst]) {
        function.remove(slot.inst);
    }
}

fn sink_of(function: &mut Function, block: Block) -> Inst {
    let backwards =
        std::iter::successors(function.last_inst(block), |&it| function.previous_inst(it));
    let mut position = Position::End(block);
    for inst in backwards {
        if function[inst].opcode == op::S_ENDPGM || is_sink(&function[inst]) {
            return inst;
        } else if !function[inst].is(OpcodeFlags::TERMINATOR) {
            break;
        }
        position = Position::Before(inst);
    }
    function.insert(position, Instruction::new(op::S_NOP, [Operand::Imm(0)]))
}
