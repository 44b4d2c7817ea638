//! Shrinking a case while its finding stays the same: the same verdict, blame and cause.

mod finding;
mod oracle;
mod reduction;

pub use finding::{Finding, Wanted};
pub use reduction::{Budget, Reduced, reduce};
