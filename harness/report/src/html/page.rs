//! One function's page.

use anyhow::Result;
use askama::Template;
use difftest_results::{Outcome, Run};
use difftest_system::plain;

use super::side_by_side::Views;
use super::{markup, walk};
use crate::{category, commands, evidence, wording};

const MAX_PROBLEMS: usize = 10;
const MAX_LOG_LINES: usize = 400;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    outcome: &'a Outcome,
    run: &'a Run,
    name: String,
    remarks: Vec<String>,
    views: Option<Views>,
}

pub(crate) fn page(outcome: &Outcome, run: &Run) -> Result<String> {
    let (name, remarks) = (outcome.title_with_pass(), remarks(outcome, run));
    Ok(Page { outcome, run, name, remarks, views: Views::of(outcome, run) }.render()?)
}

fn remarks(outcome: &Outcome, run: &Run) -> Vec<String> {
    let mut lines = wording::changes(outcome);
    lines.extend(evidence::reason(outcome).map(|it| wording::sentence(it)));
    match (outcome.proved, &outcome.unproved) {
        (Some(true), _) if outcome.queries.is_empty() => {
            lines.push(
                "Proved: the input and the output simplify to the same expressions.".to_owned(),
            );
        }
        (Some(true), _) => lines.push("Proved, with the solver's help.".to_owned()),
        (_, Some(why)) if Some(why) != outcome.reason.as_ref() => {
            lines.push(format!("Not proved: {why}."))
        }
        _ => {}
    }
    if let Some(id) = &outcome.known {
        let fault = run.known_faults.iter().find(|fault| fault.id == *id);
        lines.push(format!("Known fault {id}: {}", fault.map_or("", |fault| &fault.cause)));
    }
    if let Some(source) = &outcome.source {
        let text = source.text.as_ref().map_or(String::new(), |text| format!(": {text}"));
        lines.push(format!("The wrong instruction comes from {source}{text}"));
    }
    if outcome.flaky {
        lines.push("Flaky: it did not happen when llc was run again.".to_owned());
    }
    if !outcome.left_out.is_empty() {
        let keys = outcome.left_out.join(", ");
        lines.push(format!("Left out of llc's input, because it does not know them: {keys}."));
    }
    if !outcome.unknown.is_empty() {
        let names = outcome.unknown.join(", ");
        lines.push(format!("Not in difftest's tables, so only carried through: {names}."));
    }
    lines
}
