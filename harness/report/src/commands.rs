//! Commands for the reader to paste into a shell.

use difftest_amdgpu::Change;
use difftest_results::{ALL_PASSES, CaseKind, LlcInfo, Outcome, Run, Target, Verdict, Version};
use difftest_system::shell;

pub(crate) struct Command {
    pub purpose: &'static str,
    pub text: String,
}

/// The first one reproduces the result.
pub(crate) fn for_outcome(outcome: &Outcome, run: &Run) -> Vec<Command> {
    let file = path(&outcome.file);
    let Some(llc) = &run.llc else {
        let pass = run.pass.as_ref().map(|pass| format!("--pass={pass}"));
        let flags = || run.flags.iter().chain(&pass).map(String::as_str);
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
    if reducible && has_input(outcome) && !outcome.function.is_empty() {
        commands.push(reduce(outcome, run, llc));
    }
    commands
}

pub(crate) fn reduce(outcome: &Outcome, run: &Run, llc: &LlcInfo) -> Command {
    let function = format!("--function={}", outcome.function);
    // The flags of `explain` are its one target.
    let target = run.pipeline.is_empty().then(|| format!("--target={}", outcome.target));
    let start = ["difftest", "reduce", &path(&outcome.file), "--llc", &llc.name, &function];
    let words =
        start.map(str::to_owned).into_iter().chain(target).chain(flags_for_one_pass(outcome, run));
    Command {
        purpose: "Reduce",
        text: shell::join(words.chain(["-o".into(), "reduced.mir".into()])),
    }
}

/// `good` is a release to start from.
pub(crate) fn bisect(outcome: &Outcome, run: &Run, llc: &LlcInfo, good: &str) -> Command {
    let function = format!("--function={}", outcome.function);
    let start =
        ["difftest", "bisect", &path(&outcome.file), "--good", good, "--bad", &llc.name, &function];
    let words = start.map(str::to_owned).into_iter().chain(flags_for_one_pass(outcome, run));
    Command { purpose: "Bisect", text: shell::join(words) }
}

pub(crate) fn explain(outcome: &Outcome, run: &Run, llc: &LlcInfo) -> String {
    let start =
        ["difftest", "explain", &path(&outcome.file), "--llc", &llc.name].map(str::to_owned);
    let settings = run.flags.iter().filter(|it| it.starts_with("--") && *it != "--all").cloned();
    shell::join(
        start.into_iter().chain(settings).chain(Target::from_flags(&outcome.target).flags()),
    )
}

fn flags_for_one_pass(outcome: &Outcome, run: &Run) -> impl Iterator<Item = String> {
    let pass = (!outcome.has_rust_side()).then(|| format!("--pass={}", outcome.pass));
    run.flags.iter().filter(|&flag| flag != "--all").cloned().chain(pass)
}

fn rerun(outcome: &Outcome, run: &Run, llc: &LlcInfo, file: &str) -> String {
    if !run.pipeline.is_empty() {
        return explain(outcome, run, llc);
    }
    run_again(Some(&*outcome.function).filter(|it| !it.is_empty()), run, llc, file)
}

/// What runs a file again, to be followed by a [`filter`]. `check` has none.
pub(crate) fn for_file(file: &str, run: &Run) -> Option<String> {
    Some(run_again(None, run, run.llc.as_ref()?, &path(file)))
}

pub(crate) fn filter(function: &str) -> String {
    shell::join(["--filter", &exactly(function)])
}

fn run_again(function: Option<&str>, run: &Run, llc: &LlcInfo, file: &str) -> String {
    let filter = function.map(exactly);
    let mut words = vec!["difftest"];
    words.extend((!run.bundled).then_some(file));
    words.extend(["--llc", &llc.name]);
    words.extend(filter.iter().flat_map(|filter| ["--filter", filter]));
    words.extend(run.flags.iter().map(String::as_str));
    words.extend(run.pass.iter().flat_map(|pass| ["--pass", pass]));
    words.extend(run.strict.then_some("--strict"));
    words.extend(run.require_proof.then_some("--require-proof"));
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
    let pass = if outcome.pass == ALL_PASSES { "none" } else { &outcome.pass };
    let pass = format!("-run-pass={} -verify-machineinstrs -o -", shell::quote(pass));
    if CaseKind::is_program(file) && !outcome.has_rust_side() {
        let stop = has_input(outcome).then(|| format!("-stop-after={}", outcome.pass_instance()));
        let flags =
            stop.into_iter().chain(["-verify-machineinstrs", "-o", "-", file].map(String::from));
        format!("{llc} {}", shell::join(flags))
    } else if CaseKind::is_program(file) {
        let stop = outcome.pass_instance();
        format!("{llc} -stop-before={stop} -o - {} | {llc} -x mir {pass}", shell::quote(file))
    } else {
        format!("{llc} {pass} {}", shell::quote(file))
    }
}

/// A crash before the passes on SSA form leaves no MIR.
pub(crate) fn has_input(outcome: &Outcome) -> bool {
    outcome.has_rust_side() || outcome.input_hash.is_some()
}

/// A pattern that matches only `name`.
fn exactly(name: &str) -> String {
    format!("^{}$", regex::escape(name))
}

/// Keeps a path from being read as a flag.
fn path(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}
