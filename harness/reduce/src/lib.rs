//! Shrinks a machine function while something stays true of it.
//!
//! The crate does no I/O and does not know what that something is. It offers candidates in batches,
//! and the caller says which is the first that still has it:
//!
//! ```
//! use difftest_mir::ReadOptions;
//! use difftest_reduce::Search;
//!
//! let mir = "name: f\nbody: |\n  bb.0:\n    %0:sreg_32 = S_MOV_B32 7\n    S_SLEEP 1\n    S_ENDPGM 0\n";
//! let mut search = Search::new(mir, "f", &ReadOptions::default());
//! while let Some(batch) = search.next_batch() {
//!     let first = batch.documents().position(|document| document.contains("S_SLEEP"));
//!     search.answer(batch, first);
//! }
//! let best = search.best().unwrap();
//! assert_eq!(best.mir(), "---\nname: f\nbody: |\n  bb.0:\n    S_SLEEP 1\n    S_ENDPGM 0\n...\n");
//! ```
//!
//! Every step keeps a valid function valid, and none leaves a register that is read without its
//! definition. Which lanes a definition reaches can change, since the exec mask is a value too.

mod batch;
mod candidate;
mod inputs;
mod ir;
mod removal;
mod search;
mod sinks;
mod size;
mod steps;

pub use batch::Batch;
pub use candidate::Candidate;
pub use search::Search;
