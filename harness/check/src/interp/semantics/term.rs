//! The language that meanings are written in: bit vectors, IEEE 754 and uninterpreted functions.
//!
//! Every value is a signed vector of 128 bits, so that no sum or product of operands overflows. A
//! truth value is 0 or 1, and a float is its bits. A [`Term`] cannot be read, only built on, so a
//! meaning cannot branch on a value. The same code therefore gives a number to the trials and a
//! formula to a solver.

use crate::interp::float::Format;
use std::ops;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    CountOnes,
    /// The place of the highest one, plus 1.
    BitLength,
    /// The low 64 bits in the other order.
    Reverse,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// The count of either shift is below 128.
    ShiftLeft,
    ShiftRight,
    /// So many low bits, fewer than 128, as a signed number.
    Signed,
    Less,
    Equal,
}

/// None of these flushes a denormal, and each gives [`Format::nan`] for any NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ieee {
    Add,
    Mul,
    Fma,
    /// `a * 2^b`, for an integer `b`.
    Scale,
    ToIntegral,
    From(Format),
    FromInteger,
    /// Toward zero, and as far as 128 bits reach. A NaN gives 0.
    ToInteger,
    /// The manuals give only a bound on its error. To a solver it is uninterpreted, and the trials
    /// take the nearest float.
    Approximate(Transcendental),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Transcendental {
    Rcp,
    Rsq,
    Sqrt,
    Exp2,
    Log2,
    /// These two take turns, not radians.
    Sin,
    Cos,
    Tanh,
}

/// The codes of the mode register.
pub(crate) mod rounding {
    pub(crate) const NEAREST_EVEN: i32 = 0;
    pub(crate) const UP: i32 = 1;
    pub(crate) const DOWN: i32 = 2;
    pub(crate) const TOWARD_ZERO: i32 = 3;
}

pub(crate) trait Term: Copy {
    fn constant(value: i128) -> Self;
    fn unary(self, op: Unary) -> Self;
    fn binary(self, op: Binary, other: Self) -> Self;
    fn select(self, if_nonzero: Self, if_zero: Self) -> Self;
    fn ieee(op: Ieee, format: Format, rounding: Self, operands: [Self; 3]) -> Self;
}

/// A term with Rust's operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Expr<T>(pub T);

macro_rules! constants {
    ($($number:ty),*) => {$(
        impl<T: Term> From<$number> for Expr<T> {
            #[inline(always)]
            fn from(value: $number) -> Self {
                Self(T::constant(value.into()))
            }
        }
    )*};
}
constants!(bool, u8, i32, u64, i128);

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<T: Term, Other: Into<Self>> ops::$name<Other> for Expr<T> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Other) -> Self {
                Self(self.0.binary(Binary::$op, other.into().0))
            }
        }
    )*};
}
operators!(
    Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor,
    Shl shl ShiftLeft, Shr shr ShiftRight
);

impl<T: Term> ops::Not for Expr<T> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

impl<T: Term> ops::Neg for Expr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::from(0) - self
    }
}

impl<T: Term> Expr<T> {
    #[inline(always)]
    pub(crate) fn unary(self, op: Unary) -> Self {
        Self(self.0.unary(op))
    }

    #[inline(always)]
    pub(crate) fn select(self, if_nonzero: impl Into<Self>, if_zero: impl Into<Self>) -> Self {
        Self(self.0.select(if_nonzero.into().0, if_zero.into().0))
    }

    #[inline(always)]
    pub(crate) fn is_below(self, other: impl Into<Self>) -> Self {
        Self(self.0.binary(Binary::Less, other.into().0))
    }

    #[inline(always)]
    pub(crate) fn equals(self, other: impl Into<Self>) -> Self {
        Self(self.0.binary(Binary::Equal, other.into().0))
    }

    pub(crate) fn is_above(self, other: impl Into<Self>) -> Self {
        other.into().is_below(self)
    }

    pub(crate) fn differs(self, other: impl Into<Self>) -> Self {
        self.equals(other) ^ 1
    }

    pub(crate) fn min(self, other: impl Into<Self> + Copy) -> Self {
        self.is_below(other).select(self, other)
    }

    pub(crate) fn max(self, other: impl Into<Self> + Copy) -> Self {
        self.is_below(other).select(other, self)
    }

    pub(crate) fn abs(self) -> Self {
        self.max(-self)
    }

    /// The low `count` bits, as an unsigned number.
    #[inline(always)]
    pub(crate) fn low(self, count: impl Into<Self>) -> Self {
        self & ((Self::from(1) << count) - 1)
    }

    /// The same as a signed one.
    pub(crate) fn signed(self, count: impl Into<Self>) -> Self {
        Self(self.0.binary(Binary::Signed, count.into().0))
    }

    pub(crate) fn field(self, offset: impl Into<Self>, count: u8) -> Self {
        (self >> offset).low(count)
    }

    pub(crate) fn bit(self, place: impl Into<Self>) -> Self {
        self.field(place, 1)
    }

    pub(crate) fn ieee<const N: usize>(
        op: Ieee,
        format: Format,
        rounding: impl Into<Self>,
        operands: [Self; N],
    ) -> Self {
        let operand = |nth: usize| operands.get(nth).map_or(T::constant(0), |it| it.0);
        Self(T::ieee(op, format, rounding.into().0, std::array::from_fn(operand)))
    }
}
