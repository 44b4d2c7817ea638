//! Z3, as a process with limits. It is looked for only when a proof first needs it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use difftest_check::Solver;
use difftest_system::plain;
use difftest_system::process::{self, Limits};
use xxhash_rust::xxh3::xxh3_128;

/// Names the solver's executable. `none` goes without one.
const SETTING: &str = "DIFFTEST_SOLVER";
/// Z3's own count of steps, so that a verdict repeats.
const STEP_LIMIT: &str = "rlimit=4000000";
/// These only stop a solver that has gone astray. The count of steps ends it long before.
const LIMITS: Limits =
    Limits { time: Some(Duration::from_secs(120)), memory: Some(4 << 30), output: Some(1 << 24) };
const MOST_ANSWERS: usize = 100_000;

#[derive(Debug, Default)]
struct Z3 {
    path: OnceLock<Option<PathBuf>>,
    /// A pass makes the same few rewrites over and over.
    answers: Mutex<HashMap<u128, String>>,
}

/// The one that every check of this process uses.
pub fn solver() -> Arc<dyn Solver> {
    static SOLVER: LazyLock<Arc<Z3>> = LazyLock::new(Arc::default);
    SOLVER.clone()
}

fn find() -> anyhow::Result<PathBuf> {
    let path = match std::env::var_os(SETTING).filter(|it| !it.is_empty()) {
        Some(name) if name == "none" => anyhow::bail!("{SETTING} is `none`"),
        Some(name) => name.into(),
        None => difftest_llc::release::z3()?,
    };
    let answer = run(&path, "(assert false)(check-sat)").ok().filter(|it| it.trim() == "unsat");
    anyhow::ensure!(answer.is_some(), "{} does not answer as z3 does", path.display());
    Ok(path)
}

fn run(path: &Path, script: &str) -> anyhow::Result<String> {
    let command = duct::cmd(path, ["-in", STEP_LIMIT]);
    Ok(process::capture(&command, script.as_bytes(), LIMITS)?.stdout)
}

impl Solver for Z3 {
    fn solve(&self, script: &str) -> Option<String> {
        let warn = |error: &anyhow::Error| {
            let cause = plain::line(&format!("{error:#}"));
            anstream::eprintln!(
                "warning: there is no solver, so fewer changes are proved: {cause}"
            );
        };
        let path = self.path.get_or_init(|| find().inspect_err(warn).ok()).as_ref()?;
        let answers = || self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let key = xxh3_128(script.as_bytes());
        if let Some(known) = answers().get(&key) {
            return Some(known.clone());
        }
        let answer = run(path, script).ok()?;
        let mut answers = answers();
        if answers.len() >= MOST_ANSWERS {
            answers.clear();
        }
        answers.insert(key, answer.clone());
        Some(answer)
    }
}
