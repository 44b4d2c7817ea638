//! The clang that turns OpenCL and HIP into IR for the llc under test.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use difftest_results::Target;
use difftest_system::process::{self, Limits};
use difftest_system::shell;

use crate::{Failure, FailureKind, Llc};

/// Without ROCm, clang refuses to go on until it is told to do without these.
const WITHOUT_ROCM: [(&str, &str); 2] =
    [("cannot find ROCm device library", "-nogpulib"), ("cannot find HIP runtime", "-nogpuinc")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    OpenCl,
    Hip,
}

/// A file of OpenCL or HIP.
#[derive(Debug)]
pub struct Kernel {
    pub path: PathBuf,
    pub language: Language,
    pub text: String,
}

pub struct Clang {
    /// Where to look, each with the major release that it has to be of, if that matters.
    candidates: Vec<(PathBuf, Option<u32>)>,
    /// It is looked for only when there is something to compile.
    found: OnceLock<Option<PathBuf>>,
    pub flags: Vec<String>,
    limits: Limits,
}

impl Clang {
    pub fn given(path: &Path, flags: Vec<String>, limits: Limits) -> Result<Clang> {
        let name = path.display();
        ensure!(
            which::which(path).is_ok(),
            "there is no program `{name}`; give --clang the path of a clang"
        );
        let candidates = vec![(path.to_owned(), None)];
        Ok(Clang { candidates, found: OnceLock::new(), flags, limits })
    }

    /// The clang of the first of `llcs` that has one: beside it, or of its release on `PATH`.
    pub fn belonging_to(llcs: &[&Llc], flags: Vec<String>, limits: Limits) -> Clang {
        let mut candidates = Vec::new();
        for llc in llcs {
            let major = llc.version.major;
            let names = [format!("clang-{major}"), "clang".to_owned()];
            let places = [llc.path.clone(), llc.path.canonicalize().unwrap_or_default()];
            let beside =
                places.iter().flat_map(|llc| names.iter().map(|it| llc.with_file_name(it)));
            let paths = beside.chain(names.iter().map(PathBuf::from));
            candidates.extend(paths.map(|path| (path, Some(major))));
        }
        Clang { candidates, found: OnceLock::new(), flags, limits }
    }

    fn path(&self) -> Option<&Path> {
        let fitting = |(name, major): &(PathBuf, Option<u32>)| {
            let path = which::which(name).ok()?;
            let answer =
                process::capture(&duct::cmd!(&path, "--version"), b"", self.limits).ok()?;
            let is_of_release = |major| answer.stdout.contains(&format!("clang version {major}."));
            major.is_none_or(is_of_release).then_some(path)
        };
        self.found.get_or_init(|| self.candidates.iter().find_map(fitting)).as_deref()
    }

    /// An error tells the user how to compile `kernel` without us.
    pub fn require(&self, kernel: &Kernel, target: &Target) -> Result<&Path> {
        self.path().with_context(|| {
            let ir = kernel.path.with_extension("ll").display().to_string();
            let mut words = vec!["clang".to_owned()];
            words.extend(self.args(kernel.language, target));
            let has_rocm =
                std::env::var_os("ROCM_PATH").is_some() || Path::new("/opt/rocm").exists();
            words.extend(WITHOUT_ROCM.iter().filter(|_| !has_rocm).map(|it| it.1.to_owned()));
            words.extend([kernel.path.display().to_string(), "-o".to_owned(), ir.clone()]);
            format!(
                "{} needs a clang of llc's release, and there is none beside llc or on PATH. Give \
                 --clang, or run this and give difftest {ir}:\n  {}",
                kernel.path.display(),
                shell::join(words)
            )
        })
    }

    pub fn compile(&self, kernel: &Kernel, target: &Target) -> Result<Result<String, Failure>> {
        let clang = self.require(kernel, target)?;
        // Through standard input, so that the IR does not depend on how the path was spelled.
        let folder =
            kernel.path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        let mut args = self.args(kernel.language, target);
        args.extend([format!("-iquote{}", folder.display()), "-".into(), "-o".into(), "-".into()]);
        loop {
            let run =
                process::capture(&duct::cmd(clang, &args), kernel.text.as_bytes(), self.limits)
                    .with_context(|| format!("cannot run {}", clang.display()))?;
            if run.ending.is_success() {
                return Ok(Ok(run.stdout));
            }
            let is_asked_for = |it: &&(&str, &str)| {
                run.stderr.contains(it.0) && !args.iter().any(|arg| arg == it.1)
            };
            let asked: Vec<String> =
                WITHOUT_ROCM.iter().filter(is_asked_for).map(|it| it.1.into()).collect();
            if asked.is_empty() {
                let log = run.stderr.replace("<stdin>", &kernel.path.display().to_string());
                let error =
                    log.lines().find_map(|line| Some(line.split_once("error: ")?.1.to_owned()));
                let reason = format!(
                    "clang cannot compile it: {}",
                    error.unwrap_or_else(|| format!("it {}", run.ending))
                );
                return Ok(Err(Failure { log, ..Failure::new(FailureKind::Refused, reason) }));
            }
            args.extend(asked);
        }
    }

    /// The user's flags come last, and so win.
    fn args(&self, language: Language, target: &Target) -> Vec<String> {
        let target = target.as_amdgcn();
        let (gpu, triple) = (target.cpu.unwrap_or_default(), target.triple.unwrap_or_default());
        let mut args = match language {
            Language::OpenCl => {
                ["-xcl", "-cl-std=CL2.0", &format!("--target={triple}"), &format!("-mcpu={gpu}")]
                    .map(String::from)
            }
            Language::Hip => {
                ["-xhip", "--cuda-device-only", "-fuse-cuid=none", &format!("--offload-arch={gpu}")]
                    .map(String::from)
            }
        }
        .to_vec();
        // The source can ask for the size of a wave, so clang has to know it too.
        let is_wave64 = target.features.iter().any(|it| it == "+wavefrontsize64");
        args.extend(is_wave64.then(|| "-mwavefrontsize64".into()));
        args.extend(["-O2", "-S", "-emit-llvm"].map(String::from));
        args.extend_from_slice(&self.flags);
        args
    }
}

impl Kernel {
    /// The GPU of a clang command in the comments that the file begins with.
    pub fn gpu(&self) -> Option<&str> {
        let comments = self
            .text
            .lines()
            .filter(|line| !line.is_empty())
            .map_while(|line| line.strip_prefix("//"));
        let mut words = comments
            .filter(|line| line.contains("clang") || line.contains("hipcc"))
            .flat_map(str::split_whitespace);
        let gpu = words.find_map(|word| {
            word.strip_prefix("-mcpu=").or(word.strip_prefix("--offload-arch="))
        })?;
        gpu.split([':', ',']).next()
    }
}
