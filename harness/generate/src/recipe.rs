//! The mix of ingredients in one function.
//!
//! With everything in every function, no pair of ingredients would meet often. So each function
//! leaves out some, and has a few in excess (swarm testing).

use crate::family::Family;
use crate::random::Random;

/// How far llc's pipeline has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Before `si-fix-sgpr-copies`: a VGPR may be copied to an SGPR.
    Selected,
    /// Before `si-i1-copies`: a condition that leaves its block is a `vreg_1`.
    WithConditions,
    #[default]
    Lowered,
}

/// Where a value can come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Earlier,
    Argument,
    Constant,
    Frame,
    Global,
    Undefined,
    Copy,
    Part,
    Tuple,
    Splat,
    Insert,
    Phi,
    Physical,
    Operation,
    Shuffle,
    WholeWave,
}

/// What a function does that can be observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Computes a value, which is observed at the end.
    Compute,
    Store,
    StackAccess,
    /// Observes a value of any class, wherever it comes from.
    Observe,
    /// Passes a value on in a physical register.
    HandOver,
    Call,
    WriteM0,
    SetRegister,
    Debug,
    Neighbours,
    Image,
    Condition,
    ScalarChain,
}

const ORIGINS: [(Origin, u32); 16] = [
    (Origin::Earlier, 8),
    (Origin::Argument, 4),
    (Origin::Constant, 8),
    (Origin::Frame, 2),
    (Origin::Global, 1),
    (Origin::Undefined, 1),
    (Origin::Copy, 8),
    (Origin::Part, 4),
    (Origin::Tuple, 5),
    (Origin::Splat, 3),
    (Origin::Insert, 1),
    (Origin::Phi, 6),
    (Origin::Physical, 1),
    (Origin::Operation, 10),
    (Origin::Shuffle, 3),
    (Origin::WholeWave, 1),
];

const EFFECTS: [(Effect, u32); 13] = [
    (Effect::Compute, 24),
    (Effect::Store, 3),
    (Effect::StackAccess, 2),
    (Effect::Observe, 5),
    (Effect::HandOver, 3),
    (Effect::Call, 1),
    (Effect::WriteM0, 1),
    (Effect::SetRegister, 1),
    (Effect::Debug, 1),
    (Effect::Neighbours, 3),
    (Effect::Image, 1),
    (Effect::Condition, 8),
    (Effect::ScalarChain, 16),
];

pub(crate) struct Recipe {
    pub(crate) origins: [(Origin, u32); ORIGINS.len()],
    pub(crate) effects: [(Effect, u32); EFFECTS.len()],
    pub(crate) families: [(Family, u32); Family::ALL.len()],
    /// Roughly the most instructions.
    pub(crate) size: usize,
    /// How far an operand's chain of definitions goes back.
    pub(crate) depth: u32,
    /// The rest are chances, in percent.
    pub(crate) modifiers: u32,
    pub(crate) immediates: u32,
    pub(crate) scalars: u32,
    pub(crate) agprs: u32,
    pub(crate) kills: u32,
    /// That a value is made further up than where it is needed.
    pub(crate) hoisting: u32,
    pub(crate) bit_casts: u32,
    pub(crate) narrow_classes: u32,
}

impl Recipe {
    pub(crate) fn new(random: &mut Random, stage: Stage) -> Self {
        Self {
            origins: ORIGINS.map(|(origin, weight)| match origin {
                // These hide a value from most passes, so most functions have none.
                Origin::Shuffle | Origin::WholeWave => {
                    (origin, weight * random.one_of([0, 0, 0, 0, 1, 6]))
                }
                _ => (origin, weight * random.one_of([0, 1, 1, 1, 4])),
            }),
            effects: EFFECTS.map(|(effect, weight)| match effect {
                Effect::ScalarChain if stage > Stage::Selected => (effect, 0),
                Effect::Condition if stage > Stage::WithConditions => (effect, 0),
                _ => (effect, weight * random.one_of([0, 1, 1, 5])),
            }),
            families: Family::ALL.map(|family| match family {
                Family::Store => (family, 0),
                Family::Any => (family, 2),
                _ => (family, random.one_of([0, 0, 0, 1, 2, 12])),
            }),
            size: random.one_of([8, 12, 16, 24, 40]),
            depth: random.one_of([2, 3, 3, 4, 5]),
            modifiers: random.one_of([0, 5, 10, 35]),
            immediates: random.one_of([0, 10, 30]),
            scalars: random.one_of([10, 30, 60]),
            agprs: random.one_of([0, 30, 70]),
            kills: random.one_of([0, 50, 100, 100]),
            hoisting: random.one_of([10, 30, 60]),
            bit_casts: random.one_of([5, 20, 60]),
            narrow_classes: random.one_of([0, 0, 20, 80]),
        }
    }
}
