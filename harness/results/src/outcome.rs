//! The result for one function under one target.

use std::collections::BTreeMap;

use difftest_system::plain;
use serde::{Deserialize, Serialize};

use crate::counts::Counts;
use crate::evidence::{Counterexample, Problem, SourceLine, Verifier};
use crate::fields;
use crate::run::Run;
use crate::text::{Side, Text, Texts, is_default};

/// One function, under one target, in one run of one pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub file: String,
    /// llc's target flags, joined as a shell would take them.
    pub target: String,
    /// Empty when a whole file was refused before any function could be named.
    pub function: String,
    #[serde(default = "default_pass")]
    pub pass: String,
    /// Which run of the pass in llc's pipeline, from 0.
    #[serde(default)]
    pub instance: usize,
    pub verdict: Verdict,
    pub blame: Option<Blame>,
    #[serde(default)]
    pub checked: Checked,
    /// Whether each changed output is shown to behave as the input in every state. A function that
    /// nothing changed has none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub proved: Option<bool>,
    /// Why not, unless the verdict says so.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unproved: Option<String>,
    /// In SMT-LIB. They are kept only where the texts are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub queries: Vec<String>,
    /// Of the normalized input.
    pub input_hash: Option<String>,
    /// Of llc's normalized output, if it printed one.
    pub llc_hash: Option<String>,
    /// The hashes that the same texts have as other releases spell them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub respelled: Respelled,
    /// The fields of llc's output that have a meaning, and not their default. A list is a hash.
    /// A result with an output and none of this is from when `counts.folded` ran too high.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: Option<BTreeMap<String, String>>,
    /// Of the program, for a case that llc lowered. A new llc can change its input with no edit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub program_hash: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub counts: Option<Counts>,
    /// One line on why, for a verdict that no problem or counterexample explains.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub problems: Vec<Problem>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub counterexample: Option<Box<Counterexample>>,
    /// Of the instruction that went wrong, if the program has debug information.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<SourceLine>,
    /// The function names on a crash's stack, innermost first, without the signal handler's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stack: Vec<String>,
    /// What the failing side wrote to standard error, or a parse error with its underlined text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log: Option<String>,
    /// The id of the listed fault that explains this finding.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known: Option<String>,
    /// A crash or time-out that did not repeat.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flaky: bool,
    /// The keys and attributes withheld from an llc that does not know them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: Vec<String>,
    /// What the function names that no tables have, such as `opcode V_NEW_B32`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unknown: Vec<String>,
    /// What [`Outcome::cause`] gives. It is derived when the result is stored, unless it is set.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause: Option<String>,
    /// The writer fills it in when there is a baseline.
    #[serde(default, skip_serializing_if = "is_default")]
    pub change: Option<Box<Change>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub texts: Option<Box<Texts>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Respelled {
    #[serde(skip_serializing_if = "is_default")]
    pub input: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub llc: Vec<String>,
}

/// What a stored result that names no pass is about.
pub const DEFAULT_PASS: &str = "si-fold-operands";

/// Stands for every pass on SSA machine code.
pub const ALL_PASSES: &str = "all";

fn default_pass() -> String {
    DEFAULT_PASS.to_owned()
}

/// A run of a pass as `-stop-before` takes it.
pub fn pass_instance(pass: &str, instance: usize) -> String {
    if instance == 0 { pass.to_owned() } else { format!("{pass},{instance}") }
}

impl Outcome {
    pub fn new(file: &str, target: &str, function: &str, verdict: Verdict) -> Self {
        let [file, target, function] = [file, target, function].map(str::to_owned);
        Self { file, target, function, pass: default_pass(), verdict, ..Self::default() }
    }

    /// Its run of the pass, as `-stop-before` takes it.
    pub fn pass_instance(&self) -> String {
        pass_instance(&self.pass, self.instance)
    }

    /// With the texts, and the hashes and counts that outlive them in a large run.
    pub fn with_texts(self, texts: Texts) -> Self {
        let differs = |output: &Text| {
            texts.input.as_ref().is_some_and(|it| it.normalized != output.normalized)
        };
        let is_changed = texts.llc.iter().chain(&texts.rust).any(differs);
        Self {
            proved: is_changed.then_some(self.proved == Some(true)),
            input_hash: texts.input.as_ref().map(Text::hash),
            llc_hash: texts.llc.as_ref().map(Text::hash),
            counts: texts.input.as_ref().zip(texts.llc.as_ref()).map(Counts::measure),
            fields: texts.llc.as_ref().map(fields::meaningful),
            texts: Some(Box::new(texts)),
            ..self
        }
    }

    pub fn text(&self, side: Side) -> Option<&Text> {
        self.texts.as_ref()?.of(side)
    }

    /// The function, with the run of the pass if that is not the first. It is safe to print.
    pub fn title(&self) -> String {
        let name =
            plain::line(if self.function.is_empty() { "(whole file)" } else { &self.function });
        if self.instance == 0 { name } else { format!("{name} (run {})", self.instance + 1) }
    }

    /// The same, with the pass if that is not the default.
    pub fn title_with_pass(&self) -> String {
        match self.has_rust_side() {
            true => self.title(),
            false => format!("{} under {}", self.title(), plain::line(&self.pass)),
        }
    }

    /// The instruction that the counterexample or a verifier quotes.
    pub fn wrong_instruction(&self) -> Option<&str> {
        let quoted = self.problems.iter().find_map(|it| it.instruction.as_deref());
        self.counterexample.as_ref().map(|it| &*it.instruction).or(quoted)
    }

    /// Whether llc's pass is shown to be wrong, known fault or not.
    pub fn convicts_llc(&self) -> bool {
        matches!(self.blame, Some(Blame::Llc | Blame::Both)) && !self.flaky
    }

    /// Whether llc's own verifier refuses llc's output.
    pub fn fails_llc_verifier(&self) -> bool {
        self.problems.iter().any(|it| it.verifier == Verifier::Llc && it.side == Side::Llc)
    }

    /// Whether the pass changed nothing, and nothing is wrong with that.
    pub fn is_untouched(&self) -> bool {
        !self.verdict.is_finding(false) && self.llc_hash == self.input_hash
    }

    /// Whether it is of the default pass, which alone has a Rust implementation.
    pub fn has_rust_side(&self) -> bool {
        self.pass == DEFAULT_PASS
    }

    /// Whether it is the best that its pass can get, and so not worth its texts in a large run.
    pub fn is_routine(&self) -> bool {
        let best = if self.has_rust_side() { Verdict::Match } else { Verdict::Equivalent };
        self.verdict == best && self.proved != Some(false)
    }

    /// Whether only `--require-proof` makes it a finding.
    pub fn lacks_only_proof(&self, run: &Run) -> bool {
        run.require_proof && self.proved == Some(false) && !self.verdict.is_finding(run.strict)
    }

    pub fn is_finding(&self, run: &Run) -> bool {
        self.verdict.is_finding(run.strict) || self.lacks_only_proof(run)
    }

    /// What tells it from the other results of its file and target.
    pub fn identity(&self) -> (&str, &str, usize) {
        (&self.function, &self.pass, self.instance)
    }

    /// Whether both were lowered from one program.
    pub(crate) fn has_program_of(&self, other: &Outcome) -> bool {
        self.program_hash.is_some() && self.program_hash == other.program_hash
    }

    /// Whether the inputs are the same, however spelled. None if either result has none.
    pub(crate) fn has_input_of(&self, other: &Outcome) -> Option<bool> {
        let hashes =
            |it: &Outcome| Some([&it.respelled.input[..], &[it.input_hash.clone()?]].concat());
        Some(share_one(&hashes(self)?, &hashes(other)?))
    }

    /// The same for llc's outputs.
    pub(crate) fn has_output_of(&self, other: &Outcome) -> Option<bool> {
        let hashes = |it: &Outcome| Some([&it.respelled.llc[..], &[it.llc_hash.clone()?]].concat());
        Some(share_one(&hashes(self)?, &hashes(other)?))
    }
}

fn share_one(ours: &[String], theirs: &[String]) -> bool {
    ours.iter().any(|hash| theirs.contains(hash))
}

/// In order of severity, worst first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Miscompile,
    Invalid,
    Crash,
    Timeout,
    Differs,
    Unsupported,
    #[default]
    Rejected,
    Equivalent,
    Match,
}

impl Verdict {
    pub fn is_finding(self, strict: bool) -> bool {
        match self {
            Self::Match => false,
            Self::Equivalent => strict,
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blame {
    Llc,
    Rust,
    Both,
    Input,
}

/// How much of what the pass changed the interpreter observed.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Checked {
    #[default]
    None,
    Partial,
    Full,
}

/// How a result stands against the baseline's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub status: Status,
    /// The input is not the baseline's, so a different output says nothing about llc.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edited: bool,
    /// The IR is the same, and llc's earlier passes make another input of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub relowered: bool,
    /// The case is the same and llc's output is not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved: bool,
    /// The fields that moved, each with its two values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lost_fold: bool,
    /// The baseline does not have this function.
    #[serde(default, skip_serializing_if = "is_default")]
    pub added: bool,
    /// The baseline's verdict, if it was another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verdict_before: Option<Verdict>,
    /// The cause of the baseline's finding, if it is fixed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cause_before: Option<String>,
    /// The baseline's counts, if the output moved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub counts_before: Option<Counts>,
}

impl Change {
    pub fn added(is_finding: bool) -> Self {
        let status = if is_finding { Status::New } else { Status::Unchanged };
        Self { status, added: true, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// A finding that the baseline does not have.
    New,
    /// The baseline has a finding, and this run does not.
    Fixed,
    #[default]
    Unchanged,
}

/// Displays each variant as results.json spells it.
macro_rules! display_as_stored {
    ($($name:ty),*) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}
display_as_stored!(Verdict, Blame, Checked, Status);
