//! Finding the release or the commit at which llc changed what it does with a case.

mod checkout;
mod commits;
mod git;
mod history;
mod journal;
mod releases;
mod search;
mod subject;
mod walk;

pub use commits::{Build, over_commits};
pub use releases::over_releases;
pub use subject::Subject;
