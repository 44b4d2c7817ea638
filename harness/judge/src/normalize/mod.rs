//! Takes the spelling out of a printed function, so that equal code is equal text.
//!
//! It works on text and never goes through our parser: it must serve any llc, and must not hide a
//! parser's fault. No rule hides an opcode, an operand, a register class or a flag.

mod copy_order;
mod fields;
mod numbers;
mod respell;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use difftest_results::{Text, fields_and_body};
use serde::Deserialize;

use self::numbers::Numbering;

/// Which rules are on. docs/configuration.md describes each.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Normalizer {
    layout: bool,
    default_fields: bool,
    release_fields: bool,
    derived_fields: bool,
    register_table: bool,
    virtual_registers: bool,
    metadata_numbers: bool,
    inline_asm_classes: bool,
    agpr_copy_order: bool,
}

impl Normalizer {
    /// Normalizes one function's YAML document.
    pub(crate) fn normalize(&self, document: &str) -> String {
        let (fields, body) = fields_and_body(document);
        let mut lines: Vec<&str> = body.lines().filter(|line| !self.is_layout(line)).collect();
        if self.agpr_copy_order {
            copy_order::sort(&mut lines);
        }
        // The body goes first, so that numbers follow the code whatever the fields list.
        let mut numbering = Numbering::new(self);
        let mut code = String::with_capacity(body.len());
        for line in lines {
            numbering.rewrite(&self.without_padding(line), &mut code);
            code.push('\n');
        }
        let mut text = fields::normalize(self, fields, &mut numbering);
        text.push_str("body: |\n");
        text.push_str(&code);
        text
    }

    pub fn text(&self, raw: String) -> Text {
        Text { normalized: self.normalize(&raw), raw }
    }

    fn without_padding<'a>(&self, line: &'a str) -> Cow<'a, str> {
        // Before release 22, this had two spaces in front on some instructions.
        const PADDED: &str = ",  debug-";
        match line.trim_end() {
            _ if !self.layout => line.into(),
            line if line.contains(PADDED) => line.replace(PADDED, ", debug-").into(),
            line => line.into(),
        }
    }

    fn is_layout(&self, line: &str) -> bool {
        let content = line.trim_start();
        self.layout
            && (content.is_empty()
                || content.starts_with(['#', ';'])
                || matches!(line.split(char::is_whitespace).next(), Some("---" | "...")))
    }
}
