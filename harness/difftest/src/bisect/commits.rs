//! Bisecting over the commits of a checkout, by building each one that is tried.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use difftest_llc::Llc;
use difftest_results::{Bisection, Located, Mark};
use difftest_system::process::{self, Ending, Limits};

use super::checkout::Checkout;
use super::git::Git;
use super::history::{History, Trial};
use super::journal::Journal;
use super::search::Search;
use super::subject::Subject;
use super::walk::Walk;

/// How to get an llc out of a checkout.
pub struct Build {
    pub dir: PathBuf,
    pub command: String,
    pub llc: PathBuf,
}

/// Builds and judges commits between two ends.
pub fn over_commits(subject: &Subject, good: &str, bad: &str, build: &Build) -> Result<Bisection> {
    let git = Git::open(&build.dir)?;
    let checkout = Checkout::borrow(git.clone())?;
    let (older, newer) = (git.resolve(good)?, git.resolve(bad)?);
    let base = git
        .merge_base(&older, &newer)
        .with_context(|| format!("{good} and {bad} share no history; is the clone shallow?"))?;
    ensure!(older != newer, "--good and --bad are the same commit");
    ensure!(
        base != newer,
        "--good {good} is newer than --bad {bad}; swap them: --good is the older end, whichever \
         has the fault"
    );
    let question = (subject.fingerprint(), &older, &newer, &build.command, &build.llc);
    let journal = Journal::open(&checkout.folder, &question)?;
    anstream::eprintln!("build logs are kept in {}", checkout.logs().display());
    let commits = Commits { checkout, journal, build, limits: subject.limits };

    let line = line_between(&git, &older, &base, &newer)?;
    let mut walk = Walk::begin(subject, commits, &line)?;
    if base != older && walk.visit(&base, Search::new(line.len()).steps_left())? == Mark::Newer {
        bail!(
            "the change is on the branch of --good: the commit that it branched from already \
             behaves as --bad does; bisect with --good {base} --bad {good}"
        );
    }
    let mut found = walk.narrow(&line)?;
    while let Some(line) = merged_branch(&mut walk, &git, &found)? {
        found = walk.narrow(&line)?;
    }
    Ok(walk.conclude(found))
}

/// An `older` that is on a branch of its own, as release tags are, stands before its `base`.
fn line_between(git: &Git, older: &str, base: &str, newer: &str) -> Result<Vec<String>> {
    let apart = (older != base).then(|| older.to_owned());
    Ok(apart.into_iter().chain(git.chain(base, newer)?).collect())
}

/// If a merge was found and the change came with what it merged, the commits of that branch.
fn merged_branch(
    walk: &mut Walk<Commits>,
    git: &Git,
    found: &Located,
) -> Result<Option<Vec<String>>> {
    let [commit] = &found.suspects[..] else { return Ok(None) };
    let parents = git.parents(commit)?;
    for tip in parents.iter().filter(|&parent| parents.len() > 1 && *parent != found.before) {
        let base = git.merge_base(&found.before, tip).filter(|base| base != tip);
        let Some(base) = base else { continue };
        let line = git.chain(&base, tip)?;
        let left = Search::new(line.len()).steps_left();
        if walk.visit(tip, left + 1)? == Mark::Newer && walk.visit(&base, left)? == Mark::Older {
            return Ok(Some(line));
        }
    }
    Ok(None)
}

struct Commits<'a> {
    checkout: Checkout,
    journal: Journal,
    build: &'a Build,
    limits: Limits,
}

impl Commits<'_> {
    /// A relative `--llc` starts from the checkout, as the build does, or else from here.
    fn built_llc(&self) -> Result<Llc> {
        let in_checkout = self.checkout.git.dir.join(&self.build.llc);
        let from_here = Path::new(".").join(&self.build.llc);
        let path =
            if !in_checkout.exists() && from_here.exists() { from_here } else { in_checkout };
        Llc::open(&path, self.limits)
    }
}

impl History for Commits<'_> {
    fn trial(&mut self, point: &str, judge: &dyn Fn(&Llc) -> Result<Trial>) -> Result<Trial> {
        if let Some(trial) = self.journal.recall(point) {
            anstream::eprintln!("  known from the run that was interrupted");
            return Ok(trial);
        }
        let ending = self.checkout.build(point, &self.build.command)?;
        let trial = match ending.is_success().then(|| self.built_llc()) {
            Some(Ok(llc)) => judge(&llc)?,
            Some(Err(error)) => Err(format!("the build left no llc that works: {error:#}")),
            None => Err(format!("the build {ending}; see {}", self.checkout.log(point).display())),
        };
        process::check_interrupt()?;
        // A build that was killed, as at a job's time limit, says nothing of its commit.
        if !matches!(ending, Ending::Signalled(_)) {
            self.journal.record(point, &trial)?;
        }
        Ok(trial)
    }

    fn label(&self, point: &str) -> String {
        let subject = self.checkout.git.subject(point).unwrap_or_default();
        format!("{point:.12} \"{subject}\"")
    }

    fn settled(&self) {
        self.journal.discard();
    }
}
