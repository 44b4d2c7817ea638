//! `difftest [PATH…]`: run both passes on each case and write a report.

use anyhow::{Result, bail};

use super::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Exit with 125 when the run cannot be made, as `git bisect run` wants
    #[arg(long)]
    pub(super) bisect_run: bool,
}

pub(crate) fn execute(_: Args) -> Result<Status> {
    bail!("running cases is not implemented")
}
