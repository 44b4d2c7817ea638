//! A search for faults with generated functions.

mod batch;
mod cause;
mod features;
mod findings;
mod gpus;
mod ir_batch;
mod ir_findings;
mod ir_search;
mod plan;
mod progress;
mod rewrites;
mod round;
mod search;
mod steering;
mod tally;

pub use gpus::Gpus;
pub use ir_search::IrSearch;
pub use plan::Plan;
pub use search::Search;
