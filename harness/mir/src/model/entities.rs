//! Handles into one function. Only the handles of blocks are ever reused, so the others outlive
//! what they name.

use std::fmt;

macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            pub(crate) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// Counts from 0 in order of creation, for tables kept beside the function.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    };
}

entity!(
    /// A basic block. Blocks are laid out in order of creation.
    Block, "%bb."
);
entity!(
    /// An instruction.
    Inst, "inst"
);
entity!(
    /// A virtual register.
    VReg, "%"
);

/// The place of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub inst: Inst,
    pub index: usize,
}

impl Inst {
    pub fn slot(self, index: usize) -> Slot {
        Slot { inst: self, index }
    }
}
