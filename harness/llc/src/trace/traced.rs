//! What is known of a program's way through the pipeline, and stopping llc at any point of it.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use difftest_mir::Documents;
use difftest_results::Target;

use super::dump::Spellings;
use super::fields::Fields;
use super::log::Dumps;
use super::pieces::ir_without;
use crate::dialect::LeftOut;
use crate::lower::{readable, without_hints};
use crate::{Failure, FailureKind, PassRun, Pipeline, Program};

/// A program's way through the passes on SSA form.
pub struct Trace<'a> {
    pub(super) program: Program<'a>,
    pub(super) pipeline: Arc<Pipeline>,
    /// How many of the passes ran.
    pub(super) length: usize,
    /// The first document of the program's MIR.
    pub(super) ir: String,
    pub(super) functions: Vec<Traced>,
    /// Functions without a name cannot be told apart, and are not among `functions`.
    pub(super) has_unnamed: bool,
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
    /// It was there before the first of those passes.
    pub is_from_selection: bool,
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
        let run = rest.as_ref().unwrap_or(&self.program).run(&[self.stop_after(count)])?;
        if !run.ending.is_success() {
            return Ok(None);
        }
        let mir = without_hints(&run.stdout);
        let mut file = Documents::split(&mir);
        file.functions.retain(|it| !lost.contains(&*it.name));
        let kept: String = file.ir.iter().chain(&file.functions).map(|it| it.text).collect();
        Ok(Some(self.program.llc.in_our_numbers(&kept).into_owned()))
    }

    /// The flag that ends a start once `count` passes have run.
    pub(super) fn stop_after(&self, count: usize) -> String {
        format!("-stop-before={}", self.pipeline.after(count))
    }

    /// The program from instruction selection on, with nothing left of some functions.
    pub(super) fn without(&self, is_dropped: impl Fn(&str) -> bool) -> Program<'a> {
        self.program.resumed(ir_without(&self.ir, is_dropped), self.pipeline.selection()[0])
    }
}
