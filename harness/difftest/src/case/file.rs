//! A case: a file of MIR, IR or source, and the targets that it is to be run for.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use difftest_amdgpu::is_amdgpu_triple;
use difftest_judge::Judge;
use difftest_llc::{
    Clang, Failure, Inputs, Kernel, Language, PassInfo, PassRunner, Program, Trace, Untraced,
};
use difftest_results::{CaseKind, DEFAULT_TRIPLE, Outcome, SkipReason, Target, hash, is_known_gpu};
use difftest_system::files;
use include_dir::{Dir, include_dir};
use regex::bytes::Regex;

use super::run_lines::{self, Invocation, RunLines};
use crate::config::Config;

pub(super) static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");
/// What the paths of the bundled cases start with, as they do in a checkout.
pub(super) const BUNDLED_ROOT: &str = "cases";
/// The triple of a kernel for which the user gives none.
const KERNEL_TRIPLE: &str = "amdgcn-amd-amdhsa";
/// What clang calls a kernel, which it reads from standard input.
const STANDARD_INPUT: &str = "<stdin>";

/// What a file holds.
#[derive(Debug)]
pub enum Case {
    Mir(String),
    Ir(String),
    Bitcode(Vec<u8>),
    Kernel(Kernel),
}

/// What a case's RUN lines come to.
#[derive(Debug, Default)]
pub struct Targets {
    /// Distinct, in the order of the lines.
    pub runs: Vec<Target>,
    /// Why each of the other lines was passed over.
    pub skipped: Vec<SkipReason>,
}

impl Targets {
    /// The runs, or an error that says why there is none.
    pub fn at_least_one(self) -> Result<Vec<Target>> {
        let reasons: Vec<&str> = self.skipped.iter().map(|it| it.text()).collect();
        ensure!(!self.runs.is_empty(), "nothing to run: {}", reasons.join("; "));
        Ok(self.runs)
    }
}

/// Which of a case's RUN lines give its targets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lines {
    /// Those that name the pass or, if none does, all that run llc.
    ForThePass,
    All,
}

impl Case {
    /// Reads a file or, if there is none at `path`, the bundled case of that path.
    pub fn read(path: &Path, config: &Config) -> Result<Case> {
        let bundled = if path.exists() { None } else { Case::bundled(path) };
        match bundled {
            Some(case) => Ok(case),
            None => Ok(Case::of(path, &files::read_bytes(path, config.max_case_bytes())?)),
        }
    }

    pub(super) fn bundled(path: &Path) -> Option<Case> {
        let file = BUNDLED.get_file(path.strip_prefix(BUNDLED_ROOT).ok()?)?;
        Some(Case::of(path, file.contents()))
    }

    fn of(path: &Path, bytes: &[u8]) -> Case {
        let kernel = |language| {
            Case::Kernel(Kernel { path: path.to_owned(), language, text: files::clean(bytes) })
        };
        match CaseKind::of(path) {
            Some(CaseKind::OpenCl) => kernel(Language::OpenCl),
            Some(CaseKind::Hip) => kernel(Language::Hip),
            Some(CaseKind::Bitcode) => Case::Bitcode(bytes.to_owned()),
            Some(CaseKind::Ir) => Case::Ir(files::clean(bytes)),
            _ => Case::Mir(files::clean(bytes)),
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Case::Bitcode(bytes) => bytes,
            _ => self.text().as_bytes(),
        }
    }

    /// Adds what only the case knows to its outcomes. No other file is opened for a source line,
    /// since debug information may name any.
    pub(crate) fn label(&self, mut outcomes: Vec<Outcome>, clang: &Clang) -> Vec<Outcome> {
        let hash = self.program_hash(clang);
        for outcome in &mut outcomes {
            outcome.program_hash.clone_from(&hash);
            // Only a whole file's refusal is of the IR. Any other is of the MIR that llc made.
            if matches!(self, Case::Ir(_)) && outcome.function.is_empty() {
                for message in outcome.reason.iter_mut().chain(&mut outcome.log) {
                    *message = message.replace(STANDARD_INPUT, &outcome.file);
                }
            }
            if let (Some(source), Case::Kernel(kernel)) = (&mut outcome.source, self)
                && source.file.ends_with(STANDARD_INPUT)
            {
                source.file.clone_from(&outcome.file);
                source.text =
                    kernel.text.lines().nth(source.line - 1).map(|it| it.trim().to_owned());
            }
        }
        outcomes
    }

    /// Tells an edit of a program from a change in how it is lowered. MIR has none.
    fn program_hash(&self, clang: &Clang) -> Option<String> {
        match self {
            Case::Mir(_) => None,
            Case::Kernel(kernel) => Some(hash((clang.flags.join("\0") + &kernel.text).as_bytes())),
            _ => Some(hash(self.bytes())),
        }
    }

    fn text(&self) -> &str {
        match self {
            Case::Mir(text) | Case::Ir(text) | Case::Kernel(Kernel { text, .. }) => text,
            Case::Bitcode(_) => "",
        }
    }

    /// Whether a RUN line names the pass.
    pub(crate) fn names_pass(&self, pass: PassInfo) -> bool {
        run_lines::mention(self.text(), pass.argument)
    }

    /// `fallback` is the command line's target, for a case that has no RUN line for llc.
    pub fn targets(
        &self,
        pass: PassInfo,
        lines: Lines,
        fallback: Option<&Target>,
    ) -> Result<Targets> {
        if let Case::Kernel(kernel) = self {
            let target = kernel_target(kernel, fallback.cloned().unwrap_or_default())?;
            return Ok(Targets { runs: vec![target], skipped: Vec::new() });
        }
        let RunLines { mut invocations, any } = RunLines::read(self.text(), pass.argument)?;
        if lines == Lines::ForThePass && invocations.iter().any(|it| it.names_pass) {
            invocations.retain(|it| it.names_pass);
        }
        if invocations.is_empty() {
            let skip_reason = match fallback {
                Some(_) => None,
                None if any => Some(SkipReason::NoLlc),
                None if self.own_triple().is_some() || matches!(self, Case::Bitcode(_)) => None,
                None => bail!(NoTarget),
            };
            let target = fallback.cloned().unwrap_or_default();
            invocations.push(Invocation { target, skip_reason, ..Invocation::default() });
        }
        let mut targets = Targets::default();
        for Invocation { target, skip_reason, .. } in invocations {
            match (skip_reason, self.completed(pass, target)) {
                (_, None) => targets.skipped.push(SkipReason::OtherTarget),
                (Some(reason), _) => targets.skipped.push(reason),
                (None, Some(target)) if !targets.runs.contains(&target) => {
                    targets.runs.push(target)
                }
                (None, Some(_)) => {}
            }
        }
        Ok(targets)
    }

    /// The targets for a command about one case. For a program, a GPU in `given` chooses among
    /// those of the RUN lines, or else takes the place of theirs.
    pub fn chosen_targets(&self, pass: PassInfo, given: Option<&Target>) -> Result<Vec<Target>> {
        let mut targets = self.targets(pass, Lines::ForThePass, given)?.at_least_one()?;
        if let Some(given) = given.filter(|it| it.gpu().is_some() && !matches!(self, Case::Mir(_)))
        {
            let first = targets[0].as_amdgcn();
            let has_features =
                |it: &Target| given.features.iter().all(|one| it.features.contains(one));
            targets.retain(|it| it.gpu() == given.gpu() && has_features(it));
            if targets.is_empty() {
                let given = given.clone();
                let (triple, arch) = (given.triple.or(first.triple), given.arch.or(first.arch));
                targets.push(Target { triple, arch, ..given });
            }
        }
        Ok(targets)
    }

    /// Supplies the triple that llc would take from the host. None if the target is not ours.
    fn completed(&self, pass: PassInfo, mut target: Target) -> Option<Target> {
        if target.architecture().is_none() {
            let is_ours =
                target.cpu.as_deref().is_some_and(|it| it.starts_with("gfx") || is_known_gpu(it));
            target.triple = match self.own_triple() {
                Some(triple) => Some(triple.to_owned()),
                None if is_ours || self.names_pass(pass) => Some(DEFAULT_TRIPLE.to_owned()),
                None => return None,
            };
        }
        is_amdgpu_triple(target.architecture()?).then_some(target)
    }

    fn own_triple(&self) -> Option<&str> {
        match self {
            // Bitcode packs its triple in bits, but repeats it in the table for the linker.
            Case::Bitcode(bytes) => {
                static TRIPLE: LazyLock<Regex> = LazyLock::new(|| {
                    Regex::new(r"amd(gcn|gpu(\d+(\.[[:xdigit:]]+)?)?)(-amd-amdhsa|-amd-amdpal|-mesa-mesa3d)?")
                        .expect("a valid regex")
                });
                let found = TRIPLE.find_iter(bytes).map(|it| it.as_bytes());
                // The names of intrinsics and attributes have the bare words too.
                let longest = found.filter(|it| *it != b"amdgpu").max_by_key(|it| it.len());
                str::from_utf8(longest?).ok()
            }
            _ => self.text().split_once("target triple = \"")?.1.split('"').next(),
        }
    }

    /// The input of each run of the pass. A program is compiled and lowered, which may fail.
    pub(crate) fn inputs(&self, runner: PassRunner, clang: &Clang) -> Result<Inputs> {
        if let Case::Mir(text) = self {
            return Ok(Inputs { runs: vec![text.clone()], ..Inputs::default() });
        }
        match self.program(runner, clang)? {
            Ok(program) => program.inputs(runner.pass),
            Err(failure) => Ok(Inputs { failure: Some(failure), ..Inputs::default() }),
        }
    }

    /// A program's way through llc's pipeline, as far as `judge` needs it.
    pub(crate) fn trace<'a>(
        &'a self,
        judge: &Judge<'a>,
        target: &'a Target,
        clang: &Clang,
    ) -> Result<Result<Trace<'a>, Untraced>> {
        match self.program(judge.runner(target), clang)? {
            Ok(program) => program.trace((!judge.pass.is_all()).then_some(judge.pass.info)),
            Err(failure) => Ok(Err(failure.into())),
        }
    }

    pub(crate) fn program<'a>(
        &'a self,
        PassRunner { llc, pass, target }: PassRunner<'a>,
        clang: &Clang,
    ) -> Result<Result<Program<'a>, Failure>> {
        let (ir, options) = match self {
            Case::Kernel(kernel) => {
                (clang.compile(kernel, target)?.map(|ir| ir.into_bytes().into()), Vec::new())
            }
            _ => (Ok(self.bytes().into()), self.lowering_options(pass, target)),
        };
        Ok(ir.map(|ir| Program::new(llc, target, ir, options)))
    }

    fn lowering_options(&self, pass: PassInfo, target: &Target) -> Vec<String> {
        let invocations =
            RunLines::read(self.text(), pass.argument).unwrap_or_default().invocations;
        let gives_target = |it: &Invocation| {
            it.skip_reason.is_none()
                && self.completed(pass, it.target.clone()).as_ref() == Some(target)
        };
        invocations.into_iter().find(gives_target).unwrap_or_default().lowering
    }
}

/// The command line's target, with the GPU of the kernel's first comment if that names none.
fn kernel_target(kernel: &Kernel, mut target: Target) -> Result<Target> {
    if target.gpu().is_none() {
        target.cpu = Some(kernel.gpu().context(NoTarget)?.to_owned());
    }
    let triple = target.triple.get_or_insert_with(|| KERNEL_TRIPLE.to_owned());
    if !triple.contains('-') {
        *triple = KERNEL_TRIPLE.replacen(DEFAULT_TRIPLE, triple, 1);
    }
    Ok(target)
}

/// The error for a case that says nothing about its target.
#[derive(Debug)]
pub(crate) struct NoTarget;

impl std::fmt::Display for NoTarget {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the file has no RUN line; add one, or give a GPU such as -mcpu=gfx900")
    }
}
