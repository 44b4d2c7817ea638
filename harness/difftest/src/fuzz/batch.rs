//! Choosing the functions of one batch, and having them judged.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use difftest_fold::Step;
use difftest_generate::Printed;
use difftest_judge::{Glance, Judge, Source};
use difftest_mir::Function;
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::features::Features;
use super::gpus::{Gpu, Gpus, MAX_INSTRUCTIONS, parse_all};
use super::plan::Plan;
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
    is_blind: bool,
    departures: BTreeMap<Step, usize>,
}

/// A function with its verdict. One that is plainly right has no outcome: there are too many to keep.
pub(super) struct Judged {
    pub function: Arc<Printed>,
    pub features: Features,
    /// The seed that its mix of ingredients comes from.
    pub model: u64,
    pub glance: Glance,
}

struct Candidate {
    function: Function,
    features: Features,
    model: u64,
}

impl<'a> Batch<'a> {
    /// The same seed, number and steering give the same batch, on whichever thread.
    pub(super) fn new(
        judge: &'a Judge,
        plan: &Plan,
        number: u64,
        gpus: &'a Gpus,
        steering: &'a Steering,
    ) -> Batch<'a> {
        let (gpu_number, gpu) = gpus.for_batch(number, |it| steering.rewrites.is_barren(it));
        let random = Rng::with_seed(xxh3_64_with_seed(&number.to_le_bytes(), plan.seed));
        let (is_blind, departures) = (plan.is_blind_to(&judge.pass), BTreeMap::new());
        Batch { judge, number, gpu_number, gpu, random, steering, is_blind, departures }
    }

    pub(super) fn gpu_number(&self) -> usize {
        self.gpu_number
    }

    /// `copies` is a folder for the files that llc is given.
    pub(super) fn judge(mut self, size: u64, copies: Option<&Path>) -> Result<Vec<Judged>> {
        // llc stops at a function that goes wrong, and has to read the others of its file again.
        let mut files: [Vec<Judged>; 2] = Default::default();
        for _ in 0..size {
            let Candidate { function, features, model } = self.choose();
            let function = Arc::new(Printed::new(&function));
            let file = &mut files[usize::from(features.is_suspect())];
            file.push(Judged { function, features, model, glance: Glance::default() });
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
            let source = Source { name: &name, mir: &mir };
            let glances = self.judge.quick_check(source, &self.gpu.target, self.is_blind)?;
            file.iter_mut().zip(glances).for_each(|(it, glance)| it.glance = glance);
        }
        Ok(files.into_iter().flatten().collect())
    }

    fn choose(&mut self) -> Candidate {
        let mut best = self.draw();
        if self.number < BATCHES_WITH_RIVALS && !self.is_blind {
            let rival = self.draw();
            best = std::cmp::min_by_key(best, rival, |it| {
                self.steering.familiarity(self.gpu_number, &it.features)
            });
        }
        best.features.departures().for_each(|step| *self.departures.entry(step).or_default() += 1);
        best
    }

    fn draw(&mut self) -> Candidate {
        for _ in 0..MAX_DRAWS {
            let candidate = self.offspring().unwrap_or_else(|| self.fresh());
            let features = &candidate.features;
            let is_spent =
                |step| self.departures.get(&step).is_some_and(|&it| it >= SAME_DEPARTURE);
            if !features.departures().any(is_spent)
                && self.random.u64(..self.steering.odds_against(features)) == 0
            {
                return candidate;
            }
        }
        self.fresh()
    }

    fn fresh(&mut self) -> Candidate {
        let seed = self.random.u64(..);
        self.candidate(self.gpu.generator().generate(seed), seed, false)
    }

    /// A variant of a case or of an earlier function, about one time in three. A blind search takes
    /// as many that are new but for their mix of ingredients.
    fn offspring(&mut self) -> Option<Candidate> {
        let (seed, choice) = (self.random.u64(..), self.random.u64(..));
        let parent = self.steering.rewrites.parent(self.gpu_number, choice);
        let random = &mut self.random;
        let mut choose = |limit: usize| random.u32(..limit.max(1) as u32) as usize;
        let parse = |kept: &Printed| {
            let (mir, release) = (Printed::join([kept]), self.gpu.subtarget.release());
            parse_all(&mir, &self.gpu.target, release).pop()
        };
        let (original, model) = match choose(12) {
            0 => (self.gpu.corpus.get(choose(self.gpu.corpus.len()))?, seed),
            1..4 if !self.is_blind => {
                (&parse(self.steering.to_mutate(self.gpu_number, choose)?)?, seed)
            }
            1..4 => (&parse(&parent?.function)?, parent?.model),
            4..8 => {
                let model = parent?.model;
                return Some(self.candidate(
                    self.gpu.generator().generate_like(model, seed),
                    model,
                    false,
                ));
            }
            _ => return None,
        };
        let mutant = self.gpu.generator().mutate(original, seed);
        let is_fit = mutant.all_insts().count() <= MAX_INSTRUCTIONS
            && difftest_check::verify(&mutant).is_empty();
        is_fit.then(|| self.candidate(mutant, model, true))
    }

    fn candidate(&self, function: Function, model: u64, is_mutant: bool) -> Candidate {
        let pass = Some(&self.judge.pass).filter(|_| !self.is_blind);
        Candidate { features: Features::new(pass, &function, is_mutant), function, model }
    }
}
