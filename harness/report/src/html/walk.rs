//! The links from a function's page to the others of its cause, and on to the next cause.
//!
//! A page is written before its neighbours are known, so it leaves a place for them.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use askama::Template;
use difftest_results::Outcome;
use difftest_system::process;
use rayon::prelude::*;

use super::markup;
use crate::folder::Staging;
use crate::page_name::page_name;
use crate::summary::{Group, input_length};
use crate::{Summary, wording};

/// No name or message can hold this, since their `<` is escaped.
pub(super) const PLACE: &str = "<!-- walk -->";

#[derive(Default)]
pub(crate) struct Walk {
    /// By the number of their group: each page with the length of its input.
    pages: HashMap<usize, Vec<(usize, String)>>,
}

#[derive(Template)]
#[template(path = "walk.html")]
struct Links<'a> {
    summary: &'a Summary,
    group: &'a Group,
    place: usize,
    count: usize,
    /// Each with its key and its text.
    steps: [(char, &'static str, Option<&'a str>); 4],
}

impl Walk {
    pub(crate) fn push(&mut self, batch: &[Outcome], groups: &[Option<usize>]) {
        // A function that is defined twice has one page.
        let mut seen = HashSet::new();
        for (outcome, group) in batch.iter().zip(groups) {
            if let Some(group) = *group
                && let Some(page) = page_name(outcome).filter(|page| seen.insert(page.clone()))
            {
                let length = input_length(outcome).unwrap_or(usize::MAX);
                self.pages.entry(group).or_default().push((length, page));
            }
        }
    }

    pub(crate) fn finish(mut self, summary: &Summary, staging: &Staging) -> Result<()> {
        self.pages.values_mut().for_each(|pages| pages.sort_by_key(|page| page.0));
        let causes = summary.all_groups().filter_map(|it| Some((it, self.pages.get(&it.number)?)));
        let causes: Vec<_> = causes.collect();
        let first_of = |at: Option<usize>| Some(&*causes.get(at?)?.1[0].1);
        causes.par_iter().enumerate().try_for_each(|(cause, &(group, pages))| {
            let page = |at: Option<usize>| Some(&*pages.get(at?)?.1);
            pages.par_iter().enumerate().try_for_each(|(at, (_, name))| {
                process::check_interrupt()?;
                let steps = [
                    ('k', "Previous", page(at.checked_sub(1))),
                    ('j', "Next", page(Some(at + 1))),
                    ('p', "Previous cause", first_of(cause.checked_sub(1))),
                    ('n', "Next cause", first_of(Some(cause + 1))),
                ];
                let links = Links { summary, group, place: at + 1, count: pages.len(), steps };
                let html = staging.read_page(name)?.replacen(PLACE, &links.render()?, 1);
                staging.write_page(name, &html)
            })
        })
    }
}
