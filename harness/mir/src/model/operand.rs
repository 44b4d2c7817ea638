//! Operands.

use super::{Block, Text, VReg};
use bitflags::bitflags;
use difftest_amdgpu::{PhysReg, RegMask, SubReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(RegOperand),
    /// Also a subregister index, by its number, where the opcode takes one.
    Imm(i64),
    /// `%stack.N` is N. Fixed objects count down from -1.
    FrameIndex(i32),
    /// The address of a global, as printed: with its target flags and offset.
    Global(Text),
    Block(Block),
    RegMask(RegMask),
    /// Any other operand, as printed.
    Other(Text),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reg {
    /// `$noreg`.
    None,
    Virtual(VReg),
    Physical(PhysReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegOperand {
    pub reg: Reg,
    pub sub: Option<SubReg>,
    pub flags: RegFlags,
    /// On a use, the position of the definition that must get the same register.
    pub tied_to: Option<u16>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegFlags: u16 {
        const DEF = 1 << 0;
        const IMPLICIT = 1 << 1;
        const KILL = 1 << 2;
        const DEAD = 1 << 3;
        const UNDEF = 1 << 4;
        const EARLY_CLOBBER = 1 << 5;
        /// Reads a value defined earlier in the same bundle.
        const INTERNAL = 1 << 6;
        const RENAMABLE = 1 << 7;
        /// A use that does not keep the value alive. Uses in debug instructions always have it.
        const DEBUG = 1 << 8;
    }
}

impl Reg {
    pub fn as_virtual(self) -> Option<VReg> {
        match self {
            Self::Virtual(reg) => Some(reg),
            _ => None,
        }
    }

    pub fn as_physical(self) -> Option<PhysReg> {
        match self {
            Self::Physical(reg) => Some(reg),
            _ => None,
        }
    }
}

impl From<VReg> for Reg {
    fn from(reg: VReg) -> Self {
        Self::Virtual(reg)
    }
}

impl From<PhysReg> for Reg {
    fn from(reg: PhysReg) -> Self {
        Self::Physical(reg)
    }
}

impl RegOperand {
    pub fn read(reg: impl Into<Reg>) -> Self {
        Self { reg: reg.into(), sub: None, flags: RegFlags::empty(), tied_to: None }
    }

    pub fn write(reg: impl Into<Reg>) -> Self {
        Self::read(reg).with(RegFlags::DEF)
    }

    pub fn with(self, flags: RegFlags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }

    pub fn without(self, flags: RegFlags) -> Self {
        Self { flags: self.flags - flags, ..self }
    }

    pub fn with_sub(self, sub: Option<SubReg>) -> Self {
        Self { sub, ..self }
    }

    /// Whether it has any of these flags.
    pub fn is(&self, flags: RegFlags) -> bool {
        self.flags.intersects(flags)
    }

    pub fn is_def(&self) -> bool {
        self.is(RegFlags::DEF)
    }

    pub fn is_use(&self) -> bool {
        !self.is_def()
    }
}

impl Operand {
    pub fn as_reg(&self) -> Option<RegOperand> {
        match *self {
            Self::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    pub fn as_virtual(&self) -> Option<VReg> {
        self.as_reg()?.reg.as_virtual()
    }

    pub fn as_imm(&self) -> Option<i64> {
        match *self {
            Self::Imm(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_reg(&self) -> bool {
        matches!(self, Self::Reg(_))
    }

    pub fn is_implicit(&self) -> bool {
        matches!(self, Self::Reg(reg) if reg.is(RegFlags::IMPLICIT))
    }

    /// Whether both name the same thing, whatever their flags say about its life.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Reg(a), Self::Reg(b)) => {
                (a.reg, a.sub, a.is_def()) == (b.reg, b.sub, b.is_def())
            }
            _ => self == other,
        }
    }
}

impl From<RegOperand> for Operand {
    fn from(reg: RegOperand) -> Self {
        Self::Reg(reg)
    }
}
