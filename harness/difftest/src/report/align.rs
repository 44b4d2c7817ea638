//! Lining up several printings of one function, and finding the operands in which they differ.
//!
//! Erasing one instruction renumbers every later register. So registers are compared by the row
//! that defines them, never by number.

use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::results::listing::{Line, Listing, split_register, words};

/// Past this, a diff settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_secs(2);
/// The most pairs of rewritten lines to weigh against each other.
const MAX_PAIRS: usize = 10_000;

pub(super) struct Alignment<'a> {
    pub columns: Vec<Listing<'a>>,
    /// For each row and column, the index of the line there.
    pub rows: Vec<Vec<Option<usize>>>,
    /// For each column, the row that defines each register and its place among that row's results.
    definitions: Vec<FxHashMap<&'a str, (usize, usize)>>,
}

/// A word with its register, if it has one, replaced by where that is defined.
type Word<'a> = (Option<(usize, usize)>, &'a str);

impl<'a> Alignment<'a> {
    /// Each text is lined up with those before it, so put the most alike first.
    pub(super) fn new(texts: &[&'a str]) -> Self {
        let columns: Vec<_> = texts.iter().map(|text| Listing::new(text)).collect();
        let mut rows: Vec<Vec<Option<usize>>> = Vec::new();
        let mut leaders: Vec<Keyed> = Vec::new();
        for (column, listing) in columns.iter().enumerate() {
            let lines = Keyed::all(listing);
            let pairs = pair(&leaders, &lines);
            let extend = |&(row, line): &Pair| {
                let mut cells =
                    row.map_or(vec![None; column], |row| std::mem::take(&mut rows[row]));
                cells.push(line);
                cells
            };
            rows = pairs.iter().map(extend).collect();
            let leader =
                |&(row, line): &Pair| row.map(|at| leaders[at]).or(line.map(|at| lines[at]));
            leaders = pairs.iter().filter_map(leader).collect();
        }
        let mut alignment = Self { columns, rows, definitions: Vec::new() };
        alignment.definitions = (0..texts.len()).map(|at| alignment.definitions_in(at)).collect();
        alignment
    }

    fn definitions_in(&self, column: usize) -> FxHashMap<&'a str, (usize, usize)> {
        let lines = (0..self.rows.len()).filter_map(|row| Some((row, self.line(row, column)?)));
        lines
            .flat_map(|(row, line)| {
                line.definitions().enumerate().map(move |(place, name)| (name, (row, place)))
            })
            .collect()
    }

    pub(super) fn line(&self, row: usize, column: usize) -> Option<Line<'a>> {
        self.rows[row][column].map(|at| self.columns[column].lines[at])
    }

    pub(super) fn row_of(&self, column: usize, line: usize) -> Option<usize> {
        self.rows.iter().position(|cells| cells[column] == Some(line))
    }

    fn words(&self, row: usize, column: usize) -> Vec<Word<'a>> {
        let word = |word: &'a str| match split_register(word) {
            (Some(register), rest) => match self.definitions[column].get(register) {
                Some(&place) => (Some(place), rest),
                None => (None, word),
            },
            (None, _) => (None, word),
        };
        self.line(row, column).map_or(Vec::new(), |line| words(line.text).map(word).collect())
    }

    /// For each word of a cell, whether the cell of `other` lacks it. None if the cells agree.
    pub(super) fn difference(&self, row: usize, column: usize, other: usize) -> Option<Vec<bool>> {
        let (ours, theirs) = (self.words(row, column), self.words(row, other));
        if ours == theirs {
            return None;
        }
        let by_place: Vec<bool> = ours.iter().zip(&theirs).map(|(a, b)| a != b).collect();
        let mut by_diff = vec![true; ours.len()];
        for (at, _) in common(&ours, &theirs) {
            by_diff[at] = false;
        }
        // Among runs of zeros a diff may pick any of them, while the place tells which one changed.
        let count = |marks: &[bool]| marks.iter().filter(|&&marked| marked).count();
        let use_place = ours.len() == theirs.len() && count(&by_place) <= count(&by_diff) + 1;
        Some(if use_place { by_place } else { by_diff })
    }
}

#[derive(Clone, Copy)]
struct Keyed<'a> {
    line: Line<'a>,
    /// From the strictest to the loosest.
    keys: [u64; 2],
}

impl<'a> Keyed<'a> {
    fn all(listing: &Listing<'a>) -> Vec<Self> {
        let keyed = |(&line, value): (&Line<'a>, u64)| Self { line, keys: [value, line.shape()] };
        listing.lines.iter().zip(listing.value_keys()).map(keyed).collect()
    }
}

type Pair = (Option<usize>, Option<usize>);

/// Every index of both sides, in order.
fn pair(old: &[Keyed], new: &[Keyed]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    refine((old, new), (0..old.len(), 0..new.len()), 0, &mut pairs);
    pairs
}

/// Pairs the lines whose keys at `level` agree, and tries a looser test on the gaps between them.
fn refine(
    sides: (&[Keyed], &[Keyed]),
    (old, new): (Range<usize>, Range<usize>),
    level: usize,
    pairs: &mut Vec<Pair>,
) {
    let (old_lines, new_lines) = (&sides.0[old.clone()], &sides.1[new.clone()]);
    if old.is_empty() || new.is_empty() || level > 2 {
        pairs.extend(old.map(|at| (Some(at), None)).chain(new.map(|at| (None, Some(at)))));
        return;
    }
    let keys = |lines: &[Keyed]| lines.iter().map(|line| line.keys[level]).collect::<Vec<_>>();
    let anchors = match level {
        0 | 1 => common(&keys(old_lines), &keys(new_lines)),
        _ => most_alike(old_lines, new_lines),
    };
    let mut next = (old.start, new.start);
    for (a, b) in anchors.into_iter().map(|(a, b)| (old.start + a, new.start + b)) {
        refine(sides, (next.0..a, next.1..b), level + 1, pairs);
        pairs.push((Some(a), Some(b)));
        next = (a + 1, b + 1);
    }
    refine(sides, (next.0..old.end, next.1..new.end), level + 1, pairs);
}

fn common<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let deadline = Some(Instant::now() + DIFF_TIME);
    let equal = |op| match op {
        DiffOp::Equal { old_index, new_index, len } => {
            (old_index..old_index + len).zip(new_index..)
        }
        _ => (0..0).zip(0..),
    };
    let ops = capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    ops.into_iter().flat_map(equal).collect()
}

/// The order-keeping pairing with the greatest total likeness.
fn most_alike(old: &[Keyed], new: &[Keyed]) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MAX_PAIRS {
        return Vec::new();
    }
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (a, first) in old.iter().enumerate().rev() {
        for (b, second) in new.iter().enumerate().rev() {
            let paired = best[a + 1][b + 1] + likeness(&first.line, &second.line);
            best[a][b] = paired.max(best[a + 1][b]).max(best[a][b + 1]);
        }
    }
    let (mut a, mut b, mut pairs) = (0, 0, Vec::new());
    while a < old.len() && b < new.len() {
        if best[a][b] == best[a + 1][b] {
            a += 1;
        } else if best[a][b] == best[a][b + 1] {
            b += 1;
        } else {
            pairs.push((a, b));
            (a, b) = (a + 1, b + 1);
        }
    }
    pairs
}

/// Zero for lines that should not share a row.
fn likeness(a: &Line, b: &Line) -> usize {
    let (Some(first), Some(second)) = (a.opcode, b.opcode) else {
        let same_key = a.opcode == b.opcode && words(a.text).next() == words(b.text).next();
        return usize::from(same_key);
    };
    let family = |opcode: &str| opcode.rsplit_once("_e").map_or(opcode.len(), |it| it.0.len());
    let same_family = first[..family(first)] == second[..family(second)];
    let shared = words(a.text).take(16).filter(|&word| words(b.text).take(16).any(|it| it == word));
    1 + 16 * usize::from(same_family) + shared.count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::testing::document;

    /// The marked words of each row of the second text that differs from the first.
    fn marked(first: &str, second: &str) -> Vec<String> {
        let (first, second) = (document(first), document(second));
        let alignment = Alignment::new(&[&first, &second]);
        let row = |row| {
            let marks = alignment.difference(row, 1, 0)?;
            let text = alignment.line(row, 1).map_or("", |line| line.text);
            Some(
                words(text)
                    .zip(marks)
                    .filter(|it| it.1)
                    .map(|it| it.0)
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        (0..alignment.rows.len()).filter_map(row).collect()
    }

    #[test]
    fn renumbering_after_an_erased_instruction_is_no_difference() {
        let input =
            "%0 = S_MOV_B32 7; %1 = COPY $sgpr0; %2 = S_OR_B32 %1, %0; S_ENDPGM 0, implicit %2";
        let output = "%0 = COPY $sgpr0; %1 = S_OR_B32 %0, 7; S_ENDPGM 0, implicit %1";
        assert_eq!(marked(input, output), ["", "7"]);
    }

    #[test]
    fn another_register_is_a_difference() {
        let text =
            |used| format!("%0 = COPY $sgpr0; %1 = COPY $sgpr1; S_ENDPGM 0, implicit {used}");
        assert_eq!(marked(&text("%0"), &text("%1")), ["%1"]);
    }

    #[test]
    fn a_flag_is_marked_alone() {
        let text = |flag| format!("%0 = COPY $sgpr0; %1 = V_SUB_F32_e64 0, {flag}%0, 0, 0");
        assert_eq!(marked(&text(""), &text("killed ")), ["killed"]);
    }
}
