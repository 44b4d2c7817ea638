//! A verifier and an interpreter for AMDGPU machine functions.

mod verify;

pub use verify::{Fault, Rule, new_faults, verify};
