//! The lanes that run. Four stand for the whole wave; the others are never active.

use super::bits::mix;
use std::array;

pub(crate) const LANES: usize = 4;

/// One operand's value in each lane. A scalar has the same in all.
pub(crate) type Lanes = [u64; LANES];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LaneSet(u8);

impl LaneSet {
    pub(crate) const ALL: Self = Self((1 << LANES) - 1);

    pub(crate) fn only(lane: usize) -> Self {
        Self(1 << lane)
    }

    pub(crate) fn from_fn(is_member: impl Fn(usize) -> bool) -> Self {
        Self((0..LANES).fold(0, |set, lane| set | u8::from(is_member(lane)) << lane))
    }

    pub(crate) fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        (0..LANES).filter(move |&lane| self.contains(lane))
    }

    /// With no lane active, the hardware reads lane 0.
    pub(crate) fn first(self) -> usize {
        self.iter().next().unwrap_or(0)
    }

    /// The values with zero in every other lane.
    pub(crate) fn keep(self, values: &Lanes) -> Lanes {
        array::from_fn(|lane| if self.contains(lane) { values[lane] } else { 0 })
    }

    /// Adds the values of these lanes to a running hash.
    pub(crate) fn digest(self, state: u64, values: &Lanes) -> u64 {
        const WEIGHTS: Lanes = [
            0xa076_1d64_78bd_642f,
            0xe703_7ed1_a0b4_28db,
            0x8ebc_6af0_9c88_c6e3,
            0x5899_65cc_7537_4cc3,
        ];
        let weighted = |(value, weight): (u64, u64)| (value ^ value >> 29).wrapping_mul(weight);
        let terms = self.keep(values).into_iter().zip(WEIGHTS).map(weighted);
        mix(state, terms.fold(self.0.into(), u64::wrapping_add))
    }
}

/// Where in the wave each of the four lanes sits, in rising order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LaneMapping([u8; LANES]);

impl LaneMapping {
    pub(crate) const FIRST: Self = Self([0, 1, 2, 3]);

    /// One lane in each quarter of the wave, so that every bit of a mask gets its turn.
    pub(crate) fn spread(wave_size: u8, seed: u64) -> Self {
        let quarter = wave_size / LANES as u8;
        Self(array::from_fn(|lane| lane as u8 * quarter + (seed >> (8 * lane)) as u8 % quarter))
    }

    /// For a run with no other lane active, where the order of the lanes does not matter.
    pub(crate) fn first_for(lane: usize) -> Self {
        let mut mapping = Self::FIRST;
        mapping.0.swap(0, lane);
        mapping
    }

    pub(crate) fn of(self, lane: usize) -> u32 {
        self.0[lane].into()
    }

    /// The lane that answers for this place in the wave: its own, or else any.
    pub(crate) fn lane_at(self, lane_id: u64) -> usize {
        let own = self.0.iter().position(|&own| u64::from(own) == lane_id);
        own.unwrap_or(lane_id as usize % LANES)
    }

    pub(crate) fn lanes_in(self, mask: u64) -> LaneSet {
        LaneSet::from_fn(|lane| mask >> self.0[lane] & 1 != 0)
    }

    pub(crate) fn mask_of(self, lanes: LaneSet) -> u64 {
        (0..LANES).fold(0, |mask, lane| mask | u64::from(lanes.contains(lane)) << self.0[lane])
    }
}
