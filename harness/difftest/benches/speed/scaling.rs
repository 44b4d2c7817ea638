//! How the cost of a full run grows with ten times the input.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::Bench;
use crate::measure::{Cost, Program};
use crate::shapes::{self, Shape};
use crate::table::{Table, Target};

const TIME: f64 = 12.0;
const FILES: usize = 500;
/// Enough that both runs are large ones, which write no page for a plain match.
const FUNCTIONS_IN_A_FILE: usize = 5;

pub(crate) fn one_function(
    bench: &Bench,
    shapes: &[Shape],
    scratch: &Path,
    table: &mut Table,
) -> Result<()> {
    for shape in shapes {
        let costs = growth(bench, shape.size, shape.llc_pass, scratch, |size, folder| {
            let function = shapes::function("f", &(shape.body)(size));
            Ok(fs::write(folder.join("case.mir"), shapes::case(&function))?)
        })?;
        let work = format!("{} / {} {}", 10 * shape.size, shape.size, shape.name);
        table.ratios(&work, costs, Target { time: TIME, memory: Some(10.0) });
    }
    Ok(())
}

pub(crate) fn files(bench: &Bench, scratch: &Path, table: &mut Table) -> Result<()> {
    let body = shapes::arithmetic(40);
    let costs = growth(bench, FILES, shapes::PASS, scratch, |count, folder| {
        for file in 0..count {
            let function = |n| shapes::function(&format!("f{file}_{n}"), &body);
            let functions: String = (0..FUNCTIONS_IN_A_FILE).map(function).collect();
            fs::write(folder.join(format!("{file}.mir")), shapes::case(&functions))?;
        }
        Ok(())
    })?;
    let work = format!("{} / {FILES} files", 10 * FILES);
    table.ratios(&work, costs, Target { time: TIME, memory: Some(1.25) });
    Ok(())
}

/// The costs at ten times `size` and at `size`. `write` puts cases of a size in a folder.
fn growth(
    bench: &Bench,
    size: usize,
    llc_pass: &str,
    scratch: &Path,
    write: impl Fn(usize, &Path) -> Result<()>,
) -> Result<[Cost; 2]> {
    let llc = scratch.join("llc");
    write_stand_in(bench, llc_pass, &llc)?;
    let out = scratch.join("out");
    let run = |size: usize| -> Result<Program> {
        let cases = scratch.join(size.to_string());
        fs::create_dir_all(&cases)?;
        write(size, &cases)?;
        Ok(bench.full_run(&cases, &llc, &out.join(size.to_string())))
    };
    // The small side takes a tenth of a second, which three rounds do not measure steadily.
    let costs = bench.side_by_side(7, [run(10 * size)?, run(size)?])?;
    for report in fs::read_dir(&out)? {
        ensure_checked(&report?.path())?;
    }
    fs::remove_dir_all(out)?;
    Ok(costs)
}

/// `difftest fold` in llc's place, since llc's own time and memory would hide ours.
fn write_stand_in(bench: &Bench, pass: &str, path: &Path) -> Result<()> {
    let [llc, difftest] = [&bench.llc, &bench.difftest].map(|it| it.to_string_lossy());
    let version = duct::cmd!(&*llc, "--version").read()?;
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] || exec {} fold {} -run-pass={pass} - -o -\necho {}\n",
        shlex::try_quote(&difftest)?,
        shapes::TARGET,
        shlex::try_quote(&version)?
    );
    fs::write(path, script)?;
    Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
}

/// A function that the pass leaves alone would not reach the verifier or the interpreter.
fn ensure_checked(report: &Path) -> Result<()> {
    let results: Value = serde_json::from_slice(&fs::read(report.join("results.json"))?)?;
    let first = &results["results"][0];
    let is_folded = first["counts"]["folded"].as_u64() > Some(0) || first["verdict"] != "match";
    ensure!(is_folded && first["checked"] != "none", "the checks had nothing to do: {first}");
    Ok(())
}
