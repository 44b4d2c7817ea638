//! llc's faults in the AGPR folds.

use super::replayer::Replayer;
use crate::analysis::next_outside_bundle;
use crate::steps::Departure;
use difftest_amdgpu::RegClass;
use difftest_mir::{Function, Inst, Position, VReg};

impl Replayer<'_> {
    /// llc gives a 16-bit register an AGPR class, though none of that size can be allocated.
    pub(crate) fn load_of_half(&self, func: &Function, reg: VReg) -> Option<RegClass> {
        (self.repeats(Departure::AgprLoadOfHalf) && func[reg].class?.bits() == 16)
            .then_some(RegClass::AGPR_LO16)
    }

    /// llc puts the read just after the definition, even among PHIs.
    pub(crate) fn cache_after_phi(&self, func: &Function, def: Inst) -> Option<Position> {
        let phi = next_outside_bundle(func, def).filter(|&next| func[next].opcode.is_phi())?;
        self.repeats(Departure::AgprCacheAfterPhi).then_some(Position::Before(phi))
    }
}
