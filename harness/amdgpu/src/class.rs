//! Register classes. One has the same name, size and files in every release that has it.
//! [`RegisterInfo`] has what a release may change: members, and the order of the classes.

use crate::packed::{BitSet, Words};
use crate::register::RegSet;
use crate::unknown::UnknownNames;
use crate::{Feature, PhysReg, RegFile, Release, SubReg, Subtarget};
use std::fmt;

include!(concat!(env!("OUT_DIR"), "/classes.rs"));

/// An inline assembly flag word has 14 bits for a class, counted from 1.
const FIRST_UNKNOWN: u32 = 1 << 12;
static UNKNOWN: UnknownNames<FIRST_UNKNOWN> = UnknownNames::new();

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegClass(pub(crate) u16);

struct ClassKind {
    name: &'static str,
    llvm_name: &'static str,
    bits: u16,
    alignment: u8,
    /// A bit for each [`RegFile`].
    files: u8,
    first_tables: u8,
}

struct ClassTables {
    /// As LLVM numbers them, which puts a class before all of its subclasses.
    in_order: &'static [u16],
    infos: &'static [Option<ClassInfo>],
    bases: &'static [(RegSet, RegClass)],
    parts: &'static [Part],
    /// For each class and subregister index, a place in `parts`.
    part_of: Words,
}

struct ClassInfo {
    number: u16,
    allocatable: bool,
    members: RegSet,
    subclasses: ClassSet,
}

/// What one subregister index picks out of all the registers of one class.
struct Part {
    class: Option<u16>,
    holders: ClassSet,
}

impl RegClass {
    /// The class of this name, as MIR spells it in lower case, if any release's tables have it.
    pub fn of_any_release(name: &str) -> Option<Self> {
        let row = BY_NAME.binary_search_by_key(&name, |&class| Self(class).name()).ok()?;
        Some(Self(BY_NAME[row]))
    }

    /// A class of which only the name is known. None once there are thousands of them.
    pub fn unknown(name: &str) -> Option<Self> {
        UNKNOWN.number(name).map(|number| Self(number as u16))
    }

    pub fn is_unknown(self) -> bool {
        self.kind().is_none()
    }

    /// The largest allocatable class of this file and size that the GPU can use as an operand.
    pub fn largest(file: RegFile, bits: u32, subtarget: &Subtarget) -> Option<Self> {
        let aligned = file != RegFile::Sgpr && bits > 32 && subtarget.has(Feature::VGPR_ALIGN2);
        let registers = subtarget.release().registers();
        registers.classes().find(|&class| {
            let fits = class.bits() == bits && class.file() == Some(file);
            fits && registers.is_allocatable(class) && (!aligned || class.alignment() == 2)
        })
    }

    fn kind(self) -> Option<&'static ClassKind> {
        KINDS.get(self.number())
    }

    /// The oldest tables that have both classes, if any do.
    fn shared_tables(self, other: Self) -> Option<RegisterInfo> {
        let first = self.kind()?.first_tables.max(other.kind()?.first_tables);
        Some(RegisterInfo(&TABLES[usize::from(first)]))
    }

    /// A number of its own. For a class of the default release it is LLVM's.
    pub fn number(self) -> usize {
        self.0.into()
    }

    /// The inverse of [`RegClass::number`].
    pub fn from_number(number: usize) -> Option<Self> {
        let class = Self(number.try_into().ok()?);
        (!class.name().is_empty()).then_some(class)
    }

    pub fn name(self) -> &'static str {
        self.kind().map_or_else(|| UNKNOWN.name(self.0.into()), |kind| kind.name)
    }

    /// With LLVM's capitals, as an INLINEASM operand has it.
    pub fn llvm_name(self) -> &'static str {
        self.kind().map_or_else(|| self.name(), |kind| kind.llvm_name)
    }

    /// For an unknown class, the first number in its name, as in `vreg_64_align2`, or else 32.
    pub fn bits(self) -> u32 {
        let from_name = || {
            let numbers = self.name().split('_').filter_map(|word| word.parse().ok());
            numbers.into_iter().find(|bits| (1..=1024).contains(bits)).unwrap_or(32)
        };
        self.kind().map_or_else(from_name, |kind| kind.bits.into())
    }

    /// The multiple of registers that a vector tuple starts at.
    pub fn alignment(self) -> u32 {
        self.kind().map_or(1, |kind| kind.alignment.into())
    }

    /// Whether some members are of this file. Special registers count as SGPRs, and an unknown
    /// class may have members of any.
    pub fn has(self, file: RegFile) -> bool {
        self.kind().is_none_or(|kind| kind.files >> file as u8 & 1 != 0)
    }

    /// The file of all members, unless the class mixes files.
    pub fn file(self) -> Option<RegFile> {
        let files = self.kind()?.files;
        RegFile::ALL.into_iter().find(|&file| files == 1 << file as u8)
    }

    /// Whether `other` is this class or a subclass of it.
    pub fn includes(self, other: Self) -> bool {
        let info = self.shared_tables(other).and_then(|tables| tables.info(self));
        self == other || info.is_some_and(|info| info.subclasses.contains(other.number()))
    }

    /// The class of this part of the members, if they have it.
    pub fn part(self, index: SubReg) -> Option<Self> {
        self.shared_tables(self)?.part(self, index)?.class.map(Self)
    }

    /// Whether every member has this part, and it is always in `holder`.
    pub fn has_part_in(self, index: SubReg, holder: Self) -> bool {
        let part = self.shared_tables(holder).and_then(|tables| tables.part(self, index));
        part.is_some_and(|part| part.holders.contains(holder.number()))
    }
}

impl Release {
    pub fn registers(self) -> RegisterInfo {
        RegisterInfo(&TABLES[self.tables_index()])
    }
}

/// The register classes of one release, like LLVM's `TargetRegisterInfo`.
#[derive(Clone, Copy)]
pub struct RegisterInfo(&'static ClassTables);

impl RegisterInfo {
    fn info(self, class: RegClass) -> Option<&'static ClassInfo> {
        self.0.infos.get(class.number())?.as_ref()
    }

    fn part(self, class: RegClass, index: SubReg) -> Option<&'static Part> {
        self.0.parts.get(self.0.part_of.get(class.number() * SubReg::COUNT + index.row()) as usize)
    }

    /// Takes the name as MIR spells it, in lower case.
    pub fn class(self, name: &str) -> Option<RegClass> {
        RegClass::of_any_release(name).filter(|&class| self.info(class).is_some())
    }

    /// In LLVM's order, which puts a class before all of its subclasses.
    pub fn classes(self) -> impl Iterator<Item = RegClass> {
        self.0.in_order.iter().map(|&class| RegClass(class))
    }

    /// Takes LLVM's number, which is how an INLINEASM flag word holds a class.
    pub fn numbered(self, number: usize) -> Option<RegClass> {
        self.0.in_order.get(number).map(|&class| RegClass(class))
    }

    /// The inverse of [`RegisterInfo::numbered`].
    pub fn number(self, class: RegClass) -> Option<usize> {
        self.info(class).map(|info| info.number.into())
    }

    /// The class that LLVM goes by for a physical register. A few, such as `$mode`, have none.
    pub fn base_class(self, reg: PhysReg) -> Option<RegClass> {
        self.0.bases.iter().find(|(members, _)| members.contains(reg)).map(|&(_, class)| class)
    }

    /// Whether a virtual register may have this class. One that the release lacks is not refused.
    pub fn is_allocatable(self, class: RegClass) -> bool {
        self.info(class).is_none_or(|info| info.allocatable)
    }

    pub fn contains(self, class: RegClass, reg: PhysReg) -> bool {
        self.info(class).is_some_and(|info| info.members.contains(reg))
    }

    pub fn members(self, class: RegClass) -> impl Iterator<Item = PhysReg> {
        self.info(class).into_iter().flat_map(|info| info.members.iter())
    }

    /// The largest class that both include.
    pub fn common_subclass(self, one: RegClass, other: RegClass) -> Option<RegClass> {
        if one == other {
            return Some(one);
        }
        let common = self.info(one)?.subclasses.intersection(&self.info(other)?.subclasses);
        self.largest_of(common, |_| true)
    }

    /// The largest subclass whose members all have this part in `holder`.
    pub fn subclass_with_part_in(
        self,
        class: RegClass,
        index: SubReg,
        holder: RegClass,
    ) -> Option<RegClass> {
        self.largest_of(self.info(class)?.subclasses, |it| it.has_part_in(index, holder))
    }

    fn largest_of(self, set: ClassSet, fits: impl Fn(RegClass) -> bool) -> Option<RegClass> {
        let classes = set.iter().map(|number| RegClass(number as u16));
        classes.filter(|&class| fits(class)).min_by_key(|&class| self.number(class))
    }
}

/// Shorthands for [`Release::DEFAULT`]. [`RegisterInfo`] describes each.
impl RegClass {
    pub fn from_name(name: &str) -> Option<Self> {
        Release::DEFAULT.registers().class(name)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Release::DEFAULT.registers().classes()
    }

    pub fn of(reg: PhysReg) -> Option<Self> {
        Release::DEFAULT.registers().base_class(reg)
    }

    pub fn is_allocatable(self) -> bool {
        Release::DEFAULT.registers().is_allocatable(self)
    }

    pub fn contains(self, reg: PhysReg) -> bool {
        Release::DEFAULT.registers().contains(self, reg)
    }

    pub fn members(self) -> impl Iterator<Item = PhysReg> {
        Release::DEFAULT.registers().members(self)
    }

    pub fn common_subclass(self, other: Self) -> Option<Self> {
        Release::DEFAULT.registers().common_subclass(self, other)
    }

    pub fn subclass_with_part_in(self, index: SubReg, holder: Self) -> Option<Self> {
        Release::DEFAULT.registers().subclass_with_part_in(self, index, holder)
    }
}

impl fmt::Debug for RegClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Subtarget {
    /// The class of a value with a bit for each lane.
    pub fn lane_mask_class(&self) -> RegClass {
        if self.is_wave32() { RegClass::SREG_32 } else { RegClass::SREG_64 }
    }
}
