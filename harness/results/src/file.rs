//! Reading and writing results.json one result at a time, since a run may not fit in memory.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::{Outcome, Run};

const SCHEMA: u64 = 1;

/// Writes each result on a line of its own, so that the file suits `grep` and `diff`.
pub struct Encoder<W> {
    out: W,
    separator: &'static str,
}

impl<W: Write> Encoder<W> {
    pub fn new(mut out: W, run: &Run) -> io::Result<Self> {
        write!(out, "{{\"schema\":{SCHEMA},\n\"run\":")?;
        serde_json::to_writer(&mut out, run)?;
        out.write_all(b",\n\"results\":[")?;
        Ok(Self { out, separator: "\n" })
    }

    pub fn push(&mut self, outcome: &Outcome) -> io::Result<()> {
        self.out.write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        Ok(serde_json::to_writer(&mut self.out, outcome)?)
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(b"\n]}\n")?;
        Ok(self.out)
    }
}

/// Hands each result in a results.json, or in a report's folder, to `each`.
pub fn read(path: &Path, mut each: impl FnMut(Outcome) -> Result<()>) -> Result<Run> {
    let path = if path.is_dir() { &path.join("results.json") } else { path };
    let name = path.display();
    let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file),
    ));
    let mut decoder = Decoder { each: &mut each, schema: None, stopped_by: None };
    let run = json.deserialize_map(&mut decoder).and_then(|run| json.end().map(|()| run));
    match (decoder.stopped_by, decoder.schema, run) {
        (Some(error), ..) => Err(error),
        (_, Some(schema), _) if schema > SCHEMA => bail!(
            "{name} has schema {schema}, which is newer than this difftest's schema {SCHEMA}: \
             use the difftest that wrote it, or a later one"
        ),
        (.., Err(error)) if error.is_io() => Err(error).context(format!("cannot read {name}")),
        (.., run) => run.map_err(|error| {
            anyhow!("{name} is damaged, or is not a results.json: {error}. Write it again")
        }),
    }
}

struct Decoder<'a> {
    each: &'a mut dyn FnMut(Outcome) -> Result<()>,
    schema: Option<u64>,
    /// An error from `each`, which says nothing about the file.
    stopped_by: Option<anyhow::Error>,
}

impl<'de> Visitor<'de> for &mut Decoder<'_> {
    type Value = Run;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with `schema` and `results`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Run, A::Error> {
        let (mut run, mut results) = (Run::default(), None);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "schema" => self.schema = Some(map.next_value()?),
                "run" => run = map.next_value()?,
                "results" => results = Some(map.next_value_seed(Results(self))?),
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        match (self.schema, results) {
            (Some(1..=SCHEMA), Some(())) => Ok(run),
            (None, _) => Err(de::Error::missing_field("schema")),
            (_, None) => Err(de::Error::missing_field("results")),
            (Some(schema), _) => Err(de::Error::custom(format!("there is no schema {schema}"))),
        }
    }
}

struct Results<'a, 'b>(&'a mut Decoder<'b>);

impl<'de> DeserializeSeed<'de> for Results<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Results<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of results")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(outcome) = list.next_element()? {
            if let Err(error) = (self.0.each)(outcome) {
                self.0.stopped_by = Some(error);
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }
}
