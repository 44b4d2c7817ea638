//! The outcome when no counterexample was found.

use super::account::{Account, Kind};
use super::coverage::Coverage;
use crate::doubt::{Doubt, Quote};
use crate::interp::counterexample::quote;
use crate::interp::program::Program;
use crate::interp::{Checked, Comparison, Equivalence};
use difftest_mir::Function;

pub(super) fn conclude(
    functions: [&Function; 2],
    programs: &[Program; 2],
    suspicion: Option<Doubt>,
    account: &Account,
    coverage: &Coverage,
) -> Comparison {
    let name = |side: usize, step: usize| quote(functions, side, &programs[side].steps[step]);
    let unseen =
        [1, 0].into_iter().find_map(|side| Some(name(side, *coverage.unseen[side].first()?)));
    let outcome = match (suspicion, account.doubts.first(), unseen) {
        (Some(doubt), _, _) => Equivalence::Suspect(doubt.to_string()),
        (_, Some(doubt), _) => doubted(doubt.kind, name(doubt.side, doubt.step)),
        (_, _, Some(step)) => Equivalence::Unconfirmed(Doubt::NotRun(step).to_string()),
        _ => Equivalence::Equivalent,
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
    Comparison { unobserved, ..Comparison::of(outcome, checked) }
}

fn doubted(kind: Kind, step: Quote) -> Equivalence {
    let unconfirmed = |doubt: Doubt| Equivalence::Unconfirmed(doubt.to_string());
    match kind {
        Kind::Operand => Equivalence::Suspect(Doubt::Operand(step).to_string()),
        Kind::Value => Equivalence::Suspect(Doubt::Value(step).to_string()),
        Kind::Uninterpreted => unconfirmed(Doubt::Uninterpreted(step)),
        Kind::Threshold => unconfirmed(Doubt::Threshold(step)),
        Kind::Rewired => unconfirmed(Doubt::Rewired(step)),
        Kind::IdleModifier => unconfirmed(Doubt::IdleModifier(step)),
    }
}
