//! A model of AMDGPU machine functions, with a MIR parser and printer.
//!
//! A file is cut into functions first. Each is then parsed, changed and printed on its own:
//!
//! ```
//! use difftest_mir::{Module, ReadOptions, Style, print_function};
//!
//! let source = "name: f\nbody: |\n  bb.7:\n    %3:sreg_32 = S_MOV_B32 1\n";
//! for text in Module::parse(source)?.functions() {
//!     let function = text.parse(&ReadOptions { cpu: "gfx900", ..ReadOptions::default() })?;
//!     let printed = print_function(&function, Style::Minimal);
//!     assert_eq!(printed, "---\nname: f\nbody: |\n  bb.0:\n    %0:sreg_32 = S_MOV_B32 1\n...\n");
//! }
//! # Ok::<(), difftest_mir::ParseError>(())
//! ```

mod delay_alu;
mod document;
mod documents;
mod error;
mod float;
mod inline_asm;
mod ir;
mod model;
mod module;
mod parse;
mod print;
mod successors;
mod waits;
mod yaml;

pub use documents::{Document, Documents};
pub use error::{ErrorKind, ParseError};
pub use float::float_literal;
pub use inline_asm::inline_asm_word;
pub use ir::unquoted;
pub use model::*;
pub use module::{FunctionText, Module, ReadOptions, Reading};
pub use print::{Style, print_function, print_inst};
pub use waits::wait_immediate;
