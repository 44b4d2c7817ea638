//! A copy of a copy reads the first one's source, whatever the classes are.
//!
//! ```text
//! %1 = COPY %0
//! %2 = COPY %1   =>   %2 = COPY %0
//! ```
//!
//! No instruction reads half of an SGPR: a 16-bit operand names all 32 bits and takes the low
//! half. So a copy that stands for such a read is made to name them all too.

use super::plan::Plans;
use crate::legality::check_lanes_agree;
use crate::pass::{Folded, Pass, require};
use crate::rewrite::clear_kill_flag;
use crate::steps::{Departure, Rule};
use crate::uses::redirect;
use crate::{agpr, moves};
use difftest_amdgpu::{RegClass, RegFile, SubReg};
use difftest_mir::{Inst, RegOperand, Slot};

pub(super) fn fold(
    pass: &mut Pass,
    plans: &mut Plans,
    slot: Slot,
    source: RegOperand,
    first: Inst,
) -> Option<Folded> {
    let (func, copy) = (&*pass.func, slot.inst);
    let (read, result) = (func[slot].as_reg()?, moves::result(func, copy)?);
    // An implicit operand, such as exec, marks a copy that must stay where it is.
    require(read.sub.is_none() && func[first].implicit_operands().is_empty())?;
    check_lanes_agree(pass, source, first, copy)?;

    let is_half_of_scalar = func.class_of(read.reg)?.bits() == 16
        && pass.is_in(RegFile::Vgpr, result)
        && pass.is_in(RegFile::Sgpr, source.reg);
    let source = if is_half_of_scalar { widened(pass, source)? } else { source };
    redirect(pass, slot, source);
    clear_kill_flag(pass.func, slot);
    source.reg.as_virtual().inspect(|&reg| pass.func.clear_kill_flags(reg));
    plans.rewrote_copy = true;
    agpr::copy::fold(pass, copy);
    pass.folded(Rule::CopyOfCopy)
}

/// The 32 bits of an SGPR whose low half a 16-bit copy reads.
fn widened(pass: &Pass, source: RegOperand) -> Option<RegOperand> {
    let (bits, offset) =
        (pass.func.class_of(source.reg)?.bits(), source.sub.map_or(0, SubReg::offset));
    let is_low_half = offset.is_multiple_of(32) && bits >= 32 && source.reg.as_virtual().is_some();
    if let Some(wrong) = pass.replayer.half_copy(source, bits, is_low_half) {
        return Some(wrong);
    }
    if !is_low_half {
        return Some(source);
    }
    pass.note(Rule::WidenScalarHalf);
    Some(source.with_sub(SubReg::at(offset, 32).filter(|_| bits > 32)))
}

/// `%1:sreg_32 = COPY %0.lo16   =>   %1 = COPY %0`
pub(super) fn widen_scalar_half(pass: &mut Pass, copy: Inst) -> Option<Folded> {
    let func = &*pass.func;
    let (source, result) = (moves::copied(func, copy)?, moves::result(func, copy)?);
    let classes = [func.class_of(source.reg), func.class_of(result)];
    require(classes == [Some(RegClass::SREG_32); 2])?;
    pass.depart_if(source.sub? != SubReg::LO16, Departure::HalfCopyWrongSubreg)?;
    let slot = moves::source(func, copy)?;
    pass.func.set_operand(slot, source.with_sub(None));
    pass.folded(Rule::WidenScalarHalf)
}
