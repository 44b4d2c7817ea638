//! What each pass of llc's own pipeline does to each function of a program.
//!
//! Stopping llc at each pass takes a whole compilation for each, and passing MIR from one start to
//! the next loses state. So one start prints every change, with `-print-changed`, and those dumps
//! are turned into MIR. A dump lacks the fields above the body, which come from the MIR that llc
//! prints before the first pass and after the last. The same two printings test the conversion:
//! where it does not give them exactly, llc is stopped at the pass after all.

mod changes;
mod dump;
mod fields;
mod log;
mod pieces;
mod record;
mod steps;
mod traced;

pub use record::Untraced;
pub use steps::Step;
pub use traced::Trace;
