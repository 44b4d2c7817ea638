//! Builds nodes from the same expressions that the trials evaluate.

use super::{Graph, Kind, Node};
use crate::interp::float::Format;
use crate::interp::program::{Finish, Source, View};
use crate::interp::semantics::{Binary, Expr, Ieee, Mode, ModeRules, Operation, Term, Unary};
use difftest_mir::InstFlags;
use std::cell::RefCell;

/// A part of a float instruction's meaning. Most come through a pass as they were, so writing
/// them out would only cost time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Deferred {
    Value(Operation),
    Flag(Operation),
    OneNan(Format),
    /// With whether it has `nsz`.
    Canonical(Format, bool),
    /// With that, omod and clamp.
    Modified(Format, bool, u8, bool),
}

impl Deferred {
    pub(super) fn bits(self) -> u8 {
        match self {
            Self::Value(operation) => operation.result.bits(),
            Self::Flag(_) => 1,
            Self::OneNan(format) | Self::Canonical(format, _) | Self::Modified(format, ..) => {
                format.bits()
            }
        }
    }

    /// Whether the model only comes close to the hardware, so that no proof may look inside.
    pub(super) fn is_approximate(self) -> bool {
        matches!(self, Self::Value(it) | Self::Flag(it) if it.op.is_approximate())
    }

    pub(super) fn apply<T: Term>(
        self,
        [a, b, c, d, register]: [Expr<T>; 5],
        rules: ModeRules,
    ) -> Expr<T> {
        let mode = Mode { register, rules };
        let finish = |nsz: bool, omod, clamp| Finish {
            omod,
            clamp,
            flags: if nsz { InstFlags::NSZ } else { InstFlags::empty() },
        };
        let whole = match self {
            Self::Value(operation) => operation.apply([a, b, c, d], mode)[0],
            Self::Flag(operation) => operation.apply([a, b, c, d], mode)[1],
            Self::OneNan(format) => a.with_one_nan(format),
            Self::Canonical(format, nsz) => finish(nsz, 0, false).canonical(format, a, mode),
            Self::Modified(format, nsz, omod, clamp) => {
                finish(nsz, omod, clamp).modified(format, a, mode)
            }
        };
        whole.low(self.bits())
    }
}

/// A constant needs no graph, and is kept out of it until it meets a node.
#[derive(Clone, Copy)]
pub(crate) enum Symbol<'a> {
    Constant(i128),
    Node(&'a RefCell<&'a mut Graph>, Node),
}

impl<'a> Symbol<'a> {
    fn node(self, graph: &mut Graph) -> Node {
        match self {
            Self::Constant(value) => graph.constant(value),
            Self::Node(_, node) => node,
        }
    }

    fn of(graph: &'a RefCell<&'a mut Graph>, node: Node) -> Self {
        graph.borrow().value(node).map_or(Self::Node(graph, node), Self::Constant)
    }

    fn operate<const N: usize>(
        operands: [Self; N],
        evaluate: impl FnOnce([i128; N]) -> i128,
        build: impl FnOnce(&mut Graph, [Node; N]) -> Node,
    ) -> Self {
        let mut graph = None;
        let values = operands.map(|it| match it {
            Self::Constant(value) => value,
            Self::Node(own, _) => {
                graph = Some(own);
                0
            }
        });
        let Some(graph) = graph else { return Self::Constant(evaluate(values)) };
        let node = {
            let graph = &mut **graph.borrow_mut();
            let nodes = operands.map(|it| it.node(graph));
            build(graph, nodes)
        };
        Self::of(graph, node)
    }
}

impl Term for Symbol<'_> {
    fn constant(value: i128) -> Self {
        Self::Constant(value)
    }

    fn unary(self, op: Unary) -> Self {
        Self::operate([self], |[a]| a.unary(op), |graph, [a]| graph.make(Kind::Unary(op, a)))
    }

    fn binary(self, op: Binary, other: Self) -> Self {
        Self::operate(
            [self, other],
            |[a, b]| a.binary(op, b),
            |graph, [a, b]| graph.binary(op, a, b),
        )
    }

    fn select(self, if_nonzero: Self, if_zero: Self) -> Self {
        let operands = [self, if_nonzero, if_zero];
        Self::operate(
            operands,
            |[c, a, b]| c.select(a, b),
            |graph, [c, a, b]| graph.select(c, a, b),
        )
    }

    fn ieee(op: Ieee, format: Format, rounding: Self, [a, b, c]: [Self; 3]) -> Self {
        Self::operate(
            [rounding, a, b, c],
            |[rounding, a, b, c]| i128::ieee(op, format, rounding, [a, b, c]),
            |graph, operands| graph.make(Kind::Ieee(op, format, operands)),
        )
    }
}

impl Graph {
    /// The nodes that `meaning` makes of these.
    pub(crate) fn express<const N: usize, const M: usize>(
        &mut self,
        operands: [Node; N],
        meaning: impl for<'a> FnOnce([Expr<Symbol<'a>>; N], ModeRules) -> [Expr<Symbol<'a>>; M],
    ) -> [Node; M] {
        let (rules, graph) = (self.rules, RefCell::new(self));
        let results = meaning(operands.map(|it| Expr(Symbol::of(&graph, it))), rules);
        results.map(|it| it.0.node(&mut graph.borrow_mut()))
    }

    pub(crate) fn deferred(&mut self, meaning: Deferred, operands: [Node; 5]) -> Node {
        let is_constant = operands.iter().all(|&it| self.value(it).is_some());
        match (meaning, self.kind(operands[0])) {
            _ if is_constant && !meaning.is_approximate() => self.written_out(meaning, operands),
            (Deferred::OneNan(format), Kind::Deferred(Deferred::Canonical(same, _), _))
                if format == same =>
            {
                operands[0]
            }
            _ => self.make(Kind::Deferred(meaning, operands)),
        }
    }

    pub(super) fn written_out(&mut self, meaning: Deferred, operands: [Node; 5]) -> Node {
        self.express(operands, |operands, rules| [meaning.apply(operands, rules)])[0]
    }

    /// The value and the flag of an operation, of four operands and the mode.
    pub(crate) fn operation(&mut self, operation: Operation, operands: [Node; 5]) -> [Node; 2] {
        if operation.has_floats() {
            let mut part = |is_made: bool, meaning: Deferred| {
                if is_made { self.deferred(meaning, operands) } else { Node::ZERO }
            };
            let value = part(!operation.op.is_test(), Deferred::Value(operation));
            return [value, part(operation.has_flag(), Deferred::Flag(operation))];
        }
        self.express(operands, |[a, b, c, d, register], rules| {
            operation.apply([a, b, c, d], Mode { register, rules })
        })
    }

    /// A source's bits, with its modifiers.
    pub(crate) fn modified(&mut self, source: &Source, raw: Node) -> Node {
        let format = source.canonical_format();
        let bare = if format.is_some() { source.viewed(View::Bits) } else { *source };
        let bits = if bare.is_plain() {
            raw
        } else {
            self.express([raw], |[raw], _| [bare.modified(raw)])[0]
        };
        let none = Node::ZERO;
        format
            .map_or(bits, |it| self.deferred(Deferred::OneNan(it), [bits, none, none, none, none]))
    }

    /// A float result as the mode, omod and clamp leave it.
    pub(crate) fn finished(
        &mut self,
        finish: Finish,
        format: Format,
        bits: Node,
        mode: Node,
    ) -> Node {
        let (nsz, none) = (finish.flags.contains(InstFlags::NSZ), Node::ZERO);
        let plain = self.deferred(Deferred::Canonical(format, nsz), [bits, none, none, none, mode]);
        if finish.omod == 0 && !finish.clamp {
            return plain;
        }
        let modified = Deferred::Modified(format, nsz, finish.omod, finish.clamp);
        self.deferred(modified, [plain, none, none, none, mode])
    }
}
