//! A move with no use is erased. So are the moves that only fed it, and a REG_SEQUENCE that did.
//!
//! ```text
//! %0 = S_MOV_B32 1   =>   erased
//! %1 = COPY %0       =>   erased, if nothing reads %1
//! ```
//!
//! A debug use does not keep a move, and is left naming a register with no definition.

use crate::moves;
use crate::pass::{Folded, Pass};
use crate::steps::Rule;
use difftest_amdgpu::op;
use difftest_mir::{Function, Inst};

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let mut next = Some(inst).filter(|&inst| is_dead(pass.func, inst));
    next?;
    while let Some(dead) = next {
        if moves::source(pass.func, dead).is_none() {
            if pass.func[dead].opcode == op::REG_SEQUENCE {
                pass.func.remove(dead);
                pass.note(Rule::DeadRegSequence);
            }
            break;
        }
        pass.func.remove(dead);
        // llc looks at the operand after the result, so a move with modifiers ends the chain.
        let feeder = pass.func[dead.slot(1)].as_virtual().and_then(|reg| pass.func.def(reg));
        next = feeder.filter(|&feeder| is_dead(pass.func, feeder));
    }
    pass.folded(Rule::DeadMove)
}

fn is_dead(func: &Function, inst: Inst) -> bool {
    moves::result(func, inst).is_some_and(|result| !func.is_used(result))
}
