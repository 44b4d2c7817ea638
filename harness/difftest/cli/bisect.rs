//! `difftest bisect`: find the release or the commit at which llc changed.

use std::path::PathBuf;

use anyhow::{Context, Result};
use difftest::bisect::{self, Build, Subject};
use difftest::{Llc, find_llc};
use difftest_amdgpu::Release;
use difftest_results::{CaseKind, parse_release};
use difftest_system::process::Limits;

use crate::options::{ClangOptions, PassOption, Settings, TargetOptions, any_later_release};
use crate::status::Status;

const EXAMPLES: &str = "\
Examples:
  difftest bisect case.mir --good 19.1.0 --bad 22.1.0
  difftest bisect case.mir --good llvmorg-21.1.0 --bad main \\
      --git llvm-project --build 'ninja -C build llc' --llc build/bin/llc

After an interruption, the same command goes on where it stopped.
Exit status: 0 found, 1 skipped steps leave a range, 2 could not run or the ends do not differ.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A .mir, .ll, .bc, .cl or .hip file
    case: PathBuf,
    /// The older end, whichever has the fault: a release, an llc or, with --git, a commit
    #[arg(long, value_name = "A")]
    good: String,
    /// The newer end
    #[arg(long, value_name = "B")]
    bad: String,
    /// The function to follow [default: the one whose change is worst]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Bisect the commits of this llvm-project checkout
    #[arg(long, value_name = "DIR", requires_all = ["build", "llc"])]
    git: Option<PathBuf>,
    /// The shell command that builds llc, run in DIR
    #[arg(long, value_name = "COMMAND", requires = "git")]
    build: Option<String>,
    /// The llc that it builds; a relative path starts from DIR
    #[arg(long, value_name = "PATH", requires = "git")]
    llc: Option<PathBuf>,
    #[command(flatten)]
    pass: PassOption,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    clang: ClangOptions,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    let config = args.settings.config()?;
    let settings = (&config, args.settings.limits(&config));
    let fallback = args.target.target(args.newer_release(settings.1))?;
    let clang =
        args.clang.clang(&args.llcs_at_hand(settings.1).iter().collect::<Vec<_>>(), settings.1)?;
    let (pass, fallback) = (args.pass.pass, fallback.as_ref());
    let subject = Subject::read(pass, &args.case, args.function, fallback, &clang, settings)
        .with_context(|| format!("cannot bisect {}", args.case.display()))?;
    let bisection = match (args.git, args.build, args.llc) {
        (Some(dir), Some(command), Some(llc)) => {
            bisect::over_commits(&subject, &args.good, &args.bad, &Build { dir, command, llc })?
        }
        _ => bisect::over_releases(&subject, &args.good, &args.bad)?,
    };
    anstream::eprintln!();
    anstream::println!("{}", difftest_report::bisection_issue(&bisection));
    Ok(if bisection.is_exact() { Status::Clean } else { Status::Findings })
}

impl Args {
    fn newer_release(&self, limits: Limits) -> Release {
        let of_path = || Llc::open(self.bad.as_ref(), limits).map(|llc| llc.release());
        let known =
            self.git.is_none().then(|| parse_release(&self.bad).or_else(|_| of_path()).ok());
        known.flatten().unwrap_or_else(any_later_release)
    }

    /// Those whose clang may compile a kernel. Every step then gets the same IR.
    fn llcs_at_hand(&self, limits: Limits) -> Vec<Llc> {
        if !CaseKind::is_kernel(&self.case) {
            return Vec::new();
        }
        let built =
            self.git.iter().zip(&self.llc).map(|(dir, llc)| Llc::open(&dir.join(llc), limits));
        let ends = [&self.good, &self.bad].into_iter().filter(|_| self.git.is_none());
        let ends = ends.map(|end| find_llc(Some(end.as_ref()), limits));
        let installed = Release::with_tables()
            .map(|it| Llc::open(format!("llc-{}", it.major()).as_ref(), limits));
        built.chain(ends).chain(installed).filter_map(Result::ok).collect()
    }
}
