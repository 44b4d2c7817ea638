//! Terms as a graph in which equal nodes are one, for proofs.
//!
//! A node is a value in one lane, which may be any. Each is simplified as it is made, so most
//! rewrites leave the very node that the input had. `tests` holds every rule against the evaluator.

mod arithmetic;
mod booleans;
mod cone;
mod fields;
mod masks;
mod samples;
mod smt;
mod symbol;
#[cfg(test)]
mod tests;

pub(crate) use cone::Cone;
pub(crate) use samples::Samples;
pub(crate) use smt::Query;
pub(crate) use symbol::Deferred;

use super::float::Format;
use super::semantics::{Binary, Ieee, ModeRules, Unary};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// A node's operands are older than it, and so have lower numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node(pub u32);

impl Node {
    pub(crate) const ZERO: Self = Self(0);
    pub(crate) const ONE: Self = Self(1);
    /// A word of ones.
    pub(crate) const ONES: Self = Self(2);
    /// Whether the lane is in the upper half of a wave of 64.
    pub(crate) const UPPER_HALF: Self = Self(3);
    /// The word that stands wherever bits are undefined.
    pub(crate) const UNDEFINED: Self = Self(4);
}

pub(crate) type Operands = SmallVec<[Node; 5]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    /// The high half first. An `i128` would make every node larger.
    Constant(i64, u64),
    /// An uninterpreted function with this key, of the list of operands with this number.
    Unknown(u64, u32),
    Unary(Unary, Node),
    Binary(Binary, Node, Node),
    Select(Node, Node, Node),
    /// The rounding mode comes first.
    Ieee(Ieee, Format, [Node; 4]),
    /// A float operation that is written out only for a solver. The mode register comes last.
    Deferred(Deferred, [Node; 5]),
    /// An offset and a size.
    Field(Node, u8, u8),
    /// The first, shifted left so far, above the second.
    Join(Node, Node, u8),
    /// So many bits, as a signed number.
    Signed(Node, u8),
    /// A truth value as a decision diagram: an atom, and what follows if it holds and if not.
    Decision(Node, Node, Node),
    /// The word that has a truth value's bit for each lane of the lower or the upper half.
    Ballot(Node, bool),
    /// A lane's own bit of a word, if it is in that half.
    LaneBit(Node, bool),
    /// Whether a truth value holds in some lane.
    Any(Node),
}

/// What is known of a node's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Facts {
    /// It is below 2 to this power, and if signed, not below the negative of that.
    pub width: u8,
    pub is_signed: bool,
    /// Whether lanes may disagree on it.
    pub varies: bool,
    pub is_undefined: bool,
    /// Whether it is an unknown that reads its operands in other lanes.
    pub crosses_lanes: bool,
    /// The last segment, in the order of the proof, whose unknowns it depends on.
    pub segment: u32,
}

impl Facts {
    pub(crate) fn unsigned(width: u8) -> Self {
        Self { width, ..Self::default() }
    }
}

const MOST_BITS: u32 = 127;
const MOST_DEPTH: u32 = 600;

pub(crate) struct Graph {
    nodes: Vec<(Kind, Facts)>,
    known: FxHashMap<Kind, Node>,
    lists: Vec<Operands>,
    known_lists: FxHashMap<Operands, u32>,
    decided: FxHashMap<[Node; 3], Node>,
    constrained: FxHashMap<[Node; 2], Node>,
    lane_bits: FxHashMap<(Node, bool), Node>,
    rules: ModeRules,
    is_wave64: bool,
    /// Steps left. With none, nodes are no longer right and nothing may be concluded.
    fuel: u64,
    depth: u32,
}

impl Graph {
    pub(crate) fn new(rules: ModeRules, wave_size: u8, size: usize, fuel: u64) -> Self {
        let mut graph = Self {
            nodes: Vec::with_capacity(size),
            known: FxHashMap::with_capacity_and_hasher(size, Default::default()),
            lists: vec![Operands::new()],
            known_lists: FxHashMap::default(),
            decided: FxHashMap::default(),
            constrained: FxHashMap::default(),
            lane_bits: FxHashMap::default(),
            rules,
            is_wave64: wave_size == 64,
            fuel,
            depth: 0,
        };
        for value in [0, 1, u32::MAX] {
            graph.constant(value.into());
        }
        graph.unknown(0, &[], Facts { varies: true, ..Facts::unsigned(1) });
        graph.unknown(0, &[], Facts { is_undefined: true, ..Facts::unsigned(32) });
        graph
    }

    /// Returns whether there was enough.
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(steps as u64);
        self.fuel > 0
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    /// Starts one level of a recursion whose depth grows with the function.
    pub(crate) fn descend(&mut self) -> Option<()> {
        if self.depth >= MOST_DEPTH {
            self.fuel = 0;
        }
        self.spend(1).then(|| self.depth += 1)
    }

    pub(crate) fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub(crate) fn kind(&self, node: Node) -> Kind {
        self.nodes[node.0 as usize].0
    }

    pub(crate) fn facts(&self, node: Node) -> Facts {
        self.nodes[node.0 as usize].1
    }

    pub(crate) fn assume_uniform(&mut self, node: Node) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop() {
            let (kind, facts) = &mut self.nodes[node.0 as usize];
            // A condition is uniform through its atoms, as LLVM's analysis sees it.
            if node != Node::UPPER_HALF
                && std::mem::replace(&mut facts.varies, false)
                && let Kind::Decision(atom, if_set, if_clear) = *kind
            {
                pending.extend([atom, if_set, if_clear]);
            }
        }
    }

    pub(crate) fn constant(&mut self, value: i128) -> Node {
        self.make(Kind::Constant((value >> 64) as i64, value as u64))
    }

    pub(crate) fn value(&self, node: Node) -> Option<i128> {
        match self.kind(node) {
            Kind::Constant(high, low) => Some(i128::from(high) << 64 | i128::from(low)),
            _ => None,
        }
    }

    /// `facts` has its width, and what it adds to the facts of its operands. One that crosses lanes
    /// varies only if `facts` says so.
    pub(crate) fn unknown(&mut self, key: u64, operands: &[Node], facts: Facts) -> Node {
        let flags = [facts.varies, facts.is_undefined, facts.crosses_lanes].map(u64::from);
        let key = super::bits::mix_all([key, facts.width.into(), facts.segment.into()])
            ^ (flags[0] | flags[1] << 1 | flags[2] << 2);
        let kind = Kind::Unknown(key, self.list(operands));
        if let Some(&node) = self.known.get(&kind) {
            return node;
        }
        let inherited = self.inherited(operands);
        let facts = Facts {
            varies: facts.varies || inherited.varies && !facts.crosses_lanes,
            // An uninterpreted result cannot cancel an undefined operand against another.
            is_undefined: facts.is_undefined,
            segment: facts.segment.max(inherited.segment),
            ..facts
        };
        self.add(kind, facts)
    }

    fn list(&mut self, operands: &[Node]) -> u32 {
        if operands.is_empty() {
            return 0;
        }
        *self.known_lists.entry(operands.into()).or_insert_with(|| {
            self.lists.push(operands.into());
            self.lists.len() as u32 - 1
        })
    }

    pub(crate) fn operands(&self, node: Node) -> Operands {
        self.operands_of(self.kind(node))
    }

    fn operands_of(&self, kind: Kind) -> Operands {
        use Kind::*;
        match kind {
            Constant(..) => Operands::new(),
            Unknown(_, list) => self.lists[list as usize].clone(),
            Unary(_, a) | Field(a, ..) | Signed(a, _) | Ballot(a, _) | LaneBit(a, _) | Any(a) => {
                smallvec![a]
            }
            Binary(_, a, b) | Join(a, b, _) => smallvec![a, b],
            Select(a, b, c) | Decision(a, b, c) => smallvec![a, b, c],
            Ieee(_, _, operands) => operands[..].into(),
            Deferred(_, operands) => operands.into(),
        }
    }

    /// What is left of a node without its operands.
    pub(crate) fn operator(&self, node: Node) -> Kind {
        use Kind::*;
        let none = Node::ZERO;
        match self.kind(node) {
            constant @ Constant(..) => constant,
            Unknown(key, list) => Unknown(key, self.lists[list as usize].len() as u32),
            Unary(op, _) => Unary(op, none),
            Binary(op, ..) => Binary(op, none, none),
            Select(..) => Select(none, none, none),
            Ieee(op, format, _) => Ieee(op, format, [none; 4]),
            Deferred(it, _) => Deferred(it, [none; 5]),
            Field(_, offset, bits) => Field(none, offset, bits),
            Join(_, _, at) => Join(none, none, at),
            Signed(_, bits) => Signed(none, bits),
            Decision(..) => Decision(none, none, none),
            Ballot(_, half) => Ballot(none, half),
            LaneBit(_, half) => LaneBit(none, half),
            Any(_) => Any(none),
        }
    }

    /// Whether its value does not follow from its operands' in the same lane, as far as a proof knows.
    pub(crate) fn is_opaque(&self, node: Node) -> bool {
        use Kind::*;
        match self.kind(node) {
            Deferred(it, _) => it.is_approximate(),
            Ieee(op, ..) => matches!(op, self::Ieee::Approximate(_)),
            kind => matches!(kind, Unknown(..) | Ballot(..) | LaneBit(..) | Any(_)),
        }
    }

    /// The node as it is given, with no rule applied.
    pub(crate) fn make(&mut self, kind: Kind) -> Node {
        if let Some(&node) = self.known.get(&kind) {
            return node;
        }
        let inherited = self.inherited(&self.operands_of(kind));
        let (width, is_signed) = self.range(kind);
        let varies = match kind {
            Kind::Ballot(..) | Kind::Any(_) => false,
            Kind::LaneBit(..) => true,
            _ => inherited.varies,
        };
        let (width, is_signed) = (width.min(MOST_BITS) as u8, is_signed || width > MOST_BITS);
        self.add(kind, Facts { width, is_signed, varies, ..inherited })
    }

    fn add(&mut self, kind: Kind, facts: Facts) -> Node {
        let node = Node(self.nodes.len() as u32);
        self.spend(1);
        self.nodes.push((kind, facts));
        self.known.insert(kind, node);
        node
    }

    fn inherited(&self, operands: &[Node]) -> Facts {
        operands.iter().map(|&it| self.facts(it)).fold(Facts::default(), |all, it| Facts {
            varies: all.varies || it.varies,
            is_undefined: all.is_undefined || it.is_undefined,
            segment: all.segment.max(it.segment),
            ..all
        })
    }

    /// The width, which may be too large to hold, and whether it is signed.
    fn range(&self, kind: Kind) -> (u32, bool) {
        let of = |node: Node| (u32::from(self.facts(node).width), self.facts(node).is_signed);
        let either = |a: Node, b: Node| (of(a).0.max(of(b).0), of(a).1 || of(b).1);
        match kind {
            Kind::Constant(high, low) => {
                let value = i128::from(high) << 64 | i128::from(low);
                (128 - (value ^ value >> 127).leading_zeros(), value < 0)
            }
            Kind::Unary(Unary::Reverse, _) => (64, false),
            Kind::Unary(..) => (8, false),
            Kind::Binary(op, a, b) => match op {
                Binary::Add => (either(a, b).0 + 1, either(a, b).1),
                Binary::Sub => (either(a, b).0 + u32::from(either(a, b).1), true),
                Binary::Mul => (of(a).0 + of(b).0 + u32::from(either(a, b).1), either(a, b).1),
                Binary::And => {
                    [of(a), of(b)].into_iter().filter(|it| !it.1).min().unwrap_or(either(a, b))
                }
                Binary::Or | Binary::Xor => either(a, b),
                Binary::ShiftLeft if of(b).1 || of(b).0 > 6 => (128, true),
                Binary::ShiftLeft => (of(a).0 + (1 << of(b).0) - 1, of(a).1),
                Binary::ShiftRight => of(a),
                Binary::Signed => (128, true),
                Binary::Less | Binary::Equal => (1, false),
            },
            Kind::Select(_, a, b) => either(a, b),
            Kind::Ieee(Ieee::ToInteger, ..) => (128, true),
            Kind::Ieee(_, format, _) => (format.bits().into(), false),
            Kind::Deferred(it, _) => (it.bits().into(), false),
            Kind::Field(_, _, bits) => (bits.into(), false),
            Kind::Join(high, _, at) => (of(high).0 + u32::from(at), of(high).1),
            Kind::Signed(_, bits) => (u32::from(bits) - 1, true),
            Kind::Ballot(..) => (32, false),
            Kind::Decision(..) | Kind::LaneBit(..) | Kind::Any(_) => (1, false),
            Kind::Unknown(..) => unreachable!("an unknown is given its width"),
        }
    }

    /// Whether it is unsigned, and has no more than so many bits.
    pub(crate) fn fits(&self, node: Node, bits: u8) -> bool {
        let facts = self.facts(node);
        !facts.is_signed && facts.width <= bits
    }
}
