//! What a maintainer asks about a conviction, beyond its evidence.

use crate::{Verdict, Version};

#[derive(Clone, Debug, Default)]
pub struct Triage {
    /// The function's instructions, if llc compiles it to the end.
    pub assembly: Vec<String>,
    /// Those of them that the wrong instruction became.
    pub wrong_lines: Vec<usize>,
    pub later_pass: Objection,
    pub assembler: Objection,
    /// What each release makes of the MIR, oldest first.
    pub on_mir: Vec<(Version, Presence)>,
    /// The same for the program, if there is one.
    pub on_program: Vec<(Version, Presence)>,
}

/// What a part of LLVM says of the wrong code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Objection {
    #[default]
    None,
    /// With its message.
    Raised(String),
    /// With the reason.
    NotAsked(String),
}

/// Whether a release's pass is wrong on a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Wrong(Verdict),
    Right,
    /// It lacks the GPU, an opcode or the pass, or the checks cannot clear its output.
    Unknown,
}
