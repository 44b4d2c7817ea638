//! Making uses read another register.

use crate::pass::Pass;
use crate::rewrite::replace_with_copy;
use crate::{legality, moves};
use difftest_amdgpu::op;
use difftest_mir::{Inst, Operand, RegFlags, RegOperand, Slot, VReg};

/// Makes a use read another register. Its flags stay, and so a kill flag may become stale.
pub(crate) fn redirect(pass: &mut Pass, slot: Slot, source: RegOperand) {
    pass.func.edit_reg(slot, |old| RegOperand { reg: source.reg, sub: source.sub, ..old });
    if let Operand::Reg(new) = pass.func[slot] {
        let new = marked_if_undefined(pass, new);
        pass.func.set_operand(slot, new);
    }
}

/// A register with no live definition may only be read as `undef`.
pub(crate) fn marked_if_undefined(pass: &Pass, read: RegOperand) -> RegOperand {
    let Some(reg) = read.reg.as_virtual().filter(|_| !read.is(RegFlags::UNDEF)) else {
        return read;
    };
    let is_live = |def: Slot| pass.func[def].as_reg().is_some_and(|it| !it.is(RegFlags::DEAD));
    if pass.func.defs(reg).any(is_live) {
        return read;
    }
    pass.replayer.lost_undef_flag(read).unwrap_or(read.with(RegFlags::UNDEF))
}

/// Erases an instruction whose result equals `same`, and has its uses read that instead.
pub(crate) fn erase_in_favour_of(pass: &mut Pass, inst: Inst, same: VReg) {
    if let Some(result) = moves::result(pass.func, inst).filter(|&it| uses_can_take(pass, it, same))
    {
        pass.budget.spend(pass.func.uses(result).count());
        pass.func.replace_uses(result, same);
        pass.extended.inherit(result, same);
        pass.func.remove(inst);
    } else if !pass.replayer.erase_and_rename(pass.func, inst, same) {
        replace_with_copy(pass.func, inst, same);
    }
}

fn uses_can_take(pass: &Pass, old: VReg, new: VReg) -> bool {
    let func = &*pass.func;
    let (Some(old_class), Some(class)) = (func[old].class, func[new].class) else { return true };
    let takes = |slot: Slot| {
        let user = &func[slot.inst];
        let wanted =
            user.desc().operands().get(slot.index).and_then(|it| it.class(&func.subtarget));
        let sub = func[slot].as_reg().and_then(|reg| reg.sub);
        let fits_bus =
            || legality::fits_constant_bus(pass, slot, RegOperand::read(new).with_sub(sub));
        match (wanted, sub) {
            (Some(wanted), Some(index)) => class.has_part_in(index, wanted) && fits_bus(),
            (Some(wanted), None) => wanted.includes(class) && fits_bus(),
            (None, Some(index)) if class.part(index).is_none() => false,
            // A COPY converts between sizes. Any other use without a class reads all that it is given.
            (None, _) => {
                user.opcode == op::COPY
                    || user.opcode.is_debug()
                    || class.bits() == old_class.bits()
            }
        }
    };
    old_class.includes(class) || func.uses(old).all(takes)
}
