//! A small part of a graph, copied out for a solver. What is cut off becomes a free variable, so
//! that what holds of the copy holds of the whole.

use super::{Facts, Graph, Kind, Node};
use rustc_hash::FxHashMap;

const FUEL: u64 = 200_000;

pub(crate) struct Cone {
    pub graph: Graph,
    /// The variables, numbered in the order in which they were met, and what each stands for.
    pub variables: Vec<(Node, Node)>,
    copies: FxHashMap<Node, Node>,
    /// Whether lane 0 is taken to be the whole wave. That is for finding a state, and proves nothing.
    is_one_lane: bool,
}

impl Cone {
    pub(crate) fn new(of: &Graph, is_one_lane: bool) -> Self {
        let graph = Graph::new(of.rules, if of.is_wave64 { 64 } else { 32 }, 64, FUEL);
        Self { graph, variables: Vec::new(), copies: FxHashMap::default(), is_one_lane }
    }

    /// Copies `root`. `stands_for` gives a node itself to have it copied, another to be copied in its
    /// place, or `None` to cut it off.
    pub(crate) fn copy(
        &mut self,
        from: &Graph,
        root: Node,
        stands_for: impl Fn(Node) -> Option<Node>,
    ) -> Node {
        let mut pending = vec![root];
        while let Some(&node) = pending.last().filter(|_| self.graph.spend(1)) {
            if self.copies.contains_key(&node) {
                pending.pop();
                continue;
            }
            let other = stands_for(node).filter(|&it| it != node || self.is_copied(from, node));
            let needed = match other {
                Some(same) if same == node => from.operands(node),
                other => other.into_iter().collect(),
            };
            let count = pending.len();
            pending.extend(needed.iter().rev().filter(|it| !self.copies.contains_key(it)));
            if pending.len() == count {
                let operands: Vec<Node> = needed.iter().map(|it| self.copies[it]).collect();
                let copy = match other {
                    Some(same) if same == node => self.rebuild(from, node, &operands),
                    Some(_) => operands[0],
                    None => self.variable(from, node),
                };
                self.copies.insert(node, copy);
            }
        }
        self.copies.get(&root).copied().unwrap_or(Node::ZERO)
    }

    fn is_copied(&self, from: &Graph, node: Node) -> bool {
        !from.is_opaque(node) || self.is_one_lane && !matches!(from.kind(node), Kind::Unknown(..))
    }

    fn variable(&mut self, from: &Graph, node: Node) -> Node {
        if let Some(value) = from.value(node) {
            return self.graph.constant(value);
        }
        let Facts { width, is_signed, .. } = from.facts(node);
        // As they vary, no rule takes a word of ones or zeros for a ballot.
        let facts = Facts { width, is_signed, varies: true, ..Facts::default() };
        let variable = self.graph.unknown(self.variables.len() as u64 + 1, &[], facts);
        self.variables.push((variable, node));
        variable
    }

    fn rebuild(&mut self, from: &Graph, node: Node, operands: &[Node]) -> Node {
        let (graph, operand) = (&mut self.graph, |nth: usize| operands[nth]);
        match from.kind(node) {
            Kind::Constant(..) | Kind::Unknown(..) => self.variable(from, node),
            Kind::Unary(op, _) => graph.express([operand(0)], |[a], _| [a.unary(op)])[0],
            Kind::Binary(op, ..) => graph.binary(op, operand(0), operand(1)),
            Kind::Select(..) | Kind::Decision(..) => {
                graph.select(operand(0), operand(1), operand(2))
            }
            Kind::Ieee(op, format, _) => {
                graph.make(Kind::Ieee(op, format, std::array::from_fn(operand)))
            }
            Kind::Deferred(it, _) => graph.written_out(it, std::array::from_fn(operand)),
            Kind::Field(_, offset, bits) => graph.field(operand(0), offset, bits),
            Kind::Join(_, _, at) => {
                // A copy may be known less well than what it is a copy of.
                let low = graph.field(operand(1), 0, at);
                graph.join(operand(0), low, at)
            }
            Kind::Signed(_, bits) => graph.signed(operand(0), bits),
            Kind::Ballot(_, true) => Node::ZERO,
            Kind::Ballot(_, false) | Kind::Any(_) => operand(0),
            Kind::LaneBit(..) => graph.field(operand(0), 0, 1),
        }
    }

    /// The constants that it has, as words.
    pub(crate) fn constants(&self) -> Vec<u32> {
        let nodes = (0..self.graph.nodes.len() as u32).map(Node);
        nodes.filter_map(|it| self.graph.value(it)).map(|it| it as u32).collect()
    }
}
