//! The pass on the project's own cases. The binary's tests compare the same cases with llc.

mod cases;
mod forms;
mod regressions;
mod scale;
mod support;
