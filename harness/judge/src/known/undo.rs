//! Taking one rewrite back out of a pass's output, where there is no Rust side to compare with.
//!
//! If what is left passes the checks, that rewrite was all that was wrong.

use std::collections::{BTreeSet, HashMap};

use difftest_results::Text;
use difftest_results::align::{Alignment, Form};
use difftest_results::listing::{Line, split_register, words};

use super::list::Symptom;

const OUTPUT: usize = 0;
const INPUT: usize = 1;

/// The output, with the input's instructions in place of the symptom's `wrong` ones and where its `lost`
/// ones were, and with all that those need. None unless each of the two patterns that it has matches.
pub(super) fn undone(output: &Text, input: &Text, symptom: &Symptom) -> Option<String> {
    let alignment = Alignment::new(&[output, input], Form::Raw);
    let mut undoing = Undoing::new(&alignment);
    for (side, pattern) in [(OUTPUT, &symptom.wrong), (INPUT, &symptom.lost)] {
        let Some(pattern) = pattern else { continue };
        let is_named = |&(row, line): &(usize, Line)| {
            alignment.line(row, 1 - side).is_none_or(|it| it.text != line.text)
                && pattern.is_match(line.text.trim())
        };
        let count = undoing.to_do.len();
        undoing
            .to_do
            .extend(instructions(&alignment, side).filter(is_named).map(|it| (it.0, side)));
        (undoing.to_do.len() > count).then_some(())?;
    }
    Some(undoing.finish())
}

struct Undoing<'a> {
    alignment: &'a Alignment<'a>,
    /// For each side, the row that defines each register.
    definitions: [HashMap<&'a str, usize>; 2],
    /// Rows and sides: an instruction of the output is dropped, and one of the input restored.
    to_do: Vec<(usize, usize)>,
    done: BTreeSet<(usize, usize)>,
}

impl<'a> Undoing<'a> {
    fn new(alignment: &'a Alignment<'a>) -> Self {
        let definitions = [OUTPUT, INPUT].map(|side| {
            let defined =
                |(row, line): (usize, Line<'a>)| line.definitions().map(move |it| (it, row));
            instructions(alignment, side).flat_map(defined).collect()
        });
        Undoing { alignment, definitions, to_do: Vec::new(), done: BTreeSet::new() }
    }

    fn finish(mut self) -> String {
        while let Some((row, side)) = self.to_do.pop() {
            let line = self.alignment.line(row, side).filter(|it| it.opcode.is_some());
            match line.filter(|_| self.done.insert((row, side))) {
                Some(line) if side == OUTPUT => self.after_dropping(row, line),
                Some(line) => self.after_restoring(line),
                None => {}
            }
        }
        let cells = (0..self.alignment.rows.len()).flat_map(|row| [(row, OUTPUT), (row, INPUT)]);
        let kept = cells.filter(|cell| self.done.contains(cell) == (cell.1 == INPUT));
        let lines = kept.filter_map(|(row, side)| self.alignment.line(row, side));
        let text: String = lines.flat_map(|line| [line.text, "\n"]).collect();
        // What is restored may read a register beyond its last use in the output.
        text.replace("killed ", "").replace("dead ", "")
    }

    /// A result is computed as the input did it. One that the input lacks takes its users along.
    fn after_dropping(&mut self, row: usize, line: Line<'a>) {
        if line.definitions().next().is_none() {
            self.to_do.push((row, INPUT));
        }
        for result in line.definitions() {
            if let Some(&original) = self.definitions[INPUT].get(result) {
                self.to_do.push((original, INPUT));
            } else {
                let users = instructions(self.alignment, OUTPUT);
                let users = users.filter(|it| registers(it.1).any(|it| it == result));
                self.to_do.extend(users.map(|it| (it.0, OUTPUT)));
            }
        }
    }

    fn after_restoring(&mut self, line: Line<'a>) {
        let [output, input] = &self.definitions;
        let replaced = line.definitions().filter_map(|it| output.get(it));
        self.to_do.extend(replaced.map(|&row| (row, OUTPUT)));
        let erased = registers(line).filter(|it| !output.contains_key(it));
        self.to_do.extend(erased.filter_map(|it| Some((*input.get(it)?, INPUT))));
    }
}

fn instructions<'a>(
    alignment: &Alignment<'a>,
    side: usize,
) -> impl Iterator<Item = (usize, Line<'a>)> {
    let lines =
        (0..alignment.rows.len()).filter_map(move |row| Some((row, alignment.line(row, side)?)));
    lines.filter(|it| it.1.opcode.is_some())
}

fn registers<'a>(line: Line<'a>) -> impl Iterator<Item = &'a str> {
    words(line.text).filter_map(|word| split_register(word).0)
}
