//! The order in which candidates are tried.
//!
//! A step's sites are cut into chunks. From each chunk on, ever shorter runs of chunks are changed,
//! so the first candidate that holds is also the best of its batch. That suits llc, which stops at
//! the first function that it fails on. Then the chunks get finer, then comes the next step, and
//! the steps are repeated until none of them gains anything.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use difftest_amdgpu::Release;
use difftest_mir::{Module, ReadOptions};
use rustc_hash::FxHashSet;

use crate::batch::Place;
use crate::candidate::Setting;
use crate::ir::Ir;
use crate::size::Size;
use crate::steps::REDUCTIONS;
use crate::{Batch, Candidate};

/// How many chunks a step starts with.
const CHUNKS: usize = 12;
/// In instructions. llc reads the least in about the time that it takes to start. What follows a
/// candidate that holds is wasted, so batches only grow while none does.
const LEAST_BATCH: usize = 1500;
const LARGEST_BATCH: usize = 12_000;

/// A reduction in progress. The same answers always lead to the same candidates.
#[derive(Debug)]
pub struct Search {
    /// The function as it came, in the spellings not yet tried, the last first.
    openings: Vec<Candidate>,
    best: Option<(Candidate, Size)>,
    place: Place,
    has_gained_this_round: bool,
    batch_limit: usize,
    /// Digests of the candidates that did not hold.
    failed: FxHashSet<u64>,
}

impl Search {
    /// Starts on the function `name` of `mir`. The first batch has it alone, with nothing removed.
    pub fn new(mir: &str, name: &str, options: &ReadOptions<'_>) -> Self {
        Self::in_release(Release::DEFAULT, mir, name, options)
    }

    /// The same, with candidates that are read and printed as this release does.
    pub fn in_release(release: Release, mir: &str, name: &str, options: &ReadOptions<'_>) -> Self {
        Self {
            openings: openings(release, mir, name, options).unwrap_or_default(),
            best: None,
            place: Place::default(),
            has_gained_this_round: false,
            batch_limit: LEAST_BATCH,
            failed: FxHashSet::default(),
        }
    }

    /// The smallest candidate that has held.
    pub fn best(&self) -> Option<&Candidate> {
        self.best.as_ref().map(|(best, _)| best)
    }

    /// None when nothing is left to try. Each batch needs its [answer](Self::answer) before the next.
    pub fn next_batch(&mut self) -> Option<Batch> {
        let mut batch = Batch::default();
        if self.best.is_none() {
            batch.entries.push((self.openings.pop()?, None));
            return Some(batch);
        }
        let mut in_batch = FxHashSet::default();
        while !batch.is_full(self.batch_limit) {
            let Some((candidate, place)) = self.next_candidate() else { break };
            if !batch.can_take(&candidate) {
                self.place = place;
                break;
            }
            if in_batch.insert(digest(&candidate)) {
                batch.entries.push((candidate, Some(place)));
            }
        }
        if batch.entries.is_empty() && std::mem::take(&mut self.has_gained_this_round) {
            self.place = Place::default();
            return self.next_batch();
        }
        (!batch.entries.is_empty()).then_some(batch)
    }

    /// `first` is the position of the batch's first candidate that holds, if any does.
    pub fn answer(&mut self, batch: Batch, first: Option<usize>) {
        let mut entries = batch.entries.into_iter();
        let failed = entries.by_ref().take(first.unwrap_or(usize::MAX));
        self.failed.extend(failed.map(|(candidate, _)| digest(&candidate)));
        let Some((candidate, place)) = entries.next() else {
            self.batch_limit = LARGEST_BATCH.min(2 * self.batch_limit);
            return;
        };
        if let Some(place) = place {
            // The sites that follow the run have moved up to where it began.
            self.place = Place { length: None, ..place };
            self.has_gained_this_round = true;
        }
        let size = candidate.size();
        (self.best, self.batch_limit) = (Some((candidate, size)), LEAST_BATCH);
    }

    /// The next candidate of this round that is new and smaller, and the place that gives it.
    fn next_candidate(&mut self) -> Option<(Candidate, Place)> {
        let (best, size) = self.best.as_ref()?;
        loop {
            let step = REDUCTIONS.get(self.place.step)?;
            let sites = (step.count)(best);
            while let Some((place, end)) = self.place.advance(sites) {
                let candidate = (step.apply)(best, place.first_site..end);
                let is_worth_it = |it: &Candidate| {
                    it.size() < *size
                        && !self.failed.contains(&digest(it))
                        && !it.is_less_valid_than(best)
                };
                if let Some(candidate) = candidate.filter(is_worth_it) {
                    return Some((candidate, place));
                }
            }
            self.place = Place { step: self.place.step + 1, ..Place::default() };
        }
    }
}

impl Place {
    /// Moves on, and returns where it was and the end of that run. None when the step is done.
    fn advance(&mut self, sites: usize) -> Option<(Self, usize)> {
        if self.chunk == 0 || self.first_site >= sites {
            if self.chunk == 1 || sites == 0 {
                return None;
            }
            let at_most = if self.chunk == 0 { sites } else { self.chunk / 2 };
            *self = Self {
                step: self.step,
                chunk: sites.div_ceil(CHUNKS).min(at_most),
                ..Self::default()
            };
        }
        let length = self.length.unwrap_or((sites - self.first_site).div_ceil(self.chunk));
        let run = (*self, sites.min(self.first_site + length * self.chunk));
        self.length = Some(length * 2 / 3).filter(|&shorter| shorter > 0);
        if self.length.is_none() {
            self.first_site += self.chunk;
        }
        Some(run)
    }
}

/// The function as it is written and, if we can read it, as we print it.
fn openings(
    release: Release,
    mir: &str,
    name: &str,
    options: &ReadOptions<'_>,
) -> Option<Vec<Candidate>> {
    let module = Module::parse_for(release, mir).ok()?;
    let text = module.function(name)?;
    let document = format!("---\n{}\n...\n", text.document()?.trim_matches('\n'));
    let setting = Arc::new(Setting {
        release,
        name: name.to_owned(),
        triple: module.triple(options).to_owned(),
        cpu: options.cpu.to_owned(),
        features: options.features.to_owned(),
        ir: module.ir_text().map_or(Ir::NONE, |ir| Ir::pruned(ir, name, &document)),
    });
    let function = text.parse(&setting.options()).ok();
    let printed = function.and_then(|function| Candidate::of(&function, Arc::clone(&setting)));
    Some([Candidate { setting, document, function: None }].into_iter().chain(printed).collect())
}

fn digest(candidate: &Candidate) -> u64 {
    let Setting { cpu, features, .. } = &*candidate.setting;
    BuildHasherDefault::<DefaultHasher>::default().hash_one((candidate.mir(), cpu, features))
}
