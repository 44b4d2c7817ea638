//! A model of AMDGPU machine functions, with a MIR parser and printer.

mod model;

pub use model::*;
