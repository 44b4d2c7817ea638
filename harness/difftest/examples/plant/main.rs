//! Plants faults in llc's output, and counts how many the checks convict or prove harmless.
//!
//! ```text
//! cargo run --release --example plant -- LLC FILE…
//! ```
//!
//! A `.mir` file goes through si-fold-operands, and a `.ll` file through every pass of llc's
//! pipeline, for the target of its first RUN line. Each changed function gets one fault of each kind
//! that it has a place for, one at a time. Each fault that is not convicted is printed, then the rates.

mod faults;
mod places;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use difftest::{Case, Config, Lines, Pass};
use difftest_check::{Equivalence, Options, compare, new_faults};
use difftest_llc::{Llc, PassRunner, Program};
use difftest_mir::{Documents, Function, Module, Reading, print_inst};
use difftest_results::Target;
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Miscompile,
    Invalid,
    Proved,
    Differs,
    Equivalent,
}

const FATES: [Fate; 5] =
    [Fate::Miscompile, Fate::Invalid, Fate::Proved, Fate::Differs, Fate::Equivalent];

/// The pass, the kind of fault, and what became of it.
type Planted = (&'static str, &'static str, Fate);

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (llc, files) = arguments.split_first().context("usage: plant LLC FILE…")?;
    let config = Config::load(None)?;
    let llc = Llc::open(Path::new(llc), config.limits(None))?;
    let in_file = |path: &String| {
        let skip = |error: &anyhow::Error| eprintln!("{path}: skipped: {error}");
        plant_in_file(&llc, &config, path).inspect_err(skip).unwrap_or_default()
    };
    let planted: Vec<Planted> = files.par_iter().flat_map(in_file).collect();
    print_table("pass", planted.iter().map(|it| (it.0, it.2)));
    print_table(
        "fault",
        planted.iter().map(|it| (it.1, it.2)).chain(planted.iter().map(|it| ("all", it.2))),
    );
    Ok(())
}

fn print_table(heading: &str, planted: impl Iterator<Item = (&'static str, Fate)>) {
    let mut rows: BTreeMap<&str, [u32; 5]> = BTreeMap::new();
    planted.for_each(|(name, fate)| rows.entry(name).or_default()[fate as usize] += 1);
    println!(
        "\n| {heading} | planted | `miscompile` | `invalid` | proved harmless | `differs` | `equivalent` | settled |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, counts) in rows {
        let (planted, settled) = (counts.iter().sum::<u32>(), counts[..3].iter().sum::<u32>());
        let counts = FATES.map(|it| counts[it as usize].to_string()).join(" | ");
        println!(
            "| {name} | {planted} | {counts} | {:.1}% |",
            100.0 * f64::from(settled) / f64::from(planted)
        );
    }
}

fn plant_in_file(llc: &Llc, config: &Config, path: &str) -> Result<Vec<Planted>> {
    let (case, fold) = (Case::read(Path::new(path), config)?, Pass::SI_FOLD_OPERANDS.info);
    let targets = case.targets(fold, Lines::All, None)?;
    let target = targets.runs.first().context("no RUN line names a target")?;
    let plant = |pass: &'static str, input: &str, outputs: Vec<Option<String>>| {
        let ir = Documents::split(input).ir.map_or("", |it| it.text);
        let output: String =
            std::iter::once(ir.to_owned()).chain(outputs.into_iter().flatten()).collect();
        plant_in_output(llc, target, (path, pass), [input, &output])
    };
    if let Case::Mir(text) = &case {
        let answers = PassRunner { llc, pass: fold, target }.run(&Documents::split(text))?;
        return plant(fold.argument, text, answers.into_iter().map(|it| it.output).collect());
    }
    let Ok(trace) =
        Program::new(llc, target, std::fs::read(path)?.into(), Vec::new()).trace(None)?
    else {
        bail!("llc cannot compile it");
    };
    let mut planted = Vec::new();
    for (at, run) in trace.runs().iter().enumerate() {
        let step = trace.step(at, &trace.changed_at(at).collect::<HashSet<_>>())?;
        planted.extend(plant(
            run.pass.argument,
            &step.input,
            step.answers.into_iter().map(|it| it.output).collect(),
        )?);
    }
    Ok(planted)
}

fn plant_in_output(
    llc: &Llc,
    target: &Target,
    (path, pass): (&str, &'static str),
    texts: [&str; 2],
) -> Result<Vec<Planted>> {
    let [inputs, outputs] = texts.map(|it| Module::parse_for(llc.release(), it));
    let (inputs, outputs) = (inputs?, outputs?);
    let mut planted = Vec::new();
    for input in inputs.functions() {
        let Some(output) = outputs.function(input.name()) else { continue };
        let input = target.with_options(Reading::AnyRelease, |it| input.parse(&it))?;
        let output = target.with_options(Reading::AsPrinted, |it| output.parse(&it))?;
        for (kind, inst, faulty) in faults::plant(&input, &output, pass) {
            let (fate, miss) = judge(&input, &faulty);
            planted.push((pass, kind.name(), fate));
            if let Some(reason) = miss {
                let [right, wrong] = [&output, &faulty].map(|it| print_inst(it, inst));
                println!(
                    "{}: {path}: {pass}: {}: {reason}\n  - {right}\n  + {wrong}",
                    kind.name(),
                    input.name
                );
            }
        }
    }
    Ok(planted)
}

/// With the reason, unless it is convicted.
fn judge(input: &Function, faulty: &Function) -> (Fate, Option<String>) {
    if !new_faults(input, faulty).is_empty() {
        return (Fate::Invalid, None);
    }
    let mut options = Options::default();
    (options.minimize, options.solver) = (false, Some(difftest_judge::solver()));
    let comparison = compare(input, faulty, &options);
    match comparison.outcome {
        Equivalence::Miscompile(_) => (Fate::Miscompile, None),
        Equivalence::Equivalent if comparison.proof.is_ok() => {
            (Fate::Proved, Some("proved".into()))
        }
        Equivalence::Equivalent => (Fate::Equivalent, Some("equivalent".into())),
        Equivalence::Unconfirmed(reason)
        | Equivalence::Suspect(reason)
        | Equivalence::OutOfReach(reason) => (Fate::Differs, Some(reason)),
    }
}
