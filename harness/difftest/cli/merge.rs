//! `difftest merge`: join the shards of a run into one report.

use std::path::PathBuf;

use anyhow::Result;
use difftest_results::Baseline;

use crate::status::Status;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  difftest merge shard-1 shard-2 shard-3 --out nightly")]
pub(crate) struct Args {
    /// The report folder, or the results.json, of every shard
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// Where to write the merged report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Compare with an earlier run, and fail only on what is new
    #[arg(long, value_name = "RESULTS_JSON")]
    baseline: Option<PathBuf>,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    let baseline = args.baseline.as_deref().map(Baseline::open).transpose()?;
    let summary = difftest_report::merge(&args.shards, &args.out, baseline)?;
    Ok(Status::after_printing(&summary))
}
