//! Opcodes. One is only a name, the same in every release; [`crate::InstrDesc`] says what it stands for.

use crate::name_hash::slots;
use crate::packed::Words;
use crate::unknown::UnknownNames;
use std::fmt;

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

const FIRST_UNKNOWN: u32 = 1 << 31;
static UNKNOWN: UnknownNames<FIRST_UNKNOWN> = UnknownNames::new();

/// A constant for each pseudo opcode, under LLVM's name. Machine encodings have none.
#[allow(non_upper_case_globals)]
pub mod op {
    use super::Opcode;

    include!(concat!(env!("OUT_DIR"), "/opcode-constants.rs"));
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub(crate) u32);

impl Opcode {
    pub(crate) fn of_every_release() -> impl Iterator<Item = Self> {
        (0..NAME_PLACES.len() as u32).map(Self)
    }

    /// The opcode of this name, if any release's tables have it.
    pub fn of_any_release(name: &str) -> Option<Self> {
        let entries = slots(name).map(|slot| BY_NAME.get(slot));
        entries.take_while(|&entry| entry != u32::MAX).map(Self).find(|it| it.name() == name)
    }

    /// An opcode of which only the name is known. None once there are thousands of them.
    pub fn unknown(name: &str) -> Option<Self> {
        UNKNOWN.number(name).map(Self)
    }

    pub fn is_unknown(self) -> bool {
        self.0 >= FIRST_UNKNOWN
    }

    /// A number of its own. In the default release, the place in [`Opcode::all`].
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn name(self) -> &'static str {
        if self.is_unknown() {
            return UNKNOWN.name(self.0);
        }
        let place = NAME_PLACES.get(self.index()) as usize;
        &NAMES[place >> 8..][..place & 0xff]
    }

    /// Whether it only describes the program to a debugger.
    pub fn is_debug(self) -> bool {
        use op::{DBG_INSTR_REF, DBG_LABEL, DBG_PHI, DBG_VALUE, DBG_VALUE_LIST};
        matches!(self, DBG_VALUE | DBG_VALUE_LIST | DBG_INSTR_REF | DBG_PHI | DBG_LABEL)
    }

    pub fn is_phi(self) -> bool {
        matches!(self, op::PHI | op::G_PHI)
    }

    pub fn is_inline_asm(self) -> bool {
        matches!(self, op::INLINEASM | op::INLINEASM_BR)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
