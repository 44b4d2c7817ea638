//! What a release or a GPU makes of an opcode.

use crate::{
    InstrDesc, Opcode, OpcodeFlags, OperandInfo, OperandName, PhysReg, Relation, Release,
    Subtarget, op,
};

impl Release {
    /// The opcode of this name, if the release's tables have it.
    pub fn opcode(self, name: &str) -> Option<Opcode> {
        Opcode::of_any_release(name).filter(|opcode| opcode.desc(self).is_in_tables())
    }

    pub fn opcodes(self) -> impl Iterator<Item = Opcode> {
        Opcode::of_every_release().filter(move |it| it.desc(self).is_in_tables())
    }
}

impl Opcode {
    /// What the release's tables say of it or, if they lack it, the nearest that have it.
    #[inline]
    pub fn desc(self, release: Release) -> InstrDesc {
        InstrDesc::new(self, release)
    }

    /// Whether the GPU's instruction set has room for the opcode. A pseudo that is expanded later
    /// always counts, and so does an opcode that needs a feature which this GPU lacks.
    pub fn is_encodable(self, subtarget: &Subtarget) -> bool {
        self.desc(subtarget.release()).traits().lacking & subtarget.instruction_set() == 0
    }

    /// Whether LLVM holds that the 16-bit result clears the high half of its register.
    pub fn zeroes_high_half(self, subtarget: &Subtarget) -> bool {
        self.desc(subtarget.release()).traits().zeroing & subtarget.instruction_set() != 0
    }

    /// How many SGPRs and literals together one vector instruction may read.
    pub fn constant_bus_limit(self, subtarget: &Subtarget) -> usize {
        // LLVM's list of the 64-bit shifts lacks this one. Its assembler knows better.
        let is_narrow = self.desc(subtarget.release()).traits().narrow_bus
            || self == op::V_LSHLREV_B64_pseudo_e64;
        if subtarget.generation() < crate::Generation::Gfx10 || is_narrow { 1 } else { 2 }
    }
}

/// Shorthands for [`Release::DEFAULT`]. [`InstrDesc`] describes each.
impl Opcode {
    pub fn from_name(name: &str) -> Option<Self> {
        Release::DEFAULT.opcode(name)
    }

    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        Release::DEFAULT.opcodes().collect::<Vec<_>>().into_iter()
    }

    pub fn flags(self) -> OpcodeFlags {
        self.desc(Release::DEFAULT).flags()
    }

    pub fn is(self, flags: OpcodeFlags) -> bool {
        self.desc(Release::DEFAULT).is(flags)
    }

    pub fn bytes(self) -> usize {
        self.desc(Release::DEFAULT).bytes()
    }

    pub fn operands(self) -> &'static [OperandInfo] {
        self.desc(Release::DEFAULT).operands()
    }

    pub fn def_count(self) -> usize {
        self.desc(Release::DEFAULT).def_count()
    }

    pub fn position(self, name: OperandName) -> Option<usize> {
        self.desc(Release::DEFAULT).position(name)
    }

    pub fn has(self, name: OperandName) -> bool {
        self.desc(Release::DEFAULT).has(name)
    }

    pub fn implicit_defs(self) -> &'static [PhysReg] {
        self.desc(Release::DEFAULT).implicit_defs()
    }

    pub fn implicit_uses(self) -> &'static [PhysReg] {
        self.desc(Release::DEFAULT).implicit_uses()
    }

    pub fn related(self, relation: Relation) -> Option<Self> {
        self.desc(Release::DEFAULT).related(relation)
    }
}
