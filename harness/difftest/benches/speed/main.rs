//! Measures difftest beside what it is compared with, in one run. docs/figures.md has the method.

mod browser;
mod comparisons;
mod measure;
mod scaling;
mod shapes;
mod table;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

use crate::measure::{Cost, Program};
use crate::table::Table;

#[derive(Parser)]
struct Bench {
    /// The rows to measure [default: all]
    rows: Vec<Row>,
    /// LLVM's tests of the pass, for the row `lit`
    #[arg(long, value_name = "DIR")]
    upstream: Option<PathBuf>,
    /// The wide corpus, for the rows `large-file`, `wide` and `kernels`
    #[arg(long, value_name = "DIR")]
    wide: Option<PathBuf>,
    /// ROCm's ocml.bc, for the row `all-passes`
    #[arg(long, value_name = "FILE")]
    ocml: Option<PathBuf>,
    /// The llc to compare with; lit, FileCheck, `not` and llvm-extract are taken from its folder
    #[arg(long, default_value = "llc-22", value_parser = |name: &str| which::which(name))]
    llc: PathBuf,
    /// Another build to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_difftest"), hide_default_value = true)]
    #[arg(value_parser = |name: &str| which::which(name))]
    difftest: PathBuf,
    /// For both sides of a run
    #[arg(long, default_value_t = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))]
    jobs: NonZeroUsize,
    /// How often each side runs [default: by row]
    #[arg(long)]
    rounds: Option<NonZeroUsize>,
    /// How many functions the row `fuzz` makes
    #[arg(long, default_value_t = 1_000_000)]
    functions: u64,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Row {
    LargeFile,
    StartUp,
    Lit,
    Wide,
    Kernels,
    AllPasses,
    Instructions,
    Uses,
    Blocks,
    Files,
    Index,
    Fuzz,
}

fn main() -> Result<ExitCode> {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    if let [flag, program, args @ ..] = &words[..]
        && flag == measure::STOPWATCH
    {
        return measure::stopwatch(program, args);
    }
    let bench = Bench::parse();
    let mut table = Table::start();
    for &row in if bench.rows.is_empty() { Row::value_variants() } else { &bench.rows } {
        bench.measure(row, tempfile::tempdir()?.path(), &mut table)?;
    }
    Ok(if table.all_met() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Bench {
    fn measure(&self, row: Row, scratch: &Path, table: &mut Table) -> Result<()> {
        let upstream = || self.upstream.as_deref().context("this row needs --upstream DIR");
        let wide = || self.wide.as_deref().context("this row needs --wide DIR");
        let ocml = || self.ocml.as_deref().context("this row needs --ocml FILE");
        match row {
            Row::LargeFile => comparisons::large_file(self, wide()?, table),
            Row::StartUp => comparisons::start_up(self, scratch, table),
            Row::Lit => comparisons::lit(self, upstream()?, scratch, table),
            Row::Wide => comparisons::wide(self, wide()?, scratch, table),
            Row::Kernels => comparisons::kernels(self, wide()?, scratch, table),
            Row::AllPasses => comparisons::all_passes(self, ocml()?, scratch, table),
            Row::Instructions => scaling::one_function(self, shapes::INSTRUCTIONS, scratch, table),
            Row::Uses => scaling::one_function(self, shapes::USES, scratch, table),
            Row::Blocks => scaling::one_function(self, shapes::BLOCKS, scratch, table),
            Row::Files => scaling::files(self, scratch, table),
            Row::Fuzz => comparisons::fuzz(self, scratch, table),
            Row::Index => browser::index(self, scratch, table),
        }
    }

    /// A whole run of `cases`, with its checks and its report.
    fn full_run(&self, cases: &Path, llc: &Path, out: &Path) -> Program {
        let jobs = format!("--jobs={}", self.jobs);
        Program::new(&self.difftest)
            .arg(cases)
            .arg("--llc")
            .arg(llc)
            .arg("--out")
            .arg(out)
            .arg(jobs)
    }

    fn rounds(&self, usual: usize) -> usize {
        self.rounds.map_or(usual, NonZeroUsize::get)
    }

    /// Runs two programs in turns, so that a busy machine slows both alike.
    fn side_by_side(&self, usual_rounds: usize, programs: [Program; 2]) -> Result<[Cost; 2]> {
        let mut costs = [Vec::new(), Vec::new()];
        for _ in 0..self.rounds(usual_rounds) {
            for (program, costs) in programs.iter().zip(&mut costs) {
                costs.push(program.measure()?);
            }
        }
        Ok(costs.map(|costs| Cost::median(&costs)))
    }
}
