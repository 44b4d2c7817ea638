//! Masking to 16 bits does nothing if the instruction before has cleared the high half.
//!
//! ```text
//! %1 = V_ADD_U16_e32 %0, %0
//! %2 = V_AND_B32_e32 65535, %1   =>   uses of %2 read %1
//! ```
//!
//! Most 16-bit instructions clear it up to GFX9, and none does from GFX10 on.

use crate::moves::constant;
use crate::pass::{Folded, Pass, require};
use crate::steps::{Departure, Guard, Rule};
use crate::uses::erase_in_favour_of;
use difftest_amdgpu::OperandName::{Src0, Src1};
use difftest_amdgpu::op;
use difftest_mir::{Inst, RegFlags};

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let (func, mask) = (&*pass.func, &pass.func[inst]);
    require(matches!(mask.opcode, op::V_AND_B32_e32 | op::V_AND_B32_e64))?;
    require(constant(func, mask.named(Src0)?)? == 0xffff)?;
    let masked = mask.named(Src1)?.as_reg()?;
    let defined = masked.reg.as_virtual().and_then(|reg| Some((reg, func.def(reg)?)));
    let (value, def) = pass.llc_dies_without(defined, Departure::ZeroHighBitsPhysreg)?;
    pass.stop_if(!func[def].opcode.zeroes_high_half(&func.subtarget), Guard::HighHalfKept)?;

    erase_in_favour_of(pass, inst, value);
    // If the mask was the value's last use, the kill flags of its own uses still hold.
    if !masked.is(RegFlags::KILL) {
        pass.func.clear_kill_flags(value);
    }
    pass.folded(Rule::ZeroHighBits)
}
