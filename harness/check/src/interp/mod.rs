//! Says whether a rewritten function behaves as the original does.
//!
//! `decode` turns each into a `program`. `proof` runs both on the nodes of a `graph`. If that proves
//! nothing, `machine` runs them on numbers: `trials` plans the trials and weighs what they showed, and
//! `counterexample` makes a counterexample of a trial that failed. Both take each operation's meaning
//! from `semantics`. Nothing here takes one from the fold pass, ours or LLVM's.

mod annotations;
mod bits;
mod counterexample;
#[cfg(test)]
mod cross_check;
mod decode;
mod dpp;
mod float;
mod graph;
mod lanes;
mod liveness;
mod machine;
mod memory_operand;
mod modifiers;
mod pair;
mod program;
mod proof;
mod semantics;
mod stores;
mod trials;

pub use counterexample::{Counterexample, Input, Site, Value};
pub(crate) use memory_operand::alignment;
pub use proof::Solver;

use crate::doubt::Doubt;
use difftest_mir::{Block, Function, Inst};
use program::Program;
use proof::Prover;
use std::sync::Arc;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many seeded states a rewritten computation is tried on. A mere fold of operands needs
    /// a sixteenth of them, and the search that follows a doubt takes up to 64 times as many.
    pub trials: u32,
    pub seed: u64,
    /// Whether to make a counterexample's inputs small, which costs more than finding it.
    pub minimize: bool,
    pub method: Method,
    /// Without one, only what simplifies to the same expression is proved.
    pub solver: Option<Arc<dyn Solver>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// A proof, and trials if there is none.
    #[default]
    ProofFirst,
    /// Trials even after a proof. A miscompile that is proved is then a fault of this crate.
    Both,
    Trials,
}

impl Default for Options {
    fn default() -> Self {
        Self { trials: 64, seed: 0, minimize: true, method: Method::default(), solver: None }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    pub outcome: Equivalence,
    pub checked: Checked,
    /// The output's instructions that differ from the input, and that no trial could vouch for.
    pub unobserved: Vec<Inst>,
    /// `Ok` if the two behave alike in every state, and otherwise why that is not shown.
    pub proof: Result<(), String>,
    /// In SMT-LIB: those that the proof rests on, the one that stopped it, or the one that gave
    /// the counterexample.
    pub queries: Vec<String>,
}

impl Comparison {
    fn of(outcome: Equivalence, checked: Checked) -> Self {
        let proof = Err("no proof was tried".into());
        Self { outcome, checked, unobserved: Vec::new(), proof, queries: Vec::new() }
    }

    fn refused(outcome: fn(String) -> Equivalence, doubt: &Doubt) -> Self {
        Self {
            proof: Err(doubt.to_string()),
            ..Self::of(outcome(doubt.to_string()), Checked::None)
        }
    }
}

/// The texts are reasons, in lower case and without a full stop.
#[derive(Clone, Debug)]
pub enum Equivalence {
    /// It is proved, or else no trial showed a difference and every change was exercised.
    Equivalent,
    /// No trial showed a difference, but some change was not exercised.
    Unconfirmed(String),
    /// A value differed, but not in a way that proves a fault.
    Suspect(String),
    Miscompile(Box<Counterexample>),
    /// The functions cannot be compared at all.
    OutOfReach(String),
}

/// How much of what changed the trials observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Checked {
    None,
    Partial,
    Full,
}

/// Judges `after` against `before`, on `before`'s GPU and in its floating-point mode.
///
/// The same arguments always give the same answer. Neither function needs to be valid.
pub fn compare(before: &Function, after: &Function, options: &Options) -> Comparison {
    if let Some(doubt) = crate::unknown::change(before, after) {
        return Comparison::refused(Equivalence::Suspect, &doubt);
    }
    let programs = match check_form(before, after).and_then(|()| decode::decode_pair(before, after))
    {
        Ok(programs) => programs,
        Err(doubt) => return Comparison::refused(Equivalence::OutOfReach, &doubt),
    };
    match options.method {
        Method::Trials => trials::run([before, after], &programs, options, || None),
        _ => prove_or_try([before, after], &programs, options),
    }
}

fn prove_or_try(
    functions: [&Function; 2],
    programs: &[Program; 2],
    options: &Options,
) -> Comparison {
    let is_conviction = |it: &Comparison| matches!(it.outcome, Equivalence::Miscompile(_));
    let (solver, mut prover) = (options.solver.as_deref(), Prover::run(functions, programs));
    // Most faults show at once, and then the solver need not be asked.
    let mut tried = (prover.may_yield_to_solver()
        && trials::soon_differ(functions, programs, options))
    .then(|| trials::run(functions, programs, options, || None));
    if prover.may_yield_to_solver() && !tried.as_ref().is_some_and(is_conviction) {
        prover.try_with_sweep(solver);
    }
    let proof = prover.reason().map_or(Ok(()), Err);
    if tried.is_none() && (proof.is_err() || options.method == Method::Both) {
        tried = Some(trials::run(functions, programs, options, || prover.witness(solver?)));
    }
    match tried {
        Some(convicted) if is_conviction(&convicted) => Comparison { proof, ..convicted },
        Some(tried) if proof.is_err() => Comparison { proof, queries: prover.queries(), ..tried },
        _ => Comparison {
            proof,
            queries: prover.queries(),
            ..Comparison::of(Equivalence::Equivalent, Checked::Full)
        },
    }
}

fn check_form(before: &Function, after: &Function) -> Result<(), Doubt> {
    for (side, function) in [before, after].into_iter().enumerate() {
        if let Some(reg) = function.vregs().find(|&reg| function.defs(reg).nth(1).is_some()) {
            return Err(Doubt::NotSsa(side, reg));
        }
    }
    // Blocks may come and go, so those that have attributes are compared in their order.
    let [old, new] = [before, after].map(|function| {
        let listed = function
            .blocks()
            .map(|it| (it.index(), block_attributes(function, it).collect::<Vec<_>>()));
        listed.filter(|it| !it.1.is_empty()).collect::<Vec<_>>()
    });
    let keeps_blocks = before.blocks().len() == after.blocks().len();
    let is_changed = |&nth: &usize| match (old.get(nth), new.get(nth)) {
        (Some(old), Some(new)) => old.1 != new.1 || keeps_blocks && old.0 != new.0,
        _ => true,
    };
    let changed = (0..old.len().max(new.len())).find(is_changed);
    let block = changed
        .and_then(|nth| [old.get(nth), new.get(nth)].into_iter().flatten().map(|it| it.0).min());
    block.map_or(Ok(()), |block| Err(Doubt::BlockAttributes(block)))
}

/// Such as `align 16` and `landing-pad`. The name of the IR block is only a hint.
fn block_attributes(function: &Function, block: Block) -> impl Iterator<Item = &str> {
    let label = function[block].label.map_or("", |text| &function[text]);
    let list = label.rsplit_once(" (").and_then(|(_, list)| list.strip_suffix(')'));
    list.into_iter().flat_map(|it| it.split(", ")).filter(|it| !it.starts_with("%ir-block"))
}
