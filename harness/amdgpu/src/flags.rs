//! The flags of opcodes, and the bits of modifier operands.

use crate::{Change, Release};
use bitflags::bitflags;

bitflags! {
    /// Properties of an opcode: LLVM's own in the low 64 bits, the target's in the high 64. The
    /// tables have their names, so the bits need not be those of any release.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct OpcodeFlags: u128 {
        /// A generic `G_*` opcode, from before instruction selection.
        const GENERIC = 1 << 0;
        const VARIADIC = 1 << 1;
        const PSEUDO = 1 << 3;
        const META = 1 << 4;
        const RETURN = 1 << 5;
        const CALL = 1 << 7;
        /// Control never falls through to the next instruction.
        const BARRIER = 1 << 8;
        const TERMINATOR = 1 << 9;
        const BRANCH = 1 << 10;
        const INDIRECT_BRANCH = 1 << 11;
        const COMPARE = 1 << 12;
        const MOVE_IMMEDIATE = 1 << 13;
        const MOVE_REGISTER = 1 << 14;
        const MAY_LOAD = 1 << 19;
        const MAY_STORE = 1 << 20;
        const MAY_RAISE_FP_EXCEPTION = 1 << 21;
        const SIDE_EFFECTS = 1 << 24;
        const COMMUTABLE = 1 << 25;
        /// After allocation, the registers that it reads cannot be renamed.
        const FIXED_SOURCES = 1 << 31;
        /// The same for those that it writes.
        const FIXED_RESULTS = 1 << 32;
        const CONVERGENT = 1 << 36;
        const VARIADIC_DEFS = 1 << 39;

        const SALU = 1 << 64;
        const VALU = 1 << (64 + 1);
        const SOP1 = 1 << (64 + 2);
        const SOP2 = 1 << (64 + 3);
        const SOPC = 1 << (64 + 4);
        const SOPK = 1 << (64 + 5);
        const SOPP = 1 << (64 + 6);
        const VOP1 = 1 << (64 + 7);
        const VOP2 = 1 << (64 + 8);
        const VOPC = 1 << (64 + 9);
        const VOP3 = 1 << (64 + 10);
        const VOP3P = 1 << (64 + 12);
        const VINTRP = 1 << (64 + 13);
        const SDWA = 1 << (64 + 14);
        const DPP = 1 << (64 + 15);
        const TRANS = 1 << (64 + 16);
        const MUBUF = 1 << (64 + 17);
        const MTBUF = 1 << (64 + 18);
        const SMRD = 1 << (64 + 19);
        const MIMG = 1 << (64 + 20);
        const VIMAGE = 1 << (64 + 21);
        const VSAMPLE = 1 << (64 + 22);
        const EXP = 1 << (64 + 23);
        const FLAT = 1 << (64 + 24);
        const DS = 1 << (64 + 25);
        const SPILL = 1 << (64 + 26);
        const LDSDIR = 1 << (64 + 28);
        const VINTERP = 1 << (64 + 29);
        const VOPD3 = 1 << (64 + 30);
        const WQM = 1 << (64 + 35);
        const VOP3_OP_SEL = 1 << (64 + 42);
        const FP_CLAMP = 1 << (64 + 45);
        const INT_CLAMP = 1 << (64 + 46);
        const CLAMP_LO = 1 << (64 + 47);
        const CLAMP_HI = 1 << (64 + 48);
        const PACKED = 1 << (64 + 49);
        const FLAT_GLOBAL = 1 << (64 + 51);
        const MAI = 1 << (64 + 54);
        const DOT = 1 << (64 + 55);
        const FLAT_SCRATCH = 1 << (64 + 56);
        const ATOMIC_NO_RETURN = 1 << (64 + 57);
        const ATOMIC_RETURN = 1 << (64 + 58);
        const WMMA = 1 << (64 + 59);
        const TIED_SOURCE_NOT_READ = 1 << (64 + 60);
        const NEVER_UNIFORM = 1 << (64 + 61);
        const SWMMAC = 1 << (64 + 63);
    }

    /// The bits of a `srcN_modifiers` operand.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct SourceModifiers: i64 {
        const NEG = 1 << 0;
        /// On a packed operand, this bit negates the high half instead.
        const ABS = 1 << 1;
        /// The low result reads the source's high half.
        const OP_SEL = 1 << 2;
        /// The high result reads the source's high half. On `src0` of an instruction that is not
        /// packed, this bit selects the destination's half.
        const OP_SEL_HI = 1 << 3;
        const SEXT = 1 << 4;
    }
}

impl SourceModifiers {
    /// Reads the modifiers of an SDWA source that is an integer, as this release means them.
    pub fn of_sdwa_integer(self, release: Release) -> Self {
        match self.contains(Self::NEG) {
            _ if release.has(Change::SextHasOwnBit) => self,
            true => (self - Self::NEG) | Self::SEXT,
            false => self - Self::SEXT,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_release_reads_only_its_own_bit_as_sext() {
        let is_sext = |bits: SourceModifiers, major| {
            bits.of_sdwa_integer(Release::new(major)).contains(SourceModifiers::SEXT)
        };
        assert!(is_sext(SourceModifiers::NEG, 20) && !is_sext(SourceModifiers::SEXT, 20));
        assert!(is_sext(SourceModifiers::SEXT, 21) && !is_sext(SourceModifiers::NEG, 21));
    }
}
