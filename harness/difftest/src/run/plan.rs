//! Deciding what a run will do, before llc is started.
//!
//! Each file is read here and again when its turn comes, so that a plan holds no text.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use difftest_amdgpu::Release;
use difftest_judge::Pass;
use difftest_llc::{Clang, can_share_llc};
use difftest_mir::Documents;
use difftest_results::{CaseKind, Shard, SkipReason, Skipped, Target};
use rayon::prelude::*;
use regex::Regex;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::shard;
use crate::case::{self, Case, Found, Lines, NoTarget};
use crate::config::Config;

/// Starting llc takes as long as reading this many bytes.
const START_COST: u64 = 150_000;

/// Which files and functions the user asked for.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub pass: Pass,
    pub config: &'a Config,
    pub all: bool,
    pub filter: Option<&'a Regex>,
    /// The target for a case with no RUN line.
    pub fallback: Option<&'a Target>,
}

impl Selection<'_> {
    pub(super) fn wants(&self, file: &str, function: &str) -> bool {
        self.filter.is_none_or(|filter| filter.is_match(file) || filter.is_match(function))
    }

    /// Any file is a test of some pass.
    fn takes_every_file(&self) -> bool {
        self.all || self.pass.is_all()
    }

    /// The error for a run with nothing to do.
    pub fn no_cases(&self, skipped: &[Skipped]) -> String {
        let advice = match (self.filter, skipped) {
            (Some(filter), _) => {
                format!("no function's name or file's path matches --filter {filter}")
            }
            (None, [first, ..]) => {
                format!(
                    "{} skipped, such as {:?}, because {}",
                    skipped.len(),
                    first.file,
                    first.reason
                )
            }
            (None, []) if self.takes_every_file() => {
                "give a folder that has .mir, .ll, .bc, .cl or .hip files".to_owned()
            }
            (None, []) => format!(
                "in a folder, a file counts when a RUN line names {}; name the file itself, or use \
                 --all to take every AMDGPU file",
                self.pass.info.argument
            ),
        };
        format!("no cases found: {advice}")
    }
}

/// The files of a run, each with its targets.
pub struct Plan<'a> {
    pub(super) selection: Selection<'a>,
    pub(super) files: Vec<PlannedFile>,
    pub skipped: Vec<Skipped>,
    /// How many files in the folders are no test of the pass.
    pub passed_over: usize,
    /// The same for every shard of one run.
    pub fingerprint: String,
}

pub(super) struct PlannedFile {
    pub found: Found,
    pub name: String,
    /// Or why the file cannot be run at all.
    pub targets: Result<Vec<Target>, String>,
    pub size: u64,
    /// Its functions can go through one llc with those of other files.
    pub can_share: bool,
    skipped: Vec<SkipReason>,
    hash: u64,
}

impl<'a> Plan<'a> {
    pub fn make(
        paths: &[PathBuf],
        selection: Selection<'a>,
        shard: Option<Shard>,
    ) -> Result<Plan<'a>> {
        let found = case::discover(paths)?.into_par_iter();
        let passed_over = AtomicUsize::new(0);
        let mut files: Vec<_> =
            found.filter_map(|it| PlannedFile::of(it, selection, &passed_over)).collect();
        ensure!(files.iter().any(|file| file.runs() > 0), selection.no_cases(&skipped(&files)));
        // This is a flag that was forgotten, and not a finding.
        let untargeted = Err(NoTarget.to_string());
        ensure!(
            files.iter().any(|file| file.targets != untargeted),
            "{}: {NoTarget}",
            files[0].name
        );

        let mut fingerprint = Xxh3::new();
        fingerprint.update(selection.config.canonical.as_bytes());
        fingerprint.update(selection.pass.info.argument.as_bytes());
        for file in &files {
            fingerprint.update(format!("{:?}", (&file.name, file.hash, &file.targets)).as_bytes());
        }
        if let Some(Shard { index, count }) = shard {
            let weighed: Vec<_> = files.iter().map(|file| (&*file.name, file.weight())).collect();
            let mut shards = shard::assign(&weighed, count).into_iter();
            files.retain(|_| shards.next() == Some(index));
        }
        Ok(Plan {
            selection,
            skipped: skipped(&files),
            passed_over: passed_over.into_inner(),
            fingerprint: format!("{:016x}", fingerprint.digest()),
            files,
        })
    }

    /// Skips the kernels in folders if there is no clang. For one that was named, that is an error.
    pub fn require_clang(&mut self, clang: &Clang) -> Result<()> {
        for file in self.files.iter_mut().filter(|file| CaseKind::is_kernel(&file.found.path)) {
            let (Ok(Case::Kernel(kernel)), Ok([target])) =
                (file.found.read(self.selection.config), file.targets.as_deref())
            else {
                continue;
            };
            match clang.require(&kernel, target) {
                Err(error) if file.found.is_named => return Err(error),
                Err(_) => {
                    self.skipped.push(SkipReason::NoClang.of(&file.name));
                    file.targets = Ok(Vec::new());
                }
                Ok(_) => {}
            }
        }
        Ok(())
    }

    pub fn warnings(&self, release: Release) -> Vec<String> {
        self.files.iter().flat_map(|file| file.warnings(release)).collect()
    }
}

impl PlannedFile {
    /// None if the file is no case, or has nothing that the filter wants.
    fn of(found: Found, selection: Selection, passed_over: &AtomicUsize) -> Option<PlannedFile> {
        let case = found.read(selection.config);
        let (name, targets, skipped) = (found.name(), Ok(Vec::new()), Vec::new());
        let mut file =
            PlannedFile { found, name, targets, size: 0, can_share: false, skipped, hash: 0 };
        let case = match case {
            Ok(case) => case,
            Err(error) => {
                file.targets = Err(format!("cannot read the file: {error:#}"));
                return selection.wants(&file.name, "").then_some(file);
            }
        };
        if !(file.found.is_named
            || selection.takes_every_file()
            || case.names_pass(selection.pass.info))
        {
            passed_over.fetch_add(1, Ordering::Relaxed);
            return None;
        }
        if let Case::Mir(text) = &case {
            let documents = Documents::split(text);
            let names = documents.functions.iter().map(|function| &*function.name);
            if !names.chain([""]).any(|function| selection.wants(&file.name, function)) {
                return None;
            }
            file.can_share = can_share_llc(&documents);
        }
        let lines = if selection.takes_every_file() { Lines::All } else { Lines::ForThePass };
        match case.targets(selection.pass.info, lines, selection.fallback) {
            Ok(targets) => (file.targets, file.skipped) = (Ok(targets.runs), targets.skipped),
            Err(error) if error.is::<NoTarget>() && !file.found.is_named => {
                file.skipped.push(SkipReason::NoTarget);
            }
            Err(error) => file.targets = Err(format!("{error:#}")),
        }
        (file.size, file.hash) = (case.bytes().len() as u64, xxh3_64(case.bytes()));
        Some(file)
    }

    fn runs(&self) -> u64 {
        self.targets.as_ref().map_or(1, |targets| targets.len() as u64)
    }

    fn weight(&self) -> u64 {
        self.runs() * self.cost()
    }

    /// Roughly the time that one target takes, in bytes read.
    pub(super) fn cost(&self) -> u64 {
        self.size + if self.can_share { START_COST / 10 } else { START_COST }
    }

    fn warnings(&self, release: Release) -> impl Iterator<Item = String> {
        let gpus = self.targets.iter().flatten().filter_map(Target::gpu);
        let taken = if release.is_ahead_of_tables() {
            "the nearest that difftest knows"
        } else {
            "a generic one"
        };
        let unknown = gpus.filter(|gpu| !difftest_results::is_known_gpu(gpu));
        unknown.map(move |gpu| format!("{}: unknown GPU `{gpu}`, taken as {taken}", self.name))
    }
}

fn skipped(files: &[PlannedFile]) -> Vec<Skipped> {
    files.iter().flat_map(|file| file.skipped.iter().map(|reason| reason.of(&file.name))).collect()
}
