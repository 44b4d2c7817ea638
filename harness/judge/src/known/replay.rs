//! Tracing llc's output to listed faults, by having the Rust pass commit them too.
//!
//! If it then prints llc's very text, those faults are all that is wrong. No pattern can say that.

use difftest_fold::Step;
use difftest_mir::{Style, print_function};
use difftest_results::Text;

use crate::normalize::Normalizer;
use crate::outputs::{FunctionRun, Outputs, departures};
use crate::panics;

/// What the Rust pass can tell about a function on which llc did something else.
#[derive(Debug, Default)]
pub(crate) struct Replayed {
    /// The faults whose conditions held.
    pub departures: Vec<Step>,
    pub tracing: Tracing,
    /// What the replay printed, if it came to an end.
    pub text: Option<Text>,
}

/// What a replay of the listed faults showed.
#[derive(Debug, Default)]
pub(crate) enum Tracing {
    /// It printed what llc did, and took these faults to do so.
    Traced(Vec<Step>),
    /// The release that the Rust pass follows would have printed something else.
    #[default]
    Refuted,
    /// It met a fault that it cannot imitate.
    Open,
}

impl Replayed {
    /// `listed` are the departures of the llc's listed faults.
    pub(crate) fn of(run: &FunctionRun, listed: &[Step], normalizer: &Normalizer) -> Self {
        let (Outputs::Mismatch { departures: met, .. }, Some(input)) = (&run.outputs, &run.input)
        else {
            return Replayed::default();
        };
        let mut met = met.clone();
        if !met.iter().any(|step| listed.contains(step)) {
            return Replayed { departures: met, ..Replayed::default() };
        }
        let replay = |faults: &[Step]| {
            let (output, replay) = run.pass.run(input, faults)?;
            Some((replay, normalizer.text(print_function(&output, Style::Full))))
        };
        let is_theirs =
            |ours: &Text| run.texts.llc.as_ref().is_some_and(|it| it.normalized == ours.normalized);
        // After a fault the function may be invalid, which the pass is not written for.
        let traced = panics::catch(|| {
            let (whole, text) = replay(listed)?;
            // One fault can lead to another that the normal run never meets.
            met.extend(departures(&whole.trace));
            if !is_theirs(&text) {
                return Some((
                    if whole.is_faithful { Tracing::Refuted } else { Tracing::Open },
                    text,
                ));
            }
            let mut needed: Vec<Step> = departures(&whole.trace).collect();
            needed.retain(|step| listed.contains(step));
            for step in needed.clone() {
                let others: Vec<Step> = needed.iter().copied().filter(|&it| it != step).collect();
                if !others.is_empty() && is_theirs(&replay(&others)?.1) {
                    needed = others;
                }
            }
            Some((Tracing::Traced(needed), text))
        });
        let (tracing, text) = traced.ok().flatten().unzip();
        Replayed { departures: met, tracing: tracing.unwrap_or(Tracing::Open), text }
    }
}
