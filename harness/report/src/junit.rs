//! junit.xml: a suite for each file and target, and a test for each function.
//!
//! A test fails exactly when it fails the run. An expected finding is skipped, never passed.

use std::io::Write;

use anyhow::Result;
use askama::Template;
use difftest_results::{Outcome, Run};
use difftest_system::plain;

use crate::category::{self, Category};
use crate::folder::{Deferred, MARK};
use crate::summary::GroupKey;
use crate::{commands, evidence, wording};

pub(crate) struct Junit {
    suites: Deferred,
    tests: usize,
    failures: usize,
    skipped: usize,
}

#[derive(Template)]
#[template(path = "suite.xml")]
struct Suite {
    name: String,
    tests: Vec<Test>,
    failures: usize,
    skipped: usize,
}

struct Test {
    name: String,
    finding: Option<Finding>,
}

struct Finding {
    fails: bool,
    label: String,
    message: String,
    details: String,
}

impl Junit {
    pub(crate) fn new(suites: Deferred) -> Self {
        Self { suites, tests: 0, failures: 0, skipped: 0 }
    }

    pub(crate) fn push(&mut self, batch: &[Outcome], run: &Run) -> Result<()> {
        let test =
            |it: &Outcome| Test { name: it.title_with_pass(), finding: Finding::of(it, run) };
        let tests: Vec<_> = batch.iter().map(test).collect();
        let findings = || tests.iter().filter_map(|test| test.finding.as_ref());
        let failures = findings().filter(|finding| finding.fails).count();
        let skipped = findings().count() - failures;
        self.tests += tests.len();
        self.failures += failures;
        self.skipped += skipped;
        let name = plain::escaped(format!("{} {}", batch[0].file, batch[0].target).trim_end());
        Ok(Suite { name, tests, failures, skipped }.write_into(&mut self.suites.0)?)
    }

    pub(crate) fn finish<W: Write>(self, run: &Run, mut out: W) -> Result<W> {
        let Self { suites, tests, failures, skipped } = self;
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{MARK}")?;
        write!(
            out,
            "<testsuites name=\"difftest\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" \
             skipped=\"{skipped}\" time=\"{:.3}\">",
            run.seconds
        )?;
        suites.copy_to(&mut out)?;
        writeln!(out, "\n</testsuites>")?;
        Ok(out)
    }
}

impl Finding {
    fn of(outcome: &Outcome, run: &Run) -> Option<Self> {
        let fails = match Category::of(outcome, run) {
            Category::Failing => true,
            Category::Known | Category::Unchanged => false,
            _ => return None,
        };
        let key = GroupKey::of(outcome, run)?;
        let mut facts = category::tags(outcome, run);
        facts.extend(key.blame.map(|blame| wording::blame(blame, run)));
        let facts =
            if facts.is_empty() { String::new() } else { format!(" ({})", facts.join(", ")) };
        let mut details = wording::changes(outcome);
        details.extend(evidence::lines(outcome, run));
        let commands = commands::for_outcome(outcome, run);
        details.extend(commands.iter().map(|it| format!("{}: {}", it.purpose, it.text)));
        let message = format!("{}{facts}: {}", key.label(), key.cause);
        Some(Self { fails, label: key.label(), message, details: details.join("\n") })
    }
}
