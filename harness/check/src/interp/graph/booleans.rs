//! Truth values, as ordered decision diagrams. Any other node of one bit is an atom.
//!
//! Equal conditions are thus one node, and exec is what it was once divergent lanes have met.

use super::{Graph, Kind, Node};

impl Graph {
    /// The newest atom comes first, so that a further condition costs one node.
    fn rank(&self, condition: Node) -> u32 {
        match self.split(condition).0 {
            Node::ZERO | Node::ONE => 0,
            Node::UPPER_HALF => u32::MAX,
            atom => atom.0,
        }
    }

    /// The first atom, and the condition if that holds and if not.
    pub(crate) fn split(&self, condition: Node) -> (Node, [Node; 2]) {
        match self.kind(condition) {
            Kind::Decision(atom, if_set, if_clear) => (atom, [if_set, if_clear]),
            Kind::Constant(..) => (condition, [condition; 2]),
            _ => (condition, [Node::ONE, Node::ZERO]),
        }
    }

    /// The two cases of `condition`, for an atom that none of its own comes before.
    pub(super) fn cases(&self, condition: Node, atom: Node) -> [Node; 2] {
        match self.split(condition) {
            (first, cases) if first == atom => cases,
            _ => [condition; 2],
        }
    }

    fn first_atom(&self, conditions: &[Node]) -> Node {
        let first = conditions.iter().max_by_key(|&&it| self.rank(it));
        first.map_or(Node::ZERO, |&it| self.split(it).0)
    }

    fn decision(&mut self, atom: Node, if_set: Node, if_clear: Node) -> Node {
        match (if_set, if_clear) {
            _ if if_set == if_clear => if_set,
            (Node::ONE, Node::ZERO) => atom,
            _ => self.make(Kind::Decision(atom, if_set, if_clear)),
        }
    }

    /// `if condition { a } else { b }`
    pub(crate) fn decide(&mut self, condition: Node, a: Node, b: Node) -> Node {
        let a = if a == condition { Node::ONE } else { a };
        let b = if b == condition { Node::ZERO } else { b };
        match (condition, a, b) {
            (Node::ONE, ..) => return a,
            (Node::ZERO, ..) => return b,
            (_, Node::ONE, Node::ZERO) => return condition,
            _ if a == b => return a,
            _ => {}
        }
        let key = [condition, a, b];
        if let Some(&known) = self.decided.get(&key) {
            return known;
        }
        let Some(()) = self.descend() else { return Node::ZERO };
        let atom = self.first_atom(&key);
        let [condition, a, b] = key.map(|it| self.cases(it, atom));
        let [if_set, if_clear] = [0, 1].map(|it| self.decide(condition[it], a[it], b[it]));
        self.ascend();
        let result = self.decision(atom, if_set, if_clear);
        self.decided.insert(key, result);
        result
    }

    pub(crate) fn not(&mut self, a: Node) -> Node {
        self.decide(a, Node::ZERO, Node::ONE)
    }

    pub(crate) fn both(&mut self, a: Node, b: Node) -> Node {
        self.decide(a, b, Node::ZERO)
    }

    pub(crate) fn either(&mut self, a: Node, b: Node) -> Node {
        self.decide(a, Node::ONE, b)
    }

    /// `a` and not `b`.
    pub(crate) fn without(&mut self, a: Node, b: Node) -> Node {
        self.decide(b, Node::ZERO, a)
    }

    /// A condition that is the same wherever `care` holds. Any two that agree there give one node.
    pub(crate) fn given(&mut self, condition: Node, care: Node) -> Node {
        match (condition, care) {
            (Node::ZERO | Node::ONE, _) | (_, Node::ONE) => return condition,
            (_, Node::ZERO) => return Node::ZERO,
            _ if condition == care => return Node::ONE,
            _ => {}
        }
        let key = [condition, care];
        if let Some(&known) = self.constrained.get(&key) {
            return known;
        }
        let Some(()) = self.descend() else { return Node::ZERO };
        let atom = self.first_atom(&key);
        let [condition, care] = key.map(|it| self.cases(it, atom));
        let result = match care {
            [_, Node::ZERO] => self.given(condition[0], care[0]),
            [Node::ZERO, _] => self.given(condition[1], care[1]),
            _ => {
                let [if_set, if_clear] = [0, 1].map(|it| self.given(condition[it], care[it]));
                self.decision(atom, if_set, if_clear)
            }
        };
        self.ascend();
        self.constrained.insert(key, result);
        result
    }

    /// Of a condition and its negation, this holds for just one.
    pub(super) fn is_negative(&self, mut condition: Node) -> bool {
        while condition > Node::ONE {
            condition = self.split(condition).1[1];
        }
        condition == Node::ONE
    }
}
