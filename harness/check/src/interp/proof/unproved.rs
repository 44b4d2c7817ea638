//! Why a rewrite is not proved, and the words for it.

use super::Prover;
use crate::doubt::Doubt;
use crate::interp::counterexample::quote;

/// A lone number is a step of the output.
pub(super) enum Unproved {
    Budget,
    ControlFlow,
    Irreducible,
    /// With the segment of its header.
    Loop(u32),
    Value(usize),
    /// With the side that has it.
    SideEffect(usize, usize),
    Unreached(usize),
    Unused(usize),
    Undefined(usize),
    Hoisted(usize),
    Doubt(Doubt),
}

impl Unproved {
    /// Whether it may come of two nodes that are equal without being one.
    pub(super) fn may_yield_to_solver(&self) -> bool {
        use Unproved::*;
        matches!(self, Loop(_) | Value(_) | SideEffect(..) | Unused(_) | Undefined(_) | Doubt(_))
    }

    pub(super) fn describe(&self, prover: &Prover) -> String {
        let quoted = |side: usize, step: usize| {
            quote(prover.functions, side, &prover.programs[side].steps[step])
        };
        match *self {
            Self::Budget => "the proof used up its budget of steps".into(),
            Self::ControlFlow => "the two functions do not branch at the same points".into(),
            Self::Irreducible => "a loop has more than one entry".into(),
            Self::Loop(header) => {
                let first =
                    prover.segments[header as usize].steps[0].iter().flat_map(Clone::clone).next();
                let place =
                    first.map(|it| format!(" at bb.{}", prover.programs[0].steps[it].block));
                format!("no invariant was found for the loop{}", place.unwrap_or_default())
            }
            Self::Value(step) => {
                let hint = if prover.loops.is_empty() {
                    ""
                } else {
                    ", perhaps for want of a loop's invariant"
                };
                format!("{} was not shown to read what it does in the input{hint}", quoted(1, step))
            }
            Self::SideEffect(side, step) => {
                let [own, other] =
                    if side == 0 { ["input", "output"] } else { ["output", "input"] };
                format!(
                    "the {own}'s {} has no counterpart in the {other} that follows the same writes",
                    quoted(side, step)
                )
            }
            Self::Unreached(step) => format!("{} differs, and cannot be reached", quoted(1, step)),
            Self::Unused(step) => {
                format!("the unused result of {} is not one that the input has", quoted(1, step))
            }
            Self::Undefined(step) => {
                format!("{} is new, and computes with several undefined values", quoted(1, step))
            }
            Self::Hoisted(step) => {
                format!("{} has moved ahead of a branch, and may fault there", quoted(1, step))
            }
            Self::Doubt(ref doubt) => doubt.to_string(),
        }
    }
}
