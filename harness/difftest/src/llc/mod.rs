//! The llc under test: finding it, asking what it is, and running it.

mod asm_classes;
mod batch;
mod diagnosis;
mod dialect;
mod lower;
mod module;
mod version;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

pub(crate) use self::batch::Answer;
pub(crate) use self::diagnosis::{Failure, FailureKind};
pub(crate) use self::version::Version;
use crate::process::{self, Finished, Limits};
use crate::{release, results};

/// The pass under test.
pub(crate) const PASS: &str = "si-fold-operands";
/// The major release whose output the Rust pass reproduces.
pub(crate) const REFERENCE_MAJOR: u32 = 22;
/// A debug build on a cold network disk is slow to start, whatever time a case is allowed.
const PROBE_TIME: Duration = Duration::from_secs(30);

/// Asks glibc to give llc a heap of huge pages.
const HUGE_PAGES: (&str, &str) =
    ("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432");

/// An llc that starts and has the AMDGPU target.
#[derive(Debug)]
pub(crate) struct Llc {
    pub path: PathBuf,
    pub version: Version,
    /// The line of `--version` that names the release, such as `Debian LLVM version 22.1.8`.
    pub description: String,
    pub has_assertions: bool,
    pub limits: Limits,
    has_huge_pages: bool,
    class_numbers: OnceLock<asm_classes::ClassNumbers>,
}

impl Llc {
    /// Opens what the user gave for `--llc`: a path, a name on `PATH`, or a release number.
    /// With nothing given, opens the reference release.
    pub(crate) fn find(given: Option<&Path>, limits: Limits) -> Result<Llc> {
        let reference = || {
            which::which(format!("llc-{REFERENCE_MAJOR}"))
                .unwrap_or_else(|_| REFERENCE_MAJOR.to_string().into())
        };
        let name = given.map_or_else(reference, Path::to_owned);
        match name.to_string_lossy().parse() {
            Ok(number) => Llc::open(&release::llc(number)?, limits),
            Err(_) => Llc::open(&name, limits),
        }
    }

    /// Opens the program at `path`, or of that name on `PATH`.
    pub(crate) fn open(path: &Path, limits: Limits) -> Result<Llc> {
        let name = path.display();
        let Ok(path) = which::which(path) else {
            bail!(
                "there is no program `{name}`; give --llc the path of an llc, or a release number"
            );
        };
        let probe = Limits { time: Some(PROBE_TIME), ..limits };
        let answer = process::capture(&duct::cmd!(&path, "--version"), b"", probe)
            .with_context(|| format!("cannot start `{name}`"))?;
        ensure!(
            answer.ending.is_success(),
            "`{name} --version` {}; give --llc an llc that works\n{}",
            answer.ending,
            answer.stderr.trim_end()
        );
        let (description, version) = release_in(&answer.stdout).with_context(|| {
            format!("`{name} --version` names no LLVM version; give --llc the path of an llc")
        })?;
        ensure!(
            answer.stdout.lines().any(|line| line.trim_start().starts_with("amdgcn")),
            "`{name}` was built without the AMDGPU target; add AMDGPU to LLVM_TARGETS_TO_BUILD, \
             or give --llc a release number"
        );
        let has_assertions = answer.stdout.contains("with assertions");
        Ok(Llc {
            path,
            version,
            description,
            has_assertions,
            limits,
            has_huge_pages: false,
            class_numbers: OnceLock::new(),
        })
    }

    /// The same program under other limits.
    pub(crate) fn with_limits(&self, limits: Limits) -> Llc {
        Llc {
            path: self.path.clone(),
            description: self.description.clone(),
            class_numbers: self.class_numbers.clone(),
            limits,
            ..*self
        }
    }

    /// The same program, a quarter faster for having fewer page faults. A stray read in llc may
    /// then end differently, so this is only for a search whose findings are judged again.
    pub(crate) fn with_huge_pages(&self) -> Llc {
        Llc { has_huge_pages: true, ..self.with_limits(self.limits) }
    }

    /// `given` is what the user gave for `--llc`.
    pub(crate) fn for_report(&self, given: Option<&Path>) -> results::Llc {
        results::Llc {
            name: given.unwrap_or(&self.path).display().to_string(),
            path: self.path.display().to_string(),
            version: self.description.rsplit("LLVM version ").next().unwrap_or("").to_owned(),
            assertions: self.has_assertions,
        }
    }

    /// Runs llc with `args` on `input`, which it reads from standard input.
    pub(crate) fn run(&self, args: &[String], input: &[u8]) -> Result<Finished> {
        // Symbolizing a stack takes seconds, and the exported names are printed without it.
        let mut command = duct::cmd(&self.path, args).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        if self.has_huge_pages {
            command = command.env(HUGE_PAGES.0, HUGE_PAGES.1);
        }
        process::capture(&command, input, self.limits)
            .with_context(|| format!("cannot run {}", self.path.display()))
    }
}

fn release_in(version_text: &str) -> Option<(String, Version)> {
    version_text.lines().find_map(|line| {
        let (_, number) = line.split_once("LLVM version ")?;
        Some((line.trim().to_owned(), number.parse().ok()?))
    })
}
