//! A verifier and an interpreter for AMDGPU machine functions.

mod doubt;
mod interp;
mod unknown;
mod verify;

/// The earlier name of [`Equivalence`].
pub use interp::Equivalence as Outcome;
pub use interp::{
    Checked, Comparison, Counterexample, Equivalence, Input, Method, Options, Site, Solver, Value,
    compare,
};
pub use verify::{Fault, Rule, new_faults, verify};
