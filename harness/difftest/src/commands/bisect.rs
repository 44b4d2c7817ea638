//! `difftest bisect`: find the release or the commit at which llc changed.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Status;
use super::options::{Settings, TargetOptions};
use crate::bisect::{self, Build, Subject};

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
    /// A .mir, .ll or .bc file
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
    settings: Settings,
    #[command(flatten)]
    target: TargetOptions,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    let config = args.settings.config()?;
    let settings = (&config, args.settings.limits(&config));
    let fallback = args.target.target()?;
    let subject = Subject::read(&args.case, args.function, fallback.as_ref(), settings)
        .with_context(|| format!("cannot bisect {}", args.case.display()))?;
    let conclusion = match (args.git, args.build, args.llc) {
        (Some(dir), Some(command), Some(llc)) => {
            bisect::over_commits(&subject, (&args.good, &args.bad), &Build { dir, command, llc })?
        }
        _ => bisect::over_releases(&subject, &args.good, &args.bad)?,
    };
    anstream::eprintln!();
    anstream::println!("{conclusion}");
    Ok(if conclusion.is_exact() { Status::Clean } else { Status::Findings })
}
