//! The rows that set difftest beside LLVM's own tools.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use difftest_llc::HUGE_PAGES;
use walkdir::WalkDir;

use crate::measure::Program;
use crate::table::{Table, Target};
use crate::{Bench, shapes};

const LARGE_FILE: &str = "libraries/ocml-gfx900.mir";
const DESPITE_FINDINGS: &str = r#""$@" || [ $? = 1 ]"#;
/// Some batches make llc die, hang or allocate without end.
const DESPITE_FAULTS: &str =
    r#"ulimit -t 10; ulimit -v 2097152; LLVM_DISABLE_SYMBOLIZATION=1 "$@" 2>/dev/null; true"#;

pub(crate) fn large_file(bench: &Bench, wide: &Path, table: &mut Table) -> Result<()> {
    let costs = bench.side_by_side(5, folds(bench, &wide.join(LARGE_FILE))?)?;
    let target = Target { time: 0.05, memory: Some(0.25) };
    table.ratios("`fold` on ocml-gfx900.mir / llc", costs, target);
    Ok(())
}

pub(crate) fn start_up(bench: &Bench, scratch: &Path, table: &mut Table) -> Result<()> {
    let case = scratch.join("case.mir");
    fs::write(&case, shapes::case(&shapes::function("f", &shapes::arithmetic(4))))?;
    let costs = bench.side_by_side(101, folds(bench, &case)?)?;
    table.ratios("`fold` on a ten-line case / llc", costs, Target { time: 0.125, memory: None });
    Ok(())
}

pub(crate) fn lit(bench: &Bench, tests: &Path, scratch: &Path, table: &mut Table) -> Result<()> {
    let llc = bench.llc.canonicalize()?;
    let tools = llc.parent().context("llc is in no folder")?;
    let config = format!(
        "import lit.formats
config.test_format = lit.formats.ShTest()
config.suffixes = ['.mir']
config.test_source_root = {tests}
config.test_exec_root = {scratch}
config.environment['PATH'] = {tools} + ':' + config.environment['PATH']
config.environment['LLVM_DISABLE_SYMBOLIZATION'] = '1'
",
        tests = serde_json::to_string(&tests.canonicalize()?)?,
        scratch = serde_json::to_string(scratch)?,
        tools = serde_json::to_string(tools)?,
    );
    fs::write(scratch.join("lit.cfg"), config)?;
    let lit = Program::new(tools.join("lit")).arg(scratch).arg(format!("--workers={}", bench.jobs));
    let costs = bench.side_by_side(3, [bench.full_run(tests, &llc, &scratch.join("out")), lit])?;
    let target = Target { time: 1.0, memory: None };
    table.ratios("a run of LLVM's tests / lit with FileCheck", costs, target);
    Ok(())
}

pub(crate) fn wide(bench: &Bench, wide: &Path, scratch: &Path, table: &mut Table) -> Result<()> {
    let alone = each_run_line(bench, wide, scratch)?.arg(&bench.llc);
    let ours = bench.full_run(wide, &bench.llc, &scratch.join("out"));
    let costs = bench.side_by_side(1, [ours, alone])?;
    table.ratios(
        "a run of the wide corpus / llc alone",
        costs,
        Target { time: 1.25, memory: None },
    );
    Ok(())
}

/// Few enough functions that each gets its page.
pub(crate) fn kernels(bench: &Bench, wide: &Path, scratch: &Path, table: &mut Table) -> Result<()> {
    let cases = scratch.join("cases");
    fs::create_dir(&cases)?;
    for name in ["ocml-gfx900.mir", "ocml-gfx1100.mir"] {
        fs::copy(wide.join("libraries").join(name), cases.join(name))?;
    }
    let alone = each_run_line(bench, &cases, scratch)?.arg(&bench.llc);
    let ours = bench.full_run(&cases, &bench.llc, &scratch.join("out"));
    let costs = bench.side_by_side(5, [ours, alone])?;
    let target = Target { time: 1.25, memory: None };
    table.ratios("a run of OCML for two GPUs, with every page / llc alone", costs, target);
    Ok(())
}

pub(crate) fn all_passes(
    bench: &Bench,
    ocml: &Path,
    scratch: &Path,
    table: &mut Table,
) -> Result<()> {
    let (llc, program) = (bench.llc.canonicalize()?, scratch.join("ocml.bc"));
    // llc cannot select the double forms of the native functions.
    let extract = Program::new(llc.with_file_name("llvm-extract"));
    extract.args(["--delete", "--rfunc=^__ocml_native_", "-o"]).args([&program, ocml]).measure()?;
    let target = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"];
    let run = |pass: &str| {
        let ours = bench.full_run(&program, &bench.llc, &scratch.join("out"));
        ours.args(target).args(["--pass", pass]).under(["sh", "-c", DESPITE_FINDINGS, "sh"])
    };
    let alone = Program::new(&bench.llc).args(target).arg(&program).args([
        "-verify-machineinstrs",
        "-o",
        "-",
    ]);
    let [all, alone] = bench.side_by_side(3, [run("all"), alone])?;
    table.ratios("`--pass all` on OCML / llc", [all, alone], Target { time: 5.0, memory: None });
    // The solver's peak depends on the hardest query, and would hide difftest's.
    let [all, one] = ["all", "si-shrink-instructions"]
        .map(|pass| run(pass).under(["env", "DIFFTEST_SOLVER=none"]).measure());
    let target = Target { time: 5.0, memory: Some(1.25) };
    table.ratios("`--pass all` / one pass, on OCML, with no solver", [all?, one?], target);
    Ok(())
}

pub(crate) fn fuzz(bench: &Bench, scratch: &Path, table: &mut Table) -> Result<()> {
    let batches = scratch.join("batches");
    let search = Program::new("sh")
        .args(["-c", DESPITE_FINDINGS, "sh"])
        .arg(&bench.difftest)
        .args(["fuzz", "--strict", "--seed=1", &format!("--count={}", bench.functions)])
        .arg(format!("--jobs={}", bench.jobs))
        .args(["--llc".as_ref(), &*bench.llc, "--out".as_ref(), &scratch.join("out")])
        .arg("--save-batches")
        .arg(&batches)
        .measure()?;
    let alone = each_run_line(bench, &batches, scratch)?
        .args(["sh", "-c", DESPITE_FAULTS, "sh"])
        .arg(&bench.llc)
        .under(["env", &format!("{}={}", HUGE_PAGES.0, HUGE_PAGES.1)])
        .measure()?;
    let work = format!("fuzzing {} functions / llc alone", bench.functions);
    table.ratios(&work, [search, alone], Target { time: 2.0, memory: None });
    Ok(())
}

/// Gives each case's arguments for llc to the program that is added to this one.
fn each_run_line(bench: &Bench, folder: &Path, scratch: &Path) -> Result<Program> {
    let mut cases = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true) {
        let entry = entry?;
        if entry.path().extension().is_some_and(|it| it == "mir") {
            cases.push((Reverse(entry.metadata()?.len()), entry.into_path()));
        }
    }
    // The largest first, as difftest takes them, so that no core is left with one at the end.
    cases.sort();
    let mut lines = String::new();
    for (_, case) in &cases {
        lines += &shlex::try_join(llc_arguments(case)?.iter().map(String::as_str))?;
        lines.push('\n');
    }
    let list = scratch.join("arguments");
    fs::write(&list, lines)?;
    let jobs = bench.jobs.to_string();
    Ok(Program::new("xargs").args(["-L1", "-P", &jobs, "-a"]).arg(list))
}

/// `difftest fold` and llc, each with the case's own flags.
fn folds(bench: &Bench, case: &Path) -> Result<[Program; 2]> {
    let arguments = llc_arguments(case)?;
    let programs = [Program::new(&bench.difftest).arg("fold"), Program::new(&bench.llc)];
    Ok(programs.map(|program| program.args(&arguments)))
}

/// Those of a case whose one RUN line runs llc and nothing else, as in the wide corpus.
fn llc_arguments(case: &Path) -> Result<Vec<String>> {
    let name = case.to_string_lossy();
    let text = fs::read_to_string(case).with_context(|| format!("cannot read {name}"))?;
    let line = text.lines().find_map(|line| line.strip_prefix("# RUN: llc "));
    let line = line.with_context(|| format!("{name} has no RUN line for llc"))?;
    Ok(line.split_whitespace().map(|word| word.replace("%s", &name)).collect())
}
