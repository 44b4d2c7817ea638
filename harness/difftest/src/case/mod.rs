//! Finding cases, and reading what they are to be run for.

mod discover;
mod file;
mod run_lines;

pub(crate) use discover::{Found, discover};
pub(crate) use file::NoTarget;
pub use file::{Case, Lines, Targets};
