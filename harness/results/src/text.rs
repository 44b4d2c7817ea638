//! A function's MIR as each side printed it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Input,
    Llc,
    Rust,
}

/// A side that printed nothing has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Texts {
    pub input: Option<Text>,
    pub llc: Option<Text>,
    pub rust: Option<Text>,
    /// What the baseline's llc printed, if the output moved. The writer fills it in.
    #[serde(skip_serializing_if = "is_default")]
    pub before: Option<Text>,
}

impl Texts {
    pub fn of(&self, side: Side) -> Option<&Text> {
        match side {
            Side::Input => self.input.as_ref(),
            Side::Llc => self.llc.as_ref(),
            Side::Rust => self.rust.as_ref(),
        }
    }

    /// Whether the side printed its input again.
    pub fn is_unchanged(&self, side: Side) -> bool {
        let both = self.of(side).zip(self.input.as_ref());
        both.is_some_and(|(output, input)| output.normalized == input.normalized)
    }
}

/// One function's YAML document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    pub raw: String,
    pub normalized: String,
}

impl Text {
    pub fn hash(&self) -> String {
        hash(self.normalized.as_bytes())
    }
}

pub fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Cuts a function's document into its YAML fields and the lines after `body: |`.
pub fn fields_and_body(document: &str) -> (&str, &str) {
    let Some(start) = document.find("\nbody:") else { return (document, "") };
    let body = document[start + 1..].split_once('\n').map_or("", |(_, body)| body);
    (&document[..=start], body)
}

/// Keeps defaults out of the file, where nearly every result would repeat them.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
