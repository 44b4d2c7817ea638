//! Candidates that go through one start of llc together.

use crate::Candidate;
use crate::ir::Ir;

/// What llc spends on any function, counted in instructions that it reads in the same time.
const FUNCTION_COST: usize = 40;

/// One or more candidates for the same GPU, the boldest first.
#[derive(Debug, Default)]
pub struct Batch {
    /// Each with the place in the search that made it.
    pub(crate) entries: Vec<(Candidate, Option<Place>)>,
}

/// The next run to try.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub step: usize,
    /// Sites in a chunk; 0 until the step has started.
    pub chunk: usize,
    pub first_site: usize,
    /// The longest run that is left to try from `first_site`, in chunks; None if that is all the rest.
    pub length: Option<usize>,
}

impl Batch {
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = &Candidate> {
        self.entries.iter().map(|(candidate, _)| candidate)
    }

    /// One MIR file with a function for each candidate, in their order.
    pub fn mir(&self) -> String {
        if let [(only, _)] = &self.entries[..] {
            return only.mir();
        }
        let names: Vec<String> = (0..self.entries.len()).map(name).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let globals = self.candidates().flat_map(Candidate::globals);
        let ir = self.entries[0].0.setting.ir.document(&names, globals);
        self.documents().fold(ir, |mir, document| mir + &document)
    }

    /// The YAML document of each candidate, under a name of its own.
    pub fn documents(&self) -> impl Iterator<Item = String> {
        self.candidates().enumerate().map(|(at, candidate)| {
            let rename = |line: &str| match line.starts_with("name:") {
                true => format!("name: {}\n", name(at)),
                false => line.to_owned(),
            };
            candidate.document.split_inclusive('\n').map(rename).collect()
        })
    }

    pub(crate) fn can_take(&self, candidate: &Candidate) -> bool {
        self.entries.first().is_none_or(|(first, _)| first.setting == candidate.setting)
    }

    /// `limit` is in instructions. A function that has its own IR cannot be renamed, so it goes alone.
    pub(crate) fn is_full(&self, limit: usize) -> bool {
        let cost = |candidate: &Candidate| match candidate.setting.ir {
            Ir::Stub { .. } => FUNCTION_COST + candidate.instructions(),
            Ir::Original(_) => limit,
        };
        self.candidates().map(cost).sum::<usize>() >= limit
    }
}

fn name(at: usize) -> String {
    format!("candidate{at}")
}
