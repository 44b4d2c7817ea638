//! Taking a program through the pipeline, and testing that its dumps can be turned into MIR.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use difftest_amdgpu::Release;
use difftest_mir::{Document, Documents};
use difftest_results::fields_and_body;
use rayon::prelude::*;

use super::dump::Spellings;
use super::fields::Fields;
use super::log::Dumps;
use super::pieces;
use super::traced::{Fault, Trace, Traced};
use crate::lower::without_hints;
use crate::pipeline::FINALIZE_ISEL;
use crate::{Failure, FailureKind, PassInfo, PassRun, Pipeline, Program, diagnosis};

/// Printing every change takes at most about this many times as long as instruction selection.
const PRINTING_COST: u32 = 20;
/// Linux takes 128 KiB in one argument.
const MAX_ARGUMENT: usize = 100_000;

/// Why a program, or one function, never came to the passes on SSA form.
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
        // llc verifies where it stops, and code that uses the stack is not valid any earlier.
        let length = length.max(pipeline.position(FINALIZE_ISEL).map_or(0, |at| at + 1));
        let started = Instant::now();
        let first = match self.up_to(pipeline.after(0))? {
            Ok(mir) => self.llc.in_our_numbers(&without_hints(&mir)).into_owned(),
            Err(failure) => return Ok(Err(self.untraced(failure, &pipeline))),
        };
        let mut first = Documents::split(&first);
        let has_unnamed = first.functions.extract_if(.., |it| it.name.is_empty()).count() > 0;
        let ir = first.ir.as_ref().map_or("", |it| it.text).to_owned();
        let mut trace =
            Trace { program: self, pipeline, length, ir, functions: Vec::new(), has_unnamed };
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

impl Trace<'_> {
    /// `first` is the MIR before the first pass.
    fn record(&mut self, first: &Documents, allowance: Duration) -> Result<Result<(), Untraced>> {
        let traced = |function: &Document| Traced {
            name: function.name.clone(),
            dumps: Dumps::default(),
            first: Fields::new(fields_and_body(function.text).0),
            conversion: None,
            fault: None,
        };
        self.functions = first.functions.iter().map(traced).collect();
        let names: Vec<&str> = first.functions.iter().map(|it| &*it.name).collect();
        let pieces = pieces::of(&self.ir, &names);
        // No function has a fault yet, so this is the whole program, without the verifier.
        let end = || self.snapshot(self.length, self.length);
        let (last, changes) = rayon::join(
            || if pieces.len() > 1 { end() } else { Ok(None) },
            || pieces.par_iter().map(|it| self.changes(it, allowance)).collect::<Result<Vec<_>>>(),
        );
        let (mut last, mut found) = (last?, HashMap::new());
        for changes in changes? {
            match changes {
                Ok(changes) => {
                    last =
                        last.or(changes.last.map(|it| self.program.llc.in_our_numbers(&it).into()));
                    found.extend(changes.functions);
                }
                Err(failure) => return Ok(Err(self.program.refusal(failure).into())),
            }
        }
        let is_whole = pieces.len() == 1 && last.is_some();
        if pieces.len() == 1 && !is_whole {
            last = end()?;
        }
        let goes_through = last.is_some();
        for function in &mut self.functions {
            (function.dumps, function.fault) = found.remove(&function.name).unwrap_or_default();
        }
        let last = match last {
            Some(last) => last,
            None => self.snapshot(self.length, self.length)?.unwrap_or_default(),
        };
        let last = Documents::split(&last);
        self.test_conversions(first, &last)?;
        if goes_through && !is_whole {
            self.print_again_in_whole(allowance)?;
            self.test_conversions(first, &last)?;
        }
        self.blame_early_errors().map(Ok)
    }

    fn test_conversions(&mut self, first: &Documents, last: &Documents) -> Result<()> {
        let last: HashMap<_, _> = last.functions.iter().map(|it| (&*it.name, it.text)).collect();
        let (release, length) = (self.program.llc.release(), self.length);
        let functions = self.functions.par_iter_mut().zip(&first.functions);
        functions.filter(|it| it.0.conversion.is_none()).try_for_each(|(function, first)| {
            let Some(last) = last.get(&*first.name) else { return Ok(()) };
            function.conversion =
                function.conversion_between([first.text, last], length, release)?;
            Ok(())
        })
    }

    /// A function can come out otherwise in a piece, where llc has fewer alias analyses.
    fn print_again_in_whole(&mut self, allowance: Duration) -> Result<()> {
        let is_astray = |it: &Traced| {
            it.conversion.is_none() && it.fault.is_none() && !it.name.contains([',', '\0'])
        };
        let names: Vec<&str> =
            self.functions.iter().filter(|it| is_astray(it)).map(|it| &*it.name).collect();
        let names = names.join(",");
        if names.is_empty() {
            return Ok(());
        }
        let only = (names.len() < MAX_ARGUMENT).then(|| format!("-filter-print-funcs={names}"));
        let mut log = self.start(&self.program, only, allowance)?.1;
        for function in self.functions.iter_mut().filter(|it| is_astray(it)) {
            function.dumps = log.functions.remove(&function.name).unwrap_or_default();
        }
        Ok(())
    }

    /// llc first verifies at the end of instruction selection, so what it finds there may be the
    /// work of an earlier pass. That is the first from which on the error stays.
    fn blame_early_errors(&mut self) -> Result<()> {
        let Some(end) = self.pipeline.position(FINALIZE_ISEL) else { return Ok(()) };
        for at in (0..=end).rev() {
            let is_open =
                |fault: &&mut Fault| fault.at == at && !fault.failure.verifier_errors.is_empty();
            let mut functions = self.functions.iter_mut();
            if !functions.any(|it| it.fault.as_mut().filter(is_open).is_some()) {
                break;
            }
            let mir = self.input_of(at)?.unwrap_or_default();
            let mut file = Documents::split(&mir);
            let mut open: HashMap<&str, &mut Fault> = (self.functions.iter_mut())
                .filter_map(|it| Some((&*it.name, it.fault.as_mut().filter(is_open)?)))
                .collect();
            file.functions.retain(|it| open.contains_key(&*it.name));
            let answers = self.program.llc.verify(&file, self.program.target)?;
            for (function, answer) in file.functions.iter().zip(answers) {
                let earlier = answer.failure.unwrap_or_default().verifier_errors;
                let Some(fault) = open.remove(&*function.name) else { continue };
                if earlier.iter().any(|it| it.is_like(&fault.failure.verifier_errors[0])) {
                    (fault.at, fault.is_from_selection) = (at.saturating_sub(1), at == 0);
                }
            }
        }
        Ok(())
    }

    /// The functions on which no pass is judged: those without a name, and those that instruction
    /// selection left invalid for good.
    pub fn unjudged(&self) -> impl Iterator<Item = Untraced> {
        let unnamed = self
            .has_unnamed
            .then(|| Failure::new(FailureKind::Refused, "the function has no name").into());
        unnamed.into_iter().chain(self.functions.iter().filter_map(|function| {
            let fault = function.fault.as_ref().filter(|it| it.is_from_selection)?;
            let culprit = self.pipeline.selection().last().map(|&it| (it, function.name.clone()));
            Some(Untraced { failure: fault.failure.clone(), culprit })
        }))
    }
}

impl Traced {
    /// What turns its dumps into MIR, if that gives the first and the last printing exactly.
    fn conversion_between(
        &self,
        printings: [&str; 2],
        length: usize,
        release: Release,
    ) -> Result<Option<(Fields, Spellings)>> {
        let Some(selected) = &self.dumps.selected else { return Ok(None) };
        let [(_, first), (fields, last)] = printings.map(fields_and_body);
        let selected = selected.read()?;
        let spellings = Spellings::learn(&selected, first);
        let gives = |dump: &str, mir| {
            spellings.convert(dump, release).is_some_and(|body| body.is_code_of(mir))
        };
        let is_right = gives(&selected, first)
            && match self.dumps.after(length) {
                _ if self.fault.is_some() => true,
                Some(dump) => gives(&dump.read()?, last),
                None => false,
            };
        Ok(is_right.then(|| (Fields::new(fields), spellings)))
    }
}
