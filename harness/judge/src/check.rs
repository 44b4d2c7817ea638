//! The second stage: putting an output through the verifier and the interpreter.

use difftest_check::{self as check, Equivalence, Fault, Method, Options, Rule};
use difftest_mir::{ErrorKind, Function, print_inst};
use difftest_results::{
    Binding, Checked, Counterexample, Problem, Side, Text, Value, Verdict, Verifier,
};

use crate::check_result::{CheckResult, Checks};
use crate::effort::Effort;
use crate::outputs::{FunctionRun, Outputs};
use crate::pass::Pass;
use crate::reason::Reason;
use crate::solver::solver;
use crate::{own_fields, panics};

/// One wrong definition can make every one of its uses a fault.
const MAX_PROBLEMS: usize = 50;
/// How many of a proof's queries a result keeps.
const MAX_QUERIES: usize = 16;

/// None for a mismatch, whose outputs have to be read back. Nearly always the sides print the
/// same, and one check of the function that is still in memory serves both.
pub(crate) fn in_memory(run: &FunctionRun) -> Option<Checks> {
    let checks = match &run.outputs {
        Outputs::Mismatch { .. } => return None,
        Outputs::Same(ours) => {
            let (input, is_unchanged) = (run.input.as_ref()?, run.texts.is_unchanged(Side::Rust));
            let check = || match is_unchanged {
                true => CheckResult::unchanged(),
                false => output(input, ours, Side::Rust, run.effort),
            };
            panics::catch(check).map_or_else(Checks::panicked, |rust| {
                let llc = rust.shared_with(Side::Llc);
                Checks { rust: Some(rust), sides_agree: true, ..Checks::of_llc(llc) }
            })
        }
        Outputs::Refused { failure, place } => {
            let result = CheckResult::failed(failure, Side::Input);
            let logs = place.iter().cloned().chain(result.log);
            let log = logs.reduce(|ours, theirs| ours + "\n\nllc says:\n" + &theirs);
            Checks::of_llc(CheckResult { log, ..result })
        }
        Outputs::Unreadable(error) => {
            let is_too_large = error.kind == ErrorKind::Limit;
            let verdict = if is_too_large { Verdict::Rejected } else { Verdict::Unsupported };
            Checks::of_llc(CheckResult::unreadable(verdict, error.clone(), Reason::Quoted))
        }
        Outputs::NotSsa => {
            Checks::of_llc(CheckResult::faulty(Verdict::Rejected, Reason::NotSsaForPass))
        }
        Outputs::Panicked(message) => Checks::panicked(message.clone()),
        Outputs::OutOfBudget => {
            let reason = Reason::Quoted("the Rust pass used up its budget of steps".into());
            Checks {
                rust: Some(CheckResult::faulty(Verdict::Timeout, reason)),
                ..Checks::default()
            }
        }
    };
    Some(checks.with_failure(run.answer.failure.as_ref()))
}

/// Most invalid code has no meaning to compare, so the interpreter runs on what the verifier passes.
pub(crate) fn output(
    input: &Function,
    output: &Function,
    side: Side,
    effort: Effort,
) -> CheckResult {
    let faults = check::new_faults(input, output);
    let Some(first) = faults.first() else { return interpret(input, output, side, effort) };
    // llc cuts a literal that is too wide down to size without a word, and emits the rest.
    if faults.iter().all(|it| it.rule == Rule::Literal)
        && let wrong @ CheckResult { fault: Some(_), .. } = interpret(input, output, side, effort)
    {
        return wrong;
    }
    let problem = |fault: &Fault| Problem {
        side,
        verifier: Verifier::Difftest,
        message: fault.to_string(),
        instruction: Some(print_inst(output, fault.inst)),
    };
    let problems = faults.iter().take(MAX_PROBLEMS).map(problem).collect();
    CheckResult { problems, ..CheckResult::faulty(Verdict::Invalid, Reason::Broken(first.rule)) }
}

fn interpret(input: &Function, output: &Function, side: Side, effort: Effort) -> CheckResult {
    let briefly = |trials| {
        let mut options = Options::default();
        (options.trials, options.minimize, options.method) = (trials, false, Method::Both);
        check::compare(input, output, &options)
    };
    let comparison = match effort {
        Effort::Full => check::compare(input, output, &with_solver(Method::ProofFirst)),
        Effort::Doubting => check::compare(input, output, &with_solver(Method::Both)),
        Effort::Quick => match briefly(6) {
            first if matches!(first.outcome, Equivalence::Suspect(_)) => briefly(16),
            first => first,
        },
    };
    if let (Equivalence::Miscompile(example), Ok(())) = (&comparison.outcome, &comparison.proof) {
        panic!("a trial contradicts a proof, at `{}`", example.wrong.text);
    }
    let result = match comparison.outcome {
        Equivalence::Equivalent => CheckResult::default(),
        Equivalence::Unconfirmed(doubt) => CheckResult::doubtful(Reason::Quoted(doubt)),
        Equivalence::Suspect(doubt) | Equivalence::OutOfReach(doubt) => {
            CheckResult { is_suspect: true, ..CheckResult::doubtful(Reason::Quoted(doubt)) }
        }
        Equivalence::Miscompile(example) => CheckResult {
            fault: Some(Verdict::Miscompile),
            counterexample: Some(Box::new(for_results(*example, side))),
            ..CheckResult::default()
        },
    };
    let checked = match comparison.checked {
        check::Checked::Full => Checked::Full,
        check::Checked::Partial => Checked::Partial,
        check::Checked::None => Checked::None,
    };
    let mut queries = comparison.queries;
    queries.truncate(MAX_QUERIES);
    CheckResult { checked, proof: Some(comparison.proof), queries, ..result }
}

fn with_solver(method: Method) -> Options {
    let mut options = Options::default();
    (options.method, options.solver) = (method, Some(solver()));
    options
}

fn for_results(example: check::Counterexample, side: Side) -> Counterexample {
    let value = |value: &check::Value| Value { hex: value.hex(), float: value.float() };
    let binding = |input: check::Input| Binding { value: value(&input.value), name: input.name };
    Counterexample {
        side,
        inputs: example.inputs.into_iter().map(binding).collect(),
        lane: example.lane,
        instruction: example.wrong.text,
        what: example.wrong.what,
        expected: value(&example.expected),
        actual: value(&example.actual),
        notes: example.notes,
    }
}

pub(crate) fn is_equivalent(one: &Function, other: &Function) -> bool {
    matches!(
        check::compare(one, other, &with_solver(Method::ProofFirst)).outcome,
        Equivalence::Equivalent
    )
}

/// The checks read instructions, so they cannot vouch for a change to the fields above them.
pub(crate) fn with_fields(
    result: CheckResult,
    pass: &Pass,
    model: &Text,
    text: &Text,
) -> CheckResult {
    if result.fault.is_some() || result.reason.is_some() {
        return result;
    }
    CheckResult {
        reason: own_fields::unchecked_change(pass.info.argument, model, text)
            .map(Reason::FieldsDiffer),
        ..result
    }
}
