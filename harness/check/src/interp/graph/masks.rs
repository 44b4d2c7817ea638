//! Rules for lane masks. A word that holds one is the ballot of a truth value, and a bitwise
//! operation on such words is the same operation on the truth values.

use super::{Graph, Kind, Node};
use crate::interp::semantics::Binary;

impl Graph {
    pub(crate) fn ballot(&mut self, condition: Node, is_upper: bool) -> Node {
        let condition = self.cases(condition, Node::UPPER_HALF)[usize::from(!is_upper)];
        match self.kind(condition) {
            _ if condition == Node::ZERO => Node::ZERO,
            _ if condition == Node::ONE => Node::ONES,
            Kind::LaneBit(word, half) if half == is_upper && !self.facts(word).varies => word,
            // Both halves of what all lanes agree on are the same.
            _ => self.make(Kind::Ballot(condition, is_upper && self.facts(condition).varies)),
        }
    }

    /// A mask as wide as the wave.
    pub(crate) fn mask(&mut self, condition: Node) -> Node {
        let high = if self.is_wave64 { self.ballot(condition, true) } else { Node::ZERO };
        let low = self.ballot(condition, false);
        self.join(high, low, 32)
    }

    /// The lane's own bit of such a mask.
    pub(crate) fn lane_bit(&mut self, mask: Node) -> Node {
        let mut half = |is_upper: bool| {
            let word = self.field(mask, 32 * u8::from(is_upper), 32);
            self.word_bit(word, is_upper)
        };
        let low = half(false);
        if !self.is_wave64 {
            return low;
        }
        let word = self.field(mask, 32, 32);
        let high = self.word_bit(word, true);
        self.decide(Node::UPPER_HALF, high, low)
    }

    pub(crate) fn word_bit(&mut self, word: Node, is_upper: bool) -> Node {
        match (word, self.kind(word)) {
            (Node::ZERO, _) => return Node::ZERO,
            (Node::ONES, _) => return Node::ONE,
            (_, Kind::Ballot(condition, half))
                if half == is_upper || !self.facts(condition).varies =>
            {
                return condition;
            }
            _ => {}
        }
        if let Some(&known) = self.lane_bits.get(&(word, is_upper)) {
            return known;
        }
        let Some(()) = self.descend() else { return Node::ZERO };
        let bit = match self.kind(word) {
            Kind::Binary(op @ (Binary::And | Binary::Or | Binary::Xor), a, b) => {
                let [a, b] = [a, b].map(|it| self.word_bit(it, is_upper));
                self.on_truths(op, a, b)
            }
            Kind::Select(condition, a, b) => {
                let [a, b] = [a, b].map(|it| self.word_bit(it, is_upper));
                self.decide(condition, a, b)
            }
            _ => self.make(Kind::LaneBit(word, is_upper)),
        };
        self.ascend();
        self.lane_bits.insert((word, is_upper), bit);
        bit
    }

    /// The half of the wave, if one of these words is a ballot that lanes disagree on and the
    /// other is the same in all lanes.
    fn ballot_half(&self, a: Node, b: Node) -> Option<bool> {
        let half = |word: Node| match self.kind(word) {
            Kind::Ballot(condition, half) if self.facts(condition).varies => Some(half),
            _ => None,
        };
        let is_scalar = |word: Node| self.fits(word, 32) && !self.facts(word).varies;
        let is_splat = |word: Node| match self.kind(word) {
            Kind::Ballot(..) => true,
            _ => word == Node::ZERO || word == Node::ONES,
        };
        let half = half(a).or(half(b)).or((is_splat(a) && is_splat(b)).then_some(false));
        half.filter(|_| is_scalar(a) && is_scalar(b))
    }

    pub(super) fn on_ballots(&mut self, op: Binary, a: Node, b: Node) -> Option<Node> {
        let half = self.ballot_half(a, b)?;
        let [a, b] = [a, b].map(|it| self.word_bit(it, half));
        let condition = self.on_truths(op, a, b);
        Some(self.ballot(condition, half))
    }

    pub(super) fn select_ballots(&mut self, condition: Node, a: Node, b: Node) -> Option<Node> {
        let half = self.ballot_half(a, b).filter(|_| !self.facts(condition).varies)?;
        let [a, b] = [a, b].map(|it| self.word_bit(it, half));
        let condition = self.decide(condition, a, b);
        Some(self.ballot(condition, half))
    }

    /// Whether it is a ballot with a bit for each lane, and no more.
    pub(crate) fn is_wave_ballot(&self, node: Node) -> bool {
        let is_ballot = |word: Node| matches!(self.kind(word), Kind::Ballot(..));
        match self.kind(node) {
            Kind::Join(high, low, 32) => self.is_wave64 && is_ballot(high) && is_ballot(low),
            Kind::Ballot(condition, half) => {
                !self.facts(condition).varies || !self.is_wave64 && !half
            }
            _ => false,
        }
    }

    pub(crate) fn any(&mut self, condition: Node) -> Node {
        let (atom, cases) = self.split(condition);
        if !self.facts(condition).varies {
            return condition;
        }
        if self.facts(atom).varies {
            return self.make(Kind::Any(condition));
        }
        let Some(()) = self.descend() else { return Node::ZERO };
        let [if_set, if_clear] = cases.map(|it| self.any(it));
        self.ascend();
        self.decide(atom, if_set, if_clear)
    }
}
