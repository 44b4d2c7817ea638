//! A load whose value only ever goes to AGPRs loads into them.
//!
//! ```text
//! %1:vgpr_32 = GLOBAL_LOAD_DWORD %0, …   =>   %1:agpr_32 = GLOBAL_LOAD_DWORD %0, …
//! %2:agpr_32 = COPY %1
//! ```
//!
//! The copies and REG_SEQUENCEs on the way there become AGPRs too.

use crate::pass::{Folded, Pass, require};
use crate::steps::{Guard, Rule};
use crate::{legality, moves};
use difftest_amdgpu::{Feature, OpcodeFlags, RegClass, RegFile, op};
use difftest_mir::{Inst, VReg};
use rustc_hash::FxHashSet;

pub(crate) fn fold(pass: &mut Pass, inst: Inst) -> Option<Folded> {
    let (func, load) = (&*pass.func, &pass.func[inst]);
    require(load.is(OpcodeFlags::MAY_LOAD) && load.desc().def_count() == 1)?;
    let loaded = moves::result(func, inst).filter(|&it| pass.is_in(RegFile::Vgpr, it))?;
    require(pass.has(Feature::GFX90A_INSTS) && func.is_used(loaded))?;
    let on_the_way = pass.need(way_to_agprs(pass, loaded), Guard::NeededInVgprs)?;

    let agprs = pass.equivalent_agpr_class(loaded)?;
    let vgprs = pass.func[loaded].class.replace(agprs);
    let result = inst.slot(0);
    let is_legal = legality::check(pass, result, pass.func[result]);
    let Some(classes) = is_legal.and_then(|()| agpr_classes(pass, on_the_way)) else {
        pass.func[loaded].class = vgprs;
        return None;
    };
    for (reg, class) in classes {
        pass.func[reg].class = Some(class);
    }
    pass.folded(Rule::AgprLoad)
}

fn agpr_classes(pass: &Pass, regs: FxHashSet<VReg>) -> Option<Vec<(VReg, RegClass)>> {
    let class = |reg| {
        pass.equivalent_agpr_class(reg).or_else(|| pass.replayer.load_of_half(pass.func, reg))
    };
    regs.into_iter().map(|reg| Some((reg, class(reg)?))).collect()
}

/// The registers between a value and AGPRs, if it goes nowhere else.
fn way_to_agprs(pass: &Pass, value: VReg) -> Option<FxHashSet<VReg>> {
    let (func, mut found) = (&*pass.func, FxHashSet::default());
    let mut pending = vec![value];
    while let Some(reg) = pending.pop() {
        for user in pass.budget.metered(func.users(reg)) {
            require(matches!(func[user].opcode, op::COPY | op::REG_SEQUENCE))?;
            let result = moves::result(func, user)?;
            if !pass.is_in(RegFile::Agpr, result) && found.insert(result) {
                pending.push(result);
            }
        }
    }
    Some(found)
}
