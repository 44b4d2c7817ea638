//! Opcodes. Those with the same operands and flags share one shape.

use crate::name_hash::slots;
use crate::packed::Words;
use crate::{Generation, OpcodeFlags, OperandInfo, OperandKind, OperandName, PhysReg, Subtarget};
use std::fmt;
use std::ops::Range;

include!(concat!(env!("OUT_DIR"), "/opcodes.rs"));

/// A constant for each pseudo opcode, under LLVM's name. Machine encodings have none.
#[allow(non_upper_case_globals)]
pub mod op {
    use super::Opcode;

    include!(concat!(env!("OUT_DIR"), "/opcode-constants.rs"));
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(u16);

/// How one opcode is a variant of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// With `src0` and `src1` swapped, as `V_SUBREV` is to `V_SUB` and back.
    Reversed,
    /// The 32-bit encoding of a VOP3 opcode.
    E32,
    /// The VOP3 encoding of a 32-bit opcode.
    E64,
    /// An MFMA whose accumulator is not tied, so that its result is early-clobber.
    EarlyClobber,
    /// A scratch access whose address is an SGPR, not a VGPR.
    ScalarAddress,
}

struct Shape {
    flags: u128,
    bytes: u8,
    defs: u8,
    operands: Range<u32>,
    implicit_defs: Range<u32>,
    implicit_uses: Range<u32>,
}

struct Traits {
    /// For each [`Relation`], the distance to that opcode.
    related: [Option<i32>; Relation::ScalarAddress as usize + 1],
    /// Sets of encodings, numbered as in [`Subtarget::encoding`].
    lacking: u16,
    zeroing: u16,
    narrow_bus: bool,
}

fn span<T>(pool: &'static [T], range: &Range<u32>) -> &'static [T] {
    &pool[range.start as usize..range.end as usize]
}

impl Opcode {
    pub fn from_name(name: &str) -> Option<Self> {
        let entries = slots(name).map(|slot| OPCODES_BY_NAME.get(slot));
        entries.take_while(|&entry| entry != u16::MAX).map(Self).find(|it| it.name() == name)
    }

    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..(ENTRIES.len() / 4) as u16).map(Self)
    }

    /// The place in [`Opcode::all`].
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// An entry is four words: the name's place and length in two, the shape, the traits.
    fn entry(self, word: usize) -> usize {
        ENTRIES.get(self.index() * 4 + word).into()
    }

    fn shape(self) -> &'static Shape {
        &SHAPES[self.entry(2)]
    }

    fn traits(self) -> &'static Traits {
        &TRAITS[self.entry(3)]
    }

    pub fn name(self) -> &'static str {
        let start = self.entry(0) | self.entry(1) >> 8 << 16;
        &NAMES[start..start + (self.entry(1) & 0xff)]
    }

    pub fn flags(self) -> OpcodeFlags {
        OpcodeFlags::from_bits_retain(self.shape().flags)
    }

    /// Whether the opcode has any of these flags.
    pub fn is(self, flags: OpcodeFlags) -> bool {
        self.flags().intersects(flags)
    }

    /// The size of the encoding, without a literal.
    pub fn bytes(self) -> usize {
        self.shape().bytes.into()
    }

    /// The explicit operands, definitions first. A variadic opcode takes more.
    pub fn operands(self) -> &'static [OperandInfo] {
        span(&OPERANDS, &self.shape().operands)
    }

    pub fn def_count(self) -> usize {
        self.shape().defs.into()
    }

    pub fn position(self, name: OperandName) -> Option<usize> {
        self.operands().iter().position(|operand| operand.name == Some(name))
    }

    pub fn has(self, name: OperandName) -> bool {
        self.position(name).is_some()
    }

    /// The tables say `$vcc` here even for wave32.
    pub fn implicit_defs(self) -> &'static [PhysReg] {
        span(&IMPLICIT, &self.shape().implicit_defs)
    }

    pub fn implicit_uses(self) -> &'static [PhysReg] {
        span(&IMPLICIT, &self.shape().implicit_uses)
    }

    pub fn related(self, relation: Relation) -> Option<Self> {
        let distance = self.traits().related[relation as usize]?;
        Some(Self((i32::from(self.0) + distance) as u16))
    }

    /// Whether the GPU's instruction set has room for the opcode. A pseudo that is expanded later
    /// always counts, and so does an opcode that needs a feature which this GPU lacks.
    pub fn is_encodable(self, subtarget: &Subtarget) -> bool {
        self.traits().lacking >> subtarget.encoding() & 1 == 0
    }

    /// Whether LLVM holds that the 16-bit result clears the high half of its register.
    pub fn zeroes_high_half(self, subtarget: &Subtarget) -> bool {
        self.traits().zeroing >> subtarget.encoding() & 1 != 0
    }

    /// How many SGPRs and literals together one vector instruction may read.
    pub fn constant_bus_limit(self, subtarget: &Subtarget) -> usize {
        // LLVM's list of the 64-bit shifts lacks this one. Its assembler knows better.
        let is_narrow = self.traits().narrow_bus || self == op::V_LSHLREV_B64_pseudo_e64;
        if subtarget.generation() < Generation::Gfx10 || is_narrow { 1 } else { 2 }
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
