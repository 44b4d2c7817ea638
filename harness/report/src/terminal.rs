//! The summary on standard output. It ends with what matters most, since that stays on the screen.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use difftest_results::Verdict;
use difftest_system::plain;

use crate::category::Category;
use crate::summary::{Example, Group};
use crate::{Summary, folder, wording};

const MAX_GROUPS: usize = 20;
const MAX_MOVED: usize = 10;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();

impl Summary {
    /// Prints the summary, and where the report is, to standard output.
    pub fn print(&self) {
        // The report is written and the exit status stands, even if the reader has gone.
        let _ = write(self, &mut anstream::stdout().lock());
    }
}

fn write(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    for category in [Category::Unchanged, Category::Known, Category::Fixed] {
        write_section(summary, category, out)?;
    }
    write_moved(summary, out)?;
    write_section(summary, Category::Failing, out)?;

    let count = |(&verdict, &count): (&Verdict, &usize)| {
        let style = style(verdict, summary.run.strict);
        format!("{} {style}{verdict}{style:#}", wording::grouped(count))
    };
    let counts: Vec<_> = summary.verdicts.iter().rev().map(count).collect();
    writeln!(out, "{BOLD}{}{BOLD:#}: {}", wording::subject(&summary.run), counts.join(", "))?;
    for remark in wording::remarks(summary) {
        writeln!(out, "{remark}")?;
    }
    let style = if summary.fails() { RED } else { GREEN };
    writeln!(out, "{style}{}{style:#}", wording::headline(summary))?;
    let index = summary.dir.join(folder::INDEX);
    let index = std::path::absolute(&index).unwrap_or(index);
    writeln!(out, "Report: {}", plain::escaped(&index.to_string_lossy()))
}

fn style(verdict: Verdict, strict: bool) -> Style {
    match verdict {
        _ if !verdict.is_finding(strict) => GREEN,
        Verdict::Miscompile | Verdict::Invalid | Verdict::Crash | Verdict::Timeout => RED,
        _ => YELLOW,
    }
}

fn write_section(summary: &Summary, category: Category, out: &mut impl Write) -> io::Result<()> {
    let groups = summary.groups(category);
    if groups.is_empty() {
        return Ok(());
    }
    writeln!(out, "{BOLD}{}{BOLD:#}", category.heading(&summary.run))?;
    for group in groups.iter().take(MAX_GROUPS) {
        match category {
            Category::Failing => write_in_full(summary, group, out)?,
            _ => write_briefly(group, out)?,
        }
    }
    write_rest(groups.len().saturating_sub(MAX_GROUPS), "more cause", out)
}

fn write_briefly(group: &Group, out: &mut impl Write) -> io::Result<()> {
    let (key, smallest) = (&group.key, &group.examples[0].function);
    let others = match group.count - 1 {
        0 => String::new(),
        others => format!(" and {} more", wording::grouped(others)),
    };
    let what = key.known.as_ref().unwrap_or(&key.cause);
    writeln!(out, "  {:11} {what} {DIM}({smallest}{others}){DIM:#}", key.label())
}

fn write_in_full(summary: &Summary, group: &Group, out: &mut impl Write) -> io::Result<()> {
    let (key, smallest) = (&group.key, &group.examples[0]);
    let style = style(key.verdict, true);
    let mut facts = vec![wording::count(group.count, "function")];
    facts.extend(key.blame.map(|blame| wording::blame(blame, &summary.run).to_owned()));
    facts.extend((group.flaky > 0).then(|| format!("{} flaky", group.flaky)));
    writeln!(out, "  {style}{}{style:#}: {} ({})", key.label(), key.cause, facts.join(", "))?;
    let (function, file, target) = (&smallest.function, &smallest.file, &smallest.target);
    writeln!(out, "    {BOLD}{function}{BOLD:#} in {file} {DIM}{target}{DIM:#}")?;
    let mut evidence = group.evidence.iter().filter(|line| **line != key.cause);
    evidence.try_for_each(|line| writeln!(out, "      {line}"))
}

fn write_moved(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    if summary.moved == 0 {
        return Ok(());
    }
    writeln!(out, "{BOLD}llc's output moved{BOLD:#}")?;
    for moved in summary.most_moved.iter().take(MAX_MOVED) {
        let Example { function, file, target, .. } = &moved.example;
        let lost = if moved.lost_fold { ", lost fold" } else { "" };
        writeln!(
            out,
            "  {function}: {}{lost} {DIM}{file} {target}{DIM:#}",
            wording::movement(moved)
        )?;
    }
    write_rest(summary.moved.saturating_sub(MAX_MOVED), "more function", out)
}

fn write_rest(rest: usize, noun: &str, out: &mut impl Write) -> io::Result<()> {
    if rest > 0 {
        writeln!(out, "  {DIM}and {} in the report{DIM:#}", wording::count(rest, noun))?;
    }
    writeln!(out)
}
