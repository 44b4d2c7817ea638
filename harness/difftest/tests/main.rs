//! Tests of the `difftest` binary, one module for each command or concern.

mod bad_input;
mod bisect;
mod check;
mod command_line;
mod fetch;
mod finding_cases;
mod fold;
mod fuzz;
mod known_faults;
mod misbehaving_llc;
mod other_releases;
mod reduce;
mod regressions;
mod reports;
mod saved_files;
mod support;
mod verdicts;
