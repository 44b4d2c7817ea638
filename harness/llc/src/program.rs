//! Compiling LLVM IR up to a pass.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Context, Result};
use difftest_mir::Documents;
use difftest_results::Target;
use difftest_system::pattern;
use difftest_system::process::Finished;

use crate::dialect::{Dialect, LeftOut};
use crate::pipeline::EARLY_IR_PASS;
use crate::{Failure, FailureKind, Llc, PassInfo, PassRun, Pipeline, diagnosis};

pattern!(UNKNOWN_OPTION = r"Unknown command line argument '(.*?)'");
pattern!(PRODUCER = r#"(?:clang version |Producer: 'LLVM ?)(\d+)\."#);

/// IR, as text or bitcode, with all that llc needs to compile it.
pub struct Program<'a> {
    pub(crate) llc: &'a Llc,
    pub(crate) target: &'a Target,
    ir: Cow<'a, [u8]>,
    options: Vec<String>,
    dialect: Dialect,
    /// The attributes and options that llc does not know.
    pub(crate) left_out: LeftOut,
}

impl<'a> Program<'a> {
    pub fn new(llc: &'a Llc, target: &'a Target, ir: Cow<'a, [u8]>, options: Vec<String>) -> Self {
        let (dialect, left_out) = (Dialect::of(llc.version), LeftOut::new());
        Program { llc, target, ir, options, dialect, left_out }
    }

    pub fn options(&self) -> &[String] {
        &self.options
    }

    /// The IR as text that this llc reads. llc itself prints it for bitcode.
    pub fn as_text(&self) -> Result<String> {
        if let Some(text) = self.text() {
            return Ok(self.llc.in_own_ir(text));
        }
        let printed = self.run(&[format!("-stop-before={EARLY_IR_PASS}")])?.stdout;
        let module = Documents::split(&printed).ir.context("llc does not print the bitcode")?.text;
        let lines = module.lines().filter_map(|line| line.strip_prefix("  "));
        Ok(lines.map(|line| format!("{line}\n")).collect())
    }

    /// The rest of this compilation, from `ir` as it was before `first`.
    pub(crate) fn resumed(&self, ir: String, first: PassRun) -> Self {
        let options = [&self.options[..], &[format!("-start-before={first}")]].concat();
        Program::new(self.llc, self.target, ir.into_bytes().into(), options)
    }

    /// None if llc does not print it.
    pub(crate) fn pipeline(&mut self) -> Result<Option<Arc<Pipeline>>> {
        let pipeline = self.llc.pipeline_with(&self.options)?;
        if pipeline.is_none()
            && !self.options.is_empty()
            && self.drop_unknown_option(&self.llc.run(&self.arguments(&[]), b"")?.stderr)
        {
            return self.pipeline();
        }
        Ok(pipeline)
    }

    pub(crate) fn arguments(&self, flags: &[String]) -> Vec<String> {
        let mut args = self.llc.spelling_of(self.target).flags();
        args.extend(self.options.iter().chain(flags).cloned());
        args.extend(["-", "-o", "-"].map(String::from));
        args
    }

    /// The IR as this llc can read it, and what had to be left out for that.
    pub(crate) fn input(&self) -> (Cow<'_, [u8]>, LeftOut) {
        match self.text().map(|text| self.dialect.ir(text)) {
            Some((Cow::Owned(text), hints)) => (text.into_bytes().into(), hints),
            Some((Cow::Borrowed(text), hints)) => (text.as_bytes().into(), hints),
            None => (Cow::Borrowed(&self.ir), LeftOut::new()),
        }
    }

    pub(crate) fn run(&self, flags: &[String]) -> Result<Finished> {
        self.llc.run(&self.arguments(flags), &self.input().0)
    }

    /// The MIR that `next` would be given, as llc prints it.
    pub(crate) fn up_to(&mut self, next: PassRun) -> Result<Result<String, Failure>> {
        let (ir, hints) = self.input();
        let run = self.llc.run(&self.arguments(&[format!("-stop-before={next}")]), &ir)?;
        let printed = if run.ending.is_success() { run.stdout.as_bytes() } else { &ir };
        let features = self.llc.check_target(&run.stderr, self.target, printed);
        self.left_out.extend(hints);
        match features {
            Ok(features) => self.left_out.extend(features),
            Err(failure) => return Ok(Err(failure)),
        }
        if run.ending.is_success() {
            return Ok(self.llc.check_intrinsics(&run.stdout).map(|()| run.stdout));
        }
        let failure = diagnosis::diagnose(&run, PassInfo::NONE).0;
        if self.dialect.learn(&failure) || self.drop_unknown_option(&run.stderr) {
            return self.up_to(next);
        }
        Ok(Err(failure))
    }

    fn drop_unknown_option(&mut self, stderr: &str) -> bool {
        let unknown = UNKNOWN_OPTION.captures(stderr);
        let at = unknown.and_then(|unknown| self.options.iter().position(|it| *it == unknown[1]));
        self.left_out.extend(at.map(|at| self.options.remove(at)));
        at.is_some()
    }

    /// A failure of [`Self::up_to`] as the reason why a pass has no input.
    pub(crate) fn refusal(&self, mut failure: Failure) -> Failure {
        if failure.is_unknown_to_llc {
            return failure;
        }
        failure.name_construct();
        if failure.reason.ends_with("input module cannot be verified") {
            let is_warning = |line: &&str| line.contains("is not a recognized");
            let said = failure.log.lines().filter(|line| !is_warning(line)).take(2).map(str::trim);
            failure.reason =
                said.filter(|line| !line.ends_with(&failure.reason)).collect::<Vec<_>>().join(": ");
        }
        let mut reason = format!("llc cannot lower the IR: {}", failure.reason);
        let producer = PRODUCER.captures(self.text().unwrap_or(&failure.log));
        let producer = producer.and_then(|it| it[1].parse::<u32>().ok());
        let newer = producer.filter(|&major| major > self.llc.version.last_whole_major());
        if let Some(major) = newer.filter(|_| failure.kind == FailureKind::Refused) {
            reason += &format!("; it is from LLVM {major}, and llc {} is older", self.llc.version);
            if self.text().is_none() {
                reason +=
                    &format!(". Give the text that llvm-dis-{major} prints, which is translated");
            }
            failure.is_unknown_to_llc = true;
        }
        Failure { kind: FailureKind::Refused, reason, ..failure }
    }

    /// None for bitcode, whose magic number is not UTF-8.
    fn text(&self) -> Option<&str> {
        str::from_utf8(&self.ir).ok()
    }
}
