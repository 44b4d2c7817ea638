//! What one command costs, with all the processes that it starts.

use std::ffi::{OsStr, OsString};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde::{Deserialize, Serialize};

/// The flag that makes the benchmark a [`stopwatch`].
pub(crate) const STOPWATCH: &str = "--stopwatch";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// The resident size of the largest process.
    pub peak_mib: f64,
}

impl Cost {
    pub(crate) fn median(costs: &[Cost]) -> Cost {
        Cost {
            wall_seconds: median(costs.iter().map(|it| it.wall_seconds)),
            cpu_seconds: median(costs.iter().map(|it| it.cpu_seconds)),
            peak_mib: median(costs.iter().map(|it| it.peak_mib)),
        }
    }
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// A command line.
#[derive(Debug)]
pub(crate) struct Program(Vec<OsString>);

impl Program {
    pub(crate) fn new(name: impl AsRef<OsStr>) -> Program {
        Program(Vec::new()).arg(name)
    }

    pub(crate) fn arg(self, arg: impl AsRef<OsStr>) -> Program {
        self.args([arg])
    }

    pub(crate) fn args(mut self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Program {
        self.0.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// This command as the arguments of another.
    pub(crate) fn under<const N: usize>(self, words: [&str; N]) -> Program {
        Program(Vec::new()).args(words).args(self.0)
    }

    /// A command that fails has not done the work, so it has no cost.
    pub(crate) fn measure(&self) -> Result<Cost> {
        let timed = Command::new(std::env::current_exe()?).arg(STOPWATCH).args(&self.0).output()?;
        let log = String::from_utf8_lossy(&timed.stderr);
        ensure!(timed.status.success(), "{:?} failed\n{log}", self.0);
        Ok(serde_json::from_slice(&timed.stdout)?)
    }
}

/// Runs a command and prints its cost. This needs a process of its own: the kernel keeps one peak
/// for all of a process's children, and each child's peak starts at that of its parent.
pub(crate) fn stopwatch(program: &OsStr, args: &[OsString]) -> Result<ExitCode> {
    let start = Instant::now();
    let status = Command::new(program).args(args).stdout(Stdio::null()).status();
    let wall_seconds = start.elapsed().as_secs_f64();
    let status = status.with_context(|| format!("cannot start {}", program.display()))?;
    ensure!(status.success(), "{status}");
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu_seconds = (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6;
    let peak_mib = usage.max_rss() as f64 / 1024.0;
    println!("{}", serde_json::to_string(&Cost { wall_seconds, cpu_seconds, peak_mib })?);
    Ok(ExitCode::SUCCESS)
}
