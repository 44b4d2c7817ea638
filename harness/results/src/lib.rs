//! The model of results.json, which every view renders from, and what can be worked out from
//! results alone: the cause of a finding, and how a run stands against a baseline.
//!
//! This is a stored format: later versions must open what this one writes. A field may be added if
//! it has a default. Anything else, a new verdict included, needs a new schema number.
//!
//! This crate is a layer of `difftest`. Only what that re-exports is a stable interface.

pub mod align;
mod baseline;
mod behaviour;
mod bisection;
mod case_kind;
mod cause;
mod counterpart;
mod counts;
mod evidence;
pub mod fields;
pub mod file;
pub mod listing;
mod outcome;
mod pairing;
mod rewrite;
mod run;
mod spool;
mod target;
#[cfg(test)]
mod testing;
mod text;
mod triage;
mod version;

pub use baseline::Baseline;
pub use behaviour::{Behaviour, EndsDiffer, Mark};
pub use bisection::{Bisection, Located, TriedPoint};
pub use case_kind::CaseKind;
pub use counts::Counts;
pub use evidence::*;
pub use outcome::*;
pub use rewrite::{Rewrite, RewriteKind};
pub use run::*;
pub use spool::Spool;
pub use target::{DEFAULT_TRIPLE, Target, is_known_feature, is_known_gpu};
pub use text::{Side, Text, Texts, fields_and_body, hash};
pub use triage::{Objection, Presence, Triage};
pub use version::{Version, parse_release};
