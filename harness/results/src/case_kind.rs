//! What a case's file holds, going by its name.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseKind {
    Mir,
    Ir,
    Bitcode,
    OpenCl,
    Hip,
}

impl CaseKind {
    pub fn of(path: impl AsRef<Path>) -> Option<CaseKind> {
        Some(match &*path.as_ref().extension()?.to_str()?.to_lowercase() {
            "mir" => Self::Mir,
            "ll" => Self::Ir,
            "bc" => Self::Bitcode,
            "cl" => Self::OpenCl,
            "hip" => Self::Hip,
            _ => return None,
        })
    }

    /// IR or source, which has to be lowered.
    pub fn is_program(path: impl AsRef<Path>) -> bool {
        Self::of(path).is_some_and(|kind| kind != Self::Mir)
    }

    pub fn is_kernel(path: impl AsRef<Path>) -> bool {
        matches!(Self::of(path), Some(Self::OpenCl | Self::Hip))
    }
}
