//! Differential testing of LLVM's AMDGPU machine passes.
//!
//! A [`Judge`] runs one [`Pass`] of one [`Llc`] on MIR, and gives an [`Outcome`] for each function:
//!
//! ```
//! use difftest::{Config, Pass, Source, Target, Verdict, find_llc};
//!
//! let config = Config::load(None)?;
//! let llc = find_llc(None, config.limits(None))?;
//! let mir = "name: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n";
//! let target = Target::from_flags("-mtriple=amdgcn -mcpu=gfx900");
//! let judge = config.judge(Pass::SI_FOLD_OPERANDS, &llc);
//! assert_eq!(judge.judge(Source { name: "f.mir", mir }, &target)?[0].verdict, Verdict::Match);
//! # anyhow::Ok(())
//! ```
//!
//! The modules build the commands on that. None of them writes a report: they give results to their
//! caller.

pub mod bisect;
mod case;
mod config;
pub mod explain;
pub mod fuzz;
pub mod reduce;
pub mod run;

pub use case::{Case, Lines, Targets};
pub use config::Config;
pub use difftest_judge::{Judge, Pass, Source, judge_pair};
pub use difftest_llc::Llc;
pub use difftest_llc::release::find_llc;
pub use difftest_results::{Blame, Outcome, Target, Verdict};
