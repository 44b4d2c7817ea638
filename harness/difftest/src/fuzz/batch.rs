//! Choosing the functions of one batch, and having them judged.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use difftest_fold::Step;
use difftest_generate::Printed;
use difftest_judge::{Judge, Source};
use difftest_mir::Function;
use difftest_results::Outcome;
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::features::Features;
use super::gpus::{Gpu, Gpus, MAX_INSTRUCTIONS, parse_all};
use super::steering::Steering;

/// So many batches have so many functions. The first are small, since nothing yet holds back the
/// functions that llc fails on. In the last, starting llc is a small part of the time.
const STAGES: [(u64, u64); 3] = [(4, 50), (32, 400), (u64::MAX, 1000)];
/// In these, two candidates compete for each place. Later, nearly every pair of steps is familiar.
const BATCHES_WITH_RIVALS: u64 = 100;
/// A place is given to any candidate after this many were held back, so that a batch always fills.
const MAX_DRAWS: usize = 50;
/// Steering learns only between batches, so one batch has few functions with the same departure.
const SAME_DEPARTURE: usize = 3;

/// How many functions the batches before this one have.
pub(super) fn start(mut batch: u64) -> u64 {
    let functions_in = |(batches, size): (u64, u64)| {
        let before = batches.min(batch);
        batch -= before;
        before * size
    };
    STAGES.map(functions_in).iter().sum()
}

pub(super) struct Batch<'a> {
    judge: &'a Judge<'a>,
    number: u64,
    gpu_number: usize,
    gpu: &'a Gpu,
    random: Rng,
    steering: &'a Steering,
    departures: BTreeMap<Step, usize>,
}

/// A function with its verdict. A match has no outcome: there are too many to keep.
pub(super) struct Judged {
    pub function: Arc<Printed>,
    pub features: Features,
    pub outcome: Option<Outcome>,
}

impl<'a> Batch<'a> {
    /// The same seed, number and steering give the same batch, on whichever thread.
    pub(super) fn new(
        judge: &'a Judge,
        seed: u64,
        number: u64,
        gpus: &'a Gpus,
        steering: &'a Steering,
    ) -> Batch<'a> {
        let (gpu_number, gpu) = gpus.for_batch(number);
        let random = Rng::with_seed(xxh3_64_with_seed(&number.to_le_bytes(), seed));
        Batch { judge, number, gpu_number, gpu, random, steering, departures: BTreeMap::new() }
    }

    /// `copies` is a folder for the files that llc is given.
    pub(super) fn judge(mut self, size: u64, copies: Option<&Path>) -> Result<Vec<Judged>> {
        // llc stops at a function that goes wrong, and has to read the others of its file again.
        let mut files: [Vec<Judged>; 2] = Default::default();
        for _ in 0..size {
            let (function, features) = self.choose();
            let function = Arc::new(Printed::new(&function));
            let file = &mut files[usize::from(features.is_suspect())];
            file.push(Judged { function, features, outcome: None });
        }
        for (part, file) in files.iter_mut().enumerate().filter(|(_, it)| !it.is_empty()) {
            let name = format!("batch-{}-{part}.mir", self.number);
            let mir = Printed::join(file.iter().map(|it| &*it.function));
            if let Some(path) = copies.map(|folder| folder.join(&name)) {
                let run = format!(
                    "# RUN: llc {} -run-pass={} -verify-machineinstrs %s -o -",
                    self.gpu.target,
                    if self.judge.pass.is_all() { "none" } else { self.judge.pass.info.argument }
                );
                fs::write(&path, format!("{run}\n{mir}"))
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
            let outcomes =
                self.judge.quick_check(Source { name: &name, mir: &mir }, &self.gpu.target)?;
            file.iter_mut().zip(outcomes).for_each(|(it, outcome)| it.outcome = outcome);
        }
        Ok(files.into_iter().flatten().collect())
    }

    fn choose(&mut self) -> Candidate {
        let mut best = self.draw();
        if self.number < BATCHES_WITH_RIVALS {
            let rival = self.draw();
            best = std::cmp::min_by_key(best, rival, |it| {
                self.steering.familiarity(self.gpu_number, &it.1)
            });
        }
        best.1.departures().for_each(|step| *self.departures.entry(step).or_default() += 1);
        best
    }

    fn draw(&mut self) -> Candidate {
        for _ in 0..MAX_DRAWS {
            let (function, features) = self.mutant().unwrap_or_else(|| self.fresh());
            let is_spent =
                |step| self.departures.get(&step).is_some_and(|&it| it >= SAME_DEPARTURE);
            if !features.departures().any(is_spent)
                && self.random.u64(..self.steering.odds_against(&features)) == 0
            {
                return (function, features);
            }
        }
        self.fresh()
    }

    fn fresh(&mut self) -> Candidate {
        let function = self.gpu.generator().generate(self.random.u64(..));
        self.candidate(function, false)
    }

    /// A variant of a case or of an earlier function, about one time in three.
    fn mutant(&mut self) -> Option<Candidate> {
        let random = &mut self.random;
        let mut choose = |limit: usize| random.u32(..limit.max(1) as u32) as usize;
        let original = match choose(12) {
            0 => self.gpu.corpus.get(choose(self.gpu.corpus.len()))?,
            1..4 => {
                let kept = self.steering.to_mutate(self.gpu_number, choose)?;
                let (mir, release) = (Printed::join([&**kept]), self.gpu.subtarget.release());
                &parse_all(&mir, &self.gpu.target, release).pop()?
            }
            _ => return None,
        };
        let mutant = self.gpu.generator().mutate(original, random.u64(..));
        let is_fit = mutant.all_insts().count() <= MAX_INSTRUCTIONS
            && difftest_check::verify(&mutant).is_empty();
        is_fit.then(|| self.candidate(mutant, true))
    }

    fn candidate(&self, function: Function, is_mutant: bool) -> Candidate {
        let features = Features::new(&self.judge.pass, &function, is_mutant);
        (function, features)
    }
}

type Candidate = (Function, Features);
