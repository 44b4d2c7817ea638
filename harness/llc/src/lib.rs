//! The llc under test and its clang: finding them, and running them on text from any release.
//!
//! This crate is a layer of `difftest`. Only what that re-exports is a stable interface.

mod assembly;
mod batch;
mod clang;
mod diagnosis;
pub mod dialect;
mod failure;
mod inline_asm;
mod llc;
mod llvm_reduce;
mod lower;
mod module;
mod pass_info;
mod pipeline;
mod probe;
mod program;
pub mod release;
mod sharing;
mod spelling;
mod trace;
mod unknown_names;

pub use assembly::{Assembly, Resumed};
pub use batch::{Answer, PassRunner};
pub use clang::{Clang, Kernel, Language};
pub use failure::{Failure, FailureKind, VerifierError};
pub use inline_asm::in_numbers_of;
pub use llc::{HUGE_PAGES, Llc};
pub use llvm_reduce::{Interest, LlvmReduce};
pub use lower::Inputs;
pub use pass_info::{PassInfo, PassRun};
pub use pipeline::Pipeline;
pub use program::Program;
pub use sharing::can_share_llc;
pub use trace::{Step, Trace, Untraced};
