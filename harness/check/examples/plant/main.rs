//! Plants faults in llc's output, and counts how many the verifier and the interpreter convict.
//!
//! ```text
//! cargo run --release -p difftest-check --example plant -- LLC FILE.mir…
//! ```
//!
//! Each function gets one fault of each kind that it has a place for, one at a time. A place is
//! an instruction that the pass changed and whose result leads to a side effect. Each miss is
//! printed, then the rates.

mod faults;

use difftest_check::{Equivalence, Options, compare, new_faults};
use difftest_mir::{Function, Module, ReadOptions, Reading, print_inst};
use faults::Kind;
use std::collections::BTreeMap;
use std::error::Error;
use std::process::Command;

#[derive(Default)]
struct Tally {
    miscompile: u32,
    invalid: u32,
    differs: u32,
    equivalent: u32,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let llc = arguments.next().ok_or("usage: plant LLC FILE.mir…")?;
    let mut tallies = BTreeMap::new();
    for path in arguments {
        if let Err(error) = plant_in_file(&llc, &path, &mut tallies) {
            eprintln!("{path}: skipped: {error}");
        }
    }
    println!("\n| fault | planted | miscompile | invalid | differs | equivalent | convicted |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (kind, Tally { miscompile, invalid, differs, equivalent }) in tallies {
        let planted = miscompile + invalid + differs + equivalent;
        let rate = 100.0 * f64::from(miscompile + invalid) / f64::from(planted);
        let kind = kind.map_or("all", Kind::name);
        println!(
            "| {kind} | {planted} | {miscompile} | {invalid} | {differs} | {equivalent} | {rate:.1}% |"
        );
    }
    Ok(())
}

/// The value of one of llc's flags, in the file's first RUN line.
fn flag<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let line = text.lines().find(|line| line.contains("RUN:"))?;
    line.split_whitespace().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

/// The tally under `None` is of all kinds.
fn plant_in_file(
    llc: &str,
    path: &str,
    tallies: &mut BTreeMap<Option<Kind>, Tally>,
) -> Result<(), Box<dyn Error>> {
    let text = std::fs::read_to_string(path)?;
    let triple = flag(&text, "-mtriple").unwrap_or("amdgcn");
    let [cpu, features] = ["-mcpu", "-mattr"].map(|name| flag(&text, name).unwrap_or_default());
    let flags =
        [format!("-mtriple={triple}"), format!("-mcpu={cpu}"), format!("-mattr={features}")];
    let run = Command::new(llc)
        .args(flags)
        .args(["-run-pass=si-fold-operands", path, "-o", "-"])
        .output()?;
    if !run.status.success() {
        return Err("llc failed".into());
    }
    let printed = String::from_utf8(run.stdout)?;
    let (inputs, outputs) = (Module::parse(&text)?, Module::parse(&printed)?);
    let options = |reading: Reading| ReadOptions { triple, cpu, features, reading };
    for input in inputs.functions() {
        let Some(output) = outputs.function(input.name()) else { continue };
        let input = input.parse(&options(Reading::AnyRelease))?;
        let output = output.parse(&options(Reading::AsPrinted))?;
        for (kind, inst, faulty) in faults::plant(&input, &output) {
            let (count, miss) = judge(&input, &faulty);
            for kind in [Some(kind), None] {
                *count(tallies.entry(kind).or_default()) += 1;
            }
            if let Some(reason) = miss {
                println!("{}: {path}: {}: {reason}", kind.name(), input.name);
                println!("  - {}\n  + {}", print_inst(&output, inst), print_inst(&faulty, inst));
            }
        }
    }
    Ok(())
}

type Count = fn(&mut Tally) -> &mut u32;

/// Which count the verdict goes to, and the reason if it is a miss.
fn judge(input: &Function, faulty: &Function) -> (Count, Option<String>) {
    if !new_faults(input, faulty).is_empty() {
        return (|tally| &mut tally.invalid, None);
    }
    let mut options = Options::default();
    options.minimize = false;
    match compare(input, faulty, &options).outcome {
        Equivalence::Miscompile(_) => (|tally| &mut tally.miscompile, None),
        Equivalence::Equivalent => (|tally| &mut tally.equivalent, Some("equivalent".into())),
        Equivalence::Unconfirmed(reason)
        | Equivalence::Suspect(reason)
        | Equivalence::OutOfReach(reason) => (|tally| &mut tally.differs, Some(reason)),
    }
}
