//! Folds that move an operation onto the instruction that makes its operand, as a modifier.
//!
//! The hardware applies omod first and the clamp second, both in the type of the result.

pub(crate) mod clamp;
mod def;
mod high_half;
pub(crate) mod omod;
