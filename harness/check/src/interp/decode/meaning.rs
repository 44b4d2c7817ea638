//! Which opcodes have modelled semantics, and what it is. To give one to another opcode, add its stem
//! to [`formula`]; if it needs a new operation, add that to `semantics`.

use super::name::Name;
use crate::interp::float::Format;
use crate::interp::program::When;
use crate::interp::semantics::{Op, Operation, Predicate, Type};
use difftest_amdgpu::{InstrDesc, op};

#[derive(Clone, Copy, Debug)]
pub(super) enum Meaning {
    Nothing,
    Copy,
    Mark,
    /// Of the active lanes, by an operation that makes the same of a value and itself.
    Reduce,
    /// A move of this many bits.
    Move(u8),
    RegSequence,
    InsertSubreg,
    Phi,
    Undefined,
    SetM0,
    ScalarCarry(Op),
    LdsSize,
    Formula(Formula),
    /// The formula on each half of its operands.
    Packed(Formula),
    /// One conversion for each half of the result.
    Pair(Operation),
    PackedMove,
    /// The offset and size of the bits, unless an operand gives them.
    SetMode(Option<(u8, u8)>),
    /// A multiply-add in `f32`, each of whose sources may be a 16-bit float of this format.
    Mixed(Operation, Format),
    ReadLane,
    WriteLane,
    SetInactive,
    SaveExec(Formula),
    /// The result is the new exec, and not the old.
    WriteExec(Formula),
    Control(Control),
    Opaque,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Control {
    Jump,
    OnUndefined,
    OnScc(When),
    OnVcc(When),
    OnExec(When),
    If,
    Else,
    IfBreak,
    Loop,
    End,
    SetExec,
    EnterWholeWave,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Formula {
    pub operation: Operation,
    /// Whether `src0` is the operation's second operand and `src1` its first.
    pub reversed: bool,
    pub layout: Layout,
}

/// How the operation's operands come from the instruction's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// This many sources, as they are.
    Plain(u8),
    /// Two sources, and a carry or a condition.
    WithFlag,
    /// An offset and a width in one source, as in `S_BFE_U32`.
    PackedField,
    /// The halves that start at these bits, as in `S_PACK_LH_B32_B16`.
    Halves(u8, u8),
    /// The byte that starts at this bit.
    Byte(u8),
    /// Two sources, and a number that follows from the opcode.
    Given(u8),
    /// Three sources, and the immediate that follows them.
    WithTable,
    /// Two sources, the lane's place in the wave, and this number.
    WithLane(u8),
    /// Two sources, and what `$scc` is when they are equal.
    WithTie,
    /// Three sources and `$vcc`.
    WithVcc,
    /// One source, and the rounding mode that is the last operand.
    WithRounding,
    /// The 16-bit immediate of a SOPK instruction, after its register if it has one.
    Short,
}

pub(super) fn meaning(desc: InstrDesc, name: &Name) -> Meaning {
    use Control::*;
    Meaning::Control(match *desc {
        _ if desc.is_debug() => return Meaning::Nothing,
        op::BUNDLE | op::CONVERGENCECTRL_GLUE => return Meaning::Nothing,
        op::SI_INIT_M0 => return Meaning::SetM0,
        op::COPY | op::S_INVERSE_BALLOT_U32 | op::S_INVERSE_BALLOT_U64 => return Meaning::Copy,
        op::S_UADDO_PSEUDO | op::S_ADD_CO_PSEUDO => return Meaning::ScalarCarry(Op::Add),
        op::S_USUBO_PSEUDO | op::S_SUB_CO_PSEUDO => return Meaning::ScalarCarry(Op::Sub),
        op::GET_GROUPSTATICSIZE => return Meaning::LdsSize,
        op::WWM_COPY | op::WQM | op::SOFT_WQM | op::STRICT_WWM | op::STRICT_WQM => {
            return Meaning::Mark;
        }
        op::REG_SEQUENCE => return Meaning::RegSequence,
        op::INSERT_SUBREG => return Meaning::InsertSubreg,
        op::PHI | op::G_PHI => return Meaning::Phi,
        op::IMPLICIT_DEF | op::G_IMPLICIT_DEF => return Meaning::Undefined,
        op::V_READFIRSTLANE_B32 | op::V_READLANE_B32 => return Meaning::ReadLane,
        op::V_WRITELANE_B32 => return Meaning::WriteLane,
        op::V_SET_INACTIVE_B32 => return Meaning::SetInactive,
        op::V_PK_MOV_B32 => return Meaning::PackedMove,
        op::S_BRANCH | op::G_BR => Jump,
        op::SI_BR_UNDEF => OnUndefined,
        op::S_CBRANCH_SCC0 => OnScc(When::Zero),
        op::S_CBRANCH_SCC1 => OnScc(When::NonZero),
        op::S_CBRANCH_VCCZ => OnVcc(When::Zero),
        op::S_CBRANCH_VCCNZ => OnVcc(When::NonZero),
        op::S_CBRANCH_EXECZ => OnExec(When::NoLanes),
        op::S_CBRANCH_EXECNZ | op::SI_WATERFALL_LOOP => OnExec(When::SomeLanes),
        op::SI_IF => If,
        op::SI_ELSE => Else,
        op::SI_IF_BREAK => IfBreak,
        op::SI_LOOP => Loop,
        op::SI_END_CF => End,
        op::SI_INIT_EXEC => SetExec,
        op::SI_INIT_WHOLE_WAVE | op::ENTER_STRICT_WWM => EnterWholeWave,
        op::EXIT_STRICT_WWM => return Meaning::Copy,
        _ if name.stem.strip_prefix("REDUCE_").is_some_and(is_idempotent) => {
            return Meaning::Reduce;
        }
        _ if desc.operands().iter().any(|info| info.is_pair) => {
            return Meaning::Opaque;
        }
        _ => return by_name(name).unwrap_or(Meaning::Opaque),
    })
}

fn is_idempotent(stem: &str) -> bool {
    matches!(stem, "MIN" | "MAX" | "UMIN" | "UMAX" | "FMIN" | "FMAX" | "AND" | "OR")
}

fn by_name(name: &Name) -> Option<Meaning> {
    match (name.unit, name.stem.as_str()) {
        ("S", "ROUND_MODE") => return Some(Meaning::SetMode(Some((0, 4)))),
        ("S", "DENORM_MODE") => return Some(Meaning::SetMode(Some((4, 4)))),
        ("S", stem) if stem.starts_with("SETREG") => return Some(Meaning::SetMode(None)),
        _ => {}
    }
    let (&result, &operands) = (name.types.first()?, name.types.last()?);
    if name.unit == "FPTRUNC" {
        let operation = Operation { result, ..Operation::new(Op::ConvertRounded, operands) };
        return Some(Meaning::Formula(Formula {
            operation,
            reversed: false,
            layout: Layout::WithRounding,
        }));
    }
    if !matches!(name.unit, "V" | "S" | "AV") {
        return None;
    }
    let stem = name.stem.as_str();
    let mixed = |op: Op| {
        let narrow = operands.format().filter(|format| format.bits() == 16);
        let operation = Operation { result, ..Operation::new(op, Type::Float(Format::F32)) };
        Some(Meaning::Mixed(operation, narrow.unwrap_or(Format::F16)))
    };
    let pair = |op: Op| {
        let is_known =
            result.bits() == 16 && result.format().is_some() == operands.format().is_some();
        is_known.then_some(Meaning::Pair(Operation { result, ..Operation::new(op, operands) }))
    };
    match stem {
        "CVT_PK" => pair(Op::Convert),
        "CVT_PKRTZ" | "CVT_PK_RTZ" => pair(Op::ConvertTowardZero),
        "MOV_DPP" | "MOV" | "MOV_IMM" | "ACCVGPR_WRITE" | "ACCVGPR_READ" | "ACCVGPR_MOV" => {
            Some(Meaning::Move(result.bits()))
        }
        "FMA_MIX" | "FMA_MIXLO" | "FMA_MIXHI" => mixed(Op::Fma),
        "MAD_MIX" | "MAD_MIXLO" | "MAD_MIXHI" => mixed(Op::Mad),
        // Its constants fill both halves on some GPUs only.
        "PK_FMAC" => None,
        // They are the VALU's, and run whatever exec is.
        _ if name.unit == "V" && stem.starts_with("S_") => {
            formula(name.unit, &stem[2..], result, operands).map(Meaning::Formula)
        }
        "ANDN1_WREXEC" | "ANDN2_WREXEC" => {
            formula(name.unit, stem.trim_end_matches("_WREXEC"), result, operands)
                .map(Meaning::WriteExec)
        }
        _ => match (stem.strip_prefix("PK_"), stem.strip_suffix("_SAVEEXEC")) {
            (Some(stem), _) => formula(name.unit, stem, result, operands).map(Meaning::Packed),
            (_, Some(stem)) => formula(name.unit, stem, result, operands).map(Meaning::SaveExec),
            _ => formula(name.unit, stem, result, operands).map(Meaning::Formula),
        },
    }
}

fn formula(unit: &str, stem: &str, result: Type, operands: Type) -> Option<Formula> {
    use Layout::*;
    let make = |op: Op, layout: Layout| {
        let operation = Operation { result, ..Operation::new(op, operands) };
        Formula { operation, reversed: false, layout }
    };
    let with = |formula: Formula, operation: Operation| Formula { operation, ..formula };
    let reversed = |formula: Formula| Formula { reversed: true, ..formula };
    let binary = |op: Op| make(op, Plain(2));
    let unary = |op: Op| make(op, Plain(1));
    let ternary = |op: Op| make(op, Plain(3));
    let chain = |first: Op, then: Op| {
        with(ternary(first), Operation { then: Some(then), ..Operation::new(first, result) })
    };
    let from = |operands: Type, formula: Formula| {
        with(formula, Operation { operands, ..formula.operation })
    };
    if let Some(test) = stem.strip_prefix("CMPK_") {
        let operation = Operation::new(Op::Compare, operands);
        let predicate = predicate(test, operands)?;
        return Some(with(make(Op::Compare, Short), Operation { predicate, ..operation }));
    }
    let is_float = operands.format().is_some();
    if let Some(test) = stem.strip_prefix("CMP_").or(stem.strip_prefix("CMPX_")) {
        let op = if test == "CLASS" { Op::Class } else { Op::Compare };
        let predicate = predicate(test, operands)?;
        return Some(with(binary(op), Operation { predicate, ..Operation::new(op, operands) }));
    }
    Some(match stem {
        "ADD" | "ADD_CO" | "ADD_NC" => binary(Op::Add),
        "ADDC" => make(Op::Add, WithFlag),
        "SUB" | "SUB_CO" | "SUB_NC" => binary(Op::Sub),
        "SUBREV" | "SUBREV_CO" | "SUBREV_NC" => reversed(binary(Op::Sub)),
        "SUBB" => make(Op::Sub, WithFlag),
        "SUBBREV" => reversed(make(Op::Sub, WithFlag)),
        "MUL" | "MUL_LO" => binary(Op::Mul),
        "MUL_HI" => binary(Op::MulHigh),
        "MAD" | "MAC" | "MADAK" | "MADMK" | "MAD_NC" => ternary(Op::Mad),
        "FMA" | "FMAC" | "FMAAK" | "FMAMK" => ternary(Op::Fma),
        "AND" => binary(Op::And),
        "OR" => binary(Op::Or),
        "XOR" => binary(Op::Xor),
        "NAND" => binary(Op::Nand),
        "NOR" => binary(Op::Nor),
        "XNOR" => binary(Op::Xnor),
        "ANDN2" => binary(Op::AndNot),
        "ANDN1" => reversed(binary(Op::AndNot)),
        "ORN2" => binary(Op::OrNot),
        "ORN1" => reversed(binary(Op::OrNot)),
        "NOT" => unary(Op::Not),
        "LSHL" => binary(Op::ShiftLeft),
        "LSHLREV" => reversed(binary(Op::ShiftLeft)),
        "LSHR" | "ASHR" => binary(Op::ShiftRight),
        "LSHRREV" | "ASHRREV" => reversed(binary(Op::ShiftRight)),
        "MIN" if unit == "S" && !is_float => make(Op::Min, Given(0)),
        "MAX" if unit == "S" && !is_float => make(Op::Max, WithTie),
        "MIN" | "MIN_NUM" => binary(Op::Min),
        "MAX" | "MAX_NUM" => binary(Op::Max),
        "MINIMUM" => binary(Op::Minimum),
        "MAXIMUM" => binary(Op::Maximum),
        "MIN3" | "MIN3_NUM" => chain(Op::Min, Op::Min),
        "MAX3" | "MAX3_NUM" => chain(Op::Max, Op::Max),
        "MED3" => ternary(Op::Median),
        "CNDMASK" => make(Op::Select, WithFlag),
        "CSELECT" => reversed(make(Op::Select, WithFlag)),
        "BFE" if unit == "S" => make(Op::Extract, PackedField),
        "BFE" => ternary(Op::Extract),
        "BFI" => ternary(Op::Insert),
        "ALIGNBIT" => ternary(Op::AlignBit),
        "PERM" => ternary(Op::Permute),
        "PACK" => from(Type::Unsigned(16), binary(Op::PackFloats)),
        "PACK_LL" => make(Op::Pack, Halves(0, 0)),
        "PACK_LH" => make(Op::Pack, Halves(0, 16)),
        "PACK_HL" => make(Op::Pack, Halves(16, 0)),
        "PACK_HH" => make(Op::Pack, Halves(16, 16)),
        "BREV" | "BFREV" => unary(Op::ReverseBits),
        "BCNT" => binary(Op::CountOnes),
        "BCNT1" => unary(Op::CountOnes),
        "ADD3" => chain(Op::Add, Op::Add),
        "OR3" => chain(Op::Or, Op::Or),
        "XOR3" => chain(Op::Xor, Op::Xor),
        "XAD" => chain(Op::Xor, Op::Add),
        "AND_OR" => chain(Op::And, Op::Or),
        "LSHL_OR" => chain(Op::ShiftLeft, Op::Or),
        "LSHL_ADD" if result.bits() == 64 => ternary(Op::ShortShiftAdd),
        "LSHL_ADD" => chain(Op::ShiftLeft, Op::Add),
        "ADD_LSHL" => chain(Op::Add, Op::ShiftLeft),
        "CVT" | "SEXT" if operands != result => unary(Op::Convert),
        "CVT_FLR" => with(
            unary(Op::Floor),
            Operation { then: Some(Op::Convert), ..unary(Op::Floor).operation },
        ),
        "CVT_UBYTE0" => from(Type::Unsigned(8), make(Op::Convert, Byte(0))),
        "CVT_UBYTE1" => from(Type::Unsigned(8), make(Op::Convert, Byte(8))),
        "CVT_UBYTE2" => from(Type::Unsigned(8), make(Op::Convert, Byte(16))),
        "CVT_UBYTE3" => from(Type::Unsigned(8), make(Op::Convert, Byte(24))),
        "MOVK" => make(Op::Convert, Short),
        "ADDK" => make(Op::Add, Short),
        "MULK" => make(Op::Mul, Short),
        "LSHL1_ADD" => make(Op::ShiftAdd, Given(1)),
        "LSHL2_ADD" => make(Op::ShiftAdd, Given(2)),
        "LSHL3_ADD" => make(Op::ShiftAdd, Given(3)),
        "LSHL4_ADD" => make(Op::ShiftAdd, Given(4)),
        "ABS" => unary(Op::Abs),
        "ABSDIFF" => binary(Op::AbsDifference),
        "SAD" => with(
            ternary(Op::SumOfDifferences),
            Operation {
                result: Type::Unsigned(32),
                ..Operation::new(Op::SumOfDifferences, operands)
            },
        ),
        "BFM" => binary(Op::Mask),
        "BITSET0" => make(Op::SetBit, Given(0)),
        "BITSET1" => make(Op::SetBit, Given(1)),
        "BITCMP0" => make(Op::TestBit, Given(0)),
        "BITCMP1" => make(Op::TestBit, Given(1)),
        "BITOP3" => make(Op::Table, WithTable),
        "ALIGNBYTE" => ternary(Op::AlignByte),
        "BCNT0" => unary(Op::CountZeros),
        "MBCNT_LO" => make(Op::CountOnesBelow, WithLane(0)),
        "MBCNT_HI" => make(Op::CountOnesBelow, WithLane(32)),
        "FF0" => unary(Op::TrailingOnes),
        "FF1" | "FFBL" => unary(Op::TrailingZeros),
        "FLBIT" | "FFBH" if matches!(operands, Type::Signed(_)) => unary(Op::LeadingSigns),
        "FLBIT" | "FFBH" => unary(Op::LeadingZeros),
        "WQM" => unary(Op::WholeQuads),
        "QUADMASK" => unary(Op::QuadMask),
        "BITREPLICATE" => unary(Op::DoubleBits),
        "MINMAX" | "MINMAX_NUM" => chain(Op::Min, Op::Max),
        "MAXMIN" | "MAXMIN_NUM" => chain(Op::Max, Op::Min),
        "MINIMUM3" => chain(Op::Minimum, Op::Minimum),
        "MAXIMUM3" => chain(Op::Maximum, Op::Maximum),
        "MINIMUMMAXIMUM" => chain(Op::Minimum, Op::Maximum),
        "MAXIMUMMINIMUM" => chain(Op::Maximum, Op::Minimum),
        "MUL_LEGACY" => binary(Op::MulLegacy),
        "MAD_LEGACY" | "MAC_LEGACY" if result.bits() == 32 => ternary(Op::MadLegacy),
        "FMA_LEGACY" | "FMAC_LEGACY" if result.bits() == 32 => ternary(Op::FmaLegacy),
        "FLOOR" => unary(Op::Floor),
        "CEIL" => unary(Op::Ceil),
        "TRUNC" => unary(Op::Trunc),
        "RNDNE" => unary(Op::RoundEven),
        "FRACT" => unary(Op::Fract),
        "LDEXP" => binary(Op::Ldexp),
        "FREXP_MANT" => unary(Op::Mantissa),
        "FREXP_EXP" => unary(Op::Exponent),
        "DIV_SCALE" => ternary(Op::DivScale),
        "DIV_FMAS" => make(Op::DivFmas, WithVcc),
        "DIV_FIXUP" => ternary(Op::DivFixup),
        "RCP" => unary(Op::Rcp),
        "RCP_IFLAG" => unary(Op::RcpIflag),
        "RSQ" => unary(Op::Rsq),
        "SQRT" => unary(Op::Sqrt),
        "EXP" => unary(Op::Exp2),
        "LOG" => unary(Op::Log2),
        "SIN" => unary(Op::Sin),
        "COS" => unary(Op::Cos),
        "TANH" => unary(Op::Tanh),
        _ => return None,
    })
}

fn predicate(test: &str, of: Type) -> Option<Predicate> {
    const LESS: u8 = Predicate::LESS;
    const EQUAL: u8 = Predicate::EQUAL;
    const GREATER: u8 = Predicate::GREATER;
    let ordered = LESS | EQUAL | GREATER;
    let any = if of.format().is_some() { ordered | Predicate::UNORDERED } else { ordered };
    Some(Predicate(match test {
        "F" | "CLASS" => 0,
        "LT" => LESS,
        "EQ" => EQUAL,
        "LE" => LESS | EQUAL,
        "GT" => GREATER,
        "LG" | "NE" => LESS | GREATER,
        "GE" => GREATER | EQUAL,
        "O" => ordered,
        "U" => Predicate::UNORDERED,
        "T" | "TRU" => any,
        _ => any & !predicate(test.strip_prefix('N')?, of)?.0,
    }))
}
