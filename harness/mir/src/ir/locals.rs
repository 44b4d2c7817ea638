//! The values and blocks of one IR function, which memory operands and block labels refer to.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::IrFunction;
use super::tokens::{Tokens, unquoted};

#[derive(Debug, Default)]
pub(crate) struct Locals<'a> {
    blocks: FxHashSet<Cow<'a, str>>,
    /// Each value, with the text that starts at its definition. An argument has none.
    values: FxHashMap<Cow<'a, str>, &'a str>,
    /// Values that are somewhere written after a pointer type.
    pointers: FxHashMap<Cow<'a, str>, u32>,
}

impl<'a> Locals<'a> {
    /// Those of the function that llc makes up when a file has no IR.
    pub(crate) fn of_stub() -> Self {
        Self { blocks: [Cow::Borrowed("entry")].into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn of(function: &IrFunction<'a>) -> Self {
        let mut locals = Self::default();
        locals.scan_arguments(function.arguments);
        let mut tokens = Tokens::new(function.body.unwrap_or(""));
        let mut previous = "";
        while let Some(token) = tokens.next() {
            match token {
                ":" => _ = locals.blocks.insert(unquoted(previous)),
                "=" if previous.starts_with('%') => {
                    _ = locals.values.insert(unquoted(&previous[1..]), tokens.rest())
                }
                "ptr" => {
                    let space = tokens.address_space().unwrap_or(0);
                    let mut ahead = tokens.clone();
                    // In `load ptr %a`, unlike `to ptr` before `%a = …`, the type is that of `%a`.
                    if let Some(name) = ahead.next().and_then(|next| next.strip_prefix('%'))
                        && !ahead.eat("=")
                        && !ahead.eat("(")
                    {
                        locals.pointers.insert(unquoted(name), space);
                    }
                }
                _ => {}
            }
            previous = token;
        }
        locals
    }

    fn scan_arguments(&mut self, arguments: &'a str) {
        let mut unnamed = 0u32;
        for argument in split_at_commas(arguments) {
            let name = match Tokens::new(argument)
                .skip(1)
                .last()
                .and_then(|last| last.strip_prefix('%'))
            {
                Some(name) => unquoted(name),
                None => Cow::Owned(unnamed.to_string()),
            };
            unnamed += u32::from(name.parse::<u32>().is_ok());
            self.pointers.extend(pointer_space(argument).map(|space| (name.clone(), space)));
            self.values.insert(name, "");
        }
    }

    pub(crate) fn has_block(&self, name: &str) -> bool {
        self.blocks.contains(name)
    }

    pub(crate) fn has_value(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    /// The address space that a pointer points into.
    pub(crate) fn space_of(&self, name: &str) -> Option<u32> {
        self.pointers.get(name).copied().or_else(|| result_space(self.values.get(name)?))
    }
}

/// The address space of the pointer that an instruction yields.
fn result_space(definition: &str) -> Option<u32> {
    let line = definition.trim_ascii_start().lines().next()?;
    let mut tokens = Tokens::new(line);
    match tokens.next()? {
        "alloca" => split_at_commas(line).find_map(|part| Tokens::new(part).address_space()),
        "getelementptr" => pointer_space(split_at_commas(line).nth(1)?),
        "bitcast" | "addrspacecast" | "inttoptr" => pointer_space(line.rsplit_once(" to ")?.1),
        _ => pointer_space(line),
    }
}

/// The address space of the first pointer type in `text`, opaque or in the older `i32*` form.
pub(super) fn pointer_space(text: &str) -> Option<u32> {
    let mut tokens = Tokens::new(text);
    loop {
        if let Some(space) = tokens.address_space() {
            return Some(space);
        }
        match tokens.next()? {
            "ptr" | "*" => return Some(tokens.address_space().unwrap_or(0)),
            _ => {}
        }
    }
}

/// Splits at the commas outside brackets and strings.
pub(super) fn split_at_commas(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut in_string) = (0i64, false);
    let parts = text.split(move |character| {
        match character {
            '"' => in_string = !in_string,
            '(' | '[' | '{' | '<' if !in_string => depth += 1,
            ')' | ']' | '}' | '>' if !in_string => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !in_string
    });
    parts.map(str::trim).filter(|part| !part.is_empty())
}
