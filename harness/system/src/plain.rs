//! Making other people's text harmless to a terminal, to XML and to the eye.

/// Longer than this, a name or a message is cut.
const MAX_LINE: usize = 400;

/// Control characters, those that reorder the text around them, and those that XML forbids.
pub(crate) fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out each unprintable character, line breaks included.
pub fn escaped(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out
}

/// One line of bounded length.
pub fn line(text: &str) -> String {
    match text.char_indices().nth(MAX_LINE) {
        Some((end, _)) => escaped(&text[..end]) + "…",
        None => escaped(text),
    }
}

/// Several lines, of which the first `max` are kept.
pub fn block(text: &str, max: usize) -> String {
    let mut lines: Vec<_> = text.lines().take(max).map(|it| line(&it.replace('\t', " "))).collect();
    if text.lines().nth(max).is_some() {
        lines.push("…".to_owned());
    }
    lines.join("\n")
}
