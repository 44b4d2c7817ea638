//! Finds the nodes of the two functions that are equal without being one, and makes them one as
//! soon as they appear. What follows them is then equal by itself, and each query stays small.

use super::Solver;
use crate::interp::graph::{Cone, Deferred, Graph, Kind, Node, Query, Samples};
use crate::interp::semantics::Binary;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BinaryHeap;

const BOTH_SIDES: u8 = 3;
/// How many earlier nodes with the same samples are tried.
const MOST_CANDIDATES: usize = 2;
/// The nodes that a query starts with, and how often it may take in their operands.
const MOST_NODES: usize = 100;
const MOST_DEEPENINGS: u32 = 6;
/// How often that may follow a solution from the solver.
const MOST_REFUTATIONS: u32 = 1;
const MOST_CONGRUENT_DEPTH: u32 = 12;
const SAMPLE_ROUNDS: u64 = 4;

pub(super) struct Sweep<'a> {
    solver: Option<&'a dyn Solver>,
    samples: Samples,
    /// A bit for each side that has made the node.
    makers: FxHashMap<Node, u8>,
    by_signature: FxHashMap<u64, Vec<Node>>,
    merged: FxHashMap<Node, Node>,
    compared: FxHashMap<[Node; 2], bool>,
    answers: FxHashMap<String, Option<bool>>,
    queries_left: usize,
    pub has_solver: bool,
    /// Those that the solver showed to have no solution.
    pub lemmas: Vec<String>,
    /// The latest that there was no answer to.
    pub unanswered: Option<String>,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(
        solver: Option<&'a dyn Solver>,
        hints: Vec<u32>,
        most_queries: usize,
    ) -> Self {
        let (makers, by_signature, merged, compared, answers, lemmas) = Default::default();
        let samples = Samples::new(0, hints);
        Self {
            solver,
            samples,
            makers,
            by_signature,
            merged,
            compared,
            answers,
            queries_left: most_queries,
            has_solver: false,
            lemmas,
            unanswered: None,
        }
    }

    /// The node, or an equal one that the other side has made.
    pub(super) fn settle(&mut self, graph: &mut Graph, side: usize, node: Node) -> Node {
        if graph.value(node).is_some() {
            return node;
        }
        if let Some(&known) = self.merged.get(&node) {
            return known;
        }
        let makers = self.makers.entry(node).or_default();
        if std::mem::replace(makers, *makers | 1 << side) != 0 {
            return node;
        }
        let signature = self.samples.signature(graph, node);
        let alike = self.by_signature.get(&signature).into_iter().flatten().rev().take(64);
        let mut candidates: Vec<Node> =
            alike.copied().filter(|it| self.makers[it] & 2 >> side != 0).collect();
        candidates.sort_by_key(|it| self.makers[it] == BOTH_SIDES);
        let mut candidates = candidates.into_iter().take(MOST_CANDIDATES);
        // Any two conditions that are rarely true look alike, so those must have more in common.
        let is_dull = self.samples.is_constant(graph, node);
        let is_equal = |&it: &Node| {
            (!is_dull || self.differing(graph, [it, node]).1) && self.are_equal(graph, it, node)
        };
        let Some(equal) = candidates.find(is_equal) else {
            self.by_signature.entry(signature).or_default().push(node);
            return node;
        };
        self.makers.insert(equal, BOTH_SIDES);
        self.merged.insert(node, equal);
        equal
    }

    pub(super) fn are_equal(&mut self, graph: &mut Graph, a: Node, b: Node) -> bool {
        self.are_equal_within(graph, [a, b], MOST_CONGRUENT_DEPTH, true)
    }

    fn look_alike(&mut self, graph: &Graph, [a, b]: [Node; 2]) -> bool {
        a == b || self.samples.signature(graph, a) == self.samples.signature(graph, b)
    }

    fn are_equal_within(
        &mut self,
        graph: &mut Graph,
        pair @ [a, b]: [Node; 2],
        depth: u32,
        may_solve: bool,
    ) -> bool {
        if a == b || !self.look_alike(graph, pair) || !graph.spend(1) {
            return a == b;
        }
        if let Some(&known) = self.compared.get(&pair) {
            return known;
        }
        let is_equal = depth > 0 && self.are_congruent(graph, pair, depth - 1)
            || may_solve && self.solve(graph, pair);
        if is_equal || may_solve {
            self.compared.insert(pair, is_equal);
        }
        is_equal
    }

    /// Whether they do the same to equal operands.
    fn are_congruent(&mut self, graph: &mut Graph, [a, b]: [Node; 2], depth: u32) -> bool {
        if graph.operator(a) != graph.operator(b) {
            return false;
        }
        let commutes = match graph.kind(a) {
            Kind::Binary(op, ..) => matches!(
                op,
                Binary::Add | Binary::Mul | Binary::And | Binary::Or | Binary::Xor | Binary::Equal
            ),
            Kind::Deferred(Deferred::Value(it) | Deferred::Flag(it), _) => it.swapped() == Some(it),
            _ => false,
        };
        // The solver does better on the whole of anything else than on each operand.
        let is_hard = graph.is_opaque(a)
            || matches!(graph.kind(a), Kind::Deferred(..) | Kind::Binary(Binary::Mul, ..));
        let (own, mut others) = (graph.operands(a), graph.operands(b));
        if commutes && !self.look_alike(graph, [own[0], others[0]]) {
            others.swap(0, 1);
        }
        let mut pairs = own.into_iter().zip(others).map(<[Node; 2]>::from);
        pairs.clone().all(|it| self.look_alike(graph, it))
            && pairs.all(|it| self.are_equal_within(graph, it, depth, is_hard))
    }

    /// The nodes that only one of the two is made of, down to those that both functions have.
    /// With them, whether both are made of all of the latter.
    fn differing(&self, graph: &Graph, roots: [Node; 2]) -> (FxHashSet<Node>, bool) {
        let mut users: FxHashMap<Node, u8> = roots.into_iter().zip([1, 2]).collect();
        let (mut pending, mut inside) = (BinaryHeap::from(roots), FxHashSet::default());
        let mut are_related = true;
        while let Some(node) = pending.pop().filter(|_| inside.len() < MOST_NODES) {
            let sides = users[&node];
            let is_shared = sides == BOTH_SIDES || self.makers.get(&node) == Some(&BOTH_SIDES);
            if graph.is_opaque(node) || is_shared && !only_moves_bits(graph, node) {
                are_related &= sides == BOTH_SIDES || graph.value(node).is_some();
                continue;
            }
            inside.insert(node);
            for operand in graph.operands(node) {
                let known = users.entry(operand).or_insert_with(|| {
                    pending.push(operand);
                    0
                });
                *known |= sides;
            }
        }
        (inside, are_related)
    }

    fn solve(&mut self, graph: &mut Graph, roots: [Node; 2]) -> bool {
        let (mut inside, mut refutations) = (self.differing(graph, roots).0, 0);
        for _ in 0..MOST_DEEPENINGS {
            let mut cone = Cone::new(graph, false);
            let is_inside = |node: Node| {
                (inside.contains(&node) || only_moves_bits(graph, node)).then_some(node)
            };
            let [a, b] = roots.map(|root| cone.copy(graph, root, is_inside));
            let is_same = cone.graph.binary(Binary::Equal, a, b);
            let differs = cone.graph.not(is_same);
            if cone.graph.is_exhausted() || !graph.spend(inside.len()) {
                return false;
            }
            let is_shown =
                |seed: u64| Samples::new(seed, cone.constants()).is_ever_set(&cone.graph, differs);
            if differs == Node::ZERO {
                return true;
            }
            if !(0..SAMPLE_ROUNDS).any(is_shown) {
                match self.can_hold(Query::new(&cone.graph, differs).text()) {
                    Some(true) if refutations < MOST_REFUTATIONS => refutations += 1,
                    answer => return answer == Some(false),
                }
            }
            // They differ for some values of what was cut off, which may never have those.
            let count = inside.len();
            inside.extend(cone.variables.iter().map(|it| it.1).filter(|&it| !graph.is_opaque(it)));
            if inside.len() == count {
                break;
            }
        }
        false
    }

    fn can_hold(&mut self, query: &str) -> Option<bool> {
        if let Some(&known) = self.answers.get(query) {
            return known;
        }
        let printed = self.solver.filter(|_| self.queries_left > 0).and_then(|it| it.solve(query));
        self.has_solver |= printed.is_some();
        let answer = printed.and_then(|it| match it.lines().next() {
            Some("sat") => Some(true),
            Some("unsat") => Some(false),
            _ => None,
        });
        // One that reaches the solver's limit takes far longer than the rest.
        self.queries_left = self.queries_left.saturating_sub(if answer.is_some() {
            1
        } else {
            self.queries_left.div_ceil(2).max(24)
        });
        match answer {
            Some(true) => {}
            Some(false) => self.lemmas.push(query.into()),
            None => self.unanswered = Some(query.into()),
        }
        self.answers.insert(query.into(), answer);
        answer
    }
}

/// Cutting these off would hide which bits two nodes share.
fn only_moves_bits(graph: &Graph, node: Node) -> bool {
    matches!(
        graph.kind(node),
        Kind::Field(..)
            | Kind::Join(..)
            | Kind::Signed(..)
            | Kind::Decision(..)
            | Kind::Deferred(Deferred::OneNan(_), _)
    )
}
