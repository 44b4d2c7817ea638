//! Everything that consumes results: the comparison with a baseline, and each view.

use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;

use crate::results::{Outcome, Run, SCHEMA};

/// Collects a run's results from any thread, and publishes the report when the run is over.
pub(crate) struct Writer {
    dir: std::path::PathBuf,
    outcomes: Mutex<Vec<Outcome>>,
}

impl Writer {
    /// Call it before the run, so that a folder that cannot take a report fails early.
    pub(crate) fn create(dir: &Path) -> Result<Self> {
        std::fs::create_dir_all(dir)?;
        Ok(Self { dir: dir.to_owned(), outcomes: Mutex::default() })
    }

    /// Adds the results of one file under one target. Batches may come in any order.
    pub(crate) fn add(&self, outcomes: Vec<Outcome>) -> Result<()> {
        self.outcomes.lock().expect("no panic under the lock").extend(outcomes);
        Ok(())
    }

    /// Makes these results the other side of `--against`, and publishes nothing.
    pub(crate) fn into_baseline(self, _run: Run) -> Result<Baseline> {
        anyhow::bail!("--against is not available yet")
    }

    pub(crate) fn finish(self, run: Run, _baseline: Option<Baseline>) -> Result<Summary> {
        let results = self.outcomes.into_inner().expect("no panic under the lock");
        let json = serde_json::json!({ "schema": SCHEMA, "run": run, "results": results });
        std::fs::write(self.dir.join("results.json"), json.to_string())?;
        let fails = |it: &&Outcome| it.verdict.is_finding(run.strict) && it.known.is_none();
        Ok(Summary { failing: results.iter().filter(fails).count() })
    }
}

pub(crate) struct Baseline;

impl Baseline {
    /// Call it before the run, so that a damaged baseline fails early.
    pub(crate) fn open(_path: &Path) -> Result<Self> {
        anyhow::bail!("--baseline is not available yet")
    }
}

pub(crate) struct Summary {
    failing: usize,
}

impl Summary {
    /// Whether the run has a finding that is neither known nor in the baseline.
    pub(crate) fn fails(&self) -> bool {
        self.failing > 0
    }

    /// Prints the summary, and where the report is, to standard output.
    pub(crate) fn print(&self) {
        println!("{} findings", self.failing);
    }
}
