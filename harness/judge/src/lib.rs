//! From MIR, a pass and an llc to a verdict on each function.
//!
//! Each stage returns a value, and every command goes through the same ones:
//!
//! 1. `outputs` gets what each side makes of the function.
//! 2. `check` holds each output against the input. `mismatch` does so where the sides differ.
//! 3. `decide` gives the verdict and the blame.
//! 4. `known` finds the listed fault of llc that accounts for a finding.
//!
//! A crash, a panic or a time-out is a verdict. An error means that the run cannot go on: llc no
//! longer starts, the disk is full, or the user pressed Ctrl-C.
//!
//! This crate is a layer of `difftest`. Only what that re-exports is a stable interface.

mod check;
mod check_result;
mod decide;
pub mod diagnostic;
mod effort;
mod judge;
mod known;
mod mismatch;
mod normalize;
mod outputs;
mod own_fields;
mod pair;
mod panics;
mod pass;
mod pipeline;
mod program;
mod quick;
mod reader;
mod reason;
mod solver;
mod source_line;

pub use judge::Judge;
pub use known::KnownFault;
pub use normalize::Normalizer;
pub use pair::judge_pair;
pub use pass::Pass;
pub use program::JudgedProgram;
pub use quick::Glance;
pub use reader::Source;
pub use solver::solver;
