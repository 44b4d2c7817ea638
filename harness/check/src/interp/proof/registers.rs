//! Reads and writes of slots, as nodes.

use super::Prover;
use super::cells::{Cell, Cells, Content, Storage};
use crate::interp::bits::mix;
use crate::interp::graph::{Facts, Node};
use crate::interp::program::{Address, Dest, Field, Home, Rest, Role, Slot, slot};
use crate::interp::semantics::Binary;

/// The stack pointer is aligned to this power of two.
const FRAME_ALIGNMENT: u8 = 4;

impl Prover<'_> {
    pub(super) fn cell(&mut self, content: Content) -> Cell {
        self.graph.spend(1);
        self.contents.push(content);
        Cell(self.contents.len() as u32 - 1)
    }

    pub(super) fn cell_of(&self, side: usize, cells: &Cells, slot: Slot) -> Cell {
        match self.slots[side].storage[slot as usize] {
            Storage::Local => self.locals[side][slot as usize],
            Storage::Lasting(place) => cells.get(place),
        }
    }

    pub(super) fn set_cell(&mut self, side: usize, cells: &mut Cells, slot: Slot, cell: Cell) {
        match self.slots[side].storage[slot as usize] {
            Storage::Local => self.locals[side][slot as usize] = cell,
            Storage::Lasting(place) => cells.set(place, cell),
        }
    }

    pub(super) fn set_word(&mut self, side: usize, cells: &mut Cells, slot: Slot, word: Node) {
        let cell = self.cell(Content::Value(word));
        self.set_cell(side, cells, slot, cell);
    }

    /// A node that is right in these lanes.
    pub(super) fn resolve(&mut self, cell: Cell, lanes: Node) -> Node {
        match self.contents[cell.0 as usize] {
            Content::Value(node) => return node,
            Content::Choice(condition, chosen, _) if condition == lanes => {
                if let Content::Value(node) = self.contents[chosen.0 as usize] {
                    return node;
                }
            }
            _ => {}
        }
        if let Some(&known) = self.resolved.get(&(cell, lanes)) {
            return known;
        }
        let Some(()) = self.graph.descend() else { return Node::UNDEFINED };
        let node = match self.contents[cell.0 as usize] {
            Content::Value(node) => node,
            Content::Choice(condition, a, b) => {
                self.choose(condition, lanes, |prover, holds, lanes| {
                    prover.resolve(if holds { a } else { b }, lanes)
                })
            }
            Content::Carried { header, side, slot, entry } => {
                self.carried(header, side.into(), slot, entry, lanes)
            }
        };
        self.graph.ascend();
        self.resolved.insert((cell, lanes), node);
        node
    }

    /// `case` is asked only for what can happen in these lanes, and is told in which.
    pub(super) fn choose(
        &mut self,
        condition: Node,
        lanes: Node,
        mut case: impl FnMut(&mut Self, bool, Node) -> Node,
    ) -> Node {
        let simpler = self.graph.given(condition, lanes);
        if simpler <= Node::ONE {
            return case(self, simpler == Node::ONE, lanes);
        }
        let parts = match self.graph.facts(condition).varies {
            true => [self.graph.both(lanes, condition), self.graph.without(lanes, condition)],
            false => [lanes; 2],
        };
        let (a, b) = (case(self, true, parts[0]), case(self, false, parts[1]));
        self.graph.select(simpler, a, b)
    }

    pub(super) fn word(&mut self, side: usize, cells: &Cells, slot: Slot, lanes: Node) -> Node {
        match self.programs[side].homes[slot as usize] {
            // Where the sources disagree, the first reading is the one that is judged.
            Home::Constant(value) | Home::Either(value, _) => self.graph.constant(value.into()),
            Home::Address(address) => self.address(address),
            Home::Physical(_) | Home::Virtual => {
                let lanes =
                    if self.slots[side].is_vector[slot as usize] { lanes } else { Node::ONE };
                self.resolve(self.cell_of(side, cells, slot), lanes)
            }
        }
    }

    fn address(&mut self, address: Address) -> Node {
        let (key, zeros, offset) = match address {
            Address::Stack { index, alignment, offset, .. } => {
                (mix(3, index as u64), alignment.ilog2() as u8, offset)
            }
            Address::Argument(offset) => (4, FRAME_ALIGNMENT, offset),
            Address::Global { key, aligned } => (key, 0, aligned),
        };
        let high = self.graph.unknown(key, &[], Facts::unsigned(32 - zeros));
        let (base, offset) =
            (self.graph.join(high, Node::ZERO, zeros), self.graph.constant(offset.into()));
        let sum = self.graph.binary(Binary::Add, base, offset);
        self.graph.field(sum, 0, 32)
    }

    pub(super) fn read(&mut self, side: usize, cells: &Cells, field: Field, lanes: Node) -> Node {
        let mut words = [Node::ZERO; 2];
        for (word, &slot) in words.iter_mut().zip(field.used_slots()) {
            *word = self.word(side, cells, slot, lanes);
            if field.undef && !self.implicit_defs.contains(word) {
                *word = Node::UNDEFINED;
            }
        }
        let whole = self.graph.join(words[1], words[0], 32);
        self.graph.field(whole, field.shift, field.bits)
    }

    pub(super) fn write(
        &mut self,
        side: usize,
        cells: &mut Cells,
        dest: &Dest,
        value: Node,
        lanes: Node,
    ) {
        for (nth, &slot) in (0..).zip(dest.field.used_slots()).filter(|it| *it.1 != slot::DISCARD) {
            let mut word = match dest.field.bits {
                ..32 => self.widened(side, cells, dest, value, lanes),
                _ => self.graph.field(value, 32 * nth, 32),
            };
            if dest.role == Role::LaneBits {
                let (old, half) = (self.word(side, cells, slot, Node::ONE), nth == 1);
                let [new, old] = [word, old].map(|it| self.graph.word_bit(it, half));
                let bit = self.graph.decide(lanes, new, old);
                word = self.graph.ballot(bit, half);
            }
            let mut cell = self.cell(Content::Value(word));
            if dest.vector && lanes != Node::ONE {
                cell = self.cell(Content::Choice(lanes, cell, self.cell_of(side, cells, slot)));
            }
            self.set_cell(side, cells, slot, cell);
        }
    }

    /// A narrow result with the rest of its word.
    fn widened(
        &mut self,
        side: usize,
        cells: &Cells,
        dest: &Dest,
        value: Node,
        lanes: Node,
    ) -> Node {
        let Field { shift, bits, slots, .. } = dest.field;
        let (value, end) = (self.graph.field(value, 0, bits), (shift + bits).min(32));
        let rest = match dest.rest {
            Rest::Kept => self.word(side, cells, slots[0], lanes),
            Rest::Zeroed => Node::ZERO,
            Rest::Undefined => Node::UNDEFINED,
            Rest::SignExtended => {
                let signed = self.graph.signed(value, bits);
                let high = self.graph.field(signed, 0, 32 - shift);
                return self.graph.join(high, Node::ZERO, shift);
            }
        };
        let (above, below) =
            (self.graph.field(rest, end, 32 - end), self.graph.field(rest, 0, shift));
        let high = self.graph.join(above, value, bits);
        self.graph.join(high, below, shift)
    }

    /// Whether the lane is active.
    pub(super) fn exec(&mut self, side: usize, cells: &Cells) -> Node {
        let field = Field::new([slot::EXEC_LO, slot::EXEC_HI], self.programs[side].wave_size);
        let mask = self.read(side, cells, field, Node::ONE);
        self.graph.lane_bit(mask)
    }

    pub(super) fn set_exec(&mut self, side: usize, cells: &mut Cells, active: Node) {
        let field = Field::new([slot::EXEC_LO, slot::EXEC_HI], self.programs[side].wave_size);
        let mask = self.graph.mask(active);
        self.write(side, cells, &Dest::scalar(field), mask, Node::ONE);
    }
}
