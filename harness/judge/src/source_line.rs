//! The line of source that a wrong instruction was compiled from, by the IR's debug information.

use difftest_results::align::{Alignment, Form};
use difftest_results::{Outcome, Side, SourceLine};
use difftest_system::pattern;

/// Scopes and inlined calls are followed this far, so that a circle of them ends.
const MAX_DEPTH: usize = 100;

pattern!(LOCATION = r"debug-location (!\d+|!DILocation\([^)]*\))");
pattern!(ENTRY = r#"(\w+): ("[^"]*"|[^,)]*)"#);

/// Of the instruction that the evidence quotes or, if the pass gave that none, of the one that the
/// input had in its place.
pub(crate) fn of(outcome: &Outcome, ir: &str) -> Option<SourceLine> {
    let quoted = outcome.wrong_instruction().filter(|_| ir.contains("!DILocation"))?;
    let texts = [outcome.text(Side::Llc)?, outcome.text(Side::Input)?];
    let alignment = Alignment::new(&texts, Form::Raw);
    let row = alignment.row_of(0, alignment.columns[0].find_instruction(quoted)?)?;
    (0..texts.len()).find_map(|column| {
        let location = LOCATION.captures(alignment.line(row, column)?.text)?.get(1)?.as_str();
        Metadata(ir).line(location)
    })
}

/// The IR of a MIR file.
#[derive(Clone, Copy)]
struct Metadata<'a>(&'a str);

impl<'a> Metadata<'a> {
    /// Code from a header is shown at the call that inlined it, which is in the user's own file.
    fn line(self, location: &'a str) -> Option<SourceLine> {
        let calls: Vec<SourceLine> =
            self.chain(location, "inlinedAt").filter_map(|it| self.place(it)).collect();
        calls
            .iter()
            .find(|it| Some(&it.file) == calls.last().map(|outermost| &outermost.file))
            .cloned()
    }

    fn place(self, location: &'a str) -> Option<SourceLine> {
        let number = |key| entry(location, key)?.parse().ok().filter(|&it| it > 0);
        let file = self.chain(location, "scope").find_map(|it| self.node(entry(it, "file")?))?;
        let file = entry(file, "filename")?.trim_matches('"').to_owned();
        Some(SourceLine { file, line: number("line")?, column: number("column"), text: None })
    }

    /// A node, and each that `key` leads to from there.
    fn chain(self, first: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(self.node(first), move |it| self.node(entry(it, key)?))
            .take(MAX_DEPTH)
    }

    /// From a reference such as `!12`, or from a node that is written out.
    fn node(self, reference: &'a str) -> Option<&'a str> {
        if reference.contains('(') {
            return Some(reference);
        }
        self.0.split_once(&format!("\n  {reference} = "))?.1.lines().next()
    }
}

fn entry<'a>(node: &'a str, key: &str) -> Option<&'a str> {
    Some(ENTRY.captures_iter(node).find(|it| it[1] == *key)?.get(2)?.as_str())
}
