//! The operations that have modelled semantics, and what tells one from another.

use super::term::Transcendental;
use crate::interp::bits::mix_all;
use crate::interp::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

    fn code(self) -> u64 {
        match self {
            Self::Unsigned(bits) => bits.into(),
            Self::Signed(bits) => 0x100 | u64::from(bits),
            Self::Float(format) => 0x200 | format as u64,
        }
    }
}

/// The outcomes of a comparison for which it is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Predicate(pub u8);

impl Predicate {
    pub(crate) const LESS: u8 = 1;
    pub(crate) const EQUAL: u8 = 2;
    pub(crate) const GREATER: u8 = 4;
    pub(crate) const UNORDERED: u8 = 8;

    fn mirrored(self) -> Self {
        let kept = self.0 & (Self::EQUAL | Self::UNORDERED);
        Self(kept | (self.0 & Self::LESS) << 2 | (self.0 & Self::GREATER) >> 2)
    }
}

/// The operands are `a`, `b`, `c` and `d`; those that an opcode lacks are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// In these three, zero times anything is zero.
    MulLegacy,
    MadLegacy,
    FmaLegacy,
    /// `(a << c) + b`, with the bits that are shifted out counted as a carry.
    ShiftAdd,
    /// `(a << b) + c`, where a count above 4 is 0.
    ShortShiftAdd,
    Abs,
    AbsDifference,
    /// `c` plus the differences between the parts of `a` and of `b`.
    SumOfDifferences,
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    AndNot,
    OrNot,
    Not,
    /// The function of three bits whose table is `d`.
    Table,
    ShiftLeft,
    ShiftRight,
    /// On floats, these two pass over a NaN. On integers, `c` is the flag of a tie.
    Min,
    Max,
    /// On floats, these two give a NaN for a NaN.
    Minimum,
    Maximum,
    Median,
    /// `if c { b } else { a }`
    Select,
    /// The same, where `c` follows from the lane's place and not from data.
    Blend,
    Compare,
    Class,
    /// `c` bits of `a` from bit `b`.
    Extract,
    /// The bits of `b` where `a` has ones, and of `c` elsewhere.
    Insert,
    /// `a` ones, from bit `b`.
    Mask,
    /// `b` with bit `a` set to `c`.
    SetBit,
    /// Whether bit `b` of `a` is `c`.
    TestBit,
    /// The low word of `a:b`, shifted right by `c` bits or bytes.
    AlignBit,
    AlignByte,
    /// The bytes of `a:b` that the bytes of `c` pick.
    Permute,
    /// `a` in the low half and `b` in the high.
    Pack,
    /// The same of two `f16`s, which the mode may flush.
    PackFloats,
    ReverseBits,
    /// The number of ones in `a`, plus `b`.
    CountOnes,
    CountZeros,
    /// The same for those of `a << d` that are below bit `c`.
    CountOnesBelow,
    /// These give -1 if they reach the other end.
    TrailingZeros,
    TrailingOnes,
    LeadingZeros,
    LeadingSigns,
    /// Ones in each group of four bits that has a one, and a single one for each such group.
    WholeQuads,
    QuadMask,
    DoubleBits,
    /// `a`, from the operation's operand type to its result type.
    Convert,
    ConvertTowardZero,
    /// The same, in the rounding mode `b`.
    ConvertRounded,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    Fract,
    Ldexp,
    Mantissa,
    Exponent,
    /// The three steps of a division. `d` says whether the quotient was scaled.
    DivScale,
    DivFmas,
    DivFixup,
    Rcp,
    RcpIflag,
    Rsq,
    Sqrt,
    Exp2,
    Log2,
    Sin,
    Cos,
    Tanh,
}

impl Op {
    fn commutes(self) -> bool {
        use Op::*;
        let arithmetic = matches!(self, Add | Mul | MulHigh | Mad | Fma | DivFmas)
            || matches!(self, MulLegacy | MadLegacy | FmaLegacy | AbsDifference | SumOfDifferences);
        let bitwise = matches!(self, And | Or | Xor | Nand | Nor | Xnor);
        arithmetic || bitwise || matches!(self, Min | Max | Minimum | Maximum | Median)
    }

    /// Whether its result turns on a threshold, which seeded values can easily fail to cross.
    pub(crate) fn decides(self) -> bool {
        use Op::*;
        matches!(self, Min | Max | Minimum | Maximum | Median | Select | Compare | Class)
    }

    /// Whether it has only a flag for a result.
    pub(crate) fn is_test(self) -> bool {
        matches!(self, Self::Compare | Self::Class | Self::TestBit)
    }

    pub(super) fn transcendental(self) -> Option<Transcendental> {
        Some(match self {
            Self::Rcp | Self::RcpIflag => Transcendental::Rcp,
            Self::Rsq => Transcendental::Rsq,
            Self::Sqrt => Transcendental::Sqrt,
            Self::Exp2 => Transcendental::Exp2,
            Self::Log2 => Transcendental::Log2,
            Self::Sin => Transcendental::Sin,
            Self::Cos => Transcendental::Cos,
            Self::Tanh => Transcendental::Tanh,
            _ => return None,
        })
    }

    /// Whether the hardware may differ from the model in the last bits, or at the ends of the range.
    pub(crate) fn is_approximate(self) -> bool {
        matches!(self, Self::DivScale | Self::DivFmas | Self::DivFixup)
            || self.transcendental().is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

impl Operation {
    pub(crate) fn new(op: Op, of: Type) -> Self {
        Self { op, then: None, operands: of, result: of, predicate: Predicate(0), saturates: false }
    }

    pub(crate) fn is_nonzero(of: Type) -> Self {
        let predicate = Predicate(Predicate::LESS | Predicate::GREATER);
        Self { predicate, ..Self::new(Op::Compare, of) }
    }

    pub(crate) fn has_floats(self) -> bool {
        self.operands.format().or(self.result.format()).is_some()
    }

    /// Of those that have floats, only these give a flag that is not always 0.
    pub(crate) fn has_flag(self) -> bool {
        self.op.is_test() || self.op == Op::DivScale
    }

    pub(crate) fn depends_on_mode(self) -> bool {
        self.has_floats() && self.op != Op::Class || self.op == Op::PackFloats
    }

    /// The operation that gives the same with `a` and `b` swapped.
    pub(crate) fn swapped(self) -> Option<Self> {
        match self.op {
            Op::Compare => Some(Self { predicate: self.predicate.mirrored(), ..self }),
            op => op.commutes().then_some(self),
        }
    }

    /// Whether its flag says which operand it chose, so that swapping them keeps only the value.
    pub(crate) fn flag_tells_order(self) -> bool {
        matches!(self.op, Op::Min | Op::Max | Op::Minimum | Op::Maximum)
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
}
