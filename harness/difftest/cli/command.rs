//! The command line. Each subcommand is a module with an `Args` and an `execute`.

use std::ffi::OsString;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use difftest_amdgpu::Release;
use difftest_system::process;

use crate::status::Status;
use crate::{bisect, check, completions, explain, fetch, fold, fuzz, merge, options, reduce, run};

/// Differential testing of LLVM's AMDGPU si-fold-operands pass.
///
/// Runs llc and a Rust implementation of the pass on each case, checks both outputs against the
/// input, and writes a report. With --pass, it checks any other pass on SSA machine code.
#[derive(Parser)]
#[command(name = "difftest", version = version(), args_conflicts_with_subcommands = true)]
#[command(after_help = run::EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Name the first pass that gets a program wrong
    Explain(explain::Args),
    /// Run the Rust pass alone on a MIR file, and print what llc would
    Fold(fold::Args),
    /// Judge any rewrite of SSA machine code against its input
    Check(check::Args),
    /// Join the shards of a run into one report
    Merge(merge::Args),
    /// Find the release or the commit at which llc changed
    Bisect(bisect::Args),
    /// Shrink a case while its finding stays the same
    Reduce(reduce::Args),
    /// Look for faults with generated functions
    Fuzz(fuzz::Args),
    /// Fetch releases of llc into the cache, and print their paths
    Fetch(fetch::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Cli {
    pub(crate) fn from_words(mut words: Vec<OsString>) -> Result<Cli, clap::Error> {
        // `fold` reads llc's flags itself.
        if words.get(1).is_none_or(|word| word != "fold") {
            options::respell_target_flags(&mut words);
        }
        Cli::try_parse_from(words)
    }

    pub(crate) fn execute(self) -> Result<Status> {
        match self.command {
            None => interruptible(run::execute, self.run),
            Some(Command::Explain(args)) => interruptible(explain::execute, args),
            Some(Command::Fold(args)) => fold::execute(args),
            Some(Command::Check(args)) => interruptible(check::execute, args),
            Some(Command::Merge(args)) => interruptible(merge::execute, args),
            Some(Command::Bisect(args)) => interruptible(bisect::execute, args),
            Some(Command::Reduce(args)) => interruptible(reduce::execute, args),
            Some(Command::Fuzz(args)) => interruptible(fuzz::execute, args),
            Some(Command::Fetch(args)) => interruptible(fetch::execute, args),
            Some(Command::Completions(args)) => completions::execute(args, Cli::command()),
        }
    }
}

fn version() -> String {
    let majors: Vec<String> =
        Release::with_tables().map(|it| format!("{}.1", it.major())).collect();
    format!("{} (tables of LLVM {})", env!("CARGO_PKG_VERSION"), majors.join(" and "))
}

/// Runs a command that starts processes, and so has to clean up after Ctrl-C.
fn interruptible<Args>(execute: fn(Args) -> Result<Status>, args: Args) -> Result<Status> {
    process::handle_interrupts()?;
    execute(args)
}
