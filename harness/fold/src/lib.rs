//! The `si-fold-operands` pass: what the llc of the function's release does, except where llc is
//! wrong. Releases differ in a few folds, which ask `Pass::follows`.
//!
//! Each family of folds has a file that opens with its rule in MIR:
//!
//! - `propagate`: the source of a move or copy takes the place of its result in the uses;
//! - `simplify`: an instruction becomes a move or goes away;
//! - `output_modifier`: a clamp or a multiply becomes a modifier on the instruction before it;
//! - `agpr`: values stay in AGPRs, where they were copied in and out.
//!
//! `legality` decides what an operand may hold, and `analysis` answers questions without changing
//! anything. `steps` names every rule, every guard, and every departure from llc, and `replay` has
//! what llc does at a departure. `budget` bounds the work.

mod agpr;
mod analysis;
mod budget;
mod legality;
mod moves;
mod output_modifier;
mod pass;
mod propagate;
mod replay;
mod rewrite;
mod simplify;
mod stale_kills;
mod steps;
mod trace;
mod uses;
mod walk;

use difftest_mir::Function;
pub use steps::{Step, StepKind};
pub use trace::Trace;

/// Folds one function, which must be in SSA form, and tells which rules and guards decided.
/// [`Trace::ran_out_of_budget`] says whether it came to the end.
pub fn run(func: &mut Function) -> Trace {
    replay(func, &[]).trace
}

/// What came of a [`replay()`].
#[non_exhaustive]
pub struct Replay {
    /// The steps that were reached, with the departures at which it did what llc does.
    pub trace: Trace,
    /// False if it met a fault that it cannot imitate, such as a read of freed memory.
    pub is_faithful: bool,
    /// How much of its budget it spent: the instructions, operands and blocks that it looked at.
    pub work: u64,
}

/// Folds wrongly on purpose: at each of these departures it does what llc does.
/// Rules and guards among `faults` are ignored.
pub fn replay(func: &mut Function, faults: &[Step]) -> Replay {
    let mut trace = Trace::default();
    let mut pass = pass::Pass::new(func, &trace, faults);
    if !pass.func.properties.optnone {
        walk::fold_function(&mut pass);
    }
    let (work, ran_out) = (pass.budget.spent(), pass.budget.is_used_up());
    let is_faithful = pass.replayer.is_faithful() && !ran_out;
    trace.ran_out_of_budget = ran_out;
    Replay { trace, is_faithful, work }
}
