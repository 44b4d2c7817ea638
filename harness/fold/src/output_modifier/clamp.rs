//! A clamp to [0, 1] moves onto the instruction that makes its operand.
//!
//! ```text
//! %2 = V_ADD_F32_e64 0, %0, 0, %1, 0, 0
//! %3 = V_MAX_F32_e64 0, %2, 0, %2, 1, 0   =>   %2 = V_ADD_F32_e64 0, %0, 0, %1, 1, 0
//! ```
//!
//! A clamp is the maximum of a value and itself with the `clamp` bit set. It folds when
//! - nothing else needs the unclamped value, which may have come through copies;
//! - the definition has a clamp bit of the same kind, and a result of the same type;
//! - neither instruction may raise a floating-point exception.

use super::def::{FloatType, check_writes_plain_result, untie_accumulator};
use super::high_half;
use crate::moves;
use crate::pass::{Folded, Pass, require};
use crate::rewrite::replace_with_copy;
use crate::steps::{Departure, Guard, Rule};
use crate::uses::erase_in_favour_of;
use difftest_amdgpu::OperandName::{Clamp, Omod, Src0, Src0Modifiers, Src1, Src1Modifiers};
use difftest_amdgpu::{Feature, OpcodeFlags, RegFile, SourceModifiers, op};
use difftest_mir::{Inst, Instruction, Operand, VReg};
use rustc_hash::FxHashSet;

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let (func, max) = (&*pass.func, &pass.func[inst]);
    let operand = clamped_operand(max)?;
    pass.stop_if(max.may_raise_fp_exception(), Guard::MayTrap)?;
    pass.stop_if(max.field(Omod) != 0, Guard::Modifiers)?;
    pass.need(func.only_user(operand), Guard::OtherUser)?;

    let CopySource { value, is_shifted } = CopySource::of(pass, operand);
    let def = pass.llc_dies_without(func.def(value), Departure::ModifierOfUndef)?;
    // Only a replay has such a copy. llc reads its source as a register.
    if func[def].opcode == op::COPY && moves::copied(func, def).is_none() {
        pass.llc_dies(Departure::ConstFoldCopyOfFrameIndex);
        return None;
    }
    let has_like_clamp = clamp_kind(&func[def]) == clamp_kind(max);
    let bit =
        pass.need(func.slot(def, Clamp).filter(|_| has_like_clamp), Guard::NoRoomForModifier)?;
    pass.stop_if(func[def].may_raise_fp_exception(), Guard::MayTrap)?;
    check_source_modifiers(pass, max)?;

    let float_type = FloatType::of_result(max.opcode)?;
    let made = moves::result(func, def)?;
    let is_same_type = FloatType::of_result(func[def].opcode) == Some(float_type) && made == value;
    pass.depart_if(!is_same_type || is_shifted, Departure::ClampIntoOtherType)?;
    // The RDNA3, RDNA4 and CDNA5 manuals, 7.2.3.1, list float dot products as ignoring the bit.
    let ignores_clamp = func[def].is(OpcodeFlags::DOT) && pass.has(Feature::GFX11_INSTS);
    pass.depart_if(ignores_clamp, Departure::ClampIntoDot)?;
    check_writes_plain_result(pass, def, float_type)?;
    high_half::check(pass, inst, def)?;
    let changes_others = func[def].field(Clamp) == 0 && !is_only_clamped(pass, value, max);
    pass.depart_if(changes_others, Departure::ClampThroughCopyOtherUser)?;

    pass.func.set_operand(bit, Operand::Imm(1));
    if pass.is_in(RegFile::Sgpr, made) {
        replace_with_copy(pass.func, inst, made);
    } else {
        erase_in_favour_of(pass, inst, made);
    }
    pass.extended.add(made, Departure::ClampStaleKill);
    untie_accumulator(pass, def);
    pass.folded(Rule::Clamp)
}

/// The `x` of a clamped `max(x, x)`.
fn clamped_operand(max: &Instruction) -> Option<VReg> {
    require(matches!(
        max.opcode,
        op::V_MAX_F16_e64
            | op::V_MAX_F16_t16_e64
            | op::V_MAX_F16_fake16_e64
            | op::V_MAX_BF16_PSEUDO_e64
            | op::V_MAX_F32_e64
            | op::V_MAX_F64_e64
            | op::V_MAX_NUM_F64_e64
            | op::V_PK_MAX_F16
            | op::V_PK_MAX_NUM_BF16
    ))?;
    let (a, b) = (max.named(Src0)?, max.named(Src1)?);
    require(max.field(Clamp) != 0 && a.is_same(b) && a.as_reg()?.sub.is_none())?;
    a.as_virtual()
}

/// Whether each source is read as it is: a packed one has `op_sel_hi` set for that.
fn unmodified_sources(max: &Instruction) -> [bool; 2] {
    let is_packed = max.is(OpcodeFlags::PACKED);
    let plain = if is_packed { SourceModifiers::OP_SEL_HI } else { SourceModifiers::empty() };
    [Src0Modifiers, Src1Modifiers].map(|name| max.field(name) == plain.bits())
}

fn check_source_modifiers(pass: &Pass, max: &Instruction) -> Option<()> {
    // `max(x, -|x|)` is still x.
    let never_greater = (SourceModifiers::NEG | SourceModifiers::ABS).bits();
    let modifiers = max.field(Src0Modifiers) | max.field(Src1Modifiers);
    match unmodified_sources(max) {
        [true, true] => Some(()),
        [false, false] => pass.stop(Guard::Modifiers),
        _ => pass.depart_if(modifiers != never_greater, Departure::ClampIgnoresOneModifier),
    }
}

/// Whether the clamp is on a float or an integer, and on which halves.
fn clamp_kind(inst: &Instruction) -> OpcodeFlags {
    use OpcodeFlags as Flags;
    inst.desc().flags() & (Flags::FP_CLAMP | Flags::INT_CLAMP | Flags::CLAMP_LO | Flags::CLAMP_HI)
}

/// The register that a value was first made in.
struct CopySource {
    value: VReg,
    /// A copy on the way took other bits than the lowest.
    is_shifted: bool,
}

impl CopySource {
    fn of(pass: &Pass, value: VReg) -> Self {
        let func = &*pass.func;
        let mut found = Self { value, is_shifted: false };
        // Copies can form a cycle through undef operands, which no chain is as long as.
        for _ in pass.budget.metered(func.vregs()) {
            let copied = func.def(found.value).and_then(|def| moves::copied(func, def));
            let Some((copied, source)) = copied.and_then(|it| Some((it, it.reg.as_virtual()?)))
            else {
                break;
            };
            found.value = source;
            found.is_shifted |= copied.sub.is_some_and(|index| index.offset() != 0);
        }
        found
    }
}

/// Whether the value and its copies are read by nothing but clamps like this one.
fn is_only_clamped(pass: &Pass, value: VReg, clamp: &Instruction) -> bool {
    let func = &*pass.func;
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(reg) = pending.pop() {
        for user in pass.budget.metered(func.users(reg)) {
            let inst = &func[user];
            let is_like_clamp = inst.opcode == clamp.opcode
                && clamped_operand(inst) == Some(reg)
                && inst.field(Omod) == 0
                && unmodified_sources(inst) == unmodified_sources(clamp);
            match moves::copied(func, user).and(moves::result(func, user)) {
                Some(copy) => pending.extend(seen.insert(copy).then_some(copy)),
                None if is_like_clamp => {}
                None => return false,
            }
        }
    }
    true
}
