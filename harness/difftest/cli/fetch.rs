//! `difftest fetch [RELEASE…]`: put releases of llc in the cache ahead of a run.

use anyhow::Result;
use difftest_llc::release::{self, Number};

use crate::status::Status;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Release numbers such as 21.1.8. With none, list the releases that there are
    #[arg(value_name = "RELEASE")]
    releases: Vec<Number>,
    /// Fetch the solver too, unless z3 is on PATH
    #[arg(long)]
    solver: bool,
}

pub(crate) fn execute(args: Args) -> Result<Status> {
    if args.releases.is_empty() && !args.solver {
        for release in release::all()? {
            anstream::println!("{release}");
        }
    }
    for number in args.releases {
        anstream::println!("{}", release::llc(number)?.display());
    }
    if args.solver {
        anstream::println!("{}", release::z3()?.display());
    }
    Ok(Status::Clean)
}
