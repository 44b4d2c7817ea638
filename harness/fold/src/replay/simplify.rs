//! llc's faults in the folds that turn an instruction into a move.

use super::replayer::Replayer;
use crate::rewrite::keep_only;
use crate::steps::Departure;
use difftest_amdgpu::{Opcode, op};
use difftest_mir::{Function, Operand, Slot};

impl Replayer<'_> {
    /// Of `x | -1`, llc keeps `x`.
    pub(crate) fn or_minus_one(&self, x: Slot) -> Option<Slot> {
        self.repeats(Departure::OrMinusOne).then_some(x)
    }

    /// llc makes a COPY even of what is no register.
    pub(crate) fn copy_of_frame_index(&self, source: Operand) -> Option<Opcode> {
        (!source.is_reg() && self.repeats(Departure::ConstFoldCopyOfFrameIndex)).then_some(op::COPY)
    }

    /// llc makes a 32-bit move of any width's constant, and keeps the first implicit operand.
    pub(crate) fn select_to_move(&self, func: &mut Function, source: Slot) -> bool {
        match func[source.inst].opcode {
            op::V_CNDMASK_B32_e32 if self.repeats(Departure::CndmaskMoveWithoutExec) => {}
            op::V_CNDMASK_B64_PSEUDO if self.repeats(Departure::CndmaskB64SameImm) => {}
            _ => return false,
        }
        let first_implicit = func[source.inst].implicit_operands().first().copied();
        keep_only(func, source, op::V_MOV_B32_e32);
        let exec = source.inst.slot(func[source.inst].explicit_count());
        first_implicit.inspect(|&operand| func.set_operand(exec, operand));
        true
    }
}
