//! What a function keeps of the keys around its body.

use std::collections::BTreeSet;

use difftest_amdgpu::PhysReg;

use super::VReg;
use crate::document::{Record, Signature, schema};

#[derive(Clone, Debug)]
pub(crate) struct Header {
    /// What the text gave. Where the model has the same fact, the model is right.
    pub(crate) record: Record,
    pub(crate) signature: Signature,
    /// The function's live-in registers, each with the virtual register that copies it.
    pub(crate) live_ins: Vec<(PhysReg, Option<VReg>)>,
    pub(crate) unknown_names: BTreeSet<String>,
}

impl Header {
    pub(crate) fn new(signature: Signature) -> Self {
        let (live_ins, unknown_names) = Default::default();
        Self { record: Record::new(schema::FUNCTION), signature, live_ins, unknown_names }
    }
}

impl Default for Header {
    fn default() -> Self {
        Self::new(Signature::default())
    }
}
