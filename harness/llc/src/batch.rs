//! Getting an answer for every function of a file out of few starts of llc.
//!
//! llc stops at the first function that goes wrong, and prints nothing for the rest. So that
//! function is found, from llc's words or else by halving, and the rest go in again without it.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use difftest_mir::Documents;
use difftest_results::Target;

use crate::diagnosis::{self, Place};
use crate::dialect::{Dialect, LeftOut};
use crate::module::{Module, Owner};
use crate::{Failure, FailureKind, Llc, PassInfo};

/// llc holds about 225 KB for each function, so this many stay well within its memory limit.
const MAX_FUNCTIONS: usize = 2000;
/// Text that llc reads in about the time that it takes to start.
const CHEAP_BYTES: usize = 150_000;
/// llc's reader marks a function that has no PHI, which its pipeline never does before these passes.
const NEW_PHI: &str = "Found PHI instruction with NoPHIs property set";
/// A function that any working llc takes.
const CONTROL: &str = "---\nname: difftest_control\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";

/// What llc made of one function.
#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// The function as llc printed it. An invalid one has this too, where llc can print it.
    pub output: Option<String>,
    pub failure: Option<Failure>,
    /// The failure did not repeat.
    pub flaky: bool,
    /// The keys and attributes that this llc does not know, and was not given.
    pub left_out: Vec<String>,
}

/// One pass of one llc, for one target.
#[derive(Clone, Copy)]
pub struct PassRunner<'a> {
    pub llc: &'a Llc,
    pub pass: PassInfo,
    pub target: &'a Target,
}

impl PassRunner<'_> {
    /// Runs the pass and the verifier. The answers are in the order of `file.functions`.
    pub fn run(self, file: &Documents) -> Result<Vec<Answer>> {
        Batch::new(self, file, true).answer()
    }

    /// The same for the functions at `among`, which is sorted, but only up to the first on which
    /// llc fails. A crash is not repeated, so it may be a flaky one.
    pub fn first_failure(
        self,
        file: &Documents,
        among: &[usize],
    ) -> Result<Option<(usize, Answer)>> {
        let mut batch = Batch::new(self, file, true);
        let Some((at, failure)) = batch.first_failure(among)? else { return Ok(None) };
        batch.fail(&[at], failure);
        batch.print_invalid_functions()?;
        Ok(Some((at, batch.answers.swap_remove(at))))
    }
}

impl Llc {
    /// Only reads and verifies each function. What fails that is `Refused`.
    pub fn verify(&self, file: &Documents, target: &Target) -> Result<Vec<Answer>> {
        PassRunner { llc: self, pass: PassInfo::NONE, target }.run(file)
    }
}

/// How one start of llc went.
enum Attempt {
    Printed(String),
    Failed(Failure, Culprit),
}

#[derive(Clone, Copy, PartialEq)]
enum Culprit {
    Function(usize),
    Everything,
    Unknown,
}

struct Batch<'a> {
    runner: PassRunner<'a>,
    file: &'a Documents<'a>,
    args: Vec<String>,
    dialect: Dialect,
    features_left_out: LeftOut,
    answers: Vec<Answer>,
}

impl<'a> Batch<'a> {
    fn new(runner: PassRunner<'a>, file: &'a Documents, verify: bool) -> Self {
        let PassRunner { llc, pass, target } = runner;
        let mut args = llc.spelling_of(target).flags();
        args.push(format!("-run-pass={}", pass.argument));
        args.extend(verify.then(|| "-verify-machineinstrs".to_owned()));
        args.extend(["-x", "mir", "-", "-o", "-"].map(String::from));
        let answers = vec![Answer::default(); file.functions.len()];
        let (dialect, features_left_out) = (Dialect::of(llc.version), LeftOut::new());
        Batch { runner, file, args, dialect, features_left_out, answers }
    }

    fn answer(mut self) -> Result<Vec<Answer>> {
        for chunk in self.distinct_functions().chunks(MAX_FUNCTIONS) {
            self.settle(chunk.to_vec(), false)?;
        }
        self.print_invalid_functions()?;
        let mut ir = self.file.ir.as_ref().map(|ir| self.dialect.ir(ir.text).1).unwrap_or_default();
        ir.append(&mut self.features_left_out);
        for (answer, function) in self.answers.iter_mut().zip(&self.file.functions) {
            answer.left_out = self.dialect.function(function.text).1.union(&ir).cloned().collect();
        }
        Ok(self.answers)
    }

    fn distinct_functions(&mut self) -> Vec<usize> {
        let mut names = HashSet::new();
        let (distinct, repeated): (Vec<usize>, Vec<usize>) =
            (0..self.answers.len()).partition(|&at| {
                let name = &self.file.functions[at].name;
                name.is_empty() || names.insert(name)
            });
        self.fail(&repeated, Failure::new(FailureKind::Refused, "another function has this name"));
        distinct
    }

    /// Gives each of `chosen` its answer. `repeats` says that llc is known to die on them, or on a
    /// set that they are half of, every time.
    fn settle(&mut self, mut chosen: Vec<usize>, repeats: bool) -> Result<()> {
        while !chosen.is_empty() {
            let (failure, culprit) = match self.attempt(&chosen)? {
                Attempt::Printed(output) => {
                    self.share_out(&chosen, &output);
                    return Ok(());
                }
                Attempt::Failed(failure, culprit) => (failure, culprit),
            };
            let is_verdict = matches!(failure.kind, FailureKind::Refused | FailureKind::Invalid);
            match culprit {
                Culprit::Everything => self.fail(&std::mem::take(&mut chosen), failure),
                Culprit::Function(at) if is_verdict || repeats && chosen.len() == 1 => {
                    self.fail(&[at], failure);
                }
                Culprit::Function(at) => self.confirm(at, &chosen, failure)?,
                Culprit::Unknown if is_verdict || repeats || self.dies_on(&chosen)? => {
                    return self.halve(&chosen, failure, !repeats);
                }
                Culprit::Unknown => self.mark_flaky(&std::mem::take(&mut chosen), failure),
            }
            chosen.retain(|&at| culprit != Culprit::Function(at));
            // Each failure makes llc read the rest again, which must not grow with their square.
            if chosen.len() > 1 && self.is_costly(&chosen) {
                let second_half = chosen.split_off(chosen.len() / 2);
                self.settle(std::mem::replace(&mut chosen, second_half), false)?;
            }
        }
        Ok(())
    }

    fn first_failure(&mut self, chosen: &[usize]) -> Result<Option<(usize, Failure)>> {
        let Some(&first) = chosen.first() else { return Ok(None) };
        let Attempt::Failed(failure, culprit) = self.attempt(chosen)? else { return Ok(None) };
        let (front, back) = chosen.split_at(chosen.len() / 2);
        Ok(match culprit {
            Culprit::Function(at) => Some((at, failure)),
            Culprit::Everything => Some((first, failure)),
            Culprit::Unknown => match self.first_failure(front)? {
                None => self.first_failure(back)?,
                found => found,
            },
        })
    }

    /// Runs again the function that llc died on.
    fn confirm(&mut self, at: usize, chosen: &[usize], mut failure: Failure) -> Result<()> {
        if self.dies_on(&[at])? {
            self.fail(&[at], failure);
        } else if chosen.len() == 1 || !self.dies_on(chosen)? {
            self.mark_flaky(&[at], failure);
        } else if failure.kind == FailureKind::Crashed {
            failure.reason += ", but only among the file's other functions";
            self.fail(&[at], failure);
        } else {
            // The functions are too many for the limits, and this one was only the last straw.
            self.settle(vec![at], false)?;
        }
        Ok(())
    }

    /// Looks for the function that llc fails on without naming it.
    fn halve(&mut self, chosen: &[usize], mut failure: Failure, is_first: bool) -> Result<()> {
        if chosen.len() == 1 || is_first && self.fails_on_anything()? {
            self.fail(chosen, failure);
            return Ok(());
        }
        let (first, second) = chosen.split_at(chosen.len() / 2);
        self.settle(first.to_vec(), true)?;
        self.settle(second.to_vec(), true)?;
        let unexplained = chosen.iter().all(|&at| self.answers[at].failure.is_none());
        if unexplained && failure.kind == FailureKind::Crashed {
            failure.reason += ", but only among the file's other functions";
            self.fail(chosen, failure);
        }
        Ok(())
    }

    fn fails_on_anything(&self) -> Result<bool> {
        Ok(!self.runner.llc.run(&self.args, CONTROL.as_bytes())?.ending.is_success())
    }

    fn dies_on(&mut self, chosen: &[usize]) -> Result<bool> {
        Ok(match self.attempt(chosen)? {
            Attempt::Printed(_) => false,
            Attempt::Failed(failure, _) => failure.kind != FailureKind::Refused,
        })
    }

    fn attempt(&mut self, chosen: &[usize]) -> Result<Attempt> {
        let PassRunner { llc, pass, target } = self.runner;
        let module = Module::compose(self.file, chosen, &self.dialect);
        let input = llc.in_own_spelling(&module.text, target)?;
        let run = llc.run(&self.args, input.as_bytes())?;
        match llc.check_target(&run.stderr, target, input.as_bytes()) {
            Ok(features) => self.features_left_out.extend(features),
            Err(failure) => return Ok(Attempt::Failed(failure, Culprit::Everything)),
        }
        if run.ending.is_success() {
            return Ok(Attempt::Printed(llc.in_our_numbers(&run.stdout).into_owned()));
        }
        let (mut failure, place) = diagnosis::diagnose(&run, pass);
        if self.dialect.learn(&failure) {
            return self.attempt(chosen);
        }
        failure.log = module.with_original_lines(&failure.log);
        if matches!(place, Place::Line(line) if module.owner_of(line) == Some(Owner::Ir)) {
            failure.name_construct();
        }
        let named = |name| chosen.iter().copied().find(|&at| self.file.functions[at].name == name);
        let culprit = match (place, chosen) {
            (_, &[only]) => Culprit::Function(only),
            _ if failure.reason.ends_with("input module cannot be verified") => Culprit::Everything,
            (Place::Function(name), _) => named(&*name).map_or(Culprit::Unknown, Culprit::Function),
            (Place::Line(line), _) => match module.owner_of(line) {
                Some(Owner::Function(at)) => Culprit::Function(at),
                Some(Owner::Ir) => Culprit::Everything,
                None => Culprit::Unknown,
            },
            (Place::Unknown, _) => Culprit::Unknown,
        };
        Ok(Attempt::Failed(failure, culprit))
    }

    fn share_out(&mut self, chosen: &[usize], output: &str) {
        let printed = Documents::split(output).functions;
        let whole = printed.iter().filter(|it| it.text.trim_end().ends_with("\n..."));
        let printed: HashMap<&str, &str> = whole.map(|it| (&*it.name, it.text)).collect();
        for &at in chosen {
            let name = &*self.file.functions[at].name;
            match printed.get(name) {
                _ if name.is_empty() => {
                    self.fail(
                        &[at],
                        Failure::new(FailureKind::Refused, "the function has no name"),
                    );
                }
                Some(&text) => self.answers[at].output = Some(text.to_owned()),
                None => {
                    let reason = "llc ended well, but did not print the function";
                    let failure = Failure::new(FailureKind::Invalid, reason);
                    self.fail(&[at], Failure { log: diagnosis::log(output), ..failure });
                }
            }
        }
    }

    /// llc prints nothing after a verifier error, so it is asked again without the verifier.
    fn print_invalid_functions(&mut self) -> Result<()> {
        let is_invalid = |answer: &Answer| {
            let failure = answer.failure.as_ref();
            failure
                .is_some_and(|it| it.kind == FailureKind::Invalid && !it.verifier_errors.is_empty())
        };
        let invalid: Vec<usize> =
            (0..self.answers.len()).filter(|&at| is_invalid(&self.answers[at])).collect();
        let mut unverified = Batch::new(self.runner, self.file, false);
        unverified.settle(invalid.clone(), true)?;
        for at in invalid {
            let answer = &mut self.answers[at];
            answer.output = unverified.answers[at].output.take();
            let is_printed = answer.output.is_some();
            answer.failure.take_if(|it| {
                is_printed && it.verifier_errors.iter().all(|it| it.message == NEW_PHI)
            });
        }
        Ok(())
    }

    fn is_costly(&self, chosen: &[usize]) -> bool {
        let bytes: usize = chosen.iter().map(|&at| self.file.functions[at].text.len()).sum();
        bytes > CHEAP_BYTES + self.file.ir.as_ref().map_or(0, |ir| ir.text.len())
    }

    fn fail(&mut self, chosen: &[usize], failure: Failure) {
        for &at in chosen {
            self.answers[at].failure = Some(failure.clone());
        }
    }

    fn mark_flaky(&mut self, chosen: &[usize], failure: Failure) {
        self.fail(chosen, failure);
        chosen.iter().for_each(|&at| self.answers[at].flaky = true);
    }
}
