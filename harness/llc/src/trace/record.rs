//! Taking a program through the pipeline, and past each function that llc fails on.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use difftest_mir::Documents;
use difftest_results::{Target, fields_and_body};
use difftest_system::process::{Ending, Finished, Limits, Logged};
use rayon::prelude::*;

use super::dump::Spellings;
use super::fields::Fields;
use super::log::{Dumps, Log};
use crate::diagnosis::{self, Place};
use crate::dialect::LeftOut;
use crate::llc::check_room;
use crate::lower::{readable, without_hints};
use crate::module::ir_without;
use crate::pipeline::FINALIZE_ISEL;
use crate::{Failure, FailureKind, PassInfo, PassRun, Pipeline, Program};

/// Printing every change takes about this many times as long as instruction selection.
const PRINTING_COST: u32 = 20;
const VERIFY: &str = "-verify-machineinstrs";
const VERIFIER: &str = "Verify generated machine code";

/// A program's way through the passes on SSA form.
pub struct Trace<'a> {
    pub(super) program: Program<'a>,
    pub(super) pipeline: Arc<Pipeline>,
    /// How many of the passes ran.
    pub(super) length: usize,
    /// The first document of the program's MIR.
    pub(super) ir: String,
    pub(super) functions: Vec<Traced>,
}

pub(super) struct Traced {
    pub name: String,
    pub dumps: Dumps,
    pub first: Fields,
    /// The last fields and the spellings, if its dumps can be turned into MIR.
    pub conversion: Option<(Fields, Spellings)>,
    pub fault: Option<Fault>,
}

/// Where llc gave up on a function.
#[derive(Clone)]
pub(super) struct Fault {
    /// The place of the pass among those on SSA form.
    pub at: usize,
    pub failure: Failure,
    pub is_flaky: bool,
}

/// Why a program never came to the passes on SSA form.
pub struct Untraced {
    pub failure: Failure,
    /// The pass that llc died in, and the function that it was at.
    pub culprit: Option<(PassRun, String)>,
}

impl From<Failure> for Untraced {
    fn from(failure: Failure) -> Untraced {
        Untraced { failure, culprit: None }
    }
}

impl<'a> Program<'a> {
    /// Compiles through the last run of `pass` or, without one, to the end of SSA form.
    pub fn trace(mut self, pass: Option<PassInfo>) -> Result<Result<Trace<'a>, Untraced>> {
        let pipeline = self.pipeline()?.with_context(|| self.llc.no_pipeline())?;
        let is_wanted = |run: &PassRun| pass.is_none_or(|it| it.argument == run.pass.argument);
        let Some(length) = pipeline.ssa().iter().rposition(is_wanted).map(|at| at + 1) else {
            return Ok(Err(Failure::not_run(pass.unwrap_or(PassInfo::NONE)).into()));
        };
        let started = Instant::now();
        let first = match self.up_to(pipeline.after(0))? {
            Ok(mir) => self.llc.in_our_numbers(&without_hints(&mir)).into_owned(),
            Err(failure) => return Ok(Err(self.untraced(failure, &pipeline))),
        };
        let first = Documents::split(&first);
        let ir = first.ir.as_ref().map_or("", |it| it.text).to_owned();
        let mut trace = Trace { program: self, pipeline, length, ir, functions: Vec::new() };
        Ok(trace.record(&first, started.elapsed() * PRINTING_COST)?.map(|()| trace))
    }

    fn untraced(&self, failure: Failure, pipeline: &Pipeline) -> Untraced {
        let culprit = diagnosis::running(&failure.log).and_then(|(name, function)| {
            Some((*pipeline.all().iter().find(|it| it.pass.name == name)?, function))
        });
        // This is how llc turns down what the GPU cannot do.
        let is_deliberate = failure.kind == FailureKind::Refused
            || failure.kind == FailureKind::Crashed && failure.log.contains("LLVM ERROR: ");
        let is_refusal = is_deliberate || culprit.is_none();
        Untraced { failure: if is_refusal { self.refusal(failure) } else { failure }, culprit }
    }
}

impl<'a> Trace<'a> {
    pub fn pipeline(&self) -> &Pipeline {
        &self.pipeline
    }

    pub fn target(&self) -> &Target {
        self.program.target
    }

    /// The passes that ran.
    pub fn runs(&self) -> &[PassRun] {
        &self.pipeline.ssa()[..self.length]
    }

    /// The attributes and options that llc does not know.
    pub fn left_out(&self) -> &LeftOut {
        &self.program.left_out
    }

    /// `allowance` is the time that llc gets beyond its limit.
    fn record(&mut self, first: &Documents, allowance: Duration) -> Result<Result<(), Untraced>> {
        let traced = |name: &String, text| Traced {
            name: name.clone(),
            dumps: Dumps::default(),
            first: Fields::new(fields_and_body(text).0),
            conversion: None,
            fault: None,
        };
        self.functions = first.functions.iter().map(|it| traced(&it.name, it.text)).collect();
        let last = match self.print_changes(allowance)? {
            Ok(Some(last)) => self.program.llc.in_our_numbers(&last).into_owned(),
            Ok(None) => self.snapshot(self.length, self.length)?.unwrap_or_default(),
            Err(failure) => return Ok(Err(self.program.refusal(failure).into())),
        };
        let last = Documents::split(&last).functions;
        let last: HashMap<&str, &str> = last.iter().map(|it| (&*it.name, it.text)).collect();
        let (release, length) = (self.program.llc.release(), self.length);
        self.functions.par_iter_mut().zip(&first.functions).try_for_each(|(function, first)| {
            let (Some(selected), Some(last)) = (&function.dumps.selected, last.get(&*first.name))
            else {
                return anyhow::Ok(());
            };
            let (selected, first) = (selected.read()?, fields_and_body(first.text).1);
            let (spellings, (fields, last)) =
                (Spellings::learn(&selected, first), fields_and_body(last));
            let gives = |dump: &str, mir| {
                spellings.convert(dump, release).is_some_and(|body| body.is_code_of(mir))
            };
            let is_right = gives(&selected, first)
                && match function.dumps.after(length) {
                    _ if function.fault.is_some() => true,
                    Some(dump) => gives(&dump.read()?, last),
                    None => false,
                };
            function.conversion = is_right.then(|| (Fields::new(fields), spellings));
            Ok(())
        })?;
        self.blame_early_errors()?;
        Ok(Ok(()))
    }

    /// Gives each function its dumps, or its fault. Returns the last MIR, if one start did it all.
    ///
    /// llc stops at the first function that goes wrong, so it is started again without those that
    /// it has been through.
    fn print_changes(&mut self, allowance: Duration) -> Result<Result<Option<String>, Failure>> {
        let mut done = HashSet::new();
        loop {
            let rest = (!done.is_empty()).then(|| self.without(|name| done.contains(name)));
            let program = rest.as_ref().unwrap_or(&self.program);
            let (run, mut log) = self.start(program, allowance)?;
            let is_through = |name: &String, log: &Log| {
                !done.contains(name)
                    && log.functions.get(name).is_some_and(|it| it.changes.len() == self.length)
            };
            let names = self.functions.iter().map(|it| &it.name);
            let mut settled: HashSet<String> = names
                .filter(|it| run.ending.is_success() || is_through(it, &log))
                .cloned()
                .collect();
            let mut fault = None;
            // With many functions, llc may run out of time or room without being stuck.
            let is_at_limit = matches!(run.ending, Ending::TimedOut | Ending::Flooded);
            if !run.ending.is_success() && (!is_at_limit || settled.is_empty()) {
                match self.fault(program, &run, &log)? {
                    Ok((name, found)) if !done.contains(&name) => {
                        settled.insert(name.clone());
                        fault = Some((name, found));
                    }
                    Ok((_, Fault { failure, .. })) | Err(failure) => return Ok(Err(failure)),
                }
            }
            let is_new = |it: &&mut Traced| settled.contains(&it.name) && !done.contains(&it.name);
            for function in self.functions.iter_mut().filter(is_new) {
                function.dumps = log.functions.remove(&function.name).unwrap_or_default();
                function.fault = fault.take_if(|it| it.0 == function.name).map(|it| it.1);
            }
            if run.ending.is_success() {
                return Ok(Ok(done.is_empty().then_some(run.stdout)));
            }
            done.extend(settled);
            if self.functions.iter().all(|it| done.contains(&it.name)) {
                return Ok(Ok(None));
            }
        }
    }

    fn start(&self, program: &Program, allowance: Duration) -> Result<(Finished, Log)> {
        let passes = self.pipeline.selectors().chain(self.runs().iter().map(|it| it.pass));
        let passes: Vec<&str> = passes.map(|it| it.argument).collect();
        let printing =
            ["-print-changed".to_owned(), format!("-filter-passes={}", passes.join(","))];
        let args = program.arguments(&[self.verified_flags(), printing].concat());
        let time = program.llc.limits.time.map(|time| time + allowance);
        let llc = program.llc.with_limits(Limits { time, ..program.llc.limits });
        let Logged { ending, stdout, log } = llc.run_with_log(&args, &program.input().0)?;
        let mut log = Log::index(log, self.runs())?;
        check_room(&log.said)?;
        Ok((Finished { ending, stdout, stderr: std::mem::take(&mut log.said) }, log))
    }

    fn verified_flags(&self) -> [String; 2] {
        [format!("-stop-before={}", self.pipeline.after(self.length)), VERIFY.to_owned()]
    }

    /// The function and the pass that a start failed in. An error is a failure of no one function.
    fn fault(
        &self,
        program: &Program,
        run: &Finished,
        log: &Log,
    ) -> Result<Result<(String, Fault), Failure>> {
        let (failure, place) = diagnosis::diagnose(run, PassInfo::NONE);
        let running = diagnosis::running(&run.stderr);
        let ran = |name: &String| log.functions.get(name).map_or(0, |it| it.changes.len());
        let name = match (place, &running) {
            (Place::Function(name), _) => Some(name),
            (_, Some((_, name))) => Some(name.clone()),
            _ => log.last.clone().filter(|name| ran(name) < self.length),
        };
        let Some(name) = name.filter(|it| self.functions.iter().any(|known| known.name == *it))
        else {
            return Ok(Err(failure));
        };
        // An analysis runs for the pass after it, and the verifier for the pass before it.
        let is_after =
            !failure.verifier_errors.is_empty() || running.is_some_and(|it| it.0 == VERIFIER);
        let at = ran(&name).saturating_sub(is_after.into()).min(self.length - 1);
        let is_verdict = matches!(failure.kind, FailureKind::Refused | FailureKind::Invalid);
        let is_flaky = !is_verdict && program.run(&self.verified_flags())?.ending.is_success();
        Ok(Ok((name, Fault { at, failure, is_flaky })))
    }

    /// llc first verifies at the end of instruction selection, so what it finds there may be the
    /// work of an earlier pass. That is the first from which on the error stays.
    fn blame_early_errors(&mut self) -> Result<()> {
        let Some(end) = self.pipeline.position(FINALIZE_ISEL) else {
            return Ok(());
        };
        for at in (1..=end).rev() {
            let is_open =
                |fault: &Fault| fault.at == at && !fault.failure.verifier_errors.is_empty();
            let has_open = |it: &Traced| it.fault.as_ref().is_some_and(is_open);
            if !self.functions.iter().any(has_open) {
                break;
            }
            let mir = self.input_of(at)?.unwrap_or_default();
            let mut file = Documents::split(&mir);
            file.functions
                .retain(|it| self.functions.iter().any(|own| own.name == it.name && has_open(own)));
            let answers = self.program.llc.verify(&file, self.program.target)?;
            for (function, answer) in file.functions.iter().zip(answers) {
                let traced = self.functions.iter_mut().find(|it| it.name == function.name);
                if let Some((fault, earlier)) =
                    traced.and_then(|it| it.fault.as_mut()).zip(answer.failure)
                    && earlier.verifier_errors.iter().any(|it| it.message == fault.failure.reason)
                {
                    fault.at -= 1;
                }
            }
        }
        Ok(())
    }

    /// The input of the pass at `at`, as llc can read it again.
    pub fn input_of(&self, at: usize) -> Result<Option<String>> {
        let release = self.program.llc.release();
        Ok(self.snapshot(at, at)?.map(|mir| readable(&mir, release)))
    }

    /// The MIR that llc prints once `count` passes have run. It lacks the functions that llc does
    /// not get through `reach` passes. Only snapshots of one reach are surely of one compilation.
    pub(super) fn snapshot(&self, count: usize, reach: usize) -> Result<Option<String>> {
        let is_lost = |function: &&Traced| {
            function.fault.as_ref().is_some_and(|fault| {
                fault.at + usize::from(fault.failure.kind == FailureKind::Invalid) < reach
            })
        };
        let lost: HashSet<&str> =
            self.functions.iter().filter(is_lost).map(|it| &*it.name).collect();
        let rest = (!lost.is_empty()).then(|| self.without(|name| lost.contains(name)));
        let stop = format!("-stop-before={}", self.pipeline.after(count));
        let run = rest.as_ref().unwrap_or(&self.program).run(&[stop])?;
        if !run.ending.is_success() {
            return Ok(None);
        }
        let mir = without_hints(&run.stdout);
        let mut file = Documents::split(&mir);
        file.functions.retain(|it| !lost.contains(&*it.name));
        let kept: String = file.ir.iter().chain(&file.functions).map(|it| it.text).collect();
        Ok(Some(self.program.llc.in_our_numbers(&kept).into_owned()))
    }

    /// The program from instruction selection on, with nothing left of some functions.
    fn without(&self, is_dropped: impl Fn(&str) -> bool) -> Program<'a> {
        self.program.resumed(ir_without(&self.ir, is_dropped), self.pipeline.selection()[0])
    }
}
