//! The slots of one run. A vector write leaves inactive lanes as they were.

use super::state::{State, Undefined};
use crate::interp::bits::{low_bits, mix, sign_extend};
use crate::interp::lanes::{LaneMapping, LaneSet};
use crate::interp::program::{Dest, Home, Program, Rest, Role, Slot, Source, View, slot};
use crate::interp::semantics::Expr;
use std::array;
use std::cell::Cell;

#[derive(Clone, Copy)]
struct Word<const N: usize> {
    lanes: [u32; N],
    /// The bits that no step has written yet, where the first write is to fill all lanes.
    fresh: u32,
}

pub(super) struct Registers<const N: usize> {
    words: Vec<Word<N>>,
    mapping: LaneMapping,
    wave_size: u8,
    exec: LaneSet,
    /// The bits of a mask that are compared.
    mask_bits: u64,
    /// What fills the undefined rest of a narrow result, unless the result's own bits do.
    junk: Option<u32>,
    /// Under a random probe, the state from which each undefined word gets a value of its own.
    /// Were they alike, `a - b` would pass for defined.
    noise: Option<Cell<u64>>,
}

impl<const N: usize> Registers<N> {
    pub(super) fn new(wave_size: u8) -> Self {
        Self {
            words: Vec::new(),
            mapping: LaneMapping::FIRST,
            wave_size,
            exec: LaneSet(0),
            mask_bits: !0,
            junk: None,
            noise: None,
        }
    }

    pub(super) fn reset(&mut self, program: &Program, state: &State) {
        let (homes, filled) = (&program.homes, |value: u32| Word { lanes: [value; N], fresh: 0 });
        let benign = state.undefined == Undefined::Benign;
        let unwritten = Word { lanes: [state.junk(); N], fresh: if benign { !0 } else { 0 } };
        self.words.clear();
        self.words.extend(homes.iter().map(|home| match *home {
            Home::Constant(value) => filled(value),
            Home::Either(first, second) => filled(state.either(first, second)),
            Home::Address(address) => filled(state.address(address)),
            Home::Physical(_) => filled(0),
            Home::Virtual => unwritten,
        }));
        self.words[slot::UNDEFINED as usize].lanes = [state.undefined(1); N];
        self.words[slot::MODE as usize] = filled(program.mode.at_entry);
        self.words[slot::LANE_ID as usize].lanes = array::from_fn(|lane| state.mapping.of(lane));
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
        self.mask_bits =
            if program.has_conditions { self.mapping.mask_of(self.mapping.all()) } else { !0 };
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

    pub(super) fn mode(&self) -> u32 {
        self.words[slot::MODE as usize].lanes[0]
    }

    pub(super) fn set_exec(&mut self, lanes: LaneSet) {
        let mask = self.mapping.mask_of(lanes);
        self.words[slot::EXEC_LO as usize].lanes = [mask as u32; N];
        self.words[slot::EXEC_HI as usize].lanes = [(mask >> 32) as u32; N];
        self.exec = lanes;
    }

    fn pair(&self, slots: [Slot; 2]) -> [u64; N] {
        let [low, high] = slots.map(|slot| &self.words[slot as usize].lanes);
        array::from_fn(|lane| u64::from(high[lane]) << 32 | u64::from(low[lane]))
    }

    /// The bits of a mask that belong to the other lanes that run.
    fn bits_outside(&self, active: LaneSet) -> u64 {
        self.mapping.mask_of(LaneSet(self.mapping.all().0 & !active.0))
    }

    pub(super) fn read(&self, source: &Source, active: LaneSet) -> [u64; N] {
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
        let mut values = words.map(|bits| bits >> field.shift & low_bits(field.bits));
        if source.view == View::LaneBit {
            values = values.map(|mask| mask & self.mask_bits & !self.bits_outside(active));
        } else if !source.is_plain() {
            values = values.map(|bits| source.modified(Expr::<i128>::from(bits)).0 as u64);
        }
        values
    }

    pub(super) fn write(&mut self, dest: &Dest, values: &[u64; N], active: LaneSet) {
        let lanes = if dest.vector { active } else { LaneSet(!0) };
        let [low, high] = dest.field.slots;
        let changed = match (dest.role, self.junk) {
            (Role::LaneBits, None) => !self.bits_outside(active),
            // The lanes that do not run are inactive too, so their bits stay undefined.
            (Role::LaneBits, Some(_)) => self.mapping.mask_of(active),
            _ => !0,
        };
        if dest.field.bits < 32 {
            self.write_narrow(dest, values, lanes);
        } else {
            self.store(low, values.map(|value| value as u32), changed as u32, lanes);
        }
        if dest.field.bits > 32 {
            self.store(
                high,
                values.map(|value| (value >> 32) as u32),
                (changed >> 32) as u32,
                lanes,
            );
        }
        if matches!(low, slot::EXEC_LO | slot::EXEC_HI) {
            let mask = self.pair([slot::EXEC_LO, slot::EXEC_HI])[0];
            self.exec = self.mapping.lanes_in(mask & low_bits(self.wave_size));
        }
    }

    fn write_narrow(&mut self, dest: &Dest, values: &[u64; N], lanes: LaneSet) {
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

    fn store(&mut self, slot: Slot, values: [u32; N], changed: u32, lanes: LaneSet) {
        let word = &mut self.words[slot as usize];
        for (lane, value) in values.into_iter().enumerate() {
            let taken = if lanes.contains(lane) { changed } else { changed & word.fresh };
            word.lanes[lane] = value & taken | word.lanes[lane] & !taken;
        }
        word.fresh &= !changed;
    }
}
