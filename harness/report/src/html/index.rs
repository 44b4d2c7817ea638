//! index.html: the overview as markup, then every row as data for its script.

use std::collections::HashMap;
use std::io::{self, Write};

use anyhow::Result;
use askama::Template;
use difftest_results::{Checked, Outcome, Run, Verdict};
use difftest_system::plain;
use serde::Serialize;
use serde_json::{Value, json};

use super::overview::Overview;
use crate::folder::Deferred;
use crate::page_name::page_name;
use crate::summary::{Group, input_length};
use crate::{Summary, category, commands};

pub(crate) struct Index {
    batches: Deferred,
    /// What many rows have in common is stored once, and they give its number.
    kinds: HashMap<Kind, usize>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Kind {
    pass: String,
    verdict: Verdict,
    /// Whether to lead with that, and not with the verdict.
    lost: bool,
    blame: String,
    /// A function that nothing changed has neither of these.
    checked: Option<Checked>,
    proof: Option<&'static str>,
    tag: Vec<&'static str>,
    known: Option<String>,
    group: Option<usize>,
}

impl Index {
    pub(crate) fn new(batches: Deferred) -> Self {
        Self { batches, kinds: HashMap::new() }
    }

    pub(crate) fn push(
        &mut self,
        batch: &[Outcome],
        groups: &[Option<usize>],
        run: &Run,
    ) -> Result<()> {
        if !self.kinds.is_empty() {
            self.batches.0.write_all(b",\n")?;
        }
        let row = |(outcome, &group): (&Outcome, &Option<usize>)| {
            let next = self.kinds.len();
            let kind = *self.kinds.entry(Kind::of(outcome, group, run)).or_insert(next);
            let (title, page) = (outcome.title(), page_name(outcome));
            let filter = if page.is_none() { unusual_filter(outcome, &title) } else { None };
            (title, kind, lengths(outcome), input_length(outcome), page, filter)
        };
        let rows: Vec<_> = batch.iter().zip(groups).map(row).collect();
        let Outcome { file, target, .. } = &batch[0];
        let command = commands::for_file(file, run).map(|it| plain::escaped(&it));
        let batch = (plain::line(file), plain::line(target), command, rows);
        Ok(write_data(&mut self.batches.0, &batch)?)
    }

    pub(crate) fn finish<W: Write>(self, summary: &Summary, mut out: W) -> Result<W> {
        Overview::of(summary)?.write_into(&mut out)?;
        out.write_all(b"\n<script type=\"application/json\" id=\"data\">{\"batches\":[\n")?;
        self.batches.copy_to(&mut out)?;
        out.write_all(b"],\n\"kinds\":")?;
        let mut kinds: Vec<_> = self.kinds.into_iter().collect();
        kinds.sort_by_key(|&(_, number)| number);
        write_data(&mut out, &kinds.iter().map(|(kind, _)| kind).collect::<Vec<_>>())?;
        out.write_all(b",\n\"causes\":")?;
        let causes: Vec<_> = summary.all_groups().map(|group| cause(group, summary)).collect();
        write_data(&mut out, &causes)?;
        out.write_all(b"}</script>\n</body>\n</html>\n")?;
        Ok(out)
    }
}

/// Without a `<`, nothing can end the script element that holds it.
fn write_data(out: &mut impl Write, data: &impl Serialize) -> io::Result<()> {
    out.write_all(serde_json::to_string(data)?.replace('<', "\\u003c").as_bytes())
}

fn cause(Group { key, number, .. }: &Group, summary: &Summary) -> Value {
    json!({
        "group": number,
        "id": key.id(),
        "section": key.category.word(&summary.run),
        "label": key.label(),
        "text": summary.with_pass(&key.pass, &key.cause),
    })
}

/// The script writes the filter for a name that needs no escaping, which keeps a large index small.
fn unusual_filter(outcome: &Outcome, title: &str) -> Option<String> {
    let is_plain = title.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    (!is_plain).then(|| plain::escaped(&commands::filter(&outcome.function)))
}

fn lengths(outcome: &Outcome) -> String {
    let Some(counts) = outcome.counts else { return String::new() };
    match outcome.change.as_ref().and_then(|change| change.counts_before) {
        Some(before) => format!("{} → {} (was {})", counts.input, counts.llc, before.llc),
        None => format!("{} → {}", counts.input, counts.llc),
    }
}

impl Kind {
    fn of(outcome: &Outcome, group: Option<usize>, run: &Run) -> Self {
        let is_changed = category::is_changed(outcome);
        let proof = if outcome.proved == Some(true) { "proved" } else { "not proved" };
        Self {
            pass: plain::line(&outcome.pass),
            verdict: outcome.verdict,
            lost: category::only_lost_fold(outcome),
            blame: outcome.blame.map_or(String::new(), |blame| blame.to_string()),
            checked: is_changed.then_some(outcome.checked),
            proof: is_changed.then_some(proof),
            tag: category::tags(outcome, run),
            known: outcome.known.as_deref().map(plain::line),
            group,
        }
    }
}
