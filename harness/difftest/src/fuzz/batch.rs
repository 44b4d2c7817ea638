//! Choosing the functions of one batch, and having them judged.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use difftest_fold::Step;
use difftest_generate::print_module;
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::gpus::{Gpu, Gpus, MAX_INSTRUCTIONS};
use super::specimen::Specimen;
use super::steering::Steering;
use crate::judge::Judge;
use crate::results::{Outcome, Verdict};

/// So many batches have so many functions. The first are small, since nothing yet holds back the
/// functions that llc fails on. In the last, starting llc is a small part of the time.
const STAGES: [(u64, u64); 3] = [(4, 50), (32, 400), (u64::MAX, 1000)];
/// How many candidates compete for a place.
const RIVALS: usize = 2;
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
    pub number: u64,
    pub gpu_number: usize,
    pub gpu: &'a Gpu,
    random: Rng,
    steering: &'a Steering,
    departures: BTreeMap<Step, usize>,
}

/// A function with its verdict. A match has no outcome: there are too many to keep.
pub(super) struct Judged {
    pub specimen: Specimen,
    pub outcome: Option<Outcome>,
}

impl<'a> Batch<'a> {
    /// The same seed, number and steering give the same batch, on whichever thread.
    pub(super) fn new(seed: u64, number: u64, gpus: &'a Gpus, steering: &'a Steering) -> Batch<'a> {
        let (gpu_number, gpu) = gpus.for_batch(number);
        let random = Rng::with_seed(xxh3_64_with_seed(&number.to_le_bytes(), seed));
        Batch { number, gpu_number, gpu, random, steering, departures: BTreeMap::new() }
    }

    /// `copies` is a folder for the files that llc is given.
    pub(super) fn judge(
        mut self,
        size: u64,
        judge: &Judge,
        copies: Option<&Path>,
    ) -> Result<Vec<Judged>> {
        // llc stops at a function that goes wrong, and has to read the others of its file again.
        let mut files: [Vec<Specimen>; 2] = Default::default();
        for _ in 0..size {
            let specimen = self.choose();
            files[usize::from(specimen.is_suspect())].push(specimen);
        }
        let mut judged = Vec::new();
        for (part, specimens) in files.into_iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let name = format!("batch-{}-{part}.mir", self.number);
            let mir = print_module(specimens.iter().map(|it| &*it.function));
            if let Some(path) = copies.map(|folder| folder.join(&name)) {
                let run = format!(
                    "# RUN: llc {} -run-pass={} -verify-machineinstrs %s -o -",
                    self.gpu.target,
                    crate::llc::PASS
                );
                fs::write(&path, format!("{run}\n{mir}"))
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
            let outcomes = judge.judge(&name, &mir, &self.gpu.target)?;
            judged.extend(specimens.into_iter().zip(outcomes).map(|(specimen, outcome)| Judged {
                specimen,
                outcome: Some(outcome).filter(|it| it.verdict != Verdict::Match),
            }));
        }
        Ok(judged)
    }

    fn choose(&mut self) -> Specimen {
        let rivals: [Specimen; RIVALS] = std::array::from_fn(|_| self.draw());
        let [first, rest @ ..] = rivals;
        let familiarity = |it: &Specimen| self.steering.familiarity(self.gpu_number, it);
        let best =
            rest.into_iter().fold(first, |best, it| std::cmp::min_by_key(best, it, familiarity));
        best.departures().for_each(|step| *self.departures.entry(step).or_default() += 1);
        best
    }

    fn draw(&mut self) -> Specimen {
        for _ in 0..MAX_DRAWS {
            let specimen = self.mutant().unwrap_or_else(|| self.fresh());
            let is_spent =
                |step| self.departures.get(&step).is_some_and(|&it| it >= SAME_DEPARTURE);
            if !specimen.departures().any(is_spent)
                && self.random.u64(..self.steering.odds_against(&specimen)) == 0
            {
                return specimen;
            }
        }
        self.fresh()
    }

    fn fresh(&mut self) -> Specimen {
        Specimen::new(self.gpu.generator().generate(self.random.u64(..)), false)
    }

    /// A variant of a case or of an earlier function, about one time in three.
    fn mutant(&mut self) -> Option<Specimen> {
        let random = &mut self.random;
        let original = match random.u32(..12) {
            0 => self
                .gpu
                .material
                .get(random.u32(..self.gpu.material.len().max(1) as u32) as usize)?,
            1..4 => self
                .steering
                .to_mutate(self.gpu_number, |limit| random.u32(..limit as u32) as usize)?,
            _ => return None,
        };
        let mutant = self.gpu.generator().mutate(original, random.u64(..));
        let is_fit = mutant.all_insts().count() <= MAX_INSTRUCTIONS
            && difftest_check::verify(&mutant).is_empty();
        is_fit.then(|| Specimen::new(mutant, true))
    }
}
