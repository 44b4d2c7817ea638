//! What a test's lit `RUN:` lines ask of llc. They are read here, and never given to a shell.

use anyhow::{Context, Result};
use difftest_results::{SkipReason, Target};

/// The options that decide what IR is lowered to. No others are passed on: a case must not be able
/// to make llc load a plug-in or write a file.
const LOWERING_OPTIONS: [&str; 7] = [
    "global-isel",
    "global-isel-abort",
    "new-reg-bank-select",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "fp-contract",
    "enable-no-signed-zeros-fp-math",
];

/// The programs that make another module of a test's file.
const REWRITERS: [&str; 6] =
    ["opt", "sed", "llvm-link", "llvm-extract", "llvm-split", "llvm-reduce"];

/// One llc command on a RUN line.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Invocation {
    pub target: Target,
    pub lowering: Vec<String>,
    pub names_pass: bool,
    /// Why the line cannot be taken as a case.
    pub skip_reason: Option<SkipReason>,
}

#[derive(Debug, Default)]
pub(super) struct RunLines {
    pub invocations: Vec<Invocation>,
    /// Whether there is any RUN line, for llc or another tool.
    pub any: bool,
}

impl RunLines {
    pub(super) fn read(text: &str, pass: &str) -> Result<RunLines> {
        let lines = joined_lines(text);
        let mut invocations = Vec::new();
        let mut has_rewritten = false;
        for line in &lines {
            invocations.extend(invocations_on(line, pass, &mut has_rewritten)?);
        }
        let whole_file_reason = if directives(text, "XFAIL:").next().is_some() {
            Some(SkipReason::Xfail)
        } else if lines.iter().any(|line| line.starts_with("split-file ")) {
            Some(SkipReason::SplitFile)
        } else {
            None
        };
        for invocation in &mut invocations {
            invocation.skip_reason = whole_file_reason.or(invocation.skip_reason);
        }
        Ok(RunLines { invocations, any: !lines.is_empty() })
    }
}

/// Whether any RUN line names the pass, even one that cannot be read.
pub(super) fn mention(text: &str, pass: &str) -> bool {
    directives(text, "RUN:").any(|line| names(line, pass))
}

/// `postra-machine-sink` does not name `machine-sink`.
fn names(text: &str, pass: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)).any(|word| word == pass)
}

/// The text after `keyword` on each line where only comment marks come before it.
fn directives<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(keyword).filter_map(move |(at, _)| {
        let before = text[..at].trim_end_matches(['#', ';', '/', ' ', '\t']);
        let line =
            (before.is_empty() || before.ends_with('\n')).then(|| &text[at + keyword.len()..]);
        Some(line?.lines().next()?.trim())
    })
}

fn joined_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in directives(text, "RUN:") {
        match lines.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.pop();
                last.extend([" ", line]);
            }
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

/// `has_rewritten` says that an earlier command may have left another module in a temporary file.
fn invocations_on(line: &str, pass: &str, has_rewritten: &mut bool) -> Result<Vec<Invocation>> {
    let mut invocations = Vec::new();
    let mut is_edited = false;
    let matters = |it: &&str| it.contains("llc") || REWRITERS.iter().any(|name| it.contains(name));
    for command in commands(line).filter(matters) {
        let words = shlex::split(command.trim_end_matches('\\'))
            .with_context(|| format!("a quote is not closed in `RUN: {line}`"))?;
        let is_prefix = |word: &&String| {
            ["not", "env", "%if", "%else"].contains(&word.as_str())
                || word.starts_with('-')
                || word.contains('=')
        };
        let start = words.iter().position(|word| word == "%{").map_or(0, |at| at + 1);
        let prefixes = start + words[start..].iter().take_while(is_prefix).count();
        let Some((program, args)) = words[prefixes..].split_first() else { continue };
        if REWRITERS.iter().any(|name| is_program(program, name)) {
            (is_edited, *has_rewritten) = (true, true);
        } else if is_program(program, "llc") {
            let mentions = |file| args.iter().any(|arg| arg.contains(file));
            let is_edited = !mentions("%s") && (is_edited || *has_rewritten && mentions("%t"));
            let expects_failure = words[..prefixes].iter().any(|word| word == "not");
            let skip_reason = (expects_failure.then_some(SkipReason::ExpectedFailure))
                .or(is_edited.then_some(SkipReason::EditedFirst));
            invocations.push(Invocation { skip_reason, ..invocation(args, pass) });
        }
    }
    Ok(invocations)
}

/// Cuts a line at each `|`, `;`, `&` and parenthesis outside quotes. What `2>&1` leaves is harmless
/// only if the flags after it stay with their command, so an `&` after `>` does not cut.
fn commands(line: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut previous) = (None, ' ');
    line.split(move |c| {
        let cuts = quote.is_none() && ("|;()".contains(c) || c == '&' && previous != '>');
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            _ => {}
        }
        previous = c;
        cuts
    })
}

/// `llc`, `%llc`, `llc-22` and `build/bin/llc` are all `llc`.
fn is_program(word: &str, program: &str) -> bool {
    let name = word.rsplit(['/', '%']).next().unwrap_or(word);
    name.strip_prefix(program).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.']))
}

fn invocation(args: &[String], pass: &str) -> Invocation {
    let names_pass = args.iter().any(|arg| names(arg, pass));
    let mut invocation = Invocation { names_pass, ..Invocation::default() };
    let mut args = args.iter();
    while let Some(arg) = args.next() {
        let Some(option) = arg.strip_prefix("--").or(arg.strip_prefix('-')) else { continue };
        let (name, attached) =
            option.split_once('=').map_or((option, None), |it| (it.0, Some(it.1)));
        let mut value = || attached.or_else(|| args.next().map(String::as_str)).map(str::to_owned);
        let target = &mut invocation.target;
        match name {
            "mtriple" => target.triple = value(),
            "march" => target.arch = value(),
            "mcpu" => target.cpu = value(),
            "mattr" => target.features.extend(
                value()
                    .unwrap_or_default()
                    .split(',')
                    .filter(|it| !it.is_empty())
                    .map(String::from),
            ),
            _ if LOWERING_OPTIONS.contains(&name) && (attached.is_some() || !takes_value(name)) => {
                invocation.lowering.push(arg.clone());
            }
            _ if LOWERING_OPTIONS.contains(&name) => {
                invocation.lowering.extend(value().map(|value| format!("-{name}={value}")));
            }
            _ => {}
        }
    }
    invocation
}

fn takes_value(option: &str) -> bool {
    option.starts_with("denormal") || ["fp-contract", "global-isel-abort"].contains(&option)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn targets(text: &str) -> Vec<String> {
        let lines = RunLines::read(text, "p").unwrap();
        lines.invocations.iter().map(|it| it.target.to_string()).collect()
    }

    #[test]
    fn every_spelling_gives_the_same_target() {
        for text in [
            "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -mattr=+a,-b %s",
            ";RUN:llc --mcpu gfx900 --mattr +a -mattr=-b 2>&1 -mtriple amdgcn < %s|FileCheck %s",
            "# RUN: llc -mtriple=amdgcn \\\n# RUN:   -mcpu='gfx900' \\\n# RUN: -mattr=\"+a,-b\"",
            "# RUN: opt -mcpu=fiji %s | env A=1 bin/llc-22 -mtriple=amdgcn -mcpu=gfx900 -mattr=+a,-b",
            "# RUN: %if asserts %{ llc -mtriple=amdgcn -mcpu=gfx900 -mattr=+a,-b %s %}",
        ] {
            assert_eq!(targets(text), ["-mtriple=amdgcn -mcpu=gfx900 -mattr=+a,-b"], "{text}");
        }
    }

    #[test]
    fn only_llc_on_a_run_line_counts() {
        let text = "# XUN: llc -mcpu=a\n; TRUN: llc -mcpu=b\n# RUN: FileCheck llc '| llc -mcpu=c'";
        assert_eq!(targets(text), [""; 0]);
    }

    #[test]
    fn expected_failures_are_skipped() {
        for text in
            ["# RUN: not --crash llc %s", "# XFAIL: *\n# RUN: llc %s", "# RUN: sed s/a/b/ %s | llc"]
        {
            assert!(
                RunLines::read(text, "p").unwrap().invocations[0].skip_reason.is_some(),
                "{text}"
            );
        }
        let lines = RunLines::read("# RUN: llc %s | not grep x", "p").unwrap();
        assert_eq!(lines.invocations[0].skip_reason, None);
    }

    #[test]
    fn llc_does_not_get_the_file_after_another_tool_rewrote_it() {
        let is_skipped =
            |text| RunLines::read(text, "p").unwrap().invocations[0].skip_reason.is_some();
        assert!(is_skipped("; RUN: opt -O2 < %s | llc"));
        assert!(is_skipped("; RUN: opt -O2 %s -o %t.bc\n; RUN: llc < %t.bc"));
        assert!(!is_skipped("; RUN: opt -O2 %s -o %t.bc\n; RUN: llc %s -o %t.s"));
        assert!(!is_skipped("; RUN: llvm-as < %s | llc"));
    }

    #[test]
    fn only_harmless_options_reach_llc() {
        let text = "; RUN: llc -load=x.so -global-isel -o out -denormal-fp-math ieee -O0";
        let lowering = &RunLines::read(text, "p").unwrap().invocations[0].lowering;
        assert_eq!(lowering, &["-global-isel", "-denormal-fp-math=ieee"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_text_causes_a_panic(
            pieces in prop::collection::vec(prop::sample::select(&[
                "\n# RUN:", " llc", " not", " -mcpu", "=", "é", "'", "\"", "\\", "|", " %{", " ", "-",
            ][..]), 0..30),
        ) {
            let text = pieces.concat();
            if let Ok(lines) = RunLines::read(&text, "p") {
                prop_assert!(lines.invocations.len() <= text.matches("llc").count());
            }
        }
    }
}
