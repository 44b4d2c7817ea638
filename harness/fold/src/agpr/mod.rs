//! Folds that keep values in AGPRs, the registers of the matrix instructions.
//!
//! On GFX908 an AGPR can only be written from a VGPR or an inline constant, and only be read into
//! a VGPR. From GFX90A on, memory instructions reach AGPRs as well.

pub(crate) mod copy;
pub(crate) mod load;
pub(crate) mod phi;
pub(crate) mod phi_cache;
pub(crate) mod reg_sequence;
