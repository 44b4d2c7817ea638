//! A function's MIR as each side printed it, and the figures that stand in for it in a baseline.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::is_default;

/// A side that printed nothing has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Texts {
    pub input: Option<Text>,
    pub llc: Option<Text>,
    pub rust: Option<Text>,
    /// What the baseline's llc printed, if the output moved. The writer fills it in.
    #[serde(skip_serializing_if = "is_default")]
    pub before: Option<Text>,
}

/// One function's YAML document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Text {
    pub raw: String,
    pub normalized: String,
}

impl Text {
    pub(crate) fn hash(&self) -> String {
        format!("{:016x}", xxh3_64(self.normalized.as_bytes()))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counts {
    /// Instructions in the input.
    pub input: u32,
    /// Instructions in llc's output.
    pub llc: u32,
    /// Instructions of the input that llc rewrote or erased.
    pub folded: u32,
}

impl Counts {
    pub(super) fn measure((_input, _llc): (&Text, &Text)) -> Self {
        Self::default()
    }
}
