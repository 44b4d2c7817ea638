//! A wrong rule would be a false proof. Each is held against the evaluator on whole waves, and the
//! text for the solver is held against the evaluator by the solver.

use super::*;
use crate::interp::bits::{low_bits, mix};
use crate::interp::cross_check::run_tool;
use crate::interp::machine::Style;
use crate::interp::semantics::{Expr, Mode, Operation, Term};

const FORMATS: [Format; 4] = [Format::F16, Format::Bf16, Format::F32, Format::F64];
const BINARY: [Binary; 11] = {
    use Binary::*;
    [Add, Sub, Mul, And, Or, Xor, ShiftLeft, ShiftRight, Signed, Less, Equal]
};

fn scale() -> u64 {
    std::env::var("DIFFTEST_SCALE").map_or(1, |it| it.parse().unwrap())
}

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = mix(self.0, 1);
        self.0
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.next() as usize % items.len()]
    }

    fn bits(&mut self, count: u8) -> i128 {
        let style = self.pick(&[Style::Random, Style::Mixed, Style::Edges]);
        let [low, high] = [0; 2].map(|_| u64::from(style.draw(self.next(), &[])));
        ((high << 32 | low) & low_bits(count)).into()
    }
}

/// A value for each of some lanes, or for each of all states at a small width.
type Row = Vec<i128>;

/// Builds random terms twice: as nodes, through the rules, and as plain numbers.
struct Twins {
    graph: Graph,
    terms: Vec<(Node, Row)>,
    rows: FxHashMap<Node, Row>,
    random: Random,
    lanes: usize,
}

impl Twins {
    fn new(seed: u64, wave_size: u8, lanes: usize) -> Self {
        let graph = Graph::new(ModeRules::default(), wave_size, 0, u64::MAX);
        let upper = (0..lanes).map(|lane| (lane >= 32).into()).collect();
        let rows = [(Node::UPPER_HALF, upper)].into_iter().collect();
        Self { graph, terms: Vec::new(), rows, random: Random(seed), lanes }
    }

    fn variable(&mut self, width: u8, varies: bool, row: Row) {
        let facts = Facts { varies, ..Facts::unsigned(width) };
        let node = self.graph.unknown(self.terms.len() as u64 + 1, &[], facts);
        self.rows.insert(node, row.clone());
        self.terms.push((node, row));
    }

    fn constant(&mut self, value: i128) -> (Node, Row) {
        (self.graph.constant(value), vec![value; self.lanes])
    }

    /// Recent terms are likelier, so that they nest.
    fn term(&mut self) -> (Node, Row) {
        let reach = self.random.pick(&[3, 8, usize::MAX]).min(self.terms.len());
        self.terms[self.terms.len() - 1 - self.random.next() as usize % reach].clone()
    }

    fn binary(&mut self, op: Binary, a: &(Node, Row), b: &(Node, Row)) -> (Node, Row) {
        let row = a.1.iter().zip(&b.1).map(|(&a, &b)| a.binary(op, b)).collect();
        (self.graph.binary(op, a.0, b.0), row)
    }

    fn low(&mut self, a: &(Node, Row), bits: u8) -> (Node, Row) {
        let mask = self.constant((1 << bits) - 1);
        self.binary(Binary::And, a, &mask)
    }

    fn grow(&mut self, counts: &[u8]) {
        let (a, op) = (self.term(), self.random.pick(&BINARY));
        let count = self.random.pick(counts);
        let term = match (self.random.next() % 8, op) {
            (0, _) => {
                let (b, c) = (self.term(), self.term());
                let row = (0..self.lanes).map(|it| a.1[it].select(b.1[it], c.1[it])).collect();
                (self.graph.select(a.0, b.0, c.0), row)
            }
            (1 | 2, _) => self.low(&a, count),
            (3, Binary::ShiftLeft | Binary::ShiftRight | Binary::Signed) => {
                let b = self.term();
                let b = self.low(&b, 5);
                self.binary(op, &a, &b)
            }
            (_, Binary::ShiftLeft | Binary::ShiftRight | Binary::Signed) => {
                let b = self.constant(count.into());
                self.binary(op, &a, &b)
            }
            (3 | 4, _) => {
                let (value, run) = (self.random.bits(count.clamp(1, 64)), (1 << count) - 1);
                let offset = self.random.pick(counts) / 2;
                let value = self.random.pick(&[0, 1, -1, value, -value, run, run << offset]);
                let b = self.constant(value);
                if self.random.next() & 1 == 0 {
                    self.binary(op, &a, &b)
                } else {
                    self.binary(op, &b, &a)
                }
            }
            _ => {
                let b = self.term();
                self.binary(op, &a, &b)
            }
        };
        self.add(term);
    }

    fn grow_mask(&mut self) {
        let (a, size) = (self.term(), self.lanes as u8);
        let is_set = self.graph.is_nonzero(a.0);
        let term = match self.random.next() % 4 {
            0 => (self.graph.any(is_set), vec![a.1.iter().any(|&it| it != 0).into(); self.lanes]),
            1 => {
                let mask = self.low(&a, size);
                (
                    self.graph.lane_bit(mask.0),
                    (0..).zip(mask.1).map(|(lane, it): (u8, i128)| it >> lane & 1).collect(),
                )
            }
            2 => {
                let care = self.term();
                let is_cared = self.graph.is_nonzero(care.0);
                let simpler = self.graph.given(is_set, is_cared);
                let row = a.1.iter().zip(care.1).map(|(&a, care)| (a != 0 && care != 0).into());
                (self.graph.both(simpler, is_cared), row.collect())
            }
            _ => {
                let mask =
                    (0..).zip(&a.1).map(|(lane, &it): (u8, _)| i128::from(it != 0) << lane).sum();
                (self.graph.mask(is_set), vec![mask; self.lanes])
            }
        };
        self.add(term);
    }

    #[track_caller]
    fn add(&mut self, (node, expected): (Node, Row)) {
        assert_eq!(self.row(node), expected, "{:?}", self.graph.kind(node));
        let facts = self.graph.facts(node);
        let fits = |it: &i128| {
            if facts.is_signed {
                (it ^ it >> 127) >> facts.width == 0
            } else {
                it >> facts.width == 0
            }
        };
        assert!(expected.iter().all(fits), "{:?} is wider than {facts:?}", self.graph.kind(node));
        assert!(facts.varies || expected.iter().all(|&it| it == expected[0]));
        self.terms.push((node, expected));
    }

    fn row(&mut self, node: Node) -> Row {
        if let Some(known) = self.rows.get(&node) {
            return known.clone();
        }
        let operands: Vec<Row> =
            self.graph.operands(node).into_iter().map(|it| self.row(it)).collect();
        let lanes = 0..self.lanes;
        let row: Row = match self.graph.kind(node) {
            Kind::Any(_) => vec![operands[0].contains(&1).into(); self.lanes],
            Kind::LaneBit(..) => lanes.map(|lane| operands[0][lane] >> (lane % 32) & 1).collect(),
            Kind::Ballot(_, is_upper) => {
                let half = operands[0].iter().skip(32 * usize::from(is_upper)).take(32);
                vec![(0..).zip(half).map(|(lane, it): (u8, _)| it << lane).sum(); self.lanes]
            }
            _ => lanes.map(|lane| self.graph.evaluate(node, |nth| operands[nth][lane])).collect(),
        };
        self.rows.insert(node, row.clone());
        row
    }
}

#[test]
fn every_rule_holds_for_all_values_of_a_small_width() {
    for seed in 0..400 * scale() {
        // The states stand where lanes would, so a constant is never taken for a mask.
        let mut twins = Twins::new(seed, 32, 512);
        for (offset, width) in [(0, 4), (4, 4), (8, 1)] {
            twins.variable(
                width,
                true,
                (0..512).map(|it| Expr(it).field(offset, width).0).collect(),
            );
        }
        (0..30).for_each(|_| twins.grow(&[0, 1, 2, 3, 4, 5, 8]));
    }
}

#[test]
fn every_rule_holds_on_words_and_masks_in_a_whole_wave() {
    for seed in 0..3000 * scale() {
        let size = [32, 64][seed as usize % 2];
        let mut twins = Twins::new(seed, size, size.into());
        for (width, varies) in
            [(32, false), (64, false), (1, false), (32, true), (64, true), (1, true), (1, true)]
        {
            let mut row: Row = (0..size).map(|_| twins.random.bits(width)).collect();
            if !varies {
                row = vec![row[0]; row.len()];
            }
            twins.variable(width, varies, row);
        }
        for _ in 0..40 {
            match twins.random.next() % 4 {
                0 if seed % 4 < 2 => twins.grow_mask(),
                _ => twins.grow(&[1, 8, 16, 16, 31, 32, 32, 32, 33, 64, 64]),
            }
        }
    }
}

#[test]
fn an_address_is_split_into_a_base_and_its_constant() {
    let mut twins = Twins::new(0, 32, 32);
    let row = (0..32).map(|_| twins.random.bits(64)).collect();
    twins.variable(64, true, row);
    let base = twins.terms[0].0;
    let mut address = base;
    for addend in [0xffff_fff0, 5 << 32 | 24] {
        let addend = twins.graph.constant(addend);
        let sum = twins.graph.binary(Binary::Add, address, addend);
        let [low, high] = [0, 32].map(|offset| twins.graph.field(sum, offset, 32));
        address = twins.graph.join(high, low, 32);
    }
    assert_eq!(twins.graph.without_addend(address, 64), (base, 0xffff_fff0 + (5 << 32 | 24)));
}

/// A node of a graph, the values of its variables, and its own.
type Evaluated = (Graph, Node, Vec<(Node, i128)>, i128);

/// Has the solver say of each node, with its variables fixed, whether it can differ from the value.
fn solver_agrees(cases: Vec<Evaluated>) {
    let script = |(graph, node, variables, expected): &mut Evaluated| {
        let expected = graph.constant(*expected);
        let is_right = graph.make(Kind::Binary(Binary::Equal, *node, expected));
        let is_wrong = graph.not(is_right);
        let query = Query::new(graph, is_wrong);
        let fixed = variables.iter().filter_map(|&(variable, value)| {
            let (name, size) = (query.variable(variable)?, graph.facts(variable).width);
            Some(format!("(assert (= {name} (_ bv{value} {size})))\n"))
        });
        query.text().replace("(check-sat)", &(fixed.collect::<String>() + "(check-sat)\n(reset)"))
    };
    let scripts: Vec<String> = cases.into_iter().map(|mut it| script(&mut it)).collect();
    let printed = run_tool("z3", &["-in"], &scripts.concat()).stdout;
    let answers: Vec<&str> = printed.lines().collect();
    for (script, answer) in scripts.iter().zip(&answers) {
        assert_eq!(*answer, "unsat", "{script}");
    }
    assert_eq!(answers.len(), scripts.len());
}

/// A node of this kind with no rule applied, on variables that have these values.
fn case(operands: &[(u8, i128)], kind: impl FnOnce(&mut Graph, &[Node]) -> Kind) -> Evaluated {
    let mut twins = Twins::new(0, 32, 1);
    operands.iter().for_each(|&(width, value)| twins.variable(width, true, vec![value]));
    let variables: Vec<(Node, i128)> = twins.terms.iter().map(|it| (it.0, it.1[0])).collect();
    let kind = kind(&mut twins.graph, &variables.iter().map(|it| it.0).collect::<Vec<_>>());
    let node = twins.graph.make(kind);
    let expected = twins.row(node)[0];
    (twins.graph, node, variables, expected)
}

#[test]
fn the_solver_reads_each_operator_on_bits_as_the_evaluator_does() {
    let random = &mut Random(1);
    let mut one = |nth: usize| {
        let operands =
            [0; 3].map(|_| random.pick(&[1, 5, 16, 32, 64])).map(|it| (it, random.bits(it)));
        let (is_signed, offset, bits) =
            (random.next(), random.next() as u8 % 40, random.next() as u8 % 40 + 1);
        case(&operands, |graph, variables| {
            let [a, b, c] = [0, 1, 2].map(|it| match is_signed >> it & 1 {
                0 => variables[it],
                _ => graph.make(Kind::Signed(variables[it], operands[it].0)),
            });
            match nth % 19 {
                nth @ ..11 => Kind::Binary(BINARY[nth], a, b),
                11 => Kind::Unary(Unary::CountOnes, a),
                12 => Kind::Unary(Unary::BitLength, a),
                13 => Kind::Unary(Unary::Reverse, a),
                14 => Kind::Select(a, b, c),
                15 => Kind::Field(a, offset, bits),
                16 => Kind::Join(
                    a,
                    variables[1],
                    operands[1].0.min(63).max(graph.facts(variables[1]).width),
                ),
                17 => Kind::Signed(variables[0], operands[0].0),
                _ => Kind::Decision(a, Node::ZERO, Node::ONE),
            }
        })
    };
    let cases = (0..19 * 12 * scale() as usize).map(&mut one);
    // A join that would not fit is never made.
    solver_agrees(
        cases
            .filter(|it| !matches!(it.0.kind(it.1), Kind::Join(..)) || it.0.facts(it.1).width < 127)
            .collect(),
    );
}

/// The evaluator is held against rustc_apfloat in `semantics`.
#[test]
fn the_solver_reads_each_operator_on_floats_as_the_evaluator_does() {
    let random = &mut Random(2);
    let one = |nth: usize| {
        let (format, source) = (FORMATS[nth / 8 % 4], random.pick(&FORMATS));
        let op = [
            Ieee::Add,
            Ieee::Mul,
            Ieee::Fma,
            Ieee::Scale,
            Ieee::ToIntegral,
            Ieee::From(source),
            Ieee::FromInteger,
            Ieee::ToInteger,
        ][nth % 8];
        let (float, power) = (format.bits(), random.pick(&[3, 9, 32]));
        let widths = match op {
            Ieee::Scale => [2, float, power, float],
            Ieee::From(source) => [2, source.bits(), float, float],
            Ieee::FromInteger => [2, 32, float, float],
            _ => [2, float, float, float],
        };
        let (operands, fixed_power) =
            (widths.map(|it| (it, random.bits(it))), random.pick(&[None, Some(1), Some(-1)]));
        case(&operands, |graph, variables| {
            let mut operands: [Node; 4] = variables.try_into().unwrap();
            match op {
                Ieee::Scale => {
                    operands[2] = fixed_power
                        .map(|it| graph.constant(it))
                        .unwrap_or_else(|| graph.signed(operands[2], power))
                }
                Ieee::FromInteger => operands[1] = graph.signed(operands[1], 32),
                _ => {}
            }
            Kind::Ieee(op, format, operands)
        })
    };
    solver_agrees((0..32 * 8 * scale() as usize).map(one).collect());
}

/// The operation of each opcode that has one, and the width of each of its operands.
fn operations() -> Vec<(Operation, Vec<u8>)> {
    let release = difftest_amdgpu::Release::NEWEST;
    let mut known: Vec<_> = release
        .opcodes()
        .filter_map(|it| crate::interp::decode::operation_of(it.desc(release)))
        .collect();
    known.sort_by_key(|it| (it.0.identity(), it.0.variant()));
    known.dedup();
    known
}

#[test]
fn every_operation_is_the_same_as_nodes_as_it_is_on_numbers() {
    let operations = operations();
    assert!(operations.len() > 300);
    for (seed, (operation, widths)) in (0..).zip(operations) {
        let mut twins = Twins::new(seed, 32, 48 * scale() as usize);
        for width in widths.iter().copied().chain([0; 4]).take(4).chain([8]) {
            let row = (0..twins.lanes)
                .map(|_| if width == 0 { 0 } else { twins.random.bits(width) })
                .collect();
            if width == 0 {
                twins.terms.push((Node::ZERO, row))
            } else {
                twins.variable(width, true, row)
            }
        }
        let terms = twins.terms.clone();
        let on_numbers = |operation: Operation, order: [usize; 4], lane: usize| {
            let mode = Mode { register: Expr(terms[4].1[lane]), rules: ModeRules::default() };
            operation.apply(order.map(|it| Expr(terms[it].1[lane])), mode).map(|it| it.0)
        };
        let nodes = twins.graph.operation(operation, std::array::from_fn(|nth| terms[nth].0));
        for (part, node) in nodes.into_iter().enumerate() {
            let written_out = match twins.graph.kind(node) {
                Kind::Deferred(meaning, operands) => twins.graph.written_out(meaning, operands),
                _ => node,
            };
            let expected: Row = (0..twins.lanes)
                .map(|lane| on_numbers(operation, [0, 1, 2, 3], lane)[part])
                .collect();
            let expected: Row = expected.into_iter().map(|it| it & i128::from(u64::MAX)).collect();
            assert_eq!(
                [twins.row(node), twins.row(written_out)],
                [expected.clone(), expected.clone()],
                "{operation:?}"
            );
            let canonical = |it: i128| {
                operation
                    .result
                    .format()
                    .filter(|_| part == 0)
                    .map_or(it, |format| Expr(it).with_one_nan(format).0)
            };
            if let Some(swapped) =
                operation.swapped().filter(|_| part == 0 || !operation.flag_tells_order())
            {
                let other = (0..twins.lanes)
                    .map(|lane| canonical(on_numbers(swapped, [1, 0, 2, 3], lane)[part]));
                assert!(
                    other.eq(expected.into_iter().map(canonical)),
                    "{operation:?} does not commute"
                );
            }
        }
    }
}
