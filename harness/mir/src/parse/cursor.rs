//! The lexer of function bodies: a cursor that the parser asks for the token it expects.
//!
//! Between calls the cursor rests on the first byte of a token or on the end of a line. Blanks and
//! comments are behind it.

use crate::error::{Fault, Result};
use crate::ir::is_name_byte;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pos: usize,
    /// Where the last token ended.
    token_end: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, pos: 0, token_end: 0 };
        cursor.advance(0);
        cursor
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.pos..]
    }

    pub(super) fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.pos..]
    }

    /// The next byte. The end of the text looks like the end of a line.
    pub(super) fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.pos).copied().unwrap_or(b'\n')
    }

    pub(super) fn at_end(&self) -> bool {
        self.pos == self.text.len()
    }

    pub(super) fn at_line_end(&self) -> bool {
        self.peek() == b'\n'
    }

    /// The text that has been read since the cursor was `earlier`.
    pub(super) fn since(&self, earlier: Self) -> &'a str {
        &self.text[earlier.pos..self.token_end.max(earlier.pos)]
    }

    /// Steps over a token of `len` bytes.
    #[inline]
    pub(super) fn advance(&mut self, len: usize) {
        self.pos += len;
        self.token_end = self.pos;
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\r' => self.pos += 1,
                b';' | b'/' => return self.skip_comments(),
                _ => return,
            }
        }
    }

    #[cold]
    fn skip_comments(&mut self) {
        loop {
            self.pos += match self.bytes() {
                [b' ' | b'\t' | b'\r', ..] => 1,
                rest @ [b';', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', rest @ ..] => {
                    let mut pairs = rest.windows(2).take_while(|pair| pair[0] != b'\n');
                    let Some(len) = pairs.position(|pair| pair == b"*/") else { return };
                    len + "/**/".len()
                }
                _ => return,
            };
        }
    }

    #[inline]
    pub(super) fn take(&mut self, len: usize) -> &'a str {
        let token = &self.text[self.pos..self.pos + len];
        self.advance(len);
        token
    }

    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.bytes().first() == Some(&byte);
        if found {
            self.advance(1);
        }
        found
    }

    pub(super) fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("'{}'", char::from(byte)))) }
    }

    /// Steps over the start of a token, such as `%bb.`, if it is there.
    #[inline]
    pub(super) fn eat_prefix(&mut self, prefix: &str) -> bool {
        let found = self.bytes().starts_with(prefix.as_bytes());
        if found {
            self.pos += prefix.len();
        }
        found
    }

    #[inline]
    fn len_while(&self, accept: impl Fn(u8) -> bool) -> usize {
        self.bytes().iter().position(|&byte| !accept(byte)).unwrap_or(self.bytes().len())
    }

    /// The next keyword or identifier; empty if something else comes next.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a str {
        &self.text[self.pos..self.pos + self.len_while(is_name_byte)]
    }

    #[inline]
    pub(super) fn word(&mut self) -> &'a str {
        self.take(self.len_while(is_name_byte))
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self
            .bytes()
            .strip_prefix(word.as_bytes())
            .is_some_and(|rest| !rest.first().is_some_and(|&next| is_name_byte(next)));
        if found {
            self.advance(word.len());
        }
        found
    }

    /// A word that starts with a letter or `_`.
    #[inline]
    pub(super) fn identifier(&mut self, what: &str) -> Result<&'a str> {
        if self.peek().is_ascii_alphabetic() || self.peek() == b'_' {
            Ok(self.word())
        } else {
            Err(self.expected(what))
        }
    }

    /// The number and the name, which may be empty, of a token such as `%bb.1.loop`.
    pub(super) fn numbered(&mut self, prefix: &str) -> Result<(u32, &'a str)> {
        let start = *self;
        let word = if self.eat_prefix(prefix) { self.word() } else { "" };
        let (number, name) = word.split_once('.').unwrap_or((word, ""));
        Ok((number.parse().map_err(|_| start.expected(&format!("'{prefix}' and a number")))?, name))
    }

    /// A register's name ends at a dot, where its subregister index begins.
    #[inline]
    pub(super) fn register_name(&mut self) -> &'a str {
        self.take(self.len_while(|byte| is_name_byte(byte) && byte != b'.'))
    }

    /// Text between two `quote`s, with them.
    pub(super) fn quoted(&mut self, quote: u8) -> Result<&'a str> {
        let Some(inside) = self.bytes().strip_prefix(&[quote]) else {
            return Err(self.expected("a string"));
        };
        match memchr::memchr2(quote, b'\n', inside) {
            Some(len) if inside[len] == quote => Ok(self.take(len + 2)),
            _ => Err(Fault::syntax(self.rest(), "this quote is not closed on its line")),
        }
    }

    /// A word, or a string with its quotes.
    pub(super) fn name(&mut self) -> Result<&'a str> {
        match self.peek() {
            b'"' => self.quoted(b'"'),
            byte if is_name_byte(byte) => Ok(self.word()),
            _ => Err(self.expected("a name")),
        }
    }

    /// The characters of a floating-point or wide integer literal.
    pub(super) fn literal(&mut self) -> &'a str {
        self.take(self.len_while(|byte| is_name_byte(byte) || byte == b'+'))
    }

    /// A decimal integer, which may be negative.
    #[inline]
    pub(super) fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = *self;
        let sign = if self.eat_prefix("-") { -1 } else { 1 };
        let digits = &self.bytes()[..self.len_while(|byte| byte.is_ascii_digit())];
        if digits.is_empty() {
            return Err(start.expected("a number"));
        }
        let magnitude = digits
            .iter()
            .try_fold(0u64, |sum, digit| sum.checked_mul(10)?.checked_add(u64::from(digit - b'0')));
        self.advance(digits.len());
        let value = magnitude.and_then(|magnitude| T::try_from(sign * i128::from(magnitude)).ok());
        value.ok_or_else(|| Fault::syntax(self.since(start), "the number is out of range"))
    }

    /// A decimal or hexadecimal integer.
    pub(super) fn unsigned<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = *self;
        if !(self.eat_prefix("0x") || self.eat_prefix("0X")) {
            return self.integer();
        }
        let digits = self.take(self.len_while(|byte| byte.is_ascii_hexdigit()));
        let value = u64::from_str_radix(digits, 16)
            .ok()
            .and_then(|value| T::try_from(i128::from(value)).ok());
        value.ok_or_else(|| Fault::syntax(self.since(start), "the number is out of range"))
    }

    pub(super) fn alignment(&mut self) -> Result<u64> {
        let start = *self;
        let alignment: u64 = self.integer()?;
        if alignment.is_power_of_two() {
            Ok(alignment)
        } else {
            Err(Fault::syntax(self.since(start), "an alignment is a power of two"))
        }
    }

    /// ` + 4` or ` - 4` after a symbol; 0 if there is none.
    pub(super) fn offset(&mut self) -> Result<i64> {
        let start = *self;
        let offset: i128 = match self.bytes() {
            [b'+', ..] | [b'-', b' ' | b'\t', ..] => {
                let sign = if self.take(1) == "+" { 1 } else { -1 };
                sign * self.integer::<i128>()?
            }
            _ => 0,
        };
        offset
            .try_into()
            .map_err(|_| Fault::syntax(self.since(start), "the offset is out of range"))
    }

    /// One or more items with commas between them.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(b',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn in_parentheses<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.expect(b'(')?;
        let value = inside(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// An error that underlines the next token.
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Fault {
        let rest = self.rest();
        let first = rest.chars().next().map_or(0, char::len_utf8);
        let len = first + rest[first..].bytes().take_while(|&byte| is_name_byte(byte)).count();
        Fault::syntax(&rest[..len], format!("expected {what}"))
    }
}
