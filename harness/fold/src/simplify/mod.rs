//! Folds that turn one instruction into a move, or erase it.

pub(crate) mod constant;
pub(crate) mod dead;
pub(crate) mod m0;
pub(crate) mod select;
pub(crate) mod zero_high_bits;
