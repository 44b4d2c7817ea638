//! What a finding is grouped by, so that one bug in 300 functions is one row.
//!
//! A cause leaves out whatever varies between two instances of a bug: register and block numbers,
//! addresses, positions and names.

use std::sync::LazyLock;

use regex::Regex;

use crate::align::{Alignment, Form};
use crate::{Counterexample, Outcome, Side, Text, Texts, Verdict, Verifier, listing};

impl Outcome {
    /// Findings with the same verdict, blame and cause are taken for one bug. A match has none.
    pub fn cause(&self) -> Option<String> {
        if self.cause.is_some() || self.verdict == Verdict::Match {
            return self.cause.clone();
        }
        let texts = self.texts.as_deref();
        let specific = match self.verdict {
            Verdict::Miscompile => self.counterexample.as_ref().and_then(|it| rewrite(it, texts)),
            Verdict::Invalid => verifier_error(self),
            Verdict::Crash => {
                self.own_frames().next().map(|it| format!("in {}", without_arguments(it)))
            }
            // Without a second output, every change is a difference and only the doubt is telling.
            Verdict::Differs if !self.has_rust_side() => {
                self.reason.as_ref().map(|it| generalize(&with_opcodes_only(it), self))
            }
            Verdict::Equivalent if !self.has_rust_side() => Some(match self.is_untouched() {
                true => "the pass changed nothing".to_owned(),
                false => "the change passes the checks".to_owned(),
            }),
            Verdict::Differs | Verdict::Equivalent => texts.and_then(disagreement),
            _ => None,
        };
        let reason = || self.reason.as_ref().map(|reason| generalize(reason, self));
        Some(specific.or_else(reason).unwrap_or_else(|| self.verdict.to_string()))
    }

    /// The same for a change that is not proved.
    pub fn cause_of_no_proof(&self) -> String {
        let reason = self.unproved.as_ref().or(self.reason.as_ref());
        let reason = reason.map(|it| format!(": {}", generalize(&with_opcodes_only(it), self)));
        format!("not proved{}", reason.unwrap_or_default())
    }

    /// What changed between the baseline's output and this one.
    pub fn movement(&self) -> Option<String> {
        let texts = self.texts.as_deref()?;
        first_difference(("llc", texts.llc.as_ref()?), ("the baseline", texts.before.as_ref()?))
    }

    /// A crash's frames down to the pass manager's, which every crash has.
    pub fn own_frames(&self) -> impl Iterator<Item = &String> {
        let runs_passes =
            |frame: &str| frame.contains("MachineFunctionPass::") || frame.contains("PassManager");
        self.stack.iter().take_while(move |frame| !runs_passes(frame))
    }
}

fn verifier_error(outcome: &Outcome) -> Option<String> {
    let problem = outcome.problems.iter().min_by_key(|problem| {
        (problem.side == Side::Input, problem.side == Side::Rust, problem.verifier != Verifier::Llc)
    })?;
    // Ours states the rule, and then the particulars after a colon.
    let rule = problem.message.split_once(": ").filter(|_| problem.verifier == Verifier::Difftest);
    Some(generalize(rule.map_or(&problem.message, |(rule, _)| rule), outcome))
}

/// Names the instruction that went wrong, and what the input had in its place.
fn rewrite(example: &Counterexample, texts: Option<&Texts>) -> Option<String> {
    let opcode = listing::opcode(&example.instruction)?;
    let original = || {
        let texts = texts?;
        let alignment =
            Alignment::new(&[texts.of(example.side)?, texts.input.as_ref()?], Form::Raw);
        let line = alignment.columns[0].find_instruction(&example.instruction)?;
        alignment.line(alignment.row_of(0, line)?, 1)?.opcode
    };
    Some(match original().filter(|&original| original != opcode) {
        Some(original) => format!("wrong value from {original} rewritten as {opcode}"),
        None => format!("wrong value from {opcode}"),
    })
}

fn disagreement(texts: &Texts) -> Option<String> {
    let llc = texts.llc.as_ref()?;
    match &texts.rust {
        Some(rust) => first_difference(("llc", llc), ("Rust", rust)),
        None => first_difference(("the output", llc), ("the input", texts.input.as_ref()?)),
    }
}

/// A rewritten instruction says more than the dead move that it leaves, so it is preferred.
fn first_difference((a, first): (&str, &Text), (b, second): (&str, &Text)) -> Option<String> {
    let alignment = Alignment::new(&[first, second], Form::Normalized);
    let opcode = |row, column| alignment.line(row, column).and_then(|line| line.opcode);
    let opcodes = (0..alignment.rows.len())
        .filter(|&row| !alignment.agree(row, 0, 1))
        .map(|row| (opcode(row, 0), opcode(row, 1)))
        .min_by_key(|(x, y)| usize::from(x.is_none()) + usize::from(y.is_none()))?;
    Some(match opcodes {
        (Some(x), Some(y)) if x == y => format!("the operands of {x} differ"),
        (Some(x), Some(y)) => format!("{a} has {x} where {b} has {y}"),
        (Some(x), None) => format!("only {a} has {x}"),
        (None, Some(y)) => format!("only {b} has {y}"),
        (None, None) => "the difference is not in an instruction".to_owned(),
    })
}

/// Leaves only the opcode of each instruction that is quoted.
fn with_opcodes_only(reason: &str) -> String {
    let part = |(at, text)| if at % 2 == 1 { listing::opcode(text).unwrap_or(text) } else { text };
    reason.split('`').enumerate().map(part).collect::<Vec<&str>>().join("`")
}

fn without_arguments(frame: &str) -> String {
    let frame = frame.replace("(anonymous namespace)::", "");
    frame.split('(').next().unwrap_or_default().trim().to_owned()
}

fn generalize(message: &str, outcome: &Outcome) -> String {
    static PARTICULARS: LazyLock<[(Regex, &str); 6]> = LazyLock::new(|| {
        [
            (r"\S+:\d+:\d+: (error: )?", ""),
            (r"\b(line|column|operand) \d+", "$1 N"),
            (r"\bbb\.\d+", "bb.N"),
            (r" \(in function: .*\)", ""),
            (r"%\d+", "%N"),
            (r"\b0x[0-9a-f]{9,}", "0x…"),
        ]
        .map(|(pattern, general)| (Regex::new(pattern).expect("a valid pattern"), general))
    });
    let mut message = message.lines().next().unwrap_or_default().to_owned();
    for (particular, general) in PARTICULARS.iter() {
        message = particular.replace_all(&message, *general).into_owned();
    }
    message.replace(&format!("'{}'", outcome.function), "'…'")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{invalid, miscompile, outcome};

    #[test]
    fn a_verifier_message_loses_its_numbers() {
        let found = invalid("f", "%12 is killed in bb.3 but read again").cause();
        assert_eq!(found.unwrap(), "%N is killed in bb.N but read again");
    }

    #[test]
    fn our_verifier_groups_by_its_rule() {
        let mut outcome = invalid("f", "a killed register is read again: src1 is needed later");
        outcome.problems[0].verifier = Verifier::Difftest;
        assert_eq!(outcome.cause().unwrap(), "a killed register is read again");
    }

    #[test]
    fn a_crash_is_named_by_the_top_of_its_stack() {
        let mut crash = Outcome::new("a.mir", "", "f", Verdict::Crash);
        crash.stack = vec!["(anonymous namespace)::Fold::run(int) const".into(), "main".into()];
        assert_eq!(crash.cause().unwrap(), "in Fold::run");

        crash.stack = vec!["llvm::MachineFunctionPass::runOnFunction".into(), "main".into()];
        crash.reason = Some("llc died of SIGSEGV".into());
        assert_eq!(crash.cause(), crash.reason);
    }

    #[test]
    fn a_miscompile_is_named_by_its_rewrite() {
        let found = miscompile("f").cause();
        assert_eq!(found.unwrap(), "wrong value from V_OR_B32_e64 rewritten as COPY");
    }

    #[test]
    fn a_difference_is_named_by_the_rewritten_opcode() {
        let unfolded = "%0 = S_MOV_B32 1; %1 = COPY %0; S_ENDPGM 0, implicit %1";
        let folded = "%1 = V_MOV_B32_e32 1; S_ENDPGM 0, implicit %1";
        let found = outcome("f", Verdict::Differs, [unfolded, unfolded, folded]).cause().unwrap();
        assert_eq!(found, "llc has COPY where Rust has V_MOV_B32_e32");
    }
}
