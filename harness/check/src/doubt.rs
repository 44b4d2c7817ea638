//! Why two functions cannot be called equivalent, and the words for it.

use std::fmt;

/// An instruction for use in a sentence, and whose it is.
#[derive(Clone, Debug)]
pub(crate) struct Quote {
    /// 0 for the input and 1 for the output.
    pub side: usize,
    pub text: String,
    pub block: u32,
}

#[derive(Clone, Debug)]
pub(crate) enum Doubt {
    /// The side, and the register that is defined twice.
    NotSsa(usize, difftest_mir::VReg),
    BlockAttributes(usize),
    /// The instruction, and what became of it.
    UnknownChanged(String, &'static str),
    DependsOnUnknown(Quote),
    /// A difference depends on an instruction whose semantics are not modelled.
    Guessed(Quote),
    /// A fast-math flag on it may allow the rewrite.
    Relaxed(Quote),
    /// It shows only in a state that may not be able to happen.
    Speculative(Option<Quote>),
    /// The output's instruction has a flag that the input gives no ground for.
    Unearned(Quote, String),
    /// What it has besides its operands, and whose counterpart is missing.
    Annotation(Quote, &'static str),
    OutOfBudget,
    NotRun(Quote),
    /// It reads values that its counterpart does not.
    Operand(Quote),
    /// It makes a value that the input does not, and which is unused or meets others in a PHI.
    Value(Quote),
    Uninterpreted(Quote),
    Threshold(Quote),
    /// Its counterpart reads another value, which was the same in every trial.
    Rewired(Quote),
    IdleModifier(Quote),
    /// With no instruction, the side effects differ there.
    Steered(Option<Quote>),
    Undefined(Option<Quote>),
    IdleLane(Quote),
    Moved(Quote),
    SpareHalf(Quote),
    Rearranged(Quote),
    SideEffects {
        lost: Option<Quote>,
        added: Option<Quote>,
    },
    OtherBranch,
    Endless,
    SharedStackSlot,
    InputRegister,
}

const SIDES: [&str; 2] = ["input", "output"];

impl Quote {
    fn owned(&self) -> String {
        format!("the {}'s {self}", SIDES[self.side])
    }
}

impl fmt::Display for Quote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}` in bb.{}", self.text, self.block)
    }
}

impl fmt::Display for Doubt {
    #[rustfmt::skip]
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const NO_EFFECT: &str = "but no trial showed an effect of that";
        const STEERED: &str = "on a steered path, but no input was found that leads there";
        const UNDEFINED: &str = "where the input's depends on an undefined one";
        const SPECULATIVE: &str = "if a load has moved across a write to its address, reads private memory, or counts on the alignment of a global";
        match self {
            Self::NotSsa(side, reg) => write!(f, "the {} is not in SSA form: {reg:?} is defined more than once", SIDES[*side]),
            Self::UnknownChanged(text, what) => write!(f, "`{text}` {what}, and no tables describe it"),
            Self::DependsOnUnknown(it) => write!(f, "a difference depends on {it}, which no tables describe"),
            Self::BlockAttributes(block) => write!(f, "bb.{block} has other attributes in the output"),
            Self::Guessed(it) => write!(f, "a difference depends on {}, and the interpreter does not know what it computes", it.owned()),
            Self::Relaxed(it) => write!(f, "a float is computed in another way, which the flags of {} may allow", it.owned()),
            Self::Speculative(Some(it)) => write!(f, "{it} gets another value {SPECULATIVE}"),
            Self::Speculative(None) => write!(f, "the side effects differ {SPECULATIVE}"),
            Self::Unearned(it, flag) => write!(f, "{} has `{flag}`, and the input gives no ground for that", it.owned()),
            Self::Annotation(it, what) => write!(f, "nothing in the {} matches the {what} of {}", SIDES[1 - it.side], it.owned()),
            Self::OutOfBudget => f.write_str("the trials ran out of their budget of steps"),
            Self::NotRun(it) => write!(f, "no trial ran {}, which differs", it.owned()),
            Self::Operand(it) => write!(f, "{} reads a value that the input's does not, {NO_EFFECT}", it.owned()),
            Self::Value(it) => write!(f, "{} makes a value that the input does not, {NO_EFFECT}", it.owned()),
            Self::Uninterpreted(it) => write!(f, "{} has no counterpart, and the interpreter does not know what it computes", it.owned()),
            Self::Threshold(it) => write!(f, "{} has no counterpart, and trials can miss the few values on which it matters", it.owned()),
            Self::Rewired(it) => write!(f, "the output gives {} another operand or modifier, and no trial told the two apart", it.owned()),
            Self::IdleModifier(it) => write!(f, "the clamp or omod of {} has no counterpart, and changed no value in any trial", it.owned()),
            Self::Steered(Some(it)) => write!(f, "{it} gets another value {STEERED}"),
            Self::Steered(None) => write!(f, "the side effects differ {STEERED}"),
            Self::Undefined(Some(it)) => write!(f, "{it} reads another value, {UNDEFINED}"),
            Self::Undefined(None) => write!(f, "a value differs, {UNDEFINED}"),
            Self::IdleLane(it) => write!(f, "a value differs if {} reads a lane that is off, and so an undefined one", it.owned()),
            Self::Moved(it) => write!(f, "{it} has moved across a side effect that it may depend on"),
            Self::SpareHalf(it) => write!(f, "{it} gets a 16-bit result whose high half is no longer zero, which may not matter"),
            Self::Rearranged(it) => write!(f, "several operands of {it} have changed, and the interpreter does not know whether they make up for each other"),
            Self::SideEffects { lost: Some(lost), added: Some(added) } => write!(f, "the output has {added} where the input has {lost}, and the interpreter cannot compare them"),
            Self::SideEffects { lost: Some(lost), .. } => write!(f, "the output lacks {}", lost.owned()),
            Self::SideEffects { added: Some(added), .. } => write!(f, "the input lacks {}", added.owned()),
            Self::SideEffects { .. } => f.write_str("the side effects come in another order"),
            Self::OtherBranch => f.write_str("the output takes another branch, for no condition that it reads"),
            Self::Endless => f.write_str("the output was still running long after the input had ended"),
            Self::SharedStackSlot => f.write_str("two stack objects share a slot that is too small, or both may be live at once"),
            Self::InputRegister => f.write_str("an input register differs"),
        }
    }
}
