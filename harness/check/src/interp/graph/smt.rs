//! Nodes as SMT-LIB. Each is a signed bit vector, just wide enough for its values.
//!
//! A query is definitions and one assertion. It has no assumption that could fail to hold.

use super::{Graph, Kind, Node};
use crate::interp::float::Format;
use crate::interp::semantics::{Binary, Ieee, Unary};
use rustc_hash::FxHashMap;
use std::fmt::Write;

/// Wide enough to hold any float times any power of two that does not leave every format's range.
const WIDE_EXPONENT: u32 = 15;
const MOST_SCALE: i128 = 4000;

pub(crate) struct Query<'a> {
    graph: &'a Graph,
    text: String,
    /// Numbered in the order of the text, so that the same question is the same text.
    names: FxHashMap<Node, usize>,
}

fn number(value: i128, size: u32) -> String {
    format!("(_ bv{} {size})", value as u128 & u128::MAX >> (128 - size))
}

fn sort(format: Format) -> String {
    let precision = format.fraction_bits() + 1;
    format!("{} {precision}", format.bits() - precision)
}

fn resized(text: String, from: u32, to: u32) -> String {
    match to.cmp(&from) {
        std::cmp::Ordering::Less => format!("((_ extract {} 0) {text})", to - 1),
        std::cmp::Ordering::Equal => text,
        std::cmp::Ordering::Greater => format!("((_ sign_extend {}) {text})", to - from),
    }
}

impl<'a> Query<'a> {
    /// Asks whether `condition` can hold.
    pub(crate) fn new(graph: &'a Graph, condition: Node) -> Self {
        let mut query = Self { graph, text: String::new(), names: FxHashMap::default() };
        let mut pending = vec![condition];
        while let Some(&node) = pending.last() {
            let is_missing =
                |it: &Node| graph.value(*it).is_none() && !query.names.contains_key(it);
            let count = pending.len();
            if is_missing(&node) && !graph.is_opaque(node) {
                pending.extend(graph.operands(node).into_iter().rev().filter(is_missing));
            }
            if pending.len() == count && pending.pop().is_some_and(|it| is_missing(&it)) {
                query.define(node);
            }
        }
        let _ = writeln!(query.text, "(assert {})\n(check-sat)", query.holds(condition));
        query
    }

    /// The name of a variable, if the query has it.
    pub(crate) fn variable(&self, node: Node) -> Option<String> {
        self.names.get(&node).map(|number| format!("v{number}"))
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    fn size(&self, node: Node) -> u32 {
        u32::from(self.graph.facts(node).width) + 1
    }

    /// The node, cut or extended to this size.
    fn at(&self, node: Node, size: u32) -> String {
        match self.graph.value(node) {
            Some(value) => number(value, size),
            None => resized(format!("n{}", self.names[&node]), self.size(node), size),
        }
    }

    fn holds(&self, node: Node) -> String {
        format!("(distinct {} {})", self.at(node, self.size(node)), number(0, self.size(node)))
    }

    fn define(&mut self, node: Node) {
        let (name, size) = (self.names.len(), self.size(node));
        let body = if self.graph.is_opaque(node) {
            let zeros = u32::from(!self.graph.facts(node).is_signed);
            let _ = writeln!(self.text, "(declare-const v{name} (_ BitVec {}))", size - zeros);
            format!("((_ zero_extend {zeros}) v{name})")
        } else {
            self.body(node, size)
        };
        let _ = writeln!(self.text, "(define-fun n{name} () (_ BitVec {size}) {body})");
        self.names.insert(node, name);
    }

    fn body(&self, node: Node, size: u32) -> String {
        let at = |node: Node| self.at(node, size);
        match self.graph.kind(node) {
            Kind::Unary(op, a) => self.unary(op, a, size),
            Kind::Binary(op, a, b) => self.binary(op, a, b, size),
            Kind::Select(condition, a, b) | Kind::Decision(condition, a, b) => {
                format!("(ite {} {} {})", self.holds(condition), at(a), at(b))
            }
            Kind::Field(a, offset, bits) => {
                let end = u32::from(offset) + u32::from(bits);
                format!("(concat #b0 ((_ extract {} {offset}) {}))", end - 1, self.at(a, end))
            }
            Kind::Join(high, low, bits) => {
                format!(
                    "(concat {} {})",
                    self.at(high, size - u32::from(bits)),
                    self.at(low, bits.into())
                )
            }
            Kind::Signed(a, _) => at(a),
            Kind::Ieee(op, format, operands) => self.ieee(op, format, operands),
            kind => unreachable!("a cone has no {kind:?}"),
        }
    }

    fn unary(&self, op: Unary, a: Node, size: u32) -> String {
        let bit = |place: u32| format!("((_ extract {place} {place}) {})", self.at(a, 128));
        let places = 0..if self.graph.facts(a).is_signed { 128 } else { self.size(a) };
        match op {
            Unary::CountOnes => places.fold(number(0, size), |sum, place| {
                format!("(bvadd {sum} ((_ zero_extend {}) {}))", size - 1, bit(place))
            }),
            Unary::BitLength => places.fold(number(0, size), |lower, place| {
                format!("(ite (= {} #b1) {} {lower})", bit(place), number((place + 1).into(), size))
            }),
            Unary::Reverse => {
                (0..64).fold("#b0".into(), |high, place| format!("(concat {high} {})", bit(place)))
            }
        }
    }

    fn binary(&self, op: Binary, a: Node, b: Node, size: u32) -> String {
        let both =
            |name: &str, size: u32| format!("({name} {} {})", self.at(a, size), self.at(b, size));
        let test =
            |name: &str| format!("(ite {} #b01 #b00)", both(name, self.size(a).max(self.size(b))));
        let wide = size.max(8);
        let count = format!("((_ zero_extend {}) {})", wide - 7, self.at(b, 7));
        let shift =
            |name: &str| resized(format!("({name} {} {count})", self.at(a, wide)), wide, size);
        match op {
            Binary::Add => both("bvadd", size),
            Binary::Sub => both("bvsub", size),
            Binary::Mul => both("bvmul", size),
            Binary::And => both("bvand", size),
            Binary::Or => both("bvor", size),
            Binary::Xor => both("bvxor", size),
            Binary::ShiftLeft => shift("bvshl"),
            Binary::ShiftRight => shift("bvashr"),
            Binary::Signed => {
                let rest = format!("(bvsub {} {count})", number(128, size));
                format!("(bvashr (bvshl {} {rest}) {rest})", self.at(a, size))
            }
            Binary::Less => test("bvslt"),
            Binary::Equal => test("="),
        }
    }

    fn rounding(&self, code: Node) -> String {
        const MODES: [&str; 4] = ["RNE", "RTP", "RTN", "RTZ"];
        let fixed = self.graph.value(code).map(|it| MODES[it as usize % 4].to_owned());
        fixed.unwrap_or_else(|| {
            (0..3).rfold(MODES[3].into(), |rest, it| {
                format!(
                    "(ite (= {} {}) {} {rest})",
                    self.at(code, 2),
                    number(it, 2),
                    MODES[it as usize]
                )
            })
        })
    }

    fn ieee(&self, op: Ieee, format: Format, [rounding, a, b, c]: [Node; 4]) -> String {
        let float_in = |format: Format, node: Node| {
            format!("((_ to_fp {}) {})", sort(format), self.at(node, format.bits().into()))
        };
        let (float, mode) = (|node: Node| float_in(format, node), self.rounding(rounding));
        let rounded = |exact: String| format!("((_ to_fp {}) {mode} {exact})", sort(format));
        let result = match op {
            Ieee::Add => format!("(fp.add {mode} {} {})", float(a), float(b)),
            Ieee::Mul => format!("(fp.mul {mode} {} {})", float(a), float(b)),
            Ieee::Fma => format!("(fp.fma {mode} {} {} {})", float(a), float(b), float(c)),
            Ieee::Scale => match self.graph.value(b).filter(|it| it.abs() < 14) {
                Some(power) => {
                    let factor = number(
                        format.encode(2_f64.powi(power as i32)).into(),
                        format.bits().into(),
                    );
                    format!("(fp.mul {mode} {} ((_ to_fp {}) {factor}))", float(a), sort(format))
                }
                None => rounded(self.scaled(format, &float(a), b)),
            },
            Ieee::ToIntegral => format!("(fp.roundToIntegral {mode} {})", float(a)),
            Ieee::From(source) => rounded(float_in(source, a)),
            Ieee::FromInteger => rounded(self.at(a, self.size(a).max(2))),
            Ieee::ToInteger => return to_integer(format, &float(a)),
            Ieee::Approximate(_) => unreachable!("it is opaque"),
        };
        let nan = number(format.nan().into(), format.bits().into());
        format!("(let ((r {result})) (concat #b0 (ite (fp.isNaN r) {nan} (fp.to_ieee_bv r))))")
    }

    /// The exact product of a float and a power of two.
    fn scaled(&self, format: Format, float: &str, power: Node) -> String {
        let (size, fraction) = (self.size(power).max(WIDE_EXPONENT), format.fraction_bits());
        let (power, [least, most]) =
            (self.at(power, size), [-MOST_SCALE, MOST_SCALE].map(|it| number(it, size)));
        let power = format!(
            "(ite (bvslt {power} {least}) {least} (ite (bvslt {most} {power}) {most} {power}))"
        );
        let bias = number((1 << (WIDE_EXPONENT - 1)) - 1, WIDE_EXPONENT);
        let exponent = format!("(bvadd {} {bias})", resized(power, size, WIDE_EXPONENT));
        let wide = format!("((_ to_fp {WIDE_EXPONENT} {}) RNE {float})", fraction + 1);
        format!("(fp.mul RNE {wide} (fp #b0 {exponent} {}))", number(0, fraction.into()))
    }
}

fn to_integer(format: Format, float: &str) -> String {
    let limit = number(format.encode(2_f64.powi(127)).into(), format.bits().into());
    let is_inside = format!("(fp.lt (fp.abs {float}) ((_ to_fp {}) {limit}))", sort(format));
    let end = format!(
        "(ite (fp.isNegative {float}) {} {})",
        number(i128::MIN, 128),
        number(i128::MAX, 128)
    );
    let value = format!("(ite {is_inside} ((_ fp.to_sbv 128) RTZ {float}) {end})");
    format!("(ite (fp.isNaN {float}) {} {value})", number(0, 128))
}
