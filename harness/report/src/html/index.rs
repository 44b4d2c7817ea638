//! index.html: the overview as markup, then every row as data for its script.

use std::collections::HashMap;
use std::io::{self, Write};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use askama::Template;
use difftest_results::{Checked, Outcome, Run, Verdict};
use difftest_system::plain;
use serde::Serialize;
use serde_json::json;

use super::pipeline;
use crate::category::{self, Category};
use crate::folder::Deferred;
use crate::page_name::page_name;
use crate::summary::Group;
use crate::{Summary, wording};

/// Of each table in the overview. The table of all functions has the rest.
const MAX_ROWS: usize = 200;

pub(crate) struct Index {
    batches: Deferred,
    /// What many rows have in common is stored once, and they give its number.
    kinds: HashMap<Kind, usize>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Kind {
    pass: String,
    verdict: Verdict,
    blame: String,
    checked: Checked,
    tag: Vec<&'static str>,
    cause: String,
    rank: u8,
}

#[derive(Template)]
#[template(path = "index.html")]
struct Overview<'a> {
    summary: &'a Summary,
    headline: String,
    subject: String,
    started: String,
    remarks: Vec<String>,
    sections: Vec<Section<'a>>,
    /// Markup, which only `explain` has.
    pipeline: String,
}

struct Section<'a> {
    heading: &'static str,
    size: String,
    open: bool,
    groups: Vec<&'a Group>,
    hidden: usize,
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
            (outcome.title(), kind, lengths(outcome), page_name(outcome))
        };
        let rows: Vec<_> = batch.iter().zip(groups).map(row).collect();
        let batch = json!([plain::line(&batch[0].file), plain::line(&batch[0].target), rows]);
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
        out.write_all(b"}</script>\n</body>\n</html>\n")?;
        Ok(out)
    }
}

/// Without a `<`, nothing can end the script element that holds it.
fn write_data(out: &mut impl Write, data: &impl Serialize) -> io::Result<()> {
    out.write_all(serde_json::to_string(data)?.replace('<', "\\u003c").as_bytes())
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
        Self {
            pass: plain::line(&outcome.pass),
            verdict: outcome.verdict,
            blame: outcome.blame.map_or(String::new(), |blame| blame.to_string()),
            checked: outcome.checked,
            tag: category::tags(outcome, run),
            cause: group.map_or(String::new(), |id| id.to_string()),
            rank: (Category::of(outcome, run) as u8) << 4 | outcome.verdict as u8,
        }
    }
}

impl<'a> Overview<'a> {
    fn of(summary: &'a Summary) -> Result<Self> {
        let started = UNIX_EPOCH + Duration::from_secs(summary.run.started.min(u32::MAX.into()));
        let started = humantime::format_rfc3339_seconds(started).to_string();
        let pipeline = summary.explanation.as_ref().map(|it| pipeline::render(it, &summary.run));
        Ok(Self {
            pipeline: pipeline.transpose()?.unwrap_or_default(),
            summary,
            headline: wording::headline(summary),
            subject: wording::subject(&summary.run),
            started: started.replace('T', " ").replace('Z', " UTC"),
            remarks: wording::remarks(summary),
            sections: Category::GROUPED.iter().filter_map(|&it| Section::of(summary, it)).collect(),
        })
    }
}

impl<'a> Section<'a> {
    fn of(summary: &'a Summary, category: Category) -> Option<Self> {
        let mut groups = summary.groups(category);
        let causes = groups.len();
        groups.truncate(MAX_ROWS);
        let functions = wording::count(summary.count(category), "function");
        (causes > 0).then(|| Self {
            heading: category.heading(&summary.run),
            size: format!("{functions}, {}", wording::count(causes, "cause")),
            open: matches!(category, Category::Failing | Category::Fixed),
            hidden: causes - groups.len(),
            groups,
        })
    }
}
