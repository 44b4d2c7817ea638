//! The output's path, where its blocks are not the input's. It goes where its own conditions point,
//! and is steered at the same branches as the input was.

use super::path::{Path, Turn};
use crate::interp::program::Block;

pub(crate) struct SameChoices<'a> {
    blocks: &'a [Block],
    /// Whether the input was steered, at each of its branches. The last comes first.
    choices: Vec<bool>,
    turns_left: usize,
}

impl<'a> SameChoices<'a> {
    pub(crate) fn new([input, output]: [&'a [Block]; 2], turns: &[Turn], lanes: usize) -> Self {
        let sources = std::iter::once(0).chain(turns.iter().map(|turn| turn.to));
        let chosen = sources.zip(turns).filter(|(from, _)| input[*from as usize].is_choice());
        let mut choices: Vec<bool> = chosen.map(|(_, turn)| turn.steered).collect();
        choices.reverse();
        // A new loop may go round once for each lane.
        let new_blocks = output.len().saturating_sub(input.len()) + 2;
        Self { blocks: output, choices, turns_left: (turns.len() + 1) * new_blocks * (lanes + 1) }
    }
}

impl Path for SameChoices<'_> {
    fn turn(&mut self, from: u32, natural: u32) -> Option<Turn> {
        self.turns_left = self.turns_left.checked_sub(1)?;
        let block = &self.blocks[from as usize];
        let steered = block.is_choice() && self.choices.pop() == Some(true);
        let other = block.successors.iter().copied().find(|&to| steered && to != natural);
        Some(Turn { to: other.unwrap_or(natural), steered })
    }
}
