//! The rules about the YAML fields above a function's body.

use std::borrow::Cow;

use difftest_mir::Documents;
use difftest_results::fields::{EMPTY_VALUES, Field, SECTIONS_OF_FIELDS, field, indent};

use super::Normalizer;
use super::numbers::Numbering;

/// Entries of a `{ … }` list item that say nothing.
const DEFAULT_ENTRIES: [&str; 6] = [
    "type: default",
    "offset: 0",
    "stack-id: default",
    "isImmutable: false",
    "isAliased: false",
    "callee-saved-restored: true",
];

pub(super) fn normalize(rules: &Normalizer, fields: &str, numbering: &mut Numbering) -> String {
    let lines: Vec<&str> = fields.lines().filter(|line| !rules.is_layout(line)).collect();
    let mut writer = Writer { rules, numbering, out: String::new(), registers: &[] };
    writer.section(&lines);
    // Last, since any other field may be the first to mention a register.
    writer.register_table();
    writer.out
}

struct Writer<'a, 'rules> {
    rules: &'a Normalizer,
    numbering: &'a mut Numbering<'rules>,
    out: String,
    registers: &'a [&'a str],
}

impl<'a> Writer<'a, '_> {
    fn section(&mut self, mut lines: &'a [&'a str]) {
        while let [line, rest @ ..] = lines {
            let depth = indent(line).len();
            let nested = rest.iter().take_while(|it| indent(it).len() > depth).count();
            self.field(line, &rest[..nested]);
            lines = &rest[nested..];
        }
    }

    fn field(&mut self, line: &str, nested: &'a [&'a str]) {
        let Some((key, value)) = line.split_once(':') else {
            return [line].iter().chain(nested).for_each(|line| self.line(line));
        };
        let (key, value) = (key.trim_start(), value.trim());
        let is_default = |default| self.rules.default_fields && value == default;
        let hidden = match field(key) {
            Field::Stable(default) => is_default(default),
            Field::Derived => self.rules.derived_fields,
            Field::ReleaseSpecific => {
                self.rules.release_fields || EMPTY_VALUES.into_iter().any(is_default)
            }
        };
        if hidden {
            return;
        }
        if key == "registers" && !nested.is_empty() {
            self.registers = nested;
            return;
        }
        let start = self.out.len();
        match (self.rules.layout, key) {
            // `%0` in a function's name is no register.
            (true, "name") => self.out.push_str(&format!("name: {}\n", name(line, value))),
            (true, _) => self.line(format!("{}{key}: {value}", indent(line)).trim_end()),
            (false, _) => self.line(line),
        }
        let after_key = self.out.len();
        if SECTIONS_OF_FIELDS.contains(&key) {
            self.section(nested);
        } else {
            self.items(nested).iter().for_each(|item| self.line(&self.without_defaults(item)));
        }
        if self.rules.default_fields && value.is_empty() && self.out.len() == after_key {
            self.out.truncate(start);
        }
    }

    /// The lines of a list, with each item that llc wrapped on one line again.
    fn items(&self, lines: &[&'a str]) -> Vec<Cow<'a, str>> {
        let mut items: Vec<Cow<str>> = Vec::new();
        for &line in lines {
            match items.last_mut() {
                Some(item) if self.rules.layout && item.trim_end().ends_with(',') => {
                    *item = format!("{} {}", item.trim_end(), line.trim()).into();
                }
                _ => items.push(line.into()),
            }
        }
        items
    }

    fn without_defaults(&self, item: &str) -> String {
        let Some(entries) = item.strip_suffix(" }").filter(|_| self.rules.default_fields) else {
            return item.to_owned();
        };
        let says_nothing = |entry: &str| {
            entry.ends_with(": ''") || entry.ends_with(": [  ]") || DEFAULT_ENTRIES.contains(&entry)
        };
        let kept: Vec<&str> = entries.split(", ").filter(|entry| !says_nothing(entry)).collect();
        kept.join(", ") + " }"
    }

    fn register_table(&mut self) {
        let mut rows = Vec::new();
        for item in self.items(self.registers) {
            let Some((id, rest)) = split_register(&item) else {
                rows.push((usize::MAX, item.into_owned()));
                continue;
            };
            if !self.rules.register_table || !self.body_says_all(id, rest) {
                let number = self.numbering.number_of(id);
                rows.push((number, format!("  - {{ id: {number}, {rest}")));
            }
        }
        rows.sort();
        if !rows.is_empty() {
            self.out.push_str("registers:\n");
        }
        for (_, row) in rows {
            self.line(&self.without_defaults(&row));
        }
    }

    /// Whether the table's row for a register is about an unused one, or repeats the body.
    fn body_says_all(&self, id: usize, row: &str) -> bool {
        let Some((_, class)) = self.numbering.mention_of(id) else { return true };
        let rest = class.and_then(|class| row.strip_prefix("class: ")?.strip_prefix(class));
        matches!(
            rest,
            Some(" }" | ", preferred-register: '' }" | ", preferred-register: '', flags: [  ] }")
        )
    }

    fn line(&mut self, line: &str) {
        self.numbering.rewrite(line, &mut self.out);
        self.out.push('\n');
    }
}

/// Which characters llc escapes depends on its release's Unicode tables, so they get one spelling.
fn name<'a>(line: &str, value: &'a str) -> Cow<'a, str> {
    let escaped = value.starts_with('"').then(|| Documents::split(line).functions.pop()).flatten();
    match escaped {
        Some(function) if !function.name.is_empty() => format!("{:?}", function.name).into(),
        _ => value.into(),
    }
}

fn split_register(item: &str) -> Option<(usize, &str)> {
    let (id, rest) = item.trim_start().strip_prefix("- { id: ")?.split_once(", ")?;
    Some((id.parse().ok()?, rest))
}
