//! The IR's numbered metadata, and how llc spells a reference to it.
//!
//! We print the IR as it came, so a node keeps its number. llc numbers only the nodes that the IR
//! uses, and spells out expressions and unnumbered locations in place.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::split_at_commas;
use super::tokens::Tokens;

#[derive(Debug, Default)]
pub(crate) struct Metadata {
    /// The text after `!N =`.
    nodes: FxHashMap<u32, String>,
    used_by_ir: FxHashSet<u32>,
    /// Equal nodes are one node unless they are `distinct`: the first that the IR uses, by its text.
    by_text: FxHashMap<String, u32>,
}

impl Metadata {
    pub(super) fn scan(ir: &str) -> Self {
        let mut metadata = Self::default();
        // llc strips debug information that does not state the current version.
        let keeps_debug_info = ir.contains("\"Debug Info Version\", i32 3");
        let mut pending = Vec::new();
        let mut tokens = Tokens::new(ir);
        while let Some(token) = tokens.next() {
            match node_number(token) {
                Some(number) if tokens.eat("=") => {
                    drop(metadata.nodes.insert(number, definition(&mut tokens).to_owned()))
                }
                Some(number) => pending.push(number),
                None if keeps_debug_info => {}
                None if token == "!dbg" => drop(tokens.next()),
                None if token == "!llvm.dbg.cu" => drop(tokens.find(|token| *token == "}")),
                None if token.starts_with("#dbg_") || token.starts_with("@llvm.dbg.") => {
                    _ = definition(&mut tokens)
                }
                None => {}
            }
        }
        metadata.mark_used(pending);
        metadata
    }

    fn mark_used(&mut self, mut pending: Vec<u32>) {
        while let Some(number) = pending.pop() {
            let Some(text) = self.nodes.get(&number) else { continue };
            if self.used_by_ir.insert(number) {
                pending.extend(Tokens::new(text).filter_map(node_number));
                if !text.starts_with("distinct") {
                    self.by_text.entry(canonical(text).into_owned()).or_insert(number);
                }
            }
        }
    }

    /// How llc prints `!number`, if the IR defines it.
    pub(crate) fn reference(&self, number: u32) -> Option<String> {
        let text = self.nodes.get(&number)?;
        if text.starts_with("!DIExpression") {
            return Some(canonical(text).into_owned());
        }
        if let Some(same) = self.by_text.get(&*canonical(text)) {
            return Some(format!("!{same}"));
        }
        let node = text.trim_start_matches("distinct").trim_start();
        let in_place = node.starts_with("!DILocation") && !self.used_by_ir.contains(&number);
        Some(if in_place { canonical(node).into_owned() } else { format!("!{number}") })
    }

    /// The number that the IR has for a node spelled out in canonical form.
    pub(crate) fn number_of(&self, text: &str) -> Option<u32> {
        self.by_text.get(text).copied()
    }
}

fn node_number(token: &str) -> Option<u32> {
    token.strip_prefix('!')?.parse().ok()
}

/// Consumes the text through the first pair of brackets.
fn definition<'a>(tokens: &mut Tokens<'a>) -> &'a str {
    let start = tokens.rest();
    match tokens.find(|token| matches!(*token, "(" | "{")) {
        Some("(") => tokens.enclosed(b'(', b')'),
        _ => tokens.enclosed(b'{', b'}'),
    };
    start[..start.len() - tokens.rest().len()].trim()
}

fn canonical(text: &str) -> Cow<'_, str> {
    let inside =
        |kind: &str| text.strip_prefix(kind)?.trim_start().strip_prefix('(')?.strip_suffix(')');
    if let Some(operations) = inside("!DIExpression") {
        Cow::Owned(format!(
            "!DIExpression({})",
            split_at_commas(operations).collect::<Vec<_>>().join(", ")
        ))
    } else if let Some(fields) = inside("!DILocation") {
        let fields = split_at_commas(fields).filter_map(|field| field.split_once(':'));
        Cow::Owned(canonical_location(
            &fields.map(|(key, value)| (key.trim(), value.trim())).collect::<Vec<_>>(),
        ))
    } else {
        Cow::Borrowed(text)
    }
}

/// A `!DILocation` with its fields in llc's order, and without those that have their default.
pub(crate) fn canonical_location(fields: &[(&str, impl AsRef<str>)]) -> String {
    let get = |key: &str| {
        fields.iter().rev().find(|(found, _)| *found == key).map(|(_, value)| value.as_ref())
    };
    let mut text = format!("!DILocation(line: {}", get("line").unwrap_or("0"));
    for key in ["column", "scope", "inlinedAt", "isImplicitCode", "atomGroup", "atomRank"] {
        if let Some(value) = get(key).filter(|value| !matches!(*value, "0" | "false" | "null")) {
            text.extend([", ", key, ": ", value]);
        }
    }
    text + ")"
}
