//! Tests of the parser and the printer. Those that compare with llc are in the `difftest` package.

mod errors;
mod reading;
mod round_trip;

use difftest_mir::{Function, Module, ParseError, ReadOptions, Reading};

const SAMPLES: [&str; 2] =
    [include_str!("samples/typed-by-hand.mir"), include_str!("samples/embedded-ir.mir")];

/// A file with one function of one block, whose first instruction is on line 4.
fn with_body(instructions: &str) -> String {
    let body: String = instructions.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("name: f\nbody: |\n  bb.0:\n{body}")
}

fn read_all(source: &str, cpu: &str, reading: Reading) -> Result<Vec<Function>, ParseError> {
    let options = ReadOptions { cpu, reading, ..ReadOptions::default() };
    Module::parse(source)?.functions().map(|text| text.parse(&options)).collect()
}

fn read(source: &str) -> Function {
    read_all(source, "gfx900", Reading::LikeLlc).unwrap().remove(0)
}
