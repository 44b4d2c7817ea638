//! One function's page.

use anyhow::Result;
use askama::Template;
use difftest_results::{Outcome, Run, Verdict};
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
    let proof = proof(outcome);
    let is_repeated = |reason: &str| proof.as_ref().is_some_and(|proof| proof.contains(reason));
    lines.extend(
        evidence::reason(outcome).filter(|it| !is_repeated(it)).map(|it| wording::sentence(it)),
    );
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
    lines.extend(proof);
    lines
}

/// None where no output came to be compared.
fn proof(outcome: &Outcome) -> Option<String> {
    let why_not = match outcome.proved {
        Some(true) => {
            let how = if outcome.queries.is_empty() { "" } else { ", with the solver's help" };
            return Some(format!("Proved{how}: the change keeps the behaviour in every state."));
        }
        _ if !category::is_changed(outcome) => {
            let sentence = "The pass changed nothing, so there is nothing to prove.";
            return (outcome.llc_hash.is_some() && outcome.is_untouched()).then(|| sentence.into());
        }
        _ if outcome.verdict <= Verdict::Invalid => "an output is wrong".to_owned(),
        _ if outcome.verdict <= Verdict::Timeout => "the pass did not finish".to_owned(),
        Some(false) => {
            let why = outcome.unproved.as_ref().or(outcome.reason.as_ref());
            why.map_or("the prover did not run".to_owned(), String::clone)
        }
        None => "this result is from before difftest made proofs".to_owned(),
    };
    Some(wording::sentence(&format!("Not proved: {why_not}")))
}
