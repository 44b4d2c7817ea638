//! Rules for sums, bitwise operations, comparisons and selects.

use super::{Graph, Kind, Node};
use crate::interp::semantics::{Binary, Term};

impl Graph {
    pub(crate) fn binary(&mut self, op: Binary, a: Node, b: Node) -> Node {
        use Binary::*;
        let commutes = matches!(op, Add | Mul | And | Or | Xor | Equal);
        let order = |node: Node| (self.value(node).is_some(), node);
        let (a, b) = if commutes && order(a) > order(b) { (b, a) } else { (a, b) };
        let count = self.value(b).and_then(|it| u8::try_from(it).ok()).filter(|&it| it < 128);
        let simpler = match (op, self.value(a), self.value(b)) {
            (_, Some(a), Some(b)) => Some(self.constant(a.binary(op, b))),
            (Add | Sub | Or | Xor, _, Some(0)) | (Mul, _, Some(1)) => Some(a),
            (Mul | And, _, Some(0)) | (ShiftLeft | ShiftRight, Some(0), _) => Some(Node::ZERO),
            (Sub | Xor | Less, ..) if self.are_one(a, b) => Some(Node::ZERO),
            (ShiftLeft, ..) => count.and_then(|it| self.shift_left(a, it)),
            (ShiftRight, ..) => count.map(|it| self.shift_right(a, it)),
            (Signed, ..) => count.map(|it| self.signed(a, it)),
            (And | Or | Xor, ..) => self.bitwise(op, a, b),
            (Equal, ..) => self.equal(a, b),
            (Less, ..) => self.less(a, b),
            (Add | Sub | Mul, ..) => None,
        };
        simpler.unwrap_or_else(|| self.make(Kind::Binary(op, a, b)))
    }

    /// Two reads of something undefined need not agree.
    fn are_one(&self, a: Node, b: Node) -> bool {
        a == b && !self.facts(a).is_undefined
    }

    fn bitwise(&mut self, op: Binary, a: Node, b: Node) -> Option<Node> {
        use Binary::{And, Or};
        let (facts, constant) = ([a, b].map(|it| self.facts(it)), self.value(b));
        let all = i128::MAX >> (127 - facts[0].width);
        match (op, constant) {
            (And | Or, _) if a == b => return Some(a),
            (And, Some(-1)) => return Some(a),
            (Or, Some(-1)) => return Some(b),
            (And, Some(mask)) if !facts[0].is_signed && mask & all == all => return Some(a),
            (Or, Some(mask)) if !facts[0].is_signed && mask & all == all => return Some(b),
            _ => {}
        }
        if self.fits(a, 1) && self.fits(b, 1) {
            return Some(self.on_truths(op, a, b));
        }
        if let Some(mask) = self.on_ballots(op, a, b) {
            return Some(mask);
        }
        if let (And, Some(mask @ 1..)) = (op, constant) {
            let (offset, run) = (mask.trailing_zeros() as u8, mask >> mask.trailing_zeros());
            if run & run.wrapping_add(1) == 0 {
                let field = self.field(a, offset, run.count_ones() as u8);
                return Some(self.join(field, Node::ZERO, offset));
            }
        }
        if facts[0].is_signed || facts[1].is_signed {
            let unsigned = facts.iter().find(|it| op == And && !it.is_signed)?;
            let bits = unsigned.width.next_multiple_of(32).min(127);
            let [a, b] = [a, b].map(|it| self.field(it, 0, bits));
            return Some(self.binary(op, a, b));
        }
        let at = self.seam(a, b).or(self.seam(b, a))?;
        Some(self.in_parts([a, b], at, |graph, [a, b]| graph.binary(op, a, b)))
    }

    /// Where to cut a bitwise operation in two: between words, or where its operands are joined.
    fn seam(&self, a: Node, b: Node) -> Option<u8> {
        let (width, is_constant) = (self.facts(a).width, self.value(b).is_some());
        match (self.kind(a), self.kind(b)) {
            _ if width > 32 => Some(32),
            (Kind::Join(_, _, at), Kind::Join(_, _, other)) => Some(at.min(other)),
            (Kind::Join(_, _, at), _) if is_constant || self.fits(b, at) => Some(at),
            _ => (is_constant && width > 0 && !self.fits(b, width)).then_some(width),
        }
    }

    fn in_parts(
        &mut self,
        operands: [Node; 2],
        at: u8,
        operate: impl Fn(&mut Self, [Node; 2]) -> Node,
    ) -> Node {
        let [low, high] = [(0, at), (at, 127 - at)].map(|(offset, bits)| {
            let parts = operands.map(|it| self.field(it, offset, bits));
            operate(self, parts)
        });
        self.join(high, low, at)
    }

    pub(super) fn on_truths(&mut self, op: Binary, a: Node, b: Node) -> Node {
        match op {
            Binary::And => self.both(a, b),
            Binary::Or => self.either(a, b),
            _ => {
                let other = self.not(b);
                self.decide(a, other, b)
            }
        }
    }

    fn equal(&mut self, a: Node, b: Node) -> Option<Node> {
        if self.are_one(a, b) {
            return Some(Node::ONE);
        }
        let ([least, most], constant) = (self.bounds(a), self.value(b));
        Some(match (self.kind(a), self.kind(b), constant) {
            (_, _, Some(value)) if value < least || value > most => Node::ZERO,
            _ if self.fits(a, 1) && self.fits(b, 1) => {
                let differs = self.on_truths(Binary::Xor, a, b);
                self.not(differs)
            }
            (Kind::Ballot(condition, _), _, Some(0)) if !self.facts(condition).varies => {
                self.not(condition)
            }
            (_, _, Some(0)) if self.is_wave_ballot(a) => {
                let bit = self.lane_bit(a);
                let any = self.any(bit);
                self.not(any)
            }
            (Kind::Signed(a, bits), _, Some(_)) => {
                let b = self.field(b, 0, bits);
                self.binary(Binary::Equal, a, b)
            }
            (Kind::Signed(a, bits), Kind::Signed(b, same), _) if bits == same => {
                self.binary(Binary::Equal, a, b)
            }
            (Kind::Select(condition, x, y), _, Some(_))
                if self.value(x).is_some() && self.value(y).is_some() =>
            {
                self.select(condition, Node((x == b).into()), Node((y == b).into()))
            }
            _ if self.fits(a, 64)
                && self.fits(b, 64)
                && !(self.fits(a, 32) && self.fits(b, 32)) =>
            {
                let [low, high] = [0, 32].map(|offset| {
                    let [a, b] = [a, b].map(|it| self.field(it, offset, 32));
                    self.binary(Binary::Equal, a, b)
                });
                self.both(high, low)
            }
            (Kind::Join(high, low, at), _, Some(value)) => {
                let parts = [(high, self.constant(value >> at)), (low, self.field(b, 0, at))];
                let [high, low] = parts.map(|(a, b)| self.binary(Binary::Equal, a, b));
                self.both(high, low)
            }
            _ => return None,
        })
    }

    fn less(&self, a: Node, b: Node) -> Option<Node> {
        let (a, b) = (self.bounds(a), self.bounds(b));
        (a[1] < b[0]).then_some(Node::ONE).or((a[0] >= b[1]).then_some(Node::ZERO))
    }

    fn bounds(&self, node: Node) -> [i128; 2] {
        let facts = self.facts(node);
        let most = i128::MAX >> (127 - facts.width);
        self.value(node).map_or([if facts.is_signed { !most } else { 0 }, most], |it| [it; 2])
    }

    pub(crate) fn is_nonzero(&mut self, node: Node) -> Node {
        if self.fits(node, 1) {
            return node;
        }
        let is_zero = self.binary(Binary::Equal, node, Node::ZERO);
        self.not(is_zero)
    }

    pub(crate) fn select(&mut self, condition: Node, a: Node, b: Node) -> Node {
        let condition = self.is_nonzero(condition);
        match condition {
            Node::ONE => return a,
            Node::ZERO => return b,
            _ if a == b => return a,
            _ if self.fits(a, 1) && self.fits(b, 1) => return self.decide(condition, a, b),
            _ if self.is_negative(condition) => {
                let opposite = self.not(condition);
                return if self.is_exhausted() { a } else { self.select(opposite, b, a) };
            }
            _ => {}
        }
        match (self.kind(a), self.kind(b)) {
            (Kind::Select(same, a, _), _) if same == condition => self.select(condition, a, b),
            (_, Kind::Select(same, _, b)) if same == condition => self.select(condition, a, b),
            _ if self.fits(a, 64)
                && self.fits(b, 64)
                && !(self.fits(a, 32) && self.fits(b, 32)) =>
            {
                self.in_parts([a, b], 32, |graph, [a, b]| graph.select(condition, a, b))
            }
            _ => self
                .select_ballots(condition, a, b)
                .unwrap_or_else(|| self.make(Kind::Select(condition, a, b))),
        }
    }
}
