//! Where each llc comes from, and what came of it.

use std::collections::BTreeSet;

use anyhow::Result;
use difftest_llc::Llc;
use difftest_results::{Behaviour, Outcome};
use serde::{Deserialize, Serialize};

/// What came of one release or commit: its results, or why there are none.
pub(super) type Trial = Result<Results, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Results {
    /// One for each function under each target, in each run of the pass.
    pub outcomes: Vec<Outcome>,
    /// At the older end: what every llc is given.
    pub inputs: Vec<PassInputs>,
    /// At the older end: the hints in a program that it does not know.
    pub left_out: BTreeSet<String>,
    /// At the newer end: a fault that shows on its own lowering of a program, and in which run,
    /// as `-stop-before` takes that.
    pub own_fault: Option<(String, String)>,
}

/// The input of each run of one pass, under one target.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PassInputs {
    pub target: String,
    pub pass: String,
    pub runs: Vec<String>,
}

impl PassInputs {
    pub(super) fn gave(&self, outcome: &Outcome) -> bool {
        self.target == outcome.target && self.pass == outcome.pass
    }
}

impl Results {
    /// What this llc did with the function and target of `like`.
    pub(super) fn behaviour_on(&self, like: &Outcome) -> Result<Behaviour, String> {
        let same = |it: &&Outcome| it.identity() == like.identity() && it.target == like.target;
        Behaviour::of(self.outcomes.iter().find(same).ok_or("the function has no result")?)
    }
}

/// A point is a release's number or a commit's hash.
pub(super) trait History {
    /// Gets the llc of `point`, and has `judge` run it.
    fn trial(&mut self, point: &str, judge: &dyn Fn(&Llc) -> Result<Trial>) -> Result<Trial>;

    /// How `point` is shown to the reader.
    fn label(&self, point: &str) -> String;

    /// Hears that the search is over, or has nothing to find.
    fn settled(&self) {}
}
