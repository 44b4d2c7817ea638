//! Reads one YAML document into a tree of slices.

use std::borrow::Cow;

use super::write::ESCAPES;
use super::{Node, Value};
use crate::error::{Fault, MAX_NESTING, Result};

pub(crate) fn parse(document: &str) -> Result<Node<'_>> {
    let mut reader = Reader::new(document);
    let node = reader.block_node(None)?;
    match reader.next_content() {
        None => Ok(node),
        Some(_) => Err(reader.fault("this line is indented unlike those before it")),
    }
}

pub(crate) fn is_literal(document: &str) -> bool {
    Reader::new(document).peek() == Some(b'|')
}

/// Empty if the document is too broken to have one.
pub(crate) fn name_in(document: &str) -> Cow<'_, str> {
    match find_key(document, "name").map(|node| node.value) {
        Some(Value::Scalar(name)) => name,
        _ => Cow::Borrowed(""),
    }
}

/// The value of a top-level key, reading no further than needed.
fn find_key<'a>(document: &'a str, wanted: &str) -> Option<Node<'a>> {
    let mut reader = Reader::new(document);
    if reader.peek() == Some(b'{') {
        let Value::Map(entries) = reader.flow_node().ok()?.value else { return None };
        return entries.into_iter().find(|(key, _)| *key == wanted).map(|(_, node)| node);
    }
    loop {
        let (key, node) = reader.entry(reader.column()).ok()?;
        if key == wanted {
            return Some(node);
        }
        reader.next_content()?;
    }
}

struct Reader<'a> {
    text: &'a str,
    pos: usize,
    line_start: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        let mut reader = Self { text, pos: 0, line_start: 0, depth: 0 };
        reader.next_content();
        reader
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.pos).copied()
    }

    fn column(&self) -> usize {
        self.pos - self.line_start
    }

    fn line_end(&self) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[self.pos..])
            .map_or(self.text.len(), |n| self.pos + n)
    }

    fn fault(&self, message: &str) -> Fault {
        Fault::syntax(&self.text[self.pos..], message)
    }

    fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\r')) {
            self.pos += 1;
        }
    }

    /// Skips blanks, comments and line ends, and gives the byte after them.
    fn next_content(&mut self) -> Option<u8> {
        loop {
            match self.peek()? {
                b' ' | b'\t' | b'\r' => self.pos += 1,
                b'#' => self.pos = self.line_end(),
                b'\n' => {
                    self.pos += 1;
                    self.line_start = self.pos;
                }
                other => return Some(other),
            }
        }
    }

    fn at_line_end(&mut self) -> bool {
        self.skip_blanks();
        matches!(self.peek(), None | Some(b'\n' | b'#'))
    }

    /// `-` and `:` mean something only when a blank follows.
    fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == Some(indicator)
            && self.text.as_bytes().get(self.pos + 1).is_none_or(u8::is_ascii_whitespace)
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<Value<'a>>) -> Result<Node<'a>> {
        let at = &self.text[self.pos..];
        if self.depth == MAX_NESTING {
            return Err(Fault::too_deep(at));
        }
        self.depth += 1;
        let value = read(self)?;
        self.depth -= 1;
        Ok(Node { at, value })
    }

    /// Anything that may start a line, under a key or dash in column `parent`.
    fn block_node(&mut self, parent: Option<usize>) -> Result<Node<'a>> {
        if self.at_indicator(b'-') {
            self.nested(Self::block_list)
        } else if self.at_key() {
            self.nested(Self::block_map)
        } else {
            self.inline_node(parent)
        }
    }

    fn at_key(&mut self) -> bool {
        let before = (self.pos, self.line_start);
        let found = !matches!(self.peek(), Some(b'{' | b'[' | b'|')) && self.key(false).is_ok();
        (self.pos, self.line_start) = before;
        found
    }

    fn block_list(&mut self) -> Result<Value<'a>> {
        let indent = self.column();
        let mut items = Vec::new();
        while self.column() == indent && self.at_indicator(b'-') {
            let dash = &self.text[self.pos..=self.pos];
            self.pos += 1;
            let filled = self.next_content().is_some() && self.column() > indent;
            items.push(if filled {
                self.block_node(Some(indent))?
            } else {
                Node { at: dash, value: Value::Null }
            });
            self.next_content();
        }
        Ok(Value::List(items))
    }

    fn block_map(&mut self) -> Result<Value<'a>> {
        let indent = self.column();
        let mut entries = Vec::new();
        while self.next_content().is_some() && self.column() == indent {
            entries.push(self.entry(indent)?);
        }
        Ok(Value::Map(entries))
    }

    fn entry(&mut self, indent: usize) -> Result<(&'a str, Node<'a>)> {
        let key = self.key(false)?;
        if !self.at_line_end() {
            return Ok((key, self.inline_node(Some(indent))?));
        }
        // A list may stand as far left as its key.
        let filled = self.next_content().is_some()
            && (self.column() > indent || (self.column() == indent && self.at_indicator(b'-')));
        Ok((
            key,
            if filled {
                self.block_node(Some(indent))?
            } else {
                Node { at: key, value: Value::Null }
            },
        ))
    }

    fn key(&mut self, in_flow: bool) -> Result<&'a str> {
        let (key, _) = self.scalar(in_flow)?;
        self.skip_blanks();
        if self.peek() != Some(b':') {
            return Err(Fault::syntax(key, "expected 'key: value'"));
        }
        self.pos += 1;
        Ok(key)
    }

    fn inline_node(&mut self, parent: Option<usize>) -> Result<Node<'a>> {
        let node = match self.peek() {
            Some(b'|') => return self.literal(parent),
            Some(b'{' | b'[') => self.flow_node()?,
            _ => self.scalar_node(false)?,
        };
        if self.at_line_end() { Ok(node) } else { Err(self.fault("expected the end of the line")) }
    }

    /// The lines after `|`, up to one that is indented less than the first.
    fn literal(&mut self, parent: Option<usize>) -> Result<Node<'a>> {
        let at = &self.text[self.pos..=self.pos];
        self.pos += 1;
        while matches!(self.peek(), Some(b'+' | b'-' | b'1'..=b'9')) {
            self.pos += 1;
        }
        if !self.at_line_end() {
            return Err(self.fault("the text after '|' starts on the next line"));
        }
        let start = (self.line_end() + 1).min(self.text.len());
        let mut first_indent = None;
        self.pos = start;
        loop {
            self.line_start = self.pos;
            self.skip_blanks();
            match self.peek() {
                None => break,
                Some(b'\n') => {}
                Some(_) => {
                    let column = self.column();
                    if Some(column) <= parent || column < *first_indent.get_or_insert(column) {
                        break;
                    }
                }
            }
            self.pos = (self.line_end() + 1).min(self.text.len());
        }
        Ok(Node { at, value: Value::Literal(&self.text[start..self.line_start]) })
    }

    fn flow_node(&mut self) -> Result<Node<'a>> {
        match self.next_content() {
            Some(b'[') => {
                self.nested(|reader| reader.flow_items(b']', Self::flow_node).map(Value::List))
            }
            Some(b'{') => {
                self.nested(|reader| reader.flow_items(b'}', Self::flow_entry).map(Value::Map))
            }
            _ => self.scalar_node(true),
        }
    }

    fn flow_entry(&mut self) -> Result<(&'a str, Node<'a>)> {
        Ok((self.key(true)?, self.flow_node()?))
    }

    fn flow_items<T>(
        &mut self,
        close: u8,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let open = &self.text[self.pos..=self.pos];
        let unclosed = || Fault::syntax(open, format!("this '{open}' is never closed"));
        self.pos += 1;
        let mut items = Vec::new();
        while self.next_content().ok_or_else(unclosed)? != close {
            items.push(item(self)?);
            match self.next_content().ok_or_else(unclosed)? {
                b',' => self.pos += 1,
                next if next == close => {}
                _ => return Err(self.fault(&format!("expected ',' or '{}'", char::from(close)))),
            }
        }
        self.pos += 1;
        Ok(items)
    }

    fn scalar_node(&mut self, in_flow: bool) -> Result<Node<'a>> {
        let (at, quote) = self.scalar(in_flow)?;
        let text = match quote {
            Some(b'\'') if at.bytes().any(|byte| byte == b'\'') => {
                Cow::Owned(at.replace("''", "'"))
            }
            Some(b'"') if at.contains('\\') => Cow::Owned(unescape(at)?),
            None if at.is_empty() => return Ok(Node { at, value: Value::Null }),
            _ => Cow::Borrowed(at),
        };
        Ok(Node { at, value: Value::Scalar(text) })
    }

    /// A scalar's text as it stands, and the quote that was around it.
    fn scalar(&mut self, in_flow: bool) -> Result<(&'a str, Option<u8>)> {
        match self.peek() {
            Some(quote @ (b'\'' | b'"')) => Ok((self.quoted(quote)?, Some(quote))),
            _ => Ok((self.plain(in_flow), None)),
        }
    }

    fn plain(&mut self, in_flow: bool) -> &'a str {
        let start = self.pos;
        loop {
            let rest = &self.text.as_bytes()[self.pos..];
            self.pos += rest.iter().take_while(|&&byte| crate::ir::is_name_byte(byte)).count();
            let Some(byte) = self.peek() else { break };
            match byte {
                b'\n' => break,
                b',' | b'[' | b']' | b'{' | b'}' if in_flow => break,
                b':' if self.at_indicator(b':') => break,
                b'#' if self.text[..self.pos].ends_with([' ', '\t']) => break,
                _ => self.pos += 1,
            }
        }
        self.text[start..self.pos].trim_ascii_end()
    }

    fn quoted(&mut self, quote: u8) -> Result<&'a str> {
        let start = self.pos + 1;
        let mut end = start;
        loop {
            match self.text.as_bytes().get(end..).unwrap_or_default() {
                [] | [b'\n', ..] => return Err(self.fault("this quote is not closed on its line")),
                [b'\'', b'\'', ..] if quote == b'\'' => end += 2,
                [b'\\', ..] if quote == b'"' => end += 2,
                [byte, ..] if *byte == quote => break,
                _ => end += 1,
            }
        }
        self.pos = end + 1;
        Ok(&self.text[start..end])
    }
}

fn unescape(text: &str) -> Result<String> {
    let bad = || Fault::syntax(text, "bad escape sequence");
    let mut chars = text.chars();
    let mut plain = String::new();
    while let Some(next) = chars.next() {
        if next != '\\' {
            plain.push(next);
            continue;
        }
        let escape = chars.next().ok_or_else(bad)?;
        let mut code = |digits: usize| {
            let hex: String = chars.by_ref().take(digits).collect();
            u32::from_str_radix(&hex, 16).ok().and_then(char::from_u32).ok_or_else(bad)
        };
        plain.push(match escape {
            'x' => code(2)?,
            'u' => code(4)?,
            'U' => code(8)?,
            '"' | '\\' | '/' | ' ' => escape,
            _ => ESCAPES.iter().find(|it| it.0 == escape).ok_or_else(bad)?.1,
        });
    }
    Ok(plain)
}
