//! Folds that keep values in AGPRs, the registers of the matrix instructions.
//!
//! On GFX908 an AGPR can only be written from a VGPR or an inline constant, and only be read into
//! a VGPR. From GFX90A on, memory instructions reach AGPRs as well.

pub(crate) mod copy;
pub(crate) mod load;
pub(crate) mod phi;
pub(crate) mod phi_cache;
pub(crate) mod reg_sequence;

use crate::pass::Pass;
use difftest_amdgpu::{RegClass, RegFile};
use difftest_mir::VReg;

/// The AGPR class of this register's size.
fn agpr_twin(pass: &Pass, reg: VReg) -> Option<RegClass> {
    RegClass::largest(RegFile::Agpr, pass.func[reg].class?.bits(), pass.subtarget())
}
