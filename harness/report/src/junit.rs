//! junit.xml: a suite for each file and target, and a test for each function.
//!
//! A test fails exactly when it fails the run. An expected finding is skipped, never passed.
//! Where that would be too large for a CI server, only failures are listed and the rest is counted.

use std::io::Write;

use anyhow::Result;
use askama::Template;
use difftest_results::{Outcome, Run};
use difftest_system::plain;

use crate::category::{self, Category};
use crate::folder::{Deferred, MARK};
use crate::summary::GroupKey;
use crate::{commands, evidence, wording};

/// GitLab refuses a file of 30 MB.
const MAX_BYTES: usize = 29_000_000;
/// Past this, the short form lists a failure without its details.
const MAX_DETAILED_BYTES: usize = 10_000_000;

/// Which form fits is known only at the end, so both are written.
pub(crate) struct Junit {
    all: Counts,
    /// None once it is too large.
    whole: Option<Body>,
    short: Body,
}

struct Body {
    suites: Deferred,
    bytes: usize,
    counts: Counts,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    tests: usize,
    failures: usize,
    skipped: usize,
}

#[derive(Default, Template)]
#[template(path = "suite.xml")]
struct Suite<'a> {
    name: &'a str,
    counts: Counts,
    /// Markup.
    tests: String,
}

#[derive(Template)]
#[template(path = "test.xml")]
struct Test<'a> {
    suite: &'a str,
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
    pub(crate) fn new(whole: Deferred, short: Deferred) -> Self {
        let body = |suites| Body { suites, bytes: 0, counts: Counts::default() };
        Self { all: Counts::default(), whole: Some(body(whole)), short: body(short) }
    }

    pub(crate) fn push(&mut self, batch: &[Outcome], run: &Run) -> Result<()> {
        let name = plain::escaped(format!("{} {}", batch[0].file, batch[0].target).trim_end());
        let [mut whole, mut short] = [(); 2].map(|()| Suite { name: &name, ..Suite::default() });
        for outcome in batch {
            let finding = Finding::of(outcome, run);
            let mut test = Test { suite: &name, name: outcome.title_with_pass(), finding };
            self.all.add(Counts::of(&test));
            if self.whole.is_some() {
                whole.push(&test)?;
            }
            let bytes = self.short.bytes + short.tests.len();
            if let Some(finding) = test.finding.as_mut().filter(|it| it.fails && bytes < MAX_BYTES)
            {
                if bytes > MAX_DETAILED_BYTES {
                    finding.details.clear();
                }
                short.push(&test)?;
            }
        }
        if let Some(body) = &mut self.whole {
            body.push(&whole)?;
        }
        self.whole.take_if(|body| body.bytes > MAX_BYTES);
        self.short.push(&short)
    }

    pub(crate) fn finish<W: Write>(self, run: &Run, mut out: W) -> Result<W> {
        let body = match self.whole {
            Some(whole) => whole,
            None => self.short.with_the_rest_of(self.all)?,
        };
        let Counts { tests, failures, skipped } = body.counts;
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{MARK}")?;
        write!(
            out,
            "<testsuites name=\"difftest\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" \
             skipped=\"{skipped}\" time=\"{:.3}\">",
            run.seconds
        )?;
        body.suites.copy_to(&mut out)?;
        writeln!(out, "\n</testsuites>")?;
        Ok(out)
    }
}

impl Body {
    fn push(&mut self, suite: &Suite) -> Result<()> {
        if suite.counts.tests > 0 {
            let xml = suite.render()?;
            self.bytes += xml.len();
            self.counts.add(suite.counts);
            self.suites.0.write_all(xml.as_bytes())?;
        }
        Ok(())
    }

    /// Adds one test for each kind of result that is not listed.
    fn with_the_rest_of(mut self, all: Counts) -> Result<Self> {
        let mut suite = Suite { name: "not listed, to keep this file small", ..Suite::default() };
        let rest = [
            ("other findings", all.failures - self.counts.failures, Some(true)),
            ("known and unchanged findings", all.skipped, Some(false)),
            ("functions that pass", all.tests - all.failures - all.skipped, None),
        ];
        for (what, count, fails) in rest.into_iter().filter(|it| it.1 > 0) {
            let name = format!("{what}: {}", wording::grouped(count));
            let finding = fails.map(|fails| Finding {
                fails,
                label: "findings".to_owned(),
                message: "index.html and results.json list them".to_owned(),
                details: String::new(),
            });
            suite.push(&Test { suite: suite.name, name, finding })?;
        }
        self.push(&suite)?;
        Ok(self)
    }
}

impl Suite<'_> {
    fn push(&mut self, test: &Test) -> Result<()> {
        self.counts.add(Counts::of(test));
        Ok(test.render_into(&mut self.tests)?)
    }
}

impl Counts {
    fn of(test: &Test) -> Self {
        let fails = test.finding.as_ref().map(|finding| finding.fails);
        Self {
            tests: 1,
            failures: (fails == Some(true)).into(),
            skipped: (fails == Some(false)).into(),
        }
    }

    fn add(&mut self, other: Self) {
        self.tests += other.tests;
        self.failures += other.failures;
        self.skipped += other.skipped;
    }
}

impl Finding {
    fn of(outcome: &Outcome, run: &Run) -> Option<Self> {
        let fails = match Category::of(outcome, run) {
            Category::Failing => true,
            Category::Worse | Category::Known | Category::Unchanged => false,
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
