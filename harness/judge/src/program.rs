//! Judging each run of the pass on one case.

use std::collections::HashSet;

use anyhow::Result;
use difftest_llc::Inputs;
use difftest_results::{Outcome, SkipReason, Target, Verdict};

use crate::judge::Judge;
use crate::reader::Source;

#[derive(Default)]
pub struct JudgedProgram {
    /// Those of each run of the pass, in its order.
    pub outcomes: Vec<Outcome>,
    /// Why some function was not judged in a later run.
    pub skipped: Option<SkipReason>,
}

impl Judge<'_> {
    /// The outcomes of each run of the pass, given its input. `wanted` takes a function's name.
    pub fn judge_runs(
        &self,
        name: &str,
        runs: &[String],
        target: &Target,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for (instance, mir) in runs.iter().enumerate() {
            let judged = self.judge_all(&[Source { name, mir }], target, |_, it| wanted(it))?;
            outcomes.extend(judged.into_iter().flatten().map(|it| Outcome { instance, ..it }));
        }
        Ok(outcomes)
    }

    /// The same for a whole lowering. What an earlier run's fault leads to is no second finding.
    pub fn judge_program(
        &self,
        name: &str,
        inputs: &Inputs,
        target: &Target,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<JudgedProgram> {
        let (mut judged, mut faulty) = (JudgedProgram::default(), HashSet::new());
        for mut outcome in self.judge_runs(name, &inputs.runs, target, &wanted)? {
            let follows_fault = outcome.instance > 0 && faulty.contains(&outcome.function);
            if outcome.verdict == Verdict::Rejected && follows_fault {
                judged.skipped = Some(SkipReason::AfterFinding);
                continue;
            }
            faulty.extend(outcome.verdict.is_finding(false).then(|| outcome.function.clone()));
            outcome.left_out.extend(inputs.left_out.iter().cloned());
            outcome.left_out.sort();
            outcome.left_out.dedup();
            judged.outcomes.push(outcome);
        }
        match &inputs.failure {
            Some(_) if !faulty.is_empty() => judged.skipped = Some(SkipReason::AfterFinding),
            Some(failure) if wanted("") => {
                let rejected = self.rejected_file(name, target, &failure.reason);
                judged.outcomes.push(Outcome {
                    instance: inputs.runs.len(),
                    blame: rejected.blame.filter(|_| !failure.is_unknown_to_llc),
                    log: Some(failure.log.clone()).filter(|log| !log.is_empty()),
                    ..rejected
                });
            }
            Some(_) => judged.skipped = Some(SkipReason::NotLowered),
            None => {}
        }
        Ok(judged)
    }
}
