//! Rules for bits that are only moved. Shifts, masks, subregisters and selects of a byte or a half
//! all end as the same fields, joined in the same way.

use super::{Graph, Kind, MOST_BITS, Node};
use crate::interp::semantics::Binary;

impl Graph {
    /// So many bits from this offset, as an unsigned number.
    pub(crate) fn field(&mut self, of: Node, offset: u8, bits: u8) -> Node {
        let facts = self.facts(of);
        let bits =
            if facts.is_signed { bits } else { bits.min(facts.width.saturating_sub(offset)) };
        if bits == 0 {
            return Node::ZERO;
        }
        if offset == 0 && self.fits(of, bits) {
            return of;
        }
        if let Some(value) = self.value(of) {
            return self.constant(value >> offset & i128::MAX >> (127 - bits));
        }
        match self.kind(of) {
            Kind::Field(of, start, _) => self.make(Kind::Field(of, start + offset, bits)),
            Kind::Join(high, _, at) if offset >= at => self.field(high, offset - at, bits),
            Kind::Join(high, low, at) => {
                let below = bits.min(at - offset);
                let (high, low) =
                    (self.field(high, 0, bits - below), self.field(low, offset, below));
                self.join(high, low, below)
            }
            Kind::Signed(low, size) if u32::from(offset) + u32::from(bits) <= size.into() => {
                self.field(low, offset, bits)
            }
            Kind::Signed(..) if offset > 0 => {
                let shifted = self.shift_right(of, offset);
                self.field(shifted, 0, bits)
            }
            Kind::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b)
                if facts.is_signed =>
            {
                let [a, b] = [a, b].map(|it| self.field(it, offset, bits));
                self.binary(op, a, b)
            }
            Kind::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) if offset == 0 => {
                match self.modulo(of, bits) {
                    narrow if narrow != of => self.field(narrow, 0, bits),
                    _ => self.make(Kind::Field(of, 0, bits)),
                }
            }
            // The high word of a sum, as an add with a carry makes it.
            Kind::Binary(op @ (Binary::Add | Binary::Sub), a, b)
                if offset == 32
                    && [a, b].iter().all(|&it| self.fits(it, 64) && !self.is_arithmetic(it))
                    && !(self.fits(a, 32) && self.fits(b, 32)) =>
            {
                let [low, high] = [0, 32].map(|offset| {
                    let [a, b] = [a, b].map(|it| self.field(it, offset, 32));
                    self.binary(op, a, b)
                });
                let carry = self.field(low, 32, 1);
                let sum = self.binary(op, high, carry);
                self.field(sum, 0, bits)
            }
            _ => self.make(Kind::Field(of, offset, bits)),
        }
    }

    fn is_arithmetic(&self, node: Node) -> bool {
        matches!(self.kind(node), Kind::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..))
    }

    /// A node with the same low bits, in which signed and unsigned arithmetic are alike.
    fn modulo(&mut self, node: Node, bits: u8) -> Node {
        let Kind::Binary(op, a, b) = self.kind(node) else { return self.field(node, 0, bits) };
        if !self.is_arithmetic(node) {
            return self.field(node, 0, bits);
        }
        let [a, b] = [a, b].map(|it| self.modulo(it, bits));
        let (rest, addend) = match (op, self.value(a), self.value(b)) {
            (Binary::Add, Some(addend), None) => (b, addend),
            (Binary::Add, None, Some(addend)) => (a, addend),
            (Binary::Sub, None, Some(addend)) => (a, -addend),
            _ => return self.binary(op, a, b),
        };
        let (rest, earlier) = self.without_addend(rest, bits);
        let addend = self.constant(addend.wrapping_add(earlier) & i128::MAX >> (127 - bits));
        self.binary(Binary::Add, rest, addend)
    }

    /// A node and a constant whose sum has the same low bits.
    pub(crate) fn without_addend(&self, node: Node, bits: u8) -> (Node, i128) {
        let sum = match self.kind(node) {
            Kind::Field(sum, 0, size) if size >= bits => sum,
            _ => node,
        };
        match self.kind(sum) {
            Kind::Binary(Binary::Add, a, b) => self.value(b).map_or((node, 0), |it| (a, it)),
            _ => (node, 0),
        }
    }

    /// `high << at | low`, where `low` has no more than `at` bits.
    pub(crate) fn join(&mut self, high: Node, low: Node, at: u8) -> Node {
        if high == Node::ZERO {
            return low;
        }
        if at == 0 {
            return high;
        }
        if let (Some(high), Some(low)) = (self.value(high), self.value(low)) {
            return self.constant(high << at | low);
        }
        if let Kind::Join(middle, lowest, size) = self.kind(low) {
            let high = self.join(high, middle, at - size);
            return self.join(high, lowest, size);
        }
        let (top, next, size) = match self.kind(high) {
            Kind::Join(top, next, size) => (top, next, size),
            _ => (Node::ZERO, high, 0),
        };
        let merged = match (self.kind(next), self.kind(low)) {
            _ if next == Node::ZERO => low,
            (Kind::Constant(..), Kind::Constant(..)) => self.join(next, low, at),
            (Kind::Field(of, start, more), Kind::Field(same, offset, bits))
                if of == same && bits == at && start == offset + bits =>
            {
                let is_whole = offset == 0 && self.fits(of, bits + more);
                if is_whole { of } else { self.make(Kind::Field(of, offset, bits + more)) }
            }
            _ => return self.make(Kind::Join(high, low, at)),
        };
        self.join(top, merged, at + size)
    }

    /// The low bits, as a signed number.
    pub(crate) fn signed(&mut self, of: Node, bits: u8) -> Node {
        if self.facts(of).width < bits {
            return of;
        }
        let low = self.field(of, 0, bits);
        match (self.kind(low), self.value(low)) {
            _ if bits == 0 || self.fits(low, bits - 1) => low,
            (_, Some(value)) => self.constant(value - (1 << (bits - 1)) - (1 << (bits - 1))),
            (Kind::Field(narrow, 0, size), _)
                if size == bits && self.facts(narrow).width < bits =>
            {
                narrow
            }
            _ => self.make(Kind::Signed(low, bits)),
        }
    }

    pub(super) fn shift_left(&mut self, of: Node, count: u8) -> Option<Node> {
        let has_room = u32::from(self.facts(of).width) + u32::from(count) <= MOST_BITS;
        has_room.then(|| self.join(of, Node::ZERO, count))
    }

    pub(super) fn shift_right(&mut self, of: Node, count: u8) -> Node {
        let facts = self.facts(of);
        if count == 0 {
            return of;
        }
        let count = count.min(facts.width);
        let bits = facts.width - count + u8::from(facts.is_signed);
        let field = self.field(of, count, bits);
        if facts.is_signed { self.signed(field, bits) } else { field }
    }
}
