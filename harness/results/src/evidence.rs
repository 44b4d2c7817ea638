//! What shows that a side is wrong.

use serde::{Deserialize, Serialize};

use crate::text::{Side, is_default};

/// A verifier's error in one side's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub side: Side,
    pub verifier: Verifier,
    /// One line. Findings are grouped by it, with its register numbers taken out.
    pub message: String,
    /// The instruction as the verifier printed it. The page finds it in that side's text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub instruction: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verifier {
    Llc,
    Difftest,
}

/// A state on which an output behaves unlike the input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counterexample {
    pub side: Side,
    /// The smallest inputs found.
    pub inputs: Vec<Binding>,
    /// None for a scalar value.
    pub lane: Option<u32>,
    /// The output's first instruction whose value goes wrong.
    pub instruction: String,
    /// Which value it is, such as `%5` or `operand 1`.
    pub what: String,
    pub expected: Value,
    pub actual: Value,
    /// Anything else that a reader needs to confirm it, such as the path taken.
    #[serde(default, skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    /// Such as `$vgpr0`.
    pub name: String,
    pub value: Value,
}

/// Kept as text: a register can be 1,024 bits wide, and JSON has no NaN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// Such as `0x3f800000`, or `undefined`.
    pub hex: String,
    /// Such as `1.0`, where the value is a float.
    #[serde(default, skip_serializing_if = "is_default")]
    pub float: Option<String>,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.float {
            Some(float) => write!(f, "{} ({float})", self.hex),
            None => f.write_str(&self.hex),
        }
    }
}

/// Where in a program's source an instruction comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceLine {
    pub file: String,
    pub line: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub column: Option<usize>,
    /// Only of a kernel that difftest compiled itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.column.map_or(Ok(()), |column| write!(f, ":{column}"))
    }
}
