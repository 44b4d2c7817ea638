//! The input and the outputs in columns, marked by operand.

use std::fmt::Write;

use difftest_results::align::{Alignment, Form};
use difftest_results::listing::{Line, Listing, word_ranges};
use difftest_results::{Outcome, Run, Text, Texts};
use difftest_system::plain;

use super::column::{Heading, Role};
use super::markup::{prose, write_text};
use crate::evidence;

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 3;
/// A longer unchanged stretch is left out of the page.
const MAX_COLLAPSED: usize = 400;

pub(super) struct Views {
    pub headings: Vec<Heading>,
    /// By the name of the form of the text.
    pub tables: [(&'static str, Vec<Stretch>); 2],
    /// Evidence names registers by the numbers in the raw text.
    pub raw_first: bool,
}

pub(super) struct Stretch {
    /// How many rows it hides, or zero if it is shown.
    pub collapsed: usize,
    pub what: &'static str,
    /// Markup.
    pub rows: String,
}

/// A message to show at an instruction.
struct Note {
    role: Role,
    /// Counted among the function's instructions, which raw and normalized text have in common.
    instruction: usize,
    text: String,
}

impl Views {
    pub(super) fn of(outcome: &Outcome, run: &Run) -> Option<Self> {
        let texts = outcome.texts.as_deref()?;
        let columns = [
            (Role::Llc, &texts.llc),
            (Role::Rust, &texts.rust),
            (Role::Before, &texts.before),
            (Role::Input, &texts.input),
        ];
        let (roles, columns): (Vec<Role>, Vec<&Text>) =
            columns.iter().filter_map(|&(role, text)| Some((role, text.as_ref()?))).unzip();
        let notes = notes(outcome, texts);
        let wrong: Vec<_> = roles.iter().map(|role| role.is_wrong(outcome)).collect();
        let heading = |at: usize| roles[at].heading(columns[at], outcome, run);
        let [normalized, raw] = [Form::Normalized, Form::Raw]
            .map(|form| Table::new(Alignment::new(&columns, form), &roles, &wrong, &notes));
        let header_differs = normalized.header_differs();
        (!roles.is_empty()).then(|| Self {
            headings: raw.shown_columns().into_iter().map(heading).collect(),
            tables: [
                ("normalized", normalized.stretches(header_differs)),
                ("raw", raw.stretches(header_differs)),
            ],
            raw_first: !notes.is_empty(),
        })
    }
}

fn notes(outcome: &Outcome, texts: &Texts) -> Vec<Note> {
    let note = |side, text: String, find: &dyn Fn(&Listing) -> Option<usize>| {
        let listing = Listing::new(&texts.of(side)?.raw);
        let line = find(&listing)?;
        let instruction = listing.instructions().position(|(at, _)| at == line)?;
        Some(Note { role: Role::of(side), instruction, text: plain::line(&text) })
    };
    let log = outcome.log.as_deref().unwrap_or_default();
    let problems = outcome.problems.iter().take(50).filter_map(|problem| {
        let text = format!("{}: {}", evidence::verifier_name(problem.verifier), problem.message);
        note(problem.side, text, &|listing| evidence::find_problem(listing, problem, log))
    });
    let wrong_value = outcome.counterexample.as_ref().and_then(|it| {
        let text = format!("{} is {}, and should be {}", it.what, it.actual, it.expected);
        note(it.side, text, &|listing| listing.find_instruction(&it.instruction))
    });
    problems.chain(wrong_value).collect()
}

struct Table<'a> {
    alignment: Alignment<'a>,
    roles: &'a [Role],
    /// For each column.
    wrong: &'a [bool],
    /// Row, column and text.
    notes: Vec<(usize, usize, &'a str)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Shown,
    Unchanged,
    Header,
}

/// How one cell differs from its neighbours, by word. None where it does not.
struct Marks {
    /// From the other side of the pass.
    changed: Option<Vec<bool>>,
    /// From the other output.
    disputed: Option<Vec<bool>>,
}

impl<'a> Table<'a> {
    fn new(
        alignment: Alignment<'a>,
        roles: &'a [Role],
        wrong: &'a [bool],
        notes: &'a [Note],
    ) -> Self {
        let place = |note: &'a Note| {
            let column = roles.iter().position(|&role| role == note.role)?;
            let (line, _) = alignment.columns[column].instructions().nth(note.instruction)?;
            Some((alignment.row_of(column, line)?, column, note.text.as_str()))
        };
        Self { notes: notes.iter().filter_map(place).collect(), alignment, roles, wrong }
    }

    fn shown_columns(&self) -> Vec<usize> {
        let mut columns: Vec<_> = (0..self.roles.len()).collect();
        columns.sort_by_key(|&column| self.roles[column]);
        columns
    }

    fn marks(&self, row: usize, column: usize) -> Marks {
        let against = |others: &[Role]| {
            let others = (0..self.roles.len()).filter(|&other| others.contains(&self.roles[other]));
            let differences = others.filter_map(|it| self.alignment.difference(row, column, it));
            differences.reduce(|a, b| a.iter().zip(b).map(|(a, b)| a | b).collect())
        };
        let (across_the_pass, rivals): (&[Role], &[Role]) = match self.roles[column] {
            Role::Input => (&[Role::Llc, Role::Rust], &[]),
            Role::Llc => (&[Role::Input], &[Role::Rust, Role::Before]),
            Role::Rust | Role::Before => (&[Role::Input], &[Role::Llc]),
        };
        // The input's header is as it was typed, and the pass does not change it.
        let changed = self.has_instruction(row).then(|| against(across_the_pass)).flatten();
        Marks { changed, disputed: against(rivals) }
    }

    fn any_line(&self, row: usize, test: impl Fn(Line) -> bool) -> bool {
        (0..self.roles.len()).filter_map(|column| self.alignment.line(row, column)).any(test)
    }

    fn has_instruction(&self, row: usize) -> bool {
        self.any_line(row, |line| line.opcode.is_some())
    }

    fn in_body(&self, row: usize) -> bool {
        self.any_line(row, |line| line.in_body)
    }

    fn header_differs(&self) -> bool {
        let mut header = (0..self.alignment.rows.len()).filter(|&row| !self.in_body(row));
        header.any(|row| (0..self.roles.len()).any(|at| self.marks(row, at).disputed.is_some()))
    }

    /// Releases spell the header differently, so it is shown only if that survives normalizing.
    fn stretches(&self, show_header: bool) -> Vec<Stretch> {
        let rows = self.alignment.rows.len();
        let marks = |row| (0..self.roles.len()).map(|column| self.marks(row, column)).collect();
        let marks: Vec<Vec<Marks>> = (0..rows).map(marks).collect();
        let eligible = |row: usize| show_header || self.in_body(row);
        let notable = |&row: &usize| {
            let marked = marks[row].iter().any(|it| it.changed.is_some() || it.disputed.is_some());
            (marked && eligible(row)) || self.notes.iter().any(|note| note.0 == row)
        };
        let mut shown = vec![false; rows];
        for row in (0..rows).filter(notable) {
            shown[row.saturating_sub(CONTEXT)..rows.min(row + CONTEXT + 1)].fill(true);
        }
        if !shown.contains(&true) {
            let first = (0..rows).position(|row| self.in_body(row)).unwrap_or(0);
            shown[first..rows.min(first + 40)].fill(true);
        }
        let kind = |row: usize| match (shown[row] && eligible(row), self.in_body(row)) {
            (true, _) => Kind::Shown,
            (false, true) => Kind::Unchanged,
            (false, false) => Kind::Header,
        };
        let has_text =
            |&row: &usize| self.any_line(row, |it| !matches!(it.text.trim(), "" | "---" | "..."));
        // The body is numbered apart, so that its numbers do not depend on a release's header.
        let mut counts = [0, 0];
        let numbered = |row| {
            let count = &mut counts[usize::from(self.in_body(row))];
            *count += 1;
            (row, kind(row), *count)
        };
        let kinds: Vec<_> = (0..rows).filter(has_text).map(numbered).collect();
        kinds.chunk_by(|a, b| a.1 == b.1).map(|run| self.stretch(run, &marks)).collect()
    }

    fn stretch(&self, run: &[(usize, Kind, usize)], marks: &[Vec<Marks>]) -> Stretch {
        let (collapsed, what) = match run[0].1 {
            Kind::Header => (run.len(), "of header"),
            Kind::Unchanged if run.len() > 2 * CONTEXT => (run.len(), "with no change"),
            _ => (0, ""),
        };
        let mut rows = String::new();
        let columns = self.shown_columns();
        for &(row, _, number) in run.iter().filter(|_| collapsed <= MAX_COLLAPSED) {
            let prefix = if self.in_body(row) { "" } else { "h" };
            let _ = write!(rows, "<tr><th><a>{prefix}{number}</a>");
            for &column in &columns {
                self.write_cell(row, column, &marks[row][column], &mut rows);
            }
            rows += "\n";
        }
        Stretch { collapsed, what, rows }
    }

    fn write_cell(&self, row: usize, column: usize, marks: &Marks, out: &mut String) {
        let Some(line) = self.alignment.line(row, column) else {
            return out.push_str("<td class=absent>");
        };
        *out += match (marks.disputed.is_some(), self.wrong[column]) {
            (true, true) => "<td class='disagrees wrong'>",
            (true, false) => "<td class=disagrees>",
            (false, _) => "<td>",
        };
        let changed = if self.roles[column] == Role::Input { "del" } else { "ins" };
        write_line(&line, marks, changed, out);
        for (_, _, text) in self.notes.iter().filter(|note| (note.0, note.1) == (row, column)) {
            *out += "<div class=note>";
            *out += &prose(text);
            *out += "</div>";
        }
    }
}

/// Neighbouring words with the same tag share one element.
fn write_line(line: &Line, marks: &Marks, changed: &'static str, out: &mut String) {
    let text = if line.in_body { line.text.strip_prefix("  ") } else { None }.unwrap_or(line.text);
    let has = |marks: &Option<Vec<bool>>, at: usize| marks.as_ref().is_some_and(|marks| marks[at]);
    if line.opcode.is_none() && marks.disputed.is_none() {
        return write_text(text, out);
    }
    let mut implicit = false;
    let tagged = word_ranges(text).enumerate().map(|(at, range)| {
        let word = &text[range.clone()];
        implicit |= line.opcode.is_some() && (word.starts_with("implicit") || word == "::");
        let tag = match () {
            () if has(&marks.disputed, at) => "mark",
            () if has(&marks.changed, at) => changed,
            () if line.opcode == Some(word) => "b",
            () if implicit => "i",
            () => "",
        };
        (tag, range)
    });
    let mut written = 0;
    for words in
        tagged.collect::<Vec<_>>().chunk_by(|a, b| a.0 == b.0).filter(|it| !it[0].0.is_empty())
    {
        let (tag, start, end) = (words[0].0, words[0].1.start, words[words.len() - 1].1.end);
        write_text(&text[written..start], out);
        let _ = write!(out, "<{tag}>");
        write_text(&text[start..end], out);
        let _ = write!(out, "</{tag}>");
        written = end;
    }
    write_text(&text[written..], out);
}
