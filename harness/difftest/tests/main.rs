//! Tests of the `difftest` binary, one module for each command or concern.

mod reports;
mod support;
