//! The top of `explain`'s page: its story, and the pipeline as a row of passes.

use anyhow::Result;
use askama::Template;
use difftest_results::Run;
use difftest_system::plain;

use super::markup;
use crate::explanation::{Explanation, JudgedStage, Rewrite};
use crate::page_name::page_name;
use crate::story::Story;
use crate::wording;

/// Of one pass. The table of all functions has the rest.
const MAX_FUNCTIONS: usize = 3;

#[derive(Template)]
#[template(path = "pipeline.html")]
struct Pipeline<'a> {
    explanation: &'a Explanation,
    story: Story,
    culprits_page: Option<String>,
}

pub(super) fn render(explanation: &Explanation, run: &Run) -> Result<String> {
    let (story, culprits_page) =
        (Story::of(explanation, run), explanation.culprit().and_then(page_name));
    Ok(Pipeline { explanation, story, culprits_page }.render()?)
}

impl Pipeline<'_> {
    fn is_culprit(&self, stage: &JudgedStage) -> bool {
        self.explanation.culprits_stage().is_some_and(|it| it.stage == stage.stage)
    }
}

/// Such as `2 functions: 14 instructions rewritten or erased, length -9`.
fn what_changed(stage: &JudgedStage) -> String {
    let rewritten = stage.changes.iter().map(|it| it.rewritten as usize).sum();
    let growth: i64 = stage.changes.iter().map(|it| it.growth).sum();
    let functions = wording::count(stage.changes.len(), "function");
    match (rewritten, growth) {
        (0, 0) => format!("{functions}: no instruction rewritten"),
        (_, 0) => format!("{functions}: {} rewritten", wording::count(rewritten, "instruction")),
        _ => format!(
            "{functions}: {} rewritten or erased, length {growth:+}",
            wording::count(rewritten, "instruction")
        ),
    }
}

fn worst_changes(stage: &JudgedStage) -> Vec<&Rewrite> {
    let mut changes: Vec<_> = stage.changes.iter().collect();
    changes.sort_by_key(|it| it.verdict);
    changes.truncate(MAX_FUNCTIONS);
    changes
}
