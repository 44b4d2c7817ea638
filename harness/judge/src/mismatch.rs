//! The second stage for the functions on which the sides print different text.
//!
//! Each output is read back from what was printed, and checked against the input. A file's
//! mismatches are taken together, so that its IR is read, and llc started, once for them all.

use std::collections::HashMap;

use anyhow::Result;
use difftest_llc::{FailureKind, Llc};
use difftest_mir::{Documents, ErrorKind, Function};
use difftest_results::{Side, Verdict};
use rayon::prelude::*;

use crate::check;
use crate::check_result::{CheckResult, Checks};
use crate::outputs::{FunctionRun, Outputs, says_not_ssa};
use crate::panics;
use crate::reader::{Reader, Source};
use crate::reason::Reason;

/// With an `llc`, its verifier sees the Rust outputs too.
pub(crate) fn check(
    runs: &[FunctionRun],
    input: &Reader,
    llc: Option<&Llc>,
) -> Result<Vec<Checks>> {
    if runs.is_empty() {
        return Ok(Vec::new());
    }
    let refusals = refusals_of_ours(runs, input, llc)?;
    let [theirs, ours] = [Side::Llc, Side::Rust]
        .map(|side| input.module_of(runs.iter().filter_map(|it| Some(&*it.texts.of(side)?.raw))));
    let theirs = input.of_output(Source { name: "llc's output", mir: &theirs });
    let ours = input.of_output(Source { name: "the Rust output", mir: &ours });
    let check = |(run, refusal): (&FunctionRun, Option<CheckResult>)| {
        let mut checks =
            panics::catch(|| both_sides(run, &theirs, &ours)).unwrap_or_else(Checks::panicked);
        if let Some(refusal) = refusal {
            checks.rust = checks.rust.map(|ours| refusal.before(ours));
        }
        checks.with_failure(run.answer.failure.as_ref())
    };
    Ok(runs.par_iter().zip(refusals).map(check).collect())
}

fn both_sides(run: &FunctionRun, theirs: &Reader, ours: &Reader) -> Checks {
    let (mut llc, theirs) = one_side(run, Side::Llc, theirs).unwrap_or_default();
    let (mut rust, ours) = one_side(run, Side::Rust, ours).unzip();
    // A change that no trial exercised is no doubt about the difference between two outputs, if
    // both made it. So the outputs are compared with each other, where only that difference counts.
    if let (Some(theirs), Some(Some(ours)), Some(rust)) = (&theirs, &ours, &mut rust)
        && (llc.reason.is_some() || rust.reason.is_some())
        && [&llc, &*rust].iter().all(|it| it.fault.is_none() && !it.is_suspect)
        && check::is_equivalent(ours, theirs)
    {
        (llc.reason, rust.reason) = (None, None);
    }
    let model = run.texts.rust.as_ref().or(run.texts.input.as_ref());
    if let Some((model, printed)) = model.zip(run.texts.llc.as_ref()) {
        llc = check::with_fields(llc, &run.pass, model, printed);
    }
    let unknown = theirs.iter().flat_map(Function::unknown_names).map(str::to_owned).collect();
    Checks { llc, rust, sides_agree: false, unknown }
}

/// None if the side printed nothing. Its output comes along, if that had to be read.
fn one_side(
    run: &FunctionRun,
    side: Side,
    reader: &Reader,
) -> Option<(CheckResult, Option<Function>)> {
    let input = run.texts.of(side).and(run.input.as_ref())?;
    if run.texts.is_unchanged(side) {
        return Some((CheckResult::unchanged(), None));
    }
    if !run.pass.has_rust_side() && run.texts.of(side).is_some_and(says_not_ssa) {
        return Some((CheckResult::doubtful(Reason::LeavesSsa), None));
    }
    Some(match reader.function(run.name) {
        Ok(output) => (check::output(input, &output, side, run.effort), Some(output)),
        Err(error) => {
            // A release after ours may have new syntax as well as new names.
            let is_new = error.kind != ErrorKind::Syntax || reader.release.is_ahead_of_tables();
            let verdict =
                if side == Side::Llc && is_new { Verdict::Unsupported } else { Verdict::Invalid };
            (CheckResult::unreadable(verdict, error, Reason::NotReadBack), None)
        }
    })
}

/// For each run, what llc has against the Rust output.
fn refusals_of_ours(
    runs: &[FunctionRun],
    input: &Reader,
    llc: Option<&Llc>,
) -> Result<Vec<Option<CheckResult>>> {
    // Another release's refusal would say nothing about us.
    let Some(llc) = llc.filter(|llc| llc.release().has_own_tables()) else {
        return Ok(vec![None; runs.len()]);
    };
    let texts = runs.iter().map(|run| match &run.outputs {
        Outputs::Mismatch { for_llc, .. } => for_llc.as_deref(),
        _ => None,
    });
    let texts = runs.iter().map(|run| run.name).zip(texts);
    let module = input.module_for_llc(texts.clone().filter_map(|(name, it)| Some((name, it?))));
    let module = Documents::split(&module);
    let names = module.functions.iter().map(|function| &*function.name);
    // In reverse, so that the first function of a name is the one that stays.
    let mut answers: HashMap<_, _> = names.zip(llc.verify(&module, input.target)?).rev().collect();
    let refusal = |(name, text): (&str, Option<&str>)| {
        // If llc dies or hangs here, it has said nothing about our text.
        let failure = text.and_then(|_| answers.remove(name)?.failure);
        let failure = failure.filter(|it| it.kind == FailureKind::Refused)?;
        let reason = match failure.verifier_errors.first() {
            Some(error) => Reason::Quoted(error.message.clone()),
            None => Reason::NotReadBackByLlc(failure.reason.clone()),
        };
        Some(CheckResult { reason: Some(reason), ..CheckResult::failed(&failure, Side::Rust) })
    };
    Ok(texts.map(refusal).collect())
}
