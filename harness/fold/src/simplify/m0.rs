//! A write to m0 of the value that an earlier write in the block left there is erased.
//!
//! ```text
//! $m0 = COPY %0
//! DS_WRITE_B32 …, implicit $m0
//! $m0 = COPY %0                  =>   erased
//! ```

use crate::analysis::writes;
use crate::moves;
use crate::pass::{Folded, Pass};
use crate::steps::Rule;
use difftest_amdgpu::PhysReg;
use difftest_mir::{Function, Inst, Slot};

/// The source of the last move to m0, while m0 still holds it.
#[derive(Default)]
pub(crate) struct KnownM0(Option<Slot>);

impl KnownM0 {
    pub(crate) fn fold_move(&mut self, pass: &mut Pass, inst: Inst) -> Option<Folded> {
        let func = &*pass.func;
        if func[inst].result()?.reg != PhysReg::M0.into() {
            self.pass_over(func, inst);
            return None;
        }
        let source = moves::source(func, inst)?;
        if self.0.is_some_and(|known| func[known].is_same(&func[source])) {
            pass.func.remove(inst);
            return pass.folded(Rule::RepeatedM0);
        }
        // A physical source may have changed by the next write.
        let is_physical = func[source].as_reg().is_some_and(|it| it.reg.as_physical().is_some());
        self.0 = Some(source).filter(|_| !is_physical);
        None
    }

    pub(crate) fn pass_over(&mut self, func: &Function, inst: Inst) {
        self.0.take_if(|_| writes(&func[inst], PhysReg::M0));
    }
}
