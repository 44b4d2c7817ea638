//! Register classes. They are numbered so that a class comes before all of its subclasses.

use crate::packed::{BitSet, Words};
use crate::register::RegSet;
use crate::{Feature, PhysReg, RegFile, SubReg, Subtarget};
use std::fmt;

include!(concat!(env!("OUT_DIR"), "/classes.rs"));

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegClass(pub(crate) u16);

struct ClassInfo {
    name: &'static str,
    llvm_name: &'static str,
    bits: u16,
    flags: u8,
    allocatable: bool,
    members: RegSet,
    subclasses: ClassSet,
}

/// What one subregister index picks out of all the registers of one class.
struct Part {
    class: Option<u16>,
    holders: ClassSet,
}

const VGPRS: u8 = 1 << 2;
const AGPRS: u8 = 1 << 3;
const SGPRS: u8 = 1 << 4;

impl RegClass {
    /// Takes the name as MIR spells it, in lower case.
    pub fn from_name(name: &str) -> Option<Self> {
        let row = BY_NAME.binary_search_by_key(&name, |&class| Self(class).name()).ok()?;
        Some(Self(BY_NAME[row]))
    }

    /// Takes LLVM's number, which is how an INLINEASM flag word holds a class.
    pub fn from_number(number: usize) -> Option<Self> {
        (number < CLASSES.len()).then_some(Self(number as u16))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..).map_while(Self::from_number)
    }

    /// The class that LLVM goes by for a physical register. A few, such as `$mode`, have none.
    pub fn of(reg: PhysReg) -> Option<Self> {
        BASES.iter().find(|(members, _)| members.contains(reg)).map(|&(_, class)| class)
    }

    /// The largest allocatable class of this file and size that the GPU can use as an operand.
    pub fn largest(file: RegFile, bits: u32, subtarget: &Subtarget) -> Option<Self> {
        let aligned = file != RegFile::Sgpr && bits > 32 && subtarget.has(Feature::VGPR_ALIGN2);
        Self::all().find(|class| {
            let fits = class.bits() == bits && class.file() == Some(file);
            fits && class.is_allocatable() && (!aligned || class.alignment() == 2)
        })
    }

    fn info(self) -> &'static ClassInfo {
        &CLASSES[self.number()]
    }

    pub fn number(self) -> usize {
        self.0.into()
    }

    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// With LLVM's capitals, as in the comment on an INLINEASM operand.
    pub fn llvm_name(self) -> &'static str {
        self.info().llvm_name
    }

    pub fn bits(self) -> u32 {
        self.info().bits.into()
    }

    /// Whether a virtual register may have this class.
    pub fn is_allocatable(self) -> bool {
        self.info().allocatable
    }

    /// The multiple of registers that a vector tuple starts at.
    pub fn alignment(self) -> u32 {
        (self.info().flags & 3).into()
    }

    /// Whether some members are of this file. Special registers count as SGPRs.
    pub fn has(self, file: RegFile) -> bool {
        let flag = match file {
            RegFile::Sgpr => SGPRS,
            RegFile::Vgpr => VGPRS,
            RegFile::Agpr => AGPRS,
        };
        self.info().flags & flag != 0
    }

    /// The file of all members, unless the class mixes files.
    pub fn file(self) -> Option<RegFile> {
        match self.info().flags & (SGPRS | VGPRS | AGPRS) {
            SGPRS => Some(RegFile::Sgpr),
            VGPRS => Some(RegFile::Vgpr),
            AGPRS => Some(RegFile::Agpr),
            _ => None,
        }
    }

    pub fn contains(self, reg: PhysReg) -> bool {
        self.info().members.contains(reg)
    }

    pub fn members(self) -> impl Iterator<Item = PhysReg> {
        self.info().members.iter()
    }

    /// Whether `other` is this class or a subclass of it.
    pub fn includes(self, other: Self) -> bool {
        self.info().subclasses.contains(other.number())
    }

    /// The largest class that both include.
    pub fn common_subclass(self, other: Self) -> Option<Self> {
        if self == other {
            return Some(self);
        }
        let common = self.info().subclasses.intersection(&other.info().subclasses);
        common.iter().next().and_then(Self::from_number)
    }

    fn part_info(self, index: SubReg) -> Option<&'static Part> {
        PARTS.get(usize::from(PART_OF.get(self.number() * SubReg::COUNT + index.row())))
    }

    /// The class of this part of the members, if they have it.
    pub fn part(self, index: SubReg) -> Option<Self> {
        self.part_info(index)?.class.map(Self)
    }

    /// Whether every member has this part, and it is always in `holder`.
    pub fn has_part_in(self, index: SubReg, holder: Self) -> bool {
        self.part_info(index).is_some_and(|part| part.holders.contains(holder.number()))
    }

    /// The largest subclass whose members all have this part in `holder`.
    pub fn subclass_with_part_in(self, index: SubReg, holder: Self) -> Option<Self> {
        let mut subclasses = self.info().subclasses.iter().filter_map(Self::from_number);
        subclasses.find(|class| class.has_part_in(index, holder))
    }
}

impl fmt::Debug for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
