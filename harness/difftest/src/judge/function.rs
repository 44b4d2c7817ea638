//! Judging one function.
//!
//! Nearly always the two sides print the same, and one check of the function that is still in
//! memory serves both. The rest is left open for [`super::dispute`].

use difftest_mir::{ErrorKind, Function, Style, print_function};

use super::dispute::Dispute;
use super::reader::{Reader, Unreadable};
use super::standing::{self, Standing};
use super::{Judge, checks, panics, replay};
use crate::config::Evidence;
use crate::llc::{Answer, Failure, FailureKind};
use crate::normalize::Normalizer;
use crate::results::{Blame, Outcome, Side, Text, Texts, Verdict};

const NOT_SSA: &str = "the function is not in SSA form, and the pass runs only on SSA";

/// One function on its way to a verdict.
pub(super) struct Hearing {
    outcome: Outcome,
    pub texts: Texts,
    /// What llc itself says went wrong.
    failure: Option<Failure>,
    pub llc: Standing,
    pub rust: Standing,
    /// What ties llc's output to listed faults.
    pub evidence: Evidence,
    pub dispute: Option<Dispute>,
    /// Why the function cannot be judged at all.
    pub obstacle: Option<Standing>,
}

impl Hearing {
    /// `written` is the function as its file has it.
    pub(super) fn open(
        outcome: Outcome,
        written: &str,
        answer: Answer,
        reader: &Reader,
        judge: &Judge,
    ) -> Hearing {
        let normalizer = &judge.config.normalizer;
        let mut hearing = Hearing {
            outcome: Outcome { flaky: answer.flaky, left_out: answer.left_out, ..outcome },
            texts: Texts { llc: answer.output.map(|it| normalizer.text(it)), ..Texts::default() },
            failure: answer.failure,
            llc: Standing::default(),
            rust: Standing::default(),
            evidence: Evidence::default(),
            dispute: None,
            obstacle: None,
        };
        if let Err(panic) = panics::catch(|| hearing.run_rust_side(reader, judge)) {
            hearing.rust = Standing::faulty(Verdict::Crash, panic);
        }
        hearing.texts.input.get_or_insert_with(|| normalizer.text(written.to_owned()));
        hearing
    }

    pub(super) fn name(&self) -> &str {
        &self.outcome.function
    }

    fn run_rust_side(&mut self, reader: &Reader, judge: &Judge) {
        let normalizer = &judge.config.normalizer;
        let input = match reader.function(self.name()) {
            Ok(input) => input,
            Err(error) => return self.obstacle = Some(self.unreadable_input(error)),
        };
        self.texts.input = Some(self.text_of(&input, normalizer));
        if !input.is_ssa() {
            return self.obstacle = Some(Standing::faulty(Verdict::Rejected, NOT_SSA));
        }
        if self.refusal().is_some() {
            return;
        }
        let mut output = input.clone();
        let trace = difftest_fold::run(&mut output);
        self.texts.rust = Some(self.text_of(&output, normalizer));
        if !self.sides_agree() {
            let theirs = self.texts.llc.as_ref();
            self.evidence = replay::evidence(&input, &trace, theirs, &judge.listed, normalizer);
            let is_new = !self.is_unchanged(Side::Rust);
            let for_llc = is_new.then(|| print_function(&output, Style::Readable));
            self.dispute = Some(Dispute { input, for_llc });
        } else if self.is_unchanged(Side::Rust) {
            (self.llc, self.rust) = (Standing::unchanged(), Standing::unchanged());
        } else {
            self.rust = checks::examine(&input, &output, Side::Rust);
            self.llc = self.rust.shared_with(Side::Llc);
        }
    }

    /// Prints a function, and normalizes it unless that very text has been normalized already.
    fn text_of(&self, function: &Function, normalizer: &Normalizer) -> Text {
        let raw = print_function(function, Style::Full);
        match [&self.texts.llc, &self.texts.input].into_iter().flatten().find(|it| it.raw == raw) {
            Some(same) => Text { raw, normalized: same.normalized.clone() },
            None => normalizer.text(raw),
        }
    }

    fn unreadable_input(&self, error: Unreadable) -> Standing {
        let printed = self.texts.llc.as_ref().map_or("", |text| &text.raw);
        let is_not_ssa = |line: &str| line.starts_with("isSSA:") && line.ends_with("false");
        if printed.lines().any(is_not_ssa) {
            return Standing::faulty(Verdict::Rejected, NOT_SSA);
        }
        let is_too_large = error.kind == ErrorKind::Limit;
        let verdict = if is_too_large { Verdict::Rejected } else { Verdict::Unsupported };
        Standing { log: error.log, ..Standing::faulty(verdict, error.reason) }
    }

    fn refusal(&self) -> Option<&Failure> {
        self.failure.as_ref().filter(|failure| failure.kind == FailureKind::Refused)
    }

    fn sides_agree(&self) -> bool {
        self.same_text(Side::Llc, Side::Rust)
    }

    pub(super) fn is_unchanged(&self, side: Side) -> bool {
        self.same_text(side, Side::Input)
    }

    fn same_text(&self, one: Side, other: Side) -> bool {
        let both = self.texts.of(one).zip(self.texts.of(other));
        both.is_some_and(|(one, other)| one.normalized == other.normalized)
    }

    pub(super) fn close(mut self) -> Outcome {
        let same_text = self.sides_agree();
        if let Some(refusal) = self.refusal() {
            let mut rejection = Standing::failed(refusal, Side::Input);
            // Our own message shows the place in the user's file, where llc's says `<stdin>`.
            let ours = self.obstacle.take().and_then(|obstacle| obstacle.log);
            rejection.log =
                ours.into_iter().chain(rejection.log).reduce(|a, b| a + "\n\nllc says:\n" + &b);
            self.obstacle = Some(rejection);
        } else if let Some(failure) = &self.failure {
            self.llc.overrule(Standing::failed(failure, Side::Llc));
            if same_text {
                // llc's verifier has seen our text too.
                self.rust = self.llc.shared_with(Side::Rust);
            }
        }
        match self.obstacle {
            Some(obstacle) if obstacle.fault == Some(Verdict::Rejected) => {
                obstacle.record(&mut self.outcome, Some(Blame::Input));
            }
            Some(obstacle) if self.llc.fault.is_none() => obstacle.record(&mut self.outcome, None),
            _ => standing::decide(&mut self.outcome, self.llc, self.rust, same_text),
        }
        self.outcome.set_texts(self.texts);
        self.outcome
    }
}
