//! Bisecting over released builds.

use anyhow::{Result, ensure};
use difftest_llc::Llc;
use difftest_llc::release::{self, Number, find_llc};
use difftest_results::{Bisection, Version};
use difftest_system::process::{self, Limits};

use super::history::{History, Trial};
use super::subject::Subject;
use super::walk::Walk;

/// Each end is a release number, or the path of an llc, which takes its place by its version.
pub fn over_releases(subject: &Subject, good: &str, bad: &str) -> Result<Bisection> {
    let (older, good) = end(good, subject.limits)?;
    let (newer, bad) = end(bad, subject.limits)?;
    ensure!(
        older <= newer,
        "--good {good} is newer than --bad {bad}; swap them: --good is the older end, whichever \
         has the fault"
    );
    let releases = release::all().or_else(|error| {
        process::check_interrupt()?;
        anstream::eprintln!("warning: trying only the releases in the cache: {error:#}");
        release::cached()
    })?;
    let between = releases.iter().filter(|&&it| older < it && it < newer).map(Version::to_string);
    let line: Vec<String> = [good].into_iter().chain(between).chain([bad]).collect();
    let mut walk = Walk::begin(subject, Releases(subject.limits), &line)?;
    let found = walk.narrow(&line)?;
    Ok(walk.conclude(found))
}

/// An end's version, and its name in the line.
fn end(given: &str, limits: Limits) -> Result<(Version, String)> {
    let is_release = given.parse::<Number>().is_ok();
    ensure!(
        is_release || which::which(given).is_ok(),
        "`{given}` is neither a release number nor an llc; for commits, add --git, --build and --llc"
    );
    let version = find_llc(Some(given.as_ref()), limits)?.version;
    Ok((version, if is_release { version.to_string() } else { given.to_owned() }))
}

struct Releases(Limits);

impl History for Releases {
    fn trial(&mut self, point: &str, judge: &dyn Fn(&Llc) -> Result<Trial>) -> Result<Trial> {
        match find_llc(Some(point.as_ref()), self.0) {
            Ok(llc) => judge(&llc),
            Err(error) => process::check_interrupt().map(|()| Err(format!("{error:#}"))),
        }
    }

    fn label(&self, point: &str) -> String {
        if point.parse::<Number>().is_ok() { format!("LLVM {point}") } else { point.to_owned() }
    }
}
