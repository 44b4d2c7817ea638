//! References to metadata: `!3`, `!DIExpression(…)` and `!DILocation(…)`.

use super::cursor::Cursor;
use super::scope::Scope;
use crate::error::{Fault, MAX_NESTING, Result};
use crate::ir::canonical_location;

impl Scope<'_> {
    /// Reads a reference, and gives it as llc prints it.
    pub(super) fn metadata(&self, cursor: &mut Cursor<'_>) -> Result<String> {
        self.nested_metadata(cursor, 0)
    }

    fn nested_metadata(&self, cursor: &mut Cursor<'_>, depth: usize) -> Result<String> {
        let start = *cursor;
        // llc prints a node that has no number as its address, and cannot read that back.
        if self.is_as_printed() && cursor.eat_prefix("<0x") {
            cursor.word();
            cursor.expect(b'>')?;
            return Ok(cursor.since(start).to_owned());
        }
        if !cursor.eat(b'!') {
            return Err(cursor.expected("metadata, such as !0"));
        }
        if cursor.eat_word("DIExpression") {
            return expression(cursor);
        }
        if cursor.eat_word("DILocation") {
            return if depth < MAX_NESTING {
                self.location(cursor, depth)
            } else {
                Err(Fault::too_deep(start.rest()))
            };
        }
        let number = cursor.integer()?;
        let from_ir = self
            .ir()
            .filter(|_| !self.is_as_printed())
            .and_then(|ir| ir.metadata().reference(number));
        match from_ir {
            Some(text) => Ok(text),
            None if self.is_as_printed() || self.machine_metadata.contains(&number) => {
                Ok(format!("!{number}"))
            }
            None => Err(Fault::syntax(
                cursor.since(start),
                format!("the metadata '!{number}' is not defined"),
            )),
        }
    }

    fn location(&self, cursor: &mut Cursor<'_>, depth: usize) -> Result<String> {
        let start = *cursor;
        let fields = cursor.in_parentheses(|cursor| {
            cursor.list(|cursor| {
                let before = *cursor;
                let key = cursor.word();
                cursor.expect(b':')?;
                let value = match key {
                    "scope" | "inlinedAt" => self.nested_metadata(cursor, depth + 1)?,
                    "line" | "column" | "atomGroup" | "atomRank" => {
                        cursor.integer::<u64>()?.to_string()
                    }
                    "isImplicitCode" if matches!(cursor.peek_word(), "true" | "false") => {
                        cursor.word().to_owned()
                    }
                    _ => return Err(before.expected("a field of a location, such as 'line: 1'")),
                };
                Ok((key, value))
            })
        })?;
        if !["line", "scope"].iter().all(|needed| fields.iter().any(|(key, _)| key == needed)) {
            return Err(Fault::syntax(cursor.since(start), "a location needs a line and a scope"));
        }
        let text = canonical_location(&fields);
        let number = self
            .ir()
            .filter(|_| !self.is_as_printed())
            .and_then(|ir| ir.metadata().number_of(&text));
        Ok(number.map_or(text, |number| format!("!{number}")))
    }
}

fn expression(cursor: &mut Cursor<'_>) -> Result<String> {
    let operations = cursor.in_parentheses(|cursor| match cursor.peek() {
        b')' => Ok(Vec::new()),
        _ => cursor.list(Cursor::name),
    })?;
    Ok(format!("!DIExpression({})", operations.join(", ")))
}
