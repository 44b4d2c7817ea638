//! Splits LLVM IR into tokens, coarsely: enough to find names, attributes and pointer types.

use std::borrow::Cow;

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let mut ahead = self.clone();
        let found = ahead.next() == Some(token);
        if found {
            *self = ahead;
        }
        found
    }

    /// The text up to the bracket that closes the one just read, which is consumed.
    pub(super) fn enclosed(&mut self, open: u8, close: u8) -> Option<&'a str> {
        let bytes = self.rest.as_bytes();
        let (mut at, mut depth) = (0, 1usize);
        while depth > 0 {
            let stops =
                |byte: &u8| *byte == open || *byte == close || *byte == b'"' || *byte == b';';
            at += bytes[at..].iter().position(stops)? + 1;
            match bytes[at - 1] {
                b'"' => at += memchr::memchr(b'"', &bytes[at..])? + 1,
                b';' => at += memchr::memchr(b'\n', &bytes[at..])?,
                byte if byte == open => depth += 1,
                _ => depth -= 1,
            }
        }
        let inside = &self.rest[..at - 1];
        self.rest = &self.rest[at..];
        Some(inside)
    }

    /// Reads `addrspace(N)` if it comes next.
    pub(super) fn address_space(&mut self) -> Option<u32> {
        if !(self.eat("addrspace") && self.eat("(")) {
            return None;
        }
        self.enclosed(b'(', b')')?.trim().parse().ok()
    }
}

/// A token is a word or a string, with its `%`, `@`, `#` or `!`; or else one character.
impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let mut text = self.rest.trim_ascii_start();
        while text.starts_with(';') {
            text = text.split_once('\n').map_or("", |(_, rest)| rest).trim_ascii_start();
        }
        let bytes = text.as_bytes();
        let sigil = usize::from(matches!(bytes.first()?, b'%' | b'@' | b'#' | b'!'));
        let len = match &bytes[sigil..] {
            [b'"', string @ ..] => {
                memchr::memchr(b'"', string).map_or(bytes.len(), |len| sigil + len + 2)
            }
            word => sigil + word.iter().take_while(|byte| is_name_byte(**byte)).count(),
        };
        let token;
        (token, self.rest) =
            text.split_at(if len == 0 { text.chars().next()?.len_utf8() } else { len });
        Some(token)
    }
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    const TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'$');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// What a name or string of IR stands for: without its quotes, and with `\5C` and `\\` resolved.
pub fn unquoted(token: &str) -> Cow<'_, str> {
    let Some(inside) = token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return Cow::Borrowed(token);
    };
    if inside.contains('\\') {
        Cow::Owned(String::from_utf8_lossy(&unescaped(inside)).into_owned())
    } else {
        Cow::Borrowed(inside)
    }
}

fn unescaped(text: &str) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::new());
    loop {
        let (byte, len) = match rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        rest = &rest[len..];
    }
}

/// Respells a name token, quoted or not, as llc prints it. A bare number is a slot, not a name.
pub(crate) fn respelled(token: &str) -> Cow<'_, str> {
    match token.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inside) => Cow::Owned(spelled(&unescaped(inside))),
        None if is_bare(token.as_bytes()) || token.bytes().all(|byte| byte.is_ascii_digit()) => {
            Cow::Borrowed(token)
        }
        None => Cow::Owned(spelled(token.as_bytes())),
    }
}

fn is_bare(name: &[u8]) -> bool {
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| is_name_byte(byte) && byte != b'$')
}

/// A name as llc prints it: in quotes only if it needs them.
pub(crate) fn spelled(name: &[u8]) -> String {
    let quote = if is_bare(name) { "" } else { "\"" };
    let mut text = String::from(quote);
    for &byte in name {
        match byte {
            b'\\' => text.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => text.push(char::from(byte)),
            _ => text.push_str(&format!("\\{byte:02X}")),
        }
    }
    text + quote
}
