//! Lining up several printings of one function, and finding the operands in which they differ.
//!
//! Erasing one instruction renumbers every later register. So registers are compared by the row
//! that defines them, never by number.

use rustc_hash::FxHashMap;

use crate::Text;
use crate::listing::{Line, Listing, split_register, words};
use crate::pairing::{Keyed, Pair, Test, common, pair};

const MAX_COLUMNS: usize = 4;

#[derive(Clone, Copy)]
pub enum Form {
    Raw,
    Normalized,
}

pub struct Alignment<'a> {
    pub columns: Vec<Listing<'a>>,
    /// For each row and column, the index of the line there.
    pub rows: Vec<[Option<usize>; MAX_COLUMNS]>,
    /// For each column, the row that defines each register and its place among that row's results.
    definitions: Vec<FxHashMap<&'a str, (usize, usize)>>,
    /// For each row and column, the first column that has the same words there.
    first_alike: Vec<[usize; MAX_COLUMNS]>,
}

/// A word with its register, if it has one, replaced by where that is defined.
type Word<'a> = (Option<(usize, usize)>, &'a str);

impl<'a> Alignment<'a> {
    /// Each text is lined up with those before it, so put the most alike first.
    pub fn new(texts: &[&'a Text], form: Form) -> Self {
        let is_same = |a: &Text, b: &Text| match form {
            Form::Raw => a.raw == b.raw,
            Form::Normalized => a.normalized == b.normalized,
        };
        // The two outputs are most often the same, and then one pairing serves both.
        match texts {
            [first, second, ..] if is_same(first, second) => {
                Self::new(&[&[*first], &texts[2..]].concat(), form).with_first_column_twice()
            }
            _ => Self::of_distinct(texts, form),
        }
    }

    fn with_first_column_twice(mut self) -> Self {
        self.columns.insert(0, self.columns[0].clone());
        self.definitions.insert(0, self.definitions[0].clone());
        for (cells, alike) in self.rows.iter_mut().zip(&mut self.first_alike) {
            cells.copy_within(..MAX_COLUMNS - 1, 1);
            alike.copy_within(..MAX_COLUMNS - 1, 1);
            *alike = alike.map(|column| column + usize::from(column > 0));
        }
        self
    }

    fn of_distinct(texts: &[&'a Text], form: Form) -> Self {
        let raw: Vec<_> = texts.iter().map(|text| Listing::new(&text.raw)).collect();
        let columns = match form {
            Form::Raw => raw.clone(),
            Form::Normalized => texts.iter().map(|text| Listing::new(&text.normalized)).collect(),
        };
        let keyed: Vec<_> = columns.iter().zip(&raw).map(|(it, raw)| Keyed::all(it, raw)).collect();
        // Names are the truth when the texts share their numbering, and mislead when they do not.
        let tests = [Test::Name, Test::Value, Test::Shape, Test::Likeness];
        let by_name = Self::paired(columns.clone(), &keyed, &tests);
        // A pairing cannot do better than to leave over the instructions that one side has more of.
        let count = |listing: &Listing| listing.instructions().count();
        let least: usize = columns.iter().map(|it| count(it).abs_diff(count(&columns[0]))).sum();
        let differences = by_name.differences();
        let by_value = (differences > least).then(|| Self::paired(columns, &keyed, &tests[1..]));
        by_value.filter(|by_value| by_value.differences() < differences).unwrap_or(by_name)
    }

    fn paired(columns: Vec<Listing<'a>>, keyed: &[Vec<Keyed<'a>>], tests: &[Test]) -> Self {
        let mut rows: Vec<[Option<usize>; MAX_COLUMNS]> = Vec::new();
        let mut leaders: Vec<Keyed> = Vec::new();
        for (column, lines) in keyed.iter().enumerate() {
            let pairs = pair(&leaders, lines, tests);
            let extend = |&(row, line): &Pair| {
                let mut cells = row.map_or([None; MAX_COLUMNS], |row| rows[row]);
                cells[column] = line;
                cells
            };
            rows = pairs.iter().map(extend).collect();
            let leader =
                |&(row, line): &Pair| row.map(|at| leaders[at]).or(line.map(|at| lines[at]));
            leaders = pairs.iter().filter_map(leader).collect();
        }
        let mut alignment =
            Self { columns, rows, definitions: Vec::new(), first_alike: Vec::new() };
        alignment.definitions = (0..keyed.len()).map(|at| alignment.definitions_in(at)).collect();
        alignment.first_alike =
            (0..alignment.rows.len()).map(|row| alignment.first_alike_in(row)).collect();
        alignment
    }

    /// How many instructions differ from the first column's.
    fn differences(&self) -> usize {
        let has_opcode = |row, column| self.line(row, column).is_some_and(|it| it.opcode.is_some());
        let differs = |row, column| {
            (has_opcode(row, 0) || has_opcode(row, column)) && !self.agree(row, 0, column)
        };
        let in_row = |row| (1..self.columns.len()).filter(|&column| differs(row, column)).count();
        (0..self.rows.len()).map(in_row).sum()
    }

    /// How many instructions of the first column the second lacks, or has with other words.
    /// A kill flag only follows from a rewrite elsewhere, and does not count.
    pub(crate) fn rewritten(&self) -> usize {
        let words = |row, column| self.words(row, column).filter(|word| word.1 != "killed");
        let is_instruction = |row| self.line(row, 0).is_some_and(|it| it.opcode.is_some());
        let differs = |row| !self.agree(row, 0, 1) && !words(row, 0).eq(words(row, 1));
        (0..self.rows.len()).filter(|&row| is_instruction(row) && differs(row)).count()
    }

    fn definitions_in(&self, column: usize) -> FxHashMap<&'a str, (usize, usize)> {
        let lines = (0..self.rows.len()).filter_map(|row| Some((row, self.line(row, column)?)));
        lines
            .flat_map(|(row, line)| {
                line.definitions().enumerate().map(move |(place, name)| (name, (row, place)))
            })
            .collect()
    }

    fn first_alike_in(&self, row: usize) -> [usize; MAX_COLUMNS] {
        let mut first = [0; MAX_COLUMNS];
        for column in 1..self.columns.len() {
            let mut distinct = (0..column).filter(|&other| first[other] == other);
            first[column] =
                distinct.find(|&other| self.same_words(row, column, other)).unwrap_or(column);
        }
        first
    }

    pub fn line(&self, row: usize, column: usize) -> Option<Line<'a>> {
        self.rows[row][column].map(|at| self.columns[column].lines[at])
    }

    pub fn row_of(&self, column: usize, line: usize) -> Option<usize> {
        self.rows.iter().position(|cells| cells[column] == Some(line))
    }

    fn words(&self, row: usize, column: usize) -> impl Iterator<Item = Word<'a>> {
        let word = move |word: &'a str| match split_register(word) {
            (Some(register), rest) => match self.definitions[column].get(register) {
                Some(&place) => (Some(place), rest),
                None => (None, word),
            },
            (None, _) => (None, word),
        };
        words(self.line(row, column).map_or("", |line| line.text)).map(word)
    }

    pub fn agree(&self, row: usize, column: usize, other: usize) -> bool {
        self.first_alike[row][column] == self.first_alike[row][other]
    }

    fn same_words(&self, row: usize, column: usize, other: usize) -> bool {
        match (self.line(row, column), self.line(row, other)) {
            // Most rows are header, and nearly all of that is the same text.
            (Some(a), Some(b)) if !a.in_body && a.text == b.text => true,
            _ => self.words(row, column).eq(self.words(row, other)),
        }
    }

    /// For each word of a cell, whether the cell of `other` lacks it. None if the cells agree.
    pub fn difference(&self, row: usize, column: usize, other: usize) -> Option<Vec<bool>> {
        if self.agree(row, column, other) {
            return None;
        }
        let [ours, theirs] = [column, other].map(|at| self.words(row, at).collect::<Vec<_>>());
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::text;

    /// The marked words of each row of the second text that differs from the first.
    fn marked(first: &str, second: &str) -> Vec<String> {
        let (first, second) = (text(first), text(second));
        let alignment = Alignment::new(&[&first, &second], Form::Normalized);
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
    fn a_rewritten_instruction_stays_on_its_row() {
        let input = "%0 = S_MOV_B32 7; %1 = COPY %0; S_ENDPGM 0, implicit %1";
        assert_eq!(marked(input, "%1 = S_MOV_B32 7; S_ENDPGM 0, implicit %1"), ["", "S_MOV_B32 7"]);
    }

    #[test]
    fn another_register_is_a_difference() {
        let text =
            |used| format!("%0 = COPY $sgpr0; %1 = COPY $sgpr1; S_ENDPGM 0, implicit {used}");
        assert_eq!(marked(&text("%0"), &text("%1")), ["%1"]);
    }

    #[test]
    fn two_equal_outputs_differ_from_the_input_alike() {
        let input = text("%0 = S_MOV_B32 7; %1 = COPY %0; S_ENDPGM 0, implicit %1");
        let output = text("%1 = S_MOV_B32 7; S_ENDPGM 0, implicit %1");
        let three = Alignment::new(&[&output, &output, &input], Form::Raw);
        let two = Alignment::new(&[&output, &input], Form::Raw);
        assert_eq!(three.rows.len(), two.rows.len());
        for row in 0..two.rows.len() {
            assert!(three.agree(row, 0, 1));
            assert_eq!(three.difference(row, 1, 2), two.difference(row, 0, 1));
            assert_eq!(three.difference(row, 2, 0), two.difference(row, 1, 0));
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..Default::default()
        })]

        #[test]
        fn every_line_of_any_text_is_on_one_row_in_order(
            bodies in proptest::collection::vec("((%[0-3] = )?(COPY|OR|é|bb.1:)( %[0-3],| 7){0,2}; ){0,9}", 1..=4)
        ) {
            let texts: Vec<_> = bodies.iter().map(|body| text(body)).collect();
            let alignment = Alignment::new(&texts.iter().collect::<Vec<_>>(), Form::Raw);
            for (column, text) in texts.iter().enumerate() {
                let shown = (0..alignment.rows.len()).filter_map(|row| alignment.line(row, column));
                assert!(shown.map(|line| line.text).eq(text.raw.lines()));
            }
        }
    }

    #[test]
    fn a_flag_is_marked_alone() {
        let text = |flag| format!("%0 = COPY $sgpr0; %1 = V_SUB_F32_e64 0, {flag}%0, 0, 0");
        assert_eq!(marked(&text(""), &text("killed ")), ["killed"]);
    }
}
