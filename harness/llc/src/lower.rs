//! Lowering LLVM IR to the input of each run of the pass.

use std::borrow::Cow;
use std::sync::PoisonError;

use anyhow::Result;
use difftest_amdgpu::{Opcode, PhysReg, Release};
use difftest_results::{Target, pass_instance};
use difftest_system::pattern;
use difftest_system::process::Finished;
use regex::Captures;

use crate::dialect::{Dialect, LeftOut};
use crate::{Failure, FailureKind, Llc, PassInfo, PassRunner, diagnosis};

/// For an llc that does not print its pipeline. Every release has this many.
const USUAL_RUNS: usize = 2;

pattern!(UNKNOWN_OPTION = r"Unknown command line argument '(.*?)'");
pattern!(PRODUCER = r#"(?:clang version |Producer: 'LLVM ?)(\d+)\."#);

/// What the pass is given, each time that llc's pipeline runs it.
#[derive(Debug, Default)]
pub struct Inputs {
    pub runs: Vec<String>,
    /// The attributes and options that llc does not know.
    pub left_out: LeftOut,
    /// Why the next run has no input.
    pub failure: Option<Failure>,
}

struct Lowering<'a> {
    llc: &'a Llc,
    pass: PassInfo,
    ir: &'a [u8],
    target: &'a Target,
    options: Vec<String>,
    dialect: Dialect,
    left_out: LeftOut,
}

impl PassRunner<'_> {
    /// Compiles IR, as text or bitcode, up to each run of the pass.
    pub fn lower(self, ir: &[u8], options: Vec<String>) -> Result<Inputs> {
        let PassRunner { llc, pass, target } = self;
        let (dialect, left_out) = (Dialect::of(llc.version), LeftOut::new());
        let mut lowering = Lowering { llc, pass, ir, target, options, dialect, left_out };
        let (mut runs, mut failure) = (Vec::new(), None);
        while failure.is_none() && (runs.is_empty() || runs.len() < lowering.pass_runs()?) {
            match lowering.up_to(runs.len())? {
                Ok(mir) => runs.push(mir),
                Err(refusal) => failure = Some(refusal),
            }
        }
        Ok(Inputs { runs, left_out: lowering.left_out, failure })
    }
}

impl<'a> Lowering<'a> {
    fn run(&self, flag: String, ir: &[u8]) -> Result<Finished> {
        let mut args = self.llc.spelling_of(self.target).flags();
        args.extend_from_slice(&self.options);
        args.extend([flag, "-".into(), "-o".into(), "-".into()]);
        self.llc.run(&args, ir)
    }

    fn pass_runs(&self) -> Result<usize> {
        let mut known = self.llc.probed.pass_runs.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (self.pass, self.options.clone());
        if let Some(&count) = known.get(&key) {
            return Ok(count);
        }
        let pipeline = self.run("-debug-pass=Arguments".into(), b"")?.stderr;
        let is_pass = |word: &&str| word.strip_prefix('-') == Some(self.pass.argument);
        let count = pipeline.split_whitespace().filter(is_pass).count();
        Ok(*known.entry(key).or_insert(if count == 0 { USUAL_RUNS } else { count }))
    }

    fn up_to(&mut self, instance: usize) -> Result<Result<String, Failure>> {
        let (text, hints) = self.text().map(|text| self.dialect.ir(text)).unzip();
        let ir = text.as_ref().map_or(self.ir, |text| text.as_bytes());
        let run =
            self.run(format!("-stop-before={}", pass_instance(self.pass.argument, instance)), ir)?;
        self.left_out.extend(hints.unwrap_or_default());
        let printed = if run.ending.is_success() { run.stdout.as_bytes() } else { ir };
        match self.llc.check_target(&run.stderr, self.target, printed) {
            Ok(features) => self.left_out.extend(features),
            Err(failure) => return Ok(Err(failure)),
        }
        if run.ending.is_success() {
            let mir = readable(&run.stdout, self.llc.release());
            return Ok(self.llc.check_intrinsics(&mir).map(|()| mir));
        }
        let failure = diagnosis::diagnose(&run, self.pass).0;
        if self.dialect.learn(&failure) || self.drop_unknown_option(&run.stderr) {
            return self.up_to(instance);
        }
        Ok(Err(self.refusal(failure)))
    }

    fn drop_unknown_option(&mut self, stderr: &str) -> bool {
        let unknown = UNKNOWN_OPTION.captures(stderr);
        let at = unknown.and_then(|unknown| self.options.iter().position(|it| *it == unknown[1]));
        self.left_out.extend(at.map(|at| self.options.remove(at)));
        at.is_some()
    }

    /// Whatever went wrong, it was before the pass.
    fn refusal(&self, mut failure: Failure) -> Failure {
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
    fn text(&self) -> Option<&'a str> {
        str::from_utf8(self.ir).ok()
    }
}

/// llc prints things that it then refuses to read: two kinds of hint, which are metadata that has
/// only an address and an instruction's `mmra`, and on wave32 an opcode's own `$vcc` as `$vcc_lo`.
fn readable(mir: &str, release: Release) -> String {
    pattern!(HINT = r", ![\w.]+ <0x[0-9a-f]+>|,? mmra (!\d+|<0x[0-9a-f]+>)");
    HINT.replace_all(mir, "")
        .split_inclusive('\n')
        .map(|line| with_whole_vcc(line, release))
        .collect()
}

fn with_whole_vcc(line: &str, release: Release) -> Cow<'_, str> {
    pattern!(IMPLICIT = r"(implicit(-def)?(?: [a-z]+)* \$vcc)_lo\b");
    IMPLICIT.replace_all(line, |found: &Captures| {
        let own = line.split_whitespace().find_map(Opcode::of_any_release).map(|opcode| {
            let desc = opcode.desc(release);
            if found.get(2).is_some() { desc.implicit_defs() } else { desc.implicit_uses() }
        });
        let is_own = own.is_some_and(|own| own.contains(&PhysReg::VCC));
        if is_own { found[1].to_owned() } else { found[0].to_owned() }
    })
}
