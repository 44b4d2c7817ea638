//! Shrinking a case while its finding stays the same: the same verdict, blame and cause.

mod finding;
mod name;
mod oracle;
mod program;
mod reduction;
mod triage;
mod undefined;

pub use difftest_llc::LlvmReduce;
pub use finding::{Finding, Wanted};
pub use program::ReducedProgram;
pub use reduction::{Budget, Reduced, reduce};
pub use triage::triage;
