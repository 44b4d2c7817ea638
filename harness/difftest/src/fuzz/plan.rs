//! What to search, and when to stop.

use std::path::Path;
use std::time::Instant;

use difftest_judge::Pass;

use super::findings::LitTest;

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub seed: u64,
    /// When the search should be over, with its findings reduced.
    pub deadline: Option<Instant>,
    pub count: Option<u64>,
    /// Whether `equivalent` is a finding.
    pub strict: bool,
    /// Whether to steer by llc's rewrites even where there is a Rust pass.
    pub blind: bool,
    /// Reduced cases go here as they are found, as `lit_test` writes them.
    pub folder: &'a Path,
    pub lit_test: LitTest<'a>,
    /// Where to leave a copy of each batch.
    pub copies: Option<&'a Path>,
}

impl Plan<'_> {
    pub(super) fn is_blind_to(&self, pass: &Pass) -> bool {
        self.blind || !pass.has_rust_side()
    }
}
