//! Text as HTML.

use askama::filters::{Escaper, Html};
use difftest_system::plain;

pub(super) fn write_text(text: &str, out: &mut String) {
    // Writing to a string cannot fail.
    let _ = if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        Html.write_escaped_str(out, &plain::escaped(&text.replace('\t', " ")))
    } else {
        Html.write_escaped_str(out, text)
    };
}

/// A message, with what it has between backticks set as code.
pub(super) fn prose(text: impl AsRef<str>) -> String {
    let (mut rest, mut out) = (text.as_ref(), String::new());
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        write_text(before, &mut out);
        out += "<code>";
        write_text(code, &mut out);
        out += "</code>";
        rest = after;
    }
    write_text(rest, &mut out);
    out
}
