//! A multiply by 2, 4 or 0.5, or an add of a value to itself, becomes an output modifier on the
//! instruction that makes its operand.
//!
//! ```text
//! %1 = V_RCP_F32_e64 0, %0, 0, 0
//! %2 = nsz V_MUL_F32_e64 0, 1073741824, 0, %1, 0, 0   =>   %1 = V_RCP_F32_e64 0, %0, 0, 1
//! ```
//!
//! The hardware ignores omod in IEEE mode and where denormal results are kept, and omod loses the
//! sign of a zero. Past that, it folds when
//! - nothing else needs the unscaled value;
//! - the definition has a result of the same type, with neither omod nor clamp in use;
//! - the multiply has no modifier of its own, and no exception can be lost.

use super::def::{FloatType, check_writes_plain_result, untie_accumulator};
use super::high_half;
use crate::moves;
use crate::pass::{Folded, Pass, require};
use crate::steps::{Departure, Guard, Rule};
use crate::uses::erase_in_favour_of;
use difftest_amdgpu::OperandName::{Clamp, Omod, Src0, Src0Modifiers, Src1, Src1Modifiers};
use difftest_amdgpu::op;
use difftest_mir::{Function, Inst, InstFlags, Instruction, Operand, Reg};

/// The values of the `omod` operand.
#[derive(Clone, Copy)]
enum Scale {
    Double = 1,
    Quadruple = 2,
    Halve = 3,
}

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let (func, scaling) = (&*pass.func, &pass.func[inst]);
    let (value, scale) = doubling(scaling).or_else(|| multiply(pass, scaling))?;
    let float_type = FloatType::of_result(scaling.opcode)?;
    pass.stop_if(!omod_is_exact(func, scaling, float_type), Guard::FloatMode)?;
    let modifiers = [Src0Modifiers, Src1Modifiers, Clamp, Omod];
    pass.stop_if(modifiers.iter().any(|&name| scaling.field(name) != 0), Guard::Modifiers)?;
    let value = pass.llc_dies_without(value.as_virtual(), Departure::ModifierOfUndef)?;
    pass.need(func.only_user(value), Guard::OtherUser)?;

    let def = pass.llc_dies_without(func.def(value), Departure::ModifierOfUndef)?;
    let is_free = func[def].field(Omod) == 0 && func[def].field(Clamp) == 0;
    let omod = pass.need(func.slot(def, Omod).filter(|_| is_free), Guard::NoRoomForModifier)?;
    pass.stop_if(func[def].may_raise_fp_exception(), Guard::MayTrap)?;
    let made = moves::result(func, def)?;
    let is_same_type = FloatType::of_result(func[def].opcode) == Some(float_type) && made == value;
    pass.depart_if(!is_same_type, Departure::OmodIntoOtherType)?;
    check_writes_plain_result(pass, def, float_type)?;
    high_half::check(pass, inst, def)?;
    pass.depart_if(scaling.may_raise_fp_exception(), Departure::OmodLosesException)?;

    pass.func.set_operand(omod, Operand::Imm(scale as i64));
    erase_in_favour_of(pass, inst, made);
    // The multiply may have been in a loop that the definition is outside of.
    pass.func.clear_kill_flags(made);
    untie_accumulator(pass, def);
    pass.folded(Rule::Omod)
}

fn whole_register(operand: &Operand) -> Option<Reg> {
    Some(operand.as_reg().filter(|reg| reg.sub.is_none())?.reg)
}

fn doubling(add: &Instruction) -> Option<(Reg, Scale)> {
    require(matches!(
        add.opcode,
        op::V_ADD_F16_e64
            | op::V_ADD_F16_t16_e64
            | op::V_ADD_F16_fake16_e64
            | op::V_ADD_F32_e64
            | op::V_ADD_F64_e64
            | op::V_ADD_F64_pseudo_e64
    ))?;
    require(add.named(Src0)?.is_same(add.named(Src1)?))?;
    Some((whole_register(add.named(Src0)?)?, Scale::Double))
}

fn multiply(pass: &Pass, mul: &Instruction) -> Option<(Reg, Scale)> {
    // The bits of 2.0, 4.0 and 0.5, and how many bits of the immediate count.
    let (factors, width): ([u64; 3], u32) = match mul.opcode {
        op::V_MUL_F16_e64 | op::V_MUL_F16_t16_e64 | op::V_MUL_F16_fake16_e64 => {
            ([0x4000, 0x4400, 0x3800], 16)
        }
        op::V_MUL_F32_e64 => ([2.0, 4.0, 0.5].map(|it: f32| it.to_bits().into()), 32),
        op::V_MUL_F64_e64 | op::V_MUL_F64_pseudo_e64 => ([2.0, 4.0, 0.5].map(f64::to_bits), 64),
        _ => return None,
    };
    let (factor, value) = match (mul.named(Src0)?, mul.named(Src1)?) {
        (&Operand::Imm(factor), value) | (value, &Operand::Imm(factor)) => (factor, value),
        _ => return None,
    };
    let factor = factor as u64 & u64::MAX >> (64 - width);
    let scale = [Scale::Double, Scale::Quadruple, Scale::Halve]
        [factors.iter().position(|&it| it == factor)?];
    pass.stop_if(mul.may_raise_fp_exception(), Guard::MayTrap)?;
    Some((whole_register(value)?, scale))
}

fn omod_is_exact(func: &Function, scaling: &Instruction, float_type: FloatType) -> bool {
    let mode = func.properties.mode;
    let keeps_denormals = match float_type {
        FloatType::F32 => mode.fp32_output_denormals,
        _ => mode.fp64_fp16_output_denormals,
    };
    let ignores_zero_sign =
        func.properties.no_signed_zeros || scaling.flags.contains(InstFlags::NSZ);
    !mode.ieee && !keeps_denormals && ignores_zero_sign
}
