//! Operations on integers and on bits.

use super::mode::Mode;
use super::operation::{Op, Operation, Predicate, Type};
use super::term::{Expr, Term, Unary};
use crate::interp::float::Format;

impl Type {
    pub(super) fn number<T: Term>(self, bits: Expr<T>) -> Expr<T> {
        match self {
            Self::Signed(width) => bits.signed(width),
            _ => bits,
        }
    }

    pub(super) fn saturate<T: Term>(self, number: Expr<T>) -> Expr<T> {
        match self {
            Self::Signed(bits) => number.max(-1_i128 << (bits - 1)).min((1_i128 << (bits - 1)) - 1),
            _ => number.max(0).min((1_i128 << self.bits()) - 1),
        }
    }
}

impl Predicate {
    pub(super) fn holds<T: Term>(self, x: Expr<T>, y: Expr<T>, is_unordered: Expr<T>) -> Expr<T> {
        let has = |outcome: u8| self.0 & outcome != 0;
        let unequal = x.is_below(y).select(has(Self::LESS), has(Self::GREATER));
        is_unordered.select(has(Self::UNORDERED), x.equals(y).select(has(Self::EQUAL), unequal))
    }
}

/// The `or` of `part` for each of `count` places.
fn gather<T: Term>(count: u8, part: impl Fn(u8) -> Expr<T>) -> Expr<T> {
    (0..count).fold(0.into(), |all, nth| all | part(nth))
}

impl Operation {
    pub(super) fn on_integers<T: Term>(
        self,
        op: Op,
        [a, b, c, d]: [Expr<T>; 4],
        mode: Mode<T>,
    ) -> [Expr<T>; 2] {
        let (width, source_width) = (self.result.bits(), self.operands.bits());
        let (x, y) = (self.operands.number(a), self.operands.number(b));
        let nonzero = |value: Expr<T>| [value, value.low(width).differs(0)];
        let exact = |number: Expr<T>| {
            let overflows = match self.result {
                Type::Signed(_) => number.signed(width).differs(number),
                _ => (number >> width).differs(0),
            };
            [if self.saturates { self.result.saturate(number) } else { number }, overflows]
        };
        let trailing = |bits: Expr<T>| nonzero((bits & -bits).unary(Unary::BitLength) - 1);
        let leading = |bits: Expr<T>| {
            nonzero(bits.select(Expr::from(source_width) - bits.unary(Unary::BitLength), -1))
        };
        let has_quad = |nth: u8| a.field(4 * nth, 4).differs(0);
        let [value, flag] = match op {
            Op::Add => exact(x + y + c),
            Op::Sub => exact(x - y - c),
            Op::Mul => exact(x * y),
            Op::MulHigh => nonzero((x * y) >> width),
            // The carry is bit 64 of the sum, also where that is a sign.
            Op::Mad if width == 64 => {
                let sum = x * y + self.result.number(c);
                [exact(sum)[0], sum.bit(64)]
            }
            Op::Mad => exact(x * y + self.result.number(c)),
            Op::ShiftAdd => exact((a << c) + b),
            Op::ShortShiftAdd => nonzero((a << b.is_above(4).select(0, b)) + c),
            Op::Abs => nonzero(x.abs()),
            Op::AbsDifference => nonzero((x - y).signed(width).abs()),
            Op::SumOfDifferences => {
                let part = |of: Expr<T>, offset: u8| of.field(offset, source_width);
                let offsets = (0..32).step_by(source_width.into());
                exact(offsets.fold(c, |sum, at| sum + (part(a, at) - part(b, at)).abs()))
            }
            Op::And => nonzero(a & b),
            Op::Or => nonzero(a | b),
            Op::Xor => nonzero(a ^ b),
            Op::Nand => nonzero(!(a & b)),
            Op::Nor => nonzero(!(a | b)),
            Op::Xnor => nonzero(!(a ^ b)),
            Op::AndNot => nonzero(a & !b),
            Op::OrNot => nonzero(a | !b),
            Op::Not => nonzero(!a),
            Op::Table => nonzero(gather(8, |row| {
                let pick = |of: Expr<T>, bit: u8| if row & bit == 0 { !of } else { of };
                pick(a, 4) & pick(b, 2) & pick(c, 1) & -d.bit(row)
            })),
            Op::ShiftLeft => nonzero(a << b),
            Op::ShiftRight => nonzero(x >> b),
            Op::Min | Op::Minimum => [x.min(y), x.equals(y).select(c, x.is_below(y))],
            Op::Max | Op::Maximum => [x.max(y), x.equals(y).select(c, x.is_above(y))],
            Op::Median => nonzero(self.operands.number(c).max(x.min(y)).min(x.max(y))),
            Op::Select | Op::Blend => nonzero(c.select(b, a)),
            Op::Compare => [0.into(), self.predicate.holds(x, y, 0.into())],
            Op::Extract => nonzero(match self.operands {
                Type::Signed(_) => (x >> b).signed(c.min(width)),
                _ => (x >> b).low(c.min(width)),
            }),
            Op::Insert => nonzero(a & b | !a & c),
            Op::Mask => nonzero(Expr::from(-1).low(a) << b),
            Op::SetBit => nonzero(b & !(Expr::from(1) << a) | c << a),
            Op::TestBit => [0.into(), a.bit(b).equals(c)],
            Op::AlignBit => nonzero((a << 32 | b) >> c),
            Op::AlignByte => nonzero((a << 32 | b) >> (c * 8)),
            Op::Permute => {
                nonzero(gather(4, |nth| permuted(a << 32 | b, c.field(8 * nth, 8)) << (8 * nth)))
            }
            Op::Pack => nonzero(b << 16 | a),
            // rocjitsu, `conversion.h`; the manuals show a plain copy.
            Op::PackFloats => {
                nonzero(mode.flush(Format::F16, b) << 16 | mode.flush(Format::F16, a))
            }
            Op::ReverseBits => nonzero(a.unary(Unary::Reverse) >> (64 - width)),
            Op::CountOnes => nonzero(a.unary(Unary::CountOnes) + b),
            Op::CountZeros => nonzero((!a).low(source_width).unary(Unary::CountOnes)),
            Op::CountOnesBelow => nonzero((a << d).low(c).unary(Unary::CountOnes) + b),
            Op::TrailingZeros => trailing(a),
            Op::TrailingOnes => trailing((!a).low(source_width)),
            Op::LeadingZeros => leading(a),
            Op::LeadingSigns => leading(x ^ (x >> 127)),
            Op::WholeQuads => nonzero(gather(width / 4, |nth| (has_quad(nth) * 15) << (4 * nth))),
            Op::QuadMask => nonzero(gather(width / 4, |nth| has_quad(nth) << nth)),
            Op::DoubleBits => nonzero(gather(32, |nth| (a.bit(nth) * 3) << (2 * nth))),
            _ => unreachable!("no opcode has {op:?} on integers"),
        };
        [value.low(width), flag]
    }
}

fn permuted<T: Term>(bytes: Expr<T>, selector: Expr<T>) -> Expr<T> {
    let sign = bytes.bit(selector.low(2) * 16 + 15) * 0xff;
    let special = selector.is_below(12).select(sign, selector.equals(12).select(0, 0xff));
    selector.is_below(8).select(bytes.field(selector.low(3) * 8, 8), special)
}
