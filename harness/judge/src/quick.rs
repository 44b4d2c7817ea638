//! Judging many functions of a kind, of which only those that do not match are wanted.
//!
//! Where both sides print the same, the interpreter has only a few trials. That finds a fault
//! sooner than looking hard at each function. Whatever is not plainly a match is judged in full.

use std::cmp::Reverse;

use anyhow::Result;
use difftest_fold::StepKind;
use difftest_llc::Answer;
use difftest_mir::{Document, Documents, Style, print_function};
use difftest_results::{Outcome, Side, Target, Verdict};
use rayon::prelude::*;

use crate::check;
use crate::check_result::CheckResult;
use crate::effort::Effort;
use crate::judge::Judge;
use crate::reader::{Reader, Source};
use crate::{outputs, panics};

impl Judge<'_> {
    /// One entry for each function of the source, in its order. A match has no outcome. Of several
    /// passes, the one with the most to report gives it.
    pub fn quick_check(&self, source: Source, target: &Target) -> Result<Vec<Option<Outcome>>> {
        let interest = |outcome: &Option<Outcome>| {
            outcome
                .as_ref()
                .map(|it| (it.verdict.is_finding(false), it.known.is_none(), Reverse(it.verdict)))
        };
        let mut kept = Vec::new();
        for mut judge in self.for_each_pass()? {
            judge.effort = Effort::Doubting;
            let outcomes = judge.quick_check_one_pass(source, target)?;
            kept.resize(outcomes.len(), None);
            for (kept, outcome) in kept.iter_mut().zip(outcomes) {
                if interest(&outcome) > interest(kept) {
                    *kept = outcome;
                }
            }
        }
        Ok(kept)
    }

    fn quick_check_one_pass(
        &self,
        source: Source,
        target: &Target,
    ) -> Result<Vec<Option<Outcome>>> {
        let (file, mir) = (Documents::split(source.mir), self.llc.in_our_numbers(source.mir));
        let answers = self.runner(target).run(&file)?;
        let reader = Reader::of_input(Source { mir: &mir, ..source }, target, self.llc.release());
        let is_open = |(function, answer): (&Document, &Answer)| {
            panics::catch(|| self.is_plain_match(function, answer, &reader)) != Ok(true)
        };
        let is_open: Vec<bool> = file.functions.par_iter().zip(&answers).map(is_open).collect();
        let all = file.functions.into_iter().zip(answers).zip(&is_open);
        let (functions, answers): (Vec<_>, Vec<_>) = all.filter(|it| *it.1).map(|it| it.0).unzip();
        let mut outcomes =
            self.judge_answers(source, target, &functions, answers, Some(self.llc))?.into_iter();
        let outcome = |&is_open: &bool| {
            is_open.then(|| outcomes.next()).flatten().filter(|it| it.verdict != Verdict::Match)
        };
        Ok(is_open.iter().map(outcome).collect())
    }

    fn is_plain_match(&self, function: &Document, answer: &Answer, reader: &Reader) -> bool {
        let (Some(theirs), None) = (&answer.output, &answer.failure) else { return false };
        let Ok(input) = reader.function(&function.name) else { return false };
        let Some((output, replay)) = self.pass.run(&input, &[]) else { return false };
        let has_folds = replay.trace.steps().any(|it| it.kind() == StepKind::Rule);
        let ours = print_function(&output, Style::Full);
        let is_clear = |result: CheckResult| result.fault.is_none() && !result.is_suspect;
        let text = |raw: &String| self.normalizer.text(raw.clone());
        input.is_ssa()
            && !replay.trace.ran_out_of_budget()
            && (ours == *theirs || outputs::agree(&text(&ours), &text(theirs)))
            && (!has_folds && ours == print_function(&input, Style::Full)
                || is_clear(check::output(&input, &output, Side::Rust, Effort::Quick)))
    }
}
