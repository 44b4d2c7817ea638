//! summary.md, for a job's page or a pull request. It has no links, since it travels alone.

use std::io::{self, Write};

use crate::category::Category;
use crate::folder::MARK;
use crate::{Summary, wording};

/// A comment on a pull request holds 65,536 characters.
const MAX_ROWS: usize = 15;

pub(crate) fn write<W: Write>(summary: &Summary, mut out: W) -> io::Result<W> {
    let sign = if summary.fails() { "❌" } else { "✅" };
    writeln!(out, "{MARK}\n## {sign} difftest: {}\n", wording::headline(summary))?;
    let counts =
        summary.verdicts.iter().map(|(verdict, &n)| format!("{} {verdict}", wording::grouped(n)));
    let counts = counts.collect::<Vec<_>>().join(", ");
    writeln!(out, "{}: {counts}.\n", text(&wording::subject(&summary.run)))?;
    for category in [Category::Failing, Category::Fixed] {
        write_groups(summary, category, &mut out)?;
    }
    write_moved(summary, &mut out)?;
    for category in [Category::Known, Category::Unchanged] {
        write_groups(summary, category, &mut out)?;
    }
    for remark in wording::remarks(summary).iter().take(2 * MAX_ROWS) {
        writeln!(out, "- {}", text(remark))?;
    }
    Ok(out)
}

fn write_groups(summary: &Summary, category: Category, out: &mut impl Write) -> io::Result<()> {
    let groups = summary.groups(category);
    if groups.is_empty() {
        return Ok(());
    }
    writeln!(out, "### {}\n", category.heading(&summary.run))?;
    writeln!(out, "| verdict | blame | cause | functions | smallest example |")?;
    writeln!(out, "|---|---|---|--:|---|")?;
    for group in groups.iter().take(MAX_ROWS) {
        let (key, smallest) = (&group.key, &group.examples[0]);
        let flaky = if group.flaky > 0 { " (flaky)" } else { "" };
        let blame = key.blame.map_or(String::new(), |blame| blame.to_string());
        let cause = code(&summary.with_pass(&key.pass, key.known.as_ref().unwrap_or(&key.cause)));
        let example = format!("{} in {}", code(&smallest.function), code(&smallest.file));
        writeln!(
            out,
            "| {}{flaky} | {blame} | {cause} | {} | {example} |",
            key.label(),
            group.count
        )?;
    }
    write_rest(groups.len(), "more cause", out)
}

fn write_moved(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    if summary.moved == 0 {
        return Ok(());
    }
    writeln!(
        out,
        "### llc's output moved\n\n| function | file | verdict | length |\n|---|---|---|---|"
    )?;
    for moved in summary.most_moved.iter().take(MAX_ROWS) {
        let function = code(&summary.with_pass(&moved.example.pass, &moved.example.function));
        let file = code(&moved.example.file);
        let lost = if moved.lost_fold { ", **lost fold**" } else { "" };
        let length = wording::movement(moved);
        writeln!(out, "| {function} | {file} | {}{lost} | {length} |", moved.verdict)?;
    }
    write_rest(summary.moved, "more function", out)
}

fn write_rest(total: usize, noun: &str, out: &mut impl Write) -> io::Result<()> {
    if total > MAX_ROWS {
        writeln!(out, "\nThe report has {}.", wording::count(total - MAX_ROWS, noun))?;
    }
    writeln!(out)
}

/// Code is also safe from becoming a mention or a link.
fn code(name: &str) -> String {
    if name.is_empty() || name.contains(['`', '|', '<', '>', '\\', '[']) {
        format!("<code>{}</code>", text(name))
    } else {
        format!("`{name}`")
    }
}

/// A character reference is never markup, whatever surrounds it.
fn text(text: &str) -> String {
    let escape = |c: char| match c {
        '`' | '|' | '<' | '>' | '&' | '\\' | '*' | '_' | '[' | ']' | '~' | '$' | '#' | '@'
        | '!' => {
            format!("&#{};", u32::from(c))
        }
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}
