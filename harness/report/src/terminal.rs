//! The summary on standard output. It ends with what matters most, since that stays on the screen.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use difftest_results::Verdict;
use difftest_system::plain;

use crate::category::Category;
use crate::explanation::Explanation;
use crate::story::Story;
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
        let _ = match &self.explanation {
            Some(it) => write_explanation(self, it, &mut anstream::stdout().lock()),
            None => write(self, &mut anstream::stdout().lock()),
        };
    }
}

fn write(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    for category in [Category::Unchanged, Category::Known, Category::Fixed, Category::Worse] {
        write_section(summary, category, out)?;
    }
    write_moved(summary, out)?;
    write_section(summary, Category::Failing, out)?;

    let counts = |verdicts: &BTreeMap<Verdict, usize>| {
        let count = |(&verdict, &count): (&Verdict, &usize)| {
            let style = style(verdict, summary.run.strict);
            format!("{} {style}{verdict}{style:#}", wording::grouped(count))
        };
        verdicts.iter().rev().map(count).collect::<Vec<_>>().join(", ")
    };
    let all =
        if summary.verdicts.is_empty() { "no results".into() } else { counts(&summary.verdicts) };
    writeln!(out, "{BOLD}{}{BOLD:#}: {all}", wording::subject(&summary.run))?;
    for (pass, verdicts) in summary.passes.iter().filter(|_| summary.passes.len() > 1) {
        writeln!(out, "  {pass:28} {}", counts(verdicts))?;
    }
    for remark in wording::remarks(summary) {
        writeln!(out, "{remark}")?;
    }
    let is_sound = summary.wrong_programs.is_empty();
    let style = if summary.fails() {
        RED
    } else if is_sound {
        GREEN
    } else {
        YELLOW
    };
    writeln!(out, "{style}{}{style:#}", wording::headline(summary))?;
    write_place(summary, out)
}

fn write_explanation(
    summary: &Summary,
    explanation: &Explanation,
    out: &mut impl Write,
) -> io::Result<()> {
    let story = Story::of(explanation, &summary.run);
    let style = if summary.fails() { RED } else { GREEN };
    writeln!(out, "{style}{}{style:#}", story.headline)?;
    story.sentences.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    let commands: Vec<_> = story.commands.iter().map(|it| plain::escaped(&it.text)).collect();
    let lists = [
        ("What goes wrong", &story.evidence),
        ("To find the release that brought it, and to make a small test of it", &commands),
        ("Also convicted", &story.also_convicted),
        ("Not checked", &story.not_checked),
    ];
    for (heading, lines) in lists.into_iter().filter(|it| !it.1.is_empty()) {
        writeln!(out, "\n{BOLD}{heading}{BOLD:#}")?;
        lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?;
    }
    writeln!(out)?;
    summary.run.notes.iter().try_for_each(|note| writeln!(out, "{}", plain::line(note)))?;
    write_place(summary, out)?;
    let pass = explanation.culprit().map_or("none".into(), |it| plain::line(&it.pass));
    writeln!(out, "first wrong pass: {pass}")
}

fn write_place(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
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
            _ => write_briefly(summary, group, out)?,
        }
    }
    write_rest(groups.len().saturating_sub(MAX_GROUPS), "more cause", out)
}

fn write_briefly(summary: &Summary, group: &Group, out: &mut impl Write) -> io::Result<()> {
    let (key, smallest) = (&group.key, &group.examples[0].function);
    let others = match group.count - 1 {
        0 => String::new(),
        others => format!(" and {} more", wording::grouped(others)),
    };
    let what = summary.with_pass(&key.pass, key.known.as_ref().unwrap_or(&key.cause));
    writeln!(out, "  {:11} {what} {DIM}({smallest}{others}){DIM:#}", key.label())
}

fn write_in_full(summary: &Summary, group: &Group, out: &mut impl Write) -> io::Result<()> {
    let (key, smallest) = (&group.key, &group.examples[0]);
    let style = style(key.verdict, true);
    let mut facts = vec![wording::count(group.count, "function")];
    facts.extend(key.blame.map(|blame| wording::blame(blame, &summary.run).to_owned()));
    facts.extend((group.flaky > 0).then(|| format!("{} flaky", group.flaky)));
    let cause = summary.with_pass(&key.pass, &key.cause);
    writeln!(out, "  {style}{}{style:#}: {cause} ({})", key.label(), facts.join(", "))?;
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
        let Example { pass, function, file, target, .. } = &moved.example;
        let function = summary.with_pass(pass, function);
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
