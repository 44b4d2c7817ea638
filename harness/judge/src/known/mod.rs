//! The fourth stage: whether a finding is one of llc's listed faults.

mod lines;
mod list;
mod matching;
mod replay;
mod undo;

pub use list::KnownFault;
pub(crate) use matching::Matcher;
pub(crate) use replay::Replayed;
