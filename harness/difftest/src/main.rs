//! The `difftest` command: everything that touches the outside world.
#![allow(dead_code)]

mod commands;
mod llc;
mod lock;
mod process;
mod release;
mod report;
mod results;
mod target;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Cli, Status};

const COULD_NOT_RUN: u8 = 2;
/// What `git bisect run` takes to mean "skip this commit".
const SKIP_COMMIT: u8 = 125;
/// What a shell reports for a command that Ctrl-C ended. It also stops `git bisect run`.
const INTERRUPTED: u8 = 130;

fn main() -> ExitCode {
    let cli = Cli::parse();
    let could_not_run = if cli.is_bisect_run() { SKIP_COMMIT } else { COULD_NOT_RUN };
    match cli.execute() {
        Ok(Status::Clean) => ExitCode::SUCCESS,
        Ok(Status::Findings) => ExitCode::FAILURE,
        Err(_) if process::interrupted() => {
            anstream::eprintln!("interrupted");
            ExitCode::from(INTERRUPTED)
        }
        Err(error) => {
            let style = anstyle::AnsiColor::Red.on_default().bold();
            anstream::eprintln!("{style}error:{style:#} {error:#}");
            ExitCode::from(could_not_run)
        }
    }
}
