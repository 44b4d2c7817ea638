//! The `difftest` command: it reads its flags, calls the library, and has the results reported.

mod bisect;
mod check;
mod command;
mod completions;
mod explain;
mod fetch;
mod fold;
mod fuzz;
mod merge;
mod options;
mod reduce;
mod run;
mod status;

use std::ffi::OsString;
use std::process::ExitCode;

use difftest_system::{plain, process};

use crate::command::Cli;
use crate::status::Status;

const COULD_NOT_RUN: u8 = 2;
/// What `git bisect run` takes to mean "skip this commit".
const SKIP_COMMIT: u8 = 125;

fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    // Decided before parsing, so that a mistyped flag does not mark a commit as bad.
    let is_bisect_run = words.iter().any(|word| word == "--bisect-run");
    let could_not_run = if is_bisect_run { SKIP_COMMIT } else { COULD_NOT_RUN };
    let cli = match Cli::from_words(words) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(if usage.use_stderr() { could_not_run } else { 0 });
        }
    };
    match cli.execute() {
        Ok(Status::Clean) => ExitCode::SUCCESS,
        Ok(Status::Findings) => ExitCode::FAILURE,
        Err(_) if process::interrupted() => {
            anstream::eprintln!("interrupted");
            ExitCode::from(process::INTERRUPTED_STATUS)
        }
        Err(error) => {
            let style = anstyle::AnsiColor::Red.on_default().bold();
            // The message may quote a path, or llc.
            let message = format!("{error:#}");
            let lines: Vec<_> = message.lines().map(plain::escaped).collect();
            anstream::eprintln!("{style}error:{style:#} {}", lines.join("\n"));
            ExitCode::from(could_not_run)
        }
    }
}
