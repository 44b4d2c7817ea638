//! What `explain` keeps of each pass of the pipeline.

use difftest_results::{Outcome, Run, Stage, Verdict};
use difftest_system::plain;

use crate::page_name::page_name;

pub(crate) struct Explanation {
    pub stages: Vec<JudgedStage>,
    /// Why some functions came to no pass.
    pub unjudged: Vec<String>,
    /// The worst conviction of the first pass that has one, with that pass's place.
    culprit: Option<(usize, Outcome)>,
}

pub(crate) struct JudgedStage {
    pub stage: Stage,
    /// One for each function that it changed.
    pub changes: Vec<Rewrite>,
}

/// In text that is safe to print.
pub(crate) struct Rewrite {
    pub function: String,
    pub verdict: Verdict,
    pub is_conviction: bool,
    pub known: Option<String>,
    pub why: String,
    pub page: Option<String>,
    /// How many instructions were rewritten or erased, and how many more there are afterwards.
    pub rewritten: u32,
    pub growth: i64,
}

impl Explanation {
    pub(crate) fn of(run: &Run) -> Option<Explanation> {
        let unjudged = |stage: &Stage| JudgedStage { stage: stage.clone(), changes: Vec::new() };
        let stages: Vec<_> = run.pipeline.iter().map(unjudged).collect();
        (!stages.is_empty()).then_some(Explanation { stages, unjudged: Vec::new(), culprit: None })
    }

    pub(crate) fn record(&mut self, outcome: &Outcome) {
        let is_its = |it: &JudgedStage| {
            (&it.stage.pass, it.stage.instance) == (&outcome.pass, outcome.instance)
        };
        let Some(at) = self.stages.iter().position(is_its) else {
            return self.unjudged.extend(outcome.reason.as_deref().map(plain::line));
        };
        let counts = outcome.counts.unwrap_or_default();
        self.stages[at].changes.push(Rewrite {
            function: plain::line(&outcome.function),
            verdict: outcome.verdict,
            is_conviction: outcome.convicts_llc(),
            known: outcome.known.as_deref().map(plain::line),
            why: plain::line(
                outcome.reason.as_ref().or(outcome.cause.as_ref()).map_or("", |it| it),
            ),
            page: page_name(outcome),
            rewritten: counts.folded,
            growth: i64::from(counts.llc) - i64::from(counts.input),
        });
        let is_first =
            |(earlier, other): &(usize, Outcome)| (at, outcome.verdict) < (*earlier, other.verdict);
        if outcome.convicts_llc() && self.culprit.as_ref().is_none_or(is_first) {
            self.culprit = Some((at, outcome.clone()));
        }
    }

    pub(crate) fn culprit(&self) -> Option<&Outcome> {
        self.culprit.as_ref().map(|it| &it.1)
    }

    pub(crate) fn culprits_stage(&self) -> Option<&JudgedStage> {
        self.culprit.as_ref().map(|it| &self.stages[it.0])
    }

    pub(crate) fn headline(&self) -> String {
        match self.culprits_stage() {
            Some(stage) => format!("The first wrong pass is {}", stage.title()),
            None => "No pass is convicted".to_owned(),
        }
    }
}

impl JudgedStage {
    pub(crate) fn title(&self) -> String {
        let pass = plain::line(&self.stage.pass);
        if self.stage.instance == 0 {
            pass
        } else {
            format!("{pass} (run {})", self.stage.instance + 1)
        }
    }

    /// The worst. None if it changed nothing.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        self.changes.iter().map(|it| it.verdict).min()
    }
}
