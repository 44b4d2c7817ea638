//! Options that several commands share.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use difftest::{Config, Pass, find_llc};
use difftest_amdgpu::{Release, is_amdgpu_triple};
use difftest_llc::{Clang, Llc, LlvmReduce};
use difftest_results::{DEFAULT_PASS, Target};
use difftest_system::process::Limits;

const TARGET_FLAGS: [&str; 4] = ["-mtriple", "-march", "-mcpu", "-mattr"];

/// For checking a target before its llc is known, which may be any build of trunk.
pub(crate) fn any_later_release() -> Release {
    Release::trunk(Release::NEWEST.major() + 1)
}

/// Lets the target flags have one dash, as llc's do.
pub(crate) fn respell_target_flags(words: &mut [OsString]) {
    for word in words.iter_mut().take_while(|word| *word != "--") {
        let text = word.to_string_lossy();
        if text.split('=').next().is_some_and(|flag| TARGET_FLAGS.contains(&flag)) {
            *word = format!("-{text}").into();
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Target, for a case with no RUN line (one dash works too)")]
pub(crate) struct TargetOptions {
    /// The GPU, such as gfx900
    #[arg(long, value_name = "GPU")]
    mcpu: Option<String>,
    /// The triple, such as amdgcn-amd-amdhsa or amdgpu9.00 [default: the file's own, or amdgcn]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    #[arg(long, hide = true)]
    march: Option<String>,
    /// Features, such as +wavefrontsize64
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<String>,
}

impl TargetOptions {
    /// None if no target flag was given. A `release` ahead of the tables may know any name.
    pub(crate) fn target(&self, release: Release) -> Result<Option<Target>> {
        let target = Target {
            triple: self.mtriple.clone(),
            arch: self.march.clone(),
            cpu: self.mcpu.clone(),
            features: self.mattr.clone(),
        };
        let is_ahead = release.is_ahead_of_tables();
        if let Some(gpu) = target.gpu() {
            let gpus = Release::NEWEST.gpus().collect::<Vec<_>>().join(", ");
            let is_later = is_ahead && target.subtarget(release).is_guess();
            ensure!(
                is_later || difftest_results::is_known_gpu(&gpu),
                "unknown GPU `{gpu}`; give one of {gpus}"
            );
        }
        for feature in &target.features {
            ensure!(
                feature
                    .strip_prefix(['+', '-'])
                    .is_some_and(|it| is_ahead || difftest_results::is_known_feature(it)),
                "unknown feature `{feature}`; give + or - and a name that \
                 `llc -mtriple=amdgcn -mattr=help` lists"
            );
        }
        if let Some(architecture) = target.architecture() {
            ensure!(
                is_amdgpu_triple(architecture),
                "`{architecture}` is not an AMDGPU target; give one such as amdgcn-amd-amdhsa"
            );
        }
        Ok(Some(target).filter(|it| *it != Target::default()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "For .cl and .hip files")]
pub(crate) struct ClangOptions {
    /// The clang that compiles them [default: the one of llc's release, beside it or on PATH]
    #[arg(long, value_name = "PATH")]
    clang: Option<PathBuf>,
    /// More flags for clang, such as '-O3 -ffast-math -Iinclude'
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    clang_flags: Vec<String>,
}

impl ClangOptions {
    pub(crate) fn clang(&self, llcs: &[&Llc], limits: Limits) -> Result<Clang> {
        let flags = shlex::split(&self.clang_flags.join(" "));
        let flags = flags.context("a quote is not closed in --clang-flags")?;
        match &self.clang {
            Some(path) => Clang::given(path, flags, limits),
            None => Ok(Clang::belonging_to(llcs, flags, limits)),
        }
    }

    /// These options as words for a command that repeats a result.
    pub(crate) fn flags(&self) -> Vec<String> {
        let clang = self.clang.iter().map(|path| format!("--clang={}", path.display()));
        clang.chain(self.clang_flags.iter().map(|flags| format!("--clang-flags={flags}"))).collect()
    }
}

#[derive(clap::Args)]
pub(crate) struct ReducerOption {
    /// The llvm-reduce that shrinks IR [default: the one of llc's release, or of the nearest]
    #[arg(long, value_name = "PATH")]
    pub llvm_reduce: Option<PathBuf>,
}

impl ReducerOption {
    pub(crate) fn reducer(&self, llc: &Llc) -> Result<LlvmReduce> {
        self.llvm_reduce.as_deref().map_or_else(|| LlvmReduce::belonging_to(llc), LlvmReduce::open)
    }
}

#[derive(clap::Args)]
pub(crate) struct PassOption {
    /// The pass to test, as llc's -run-pass takes it, or `all` for every pass on SSA machine code
    #[arg(long, value_name = "NAME", value_parser = Pass::named)]
    #[arg(default_value = DEFAULT_PASS)]
    pub pass: Pass,
}

/// What a run's results say of `--pass`.
pub(crate) fn named_pass(pass: Pass) -> Option<String> {
    Some(pass.info.argument).filter(|&it| it != DEFAULT_PASS).map(str::to_owned)
}

/// What is needed to start llc.
#[derive(clap::Args)]
pub(crate) struct Settings {
    /// Seconds that one start of llc may take [default: the config's]
    #[arg(long, value_name = "SECONDS", value_parser = Config::parse_seconds)]
    timeout: Option<Duration>,
    /// Settings to lay over the built-in difftest.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Settings {
    pub(crate) fn config(&self) -> Result<Config> {
        Config::load(self.config.as_deref())
    }

    pub(crate) fn llc(&self, given: Option<&Path>, config: &Config) -> Result<Llc> {
        find_llc(given, self.limits(config))
    }

    pub(crate) fn limits(&self, config: &Config) -> Limits {
        config.limits(self.timeout)
    }

    /// The same, but with no more time than `most` unless the command line asks for it.
    pub(crate) fn limits_within(&self, config: &Config, most: Duration) -> Limits {
        let configured = config.limits(None).time.map_or(most, |time| time.min(most));
        config.limits(self.timeout.or(Some(configured)))
    }

    /// These settings as words for a command that repeats a result.
    pub(crate) fn flags(&self) -> Vec<String> {
        let timeout = self.timeout.map(|time| format!("--timeout={}", time.as_secs_f64()));
        let config = self.config.as_ref().map(|path| format!("--config={}", path.display()));
        timeout.into_iter().chain(config).collect()
    }
}
