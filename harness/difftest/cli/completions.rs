//! `difftest completions`: a completion script for a shell.

use std::io::Write;

use anyhow::Result;

use crate::status::Status;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(difftest completions bash)")]
pub(crate) struct Args {
    shell: clap_complete::Shell,
}

pub(crate) fn execute(args: Args, mut command: clap::Command) -> Result<Status> {
    // The generator panics when it cannot write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "difftest", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Status::Clean)
}
