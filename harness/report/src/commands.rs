//! Commands for the reader to paste into a shell.

use difftest_amdgpu::Change;
use difftest_results::{CaseKind, LlcInfo, Outcome, Run, Target, Verdict, Version};
use difftest_system::shell;

pub(crate) struct Command {
    pub purpose: &'static str,
    pub text: String,
}

/// The first one reproduces the result.
pub(crate) fn for_outcome(outcome: &Outcome, run: &Run) -> Vec<Command> {
    let file = path(&outcome.file);
    let Some(llc) = &run.llc else {
        let flags = || run.flags.iter().map(String::as_str);
        let check = |after| {
            shell::join(["difftest", "check", &file, &path(after)].into_iter().chain(flags()))
        };
        let command = |text| Command { purpose: "Reproduce", text };
        return run.after.as_deref().map(check).map(command).into_iter().collect();
    };
    let mut commands =
        vec![Command { purpose: "Reproduce", text: rerun(outcome, run, llc, &file) }];
    if !CaseKind::is_kernel(&file) {
        commands.push(Command { purpose: "llc alone", text: llc_alone(outcome, llc, &file) });
    }
    let reducible = outcome.verdict.is_finding(false) && outcome.verdict != Verdict::Rejected;
    if reducible && !outcome.function.is_empty() {
        let function = format!("--function={}", outcome.function);
        let target = format!("--target={}", outcome.target);
        let start = ["difftest", "reduce", &file, "--llc", &llc.name, &function, &target];
        let flags = run.flags.iter().map(String::as_str).filter(|&flag| flag != "--all");
        let text = shell::join(start.into_iter().chain(flags).chain(["-o", "reduced.mir"]));
        commands.push(Command { purpose: "Reduce", text });
    }
    commands
}

fn rerun(outcome: &Outcome, run: &Run, llc: &LlcInfo, file: &str) -> String {
    let filter = exactly(&outcome.function);
    let mut words = vec!["difftest"];
    words.extend((!run.bundled).then_some(file));
    words.extend(["--llc", &llc.name]);
    if !outcome.function.is_empty() {
        words.extend(["--filter", &filter]);
    }
    words.extend(run.flags.iter().map(String::as_str));
    words.extend(run.strict.then_some("--strict"));
    let other = run.comparison.as_ref().filter(|other| other.baseline.is_none());
    if let Some(other) = other.and_then(|other| other.llc.as_ref()) {
        words.extend(["--against", &other.name]);
    }
    shell::join(words)
}

fn llc_alone(outcome: &Outcome, llc: &LlcInfo, file: &str) -> String {
    let target = Target::from_flags(&outcome.target);
    let is_old = llc.version.parse().is_ok_and(|it: Version| !it.surely_has(Change::GpuInTriple));
    let target = if is_old { target.as_amdgcn() } else { target }.flags();
    let llc = shell::join([&llc.path].into_iter().chain(&target));
    let pass = format!("-run-pass={} -verify-machineinstrs -o -", outcome.pass);
    if CaseKind::is_program(file) {
        let stop = outcome.pass_instance();
        format!("{llc} -stop-before={stop} -o - {} | {llc} -x mir {pass}", shell::quote(file))
    } else {
        format!("{llc} {pass} {}", shell::quote(file))
    }
}

/// A pattern that matches only `name`.
fn exactly(name: &str) -> String {
    format!("^{}$", regex::escape(name))
}

/// Keeps a path from being read as a flag.
fn path(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}
