//! The markup of index.html: what needs the reader first, then each cause.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use askama::Template;
use difftest_system::plain;

use super::{markup, pipeline};
use crate::category::Category;
use crate::summary::Group;
use crate::{Summary, wording};

/// Of each table in the overview. The table of all functions has the rest.
const MAX_ROWS: usize = 200;

#[derive(Template)]
#[template(path = "index.html")]
pub(super) struct Overview<'a> {
    summary: &'a Summary,
    headline: String,
    subject: String,
    started: String,
    tiles: Vec<Tile>,
    /// How many functions a pass changed.
    changed: usize,
    remarks: Vec<String>,
    sections: Vec<Section<'a>>,
    /// Markup, which only `explain` has.
    pipeline: String,
}

/// The count of the results that have a tag, and a link to them.
struct Tile {
    tag: &'static str,
    count: usize,
    tone: &'static str,
    about: &'static str,
}

struct Section<'a> {
    heading: &'static str,
    size: String,
    open: bool,
    groups: Vec<&'a Group>,
    hidden: usize,
}

impl<'a> Overview<'a> {
    pub(super) fn of(summary: &'a Summary) -> Result<Self> {
        let started = UNIX_EPOCH + Duration::from_secs(summary.run.started.min(u32::MAX.into()));
        let started = humantime::format_rfc3339_seconds(started).to_string();
        let pipeline = summary.explanation.as_ref().map(|it| pipeline::render(it, &summary.run));
        Ok(Self {
            pipeline: pipeline.transpose()?.unwrap_or_default(),
            summary,
            headline: wording::headline(summary),
            subject: wording::subject(&summary.run),
            started: started.replace('T', " ").replace('Z', " UTC"),
            tiles: tiles(summary),
            changed: summary.checked.values().sum(),
            remarks: wording::remarks(summary),
            sections: Category::GROUPED.iter().filter_map(|&it| Section::of(summary, it)).collect(),
        })
    }
}

/// Only what fails the run is red. A zero is shown where it is news.
fn tiles(summary: &Summary) -> Vec<Tile> {
    // `explain` convicts a known fault too, and has told its story above.
    if summary.explanation.is_some() {
        return Vec::new();
    }
    let compares = summary.run.comparison.is_some();
    let tiles = [
        (Category::Failing.word(&summary.run), "bad", "these fail the run", true),
        ("lost fold", "doubtful", "among the new", compares),
        ("worse", "doubtful", "among the known", false),
        ("fixed", "good", "since the baseline", compares),
        ("moved", "notable", "llc's output changed", false),
        ("flaky", "doubtful", "did not repeat", false),
        ("known", "quiet", "listed faults", false),
        ("unchanged", "quiet", "the baseline's findings", false),
    ];
    let tile = |(tag, tone, about, shows_zero): (_, _, _, bool)| match summary.tagged(tag) {
        0 if !shows_zero => None,
        count => Some(Tile { tag, count, tone: if count == 0 { "quiet" } else { tone }, about }),
    };
    tiles.into_iter().filter_map(tile).collect()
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
            open: matches!(category, Category::Failing | Category::Worse | Category::Fixed),
            hidden: causes - groups.len(),
            groups,
        })
    }
}
