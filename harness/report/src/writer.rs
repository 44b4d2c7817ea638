//! From results as they arrive to a published report.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use difftest_results::file::Encoder;
use difftest_results::{Baseline, Outcome, Run, Side, Spool, Status};
use difftest_system::process;
use rayon::prelude::*;

use crate::folder::{self, Folder, Staging};
use crate::page_name::page_name;
use crate::{Summary, html, junit, markdown};

/// A larger run keeps no text and no page for a routine result: they would dwarf the findings.
const SMALL_RUN: usize = 2000;
/// Nor for an input of more bytes than this,
const SMALL_FUNCTION: usize = 32 * 1024;
/// unless `--filter` picked at most so many results.
const PICKED: usize = 200;

/// Collects a run's results from any thread, and publishes the report when the run is over.
pub struct Writer {
    folder: Folder,
    spool: Mutex<Spool>,
    started: SystemTime,
}

impl Writer {
    /// Call it before the run, so that a folder that cannot take a report fails early.
    pub fn create(dir: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let folder = Folder::open(dir)?;
            let spool = Mutex::new(Spool::new(folder.scratch_file()?));
            Ok(Self { folder, spool, started: SystemTime::now() })
        };
        open().with_context(|| cannot_write(dir))
    }

    /// Adds the results of one file under one target. Batches may come in any order.
    pub fn add(&self, mut outcomes: Vec<Outcome>) -> Result<()> {
        for outcome in &mut outcomes {
            outcome.cause = outcome.cause();
        }
        let mut spool = self.spool.lock().unwrap_or_else(PoisonError::into_inner);
        let run_size = spool.count() + outcomes.len();
        for mut outcome in outcomes {
            // Whether the run has a filter is known only at its end.
            drop_routine_texts(&mut outcome, run_size, true);
            spool.push(&outcome).with_context(|| cannot_write(self.folder.path()))?;
        }
        Ok(())
    }

    /// Makes these results the other side of `--against`, and publishes nothing.
    pub fn into_baseline(self, run: Run) -> Baseline {
        let spool = self.spool.into_inner().unwrap_or_else(PoisonError::into_inner);
        Baseline::new(spool, run, None)
    }

    pub fn finish(self, mut run: Run, baseline: Option<Baseline>) -> Result<Summary> {
        // Merged shards bring their own.
        if run.difftest.is_empty() {
            run.difftest = env!("CARGO_PKG_VERSION").to_owned();
            run.started = self.started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
            run.seconds = self.started.elapsed().unwrap_or_default().as_millis() as f64 / 1000.0;
        }
        run.skipped.sort();
        if let Some(baseline) = &baseline {
            run.comparison = Some(baseline.comparison());
        }
        let spool = self.spool.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.folder
            .publish(|staging| render(staging, &spool, &run, baseline.as_ref()))
            .with_context(|| cannot_write(self.folder.path()))
    }
}

fn cannot_write(dir: &Path) -> String {
    format!("cannot write a report to {}", dir.display())
}

fn render(staging: &Staging, spool: &Spool, run: &Run, base: Option<&Baseline>) -> Result<Summary> {
    let mut summary = Summary::new(run.clone(), staging.destination());
    let mut json = Encoder::new(staging.create(folder::RESULTS)?, run)?;
    let mut index = html::Index::new(staging.deferred()?);
    let mut junit = junit::Junit::new(staging.deferred()?, staging.deferred()?);
    let mut walk = html::Walk::default();
    let write_page = |outcome: &Outcome| match page_name(outcome) {
        Some(name) => staging.write_page(&name, &html::page(outcome, run)?),
        None => Ok(()),
    };

    // Only a baseline can make a routine result worth its texts.
    let trim = |outcome: &mut Outcome| {
        if base.is_none() {
            drop_routine_texts(outcome, spool.count(), run.filter.is_some());
        }
    };
    // The bridge pulls a batch only when a thread is free, so few are in memory at once.
    let batches = spool.batches(trim).map(|batch| -> Result<Vec<Outcome>> {
        process::check_interrupt()?;
        let mut batch = batch?;
        if let Some(baseline) = base {
            baseline.compare(&mut batch, run)?;
        }
        for outcome in &mut batch {
            drop_routine_texts(outcome, spool.count(), run.filter.is_some());
            json.push(outcome)?;
        }
        summary.batches += 1;
        let groups: Vec<_> = batch.iter().map(|outcome| summary.record(outcome)).collect();
        index.push(&batch, &groups, run)?;
        walk.push(&batch, &groups);
        junit.push(&batch, run)?;
        Ok(batch)
    });
    batches.par_bridge().try_for_each(|batch| batch?.par_iter().try_for_each(write_page))?;

    walk.finish(&summary, staging)?;
    folder::close(json.finish()?)?;
    folder::close(index.finish(&summary, staging.create(folder::INDEX)?)?)?;
    folder::close(junit.finish(run, staging.create(folder::JUNIT)?)?)?;
    folder::close(markdown::write(&summary, staging.create(folder::MARKDOWN)?)?)?;
    Ok(summary)
}

/// The rule depends only on the size of the whole run, so merged shards agree with a single run.
fn drop_routine_texts(outcome: &mut Outcome, run_size: usize, has_filter: bool) {
    let changed = outcome.change.as_ref().is_some_and(|it| it.moved || it.status == Status::Fixed);
    let input = outcome.text(Side::Input);
    let is_picked = has_filter && run_size <= PICKED;
    let is_long = input.is_some_and(|text| text.raw.len() > SMALL_FUNCTION);
    let large = run_size > SMALL_RUN || is_long && !is_picked;
    if outcome.is_routine() && !changed && large {
        (outcome.texts, outcome.queries) = Default::default();
    }
}
