//! Quotes scalars and wraps `{ … }` and `[ … ]` where llc does.

use std::borrow::Cow;

/// llc starts a new line before an item once the line is longer than this.
const WRAP_COLUMN: usize = 70;

/// The letter after a backslash, and the character that it stands for.
#[rustfmt::skip]
pub(super) const ESCAPES: [(char, char); 13] = [
    ('0', '\0'), ('a', '\x07'), ('b', '\x08'), ('t', '\t'), ('n', '\n'), ('v', '\x0b'), ('f', '\x0c'),
    ('r', '\r'), ('e', '\x1b'), ('N', '\u{85}'), ('_', '\u{a0}'), ('L', '\u{2028}'), ('P', '\u{2029}'),
];

pub(crate) fn quoted(text: &str) -> Cow<'_, str> {
    if text.bytes().any(|byte| !byte.is_ascii() || (byte.is_ascii_control() && byte != b'\t')) {
        Cow::Owned(format!("\"{}\"", text.chars().map(escaped).collect::<String>()))
    } else if is_plain(text) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(format!("'{}'", text.replace('\'', "''")))
    }
}

fn escaped(character: char) -> String {
    match ESCAPES.iter().find(|it| it.1 == character) {
        Some((letter, _)) => format!("\\{letter}"),
        None if matches!(character, '"' | '\\') => format!("\\{character}"),
        None if character.is_control() && character != '\x7f' => {
            format!("\\x{:02X}", u32::from(character))
        }
        None => character.to_string(),
    }
}

fn is_plain(text: &str) -> bool {
    const KEYWORDS: [&str; 9] =
        ["null", "Null", "NULL", "true", "True", "TRUE", "false", "False", "FALSE"];
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || "_^.".contains(first))
        && !text.ends_with([' ', '\t'])
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-^., \t".contains(&byte))
        && !KEYWORDS.contains(&text)
        && !is_number(text)
}

fn is_number(text: &str) -> bool {
    let in_radix = |prefix, radix| {
        text.strip_prefix(prefix).is_some_and(|digits| u128::from_str_radix(digits, radix).is_ok())
    };
    text.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && (text.parse::<f64>().is_ok()
            || in_radix("0x", 16)
            || in_radix("0o", 8)
            || [".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"].contains(&text))
}

/// Writes the items of one `{ … }` or `[ … ]`.
pub(crate) struct FlowWriter {
    start_column: usize,
    /// Where the line starts, unless it has been wrapped since.
    line_start: usize,
    is_empty: bool,
}

impl FlowWriter {
    pub(crate) fn open(out: &mut String, bracket: &str) -> Self {
        let start_column = column(out);
        let line_start = out.len() - start_column;
        out.push_str(bracket);
        out.push(' ');
        Self { start_column, line_start, is_empty: true }
    }

    /// To be called before each item.
    pub(crate) fn item(&mut self, out: &mut String) {
        if !std::mem::take(&mut self.is_empty) {
            out.push_str(", ");
        }
        if out.len() - self.line_start > WRAP_COLUMN && column(out) > WRAP_COLUMN {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', self.start_column + 2));
        }
    }

    pub(crate) fn close(self, out: &mut String, bracket: &str) {
        out.push(' ');
        out.push_str(bracket);
    }
}

fn column(out: &str) -> usize {
    memchr::memrchr(b'\n', out.as_bytes()).map_or(out.len(), |at| out.len() - at - 1)
}
