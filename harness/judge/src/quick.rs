//! Judging many functions of a kind, of which only the findings are wanted.
//!
//! Where both sides print the same, or a pass with no Rust side is proved right without a solver, the
//! interpreter has only a few trials. That finds a fault sooner than looking hard at each function.
//! Whatever is not plainly right is judged in full.

use std::cmp::Reverse;

use anyhow::Result;
use difftest_fold::StepKind;
use difftest_llc::Answer;
use difftest_mir::{Document, Documents, Function, Style, print_function};
use difftest_results::{Outcome, Rewrite, Side, Target, Verdict};
use rayon::prelude::*;

use crate::check;
use crate::check_result::CheckResult;
use crate::effort::Effort;
use crate::judge::Judge;
use crate::reader::{Reader, Source};
use crate::{outputs, panics};

/// What a quick check made of one function.
#[derive(Debug, Default)]
pub struct Glance {
    /// None if all is plainly right. Of several passes, the one with the most to report gives it.
    pub outcome: Option<Outcome>,
    /// Empty unless they were asked for.
    pub rewrites: Vec<Rewrite>,
    /// How many of its changes were proved, and then put to trials as a test of the proof.
    pub proofs: u64,
}

/// The functions of a file, and what llc printed for them.
struct Readers<'a> {
    inputs: Reader<'a>,
    outputs: Reader<'a>,
    lists_rewrites: bool,
}

impl Judge<'_> {
    /// One entry for each function of the source, in its order.
    pub fn quick_check(
        &self,
        source: Source,
        target: &Target,
        lists_rewrites: bool,
    ) -> Result<Vec<Glance>> {
        let interest = |outcome: &Option<Outcome>| {
            outcome
                .as_ref()
                .map(|it| (it.verdict.is_finding(false), it.known.is_none(), Reverse(it.verdict)))
        };
        let mut kept = Vec::new();
        for mut judge in self.for_each_pass()? {
            judge.effort = Effort::Doubting;
            let glances = judge.quick_check_one_pass(source, target, lists_rewrites)?;
            kept.resize_with(glances.len(), Glance::default);
            for (kept, Glance { outcome, rewrites, proofs }) in kept.iter_mut().zip(glances) {
                kept.rewrites.extend(rewrites);
                kept.proofs += proofs;
                if interest(&outcome) > interest(&kept.outcome) {
                    kept.outcome = outcome;
                }
            }
        }
        Ok(kept)
    }

    fn quick_check_one_pass(
        &self,
        source: Source,
        target: &Target,
        lists_rewrites: bool,
    ) -> Result<Vec<Glance>> {
        let (file, mir) = (Documents::split(source.mir), self.llc.in_our_numbers(source.mir));
        let answers = self.runner(target).run(&file)?;
        let inputs = Reader::of_input(Source { mir: &mir, ..source }, target, self.llc.release());
        let printed = answers.iter().filter(|_| !self.pass.has_rust_side());
        let printed = inputs.module_of(printed.filter_map(|it| it.output.as_deref()));
        let outputs = inputs.of_output(Source { name: "llc's output", mir: &printed });
        let readers = Readers { inputs, outputs, lists_rewrites };
        let glance = |(function, answer): (&Document, &Answer)| {
            panics::catch(|| self.if_plainly_right(function, answer, &readers)).ok().flatten()
        };
        let glances: Vec<_> = file.functions.par_iter().zip(&answers).map(glance).collect();
        let all = file.functions.into_iter().zip(answers).zip(&glances);
        let (functions, answers): (Vec<_>, Vec<_>) =
            all.filter(|it| it.1.is_none()).map(|it| it.0).unzip();
        let outcomes = self.judge_read(&readers.inputs, &functions, answers, Some(self.llc))?;
        let mut in_full = outcomes.into_iter().map(|outcome| Glance {
            rewrites: if lists_rewrites { Rewrite::of(&outcome) } else { Vec::new() },
            proofs: (outcome.proved == Some(true)).into(),
            outcome: Some(outcome).filter(|it| it.verdict != Verdict::Match),
        });
        Ok(glances.into_iter().filter_map(|it| it.or_else(|| in_full.next())).collect())
    }

    fn if_plainly_right(
        &self,
        function: &Document,
        answer: &Answer,
        readers: &Readers,
    ) -> Option<Glance> {
        let theirs = answer.output.as_ref().filter(|_| answer.failure.is_none())?;
        let input = readers.inputs.function(&function.name).ok().filter(Function::is_ssa)?;
        let result = match self.pass.has_rust_side() {
            true => self.check_if_matching(&input, theirs)?,
            false => self.check_if_proved(&input, theirs, &readers.outputs)?,
        };
        let rewrites = (readers.lists_rewrites && !result.is_unchanged).then(|| {
            Rewrite::between(self.pass.info.argument, &print_function(&input, Style::Full), theirs)
        });
        (result.fault.is_none() && !result.is_suspect).then(|| Glance {
            outcome: None,
            rewrites: rewrites.unwrap_or_default(),
            proofs: (result.proof == Some(Ok(()))).into(),
        })
    }

    fn check_if_matching(&self, input: &Function, theirs: &str) -> Option<CheckResult> {
        let (output, replay) = self.pass.run(input, &[])?;
        let has_folds = replay.trace.steps().any(|it| it.kind() == StepKind::Rule);
        let ours = print_function(&output, Style::Full);
        let text = |raw: &str| self.normalizer.text(raw.to_owned());
        let is_match = !replay.trace.ran_out_of_budget()
            && (ours == theirs || outputs::agree(&text(&ours), &text(theirs)));
        is_match.then(|| match !has_folds && ours == print_function(input, Style::Full) {
            true => CheckResult::unchanged(),
            false => check::output(input, &output, Side::Rust, Effort::Quick),
        })
    }

    fn check_if_proved(
        &self,
        input: &Function,
        theirs: &str,
        outputs: &Reader,
    ) -> Option<CheckResult> {
        let printed = print_function(input, Style::Full);
        if printed == theirs {
            return Some(CheckResult::unchanged());
        }
        let [before, after] = [printed, theirs.to_owned()].map(|it| self.normalizer.text(it));
        if outputs::agree(&before, &after) {
            return Some(CheckResult::unchanged());
        }
        let output = outputs.function(&input.name).ok().filter(Function::is_ssa)?;
        let result = check::output(input, &output, Side::Llc, Effort::Quick);
        let result = check::with_fields(result, &self.pass, &before, &after);
        (result.proof == Some(Ok(())) && result.reason.is_none()).then_some(result)
    }
}
