//! Prints a record in llc's layout.

use difftest_amdgpu::Release;

use super::{Style, write_number};
use crate::document::{Absent, Field, Kind, Record, Value};
use crate::yaml::{FlowWriter, quoted};

/// Values start this many columns after their key does, if the key is short enough.
const VALUE_COLUMN: usize = 17;

pub(crate) struct Writer<'a> {
    pub(crate) out: &'a mut String,
    pub(crate) style: Style,
    pub(crate) release: Release,
}

impl Writer<'_> {
    /// Prints a function's document. `modelled` prints the keys that the record does not hold.
    pub(crate) fn document(&mut self, record: &Record, mut modelled: impl FnMut(&mut Self, &str)) {
        for (place, (field, value)) in record.fields().enumerate() {
            self.unknown_entries(record, place, 0);
            if matches!(field.kind, Kind::Modelled) {
                modelled(self, field.key);
            } else {
                self.entry(field, value, 0);
            }
        }
    }

    fn unknown_entries(&mut self, record: &Record, place: usize, indent: usize) {
        for text in record.unknown_at(place) {
            self.start_line(indent);
            self.out.extend([text, "\n"]);
        }
    }

    /// Prints `key:` and the blanks before a value on the same line.
    pub(crate) fn padded_key(&mut self, key: &str) {
        self.out.push_str(key);
        let width =
            if self.style == Style::Minimal { 0 } else { VALUE_COLUMN.saturating_sub(key.len()) };
        self.out.push_str(&":                "[..width.max(2)]);
    }

    /// Indents, unless a dash already has.
    fn start_line(&mut self, indent: usize) {
        if self.out.ends_with('\n') {
            self.out.extend(std::iter::repeat_n(' ', indent));
        }
    }

    fn shown<'v>(&self, field: &'v Field, value: Option<&'v Value>) -> Option<&'v Value> {
        value
            .or(field.default().filter(|_| self.style != Style::Minimal))
            .filter(|value| !matches!(value, Value::Hidden) && field.is_in(self.release))
    }

    fn entry(&mut self, field: &Field, value: Option<&Value>, indent: usize) {
        if let (None, Kind::Block(schema), Absent::AllDefaults, Style::Full | Style::Readable) =
            (value, &field.kind, &field.absent, self.style)
        {
            return self.entry(field, Some(&Value::Record(Record::new(schema))), indent);
        }
        let Some(value) = self.shown(field, value) else { return };
        self.start_line(indent);
        match (&field.kind, value) {
            (Kind::Block(_), _) => {
                self.out.extend([field.key, ":\n"]);
                self.lines(&field.kind, value, indent + 2);
            }
            (Kind::List(kind), Value::List(items)) if !items.is_empty() => {
                self.out.extend([field.key, ":\n"]);
                for item in items {
                    self.start_line(indent + 2);
                    self.out.push_str("- ");
                    self.lines(kind, item, indent + 4);
                }
            }
            _ => {
                self.padded_key(field.key);
                self.lines(&field.kind, value, indent);
            }
        }
    }

    fn lines(&mut self, kind: &Kind, value: &Value, indent: usize) {
        if let (Kind::Block(_), Value::Record(record)) = (kind, value) {
            self.unknown_entries(record, 0, indent);
            for (place, (field, value)) in record.fields().enumerate() {
                self.entry(field, value, indent);
                self.unknown_entries(record, place + 1, indent);
            }
        } else {
            self.inline(kind, value);
            self.out.push('\n');
        }
    }

    fn inline(&mut self, kind: &Kind, value: &Value) {
        match (kind, value) {
            (_, Value::Bool(flag)) => self.out.push_str(if *flag { "true" } else { "false" }),
            (_, Value::Number(number)) => write_number(self.out, *number),
            (_, Value::Text(text)) => self.out.push_str(&quoted(text)),
            (Kind::FlowList(kind), Value::List(items)) => {
                let mut flow = FlowWriter::open(self.out, "[");
                for item in items {
                    flow.item(self.out);
                    self.inline(kind, item);
                }
                flow.close(self.out, "]");
            }
            (_, Value::List(_) | Value::Hidden) => self.out.push_str("[]"),
            (_, Value::Record(record)) => {
                let mut flow = FlowWriter::open(self.out, "{");
                for (field, value) in record.fields() {
                    let Some(value) = self.shown(field, value) else { continue };
                    flow.item(self.out);
                    self.out.extend([field.key, ": "]);
                    self.inline(&field.kind, value);
                }
                for entry in &record.unknown {
                    flow.item(self.out);
                    self.out.push_str(&entry.text);
                }
                flow.close(self.out, "}");
            }
        }
    }
}
