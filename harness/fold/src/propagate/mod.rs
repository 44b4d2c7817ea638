//! The source of a move or copy takes the place of its result, in each use that can hold it.
//!
//! ```text
//! %0 = S_MOV_B32 42
//! %2 = V_ADD_U32_e32 %0, %1   =>   %2 = V_ADD_U32_e32 42, %1
//! ```
//!
//! The source is an immediate, a frame index, a global's address or a register. A use of a part
//! gets that part: with `%0 = S_MOV_B64 -8`, `%0.sub0` is -8 and `%0.sub1` is -1.
//!
//! It goes in two rounds. First each use is offered the value (`offer`), which may change the
//! user's form to make room and leaves a plan. Then the plans are carried out (`apply`). So each
//! use is judged with the value's other uses still in registers.

pub(crate) mod accumulator;
mod apply;
mod bf16;
mod commute;
mod copy_of_copy;
mod copy_to_move;
mod frame_add;
mod frame_index;
mod lane_read;
mod offer;
mod packed;
mod plan;
mod read_back;
mod reg_sequence;
mod shrink_carry;
mod splat;

use crate::agpr;
use crate::moves::{self, Value};
use crate::pass::{Folded, Pass, require};
use crate::simplify::{constant, dead};
use crate::steps::Guard;
use difftest_amdgpu::OperandName;
use difftest_mir::{Inst, Operand, Reg, Slot, VReg};
use plan::Plans;

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let (result, source) = (moves::result(pass.func, inst)?, moves::source(pass.func, inst)?);
    check_source(pass, source)?;
    copy_of_copy::widen_scalar_half(pass, inst);
    if pass.func[source].as_reg().is_some_and(|reg| reg.sub.is_none())
        && let Some(folded) = agpr::copy::fold(pass, inst)
    {
        return Some(folded);
    }

    let value = Value { whole: pass.func[source], part: None, def: inst };
    let into_uses = fold_into_uses(pass, result, value);
    // A scalar that its users can take is better than a vector add, so that comes last.
    dead::fold(pass, inst).or(into_uses).or_else(|| frame_add::fold(pass, inst))
}

fn check_source(pass: &Pass, source: Slot) -> Option<()> {
    let mov = &pass.func[source.inst];
    let modifiers = [OperandName::Src0Modifiers, OperandName::OpSel];
    pass.stop_if(modifiers.iter().any(|&name| mov.field(name) != 0), Guard::Modifiers)?;
    match pass.func[source] {
        Operand::Reg(operand) => match operand.reg {
            Reg::Physical(reg) => pass.stop_if(!reg.is_constant(), Guard::PhysicalSource),
            reg => require(reg != Reg::None),
        },
        Operand::Imm(_) | Operand::FrameIndex(_) | Operand::Global(_) => Some(()),
        _ => None,
    }
}

fn fold_into_uses(pass: &mut Pass, result: VReg, value: Value) -> Option<Folded> {
    let mut simplified = None;
    if value.whole.as_imm().is_some() {
        for user in pass.func.users(result).collect::<Vec<_>>() {
            simplified = constant::fold(pass, user).or(simplified);
        }
    }

    let mut plans = Plans::default();
    for slot in pass.func.uses(result).collect::<Vec<_>>() {
        if pass.budget.is_used_up() {
            break;
        }
        pass.budget.spend(1);
        // An earlier offer may have rewritten this user.
        let Some(read) = plan::read_at(pass.func, slot) else { continue };
        let value = Value { part: read.sub, ..value };
        if plans.check_listed(pass, slot, result.into(), value).is_some() {
            offer::offer(pass, &mut plans, slot, value);
        }
    }
    let was_taken = plans.was_taken().then_some(Folded);
    apply::carry_out(pass, plans);
    was_taken.or(simplified)
}
