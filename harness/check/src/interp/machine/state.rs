//! The seeded state that one trial starts from, and the values that it gives to the unknown.
//!
//! Every unknown (an input register, an uninterpreted result) has a key that is the same in both
//! functions. Its value is a function of the key, so the order of asking does not matter.

use crate::interp::bits::mix;
use crate::interp::lanes::{LaneMapping, LaneSet};
use crate::interp::program::Address;
use rustc_hash::FxHashMap;

/// The kind of values in a trial. No one kind shows every fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Random,
    /// Floats near one in every format, so that no term of a sum drowns the others.
    Moderate,
    /// Numbers that end loops soon and make comparisons equal.
    Small,
    /// Edge values, and the function's own constants with their neighbours.
    Edges,
    /// Each value is of any other style.
    Mixed,
    /// Mostly zeros, which make 64-bit values of the others and pass tests for null.
    Sparse,
    /// Gives each unknown another edge value for each number below [`SWEEP_LENGTH`], and so all.
    Sweep(u32),
}

/// What stands where a value is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Undefined {
    /// What a correct rewrite most likely leaves there, so that both functions agree throughout.
    Benign,
    /// Junk, which shows a rewrite that relies on the undefined.
    Junk,
    /// The nth of many choices. A bit that differs between them is not defined. The first four
    /// are all zeros and all ones, twice; the rest are random.
    Probe(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reroll {
    pub seed: u64,
    pub style: Style,
    /// It applies to one unknown in this many.
    pub one_in: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct State<'a> {
    pub seed: u64,
    pub style: Style,
    pub undefined: Undefined,
    /// Whether it also takes what only may be so: that a side effect changes all of memory, that a
    /// load is private, that a global is not aligned. Such a state raises doubts and convicts nobody.
    pub is_speculative: bool,
    pub mapping: LaneMapping,
    pub exec: LaneSet,
    /// Values worth trying, taken from the functions.
    pub hints: &'a [u32],
    /// Changes to some of the seeded values. Where several apply, the last one does.
    pub rerolls: Vec<Reroll>,
    /// Values that replace the seeded ones, by key.
    pub chosen: FxHashMap<u64, u32>,
}

/// Integers at the ends of their ranges and of the inline constants, then floats of each format:
/// units, halves, infinities, NaNs, denormals and the largest. An `f64` is here as its high word.
#[rustfmt::skip]
const EDGES: &[u32] = &[
    0, 0, 0, 0, 1, 1, 2, 3, 31, 32, 63, 64, 65, 0xff, 0x100, 0xffff, 0x1_0000, 0xff_ffff,
    !0, !0, !1, !15, !16, 0x7fff_ffff, 0x8000_0000, 0x8000_0000, 0x8000_0001, 0xffff_0000,
    0x3f80_0000, 0xbf80_0000, 0x3f00_0000, 0x4000_0000, 0x4080_0000, 0x3e22_f983,
    0x7f80_0000, 0xff80_0000, 0x7fc0_0000, 0x7f80_0001, 0x007f_ffff, 0x0080_0000, 0x7f7f_ffff,
    0x3ff0_0000, 0xbff0_0000, 0x3fe0_0000, 0x7ff0_0000, 0xfff0_0000, 0x7ff8_0000, 0x000f_ffff,
    0x3c00, 0xbc00, 0x3800, 0x8000, 0x7fff, 0x7c00, 0xfc00, 0x7e00, 0x03ff, 0x7bff,
    0x3c00_3c00, 0x8000_8000, 0x7c00_fc00, 0x7e00_0001, 0x7fff_7fff,
];

pub(crate) const SWEEP_LENGTH: u32 = EDGES.len() as u32;

impl Style {
    pub(crate) fn draw(self, hash: u64, hints: &[u32]) -> u32 {
        let (word, choice) = (hash as u32, (hash >> 32) as usize);
        match self {
            Self::Random => word,
            Self::Sweep(number) => EDGES[(word as usize + number as usize) % EDGES.len()],
            Self::Moderate => {
                let (high, low) =
                    (0x3e80 + (choice & 0xfff) % 0x1c0, 0x3000 + (word & 0x7fff) % 0x1400);
                word & 0x8000_8000 | (high as u32) << 16 | low
            }
            Self::Small => word % 5,
            Self::Edges if choice & 1 == 0 && !hints.is_empty() => {
                let nudge = [0, 0, 1, -1][choice >> 1 & 3];
                hints[word as usize % hints.len()].wrapping_add_signed(nudge)
            }
            Self::Edges => EDGES[word as usize % EDGES.len()],
            Self::Mixed if choice & 7 == 0 => word >> (choice >> 3 & 31),
            Self::Mixed => {
                use Style::{Edges, Moderate, Random, Small};
                [Random, Moderate, Small, Edges, Edges][choice % 5].draw(mix(hash, 1), hints)
            }
            Self::Sparse if choice & 1 == 0 => 0,
            Self::Sparse => Self::Mixed.draw(mix(hash, 2), hints),
        }
    }
}

impl State<'_> {
    pub(crate) fn draw(&self, key: u64) -> u32 {
        if !self.chosen.is_empty()
            && let Some(&value) = self.chosen.get(&key)
        {
            return value;
        }
        if let Some(reroll) =
            self.rerolls.iter().rfind(|it| mix(!it.seed, key).is_multiple_of(it.one_in))
        {
            return reroll.style.draw(mix(reroll.seed, key), self.hints);
        }
        let seed = if let Style::Sweep(_) = self.style { 0 } else { self.seed };
        self.style.draw(mix(seed, key), self.hints)
    }

    /// The value of an IMPLICIT_DEF, an `undef` operand or a clobbered register.
    pub(crate) fn undefined(&self, key: u64) -> u32 {
        match self.undefined {
            Undefined::Benign | Undefined::Junk => self.draw(key),
            Undefined::Probe(0 | 2) => 0,
            Undefined::Probe(1 | 3) => !0,
            Undefined::Probe(number) => mix(mix(self.seed, key), number.into()) as u32,
        }
    }

    pub(crate) fn either(&self, first: u32, second: u32) -> u32 {
        if matches!(self.undefined, Undefined::Probe(number) if number % 2 == 0) {
            second
        } else {
            first
        }
    }

    pub(crate) fn address(&self, address: Address) -> u32 {
        const STACK_ALIGNMENT: u32 = 16;
        let frame = (mix(self.seed, 1) as u32 % 0x8000).next_multiple_of(STACK_ALIGNMENT);
        let within_page = |key: u64| mix(!self.seed, key) as u32 % 0x1000;
        match address {
            Address::Stack { index, base, alignment, offset } => {
                let start = frame.wrapping_add(base).wrapping_add(within_page(index as u64));
                (start.wrapping_add(alignment - 1) & !(alignment - 1)).wrapping_add(offset)
            }
            Address::Argument(offset) => frame.wrapping_add(offset),
            Address::Global { key, aligned } if self.is_speculative => {
                aligned.wrapping_add(within_page(key))
            }
            Address::Global { aligned, .. } => aligned,
        }
    }

    /// What is in lanes and halves that nothing wrote.
    pub(crate) fn junk(&self) -> u32 {
        match self.undefined {
            Undefined::Benign | Undefined::Junk => self.seed as u32 | 0x1_0001,
            Undefined::Probe(_) => self.undefined(0),
        }
    }
}
