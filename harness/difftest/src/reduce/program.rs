//! Shrinking a program's IR with llvm-reduce, for as long as llc's own pipeline shows its finding.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result};
use difftest_judge::Judge;
use difftest_llc::{Clang, Interest, LlvmReduce, Program, Trace};
use difftest_results::{Outcome, Target};
use difftest_system::{pattern, process};
use xxhash_rust::xxh3::xxh3_128;

use super::finding::Finding;
use super::name::with_readable_name;
use super::oracle::is_same_finding;
use super::reduction::Budget;
use super::undefined::{self, Hazards};
use crate::case::Case;

pattern!(GPU = r#""target-cpu"="([\w-]+)""#);
pattern!(NOISE = r"(?m)^(?:;|source_filename|target datalayout|target triple).*\n| +; preds = .*");
pattern!(BLANK_LINES = r"\n{3,}");

/// A program that has the finding.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReducedProgram {
    /// As the llc under test reads it.
    pub ir: String,
    /// What llc needs beside the target's flags, such as `-global-isel`.
    pub options: Vec<String>,
    /// The finding on this program.
    pub outcome: Outcome,
    /// llvm-reduce came to its end.
    pub is_minimal: bool,
}

impl ReducedProgram {
    /// The IR of the case that `finding` is from.
    pub fn unreduced(judge: &Judge, clang: &Clang, case: &Case, finding: &Finding) -> Result<Self> {
        let program = case.program(judge.runner(&finding.target), clang)?.ok();
        let program = program.context("clang does not compile it a second time")?;
        let (ir, options) = (program.as_text()?, program.options().to_vec());
        let mut target = finding.target.clone();
        if target.gpu().is_none() {
            // A function's attribute may go, and the flag stays.
            target.cpu = GPU.captures(&ir).map(|it| it[1].to_owned());
        }
        let outcome = Outcome { target: target.to_string(), ..finding.outcome.clone() };
        Ok(Self::new(ir, options, outcome))
    }

    pub(crate) fn new(ir: String, options: Vec<String>, outcome: Outcome) -> Self {
        ReducedProgram { ir, options, outcome, is_minimal: false }
    }

    pub fn instructions(&self) -> usize {
        undefined::instructions(&self.ir).count()
    }

    /// Shrinks it. A batch of the budget is one candidate.
    ///
    /// `on_progress` gets each gain. Running out of budget and Ctrl-C are no errors: the result is
    /// then the best so far.
    pub fn reduce(
        &self,
        judge: &Judge,
        reducer: &LlvmReduce,
        budget: Budget,
        mut on_progress: impl FnMut(&Self),
    ) -> Result<Self> {
        let judge = &judge.for_outcome(&self.outcome)?;
        let (started, mut best, mut error) = (Instant::now(), self.clone(), None);
        let (mut seen, mut hazards, mut is_cut_short) = (HashMap::new(), None, false);
        let ran = reducer.run(&self.ir, |ir| {
            if budget.is_spent(seen.len(), started) {
                is_cut_short = true;
                return Interest::Stop;
            }
            let own = Hazards::of(ir);
            if !own.are_within(hazards.get_or_insert(own)) {
                return Interest::Drop;
            }
            let key = xxh3_128(NOISE.replace_all(ir, "").as_bytes());
            let found = seen.remove(&key).map_or_else(|| best.with_ir(judge, ir), Ok);
            match found.map(|found| seen.entry(key).or_insert(found)) {
                Ok(Some(smaller)) => {
                    (best, hazards) = (smaller.clone(), Some(own));
                    on_progress(&best);
                    Interest::Keep
                }
                Ok(None) => Interest::Drop,
                Err(cause) => {
                    error = Some(cause);
                    Interest::Stop
                }
            }
        });
        let tidied = error.map_or(ran, Err).and_then(|()| best.tidied(judge));
        match tidied {
            Ok(tidied) => Ok(Self { is_minimal: !is_cut_short, ..tidied.unwrap_or(best) }),
            Err(_) if process::interrupted() => Ok(best),
            Err(error) => Err(error),
        }
    }

    /// The finding with its pass's input, for the reducer of MIR.
    pub fn finding(&self, judge: &Judge) -> Result<Finding> {
        let (judge, target) = (judge.for_outcome(&self.outcome)?, self.target());
        let input = |trace: Trace| {
            let is_it = |run: &_| self.outcome.pass_instance() == format!("{run}");
            trace.runs().iter().position(is_it).map_or(Ok(None), |at| trace.input_of(at))
        };
        let trace = self.program(&judge, &target).trace(Some(judge.pass.info))?;
        let mir = trace.map_or(Ok(None), input)?.context("llc no longer lowers the program")?;
        Ok(Finding { mir, target, outcome: self.outcome.clone() })
    }

    pub(super) fn target(&self) -> Target {
        Target::from_flags(&self.outcome.target)
    }

    pub(super) fn program<'a>(&'a self, judge: &Judge<'a>, target: &'a Target) -> Program<'a> {
        Program::new(judge.llc, target, self.ir.as_bytes().into(), self.options.clone())
    }

    /// Those of each run of the judge's pass. There are none if llc does not lower the program.
    pub(super) fn outcomes(&self, judge: &Judge) -> Result<Vec<Outcome>> {
        let (target, mut outcomes) = (self.target(), Vec::new());
        if let Ok(trace) = self.program(judge, &target).trace(Some(judge.pass.info))? {
            let record = |judged| {
                outcomes.extend(judged);
                Ok(())
            };
            judge.judge_trace(&self.outcome.file, &trace, |_| true, record)?;
        }
        outcomes.retain(|it: &Outcome| it.pass == self.outcome.pass);
        Ok(outcomes)
    }

    /// The program `ir`, if it has the same finding.
    fn with_ir(&self, judge: &Judge, ir: &str) -> Result<Option<Self>> {
        let candidate = Self { ir: judge.llc.in_own_ir(ir), ..self.clone() };
        let mut outcomes = candidate.outcomes(judge)?.into_iter();
        let found = outcomes.find(|it| is_same_finding(&self.outcome, it));
        Ok(found.map(|outcome| Self { outcome, ..candidate }))
    }

    fn tidied(&self, judge: &Judge) -> Result<Option<Self>> {
        let ir = with_readable_name(&NOISE.replace_all(&self.ir, ""), &self.outcome);
        self.with_ir(judge, BLANK_LINES.replace_all(&ir, "\n\n").trim_start())
    }
}
