//! What llc's standard error says about a run that failed.
//!
//! A verifier error, a crash and running out of memory all end in the same abort, so the
//! exit status alone tells little.

use difftest_mir::unquoted;
use difftest_system::pattern;
use difftest_system::process::{Ending, Finished};

use crate::{Failure, FailureKind, PassInfo, VerifierError};

/// How much of llc's standard error a result keeps, from each end.
const KEPT_LOG_BYTES: usize = 8 << 10;

/// Where llc says the trouble is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    Function(String),
    /// A line of the text that llc was given, from 1.
    Line(usize),
    Unknown,
}

pattern!(RUNNING = r"(?m)^\d+\.\s+Running pass '(.*)' on function '@(.*)'$");
pattern!(DIAGNOSTIC = r"(?m)error: (?:(?:<stdin>|YAML):(?:(\d+):\d+:)? )?(.+)$");
pattern!(POINTED_AT = r"(?m)error: .*\n(.*)\n( *)\^");
pattern!(NAMED = r"function '(.*)'");
pattern!(FRAME = r"(?m)^ *\d+ +\S+ +0x[0-9a-f]+ (.+?)(?:\(.*)? \+ \d+$");
pattern!(FATAL = r"(?m)^LLVM ERROR: (.*)$|(Assertion .* failed)|^(.*)\nUNREACHABLE executed");
pattern!(UNKNOWN_TO_LLC = r"(?m)^'(.*)' is not a recognized (processor|feature) for this target");

pub(crate) fn diagnose(run: &Finished, pass: PassInfo) -> (Failure, Place) {
    let (kind, reason, place) = classify(run, pass);
    let verifier_errors = verifier_errors(&run.stderr);
    let stack = if verifier_errors.is_empty() { stack(&run.stderr) } else { Box::default() };
    let (log, construct) = (log(&run.stderr), construct(&run.stderr));
    (Failure { verifier_errors, stack, log, construct, ..Failure::new(kind, reason) }, place)
}

/// The pass that llc died in and the function that it was at, by their names.
pub(crate) fn running(log: &str) -> Option<(&str, String)> {
    let (_, [pass, function]) = RUNNING.captures(log)?.extract();
    Some((pass, unquoted(function).into()))
}

fn construct(stderr: &str) -> Option<Box<str>> {
    const MAX_CHARS: usize = 60;
    let found = POINTED_AT.captures(stderr)?;
    let word = found[1].get(found[2].len()..)?.split([' ', ',']).next()?;
    (!word.is_empty()).then(|| word.chars().take(MAX_CHARS).collect())
}

fn classify(
    Finished { ending, stderr, .. }: &Finished,
    pass: PassInfo,
) -> (FailureKind, String, Place) {
    let running = RUNNING.captures(stderr);
    let in_function =
        running.as_ref().map_or(Place::Unknown, |it| Place::Function(unquoted(&it[2]).into()));
    if *ending == Ending::TimedOut {
        // The pass takes no time to speak of. Anywhere else, llc may just have had much to read.
        let in_pass = running.is_some_and(|it| it[1] == *pass.name);
        let place = if in_pass { in_function } else { Place::Unknown };
        return (FailureKind::TimedOut, format!("llc {ending}"), place);
    }
    if stderr.contains("LLVM ERROR: out of memory") || stderr.contains("std::bad_alloc") {
        return (FailureKind::OutOfMemory, "llc ran out of memory".into(), in_function);
    }
    if stderr.contains("MachineFunctionProperties required by") {
        return (FailureKind::Refused, "the function is not in SSA form".into(), in_function);
    }
    if let Some(first) = verifier_errors(stderr).first() {
        let name = stderr.lines().find_map(|line| line.strip_prefix("- function:"));
        let place = name.map_or(in_function, |name| Place::Function(name.trim().to_owned()));
        let after_pass = running.is_some() || stderr.contains(&format!("# After {}", pass.name));
        let (kind, lead) = match after_pass {
            true => (FailureKind::Invalid, ""),
            false => (FailureKind::Refused, "the input fails llc's verifier: "),
        };
        return (kind, format!("{lead}{}", first.message), place);
    }
    if let (Ending::Exited(1), Some(found)) = (ending, DIAGNOSTIC.captures(stderr)) {
        let message = found.get(2).map_or("", |it| it.as_str());
        let place = match found.get(1).and_then(|line| line.as_str().parse().ok()) {
            // An unclosed quote is noticed far from where it was opened.
            Some(_) if found[0].contains("YAML:") && !message.contains(" key ") => Place::Unknown,
            Some(line) => Place::Line(line),
            None => {
                NAMED.captures(message).map_or(Place::Unknown, |it| Place::Function(it[1].into()))
            }
        };
        return (FailureKind::Refused, message.to_owned(), place);
    }
    let fatal = FATAL.captures(stderr).and_then(|it| it.iter().skip(1).flatten().next());
    let what = fatal.map_or_else(|| format!("llc {ending}"), |it| it.as_str().to_owned());
    if stderr.contains("llvm::MIRParser") {
        return (FailureKind::Refused, format!("while reading the input: {what}"), Place::Unknown);
    }
    let reason = match running {
        Some(running) => format!("{what} in {}", &running[1]),
        None => what,
    };
    (FailureKind::Crashed, reason, in_function)
}

fn verifier_errors(stderr: &str) -> Vec<VerifierError> {
    let verifier_error = |report: &str| {
        let message = report.lines().next()?.trim_end_matches(" ***").to_owned();
        let instruction = report.lines().find_map(|line| line.strip_prefix("- instruction: "));
        Some(VerifierError { message, instruction: instruction.map(str::to_owned) })
    };
    stderr.split("*** Bad machine code: ").skip(1).filter_map(verifier_error).collect()
}

fn stack(stderr: &str) -> Box<[String]> {
    let handles_the_crash = |name: &&str| {
        let prefixes =
            ["llvm::sys::", "llvm::report_", "llvm::llvm_unreachable", "__assert", "pthread_"];
        prefixes.iter().any(|it| name.starts_with(it))
            || ["gsignal", "raise", "abort"].contains(name)
    };
    let names = FRAME.captures_iter(stderr).filter_map(|it| Some(it.get(1)?.as_str()));
    names.skip_while(handles_the_crash).map(str::to_owned).collect()
}

/// Keeps the start and the end of what llc said: the verifier prints the whole function first.
pub(crate) fn log(stderr: &str) -> String {
    if stderr.len() <= 2 * KEPT_LOG_BYTES {
        return stderr.to_owned();
    }
    let boundary = |from| (from..).find(|&at| stderr.is_char_boundary(at)).unwrap_or(from);
    let (head, tail) = (boundary(KEPT_LOG_BYTES), boundary(stderr.len() - KEPT_LOG_BYTES));
    format!("{}\n[{} bytes left out]\n{}", &stderr[..head], tail - head, &stderr[tail..])
}

/// The GPUs and features that llc warned about, each with which of the two it is.
pub(crate) fn unknown_to_llc(stderr: &str) -> impl Iterator<Item = (&str, &str)> {
    UNKNOWN_TO_LLC.captures_iter(stderr).map(|it| it.extract::<2>().1.into())
}
