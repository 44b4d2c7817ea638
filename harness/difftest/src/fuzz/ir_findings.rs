//! One program for each cause that a search from IR finds, with its MIR beside it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result};
use difftest_judge::Judge;
use difftest_llc::LlvmReduce;
use difftest_results::Outcome;
use difftest_system::process;

use super::cause::Cause;
use super::findings::{BUDGET, Finding, write_case};
use super::plan::Plan;
use super::progress::Progress;
use crate::reduce::{self, Budget, ReducedProgram};

/// How many candidates llvm-reduce may try. Unlike a time, this ends at the same place on every run.
const MAX_CANDIDATES: usize = 400;

/// Gives the text of a program's file.
pub(super) type IrFile<'a> = &'a (dyn Fn(&ReducedProgram) -> String + Sync);

pub(super) struct IrFindings<'a> {
    pub judge: &'a Judge<'a>,
    pub reducer: &'a LlvmReduce,
    pub plan: Plan<'a>,
    pub ir_file: IrFile<'a>,
    pub found: BTreeMap<Cause, Finding>,
    /// The smallest program of each cause that has no case yet, and how many showed it.
    pub pending: BTreeMap<Cause, (ReducedProgram, u64)>,
    /// What a cause turned out to be, once all else was taken out of its program.
    pub reduced_to: BTreeMap<Cause, Cause>,
}

impl IrFindings<'_> {
    pub(super) fn add(&mut self, ir: &str, outcome: Outcome, progress: &Progress) {
        let cause = Cause::of_symptom(&outcome);
        if let Some(finding) = self.found.get_mut(self.reduced_to.get(&cause).unwrap_or(&cause)) {
            finding.count += 1;
            return;
        }
        let program = ReducedProgram::new(self.judge.llc.in_own_ir(ir), Vec::new(), outcome);
        let (smallest, count) = self.pending.entry(cause).or_insert_with(|| {
            progress.announce_cause(&program.outcome);
            (program.clone(), 0)
        });
        *count += 1;
        if program.instructions() < smallest.instructions() {
            *smallest = program;
        }
    }

    pub(super) fn has_conviction_to_reduce(&self) -> bool {
        self.pending.values().any(|it| it.0.outcome.blame.is_some())
    }

    /// Saves one that is pending: convictions first, and of those the new ones. Only they are
    /// reduced, and only until the deadline. False if there was none.
    pub(super) fn settle_next(&mut self, progress: &Progress) -> Result<bool> {
        let urgency = |it: &Outcome| (it.blame.is_some(), it.known.is_none(), Reverse(it.verdict));
        let next =
            self.pending.iter().max_by_key(|it| urgency(&it.1.0.outcome)).map(|it| it.0.clone());
        let Some((seen_as, (mut program, count))) =
            next.and_then(|it| self.pending.remove_entry(&it))
        else {
            return Ok(false);
        };
        let time = self.plan.deadline.map(|it| it.saturating_duration_since(Instant::now()));
        let has_time = time.is_none_or(|it| !it.is_zero()) && !process::interrupted();
        let mut lit_test = None;
        if has_time && program.outcome.blame.is_some() {
            let budget = Budget { time, batches: Some(MAX_CANDIDATES) };
            // The program is worth keeping even if llvm-reduce cannot read it.
            match self.reduce(&mut program, budget) {
                Ok(test) => lit_test = Some(test),
                Err(_) if process::interrupted() => {}
                Err(error) => progress.say(&format!("cannot reduce a finding: {error:#}")),
            }
        }
        let cause = Cause::of_symptom(&program.outcome);
        self.reduced_to.insert(seen_as, cause.clone());
        let count = count + self.pending.remove(&cause).map_or(0, |it| it.1);
        if let Some(finding) = self.found.get_mut(&cause) {
            finding.count += count;
            return Ok(true);
        }
        let (folder, name) = (self.plan.folder, cause.file_name().replace(".mir", "-ir"));
        let write = |extension, text: &str| {
            write_case(folder, &format!("{name}.{extension}"), text)
                .with_context(|| format!("cannot write to {}", folder.display()))
        };
        lit_test.map(|test| write("mir", &test)).transpose()?;
        let file = write("ll", &(self.ir_file)(&program))?.display().to_string();
        let instructions = program.instructions();
        let finding = Finding { outcome: Outcome { file, ..program.outcome }, instructions, count };
        progress.announce_case(&finding);
        self.found.insert(cause, finding);
        Ok(true)
    }

    /// Returns the lit test.
    fn reduce(&self, program: &mut ReducedProgram, budget: Budget) -> Result<String> {
        *program = program.reduce(self.judge, self.reducer, budget, |_| {})?;
        let reduced = reduce::reduce(self.judge, &program.finding(self.judge)?, BUDGET, |_| {})?;
        Ok((self.plan.lit_test)(&reduced))
    }
}
