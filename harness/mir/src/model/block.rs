//! What a basic block has besides its instructions.

use super::{Block, Text};
use difftest_amdgpu::PhysReg;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockData {
    /// What follows `bb.N` in its header, as printed: the IR block's name and the attributes.
    pub label: Option<Text>,
    pub successors: Vec<Successor>,
    pub live_ins: Vec<LiveIn>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor {
    pub block: Block,
    /// Out of 2^31, if known.
    pub probability: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiveIn {
    pub reg: PhysReg,
    /// LLVM's mask of the live parts, unless all are.
    pub lanes: Option<u64>,
}
