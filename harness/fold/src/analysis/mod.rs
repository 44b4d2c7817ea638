//! Questions about a function that reach past one instruction. Nothing here changes it.

mod lanes;
mod loops;
mod order;
mod physical;
mod vgpr_reads;

pub(crate) use lanes::lanes_may_join;
pub(crate) use loops::Loops;
pub(crate) use order::{depth_first, next_outside_bundle};
pub(crate) use physical::{
    all_readers, exec_may_change, is_unchanged_between, is_vcc_dead_at, readers_until_overwritten,
    reads, writes,
};
pub(crate) use vgpr_reads::VgprReads;
