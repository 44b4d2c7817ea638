//! The values of nodes in a few seeded states. They tell which nodes may be equal, and prove nothing.

use super::{Graph, Kind, Node};
use crate::interp::bits::{mix, mix_all};
use crate::interp::machine::Style;
use crate::interp::semantics::{Expr, Term};
use rustc_hash::FxHashMap;
use std::array;

const STYLES: [Style; 12] = {
    use Style::*;
    [Random, Random, Moderate, Moderate, Moderate, Small, Edges, Edges, Mixed, Mixed, Mixed, Sparse]
};

type Row = [i128; STYLES.len()];

#[derive(Default)]
pub(crate) struct Samples {
    seed: u64,
    /// Values worth trying.
    hints: Vec<u32>,
    rows: FxHashMap<Node, Row>,
}

fn digest(row: &Row) -> u64 {
    mix_all(row.iter().map(|&it| it as u64 ^ (it >> 64) as u64))
}

impl Samples {
    pub(crate) fn new(seed: u64, hints: Vec<u32>) -> Self {
        Self { seed, hints, rows: FxHashMap::default() }
    }

    /// Equal for nodes that are equal.
    pub(crate) fn signature(&mut self, graph: &Graph, node: Node) -> u64 {
        digest(self.row(graph, node))
    }

    pub(crate) fn is_constant(&mut self, graph: &Graph, node: Node) -> bool {
        self.row(graph, node).windows(2).all(|it| it[0] == it[1])
    }

    pub(crate) fn is_ever_set(&mut self, graph: &Graph, node: Node) -> bool {
        self.row(graph, node).iter().any(|&it| it != 0)
    }

    pub(super) fn row(&mut self, graph: &Graph, root: Node) -> &Row {
        let mut pending = vec![root];
        while let Some(&node) = pending.last() {
            let count = pending.len();
            if !self.rows.contains_key(&node) {
                pending
                    .extend(graph.operands(node).iter().filter(|it| !self.rows.contains_key(it)));
                if pending.len() > count {
                    continue;
                }
                self.rows.insert(node, self.evaluate(graph, node));
            }
            pending.pop();
        }
        &self.rows[&root]
    }

    fn evaluate(&self, graph: &Graph, node: Node) -> Row {
        let (kind, facts) = (graph.kind(node), graph.facts(node));
        let rows: smallvec::SmallVec<[&Row; 5]> =
            graph.operands(node).iter().map(|it| &self.rows[it]).collect();
        let drawn = |key: u64, crosses_lanes: bool| {
            let all_lanes = mix_all(rows.iter().filter(|_| crosses_lanes).map(|it| digest(it)));
            array::from_fn(|nth| {
                let own = rows.iter().map(|it| it[nth] as u64);
                let hash = mix_all([self.seed, key, all_lanes, nth as u64].into_iter().chain(own));
                let word = |nth: usize, part: u64| match facts.width {
                    1 => mix(hash, part) as u32,
                    _ => STYLES[nth].draw(mix(hash, part), &self.hints),
                };
                let words = (0..u64::from(facts.width / 32) + 1).map(|part| word(nth, part));
                let bits = Expr(words.rfold(0, |all: i128, word| all << 32 | i128::from(word)));
                if facts.is_signed {
                    bits.signed(facts.width.min(126) + 1).0
                } else {
                    bits.low(facts.width).0
                }
            })
        };
        match kind {
            Kind::Unknown(key, _) => drawn(key, facts.crosses_lanes),
            Kind::Ballot(_, half) | Kind::LaneBit(_, half) => drawn(half.into(), true),
            Kind::Any(_) => drawn(2, true),
            _ => array::from_fn(|nth| graph.evaluate(node, |operand| rows[operand][nth])),
        }
    }
}

impl Graph {
    /// The value of a node that is not opaque, from those of its operands by position.
    pub(super) fn evaluate(&self, node: Node, operand: impl Fn(usize) -> i128) -> i128 {
        match self.kind(node) {
            Kind::Unary(op, _) => operand(0).unary(op),
            Kind::Binary(op, ..) => operand(0).binary(op, operand(1)),
            Kind::Select(..) | Kind::Decision(..) => operand(0).select(operand(1), operand(2)),
            Kind::Ieee(op, format, _) => i128::ieee(op, format, operand(0), [1, 2, 3].map(operand)),
            Kind::Deferred(it, _) => {
                it.apply(array::from_fn(|nth| Expr(operand(nth))), self.rules).0
            }
            Kind::Field(_, offset, bits) => Expr(operand(0)).field(offset, bits).0,
            Kind::Join(_, _, at) => operand(0) << at | operand(1),
            Kind::Signed(_, bits) => Expr(operand(0)).signed(bits).0,
            _ => self.value(node).expect("it is not opaque"),
        }
    }
}
