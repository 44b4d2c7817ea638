//! A result's evidence: where it is in the text, and how it reads without markup.

use super::plain;
use crate::results::listing::{self, Line, Listing, split_register, words};
use crate::results::{Counterexample, Llc, Outcome, Problem, Run, Side, Verdict, Verifier};

/// The line of `listing` that a verifier or the interpreter quoted.
///
/// llc's verifier has its own way of printing operands, so this takes the closest line.
pub(super) fn find_instruction(listing: &Listing, quoted: &str) -> Option<usize> {
    let opcode = listing::opcode(quoted)?;
    let without_class = |word| str::split(word, ':').next();
    let wanted: Vec<_> = words(quoted).map(without_class).collect();
    let distance = |line: &Line| {
        let found: Vec<_> = words(line.text).map(|word| word.split(':').next()).collect();
        let lacking =
            |a: &[Option<&str>], b: &[Option<&str>]| a.iter().filter(|it| !b.contains(it)).count();
        (lacking(&wanted, &found) + lacking(&found, &wanted), found != wanted)
    };
    let candidates = listing.instructions().filter(|(_, line)| line.opcode == Some(opcode));
    candidates.min_by_key(|(_, line)| distance(line)).map(|(at, _)| at)
}

/// Some of llc's objections name only a register: then it is the line that kills or defines it.
pub(super) fn find_problem(listing: &Listing, problem: &Problem, log: &str) -> Option<usize> {
    if let Some(quoted) = &problem.instruction {
        return find_instruction(listing, quoted);
    }
    let in_log = log.lines().skip_while(|line| !line.contains(&problem.message)).take(4);
    let mut said = std::iter::once(problem.message.as_str()).chain(in_log).flat_map(words);
    let register = said.find_map(|word| split_register(word).0)?;
    let kills = |line: &Line| {
        let mut pairs = words(line.text).zip(words(line.text).skip(1));
        pairs.any(|(flag, word)| flag == "killed" && split_register(word).0 == Some(register))
    };
    let defines = |line: &Line| line.definitions().any(|name| name == register);
    let first = |test: &dyn Fn(&Line) -> bool| listing.instructions().find(|it| test(it.1));
    first(&kills).or_else(|| first(&defines)).map(|(at, _)| at)
}

/// The reason, unless a problem says the same.
pub(super) fn reason(outcome: &Outcome) -> Option<&String> {
    outcome
        .reason
        .as_ref()
        .filter(|&reason| outcome.problems.iter().all(|it| it.message != *reason))
}

/// A crash's frames down to the pass manager's, which every crash has.
pub(super) fn telling_frames(outcome: &Outcome) -> impl Iterator<Item = &String> {
    let runs_passes =
        |frame: &str| frame.contains("MachineFunctionPass::") || frame.contains("PassManager");
    outcome.stack.iter().take_while(move |frame| !runs_passes(frame))
}

pub(super) fn side_name(side: Side, run: &Run) -> &'static str {
    match side {
        Side::Input => "the input",
        Side::Llc if run.llc.is_none() => "the output",
        Side::Llc => "llc's output",
        Side::Rust => "the Rust output",
    }
}

pub(super) fn verifier_name(verifier: Verifier) -> &'static str {
    match verifier {
        Verifier::Llc => "llc's verifier",
        Verifier::Difftest => "difftest's verifier",
    }
}

/// Such as `%5 in lane 2 of llc's output`.
pub(super) fn wrong_value(example: &Counterexample, run: &Run) -> String {
    let lane = example.lane.map_or(String::new(), |lane| format!("lane {lane} of "));
    format!("{} in {lane}{}", example.what, side_name(example.side, run))
}

/// [`lines`] for an outcome of llc and the Rust pass that belongs to no run.
pub(crate) fn lines_without_run(outcome: &Outcome) -> Vec<String> {
    lines(outcome, &Run { llc: Some(Llc::default()), ..Run::default() })
}

/// The evidence as labelled lines that are safe to print.
pub(super) fn lines(outcome: &Outcome, run: &Run) -> Vec<String> {
    const MAX_PROBLEMS: usize = 3;
    const MAX_LOG_LINES: usize = 6;
    let mut lines: Vec<String> = reason(outcome).into_iter().cloned().collect();
    for problem in outcome.problems.iter().take(MAX_PROBLEMS) {
        let (verifier, side) = (verifier_name(problem.verifier), side_name(problem.side, run));
        lines.push(format!("{verifier} on {side}: {}", problem.message));
        lines.extend(problem.instruction.iter().map(|quoted| format!("  {}", quoted.trim())));
    }
    if let Some(example) = &outcome.counterexample {
        let inputs = example.inputs.iter().map(|input| format!("{} = {}", input.name, input.value));
        let labels = std::iter::once("inputs").chain(std::iter::repeat(""));
        lines.extend(labels.zip(inputs).map(|(label, input)| format!("{label:9}{input}")));
        lines.push(format!("at       {}", example.instruction.trim()));
        lines.push(format!("wrong    {}", wrong_value(example, run)));
        lines.push(format!("expected {}", example.expected));
        lines.push(format!("actual   {}", example.actual));
        lines.extend(example.notes.iter().cloned());
    }
    if matches!(outcome.verdict, Verdict::Rejected | Verdict::Unsupported) {
        // The first paragraph is the error, with its place and its text underlined.
        let log = outcome.log.iter().flat_map(|log| log.lines());
        lines
            .extend(log.take_while(|line| !line.is_empty()).take(MAX_LOG_LINES).map(str::to_owned));
    }
    lines.extend(telling_frames(outcome).take(3).map(|frame| format!("in {frame}")));
    lines.iter().map(|line| plain::line(line)).collect()
}
