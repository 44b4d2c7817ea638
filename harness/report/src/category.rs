//! What one result means for the run. Every view and the exit status go by this.

use difftest_results::{Outcome, Run, Status, Verdict};

/// Findings first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Category {
    Failing,
    /// A known fault that the baseline does not show in this function, or shows in another way.
    Worse,
    /// Any other finding that the config lists for this llc.
    Known,
    /// A finding that the baseline has too.
    Unchanged,
    Fixed,
    Equivalent,
    Match,
}

impl Category {
    pub(crate) const GROUPED: [Self; 6] =
        [Self::Failing, Self::Worse, Self::Fixed, Self::Known, Self::Unchanged, Self::Equivalent];

    pub(crate) fn of(outcome: &Outcome, run: &Run) -> Self {
        let status = outcome.change.as_ref().map(|change| change.status);
        let is_added = outcome.change.as_ref().is_some_and(|change| change.added);
        match (outcome.is_finding(run), status) {
            _ if lost_fold(outcome) => Self::Failing,
            (true, Some(Status::New)) if outcome.known.is_some() && !is_added => Self::Worse,
            (true, _) if outcome.known.is_some() => Self::Known,
            (true, Some(Status::Unchanged)) => Self::Unchanged,
            (true, _) => Self::Failing,
            (false, Some(Status::Fixed)) => Self::Fixed,
            (false, _) if outcome.verdict == Verdict::Equivalent => Self::Equivalent,
            (false, _) => Self::Match,
        }
    }

    pub(crate) fn is_known(self) -> bool {
        matches!(self, Self::Known | Self::Worse)
    }

    /// Its word in a tag and in an address.
    pub(crate) fn word(self, run: &Run) -> &'static str {
        match self {
            Self::Failing if run.comparison.is_some() => "new",
            Self::Failing => "unexpected",
            Self::Worse => "worse",
            Self::Known => "known",
            Self::Unchanged => "unchanged",
            Self::Fixed => "fixed",
            Self::Equivalent => "equivalent",
            Self::Match => "match",
        }
    }

    pub(crate) fn heading(self, run: &Run) -> &'static str {
        match self {
            Self::Failing if run.comparison.is_some() => "New findings",
            Self::Failing => "Findings",
            Self::Worse => "Known faults that got worse",
            Self::Fixed => "Fixed",
            Self::Known => "Known faults",
            Self::Unchanged => "Unchanged findings",
            Self::Equivalent => "Different text, same behaviour",
            Self::Match => "Matches",
        }
    }
}

pub(crate) fn lost_fold(outcome: &Outcome) -> bool {
    outcome.change.as_ref().is_some_and(|change| change.lost_fold)
}

/// Whether a lost fold is the worst of it. A worse verdict speaks for itself.
pub(crate) fn only_lost_fold(outcome: &Outcome) -> bool {
    lost_fold(outcome) && outcome.verdict >= Verdict::Differs
}

/// Whether a pass changed the function, so that there was something to prove or observe.
pub(crate) fn is_changed(outcome: &Outcome) -> bool {
    // A result from before there were proofs does not say.
    outcome.proved.is_some() || outcome.llc_hash.is_some() && outcome.llc_hash != outcome.input_hash
}

/// The words shown beside a verdict, which the index can also filter by.
pub(crate) fn tags(outcome: &Outcome, run: &Run) -> Vec<&'static str> {
    let change = outcome.change.as_deref();
    let category = Category::of(outcome, run);
    let tags = [
        (category.word(run), category < Category::Equivalent),
        ("known", category == Category::Worse),
        ("lost fold", lost_fold(outcome)),
        ("moved", change.is_some_and(|it| it.moved)),
        ("edited", change.is_some_and(|it| it.edited)),
        ("relowered", change.is_some_and(|it| it.relowered)),
        ("added", change.is_some_and(|it| it.added)),
        ("flaky", outcome.flaky),
    ];
    tags.into_iter().filter(|(_, applies)| *applies).map(|(tag, _)| tag).collect()
}
