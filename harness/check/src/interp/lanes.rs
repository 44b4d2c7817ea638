//! The lanes that run. In most trials four stand for the wave, and the others are never active.

use super::bits::{low_bits, mix};
use std::array;

pub(crate) const SAMPLED_LANES: usize = 4;
pub(crate) const WAVE_LANES: usize = 64;

/// Values in each lane, one after another. A scalar has the same in all lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rows<'a> {
    pub values: &'a [u64],
    pub lanes: usize,
}

impl<'a> Rows<'a> {
    pub(crate) fn of<const N: usize>(rows: &'a [[u64; N]]) -> Self {
        Self { values: rows.as_flattened(), lanes: N }
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = &'a [u64]> {
        self.values.chunks_exact(self.lanes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LaneSet(pub u64);

impl LaneSet {
    pub(crate) fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    pub(crate) fn filter(self, is_member: impl Fn(usize) -> bool) -> Self {
        Self(self.iter().fold(0, |set, lane| set | u64::from(is_member(lane)) << lane))
    }

    pub(crate) fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lane = (rest != 0).then_some(rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            lane
        })
    }

    /// With no lane active, the hardware reads lane 0.
    pub(crate) fn first(self) -> usize {
        self.iter().next().unwrap_or(0)
    }

    /// Adds the values of these lanes to a running hash.
    pub(crate) fn digest(self, state: u64, values: &[u64]) -> u64 {
        self.digest_bits(state, values, !0)
    }

    pub(crate) fn digest_bits(self, state: u64, values: &[u64], mask: u64) -> u64 {
        const WEIGHTS: [u64; WAVE_LANES] = {
            let (mut weights, mut lane) = ([0; WAVE_LANES], 0);
            while lane < WAVE_LANES {
                weights[lane] = mix(1, lane as u64) | 1;
                lane += 1;
            }
            weights
        };
        let term = |lane: usize| {
            let value = values[lane] & mask;
            (value ^ value >> 29).wrapping_mul(WEIGHTS[lane])
        };
        mix(state, self.iter().map(term).fold(self.0, u64::wrapping_add))
    }
}

/// Where in the wave each lane that runs sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneMapping {
    /// In rising order.
    Sampled([u8; SAMPLED_LANES]),
    /// Every lane of a wave of this size.
    Whole(u8),
}

impl LaneMapping {
    pub(crate) const FIRST: Self = Self::Sampled([0, 1, 2, 3]);

    /// One lane in each quarter of the wave, so that every bit of a mask gets its turn.
    pub(crate) fn spread(wave_size: u8, seed: u64) -> Self {
        let quarter = wave_size / SAMPLED_LANES as u8;
        let place = |lane: usize| lane as u8 * quarter + (seed >> (8 * lane)) as u8 % quarter;
        Self::Sampled(array::from_fn(place))
    }

    /// For a run with no other lane active, where the order of the lanes does not matter.
    pub(crate) fn first_for(lane: usize) -> Self {
        let mut places = [0, 1, 2, 3];
        places.swap(0, lane);
        Self::Sampled(places)
    }

    pub(crate) fn all(self) -> LaneSet {
        match self {
            Self::Sampled(_) => LaneSet(low_bits(SAMPLED_LANES as u8)),
            Self::Whole(size) => LaneSet(low_bits(size)),
        }
    }

    pub(crate) fn of(self, lane: usize) -> u32 {
        match self {
            Self::Sampled(places) => places[lane].into(),
            Self::Whole(_) => lane as u32,
        }
    }

    /// The lane that sits at this place in the wave.
    pub(crate) fn find(self, place: u64) -> Option<usize> {
        match self {
            Self::Sampled(places) => places.iter().position(|&it| u64::from(it) == place),
            Self::Whole(size) => (place < size.into()).then_some(place as usize),
        }
    }

    /// The lane that answers for this place: its own, or else any.
    pub(crate) fn lane_at(self, place: u64) -> usize {
        self.find(place).unwrap_or(place as usize % SAMPLED_LANES)
    }

    pub(crate) fn lanes_in(self, mask: u64) -> LaneSet {
        self.all().filter(|lane| mask >> self.of(lane) & 1 != 0)
    }

    pub(crate) fn mask_of(self, lanes: LaneSet) -> u64 {
        lanes.iter().fold(0, |mask, lane| mask | 1 << self.of(lane))
    }
}
