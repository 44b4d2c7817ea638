//! The views of results: HTML, JUnit, Markdown, the terminal, lit tests and text for LLVM issues.
//!
//! Results stream from a spool on disk through every view in one pass, so memory does not grow with
//! the run. Names and messages come from users and from llc, and each view shows them as text only.
//!
//! This crate is a layer of `difftest`. Only what that re-exports is a stable interface.

mod bisection;
mod category;
mod check_lines;
mod commands;
mod evidence;
mod excerpt;
mod explanation;
mod folder;
mod html;
mod issue;
mod junit;
mod markdown;
mod merge;
mod page_name;
mod reproducer;
mod story;
mod summary;
mod terminal;
mod triage;
mod wording;
mod writer;

pub use bisection::bisection_issue;
pub use merge::merge;
pub use reproducer::{IrReproducer, Reproducer};
pub use summary::Summary;
pub use writer::Writer;
