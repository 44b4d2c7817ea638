//! The part of YAML that MIR uses: no anchors, tags or scalars folded over lines.
//!
//! A general library would copy the function bodies, lose their positions, and could not wrap
//! lines where llc does.

mod read;
mod split;
mod write;

use std::borrow::Cow;

pub(crate) use read::{is_literal, name_in, parse};
pub(crate) use split::{documents, with_markers};
pub(crate) use write::{FlowWriter, quoted};

use crate::error::{Fault, Result, offset_in};

#[derive(Debug)]
pub(crate) struct Node<'a> {
    /// Where to point an error.
    pub(crate) at: &'a str,
    pub(crate) value: Value<'a>,
}

#[derive(Debug)]
pub(crate) enum Value<'a> {
    Null,
    Scalar(Cow<'a, str>),
    /// The lines after `|`, still indented.
    Literal(&'a str),
    List(Vec<Node<'a>>),
    Map(Vec<(&'a str, Node<'a>)>),
}

impl<'a> Node<'a> {
    pub(crate) fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Scalar(text) => Ok(text),
            Value::Literal(text) => Ok(text),
            Value::Null => Ok(""),
            _ => Err(Fault::syntax(self.at, "expected a single value")),
        }
    }

    pub(crate) fn literal(&self) -> Result<&'a str> {
        match self.value {
            Value::Literal(text) => Ok(text),
            Value::Null => Ok(""),
            _ => Err(Fault::syntax(self.at, "expected '|' and then indented lines")),
        }
    }

    pub(crate) fn items(&self) -> Result<&[Node<'a>]> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Null => Ok(&[]),
            _ => Err(Fault::syntax(self.at, "expected a list")),
        }
    }

    pub(crate) fn entries(&self) -> Result<&[(&'a str, Node<'a>)]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(Fault::syntax(self.at, "expected 'key: value' pairs")),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node<'a>> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|(found, _)| *found == key).map(|(_, node)| node)
    }

    /// The items of the list under `key`; none if the key is absent.
    pub(crate) fn list(&self, key: &str) -> Result<&[Node<'a>]> {
        self.get(key).map_or(Ok(&[]), Node::items)
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Node<'a>> {
        self.get(key).ok_or_else(|| Fault::syntax(self.at, format!("missing the key '{key}'")))
    }

    pub(crate) fn boolean(&self) -> Result<bool> {
        match self.text()? {
            "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => {
                Ok(true)
            }
            "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off"
            | "OFF" => Ok(false),
            _ => Err(Fault::syntax(self.at, "expected 'true' or 'false'")),
        }
    }

    pub(crate) fn integer<T: TryFrom<i128>>(&self) -> Result<T> {
        let text = self.text()?;
        let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
        let magnitude = match digits.as_bytes() {
            [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
            [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2),
            [b'0', b'o', ..] => u64::from_str_radix(&digits[2..], 8),
            [b'0', _, ..] => u64::from_str_radix(digits, 8),
            _ => digits.parse(),
        };
        let magnitude = magnitude.map_err(|_| Fault::syntax(self.at, "expected a number"))?;
        T::try_from(sign * i128::from(magnitude))
            .map_err(|_| Fault::syntax(self.at, "the number is out of range"))
    }
}

/// The text of the entry that starts with `key`, a slice of `document`: its line and those nested
/// under it or, between braces, up to the comma or the brace that ends it.
pub(crate) fn entry_text<'a>(document: &'a str, key: &str) -> &'a str {
    let (before, rest) = document.split_at(offset_in(document, key));
    let start_of_line = before.rsplit('\n').next().unwrap_or("");
    if before.trim_end().ends_with(['{', ',']) {
        let (mut depth, mut is_quoted) = (0, false);
        let ends = |c: char| {
            is_quoted ^= c == '\'';
            let is_end = !is_quoted && depth == 0 && matches!(c, ',' | '}');
            depth += i32::from(matches!(c, '[' | '{')) - i32::from(matches!(c, ']' | '}'));
            is_end
        };
        return rest.split(ends).next().unwrap_or(rest).trim_end();
    }
    let is_nested = |line: &&str| line.len() - line.trim_start().len() > start_of_line.len();
    let mut lines = rest.split_inclusive('\n');
    let length =
        lines.next().map_or(0, str::len) + lines.take_while(is_nested).map(str::len).sum::<usize>();
    rest[..length].trim_end()
}
