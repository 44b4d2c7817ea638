//! A result's evidence: where it is in the text, and how it reads without markup.

use difftest_results::listing::{Line, Listing, split_register, words};
use difftest_results::{Counterexample, LlcInfo, Outcome, Problem, Run, Side, Verdict, Verifier};
use difftest_system::plain;

/// Some of llc's verifier errors name only a register: then it is the line that kills or defines it.
pub(crate) fn find_problem(listing: &Listing, problem: &Problem, log: &str) -> Option<usize> {
    if let Some(quoted) = &problem.instruction {
        return listing.find_instruction(quoted);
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
pub(crate) fn reason(outcome: &Outcome) -> Option<&String> {
    outcome
        .reason
        .as_ref()
        .filter(|&reason| outcome.problems.iter().all(|it| !it.message.starts_with(reason)))
}

pub(crate) fn side_name(side: Side, run: &Run) -> &'static str {
    match side {
        Side::Input => "the input",
        Side::Llc if run.llc.is_none() => "the output",
        Side::Llc => "llc's output",
        Side::Rust => "the Rust output",
    }
}

pub(crate) fn verifier_name(verifier: Verifier) -> &'static str {
    match verifier {
        Verifier::Llc => "llc's verifier",
        Verifier::Difftest => "difftest's verifier",
    }
}

/// Such as `%5 in lane 2 of llc's output`.
pub(crate) fn wrong_value(example: &Counterexample, run: &Run) -> String {
    let lane = example.lane.map_or(String::new(), |lane| format!("lane {lane} of "));
    format!("{} in {lane}{}", example.what, side_name(example.side, run))
}

/// [`lines`] for an outcome of llc and the Rust pass that belongs to no run.
pub(crate) fn lines_without_run(outcome: &Outcome) -> Vec<String> {
    lines(outcome, &Run { llc: Some(LlcInfo::default()), ..Run::default() })
}

/// The evidence as labelled lines that are safe to print.
pub(crate) fn lines(outcome: &Outcome, run: &Run) -> Vec<String> {
    const MAX_PROBLEMS: usize = 3;
    const MAX_LOG_LINES: usize = 6;
    let mut lines: Vec<String> = reason(outcome).into_iter().cloned().collect();
    lines.extend(outcome.unproved.iter().filter(|_| outcome.lacks_only_proof(run)).cloned());
    if let Some(source) = &outcome.source {
        lines.push(format!("source   {source}"));
        lines.extend(source.text.iter().map(|text| format!("         {text}")));
    }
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
    lines.extend(outcome.own_frames().take(3).map(|frame| format!("in {frame}")));
    lines.iter().map(|line| plain::line(line)).collect()
}
