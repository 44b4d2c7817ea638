//! A reduced case as a lit test, and as text for an LLVM issue.

use difftest_results::{Blame, Outcome, Side, Target, Triage, Verdict, Version};
use difftest_system::{plain, shell};

use crate::check_lines::with_checks;
use crate::issue::Issue;
use crate::{evidence, triage};

const OTHER_FIX: &str = "After a fix that prints other code, run update_mir_test_checks.py.";

/// A program that shows a finding through llc's own pipeline.
pub struct IrReproducer<'a> {
    pub ir: &'a str,
    pub options: &'a [String],
    /// The finding on it.
    pub outcome: &'a Outcome,
    pub llc: Version,
    /// As that llc's tests spell it.
    pub target: Target,
}

pub struct Reproducer<'a> {
    pub mir: &'a str,
    /// The finding on it.
    pub outcome: &'a Outcome,
    pub llc: Version,
    /// As that llc's tests spell it.
    pub target: Target,
}

impl IrReproducer<'_> {
    /// The program under a RUN line and a comment on what goes wrong.
    pub fn file(&self) -> String {
        let run = format!("RUN: {} %s -o -", self.command());
        let comment = [run, String::new()].into_iter().chain(description(self.outcome, self.llc));
        let code = self
            .ir
            .split_inclusive('\n')
            .filter(|line| !line.contains("RUN:") || !line.starts_with(';'));
        commented(';', comment) + "\n" + &code.collect::<String>()
    }

    fn command(&self) -> String {
        let verifier = self.outcome.fails_llc_verifier().then(|| "-verify-machineinstrs".into());
        let words = self.target.flags().into_iter().chain(self.options.to_vec()).chain(verifier);
        format!("llc {}", shell::join(words))
    }
}

impl Reproducer<'_> {
    /// The case under a RUN line and a comment on what goes wrong.
    pub fn lit_test(&self) -> String {
        let mut comment = vec![self.run_line(), String::new()];
        comment.extend(description(self.outcome, self.llc));
        if let Some((_, meaning)) = self.expected() {
            comment.extend([String::new(), meaning.to_owned(), OTHER_FIX.to_owned()]);
        }
        commented('#', comment) + "\n" + &self.with_checks()
    }

    /// Markdown. `case` is the name of the file that it was reduced from.
    pub fn issue(
        &self,
        case: &str,
        program: Option<&IrReproducer>,
        facts: Option<&Triage>,
    ) -> String {
        let outcome = self.outcome;
        let title = format!("[AMDGPU] {}: {}: {}", outcome.pass, outcome.verdict, cause(outcome));
        let mut issue = Issue::new(&title);
        if outcome.blame == Some(Blame::Rust) || outcome.verdict == Verdict::Unsupported {
            issue.paragraph("The fault is difftest's, so report it there and not to LLVM.");
        }
        if let Some(id) = &outcome.known {
            issue.paragraph(&format!("difftest already lists this fault, as {id}."));
        }
        let origin = format!("{case}, reduced by difftest");
        if let Some(program) = program {
            issue.code("sh", &format!("{} input.ll -o -", program.command()));
            issue.file("input.ll", "llvm", &origin, program.ir);
            let (what, run) =
                (what_happens(program.outcome, self.llc), program.outcome.pass_instance());
            issue.paragraph(&format!("{what}, in {run}:"));
            issue.evidence(program.outcome);
            facts.inspect(|facts| triage::assembly(&mut issue, facts));
            issue.paragraph("To run the pass alone:");
        }
        issue.command(&self.target.flags(), &outcome.pass);
        let test = commented('#', [self.run_line()]) + "\n" + &self.with_checks();
        issue.file("input.mir", "yaml", &origin, &test);
        if let Some((_, meaning)) = self.expected() {
            issue.paragraph(&format!("It is a lit test. {meaning} {OTHER_FIX}"));
        }
        issue.paragraph(&format!("{}:", what_happens(outcome, self.llc)));
        issue.llc_output(outcome, true);
        if let Some(facts) = facts.filter(|_| program.is_none()) {
            triage::assembly(&mut issue, facts);
        }
        if outcome.blame != Some(Blame::Both) {
            issue.rust_output(outcome);
        }
        if let Some(facts) = facts {
            let followed = program.map_or(outcome, |it| it.outcome);
            triage::objections(&mut issue, facts, followed);
            triage::hardware(&mut issue, followed, &self.target);
            triage::releases(&mut issue, facts, self.llc);
        }
        issue.to_string()
    }

    fn run_line(&self) -> String {
        let filter = if self.expected().is_some() { " | FileCheck %s" } else { "" };
        let (target, pass) = (plain::line(&self.target.to_string()), &self.outcome.pass);
        format!("RUN: llc {target} -run-pass={pass} -verify-machineinstrs %s -o -{filter}")
    }

    /// A right output and what it is. Where llc ends well and is wrong, only FileCheck can make the
    /// test fail.
    fn expected(&self) -> Option<(&str, &str)> {
        let (side, meaning) = match self.outcome.has_rust_side() {
            true => (Side::Rust, "The checks are what difftest's own pass prints."),
            false => (Side::Input, "The checks are that the pass leaves the function as it is."),
        };
        let text = self.outcome.text(side).filter(|_| self.outcome.blame == Some(Blame::Llc))?;
        Some((&text.raw, meaning))
    }

    fn with_checks(&self) -> String {
        let checked = |(expected, _)| with_checks(self.mir, &self.outcome.function, expected);
        self.expected().map_or_else(|| self.mir.to_owned(), checked)
    }
}

fn commented(mark: char, lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("{mark} {line}").trim_end().to_owned() + "\n").collect()
}

/// What goes wrong, with its evidence.
fn description(outcome: &Outcome, llc: Version) -> Vec<String> {
    let mut evidence = evidence::lines_without_run(outcome);
    if !evidence.contains(&cause(outcome)) {
        evidence.insert(0, cause(outcome));
    }
    let mut lines = vec![format!("{}:", what_happens(outcome, llc))];
    lines.extend(evidence.iter().map(|line| format!("  {line}")));
    lines.extend(outcome.known.iter().map(|id| format!("Known as {}.", plain::line(id))));
    lines
}

fn cause(outcome: &Outcome) -> String {
    plain::line(&outcome.cause().unwrap_or_default())
}

fn what_happens(outcome: &Outcome, llc: Version) -> String {
    let llc = format!("llc {llc}");
    let who = match outcome.blame {
        Some(Blame::Rust) => "difftest's own pass".to_owned(),
        Some(Blame::Both) => format!("Like difftest's own pass, {llc}"),
        _ => llc,
    };
    let what = match outcome.verdict {
        Verdict::Miscompile => "miscompiles this function",
        Verdict::Invalid => "makes invalid code of this function",
        Verdict::Crash => "crashes on this function",
        Verdict::Timeout => "runs out of time on this function",
        Verdict::Unsupported => "reads or prints something here that difftest cannot read",
        _ if !outcome.has_rust_side() || outcome.verdict == Verdict::Differs => {
            "makes a change to this function that difftest's checks cannot judge"
        }
        _ => "and difftest's own pass print different code for this function",
    };
    format!("{who} {what}")
}
