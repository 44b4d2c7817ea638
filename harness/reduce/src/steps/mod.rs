//! The ways in which a function can shrink.
//!
//! A step lists its sites in the order of the text, and changes any run of them at once.

mod annotations;
mod branches;
mod bypass;
mod cut;
mod detach;
mod flow;
mod merge;
mod simplify;
mod text;
mod tidy;

use std::ops::Range;
use std::sync::Arc;

use difftest_mir::Function;

use crate::Candidate;

/// In the order in which they are tried: first what makes the others cheaper.
pub(crate) const REDUCTIONS: &[Reduction] = &[
    detach::DROP_IR,
    detach::STUB_IR,
    text::LINES,
    Reduction::of::<cut::Cut>(),
    Reduction::of::<branches::Straighten<{ branches::NEAREST }>>(),
    Reduction::of::<branches::Straighten<{ branches::FARTHEST }>>(),
    Reduction::of::<merge::Merge>(),
    Reduction::of::<bypass::Bypass<0>>(),
    Reduction::of::<bypass::Bypass<1>>(),
    Reduction::of::<tidy::FallThrough>(),
    Reduction::of::<tidy::GatherSinks>(),
    Reduction::of::<simplify::Simplify>(),
    text::FIELDS,
    Reduction::of::<tidy::ShareInputs>(),
    Reduction::of::<tidy::RenumberInputs>(),
];

pub(crate) struct Reduction {
    /// How many sites the candidate has.
    pub count: fn(&Candidate) -> usize,
    /// None if that run of sites cannot be changed.
    pub apply: fn(&Candidate, Range<usize>) -> Option<Candidate>,
}

/// A step that works on the function's model.
trait Edit {
    type Site;

    fn sites(function: &Function) -> Vec<Self::Site>;

    /// None if the result would not be valid.
    fn apply(function: &mut Function, sites: &[Self::Site]) -> Option<()>;
}

impl Reduction {
    const fn of<E: Edit>() -> Self {
        Self {
            count: |candidate| candidate.function.as_ref().map_or(0, |it| E::sites(it).len()),
            apply: |candidate, run| {
                let mut function = candidate.function.clone()?;
                let sites = E::sites(&function);
                E::apply(&mut function, &sites[run])?;
                Candidate::of(&function, Arc::clone(&candidate.setting))
            },
        }
    }
}
