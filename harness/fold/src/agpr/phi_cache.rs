//! On GFX908 a copy between AGPRs goes through a VGPR. If several PHIs of a block read the same
//! part of an AGPR tuple, it goes through one VGPR for all of them.
//!
//! ```text
//! bb.0:  %0:areg_64 = …                        %3:vgpr_32 = V_ACCVGPR_READ_B32_e64 %0.sub0
//!                                              %4:agpr_32 = COPY %3
//! bb.1:  %1:agpr_32 = PHI %0.sub0, %bb.0  =>   %1:agpr_32 = PHI %4, %bb.0
//!        %2:agpr_32 = PHI %0.sub0, %bb.0       %2:agpr_32 = PHI %4, %bb.0
//! ```

use super::phi::{Incoming, incoming, skip};
use crate::moves;
use crate::pass::{Folded, Pass};
use crate::rewrite::build_move;
use crate::steps::{Departure, Rule};
use crate::uses::redirect;
use difftest_amdgpu::{Feature, RegClass, RegFile, SubReg, op};
use difftest_mir::{Block, RegOperand, VReg};
use std::collections::BTreeMap;

pub(crate) fn fold(pass: &mut Pass, block: Block) {
    if pass.has(Feature::GFX90A_INSTS) {
        return;
    }
    let func = &*pass.func;
    let phis = func.insts(block).take_while(|&inst| func[inst].opcode.is_phi());
    let is_agpr =
        |phi: &_| moves::result(func, *phi).is_some_and(|it| pass.is_in(RegFile::Agpr, it));
    let mut readers: BTreeMap<(VReg, SubReg), Vec<Incoming>> = BTreeMap::new();
    for input in phis.filter(is_agpr).flat_map(|phi| incoming(func, phi)) {
        if let Some(part) = input.read.reg.as_virtual().zip(input.read.sub) {
            readers.entry(part).or_default().push(input);
        }
    }
    for ((tuple, index), readers) in readers.into_iter().filter(|(_, readers)| readers.len() > 1) {
        cache(pass, RegOperand::read(tuple).with_sub(Some(index)), &readers);
    }
}

fn cache(pass: &mut Pass, part: RegOperand, readers: &[Incoming]) -> Option<Folded> {
    let func = &*pass.func;
    let def = pass.llc_dies_without(moves::def_of(func, part), Departure::AgprCacheOfOtherClass)?;
    let class = moves::class_read(func, part)?;
    pass.depart_if(class != RegClass::AGPR_32, Departure::AgprCacheOfOtherClass)?;
    let position = skip(func, def, |next| next.opcode.is_phi());
    let position = pass.replayer.cache_after_phi(func, def).unwrap_or(position);

    let vgprs = RegClass::largest(RegFile::Vgpr, class.bits(), pass.subtarget())?;
    let read = (op::V_ACCVGPR_READ_B32_e64, vgprs);
    let vgpr = RegOperand::read(build_move(pass.func, position, def, read, part));
    let agpr = build_move(pass.func, position, def, (op::COPY, class), vgpr);
    for reader in readers {
        redirect(pass, reader.slot, RegOperand::read(agpr));
    }
    pass.folded(Rule::AgprPhiCache)
}
