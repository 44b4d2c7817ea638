//! What a schema is, and the values kept under its keys.

use std::borrow::Cow;

use difftest_amdgpu::{Change, Release};

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) key: &'static str,
    pub(crate) kind: Kind,
    pub(crate) absent: Absent,
    /// The change that brought the key, with true, or that dropped it.
    pub(super) changed_by: Option<(Change, bool)>,
}

impl Field {
    pub(super) const fn since(mut self, change: Change) -> Self {
        self.changed_by = Some((change, true));
        self
    }

    pub(super) const fn until(mut self, change: Change) -> Self {
        self.changed_by = Some((change, false));
        self
    }

    pub(crate) fn is_in(&self, release: Release) -> bool {
        self.changed_by.is_none_or(|(change, brought_it)| release.has(change) == brought_it)
    }
}

pub(crate) type Schema = &'static [Field];

#[derive(Debug)]
pub(crate) enum Kind {
    Bool,
    Unsigned,
    Signed,
    Alignment,
    Text,
    Choice(&'static [&'static str]),
    /// The name of a physical register, or nothing.
    Register,
    /// A reference to a block, a stack object or metadata, which may be renumbered; or nothing.
    Reference,
    /// A key on each line.
    Block(Schema),
    /// `{ key: value, … }`
    Flow(Schema),
    /// A dash on each line.
    List(&'static Kind),
    /// `[ value, … ]`
    FlowList(&'static Kind),
    /// Kept in the model, and so read and printed by code of its own.
    Modelled,
    /// Read and forgotten: only releases before the tables have the key.
    Ignored,
}

/// What it means when a key is left out.
#[derive(Debug)]
pub(crate) enum Absent {
    Refused,
    NotPrinted,
    Means(Value),
    /// A block whose every key is left out.
    AllDefaults,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Bool(bool),
    Number(i128),
    Text(Cow<'static, str>),
    List(Vec<Value>),
    Record(Record),
    /// Keeps a key out of the output although it has a default.
    Hidden,
}

impl Value {
    pub(crate) const fn fixed(text: &'static str) -> Self {
        Self::Text(Cow::Borrowed(text))
    }

    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Text(Cow::Owned(text.into()))
    }

    pub(crate) fn number(number: impl Into<i128>) -> Self {
        Self::Number(number.into())
    }
}

/// The keys are literals of this crate, so naming one that the schema lacks panics.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    schema: Schema,
    values: Vec<Option<Value>>,
    pub(crate) unknown: Vec<UnknownEntry>,
}

/// A key that the schema lacks, with its value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct UnknownEntry {
    /// How many of the schema's keys come before it.
    pub(super) place: usize,
    /// From the key to the end of the value, as written.
    pub(crate) text: String,
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values && self.unknown == other.unknown
    }
}

impl Record {
    pub(crate) fn new(schema: Schema) -> Self {
        Self { schema, values: vec![None; schema.len()], unknown: Vec::new() }
    }

    fn index(&self, key: &str) -> usize {
        self.schema.iter().position(|field| field.key == key).expect("a key of the schema")
    }

    pub(crate) fn slot(&mut self, index: usize) -> &mut Option<Value> {
        &mut self.values[index]
    }

    pub(crate) fn set(&mut self, key: &str, value: Value) {
        *self.slot(self.index(key)) = Some(value);
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<Value> {
        self.slot(self.index(key)).take()
    }

    /// Each field, with the value that it was given.
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&'static Field, Option<&Value>)> {
        self.schema.iter().zip(self.values.iter().map(Option::as_ref))
    }

    /// The unknown entries that stand before the field at `place`, or after the last.
    pub(crate) fn unknown_at(&self, place: usize) -> impl Iterator<Item = &str> {
        self.unknown.iter().filter(move |entry| entry.place == place).map(|entry| &*entry.text)
    }

    /// The value of a key, or else its default.
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        let index = self.index(key);
        self.values[index].as_ref().or(self.schema[index].default())
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        if let Some(Value::Bool(flag)) = self.get(key) { Some(*flag) } else { None }
    }

    pub(crate) fn number<T: TryFrom<i128>>(&self, key: &str) -> Option<T> {
        if let Some(Value::Number(number)) = self.get(key) {
            T::try_from(*number).ok()
        } else {
            None
        }
    }

    pub(crate) fn text(&self, key: &str) -> &str {
        if let Some(Value::Text(text)) = self.get(key) { text } else { "" }
    }

    pub(crate) fn items(&self, key: &str) -> &[Value] {
        if let Some(Value::List(items)) = self.get(key) { items } else { &[] }
    }

    pub(crate) fn items_mut(&mut self, key: &str) -> &mut [Value] {
        if let Some(Value::List(items)) = self.slot(self.index(key)) { items } else { &mut [] }
    }

    pub(crate) fn push(&mut self, key: &str, item: Value) {
        match self.slot(self.index(key)) {
            Some(Value::List(items)) => items.push(item),
            other => *other = Some(Value::List(vec![item])),
        }
    }

    pub(crate) fn records(&self, key: &str) -> impl Iterator<Item = &Record> {
        self.items(key)
            .iter()
            .filter_map(|item| if let Value::Record(record) = item { Some(record) } else { None })
    }

    /// The block under a key, made if it was left out.
    pub(crate) fn block(&mut self, key: &str) -> &mut Record {
        let index = self.index(key);
        let Kind::Block(schema) = self.schema[index].kind else { unreachable!("{key} is a block") };
        match self.values[index].get_or_insert_with(|| Value::Record(Record::new(schema))) {
            Value::Record(record) => record,
            _ => unreachable!("a block holds a record"),
        }
    }

    /// Gives each key that was left out the value that it has in `implied`.
    pub(crate) fn fill_from(&mut self, implied: Record) {
        for ((field, value), implied) in
            self.schema.iter().zip(&mut self.values).zip(implied.values)
        {
            match (&field.kind, value, implied) {
                (Kind::Block(_), Some(Value::Record(inner)), Some(Value::Record(implied))) => {
                    inner.fill_from(implied)
                }
                (_, value @ None, implied) => *value = implied,
                _ => {}
            }
        }
    }

    /// Leaves out each key that a reader would give the same value, from `implied` or by default.
    pub(crate) fn minimize(&mut self, implied: Option<&Record>) {
        for (index, (field, slot)) in self.schema.iter().zip(&mut self.values).enumerate() {
            let implied = implied.and_then(|record| record.values[index].as_ref());
            let Some(value) = slot else { continue };
            let is_needless = match (&field.kind, value) {
                (Kind::Block(_), Value::Record(inner)) => {
                    inner.minimize(if let Some(Value::Record(implied)) = implied {
                        Some(implied)
                    } else {
                        None
                    });
                    inner.values.iter().all(Option::is_none) && inner.unknown.is_empty()
                }
                (_, Value::List(items)) if !items.is_empty() => {
                    for item in items {
                        if let Value::Record(record) = item {
                            record.minimize(None);
                        }
                    }
                    false
                }
                (_, value) => Some(&*value) == implied.or(field.default()),
            };
            if is_needless {
                *slot = None;
            }
        }
    }
}

impl Field {
    pub(crate) fn default(&self) -> Option<&Value> {
        if let Absent::Means(value) = &self.absent { Some(value) } else { None }
    }
}
