//! Words the outcome when no counterexample was found.

use super::account::{Account, Doubt, Kind};
use super::coverage::Coverage;
use crate::interp::program::Program;
use crate::interp::witness::quote;
use crate::interp::{Checked, Comparison, Outcome};
use difftest_mir::Function;

pub(super) fn conclude(
    functions: [&Function; 2],
    programs: &[Program; 2],
    suspicion: Option<String>,
    account: &Account,
    coverage: &Coverage,
) -> Comparison {
    let name = |side: usize, step: usize| {
        let whose = ["the input's", "the output's"][side];
        format!("{whose} {}", quote(functions[side], &programs[side].steps[step]))
    };
    let unseen =
        [1, 0].into_iter().find_map(|side| Some(name(side, *coverage.unseen[side].first()?)));
    let outcome = match (suspicion, account.doubts.first(), unseen) {
        (Some(reason), _, _) => Outcome::Suspect(reason),
        (_, Some(doubt), _) => doubted(doubt, &name(doubt.side, doubt.step)),
        (_, _, Some(step)) => Outcome::Unconfirmed(format!("no trial ran {step}, which differs")),
        _ => Outcome::Equivalent,
    };

    let doubted_steps =
        account.doubts.iter().filter(|doubt| doubt.side == 1).map(|doubt| &doubt.step);
    let steps = coverage.unseen[1].iter().chain(doubted_steps);
    let mut unobserved: Vec<_> =
        steps.filter_map(|&step| Some(programs[1].steps[step].origin?.0)).collect();
    unobserved.sort_unstable();
    unobserved.dedup();

    let checked = match coverage.unseen.iter().all(Vec::is_empty) {
        true if account.doubts.is_empty() => Checked::Full,
        false if !coverage.saw_a_change => Checked::None,
        _ => Checked::Partial,
    };
    Comparison { outcome, checked, unobserved }
}

fn doubted(doubt: &Doubt, step: &str) -> Outcome {
    match doubt.kind {
        Kind::Operand => Outcome::Suspect(format!(
            "{step} reads a value that the input's does not, but no trial showed an effect of that"
        )),
        Kind::Value => Outcome::Suspect(format!(
            "{step} makes a value that the input does not, but no trial showed an effect of that"
        )),
        Kind::Uninterpreted => Outcome::Unconfirmed(format!(
            "{step} has no counterpart, and the interpreter does not know what it computes"
        )),
        Kind::Threshold => Outcome::Unconfirmed(format!(
            "{step} has no counterpart, and trials can miss the few values on which it matters"
        )),
        Kind::Rewired => Outcome::Unconfirmed(format!(
            "the output gives {step} another operand or modifier, and no trial told the two apart"
        )),
        Kind::IdleModifier => Outcome::Unconfirmed(format!(
            "the clamp or omod of {step} has no counterpart, and changed no value in any trial"
        )),
    }
}
