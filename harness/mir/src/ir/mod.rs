//! What machine functions need to know of the IR embedded in their file.
//!
//! This is a scan, not a parser: it finds names, attributes, pointer types and metadata, and does
//! not judge the IR.

mod attributes;
mod locals;
mod metadata;
mod pointer_constant;
mod tokens;

use std::borrow::Cow;
use std::sync::OnceLock;

pub(crate) use attributes::Attributes;
pub(crate) use locals::Locals;
pub(crate) use metadata::{Metadata, canonical_location};
pub(crate) use pointer_constant::pointer_constant;
use rustc_hash::FxHashMap;
use tokens::Tokens;
pub use tokens::unquoted;
pub(crate) use tokens::{is_name_byte, respelled, spelled};

use crate::error::{Fault, Result};

#[derive(Debug, Default)]
pub(crate) struct Ir<'a> {
    pub(crate) text: &'a str,
    pub(crate) triple: Option<&'a str>,
    /// In the order of the text.
    pub(crate) functions: Vec<IrFunction<'a>>,
    globals: FxHashMap<Cow<'a, str>, Global>,
    attribute_groups: FxHashMap<&'a str, &'a str>,
    metadata: OnceLock<Metadata>,
}

#[derive(Clone, Copy, Debug)]
enum Global {
    Variable { address_space: u32 },
    Function { index: usize },
}

#[derive(Debug)]
pub(crate) struct IrFunction<'a> {
    pub(crate) name: Cow<'a, str>,
    /// Between `define` and the name: linkage, calling convention, return type.
    prefix: &'a str,
    arguments: &'a str,
    /// Between the arguments and the body.
    attributes: &'a str,
    body: Option<&'a str>,
}

impl IrFunction<'_> {
    /// Whether llc makes a machine function for it.
    pub(crate) fn is_compiled(&self) -> bool {
        self.body.is_some() && !Tokens::new(self.prefix).any(|word| word == "available_externally")
    }
}

impl<'a> Ir<'a> {
    pub(crate) fn scan(text: &'a str) -> Result<Self> {
        let mut ir = Self { text, ..Self::default() };
        let mut tokens = Tokens::new(text);
        while let Some(token) = tokens.next() {
            let scanned = match token {
                "define" | "declare" => ir.scan_function(&mut tokens, token == "define"),
                "attributes" => ir.scan_attribute_group(&mut tokens),
                "target" if tokens.eat("triple") => {
                    tokens.nth(1).map(|triple| ir.triple = Some(triple.trim_matches('"')))
                }
                "[" => tokens.enclosed(b'[', b']').map(drop),
                "(" => tokens.enclosed(b'(', b')').map(drop),
                _ if token.starts_with('@') && tokens.eat("=") => {
                    ir.scan_variable(&token[1..], &mut tokens)
                }
                _ => Some(()),
            };
            scanned.ok_or_else(|| {
                Fault::syntax(token, "the embedded IR ends in the middle of this")
            })?;
        }
        Ok(ir)
    }

    fn scan_function(&mut self, tokens: &mut Tokens<'a>, has_body: bool) -> Option<()> {
        let prefix = text_before(tokens, |token| token.starts_with('@'))?;
        let name = unquoted(&tokens.next()?[1..]);
        tokens.eat("(").then_some(())?;
        let arguments = tokens.enclosed(b'(', b')')?;
        let (mut attributes, mut body) = ("", None);
        if has_body {
            attributes = text_before(tokens, |token| token == "{")?;
            tokens.next();
            body = Some(tokens.enclosed(b'{', b'}')?);
        }
        self.globals.insert(name.clone(), Global::Function { index: self.functions.len() });
        self.functions.push(IrFunction { name, prefix, arguments, attributes, body });
        Some(())
    }

    fn scan_attribute_group(&mut self, tokens: &mut Tokens<'a>) -> Option<()> {
        let id = tokens.next()?;
        (tokens.eat("=") && tokens.eat("{")).then_some(())?;
        self.attribute_groups.insert(id, tokens.enclosed(b'{', b'}')?);
        Some(())
    }

    fn scan_variable(&mut self, name: &'a str, tokens: &mut Tokens<'a>) -> Option<()> {
        let address_space = loop {
            if let Some(space) = tokens.address_space() {
                break space;
            }
            if matches!(tokens.next()?, "global" | "constant" | "alias" | "ifunc") {
                break 0;
            }
        };
        self.globals.insert(unquoted(name), Global::Variable { address_space });
        Some(())
    }

    pub(crate) fn function_index(&self, name: &str) -> Option<usize> {
        match self.globals.get(name)? {
            Global::Function { index } => Some(*index),
            Global::Variable { .. } => None,
        }
    }

    /// The address space of a global, if there is one of this name.
    pub(crate) fn global_space(&self, name: &str) -> Option<u32> {
        match self.globals.get(name)? {
            Global::Variable { address_space } => Some(*address_space),
            Global::Function { .. } => Some(0),
        }
    }

    pub(crate) fn metadata(&self) -> &Metadata {
        self.metadata.get_or_init(|| Metadata::scan(self.text))
    }
}

/// Consumes and returns the text up to the first token that `stops`.
fn text_before<'a>(tokens: &mut Tokens<'a>, stops: impl Fn(&str) -> bool) -> Option<&'a str> {
    let start = tokens.rest();
    let mut ahead = tokens.clone();
    while !stops(ahead.next()?) {
        *tokens = ahead.clone();
    }
    Some(&start[..start.len() - tokens.rest().len()])
}
