//! Live progress on standard error: one line that is redrawn on a terminal, and a log elsewhere.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use difftest_results::Outcome;
use difftest_system::plain;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::findings::Finding;

const LOG_EVERY_SECONDS: u64 = 30;

pub(super) struct Progress {
    bar: ProgressBar,
    lines_logged: AtomicU64,
}

impl Progress {
    pub(super) fn start() -> Progress {
        let style =
            ProgressStyle::with_template("{spinner} {elapsed_precise}  {prefix}; {wide_msg}");
        let bar = ProgressBar::no_length()
            .with_style(style.expect("a valid template"))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Progress { bar, lines_logged: AtomicU64::new(0) }
    }

    pub(super) fn set_status(&self, status: String) {
        self.bar.set_message(status);
        self.advance(0);
    }

    pub(super) fn advance(&self, functions: u64) {
        self.bar.inc(functions);
        let (done, elapsed) = (self.bar.position(), self.bar.elapsed());
        let rate = done as f64 / elapsed.as_secs_f64().max(1.0);
        let line = format!("{done} functions, {rate:.0} a second");
        let due = elapsed.as_secs() / LOG_EVERY_SECONDS;
        if self.bar.is_hidden() && self.lines_logged.fetch_max(due, Ordering::Relaxed) < due {
            anstream::eprintln!("{} s: {line}; {}", elapsed.as_secs(), self.bar.message());
        }
        self.bar.set_prefix(line);
    }

    pub(super) fn announce_cause(&self, outcome: &Outcome) {
        self.say(&match &outcome.known {
            Some(id) => format!("known {}: {id}", outcome.verdict),
            None => format!("{}: {}", outcome.verdict, outcome.cause().unwrap_or_default()),
        });
    }

    pub(super) fn announce_case(&self, Finding { outcome, instructions, .. }: &Finding) {
        let status = if outcome.known.is_some() { "known" } else { "new" };
        self.say(&format!(
            "wrote {}: {status} {}, {instructions} instructions",
            outcome.file, outcome.verdict
        ));
    }

    pub(super) fn say(&self, what: &str) {
        let line = format!("{} s: {}", self.bar.elapsed().as_secs(), plain::line(what));
        self.bar.suspend(|| anstream::eprintln!("{line}"));
    }
}
