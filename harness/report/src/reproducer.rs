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
            let meaning = match self.outcome.has_rust_side() {
                true => "The checks are what difftest's own pass prints.",
                false => "The check is that llc no longer prints the wrong instruction.",
            };
            comment.extend([String::new(), meaning.into()]);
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
            _ if !self.outcome.has_rust_side() => {
                "makes a change to this function that difftest's checks cannot judge"
            }
            _ => "and difftest's own pass print different code for this function",
        };
        format!("{who} {what}")
    }

    /// Where llc ends well and is wrong, only FileCheck can make the test fail.
    fn checks(&self) -> Vec<String> {
        let check = |directive: &str, text: &str| {
            let has_pattern = text.contains("{{") || text.contains("[[");
            let modifier = if has_pattern { "{LITERAL}" } else { "" };
            format!("{directive}{modifier}: {}", text.trim())
        };
        match self.outcome.text(Side::Rust) {
            _ if self.outcome.blame != Some(Blame::Llc) => Vec::new(),
            Some(ours) => {
                Listing::new(&ours.raw).instructions().map(|it| check("CHECK", it.1.text)).collect()
            }
            None => self.wrong_line().map(|line| check("CHECK-NOT", line)).into_iter().collect(),
        }
    }

    /// The instruction that the evidence quotes, if the input does not have it too.
    fn wrong_line(&self) -> Option<&str> {
        let output = Listing::new(&self.outcome.text(Side::Llc)?.raw);
        let line = output.lines[output.find_instruction(self.outcome.wrong_instruction()?)?].text;
        (!self.outcome.text(Side::Input)?.raw.contains(line)).then_some(line)
    }
}
