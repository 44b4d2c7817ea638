//! Results parked on disk, to be read back in an order that does not depend on who finished first.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use crate::Outcome;

/// A batch is read in parts of about this size.
const PART_BYTES: u64 = 1 << 20;

/// A file and a target.
pub(crate) type BatchKey = (String, String);

/// Memory holds only where each batch is. A batch is the results of one file under one target.
pub struct Spool {
    file: File,
    end: u64,
    batches: BTreeMap<BatchKey, Vec<Range<u64>>>,
    len: usize,
}

impl Spool {
    /// `file` should have no name, so that nothing is left behind however the run ends.
    pub fn new(file: File) -> Self {
        Self { file, end: 0, batches: BTreeMap::new(), len: 0 }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, outcome: &Outcome) -> io::Result<()> {
        let json = serde_json::to_vec(outcome)?;
        self.file.write_all(&json)?;
        let start = self.end;
        self.end += json.len() as u64;
        self.len += 1;
        let ranges = self.batches.entry(batch_key(outcome)).or_default();
        match ranges.last_mut() {
            Some(last) if last.end == start && start - last.start < PART_BYTES => {
                last.end = self.end
            }
            _ => ranges.push(start..self.end),
        }
        Ok(())
    }

    /// Every batch, by file and then by target. None is empty. Each result goes through `trim` as
    /// it is read.
    pub fn batches(
        &self,
        trim: impl Fn(&mut Outcome),
    ) -> impl Iterator<Item = io::Result<Vec<Outcome>>> {
        self.batches.values().map(move |ranges| self.load(ranges, &trim))
    }

    /// The file and the target of every batch.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &BatchKey> {
        self.batches.keys()
    }

    /// It may be empty.
    pub(crate) fn batch(&self, key: &BatchKey) -> io::Result<Vec<Outcome>> {
        self.load(self.batches.get(key).map_or(&[], Vec::as_slice), |_| {})
    }

    fn load(&self, ranges: &[Range<u64>], trim: impl Fn(&mut Outcome)) -> io::Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for range in ranges {
            let mut json = vec![0; (range.end - range.start) as usize];
            self.file.read_exact_at(&mut json, range.start)?;
            for outcome in serde_json::Deserializer::from_slice(&json).into_iter() {
                let mut outcome = outcome?;
                trim(&mut outcome);
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }
}

pub(crate) fn batch_key(outcome: &Outcome) -> BatchKey {
    (outcome.file.trim_start_matches("./").to_owned(), outcome.target.clone())
}
