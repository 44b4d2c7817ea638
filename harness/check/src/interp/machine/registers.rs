//! The slots of one run. A vector write leaves inactive lanes as they were.

use super::state::{State, Undefined};
use crate::interp::bits::{low_bits, mix, sign_extend};
use crate::interp::float::Format;
use crate::interp::lanes::{LANES, LaneMapping, LaneSet, Lanes};
use crate::interp::program::{Dest, Home, Rest, Slot, Source, View, slot};
use difftest_amdgpu::SourceModifiers;
use std::array;
use std::cell::Cell;

#[derive(Clone, Copy, Default)]
struct Word {
    lanes: [u32; LANES],
    /// The bits that no step has written yet, where the first write is to fill all lanes.
    fresh: u32,
}

pub(super) struct Registers {
    words: Vec<Word>,
    mapping: LaneMapping,
    wave_size: u8,
    exec: LaneSet,
    /// What fills the undefined rest of a narrow result, unless the result's own bits do.
    junk: Option<u32>,
    /// Under a random probe, the state from which each undefined word gets a value of its own.
    /// Were they alike, `a - b` would pass for defined.
    noise: Option<Cell<u64>>,
}

impl Registers {
    pub(super) fn new(wave_size: u8) -> Self {
        Self {
            words: Vec::new(),
            mapping: LaneMapping::FIRST,
            wave_size,
            exec: LaneSet::ALL,
            junk: None,
            noise: None,
        }
    }

    pub(super) fn reset(&mut self, homes: &[Home], state: &State) {
        let benign = state.undefined == Undefined::Benign;
        let unwritten = Word { lanes: [state.junk(); LANES], fresh: if benign { !0 } else { 0 } };
        self.words.clear();
        self.words.extend(homes.iter().map(|home| match home {
            Home::Constant(value) => Word { lanes: [*value; LANES], fresh: 0 },
            Home::Physical(_) => Word::default(),
            Home::Virtual => unwritten,
        }));
        self.words[slot::UNDEFINED as usize].lanes = [state.undefined(1); LANES];
        self.junk = (!benign).then(|| state.junk());
        self.noise = None;
        if let Undefined::Probe(4..) = state.undefined {
            self.noise = Some(Cell::new(state.junk().into()));
            for slot in (0..homes.len()).filter(|&slot| homes[slot] == Home::Virtual) {
                self.words[slot].lanes =
                    array::from_fn(|_| self.next_noise().unwrap_or_default() as u32);
            }
        }
        self.mapping = state.mapping;
        self.set_exec(state.exec);
    }

    fn next_noise(&self) -> Option<u64> {
        let noise = self.noise.as_ref()?;
        noise.set(mix(noise.get(), 1));
        Some(noise.get())
    }

    pub(super) fn exec(&self) -> LaneSet {
        self.exec
    }

    pub(super) fn set_exec(&mut self, lanes: LaneSet) {
        let mask = self.mapping.mask_of(lanes);
        self.words[slot::EXEC_LO as usize].lanes = [mask as u32; LANES];
        self.words[slot::EXEC_HI as usize].lanes = [(mask >> 32) as u32; LANES];
        self.exec = lanes;
    }

    fn pair(&self, slots: [Slot; 2]) -> Lanes {
        let [low, high] = slots.map(|slot| &self.words[slot as usize].lanes);
        array::from_fn(|lane| u64::from(high[lane]) << 32 | u64::from(low[lane]))
    }

    pub(super) fn read(&self, source: &Source) -> Lanes {
        let field = source.field;
        let slots =
            if field.undef && self.junk.is_some() { [slot::UNDEFINED; 2] } else { field.slots };
        let mut words = self.pair(slots);
        if let Some(noise) = self.next_noise() {
            let mask = |word: usize| {
                if slots[word] == slot::UNDEFINED { low_bits(32) << (32 * word) } else { 0 }
            };
            words = words.map(|bits| bits ^ noise & (mask(0) | mask(1)));
        }
        let raw = words.map(|bits| bits >> field.shift & low_bits(field.bits));
        let signed = |values: Lanes| {
            let cleared = u64::from(source.abs) << source.sign_bit;
            let flipped = u64::from(source.neg) << source.sign_bit;
            values.map(|value| value & !cleared ^ flipped)
        };
        match source.view {
            View::Bits | View::Setting | View::LaneBit => signed(raw),
            View::Float(format) => {
                signed(raw).map(|bits| if format.is_nan(bits) { format.nan() } else { bits })
            }
            View::Widened(format) => {
                signed(raw).map(|bits| Format::F32.encode(format.decode(bits)))
            }
            View::Halves(modifiers) => raw.map(|word| arrange(word, modifiers)),
            View::Extended(bits) => {
                raw.map(|value| sign_extend(value, field.bits) as u64 & low_bits(bits))
            }
        }
    }

    pub(super) fn write(&mut self, dest: &Dest, values: &Lanes, active: LaneSet) {
        let lanes = if dest.vector { active } else { LaneSet::ALL };
        let [low, high] = dest.field.slots;
        if dest.field.bits < 32 {
            self.write_narrow(dest, values, lanes);
        } else {
            self.store(low, values.map(|value| value as u32), !0, lanes);
        }
        if dest.field.bits > 32 {
            self.store(high, values.map(|value| (value >> 32) as u32), !0, lanes);
        }
        if matches!(low, slot::EXEC_LO | slot::EXEC_HI) {
            let mask = self.pair([slot::EXEC_LO, slot::EXEC_HI])[0];
            self.exec = self.mapping.lanes_in(mask & low_bits(self.wave_size));
        }
    }

    fn write_narrow(&mut self, dest: &Dest, values: &Lanes, lanes: LaneSet) {
        let (shift, bits) = (dest.field.shift, dest.field.bits);
        let covered = (low_bits(bits) << shift) as u32;
        let junk = self.next_noise().map(|noise| noise as u32).or(self.junk);
        let words = values.map(|value| match (dest.rest, junk) {
            (Rest::Kept | Rest::Zeroed, _) => (value << shift) as u32 & covered,
            (Rest::SignExtended, _) => (sign_extend(value, bits) << shift) as u32,
            (Rest::Undefined, None) => (value << shift) as u32,
            (Rest::Undefined, Some(junk)) => (value << shift) as u32 & covered | junk & !covered,
        });
        let changed = if dest.rest == Rest::Kept { covered } else { !0 };
        self.store(dest.field.slots[0], words, changed, lanes);
    }

    fn store(&mut self, slot: Slot, values: [u32; LANES], changed: u32, lanes: LaneSet) {
        let word = &mut self.words[slot as usize];
        for (lane, value) in values.into_iter().enumerate() {
            let taken = if lanes.contains(lane) { changed } else { changed & word.fresh };
            word.lanes[lane] = value & taken | word.lanes[lane] & !taken;
        }
        word.fresh &= !changed;
    }
}

fn arrange(word: u64, modifiers: SourceModifiers) -> u64 {
    let half = |from_high: SourceModifiers, negated: SourceModifiers| {
        let picked = if modifiers.contains(from_high) { word >> 16 } else { word & 0xffff };
        picked ^ u64::from(modifiers.contains(negated)) << 15
    };
    half(SourceModifiers::OP_SEL_HI, SourceModifiers::ABS) << 16
        | half(SourceModifiers::OP_SEL, SourceModifiers::NEG)
}
