//! The few lines that show one result to a reader who does not have its page.

use difftest_results::align::{Alignment, Form};
use difftest_results::listing::Listing;
use difftest_results::{Blame, Outcome, Run, Side, Text};
use difftest_system::plain;

use crate::{commands, evidence};

/// Unchanged lines on each side of a change.
const CONTEXT: usize = 2;
const MAX_LINES: usize = 24;

pub(crate) struct Excerpt {
    /// As a unified diff has them. Without two bodies that differ, as after a crash, the input's.
    pub diff: Vec<String>,
    pub command: Option<String>,
}

type Named<'a> = (&'static str, &'a Text);

impl Excerpt {
    pub(crate) fn of(outcome: &Outcome, run: &Run) -> Self {
        let mut diffs = pairs(outcome, run).map(|(old, new)| diff(old, new, outcome));
        let command = commands::for_outcome(outcome, run).into_iter().next();
        Self {
            diff: diffs.find(|lines| !lines.is_empty()).unwrap_or_else(|| input(outcome)),
            command: command.map(|it| plain::escaped(&it.text)),
        }
    }
}

fn input(outcome: &Outcome) -> Vec<String> {
    let listing = Listing::new(outcome.text(Side::Input).map_or("", |text| &text.raw));
    let body = listing.lines.iter().filter(|line| line.in_body && !line.text.trim().is_empty());
    let mut lines = body.map(|line| plain::line(&format!("  {}", line.text.trim())));
    let mut shown: Vec<_> = lines.by_ref().take(MAX_LINES).collect();
    shown.extend(lines.next().map(|_| "@@ its page has the rest".to_owned()));
    shown
}

/// The texts to compare, the most telling first.
fn pairs<'a>(outcome: &'a Outcome, run: &Run) -> impl Iterator<Item = (Named<'a>, Named<'a>)> {
    let named = |side| Some((evidence::side_name(side, run), outcome.text(side)?));
    let [input, llc, rust] = [Side::Input, Side::Llc, Side::Rust].map(named);
    let before = outcome.texts.as_ref().and_then(|texts| texts.before.as_ref());
    let before = before.map(|text| ("the baseline's output", text));
    let pairs = match outcome.blame {
        Some(Blame::Rust) => [input.zip(rust), llc.zip(rust), None],
        Some(_) => [input.zip(llc), rust.zip(llc), None],
        None => [before.zip(llc), rust.zip(llc), input.zip(llc)],
    };
    pairs.into_iter().flatten()
}

fn diff((old_name, old): Named, (new_name, new): Named, outcome: &Outcome) -> Vec<String> {
    // Evidence names registers by their numbers in the raw text.
    let alignment = Alignment::new(&[new, old], Form::Raw);
    let body = |row, column| {
        alignment.line(row, column).filter(|it| it.in_body && !it.text.trim().is_empty())
    };
    let rows = (0..alignment.rows.len()).filter(|&row| body(row, 0).or(body(row, 1)).is_some());
    let rows: Vec<_> = rows.collect();
    let differs = |row: usize| !alignment.agree(row, 0, 1);
    if !rows.iter().any(|&row| differs(row)) {
        return Vec::new();
    }
    let quoted =
        outcome.wrong_instruction().and_then(|it| alignment.columns[0].find_instruction(it));
    let wrong_row = quoted.and_then(|line| alignment.row_of(0, line));

    let (mut lines, mut wrong_line) = (Vec::new(), 0_usize);
    for (at, &row) in rows.iter().enumerate() {
        let near = &rows[at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1)];
        let line = |sign, column| {
            body(row, column).map(|it| plain::line(&format!("{sign} {}", it.text.trim())))
        };
        if Some(row) == wrong_row {
            wrong_line = lines.len();
        }
        if differs(row) {
            lines.extend(line('-', 1).into_iter().chain(line('+', 0)));
        } else if near.iter().any(|&row| differs(row) || Some(row) == wrong_row) {
            lines.extend(line(' ', 0));
        } else if lines.last().is_some_and(|last| last != "@@") {
            lines.push("@@".to_owned());
        }
    }
    lines.pop_if(|last| last == "@@");

    let start = wrong_line.saturating_sub(MAX_LINES / 2).min(lines.len().saturating_sub(MAX_LINES));
    let cut = lines.len().checked_sub(MAX_LINES + 1).map(|_| "@@ its page has the other changes");
    let head = [format!("--- {old_name}"), format!("+++ {new_name}")];
    let shown = lines.into_iter().skip(start).take(MAX_LINES);
    head.into_iter().chain(shown).chain(cut.map(str::to_owned)).collect()
}
