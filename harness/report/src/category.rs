//! What one result means for the run. Every view and the exit status go by this.

use difftest_results::{Outcome, Run, Status, Verdict};

/// Findings first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Category {
    Failing,
    /// A finding that the config lists for this llc.
    Known,
    /// A finding that the baseline has too.
    Unchanged,
    Fixed,
    Equivalent,
    Match,
}

impl Category {
    pub(crate) const GROUPED: [Self; 5] =
        [Self::Failing, Self::Fixed, Self::Known, Self::Unchanged, Self::Equivalent];

    pub(crate) fn of(outcome: &Outcome, run: &Run) -> Self {
        let status = outcome.change.as_ref().map(|change| change.status);
        match (outcome.is_finding(run), status) {
            _ if lost_fold(outcome) => Self::Failing,
            (true, _) if outcome.known.is_some() => Self::Known,
            (true, Some(Status::Unchanged)) => Self::Unchanged,
            (true, _) => Self::Failing,
            (false, Some(Status::Fixed)) => Self::Fixed,
            (false, _) if outcome.verdict == Verdict::Equivalent => Self::Equivalent,
            (false, _) => Self::Match,
        }
    }

    pub(crate) fn heading(self, run: &Run) -> &'static str {
        match self {
            Self::Failing if run.comparison.is_some() => "New findings",
            Self::Failing => "Findings",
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

/// The words shown beside a verdict, which the index can also filter by.
pub(crate) fn tags(outcome: &Outcome, run: &Run) -> Vec<&'static str> {
    let change = outcome.change.as_deref();
    let category = Category::of(outcome, run);
    let tags = [
        ("new", change.is_some_and(|it| it.status == Status::New)),
        ("fixed", category == Category::Fixed),
        ("unchanged", category == Category::Unchanged),
        ("known", outcome.known.is_some()),
        ("lost fold", lost_fold(outcome)),
        ("moved", change.is_some_and(|it| it.moved)),
        ("edited", change.is_some_and(|it| it.edited)),
        ("relowered", change.is_some_and(|it| it.relowered)),
        ("added", change.is_some_and(|it| it.added)),
        ("not proved", outcome.proved == Some(false) && !outcome.verdict.is_finding(false)),
        ("flaky", outcome.flaky),
    ];
    tags.into_iter().filter(|(_, applies)| *applies).map(|(tag, _)| tag).collect()
}
