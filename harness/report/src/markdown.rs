//! summary.md, for a job's page or a pull request. It has no links, since it travels alone.

use std::io::{self, Write};

use crate::category::Category;
use crate::folder::MARK;
use crate::summary::Group;
use crate::{Summary, wording};

/// A comment on a pull request holds 65,536 characters. The rest is for whoever pastes it.
const MAX_BYTES: usize = 60_000;
/// For each of the five tables, the moved functions and the remarks.
const MAX_LIST_BYTES: usize = 6_000;
const MAX_ROWS: usize = 15;

pub(crate) fn write<W: Write>(summary: &Summary, mut out: W) -> io::Result<W> {
    let sign = if summary.fails() { "❌" } else { "✅" };
    let counts =
        summary.verdicts.iter().map(|(verdict, &n)| format!("{} {verdict}", wording::grouped(n)));
    let counts = counts.collect::<Vec<_>>().join(", ");
    let (headline, subject) = (wording::headline(summary), text(&wording::subject(&summary.run)));
    let mut page = format!("{MARK}\n## {sign} difftest: {headline}\n\n{subject}: {counts}.\n\n");
    page.extend([Category::Failing, Category::Worse, Category::Fixed].map(|it| table(summary, it)));
    page += &moved(summary);
    page.extend([Category::Known, Category::Unchanged].map(|it| table(summary, it)));
    let remarks = wording::remarks(summary);
    let items = remarks.iter().map(|remark| format!("- {}\n", text(remark)));
    page += &fitting(items, MAX_LIST_BYTES, remarks.len(), "more remark");
    page += &examples(summary, MAX_BYTES.saturating_sub(page.len()));
    out.write_all(page.as_bytes())?;
    Ok(out)
}

/// The items that fit in `room`, and a line on how many of `total` are left.
fn fitting(items: impl Iterator<Item = String>, room: usize, total: usize, noun: &str) -> String {
    let (mut list, mut left) = (String::new(), total);
    for item in items {
        if list.len() + item.len() <= room {
            list += &item;
            left -= 1;
        }
    }
    if left > 0 {
        list += &format!("\nThe report has {}.\n", wording::count(left, noun));
    }
    list + "\n"
}

fn cause(summary: &Summary, group: &Group) -> String {
    summary.with_pass(&group.key.pass, group.key.known.as_ref().unwrap_or(&group.key.cause))
}

fn table(summary: &Summary, category: Category) -> String {
    let groups = summary.groups(category);
    if groups.is_empty() {
        return String::new();
    }
    let row = |group: &&Group| {
        let (key, smallest) = (&group.key, &group.examples[0]);
        let flaky = if group.flaky > 0 { " (flaky)" } else { "" };
        let blame = key.blame.map_or(String::new(), |blame| blame.to_string());
        let cause = code(&cause(summary, group));
        let example = format!("{} in {}", code(&smallest.function), code(&smallest.file));
        format!("| {}{flaky} | {blame} | {cause} | {} | {example} |\n", key.label(), group.count)
    };
    format!(
        "### {}\n\n| verdict | blame | cause | functions | smallest example |\n|---|---|---|--:|---|\n{}",
        category.heading(&summary.run),
        fitting(groups.iter().take(MAX_ROWS).map(row), MAX_LIST_BYTES, groups.len(), "more cause")
    )
}

fn moved(summary: &Summary) -> String {
    if summary.moved == 0 {
        return String::new();
    }
    let rows = summary.most_moved.iter().take(MAX_ROWS).map(|moved| {
        let function = code(&summary.with_pass(&moved.example.pass, &moved.example.function));
        let file = code(&moved.example.file);
        let lost = if moved.lost_fold { ", **lost fold**" } else { "" };
        let length = text(&wording::movement(moved));
        format!("| {function} | {file} | {}{lost} | {length} |\n", moved.verdict)
    });
    format!(
        "### llc's output moved\n\n| function | file | verdict | length |\n|---|---|---|---|\n{}",
        fitting(rows, MAX_LIST_BYTES, summary.moved, "more function")
    )
}

/// What fails the run comes first, so it is the last to be left out.
fn examples(summary: &Summary, room: usize) -> String {
    let groups: Vec<_> = summary.all_groups().filter(|it| it.excerpt.is_some()).collect();
    if groups.is_empty() {
        return String::new();
    }
    // An example for every cause is worth more than the evidence for the last of them.
    let render = |is_brief| groups.iter().filter_map(move |it| example(summary, it, is_brief));
    let mut examples: Vec<_> = render(true).collect();
    let mut spare = room.saturating_sub(examples.iter().map(String::len).sum());
    for (brief, whole) in examples.iter_mut().zip(render(false)) {
        let Some(left) = spare.checked_sub(whole.len() - brief.len()) else { break };
        (*brief, spare) = (whole, left);
    }
    let list = fitting(examples.into_iter(), room, groups.len(), "more example");
    format!("### Smallest examples\n\n{list}")
}

fn example(summary: &Summary, group: &Group, is_brief: bool) -> Option<String> {
    let (excerpt, smallest) = (group.excerpt.as_ref()?, &group.examples[0]);
    let (status, label) = (group.key.category.word(&summary.run), group.key.label());
    let place = [&smallest.function, &smallest.file, &smallest.target];
    let place: Vec<_> = place.into_iter().filter(|it| !it.is_empty()).map(|it| code(it)).collect();
    let blocks = [
        ("diff", &excerpt.diff[..]),
        ("text", &group.evidence),
        ("sh", excerpt.command.as_slice()),
    ];
    let blocks = blocks
        .into_iter()
        .filter(|it| !it.1.is_empty())
        .map(|(language, lines)| fenced(language, lines));
    Some(format!(
        "<details><summary>{status}, <b>{label}</b>: <code>{}</code></summary>\n\n{}\n\n{}</details>\n\n",
        text(&cause(summary, group)),
        place.join(" · "),
        blocks.take(if is_brief { 1 } else { usize::MAX }).collect::<String>()
    ))
}

/// Nothing inside is markup, and no line has enough backticks to end it.
fn fenced(language: &str, lines: &[String]) -> String {
    let body = lines.join("\n");
    let longest = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{body}\n{fence}\n\n")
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
