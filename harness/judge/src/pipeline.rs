//! Judging the passes of llc's own pipeline on a program, one after another.

use std::collections::HashSet;

use anyhow::Result;
use difftest_llc::{Answer, FailureKind, Step, Trace, Untraced};
use difftest_mir::{Document, Documents, Style, print_function};
use difftest_results::{Blame, Outcome, Problem, Side, Target, Verdict, Verifier};
use rayon::prelude::*;

use crate::check_result::CheckResult;
use crate::judge::{Judge, is_unread};
use crate::reader::{Reader, Source};
use crate::source_line;

/// The functions of one step are judged so many at a time, to bound the memory that they take.
const MAX_FUNCTIONS: usize = 250;

impl Judge<'_> {
    /// Gives `record` the outcomes of each run that this judge covers, in the pipeline's order.
    /// Where llc fails in another pass on the way, that pass has the outcome.
    pub fn judge_trace(
        &self,
        name: &str,
        trace: &Trace,
        wanted: impl Fn(&str) -> bool,
        mut record: impl FnMut(Vec<Outcome>) -> Result<()>,
    ) -> Result<()> {
        let unjudged = trace.unjudged().map(|it| self.judge_untraced(name, trace.target(), it));
        record(unjudged.filter(|it| wanted(&it.function)).collect())?;
        let mut invalid = HashSet::new();
        for (at, run) in trace.runs().iter().enumerate() {
            let mut names: Vec<&str> = match self.pass.covers(run.pass.argument) {
                true if self.pass.is_all() => trace.changed_at(at).collect(),
                true => trace.functions_at(at).collect(),
                false => trace.failed_at(at).collect(),
            };
            names.retain(|name| wanted(name));
            let judge = self.for_pass(run.pass);
            let mut record = |mut outcomes: Vec<Outcome>| {
                outcomes.retain(|it| !(self.pass.is_all() && it.is_untouched()));
                for outcome in &mut outcomes {
                    outcome.instance = run.instance;
                    outcome.left_out.extend(trace.left_out().iter().cloned());
                }
                record(outcomes)
            };
            let mut again = HashSet::new();
            for names in names.chunks(MAX_FUNCTIONS) {
                let mut step = trace.step(at, &names.iter().copied().collect())?;
                again.extend(step.left.drain());
                let outcomes = judge.judge_step(name, trace.target(), step)?;
                let (unsure, sure): (Vec<_>, _) =
                    outcomes.into_iter().partition(|it| judge.needs_real_mir(it));
                again.extend(unsure.into_iter().map(|it| it.function));
                record(sure)?;
            }
            if !again.is_empty() {
                let step = trace.printed_step(at, &again.iter().map(String::as_str).collect())?;
                let input = step.input.clone();
                let mut outcomes = judge.judge_step(name, trace.target(), step)?;
                judge.excuse_inherited_errors(&input, trace.target(), &mut outcomes)?;
                // The pass that made it invalid has a row already.
                outcomes.retain(|it| !(is_unread(it) && invalid.contains(&it.function)));
                let made_invalid = outcomes.iter().filter(|it| it.verdict == Verdict::Invalid);
                invalid.extend(made_invalid.map(|it| it.function.clone()));
                record(outcomes)?;
            }
        }
        Ok(())
    }

    /// llc's verifier first runs some passes after instruction selection. What it finds then may have
    /// been there before.
    fn excuse_inherited_errors(
        &self,
        input: &str,
        target: &Target,
        outcomes: &mut [Outcome],
    ) -> Result<()> {
        let is_doubtful = |it: &&mut Outcome| {
            !it.problems.is_empty() && it.problems.iter().all(|it| it.verifier == Verifier::Llc)
        };
        for outcome in outcomes.iter_mut().filter(is_doubtful) {
            let mut file = Documents::split(input);
            file.functions.retain(|it| it.name == outcome.function);
            let Some(failure) = self.llc.verify(&file, target)?.pop().and_then(|it| it.failure)
            else {
                continue;
            };
            let is_old =
                |new: &Problem| failure.verifier_errors.iter().any(|it| it.message == new.message);
            if outcome.problems.iter().all(is_old) {
                let rejected = self.rejected_file(&outcome.file, target, &failure.reason);
                *outcome = Outcome {
                    function: outcome.function.clone(),
                    log: Some(failure.log),
                    ..rejected
                };
            }
        }
        Ok(())
    }

    /// A conviction never rests on a dump, and neither does a dispute with the Rust pass.
    fn needs_real_mir(&self, outcome: &Outcome) -> bool {
        outcome.blame.is_some()
            || is_unread(outcome)
            || self.pass.has_rust_side() && outcome.verdict == Verdict::Differs
    }

    fn judge_step(&self, name: &str, target: &Target, step: Step) -> Result<Vec<Outcome>> {
        let Step { input, mut answers, left } = step;
        let file = Reader::of_printed(Source { name, mir: &input }, target, self.llc.release());
        let Documents { ir, functions } = Documents::split(&input);
        if self.pass.has_rust_side() {
            reprint(&file, &functions, &mut answers);
        }
        let mut outcomes = self.judge_read(&file, &functions, answers, None)?;
        let ir = ir.map_or("", |it| it.text);
        outcomes.iter_mut().for_each(|it| it.source = source_line::of(it, ir));
        let mut left = Vec::from_iter(left);
        left.sort();
        let reason = "llc does not print the function when it is stopped before the pass";
        let unprinted = |function| Outcome {
            function,
            blame: None,
            ..self.rejected_file(name, target, reason)
        };
        outcomes.extend(left.into_iter().map(unprinted));
        Ok(outcomes)
    }

    /// The one row for a program, or a function, that never came to the passes on SSA form.
    pub fn judge_untraced(&self, name: &str, target: &Target, untraced: Untraced) -> Outcome {
        let Untraced { failure, culprit } = untraced;
        let is_refusal = failure.kind == FailureKind::Refused;
        let result =
            CheckResult::failed(&failure, if is_refusal { Side::Input } else { Side::Llc });
        let blame = if is_refusal { Blame::Input } else { Blame::Llc };
        let mut outcome = Outcome {
            verdict: result.fault.unwrap_or_default(),
            blame: (!failure.is_unknown_to_llc).then_some(blame),
            log: result.log,
            ..self.rejected_file(name, target, &failure.reason)
        };
        if let Some((run, function)) = culprit {
            (outcome.pass, outcome.instance) = (run.pass.argument.to_owned(), run.instance);
            if !is_refusal {
                (outcome.function, outcome.stack, outcome.problems) =
                    (function, result.stack, result.problems);
            }
        }
        outcome
    }
}

/// Reading a function numbers its blocks and its fixed stack objects anew. The Rust output has been
/// through that, so llc's has to go through it too.
fn reprint(input: &Reader, functions: &[Document], answers: &mut [Answer]) {
    let mir = input.module_of(answers.iter().filter_map(|it| it.output.as_deref()));
    let outputs = input.of_output(Source { name: "llc's output", mir: &mir });
    functions.par_iter().zip(answers).for_each(|(function, answer)| {
        if let Some((output, read)) =
            answer.output.as_mut().zip(outputs.function(&function.name).ok())
        {
            *output = print_function(&read, Style::Full);
        }
    });
}
