//! The third stage: the verdict and the blame that follow from the checks.

use difftest_mir::Function;
use difftest_results::{Blame, Checked, Outcome, Verdict};

use crate::check_result::{CheckResult, Checks};
use crate::reader::Reader;

/// The result of the function `name` of `file`, still without its texts.
pub(crate) fn decide(
    mut checks: Checks,
    name: &str,
    input: Option<&Function>,
    file: &Reader,
) -> Outcome {
    let mut unknown = std::mem::take(&mut checks.unknown);
    unknown.extend(input.into_iter().flat_map(Function::unknown_names).map(str::to_owned));
    unknown.sort();
    unknown.dedup();
    let (verdict, blame, result) = verdict(checks);
    let proof = result.proof.filter(|_| verdict >= Verdict::Differs);
    let is_sure = verdict >= Verdict::Equivalent && result.reason.is_none();
    Outcome {
        blame,
        checked: result.checked,
        proved: (proof == Some(Ok(())) && is_sure).then_some(true),
        unproved: proof.and_then(Result::err),
        queries: result.queries,
        reason: result.reason.map(|reason| reason.to_string()),
        problems: result.problems,
        counterexample: result.counterexample,
        stack: result.stack,
        log: result.log,
        unknown,
        ..Outcome::new(file.source.name, &file.target.to_string(), name, verdict)
    }
}

/// With the result that is the evidence for it.
fn verdict(Checks { llc, rust, sides_agree, .. }: Checks) -> (Verdict, Option<Blame>, CheckResult) {
    let rust = rust.unwrap_or_else(CheckResult::unchanged);
    match (llc.fault, rust.fault) {
        (Some(Verdict::Rejected), _) => {
            (Verdict::Rejected, (!llc.is_unknown_to_llc).then_some(Blame::Input), llc)
        }
        (Some(Verdict::Unsupported), _) => (Verdict::Unsupported, None, llc),
        (Some(theirs), None) => (theirs, Some(Blame::Llc), llc),
        (None, Some(ours)) => (ours, Some(Blame::Rust), rust),
        (Some(theirs), Some(ours)) => {
            let (mut worse, mut other) = if ours < theirs { (rust, llc) } else { (llc, rust) };
            worse.problems.append(&mut other.problems);
            (ours.min(theirs), Some(Blame::Both), worse)
        }
        (None, None) => {
            let checked = match (llc.checked, rust.checked) {
                (one, other) if one == other || rust.is_unchanged => one,
                (_, other) if llc.is_unchanged => other,
                _ => Checked::Partial,
            };
            // Both sides can make a change that the checks object to.
            let is_match = sides_agree && !llc.is_suspect && !rust.is_suspect;
            let reason = llc.reason.or(rust.reason);
            let verdict = match (is_match, &reason) {
                (true, _) => Verdict::Match,
                (false, None) => Verdict::Equivalent,
                (false, Some(_)) => Verdict::Differs,
            };
            let proof = [llc.proof, rust.proof].into_iter().flatten().reduce(Result::and);
            let queries = if llc.queries.is_empty() { rust.queries } else { llc.queries };
            (
                verdict,
                None,
                CheckResult { checked, reason, proof, queries, ..CheckResult::default() },
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::panics;
    use crate::reason::Reason;

    fn decided(llc: CheckResult, rust: CheckResult, sides_agree: bool) -> (Verdict, Option<Blame>) {
        let decision = verdict(Checks { rust: Some(rust), sides_agree, ..Checks::of_llc(llc) });
        (decision.0, decision.1)
    }

    #[test]
    fn a_difference_is_equivalent_only_without_any_doubt() {
        let (sure, unsure) =
            (CheckResult::unchanged, || CheckResult::doubtful(Reason::Quoted("".into())));
        assert_eq!(decided(sure(), sure(), false).0, Verdict::Equivalent);
        assert_eq!(decided(unsure(), sure(), false).0, Verdict::Differs);
        assert_eq!(decided(sure(), unsure(), false).0, Verdict::Differs);
    }

    #[test]
    fn a_fault_that_both_sides_share_is_no_match() {
        let wrong = || CheckResult::faulty(Verdict::Miscompile, Reason::Quoted("".into()));
        assert_eq!(decided(wrong(), wrong(), true), (Verdict::Miscompile, Some(Blame::Both)));
    }

    #[test]
    fn a_suspicion_that_both_sides_share_is_no_match() {
        let doubt = |is_suspect| CheckResult {
            is_suspect,
            ..CheckResult::doubtful(Reason::Quoted("".into()))
        };
        assert_eq!(decided(doubt(true), doubt(true), true), (Verdict::Differs, None));
        assert_eq!(decided(doubt(false), doubt(false), true), (Verdict::Match, None));
    }

    #[test]
    fn a_panic_is_a_crash_blamed_on_rust() {
        let message = panics::catch(|| panic!("lost a use")).unwrap_err();
        let (verdict, blame, result) = verdict(Checks::panicked(message));
        assert_eq!((verdict, blame), (Verdict::Crash, Some(Blame::Rust)));
        assert!(result.reason.unwrap().to_string().ends_with("lost a use"));
    }
}
