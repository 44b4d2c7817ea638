//! A select whose two arms are the same value is a copy, or a move if that value is a constant.
//!
//! ```text
//! %2 = V_CNDMASK_B32_e64 0, %0, 0, %0, %1   =>   %2 = COPY %0
//! ```

use crate::moves::constant;
use crate::pass::{Folded, Pass, require};
use crate::rewrite::keep_only;
use crate::steps::{Guard, Rule};
use difftest_amdgpu::OperandName::{Src0, Src0Modifiers, Src1, Src1Modifiers};
use difftest_amdgpu::op;
use difftest_mir::Inst;

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let (func, select) = (&*pass.func, &pass.func[inst]);
    let mov = match select.opcode {
        op::V_CNDMASK_B32_e32 | op::V_CNDMASK_B32_e64 => op::V_MOV_B32_e32,
        op::V_CNDMASK_B64_PSEUDO => op::V_MOV_B64_PSEUDO,
        _ => return None,
    };
    let (if_false, if_true) = (select.named(Src0)?, select.named(Src1)?);
    require(if_false.is_same(if_true) || constant(func, if_false)? == constant(func, if_true)?)?;
    let has_modifiers = select.field(Src0Modifiers) != 0 || select.field(Src1Modifiers) != 0;
    pass.stop_if(has_modifiers, Guard::Modifiers)?;

    let source = func.slot(inst, Src0)?;
    if if_false.is_reg() {
        keep_only(pass.func, source, op::COPY);
    } else if !pass.replayer.select_to_move(pass.func, source) {
        keep_only(pass.func, source, mov);
    }
    pass.folded(Rule::EqualArms)
}
