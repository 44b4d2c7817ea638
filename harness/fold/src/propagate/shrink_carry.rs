//! An add or subtract with carry takes its 32-bit encoding, which has room for a literal where
//! VOP3 has none. That encoding puts the carry in vcc, so vcc must be free.
//!
//! ```text
//! %0 = S_MOV_B32 1000                             %2 = V_ADD_CO_U32_e32 %0, %1, implicit-def $vcc
//! %2, %3 = V_ADD_CO_U32_e64 %0, %1, 0       =>    %3 = COPY killed $vcc
//!                                                 %4 = IMPLICIT_DEF
//! ```
//!
//! As in llc, the literal itself is left for the next run of the pass, and an IMPLICIT_DEF takes
//! the old instruction's place.

use super::commute::swap_sources;
use crate::analysis::is_vcc_dead_at;
use crate::pass::{Folded, Pass};
use crate::rewrite::{build, build_like};
use crate::steps::{Departure, Guard, Rule};
use difftest_amdgpu::OperandName::{Clamp, Sdst, Src0, Src1, Vdst};
use difftest_amdgpu::{Opcode, PhysReg, Relation, op};
use difftest_mir::{Inst, Position, Reg, RegFlags, RegOperand};

/// Takes an instruction that was commuted on the way here.
pub(super) fn fold(pass: &mut Pass, inst: Inst, planned: Opcode) -> Option<Folded> {
    let (func, wide) = (&*pass.func, &pass.func[inst]);
    pass.stop_if(!is_vcc_dead_at(func, inst), Guard::VccLive)?;
    pass.depart_if(wide.field(Clamp) != 0, Departure::ShrinkCarryClamp)?;
    // The other source may have commuted it back since.
    let opcode = wide.desc().related(Relation::E32)?;
    let opcode = pass.replayer.stale_opcode(planned, opcode).unwrap_or(opcode);
    pass.depart_if(!opcode.is_encodable(pass.subtarget()), Departure::ShrinkCarryNoEncoding)?;
    let operands = [*wide.named(Vdst)?, *wide.named(Src0)?, *wide.named(Src1)?];
    let (result, carry) = (func.slot(inst, Vdst)?, wide.named(Sdst)?.as_reg()?.reg);
    let (class, needs_carry) = (func.class_of(wide.result()?.reg)?, is_read(pass, carry));
    if func[result].as_virtual().is_none() {
        pass.llc_dies(Departure::ShrinkCarryPhysreg);
    }

    let func = &mut *pass.func;
    let placeholder = func.add_vreg(class);
    let narrow = build_like(func, inst, opcode, operands);
    // Only a replay shrinks on a wave of 32.
    let vcc = func.subtarget.vcc().into();
    func.edit_reg(narrow.slot(operands.len()), |carry| RegOperand { reg: vcc, ..carry });
    if needs_carry {
        let vcc = RegOperand::read(PhysReg::VCC).with(RegFlags::KILL);
        let operands = [RegOperand::write(carry).into(), vcc.into()];
        build(func, Position::Before(inst), inst, op::COPY, operands);
    }
    func.edit_reg(result, |old| RegOperand { reg: placeholder.into(), ..old });
    func.truncate_operands(inst, 1);
    func.set_opcode(inst, op::IMPLICIT_DEF);
    // Only `src0` takes the constant. If it is there already, it cannot be swapped away.
    swap_sources(pass, narrow);
    pass.folded(Rule::ShrinkCarry)
}

fn is_read(pass: &Pass, reg: Reg) -> bool {
    let func = &*pass.func;
    match reg {
        Reg::Virtual(reg) => func.is_used(reg),
        _ => pass.budget.metered(func.all_insts()).flat_map(|it| func[it].regs()).any(|it| {
            let overlaps =
                it.reg.as_physical().zip(reg.as_physical()).is_some_and(|(a, b)| a.overlaps(b));
            overlaps && !it.is(RegFlags::DEF | RegFlags::DEBUG)
        }),
    }
}
