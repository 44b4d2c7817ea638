//! What holds for a whole run.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub kind: RunKind,
    /// The version of difftest. The writer fills it in.
    pub difftest: String,
    /// Seconds since the Unix epoch. The writer fills it in.
    pub started: u64,
    /// The writer fills it in. For merged shards it is their sum.
    pub seconds: f64,
    /// `check` has none.
    pub llc: Option<LlcInfo>,
    /// What `--pass` was given, unless that is the default.
    #[serde(skip_serializing_if = "is_default")]
    pub pass: Option<String>,
    /// Only `explain` has one: the passes that it judged, in llc's order.
    #[serde(skip_serializing_if = "is_default")]
    pub pipeline: Vec<Stage>,
    /// Whether `equivalent` is a finding.
    pub strict: bool,
    /// Whether a change that is not proved is one.
    #[serde(skip_serializing_if = "is_default")]
    pub require_proof: bool,
    /// The cases are the ones inside the binary, so their paths may not exist on disk.
    #[serde(skip_serializing_if = "is_default")]
    pub bundled: bool,
    /// Arguments that a command needs to repeat a result, such as `--config FILE` or `-mcpu=gfx900`.
    #[serde(skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub filter: Option<String>,
    /// The file that `check` judged. Each result's `file` is the input.
    #[serde(skip_serializing_if = "is_default")]
    pub after: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub shard: Option<Shard>,
    /// A hash of what all shards of one run share: every case before sharding, and the config.
    pub fingerprint: String,
    /// The faults that the config lists for this llc.
    #[serde(skip_serializing_if = "is_default")]
    pub known_faults: Vec<ListedFault>,
    /// What this run, or this shard, chose not to run.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: Vec<Skipped>,
    /// How many files in the given folders are no test of the pass, in all shards together.
    #[serde(skip_serializing_if = "is_default")]
    pub passed_over: usize,
    /// Sentences for the reader, such as a warning about an unknown GPU or a fuzzer's seed.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
    /// The writer fills it in.
    #[serde(skip_serializing_if = "is_default")]
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunKind {
    #[default]
    Run,
    /// The output under judgment takes llc's place in each result, and there is no Rust side.
    Check,
    Fuzz,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LlcInfo {
    /// What to give to `--llc` to get it again: a path or a release number.
    pub name: String,
    /// The executable.
    pub path: String,
    /// Such as `22.1.8` or `23.0.0git`.
    pub version: String,
    pub assertions: bool,
}

/// One run of a pass in llc's pipeline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stage {
    pub pass: String,
    pub instance: usize,
    /// As llc's messages have it, such as `SI Fold Operands`.
    pub name: String,
}

/// Shard `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListedFault {
    pub id: String,
    pub cause: String,
    /// The case that shows it. If that ran and no result has this fault, it no longer happens.
    pub case: String,
    /// The first release in which it was seen, and the first after this llc in which it is gone.
    #[serde(skip_serializing_if = "is_default")]
    pub since: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub fixed_in: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub struct Skipped {
    pub file: String,
    pub reason: String,
}

/// Why a file, a RUN line or a run of the pass is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    NoLlc,
    NoTarget,
    OtherTarget,
    ExpectedFailure,
    Xfail,
    SplitFile,
    EditedFirst,
    NoClang,
    AfterFinding,
    NotLowered,
    GenericPasses,
}

impl SkipReason {
    pub fn text(self) -> &'static str {
        match self {
            Self::NoLlc => "no RUN line runs llc",
            Self::NoTarget => "the file names no target",
            Self::OtherTarget => "the target is not amdgcn or amdgpu",
            Self::ExpectedFailure => "the RUN line expects llc to fail",
            Self::Xfail => "the test is marked XFAIL",
            Self::SplitFile => "the file is several files, joined for split-file",
            Self::EditedFirst => "a RUN line edits the file, with opt or sed, before llc reads it",
            Self::NoClang => "there is no clang of llc's release; give --clang",
            Self::AfterFinding => {
                "a later run of the pass has no sound input, after a finding in an earlier one"
            }
            Self::NotLowered => "llc cannot lower the file as far as a run of the pass",
            Self::GenericPasses => {
                "GlobalISel's generic passes are not checked; those after them are"
            }
        }
    }

    pub fn of(self, file: &str) -> Skipped {
        Skipped { file: file.to_owned(), reason: self.text().to_owned() }
    }
}

/// The other side of `--baseline` or `--against`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    pub llc: Option<LlcInfo>,
    /// The baseline's path, or none for `--against`.
    pub baseline: Option<String>,
    /// How many results the other side has.
    pub functions: usize,
}
