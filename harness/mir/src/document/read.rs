//! Checks a YAML tree against a schema and keeps its values.

use difftest_amdgpu::Release;

use super::record::{Absent, Kind, Record, Schema, UnknownEntry, Value};
use crate::error::{Fault, Result};
use crate::yaml::{self, Node};

/// The nodes whose text names something, for the caller to look up.
pub(crate) trait Names {
    fn register(&self, node: &Node<'_>) -> Result<String>;
    fn reference(&self, node: &Node<'_>) -> Result<String>;
    fn release(&self) -> Release;
    /// Refuses a name that the release lacks, or takes note of it.
    fn unknown(&self, what: &str, name: &str) -> Result<()>;
    /// Whether the keys that only other releases have are read.
    fn is_lenient(&self) -> bool;
    /// The text of the entry that starts with this key.
    fn entry_text(&self, key: &str) -> &str;
}

pub(crate) fn read_record(node: &Node<'_>, schema: Schema, names: &impl Names) -> Result<Record> {
    let mut record = Record::new(schema);
    let mut seen = 0u64;
    let mut expected = 0;
    for (key, entry) in node.entries()? {
        // Keys mostly come in the schema's order.
        let found = (expected..schema.len()).chain(0..expected).find(|&at| schema[at].key == *key);
        let Some(index) = found.filter(|&at| schema[at].is_in(names.release())) else {
            if found.is_none() || !names.is_lenient() {
                names.unknown("key", key)?;
                let text = names.entry_text(key).to_owned();
                record.unknown.push(UnknownEntry { place: expected, text });
            }
            continue;
        };
        if seen & 1 << index != 0 {
            return Err(Fault::syntax(key, format!("the key '{key}' is given twice")));
        }
        seen |= 1 << index;
        expected = index + 1;
        let field = &schema[index];
        let is_empty = |value: &Value| matches!(value, Value::List(items) if items.is_empty());
        let omit_if_empty =
            matches!((&field.kind, &field.absent), (Kind::List(_), Absent::NotPrinted));
        *record.slot(index) = read_value(entry, &field.kind, names)?
            .filter(|value| !(omit_if_empty && is_empty(value)));
    }
    for field in schema.iter().filter(|field| matches!(field.absent, Absent::Refused)) {
        node.require(field.key)?;
    }
    Ok(record)
}

fn read_value(node: &Node<'_>, kind: &Kind, names: &impl Names) -> Result<Option<Value>> {
    Ok(Some(match kind {
        Kind::Modelled | Kind::Ignored => return Ok(None),
        Kind::Bool => Value::Bool(node.boolean()?),
        Kind::Unsigned => Value::number(node.integer::<u64>()?),
        Kind::Signed => Value::number(node.integer::<i64>()?),
        Kind::Alignment => match node.integer::<u64>()? {
            0 => return Ok(None),
            alignment if alignment.is_power_of_two() => Value::number(alignment),
            _ => return Err(Fault::syntax(node.at, "an alignment is a power of two")),
        },
        Kind::Text => Value::text(node.text()?),
        Kind::Choice(choices) => {
            let text = node.text()?;
            let unknown =
                || Fault::syntax(node.at, format!("expected one of: {}", choices.join(", ")));
            Value::fixed(choices.iter().find(|choice| **choice == text).ok_or_else(unknown)?)
        }
        Kind::Register | Kind::Reference if node.text()?.is_empty() => return Ok(None),
        Kind::Register => Value::text(names.register(node)?),
        Kind::Reference => Value::text(names.reference(node)?),
        Kind::Block(schema) | Kind::Flow(schema) => {
            Value::Record(read_record(node, schema, names)?)
        }
        // Before LLVM 22 a save point was one block or `''`, where there is now a list.
        Kind::List(Kind::Block(schema))
            if schema[0].key == "point" && matches!(node.value, yaml::Value::Scalar(_)) =>
        {
            let Some(block) = read_value(node, &Kind::Reference, names)? else { return Ok(None) };
            let mut point = Record::new(schema);
            point.set("point", block);
            Value::List(vec![Value::Record(point)])
        }
        Kind::List(item) | Kind::FlowList(item) => {
            let items =
                node.items()?.iter().filter_map(|node| read_value(node, item, names).transpose());
            Value::List(items.collect::<Result<_>>()?)
        }
    }))
}
