//! One llc: asking what it is, and starting it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use difftest_amdgpu::Release;
use difftest_results::{LlcInfo, Target, Version};
use difftest_system::process::{self, Ending, Finished, Limits, Logged};

use crate::pipeline::Pipeline;

/// For `--version`, where the caller sets no time limit.
const PROBE_TIME: Duration = Duration::from_secs(30);

/// How llc says that it could not write its output, which goes to the temporary folder.
const WRITE_FAILED: &str = "LLVM ERROR: IO failure on output stream: ";

/// Asks glibc to give llc a heap of huge pages.
pub const HUGE_PAGES: (&str, &str) =
    ("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432");

/// An llc that starts and has the AMDGPU target.
#[derive(Clone, Debug)]
pub struct Llc {
    pub path: PathBuf,
    pub version: Version,
    /// The line of `--version` that names the release, such as `Debian LLVM version 22.1.8`.
    pub description: String,
    pub has_assertions: bool,
    pub limits: Limits,
    has_huge_pages: bool,
    /// Whether it takes each spelling of the architecture.
    knows_amdgcn_and_amdgpu: (bool, bool),
    pub(crate) probed: Arc<Probed>,
}

/// What takes a start of llc to find out.
#[derive(Debug, Default)]
pub(crate) struct Probed {
    pub class_numbers: OnceLock<HashMap<String, u32>>,
    /// For each set of options. None if llc does not print it.
    pub pipelines: Mutex<HashMap<Vec<String>, Option<Arc<Pipeline>>>>,
}

impl Llc {
    /// Opens the program at `path`, or of that name on `PATH`.
    pub fn open(path: &Path, limits: Limits) -> Result<Llc> {
        let name = path.display();
        let Ok(path) = which::which(path) else {
            bail!(
                "there is no program `{name}`; give --llc the path of an llc, or a release number"
            );
        };
        let probe = Limits { time: limits.time.or(Some(PROBE_TIME)), ..limits };
        let answer = process::capture(&duct::cmd!(&path, "--version"), b"", probe)
            .with_context(|| format!("cannot start `{name}`"))?;
        ensure!(
            answer.ending != Ending::TimedOut,
            "`{name} --version` ran out of time; give a longer --timeout, or --llc an llc that works"
        );
        ensure!(
            answer.ending.is_success(),
            "`{name} --version` {}; give --llc an llc that works\n{}",
            answer.ending,
            answer.stderr.trim_end()
        );
        let (description, version) = release_in(&answer.stdout).with_context(|| {
            format!("`{name} --version` names no LLVM version; give --llc the path of an llc")
        })?;
        let lists = |name| answer.stdout.lines().any(|line| line.trim_start().starts_with(name));
        let (knows_amdgcn, knows_amdgpu) = (lists("amdgcn"), lists("amdgpu"));
        ensure!(
            knows_amdgcn || knows_amdgpu,
            "`{name}` was built without the AMDGPU target; add AMDGPU to LLVM_TARGETS_TO_BUILD, \
             or give --llc a release number"
        );
        let (has_assertions, has_huge_pages) = (answer.stdout.contains("with assertions"), false);
        Ok(Llc {
            path,
            version,
            description,
            has_assertions,
            limits,
            has_huge_pages,
            knows_amdgcn_and_amdgpu: (knows_amdgcn, knows_amdgpu),
            probed: Arc::default(),
        })
    }

    /// The same program under other limits.
    pub fn with_limits(&self, limits: Limits) -> Llc {
        Llc { limits, ..self.clone() }
    }

    /// The same program, a quarter faster for having fewer page faults. A stray read in llc may
    /// then end differently, so this is only for a search whose findings are judged again.
    pub fn with_huge_pages(&self) -> Llc {
        Llc { has_huge_pages: true, ..self.clone() }
    }

    /// The release by whose facts it is judged.
    pub fn release(&self) -> Release {
        self.version.release()
    }

    /// The target, in a spelling that this llc takes.
    pub fn spelling_of(&self, target: &Target) -> Target {
        match self.knows_amdgcn_and_amdgpu {
            (true, false) => target.as_amdgcn(),
            (false, true) => target.as_amdgpu(),
            _ => target.clone(),
        }
    }

    /// The target as this release's own tests spell it: in the triple alone, where that can name
    /// the GPU.
    pub fn spelling_in_tests(&self, target: &Target) -> Target {
        let in_triple = Target { cpu: None, ..target.as_amdgpu() };
        let is_whole = in_triple.gpu().is_some() && in_triple.canonical() == target.canonical();
        if self.knows_amdgcn_and_amdgpu.1 && is_whole {
            in_triple
        } else {
            self.spelling_of(target)
        }
    }

    /// `given` is what the user gave for `--llc`.
    pub fn info(&self, given: Option<&Path>) -> LlcInfo {
        LlcInfo {
            name: given.unwrap_or(&self.path).display().to_string(),
            path: self.path.display().to_string(),
            version: self.description.rsplit("LLVM version ").next().unwrap_or("").to_owned(),
            assertions: self.has_assertions,
        }
    }

    /// Runs llc with `args` on `input`, which it reads from standard input.
    pub fn run(&self, args: &[String], input: &[u8]) -> Result<Finished> {
        let run = process::capture(&self.command(args), input, self.limits)
            .with_context(|| format!("cannot run {}", self.path.display()))?;
        check_room(&run.stderr).map(|()| run)
    }

    /// The same, with standard error left in a file.
    pub(crate) fn run_with_log(&self, args: &[String], input: &[u8]) -> Result<Logged> {
        process::capture_with_log(&self.command(args), input, self.limits)
            .with_context(|| format!("cannot run {}", self.path.display()))
    }

    fn command(&self, args: &[String]) -> duct::Expression {
        // Symbolizing a stack takes seconds, and the exported names are printed without it.
        let command = duct::cmd(&self.path, args).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        if self.has_huge_pages { command.env(HUGE_PAGES.0, HUGE_PAGES.1) } else { command }
    }
}

/// A full disk is no verdict on llc.
pub(crate) fn check_room(stderr: &str) -> Result<()> {
    match stderr.lines().find_map(|line| line.strip_prefix(WRITE_FAILED)) {
        Some(cause) => bail!("llc {}: {cause}", process::temporary_folder_error()),
        None => Ok(()),
    }
}

pub(crate) fn release_in(version_text: &str) -> Option<(String, Version)> {
    version_text.lines().find_map(|line| {
        let (_, number) = line.split_once("LLVM version ")?;
        Some((line.trim().to_owned(), number.parse().ok()?))
    })
}
