//! Tests of the `difftest` binary, one module for each command or concern.

mod across_releases;
mod bad_input;
mod bisect;
mod check;
mod command_line;
mod fetch;
mod finding_cases;
mod fold;
mod fuzz;
mod known_faults;
mod layers;
mod library;
mod llvm_23;
mod misbehaving_llc;
mod other_releases;
mod programs;
mod reduce;
mod regressions;
mod reports;
mod saved_files;
mod second_faults;
mod support;
mod targets;
mod trunk;
mod verdicts;
