//! A function's body: each block's successors, live-ins and instructions.

use super::cursor::Cursor;
use super::label::Label;
use super::scope::physical_register;
use super::{Reader, completion};
use crate::error::{Fault, Result};
use crate::successors::{implied_successors, normalize};
use crate::{Block, InstFlags, LiveIn, Position, Successor};

/// A cursor that counts lines.
struct Lines<'a> {
    cursor: Cursor<'a>,
    number: u32,
}

impl Lines<'_> {
    /// Moves to the next token, and tells whether it still belongs to the block.
    fn continues_block(&mut self) -> bool {
        while self.cursor.eat(b'\n') {
            self.number += 1;
        }
        !self.cursor.at_end() && !self.cursor.rest().starts_with("bb.")
    }

    fn expect_end(&self) -> Result<()> {
        if self.cursor.at_line_end() {
            Ok(())
        } else {
            Err(self.cursor.expected("the end of the line"))
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn body(&mut self, body: &'a str, first_line: u32) -> Result<()> {
        let mut lines = Lines { cursor: Cursor::new(body), number: first_line };
        if lines.continues_block() {
            return Err(lines.cursor.expected("a block's label, such as 'bb.0:'"));
        }
        for block in self.function.blocks() {
            Label::read(&mut lines.cursor, &self.scope)?;
            let states_successors = self.block_lists(&mut lines, block)?;
            self.instructions(&mut lines, block)?;
            if !states_successors {
                let successors = implied_successors(&self.function, block).into_iter();
                self.function[block].successors =
                    successors.map(|block| Successor { block, probability: None }).collect();
            }
        }
        if lines.cursor.at_end() {
            Ok(())
        } else {
            Err(Fault::syntax(lines.cursor.peek_word(), "a block's label starts its line"))
        }
    }

    /// Reads the `successors:` and `liveins:` lines, and tells whether there were any of the first.
    fn block_lists(&mut self, lines: &mut Lines<'a>, block: Block) -> Result<bool> {
        let mut states_successors = false;
        while lines.continues_block()
            && matches!(lines.cursor.peek_word(), "successors" | "liveins")
        {
            let cursor = &mut lines.cursor;
            let is_successors = cursor.word() == "successors";
            states_successors |= is_successors;
            cursor.expect(b':')?;
            if cursor.at_line_end() {
                continue;
            }
            if is_successors {
                let successors = cursor.list(|cursor| self.successor(cursor))?;
                self.function[block].successors.extend(successors);
                normalize(&mut self.function[block].successors);
            } else {
                self.function[block].live_ins.extend(cursor.list(live_in)?);
            }
            lines.expect_end()?;
        }
        Ok(states_successors)
    }

    fn successor(&self, cursor: &mut Cursor<'a>) -> Result<Successor> {
        let block = self.scope.block(cursor)?;
        let weight =
            if cursor.peek() == b'(' { cursor.in_parentheses(Cursor::unsigned)? } else { 0 };
        Ok(Successor { block, probability: (weight != u32::MAX).then_some(weight) })
    }

    fn instructions(&mut self, lines: &mut Lines<'a>, block: Block) -> Result<()> {
        let narrows_vcc = self.function.subtarget.is_wave32() && !self.scope.is_as_printed();
        let mut open_brace = None;
        while lines.continues_block() {
            if lines.cursor.peek() == b'}' {
                let brace = lines.cursor.take(1);
                open_brace
                    .take()
                    .ok_or_else(|| Fault::syntax(brace, "this '}' closes no bundle"))?;
                continue;
            }
            let mut instruction = self.instruction(&mut lines.cursor)?;
            instruction.line = lines.number;
            instruction.flags.set(InstFlags::INSIDE_BUNDLE, open_brace.is_some());
            if narrows_vcc {
                completion::narrow_vcc(&mut instruction);
            }
            self.function.insert(Position::End(block), instruction);
            if lines.cursor.peek() != b'{' {
                lines.expect_end()?;
            } else if open_brace.replace(lines.cursor.take(1)).is_some() {
                return Err(Fault::syntax(
                    open_brace.unwrap_or(""),
                    "a bundle cannot hold another",
                ));
            }
        }
        open_brace.map_or(Ok(()), |brace| {
            Err(Fault::syntax(brace, "this bundle is not closed within its block"))
        })
    }
}

fn live_in(cursor: &mut Cursor<'_>) -> Result<LiveIn> {
    let reg = physical_register(cursor)?;
    let lanes = if cursor.eat(b':') { cursor.unsigned()? } else { u64::MAX };
    Ok(LiveIn { reg, lanes: (lanes != u64::MAX).then_some(lanes) })
}
