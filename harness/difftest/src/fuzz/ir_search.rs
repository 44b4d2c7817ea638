//! A search with functions in IR, which llc lowers itself. What it finds is reachable.
//!
//! A round's functions depend only on the seed and on earlier rounds, so a search repeats on any
//! number of cores.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use difftest_generate::{IrFunction, IrGenerator};
use difftest_judge::Judge;
use difftest_llc::LlvmReduce;
use difftest_results::{Outcome, Verdict};
use difftest_system::{files, process};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::gpus::Gpus;
use super::ir_batch::{self, Lowered};
use super::ir_findings::{IrFile, IrFindings};
use super::plan::Plan;
use super::progress::Progress;
use super::rewrites::Rewrites;
use super::tally::{self, TABLE_HEADER, Tally};

/// llc is started again for each function that it fails on, so a module is small.
const BATCH: u64 = 25;
const MAX_ROUND: u64 = 32;

/// The state of one search from IR.
pub struct IrSearch<'a> {
    judge: &'a Judge<'a>,
    gpus: &'a Gpus,
    plan: Plan<'a>,
    findings: IrFindings<'a>,
    rewrites: Rewrites<IrFunction>,
    tally: Tally,
}

struct Batch {
    gpu: usize,
    functions: Vec<(IrFunction, Lowered)>,
    mutants: u64,
}

impl<'a> IrSearch<'a> {
    pub fn new(
        judge: &'a Judge,
        gpus: &'a Gpus,
        plan: Plan<'a>,
        reducer: &'a LlvmReduce,
        ir_file: IrFile<'a>,
    ) -> Result<Self> {
        fs::create_dir_all(plan.folder)
            .with_context(|| format!("cannot write to {}", plan.folder.display()))?;
        let (found, pending, reduced_to, rewrites, tally) = Default::default();
        let findings = IrFindings { judge, reducer, plan, ir_file, found, pending, reduced_to };
        Ok(IrSearch { judge, gpus, plan, findings, rewrites, tally })
    }

    /// Goes on until the plan's end or Ctrl-C. Even after an error, what was found is kept.
    pub fn run(&mut self) -> Result<()> {
        let progress = Progress::start();
        let ending = self.run_rounds(&progress);
        while self.findings.settle_next(&progress)? {}
        ending.and(process::check_interrupt())
    }

    fn run_rounds(&mut self, progress: &Progress) -> Result<()> {
        let (mut first, started, mut reducing) = (0, Instant::now(), Duration::ZERO);
        loop {
            let length = (first / 4).clamp(2, MAX_ROUND);
            let batches: Vec<_> =
                (first..first + length).into_par_iter().map(|it| self.judge_batch(it)).collect();
            for batch in batches {
                let Some(batch) = batch? else { return Ok(()) };
                self.learn(batch, progress);
            }
            first += length;
            // Reducing gets half of the time, so that neither waits for the other to end.
            while self.findings.has_conviction_to_reduce() && reducing < started.elapsed() / 2 {
                let before = Instant::now();
                self.findings.settle_next(progress)?;
                reducing += before.elapsed();
            }
        }
    }

    /// None once the search is over.
    fn judge_batch(&self, batch: u64) -> Result<Option<Batch>> {
        let is_late = batch > 0 && self.plan.deadline.is_some_and(|it| Instant::now() >= it);
        let numbers = batch * BATCH..((batch + 1) * BATCH).min(self.plan.count.unwrap_or(u64::MAX));
        if is_late || numbers.is_empty() {
            return Ok(None);
        }
        let (at, gpu) = self.gpus.for_batch(batch, |it| self.rewrites.is_barren(it));
        let generator = IrGenerator::new(gpu.subtarget, gpu.target.architecture().unwrap_or(""));
        let mut mutants = 0;
        let function = |number: u64| {
            let seed = xxh3_64_with_seed(&number.to_le_bytes(), self.plan.seed);
            let parent = self.rewrites.parent(at, seed).filter(|_| !number.is_multiple_of(2));
            mutants += u64::from(parent.is_some());
            parent.map_or_else(|| generator.generate(seed), |it| generator.mutate(it, seed))
        };
        let functions: Vec<IrFunction> = numbers.map(function).collect();
        if let Some(folder) = self.plan.copies {
            let (llc, target) = (self.judge.llc, self.judge.llc.spelling_of(&gpu.target));
            let module = llc.in_own_ir(&IrFunction::module(&functions));
            let case = format!("; RUN: llc {target} %s -o -\n\n{module}");
            files::replace(&folder.join(format!("batch-{batch}.ll")), case)?;
        }
        let lowered = ir_batch::lower(self.judge, &functions, &gpu.target)?;
        Ok(Some(Batch {
            gpu: at,
            functions: functions.into_iter().zip(lowered).collect(),
            mutants,
        }))
    }

    fn learn(&mut self, Batch { gpu, functions, mutants }: Batch, progress: &Progress) {
        progress.advance(functions.len() as u64);
        self.tally.mutants += mutants;
        for (function, Lowered { outcomes, rewrites }) in functions {
            let worst = outcomes.iter().map(|it| it.verdict).min().unwrap_or(Verdict::Equivalent);
            *self.tally.verdicts.entry(worst).or_default() += 1;
            for outcome in outcomes {
                match outcome.verdict {
                    Verdict::Rejected => {
                        *self
                            .tally
                            .refusals
                            .entry(outcome.cause().unwrap_or_default())
                            .or_default() += 1;
                    }
                    Verdict::Timeout if outcome.flaky => self.tally.slow += 1,
                    Verdict::Differs | Verdict::Equivalent if outcome.known.is_some() => {}
                    verdict if verdict.is_finding(self.plan.strict) => {
                        self.findings.add(&IrFunction::module([&function]), outcome, progress);
                    }
                    _ => {}
                }
            }
            // The mutants of a finding would mostly show it again.
            let parent = Some(function).filter(|_| !worst.is_finding(false));
            self.rewrites.learn(gpu, rewrites.into_iter().collect(), parent);
        }
        let (found, pending) = (self.findings.found.len(), self.findings.pending.len());
        progress.set_status(format!(
            "{} rewrites; {found} cases, {pending} to write",
            self.rewrites.count()
        ));
    }

    /// How many functions were judged, which is the count that repeats this search.
    pub fn functions(&self) -> u64 {
        self.tally.functions()
    }

    /// The commonest reason, if llc refused every function.
    pub fn refusal_of_all(&self) -> Option<&str> {
        self.tally.refusal_of_all()
    }

    /// The finding on each program that was written.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.findings.found.values().map(|finding| finding.outcome.clone())
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = self.tally.counts();
        sentences.push(self.rewrites.sentence());
        sentences
    }

    pub fn coverage(&self) -> String {
        TABLE_HEADER.to_owned() + &self.rewrites.rows() + &tally::rows(self.findings.found.values())
    }
}
