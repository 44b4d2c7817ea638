use super::*;
use crate::interp::float::Format;

const U32: Type = Type::Unsigned(32);
const I32: Type = Type::Signed(32);
const F32: Type = Type::Float(Format::F32);

/// The value and the flag.
fn in_mode(register: u32, operation: Operation, operands: &[u32]) -> (u32, bool) {
    let operands =
        std::array::from_fn(|nth| Expr(operands.get(nth).map_or(0, |&it| i128::from(it))));
    let mode = Mode { register: Expr(register.into()), rules: ModeRules::default() };
    let [value, flag] = operation.apply(operands, mode);
    (value.0 as u32, flag.0 != 0)
}

fn run(op: Op, of: Type, operands: &[u32]) -> (u32, bool) {
    in_mode(0xf0, Operation::new(op, of), operands)
}

#[test]
fn the_examples_in_the_manuals_hold() {
    let examples = [
        (Op::Abs, I32, [0x8000_0000, 0], 0x8000_0000),
        (Op::Abs, I32, [0x8000_0001, 0], 0x7fff_ffff),
        (Op::AbsDifference, I32, [0x8000_0000, 1], 0x7fff_ffff),
        (Op::AbsDifference, I32, [!0, 0], 1),
        (Op::LeadingZeros, U32, [0, 0], !0),
        (Op::LeadingZeros, U32, [0xcccc, 0], 16),
        (Op::LeadingSigns, I32, [0xffff_3333, 0], 16),
        (Op::LeadingSigns, I32, [0x7fff_ffff, 0], 1),
        (Op::LeadingSigns, I32, [!0, 0], !0),
        (Op::TrailingZeros, U32, [0xffff_0000, 0], 16),
        (Op::TrailingZeros, U32, [0, 0], !0),
        (Op::TrailingOnes, U32, [0x5555_5555, 0], 1),
        (Op::TrailingOnes, U32, [!0, 0], !0),
        (Op::CountZeros, U32, [0xcccc_cccc, 0], 16),
        (Op::Mask, U32, [4, 8], 0xf00),
        (Op::WholeQuads, U32, [0x0102, 0], 0x0f0f),
        (Op::QuadMask, U32, [0x0102, 0], 0b101),
        (Op::Rcp, F32, [0xc000_0000, 0], 0xbf00_0000),
        (Op::Rcp, F32, [0x8000_0000, 0], 0xff80_0000),
        (Op::Rsq, F32, [0x4080_0000, 0], 0x3f00_0000),
        (Op::Exp2, F32, [0xff80_0000, 0], 0),
        (Op::Sin, F32, [0x3e80_0000, 0], 0x3f80_0000),
        (Op::Sin, F32, [0xff7f_ffff, 0], 0x8000_0000),
        (Op::Cos, F32, [0xff7f_ffff, 0], 0x3f80_0000),
        (Op::MulLegacy, F32, [0x8000_0000, 0x7f80_0000], 0),
        (Op::Fract, F32, [0x8000_0001, 0], 0x3f7f_ffff),
    ];
    for (op, of, operands, value) in examples {
        assert_eq!(run(op, of, &operands).0, value, "{op:?} {operands:x?}");
    }
}

#[test]
fn scc_follows_the_result() {
    assert_eq!([0, 5].map(|it| run(Op::Abs, I32, &[it]).1), [false, true]);
    assert_eq!(run(Op::ShiftAdd, U32, &[0x4000_0000, 1, 2]), (1, true));
}

#[test]
fn frexp_takes_a_denormal_apart() {
    let exponent = Operation { result: I32, ..Operation::new(Op::Exponent, F32) };
    assert_eq!(in_mode(0xf0, exponent, &[1]).0 as i32, -148);
    assert_eq!(in_mode(0xc0, exponent, &[1]).0, 0);
    assert_eq!(run(Op::Mantissa, F32, &[1]).0, 0.5_f32.to_bits());
}

#[test]
fn the_mode_picks_the_rounding() {
    let (add, terms) = (Operation::new(Op::Add, F32), [1.0_f32, 1e-20].map(f32::to_bits));
    let sums = [0, 1, 2, 3].map(|rounding| in_mode(0xf0 | rounding, add, &terms).0 - terms[0]);
    assert_eq!(sums, [0, 1, 0, 0]);
}

#[test]
fn classes_run_from_signalling_nan_to_positive_infinity() {
    let values = [0x7c01, 0x7e00, 0xfc00, 0xbc00, 0x8001, 0x8000, 0, 1, 0x3c00, 0x7c00];
    for (class, value) in values.into_iter().enumerate() {
        let answers =
            (0..10).map(|bit| run(Op::Class, Type::Float(Format::F16), &[value, 1 << bit]).1);
        assert!(answers.eq((0..10).map(|bit| bit == class)), "{value:#x}");
    }
}
