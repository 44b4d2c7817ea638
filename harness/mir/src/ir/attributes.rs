//! A function's calling convention and attributes.

use super::tokens::Tokens;
use super::{Ir, IrFunction};

#[derive(Debug, Default)]
pub(crate) struct Attributes<'a> {
    /// Such as `amdgpu_kernel`; empty for the conventions that are not AMDGPU's own.
    pub(crate) calling_convention: &'a str,
    /// A keyword such as `optnone` has an empty value.
    pairs: Vec<(&'a str, &'a str)>,
    /// Those of the attribute groups, in which nothing else is a bare word.
    keywords: Vec<&'a str>,
}

impl<'a> Attributes<'a> {
    pub(crate) fn of(function: &IrFunction<'a>, ir: &Ir<'a>) -> Self {
        let convention = Tokens::new(function.prefix)
            .find(|word| word.starts_with("amdgpu_") || *word == "spir_kernel");
        let mut attributes =
            Self { calling_convention: convention.unwrap_or(""), ..Self::default() };
        attributes.add(function.attributes);
        for group in
            Tokens::new(function.attributes).filter_map(|token| ir.attribute_groups.get(token))
        {
            attributes.add(group);
            attributes.add_keywords(group);
        }
        attributes
    }

    fn add(&mut self, text: &'a str) {
        let mut tokens = Tokens::new(text);
        while let Some(key) = tokens.next() {
            let value = if tokens.eat("=") || tokens.eat("(") { tokens.next() } else { None };
            self.pairs.push((key.trim_matches('"'), value.unwrap_or("").trim_matches('"')));
        }
    }

    fn add_keywords(&mut self, group: &'a str) {
        let mut tokens = Tokens::new(group);
        while let Some(token) = tokens.next() {
            match token {
                "(" => drop(tokens.enclosed(b'(', b')')),
                "=" => drop(tokens.next()),
                _ if token.starts_with(|c: char| c.is_ascii_lowercase()) => {
                    self.keywords.push(token)
                }
                _ => {}
            }
        }
    }

    pub(crate) fn keywords(&self) -> impl Iterator<Item = &'a str> {
        self.keywords.iter().copied()
    }

    /// Those that are strings, and the keywords about floats. llc respells some of the others.
    pub(crate) fn for_code_generation(&self) -> Vec<String> {
        let is_listed =
            |key: &str| key.contains('-') || matches!(key, "strictfp" | "denormal_fpenv");
        let pairs = self.pairs.iter().filter(|(key, _)| is_listed(key));
        let pairs =
            pairs.map(|(key, value)| format!("{key}={value}").trim_end_matches('=').to_owned());
        let convention = Some(self.calling_convention).filter(|it| !it.is_empty());
        pairs.chain(convention.map(str::to_owned)).collect()
    }

    pub(crate) fn get(&self, key: &str) -> Option<&'a str> {
        self.pairs.iter().rev().find(|(found, _)| *found == key).map(|(_, value)| *value)
    }

    /// The two numbers of a value such as `"1,256"`.
    pub(crate) fn range(&self, key: &str) -> (Option<u32>, Option<u32>) {
        let mut numbers =
            self.get(key).unwrap_or("").split(',').map(|number| number.trim().parse().ok());
        (numbers.next().flatten(), numbers.next().flatten())
    }
}
