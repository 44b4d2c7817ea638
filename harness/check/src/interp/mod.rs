//! Says whether a rewritten function behaves as the original does, by running both.
//!
//! `decode` turns each into a `program`, which `machine` runs. `trials` plans the trials and
//! weighs what they showed, and `counterexample` makes a counterexample of a trial that failed.
//! Nothing here takes a meaning from the fold pass, ours or LLVM's.

mod bits;
mod counterexample;
#[cfg(test)]
mod cross_check;
mod decode;
mod dpp;
mod float;
mod lanes;
mod machine;
mod modifiers;
mod pair;
mod program;
mod semantics;
mod trials;

pub use counterexample::{Counterexample, Input, Site, Value};

use crate::doubt::Doubt;
use difftest_mir::{Block, Function, Inst};
use program::Program;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many seeded states a rewritten computation is tried on. A mere fold of operands needs
    /// a sixteenth of them, and the search that follows a doubt takes up to 64 times as many.
    pub trials: u32,
    pub seed: u64,
    /// Whether to make a counterexample's inputs small, which costs more than finding it.
    pub minimize: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { trials: 64, seed: 0, minimize: true }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    pub outcome: Equivalence,
    pub checked: Checked,
    /// The output's instructions that differ from the input, and that no trial could vouch for.
    pub unobserved: Vec<Inst>,
}

/// The texts are reasons, in lower case and without a full stop.
#[derive(Clone, Debug)]
pub enum Equivalence {
    /// No trial showed a difference, and every change was exercised.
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
        let (checked, unobserved) = (Checked::None, Vec::new());
        return Comparison {
            outcome: Equivalence::Suspect(doubt.to_string()),
            checked,
            unobserved,
        };
    }
    let programs = check_form(before, after).and_then(|()| {
        let programs = decode::decode_pair(before, after);
        check_control_flow(&programs).map(|()| programs)
    });
    match programs {
        Ok(programs) => trials::run([before, after], &programs, options),
        Err(doubt) => Comparison {
            outcome: Equivalence::OutOfReach(doubt.to_string()),
            checked: Checked::None,
            unobserved: Vec::new(),
        },
    }
}

fn check_form(before: &Function, after: &Function) -> Result<(), Doubt> {
    for (side, function) in [before, after].into_iter().enumerate() {
        if let Some(reg) = function.vregs().find(|&reg| function.defs(reg).nth(1).is_some()) {
            return Err(Doubt::NotSsa(side, reg));
        }
    }
    let counts = [before, after].map(|function| function.blocks().len());
    if counts[0] != counts[1] {
        return Err(Doubt::BlockCount(counts));
    }
    let differs = |(old, new)| block_attributes(before, old).ne(block_attributes(after, new));
    let changed = before.blocks().zip(after.blocks()).position(differs);
    changed.map_or(Ok(()), |block| Err(Doubt::BlockAttributes(block)))
}

/// Such as `align 16` and `landing-pad`. The name of the IR block is only a hint.
fn block_attributes(function: &Function, block: Block) -> impl Iterator<Item = &str> {
    let label = function[block].label.map_or("", |text| &function[text]);
    let list = label.rsplit_once(" (").and_then(|(_, list)| list.strip_suffix(')'));
    list.into_iter().flat_map(|it| it.split(", ")).filter(|it| !it.starts_with("%ir-block"))
}

fn check_control_flow([before, after]: &[Program; 2]) -> Result<(), Doubt> {
    let mut blocks = before.blocks.iter().zip(&after.blocks);
    let changed = blocks.position(|(old, new)| old.successors != new.successors);
    changed.map_or(Ok(()), |block| Err(Doubt::Successors(block)))
}
