//! One reduced case for each cause, kept in a folder as the search goes on.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use difftest_generate::Printed;
use difftest_judge::Judge;
use difftest_results::{Outcome, Target, Verdict};
use difftest_system::files;
use xxhash_rust::xxh3::xxh3_64;

use super::cause::Cause;
use super::features::Features;
use super::gpus::parse_all;
use crate::reduce::{self, Budget, Reduced};

/// A count of batches, unlike a time, ends a reduction at the same place on every run.
pub(super) const BUDGET: Budget = Budget { time: None, batches: Some(40) };
/// A listed fault has a minimal case already, and each candidate for a mere doubt costs a search.
const SHORT_BUDGET: Budget = Budget { time: None, batches: Some(8) };
/// Opens the comment on the last line of a case. The hash of the rest follows, which shows whether it was edited.
const MARK: &str = " Written by difftest fuzz: ";

pub(super) struct Finding {
    /// Its `file` is the reduced case.
    pub outcome: Outcome,
    pub instructions: usize,
    pub count: u64,
}

/// A cause that has been seen and has no reduced case yet. Any thread can reduce it.
pub(super) struct Pending {
    seen_as: Cause,
    found: reduce::Finding,
    instructions: usize,
    count: u64,
}

pub(super) struct Reduction {
    of: Pending,
    reduced: Reduced,
    time: Duration,
}

impl Pending {
    fn is_new_fault(&self) -> bool {
        self.found.outcome.known.is_none() && self.found.outcome.verdict != Verdict::Differs
    }

    /// After Ctrl-C, the case is as far as it has come.
    pub(super) fn reduce(self, judge: &Judge) -> Result<Reduction> {
        let budget = if self.is_new_fault() { BUDGET } else { SHORT_BUDGET };
        let started = Instant::now();
        let reduced = reduce::reduce(judge, &self.found, budget, |_| {})?;
        Ok(Reduction { of: self, reduced, time: started.elapsed() })
    }
}

pub(super) type LitTest<'a> = &'a (dyn Fn(&Reduced) -> String + Sync);

pub(super) struct Findings<'a> {
    lit_test: LitTest<'a>,
    folder: &'a Path,
    found: BTreeMap<Cause, Finding>,
    pending: BTreeMap<Cause, Pending>,
    /// What a cause turned out to be, once all else was taken out of its function.
    reduced_to: BTreeMap<Cause, Cause>,
    /// The time that so many reductions took, one after another. It starts with a guess.
    spent: (Duration, u32),
}

impl<'a> Findings<'a> {
    pub(super) fn create(folder: &'a Path, lit_test: LitTest<'a>) -> Result<Self> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        let (found, pending, reduced_to) = Default::default();
        let spent = (Duration::from_secs(1), 1);
        Ok(Findings { lit_test, folder, found, pending, reduced_to, spent })
    }

    /// Calls `announce` if this is the first of its cause.
    pub(super) fn add(
        &mut self,
        features: &Features,
        function: &Printed,
        target: &Target,
        outcome: Outcome,
        announce: impl FnOnce(&Outcome),
    ) {
        let cause = Cause::of(&outcome, features);
        if let Some(finding) = self.found.get_mut(self.reduced_to.get(&cause).unwrap_or(&cause)) {
            finding.count += 1;
            return;
        }
        if !self.pending.contains_key(&cause) {
            announce(&Outcome { cause: cause.for_report(&outcome), ..outcome.clone() });
        }
        let (mir, instructions) = (Printed::join([function]), features.instructions);
        let found = reduce::Finding { mir, target: target.clone(), outcome };
        let mut new = Pending { seen_as: cause.clone(), found, instructions, count: 0 };
        if let Some(old) = self.pending.remove(&cause) {
            new.count = old.count;
            new = std::cmp::min_by_key(old, new, |it| it.instructions);
        }
        self.pending.insert(cause, Pending { count: new.count + 1, ..new });
    }

    pub(super) fn pending(&self) -> usize {
        self.pending.len()
    }

    /// A guess at how long it will take to reduce all that is pending.
    pub(super) fn time_to_settle(&self) -> Duration {
        let (time, reductions) = self.spent;
        time / reductions * self.pending.len().div_ceil(rayon::current_num_threads()) as u32
    }

    /// Takes up to `most` of what is pending: new convictions first, and listed faults last.
    pub(super) fn take_due(&mut self, most: usize) -> Vec<Pending> {
        let mut causes: Vec<Cause> = self.pending.keys().rev().cloned().collect();
        causes.sort_by_key(|it| !self.pending[it].is_new_fault());
        causes.iter().take(most).filter_map(|it| self.pending.remove(it)).collect()
    }

    /// Saves the case and calls `announce`, unless its cause turns out to have one.
    pub(super) fn keep(
        &mut self,
        reduction: Reduction,
        judge: &Judge,
        announce: impl FnOnce(&Finding),
    ) -> Result<()> {
        let Reduction { of: pending, reduced, time } = reduction;
        self.spent = (self.spent.0 + time, self.spent.1 + 1);
        let features = parse_all(&reduced.mir, &pending.found.target, judge.llc.release())
            .pop()
            .map(|it| Features::new(Some(&judge.pass), &it, false));
        let cause = features.map(|it| Cause::of_reduced(&reduced.outcome, &it));
        let cause = cause.unwrap_or_else(|| pending.seen_as.clone());
        self.reduced_to.insert(pending.seen_as, cause.clone());
        if let Some(finding) = self.found.get_mut(&cause) {
            finding.count += pending.count;
            return Ok(());
        }
        let finding = Finding { count: pending.count, ..self.save(&cause, reduced)? };
        announce(&finding);
        self.found.insert(cause, finding);
        Ok(())
    }

    fn save(&self, cause: &Cause, mut reduced: Reduced) -> Result<Finding> {
        reduced.outcome.cause = cause.for_report(&reduced.outcome);
        let path = write_case(self.folder, &cause.file_name(), &(self.lit_test)(&reduced))
            .with_context(|| format!("cannot write to {}", self.folder.display()))?;
        let outcome = Outcome { file: path.display().to_string(), ..reduced.outcome };
        Ok(Finding { outcome, instructions: reduced.instructions, count: 0 })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Finding> {
        self.found.values()
    }
}

/// Replaces the case that an earlier search left for this cause, unless somebody has edited it.
pub(super) fn write_case(folder: &Path, name: &str, case: &str) -> Result<PathBuf> {
    let (extension, comment) = if name.ends_with(".ll") { ("ll", ';') } else { ("mir", '#') };
    let (mut path, mark) = (folder.join(name), format!("{comment}{MARK}"));
    while !is_replaceable(&path, &mark)? {
        path.set_extension(format!("new.{extension}"));
    }
    files::replace(&path, signed(case, &mark))?;
    Ok(path)
}

fn signed(case: &str, mark: &str) -> String {
    format!("{case}{mark}{:08x}\n", xxh3_64(case.as_bytes()) >> 32)
}

fn is_replaceable(path: &Path, mark: &str) -> std::io::Result<bool> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        bytes => {
            let text = String::from_utf8_lossy(&bytes?).into_owned();
            Ok(text.rsplit_once(mark).is_some_and(|(case, _)| signed(case, mark) == text))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_case_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let write = |case| write_case(folder.path(), "a.mir", case).unwrap();
        let path = write("first\n");
        assert_eq!(write("second\n"), path);
        let edited = fs::read_to_string(&path).unwrap().replace("second", "mine");
        fs::write(&path, &edited).unwrap();
        assert_eq!(write("third\n"), folder.path().join("a.new.mir"));
        assert_eq!(fs::read_to_string(&path).unwrap(), edited);
    }
}
