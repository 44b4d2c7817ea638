//! What a pass did to a function, by opcode. A search steers by these.

use rustc_hash::FxHashSet;

use crate::listing::Listing;
use crate::{Outcome, Side};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rewrite {
    pub pass: String,
    pub kind: RewriteKind,
    pub opcode: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RewriteKind {
    Writes,
    /// Or changes its operands.
    Removes,
    /// To another block.
    Moves,
}

/// The block, the shape and the opcode of each instruction.
fn instructions(document: &str) -> Vec<(usize, u64, &str)> {
    let mut block = 0;
    let placed = Listing::new(document).lines.into_iter().filter_map(|line| {
        block += usize::from(line.in_body && line.text.trim_start().starts_with("bb."));
        line.opcode.map(|opcode| (block, line.shape(), opcode))
    });
    placed.collect()
}

impl Rewrite {
    /// Each once, between two printed functions.
    pub fn between(pass: &str, input: &str, output: &str) -> Vec<Rewrite> {
        let sides = [input, output].map(instructions);
        let mut found = Vec::new();
        for (own, other, kind) in [(1, 0, RewriteKind::Writes), (0, 1, RewriteKind::Removes)] {
            let shapes: FxHashSet<u64> = sides[other].iter().map(|it| it.1).collect();
            let placed: FxHashSet<_> = sides[other].iter().map(|it| (it.0, it.1)).collect();
            for &(block, shape, opcode) in &sides[own] {
                if !shapes.contains(&shape) {
                    found.push((kind, opcode));
                } else if own == 1 && !placed.contains(&(block, shape)) {
                    found.push((RewriteKind::Moves, opcode));
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        let owned =
            |(kind, opcode): (_, &str)| Rewrite { pass: pass.into(), kind, opcode: opcode.into() };
        found.into_iter().map(owned).collect()
    }

    /// Those that llc made.
    pub fn of(outcome: &Outcome) -> Vec<Rewrite> {
        let texts = outcome.text(Side::Input).zip(outcome.text(Side::Llc));
        let between =
            texts.map(|(input, output)| Rewrite::between(&outcome.pass, &input.raw, &output.raw));
        between.unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_is_written_removed_or_moved_whatever_its_registers_are_called() {
        let input =
            "body: |\n  bb.0:\n    %0 = A 1\n    %1 = B %0\n    %2 = C %1\n  bb.1:\n    D %2\n";
        let output = "body: |\n  bb.0:\n    %5 = E 1\n  bb.1:\n    %6 = C %5\n    D %6\n";
        let found = Rewrite::between("p", input, output);
        let found: Vec<_> = found.iter().map(|it| (it.kind, &*it.opcode)).collect();
        use RewriteKind::*;
        assert_eq!(found, [(Writes, "E"), (Removes, "A"), (Removes, "B"), (Moves, "C")]);
    }
}
