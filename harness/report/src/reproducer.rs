//! A reduced case as a lit test, and as text for an LLVM issue.

use difftest_results::listing::Listing;
use difftest_results::{Blame, Outcome, Side, Target, Verdict, Version};
use difftest_system::plain;

use crate::evidence;
use crate::issue::Issue;

pub struct Reproducer<'a> {
    pub mir: &'a str,
    /// The finding on it.
    pub outcome: &'a Outcome,
    pub llc: Version,
    /// As that llc spells it.
    pub target: Target,
}

impl Reproducer<'_> {
    /// The case under a RUN line and a comment on what goes wrong.
    pub fn lit_test(&self) -> String {
        let checks = self.checks();
        let filter = if checks.is_empty() { "" } else { " | FileCheck %s" };
        let (target, pass) = (plain::line(&self.target.to_string()), &self.outcome.pass);
        let mut comment = vec![
            format!("RUN: llc {target} -run-pass={pass} -verify-machineinstrs %s -o -{filter}"),
            String::new(),
            format!("{}:", self.what_happens()),
        ];
        let mut evidence = evidence::lines_without_run(self.outcome);
        if !evidence.contains(&self.cause()) {
            evidence.insert(0, self.cause());
        }
        comment.extend(evidence.iter().map(|line| format!("  {line}")));
        comment
            .extend(self.outcome.known.iter().map(|id| format!("Known as {}.", plain::line(id))));
        if !checks.is_empty() {
            comment
                .extend([String::new(), "The checks are what difftest's own pass prints.".into()]);
            comment.extend(checks);
        }
        let lines = comment.iter().map(|line| format!("# {line}").trim_end().to_owned() + "\n");
        lines.collect::<String>() + "\n" + self.mir
    }

    /// Markdown. `case` is the name of the file that it was reduced from.
    pub fn issue(&self, case: &str) -> String {
        let outcome = self.outcome;
        let mut issue = Issue::new(&format!(
            "[AMDGPU] {}: {}: {}",
            outcome.pass,
            outcome.verdict,
            self.cause()
        ));
        if outcome.blame == Some(Blame::Rust) || outcome.verdict == Verdict::Unsupported {
            issue.paragraph("The fault is difftest's, so report it there and not to LLVM.");
        }
        if let Some(id) = &outcome.known {
            issue.paragraph(&format!("difftest already lists this fault, as {id}."));
        }
        issue.reproducer(&format!("{case}, reduced by difftest"), self.mir, outcome);
        issue.paragraph(&format!("{}:", self.what_happens()));
        issue.llc_output(outcome, true);
        if outcome.blame != Some(Blame::Both) {
            issue.rust_output(outcome);
        }
        issue.to_string()
    }

    fn cause(&self) -> String {
        plain::line(&self.outcome.cause().unwrap_or_default())
    }

    fn what_happens(&self) -> String {
        let llc = format!("llc {}", self.llc);
        let who = match self.outcome.blame {
            Some(Blame::Rust) => "difftest's own pass".to_owned(),
            Some(Blame::Both) => format!("Like difftest's own pass, {llc}"),
            _ => llc,
        };
        let what = match self.outcome.verdict {
            Verdict::Miscompile => "miscompiles this function",
            Verdict::Invalid => "makes invalid code of this function",
            Verdict::Crash => "crashes on this function",
            Verdict::Timeout => "runs out of time on this function",
            Verdict::Unsupported => "reads or prints something here that difftest cannot read",
            _ => "and difftest's own pass print different code for this function",
        };
        format!("{who} {what}")
    }

    /// Where llc ends well and is wrong, only FileCheck can make the test fail.
    fn checks(&self) -> Vec<String> {
        let ours = self.outcome.text(Side::Rust);
        let Some(ours) = ours.filter(|_| self.outcome.blame == Some(Blame::Llc)) else {
            return Vec::new();
        };
        let check = |text: &str| {
            let has_pattern = text.contains("{{") || text.contains("[[");
            let modifier = if has_pattern { "{LITERAL}" } else { "" };
            format!("CHECK{modifier}: {}", text.trim())
        };
        Listing::new(&ours.raw).instructions().map(|(_, line)| check(line.text)).collect()
    }
}
