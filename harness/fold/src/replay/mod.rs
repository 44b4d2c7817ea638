//! What llc does in place of a departure, where that is more than going on with the fold. A replay
//! of llc's faults shows whether they account for all that llc printed.
//!
//! Each hook notes its departure where llc goes wrong. Only if that fault is replayed does it give
//! llc's choice as `Some`, or do as llc does and return `true`.

mod agpr;
mod propagate;
mod replayer;
mod simplify;
mod uses;

pub(crate) use replayer::Replayer;
