//! The modelled semantics: what an operation makes of one lane's operands, as the ISA manuals have it.

use super::bits::{low_bits, mix_all, sign_extend};
use super::float::{FloatMode, Format};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    Unsigned(u8),
    Signed(u8),
    Float(Format),
}

impl Type {
    pub(crate) fn bits(self) -> u8 {
        match self {
            Self::Unsigned(bits) | Self::Signed(bits) => bits,
            Self::Float(format) => format.bits(),
        }
    }

    pub(crate) fn format(self) -> Option<Format> {
        match self {
            Self::Float(format) => Some(format),
            _ => None,
        }
    }

    fn number(self, bits: u64) -> i128 {
        match self {
            Self::Signed(width) => sign_extend(bits, width).into(),
            _ => bits.into(),
        }
    }

    fn saturate(self, number: i128) -> i128 {
        match self {
            Self::Signed(bits) => number.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => number.clamp(0, low_bits(self.bits()).into()),
        }
    }

    fn code(self) -> u64 {
        match self {
            Self::Unsigned(bits) => bits.into(),
            Self::Signed(bits) => 0x100 | u64::from(bits),
            Self::Float(format) => 0x200 | format as u64,
        }
    }
}

/// The outcomes of a comparison for which it is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Predicate(pub u8);

impl Predicate {
    pub(crate) const LESS: u8 = 1;
    pub(crate) const EQUAL: u8 = 2;
    pub(crate) const GREATER: u8 = 4;
    pub(crate) const UNORDERED: u8 = 8;

    fn holds(self, order: Option<Ordering>) -> bool {
        let outcome = match order {
            Some(Ordering::Less) => Self::LESS,
            Some(Ordering::Equal) => Self::EQUAL,
            Some(Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        };
        self.0 & outcome != 0
    }

    fn mirrored(self) -> Self {
        let kept = self.0 & (Self::EQUAL | Self::UNORDERED);
        Self(kept | (self.0 & Self::LESS) << 2 | (self.0 & Self::GREATER) >> 2)
    }
}

/// The operands are `a`, `b` and `c`; those that an opcode lacks are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// `a + b + c`, where `c` is a carry.
    Add,
    /// `a - b - c`, where `c` is a borrow.
    Sub,
    Mul,
    MulHigh,
    /// `a * b + c`. On floats it rounds twice and flushes denormals.
    Mad,
    Fma,
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    AndNot,
    OrNot,
    Not,
    ShiftLeft,
    ShiftRight,
    /// On floats, these two pass over a NaN.
    Min,
    Max,
    /// On floats, these two give a NaN for a NaN.
    Minimum,
    Maximum,
    Median,
    /// `if c { b } else { a }`
    Select,
    Compare,
    Class,
    /// `c` bits of `a` from bit `b`.
    Extract,
    /// The bits of `b` where `a` has ones, and of `c` elsewhere.
    Insert,
    /// The low word of `a:b >> c`.
    AlignBit,
    /// The bytes of `a:b` that the bytes of `c` pick.
    Permute,
    /// `a` in the low half and `b` in the high.
    Pack,
    ReverseBits,
    /// The number of ones in `a`, plus `b`.
    CountOnes,
    /// `a`, from the operation's operand type to its result type.
    Convert,
}

impl Op {
    fn commutes(self) -> bool {
        use Op::*;
        let arithmetic = matches!(self, Add | Mul | MulHigh | Mad | Fma);
        let bitwise = matches!(self, And | Or | Xor | Nand | Nor | Xnor);
        arithmetic || bitwise || matches!(self, Min | Max | Minimum | Maximum | Median)
    }

    /// Whether its result turns on a threshold, which seeded values can easily fail to cross.
    pub(crate) fn decides(self) -> bool {
        use Op::*;
        matches!(self, Min | Max | Minimum | Maximum | Median | Select | Compare | Class)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operation {
    pub op: Op,
    /// Applied to `op`'s result and `c`, as in `V_LSHL_OR_B32`.
    pub then: Option<Op>,
    pub operands: Type,
    pub result: Type,
    pub predicate: Predicate,
    /// The `clamp` bit of an integer instruction.
    pub saturates: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Answer {
    pub value: u64,
    /// What goes to `$scc`, or to the lane's bit of a mask.
    pub flag: bool,
}

impl Operation {
    pub(crate) fn new(op: Op, of: Type) -> Self {
        Self { op, then: None, operands: of, result: of, predicate: Predicate(0), saturates: false }
    }

    /// The operation that gives the same with `a` and `b` swapped.
    pub(crate) fn swapped(self) -> Option<Self> {
        match self.op {
            Op::Compare => Some(Self { predicate: self.predicate.mirrored(), ..self }),
            op => op.commutes().then_some(self),
        }
    }

    /// Equal for operations that give the same value, flags and saturation aside.
    pub(crate) fn identity(self) -> u64 {
        let ignores_sign = matches!(self.op, Op::Add | Op::Sub | Op::Mul);
        let code = |of: Type| if ignores_sign { of.code() & !0x100 } else { of.code() };
        let then = self.then.map_or(0, |op| op as u64 + 1);
        let ops = (self.op as u64) << 16 | then << 8 | u64::from(self.predicate.0);
        mix_all([ops, code(self.operands) << 16 | code(self.result)])
    }

    /// What [`Self::identity`] leaves out.
    pub(crate) fn variant(self) -> u64 {
        self.operands.code() << 1 | u64::from(self.saturates)
    }

    pub(crate) fn apply(self, [a, b, c]: [u64; 3], mode: FloatMode) -> Answer {
        let once = |op: Op, operands: [u64; 3]| match self.operands {
            _ if op == Op::Convert => Answer { value: self.convert(a, mode), flag: false },
            Type::Float(format) => self.on_floats(op, format, operands, mode),
            _ => self.on_integers(op, operands),
        };
        match self.then {
            None => match (self.operands, self.result) {
                (Type::Float(_), Type::Float(_)) if self.narrows() => Answer {
                    value: self.convert(once(self.op, [a, b, c]).value, mode),
                    flag: false,
                },
                _ => once(self.op, [a, b, c]),
            },
            Some(then) => {
                let count = u64::from(self.result.bits()) - 1;
                let c = if then == Op::ShiftLeft { c & count } else { c };
                once(then, [once(self.op, [a, b, 0]).value, c, 0])
            }
        }
    }

    /// Whether it computes in one type and then converts to another, as `V_FMA_MIXLO_F16` does.
    fn narrows(self) -> bool {
        self.op != Op::Convert && self.operands != self.result
    }

    fn convert(self, bits: u64, mode: FloatMode) -> u64 {
        let value = match self.operands {
            Type::Float(format) => format.decode(mode.flush(format, bits)),
            integer => integer.number(bits) as f64,
        };
        match self.result {
            Type::Float(format) => format.encode(value),
            // The cast truncates and makes zero of a NaN, as the hardware does.
            integer => integer.saturate(value as i128) as u64 & low_bits(integer.bits()),
        }
    }

    fn on_integers(self, op: Op, [a, b, c]: [u64; 3]) -> Answer {
        let width = self.result.bits();
        let (x, y) = (self.operands.number(a), self.operands.number(b));
        let nonzero = |value: u64| (value, value & low_bits(width) != 0);
        let exact = |number: i128| {
            let nearest = self.result.saturate(number);
            ((if self.saturates { nearest } else { number }) as u64, nearest != number)
        };
        let (value, flag) = match op {
            Op::Add => exact(x + y + i128::from(c)),
            Op::Sub => exact(x - y - i128::from(c)),
            Op::Mul => exact(x.wrapping_mul(y)),
            Op::MulHigh => nonzero((x.wrapping_mul(y) >> width) as u64),
            Op::Mad | Op::Fma => exact(x.wrapping_mul(y).wrapping_add(self.result.number(c))),
            Op::And => nonzero(a & b),
            Op::Or => nonzero(a | b),
            Op::Xor => nonzero(a ^ b),
            Op::Nand => nonzero(!(a & b)),
            Op::Nor => nonzero(!(a | b)),
            Op::Xnor => nonzero(!(a ^ b)),
            Op::AndNot => nonzero(a & !b),
            Op::OrNot => nonzero(a | !b),
            Op::Not => nonzero(!a),
            Op::ShiftLeft => nonzero(a << (b & 63)),
            Op::ShiftRight => nonzero((x >> (b & 63)) as u64),
            Op::Min | Op::Minimum => (x.min(y) as u64, x < y),
            Op::Max | Op::Maximum => (x.max(y) as u64, x > y),
            Op::Median => (self.operands.number(c).clamp(x.min(y), x.max(y)) as u64, false),
            Op::Select => (if c != 0 { b } else { a }, false),
            Op::Compare | Op::Class => (0, self.predicate.holds(Some(x.cmp(&y)))),
            Op::Extract => nonzero(self.extract(x >> (b & 63), c.min(width.into()) as u8)),
            Op::Insert => nonzero(a & b | !a & c),
            Op::AlignBit => nonzero((a << 32 | b) >> (c & 31)),
            Op::Permute => nonzero(permute(a << 32 | b, c as u32)),
            Op::Pack => nonzero(b << 16 | a),
            Op::ReverseBits => nonzero(a.reverse_bits() >> (64 - width)),
            Op::CountOnes => nonzero(u64::from(a.count_ones()) + b),
            Op::Convert => nonzero(a),
        };
        Answer { value: value & low_bits(width), flag }
    }

    fn extract(self, shifted: i128, count: u8) -> u64 {
        match self.operands {
            _ if count == 0 => 0,
            Type::Signed(_) => sign_extend(shifted as u64, count) as u64,
            _ => shifted as u64 & low_bits(count),
        }
    }

    fn on_floats(self, op: Op, format: Format, bits: [u64; 3], mode: FloatMode) -> Answer {
        let [a, b, c] = bits.map(|bits| format.decode(mode.flush(format, bits)));
        let flag = |flag: bool| Answer { value: 0, flag };
        let value = match op {
            Op::Compare => return flag(self.predicate.holds(a.partial_cmp(&b))),
            Op::Class => return flag(bits[1] >> format.class(bits[0]) & 1 != 0),
            Op::Fma => return Answer { value: format.fused(a, b, c), flag: false },
            Op::Add => a + b,
            Op::Sub => a - b,
            Op::Mul => a * b,
            Op::Mad => {
                let round = |value: f64| format.decode(format.flush(format.encode(value)));
                round(round(round(a) * round(b)) + round(c))
            }
            Op::Minimum | Op::Maximum if a.is_nan() || b.is_nan() => f64::NAN,
            Op::Min | Op::Minimum => min(a, b),
            Op::Max | Op::Maximum => max(a, b),
            Op::Median if a.is_nan() || b.is_nan() || c.is_nan() => min(min(a, b), c),
            Op::Median => max(min(a, b), min(max(a, b), c)),
            // A bitwise operation with a float in its name does what it does to any bits.
            _ => return self.on_integers(op, bits),
        };
        Answer { value: format.encode(value), flag: false }
    }
}

/// Unlike `f64::min`, it holds -0 to be less than +0.
fn min(a: f64, b: f64) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le() { a } else { b }
}

fn max(a: f64, b: f64) -> f64 {
    -min(-a, -b)
}

fn permute(bytes: u64, selectors: u32) -> u64 {
    let pick = |selector: u8| match selector {
        0..=7 => (bytes >> (8 * selector)) as u8,
        8..=11 => 0xff * (bytes >> (16 * (selector - 8) + 15) & 1) as u8,
        12 => 0,
        _ => 0xff,
    };
    u32::from_le_bytes(selectors.to_le_bytes().map(pick)).into()
}
