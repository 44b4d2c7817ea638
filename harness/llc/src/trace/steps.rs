//! The input and the output of one pass of a trace.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use difftest_mir::Documents;
use rayon::prelude::*;

use super::traced::{Trace, Traced};
use crate::{Answer, Failure, FailureKind};

/// What one run of a pass did to some functions.
#[derive(Default)]
pub struct Step {
    /// A MIR file of the functions, as the pass was given them.
    pub input: String,
    /// One for each function of `input`.
    pub answers: Vec<Answer>,
    /// The functions that are not in `input`, since only [`Trace::printed_step`] can give them.
    pub left: HashSet<String>,
}

impl Trace<'_> {
    /// The functions that came as far as the pass at `at`.
    pub fn functions_at(&self, at: usize) -> impl Iterator<Item = &str> {
        self.functions.iter().filter(move |it| it.reaches(at)).map(|it| &*it.name)
    }

    /// Those that it changed, or may have.
    pub fn changed_at(&self, at: usize) -> impl Iterator<Item = &str> {
        let changes_fields = move |it: &Traced| {
            it.conversion.as_ref().is_none_or(|(last, _)| {
                let [before, after] = [at, at + 1].map(|n| it.first.after(n, last, &self.pipeline));
                !before.is_same_as(&after)
            })
        };
        let is_changed = move |it: &&Traced| {
            it.fails_at(at)
                || it.dumps.changes.get(at).is_none_or(Option::is_some)
                || self.pipeline.changes_fields(at) && changes_fields(it)
        };
        self.functions
            .iter()
            .filter(move |it| it.reaches(at))
            .filter(is_changed)
            .map(|it| &*it.name)
    }

    /// Those that llc failed on in that pass.
    pub fn failed_at(&self, at: usize) -> impl Iterator<Item = &str> {
        self.functions.iter().filter(move |it| it.fails_at(at)).map(|it| &*it.name)
    }

    /// The pass at `at` on the functions of these names, from the dumps. llc is not started.
    pub fn step(&self, at: usize, names: &HashSet<&str>) -> Result<Step> {
        let functions: Vec<&Traced> =
            self.functions.iter().filter(|it| names.contains(&*it.name)).collect();
        let both = |function: &&Traced| match function.fails_at(at) {
            true => Ok(None),
            false => Ok(self.document(function, at)?.zip(self.document(function, at + 1)?)),
        };
        let texts: Vec<_> = functions.par_iter().map(both).collect::<Result<_>>()?;
        let mut step = Step { input: self.ir.clone(), ..Step::default() };
        for (function, texts) in functions.iter().zip(texts) {
            match texts {
                Some((input, output)) => step.push(function, at, &input, Some(output)),
                None => drop(step.left.insert(function.name.clone())),
            }
        }
        Ok(step)
    }

    /// The same from the MIR that llc prints when it is stopped before the pass and after it.
    pub fn printed_step(&self, at: usize, names: &HashSet<&str>) -> Result<Step> {
        let (before, after) =
            rayon::join(|| self.snapshot(at, at + 1), || self.snapshot(at + 1, at + 1));
        let has_death = self.failed_at(at).any(|name| names.contains(name));
        let with_dead = if has_death { self.snapshot(at, at)? } else { None };
        let texts = [before?, after?, with_dead].map(Option::unwrap_or_default);
        let [before, after, with_dead] = texts.each_ref().map(|it| Documents::split(it));
        let [inputs, outputs, dead] = [&before, &after, &with_dead].map(|file| {
            file.functions.iter().map(|it| (&*it.name, it.text)).collect::<HashMap<_, _>>()
        });
        let input = before.ir.as_ref().map_or(&*self.ir, |it| it.text).to_owned();
        let mut step = Step { input, ..Step::default() };
        for function in self.functions.iter().filter(|it| names.contains(&*it.name)) {
            let output = outputs.get(&*function.name).map(|&it| it.to_owned());
            match inputs.get(&*function.name).or(dead.get(&*function.name)) {
                Some(input) => step.push(function, at, input, output),
                None => drop(step.left.insert(function.name.clone())),
            }
        }
        Ok(step)
    }

    /// A function once `count` passes have run, if its dump can be turned into MIR.
    fn document(&self, function: &Traced, count: usize) -> Result<Option<String>> {
        let Some(((last, spellings), dump)) =
            function.conversion.as_ref().zip(function.dumps.after(count))
        else {
            return Ok(None);
        };
        let body = spellings.convert(&dump.read()?, self.program.llc.release());
        Ok(body.map(|body| function.first.after(count, last, &self.pipeline).above(&body)))
    }
}

impl Traced {
    fn reaches(&self, at: usize) -> bool {
        self.fault.as_ref().is_none_or(|fault| at <= fault.at && !fault.is_from_selection)
    }

    fn fails_at(&self, at: usize) -> bool {
        self.reaches(at) && self.fault.as_ref().is_some_and(|fault| at == fault.at)
    }
}

impl Step {
    fn push(&mut self, function: &Traced, at: usize, input: &str, output: Option<String>) {
        let fault = function.fault.clone().filter(|it| it.at == at);
        let failure = match &fault {
            Some(fault) => Some(fault.failure.clone()),
            None => output.is_none().then(|| {
                Failure::new(FailureKind::Invalid, "llc does not print the function after the pass")
            }),
        };
        let flaky = fault.is_some_and(|it| it.is_flaky);
        self.input += input;
        self.answers.push(Answer { output, failure, flaky, left_out: Vec::new() });
    }
}
