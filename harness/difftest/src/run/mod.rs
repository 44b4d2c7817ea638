//! A run: choosing the cases, and judging them on all cores.

mod execute;
mod plan;
mod shard;

pub use execute::{Done, Toolchain, execute, start_threads};
pub use plan::{Plan, Selection};
pub use shard::parse_shard;
