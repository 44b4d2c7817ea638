//! What each slot holds at some point of a proof.
//!
//! A write under exec, a join of paths and a round of a loop each leave a choice between contents.
//! It becomes a node only when the slot is read, for the lanes that read it, and mostly one side of
//! the choice then falls away.

use crate::interp::graph::Node;
use crate::interp::program::{Home, Program, Slot};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cell(pub u32);

impl Cell {
    pub(super) const UNWRITTEN: Self = Self(0);
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Value(Node),
    Choice(Node, Cell, Cell),
    /// What a slot has at the header of a loop that writes it. `entry` is what it had before.
    Carried {
        header: u32,
        side: u8,
        slot: Slot,
        entry: Cell,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Storage {
    /// It is written and then read within one block, so no path has to keep it.
    Local,
    /// With its place among those that are not.
    Lasting(u32),
}

pub(super) struct Slots {
    pub storage: Vec<Storage>,
    pub is_vector: Vec<bool>,
    /// How many are not local.
    pub lasting: usize,
}

impl Slots {
    pub(super) fn of(program: &Program) -> Self {
        const NONE: u32 = u32::MAX;
        let mut is_local: Vec<bool> =
            program.homes.iter().map(|it| !matches!(it, Home::Physical(_))).collect();
        let (mut written_in, mut is_vector) =
            (vec![NONE; is_local.len()], vec![false; is_local.len()]);
        for step in &program.steps {
            for &slot in program.sources(step).iter().flat_map(|it| it.field.used_slots()) {
                let is_fixed = program.homes[slot as usize] != Home::Virtual;
                is_local[slot as usize] &= is_fixed || written_in[slot as usize] == step.block;
            }
            for dest in program.dests(step) {
                for &slot in dest.field.used_slots() {
                    let earlier = std::mem::replace(&mut written_in[slot as usize], step.block);
                    is_local[slot as usize] &= earlier == NONE || earlier == step.block;
                    is_vector[slot as usize] |= dest.vector;
                }
            }
        }
        let mut lasting = 0;
        let storage = is_local.into_iter().map(|is_local| {
            lasting += usize::from(!is_local);
            if is_local { Storage::Local } else { Storage::Lasting(lasting as u32 - 1) }
        });
        Self { storage: storage.collect(), is_vector, lasting }
    }
}

const CHUNK: usize = 64;

/// The cells of the lasting slots on one path. Paths share what they have not changed.
#[derive(Clone)]
pub(super) struct Cells(Rc<Vec<Rc<[Cell; CHUNK]>>>);

impl Cells {
    pub(super) fn new(count: usize) -> Self {
        let shared = Rc::new([Cell::UNWRITTEN; CHUNK]);
        Self(Rc::new(vec![shared; count.div_ceil(CHUNK)]))
    }

    pub(super) fn chunks(&self) -> usize {
        self.0.len()
    }

    pub(super) fn get(&self, place: u32) -> Cell {
        self.0[place as usize / CHUNK][place as usize % CHUNK]
    }

    pub(super) fn set(&mut self, place: u32, cell: Cell) {
        Rc::make_mut(&mut Rc::make_mut(&mut self.0)[place as usize / CHUNK])
            [place as usize % CHUNK] = cell;
    }

    /// The places at which the two differ.
    pub(super) fn differences(&self, other: &Self) -> Vec<u32> {
        let chunks = (0..).zip(self.0.iter().zip(other.0.iter()));
        let changed = chunks.filter(|(_, (own, other))| !Rc::ptr_eq(own, other));
        let places = changed.flat_map(|(nth, _)| nth * CHUNK as u32..(nth + 1) * CHUNK as u32);
        places.filter(|&place| self.get(place) != other.get(place)).collect()
    }
}
