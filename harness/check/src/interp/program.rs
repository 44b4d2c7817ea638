//! A function as the machine runs it. It is decoded once, and holds no MIR but what names a step.
//!
//! Everything that a step reads lives in a 32-bit slot, constants too. All the ways to spell an
//! operand (subregisters, op_sel, SDWA selects, neg and abs) end as one [`Source`].

use super::bits::{mix, mix_all};
use super::dpp::Dpp;
use super::float::Format;
use super::semantics::{ModeRules, Operation};
use difftest_amdgpu::{Opcode, Release, SourceModifiers, op};
use difftest_mir::{Inst, InstFlags};
use std::ops::Range;

pub(crate) type Slot = u32;

/// The slots that every program has.
pub(crate) mod slot {
    use super::Slot;

    pub(crate) const ZERO: Slot = 0;
    /// Takes writes that go nowhere.
    pub(crate) const DISCARD: Slot = 1;
    /// Stands for any word that is undefined.
    pub(crate) const UNDEFINED: Slot = 2;
    pub(crate) const EXEC_LO: Slot = 3;
    pub(crate) const EXEC_HI: Slot = 4;
    pub(crate) const MODE: Slot = 5;
    /// Each lane's place in the wave.
    pub(crate) const LANE_ID: Slot = 6;
}

/// What a slot stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Home {
    Constant(u32),
    /// The place of a 32-bit register on the line of all physical registers.
    Physical(u32),
    /// A part of a virtual register, or a temporary.
    Virtual,
    /// A constant on which the sources disagree. The first is taken, and the bits in which the
    /// second differs from it convict nobody.
    Either(u32, u32),
    Address(Address),
}

/// The low word of an address that is not settled until later in the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Address {
    /// So far into a stack object, which has this alignment and no more, and lies somewhere in the
    /// page at `base`.
    Stack { index: i32, base: u32, alignment: u32, offset: u32 },
    /// So far from the start of the frame.
    Argument(u32),
    /// Nothing says how a global is aligned.
    Global { key: u64, aligned: u32 },
}

/// Up to 64 bits, from bit `shift` of two slots side by side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub slots: [Slot; 2],
    pub shift: u8,
    pub bits: u8,
    /// Whether it is read through an `undef` operand, which need not give what the slots hold.
    pub undef: bool,
}

impl Field {
    pub(crate) const fn word(slot: Slot) -> Self {
        Self::new([slot, slot::ZERO], 32)
    }

    pub(crate) const fn new(slots: [Slot; 2], bits: u8) -> Self {
        Self { slots, shift: 0, bits, undef: false }
    }

    /// `bits` bits from bit `offset` of this field.
    pub(crate) fn part(self, offset: u8, bits: u8) -> Self {
        match self.shift + offset {
            shift @ 32.. => {
                Self { slots: [self.slots[1], slot::ZERO], shift: shift - 32, bits, ..self }
            }
            shift => Self { shift, bits, ..self },
        }
    }

    /// The word and the half of each 16 bits that it touches.
    pub(crate) fn halves(self) -> impl Iterator<Item = (usize, usize)> {
        let halves = self.shift / 16..(self.shift + self.bits).div_ceil(16).min(4);
        halves.map(|half| (usize::from(half / 2), usize::from(half % 2)))
    }

    pub(crate) fn used_slots(&self) -> &[Slot] {
        &self.slots[..if self.shift + self.bits > 32 { 2 } else { 1 }]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    Bits,
    /// An immediate that is part of the encoding, such as an offset.
    Setting,
    /// A float that is computed with, so that all its NaNs are one.
    Float(Format),
    /// A 16-bit float, read as the `f32` of the same value.
    Widened(Format),
    /// Sign-extended to this many bits.
    Extended(u8),
    /// Two 16-bit values, as op_sel, op_sel_hi, neg_lo and neg_hi arrange them.
    Halves(SourceModifiers),
    /// An address, to which so many bytes are added.
    Displaced(i32),
    /// A mask, of which each lane takes its own bit.
    LaneBit,
    /// The mode register, which is no operand of the operation. It is listed where it can change.
    Mode,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Source {
    pub field: Field,
    pub view: View,
    /// The bit that `abs` and `neg` act on.
    pub sign_bit: u8,
    pub abs: bool,
    pub neg: bool,
    /// Its position among the instruction's operands, if it is one.
    pub operand: Option<u16>,
}

impl Source {
    pub(crate) fn new(field: Field, operand: Option<u16>) -> Self {
        Self { field, view: View::Bits, sign_bit: field.bits - 1, abs: false, neg: false, operand }
    }

    pub(crate) fn viewed(self, view: View) -> Self {
        Self { view, ..self }
    }

    pub(crate) fn part(self, offset: u8, bits: u8) -> Self {
        Self::new(self.field.part(offset, bits), self.operand)
    }

    pub(crate) fn format(&self) -> Option<Format> {
        match self.view {
            View::Float(format) => Some(format),
            View::Widened(_) => Some(Format::F32),
            _ => None,
        }
    }

    pub(crate) fn shape(&self) -> u64 {
        let signs = u8::from(self.field.undef) << 2 | u8::from(self.abs) << 1 | u8::from(self.neg);
        let view = match self.view {
            View::Widened(_) | View::Extended(_) => 0x80,
            View::Halves(modifiers) => 0x40 | modifiers.bits() as u8,
            _ => 0,
        };
        let shape = u32::from_le_bytes([self.field.shift, self.field.bits, signs, view]);
        (self.displacement().unwrap_or(0) as u64) << 32 | u64::from(shape)
    }

    pub(crate) fn displacement(&self) -> Option<i32> {
        match self.view {
            View::Displaced(offset) => Some(offset),
            _ => None,
        }
    }
}

/// What becomes of the bits of a slot that a narrow result does not cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    Kept,
    Zeroed,
    SignExtended,
    Undefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Bits,
    /// A computed float: the mode, omod and clamp act on it.
    Float(Format),
    /// The operation's flag, as 0 or 1.
    Flag,
    /// The operation's flag in one bit for each active lane, and zero for the others.
    LaneMask,
    /// A `vreg_1`: a mask in which, as in a VGPR, inactive lanes keep what they had.
    LaneBits,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dest {
    pub field: Field,
    pub role: Role,
    pub rest: Rest,
    /// Whether inactive lanes keep what they had.
    pub vector: bool,
    pub operand: Option<u16>,
}

impl Dest {
    pub(crate) fn scalar(field: Field) -> Self {
        Self { field, role: Role::Bits, rest: Rest::Kept, vector: false, operand: None }
    }

    pub(crate) fn format(&self) -> Option<Format> {
        match self.role {
            Role::Float(format) => Some(format),
            _ => None,
        }
    }

    fn shape(&self) -> u64 {
        let is_flag = u8::from(matches!(self.role, Role::Flag | Role::LaneMask));
        u32::from_le_bytes([self.field.shift, self.field.bits, self.rest as u8, is_flag]).into()
    }
}

/// What is done to a float result, after the operation and outside any hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Finish {
    pub omod: u8,
    pub clamp: bool,
    pub flags: InstFlags,
}

/// An uninterpreted function of the operands' values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Opaque {
    /// The canonical form of the opcode.
    pub key: u64,
    /// Whether its first two sources may change places.
    pub commutes: bool,
    pub depends: Depends,
    pub side_effects: SideEffects,
    pub memory: Memory,
    /// Whether it may ignore bits of its operands, or give only some values, in ways that are not
    /// modelled. A difference that depends on it then convicts nobody.
    pub is_guess: bool,
}

impl Opaque {
    /// Whether it may change places with another access, if that is of other bytes.
    pub(crate) fn is_plain_store(&self) -> bool {
        self.side_effects == SideEffects::Stores && self.memory.bytes.is_some()
    }
}

/// The memories that no address of another reaches, each as a bit.
pub(crate) mod space {
    pub(crate) const GLOBAL: u8 = 1;
    pub(crate) const LDS: u8 = 2;
    pub(crate) const PRIVATE: u8 = 4;
    pub(crate) const ALL: u8 = 7;
    pub(crate) const COUNT: usize = 3;

    pub(crate) fn each(spaces: u8) -> impl Iterator<Item = usize> {
        (0..COUNT).filter(move |it| spaces >> it & 1 != 0)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memory {
    /// The spaces whose earlier writes it has to stay behind.
    pub follows: u8,
    pub writes: u8,
    /// How many it touches, if it only loads or stores them, at its displaced source.
    pub bytes: Option<u8>,
    /// Equal for those whose operands make an address in the same way.
    pub addressing: u64,
    /// Whether its other operands are parts of the address.
    pub is_buffer: bool,
}

/// What an uninterpreted result depends on, besides the operands in its own lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depends {
    Nothing,
    LaneNumber,
    /// A load that gives each lane its own value only if the memory turns out to be private.
    PerhapsLaneNumber,
    OtherLanes,
}

/// How an instruction touches the world outside the registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SideEffects {
    None,
    /// Its result depends on memory.
    Reads,
    /// A side effect that leaves memory alone. Like the rest, it is observed with its operands.
    Signals,
    /// One after which memory may hold anything.
    Acts,
    /// A volatile or atomic access, or a fence.
    Orders,
    /// Any other write of memory.
    Stores,
    /// A side effect that ends the run.
    Returns,
}

impl SideEffects {
    pub(crate) fn is_observed(self) -> bool {
        !matches!(self, Self::None | Self::Reads)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum When {
    Always,
    Zero,
    NonZero,
    NoLanes,
    SomeLanes,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    /// Each destination takes the source in the same position.
    Move,
    /// The move that a PHI needs at the end of a predecessor, for the edge to this block.
    Incoming(u32),
    /// A PHI itself: the move from what its predecessors left.
    Join,
    /// A move from a VGPR to an SGPR. Instruction selection makes one only of a value that is the
    /// same in all active lanes.
    Uniform,
    /// Gives a physical register the value that the function finds in it.
    Input(u64),
    Undefine(u64),
    Compute(Operation),
    /// Reads `a` in lane `b`, or in the first active lane if there is no `b`.
    ReadLane,
    /// `c`, with `a` in lane `b`.
    WriteLane,
    /// Gives each lane the `a` of another, and then whether the lane is to be written.
    Shuffle(Dpp),
    /// A move that tells a later pass which lanes need the value, as WQM does.
    Mark(Opcode),
    Opaque(Opaque),
    Branch(When, u32),
}

impl Action {
    pub(crate) fn is_move(&self) -> bool {
        matches!(self, Self::Move | Self::Uniform | Self::Incoming(_) | Self::Join)
    }

    pub(crate) fn is_observed(&self) -> bool {
        matches!(self, Self::Opaque(opaque) if opaque.side_effects.is_observed())
    }

    pub(crate) fn is_plain_store(&self) -> bool {
        matches!(self, Self::Opaque(opaque) if opaque.is_plain_store())
    }

    /// Whether it makes a new value from its operands, and nothing else.
    pub(crate) fn computes(&self) -> bool {
        let lanes =
            matches!(self, Self::ReadLane | Self::WriteLane | Self::Shuffle(_) | Self::Mark(_));
        lanes || matches!(self, Self::Compute(_) | Self::Opaque(_)) && !self.is_observed()
    }

    /// Whether the trials can only stand in for its results, so that they are no evidence on a
    /// rewrite that adds or removes it.
    pub(crate) fn is_inexact(&self) -> bool {
        match self {
            Self::Compute(operation) => operation.op.is_approximate(),
            _ => matches!(self, Self::Opaque(_) | Self::Mark(_)),
        }
    }

    /// Equal for actions that make the same of the same operands.
    pub(crate) fn identity(&self) -> u64 {
        match *self {
            Self::Move | Self::Uniform | Self::Join | Self::Input(_) | Self::Undefine(_) => 0,
            Self::Incoming(_) => 1,
            Self::Compute(operation) => operation.identity(),
            Self::ReadLane => 2,
            Self::WriteLane => 3,
            Self::Shuffle(dpp) => mix(2, dpp.code()),
            Self::Mark(opcode) => mix(3, opcode.index() as u64),
            Self::Opaque(opaque) => opaque.key,
            Self::Branch(when, block) => mix(4 + when as u64, block.into()),
        }
    }

    /// The identity of the action that does the same with the first two sources swapped.
    pub(crate) fn swapped_identity(&self) -> Option<u64> {
        match *self {
            Self::Compute(operation) => operation.swapped().map(Operation::identity),
            Self::Opaque(opaque) => opaque.commutes.then_some(opaque.key),
            _ => None,
        }
    }
}

/// The lanes that a step works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Active,
    /// A scalar instruction, which runs whatever exec is.
    Scalar,
    WholeWave,
}

#[derive(Clone, Debug)]
pub(crate) struct MicroOp {
    pub action: Action,
    pub reach: Reach,
    pub finish: Finish,
    pub sources: Range<u32>,
    pub dests: Range<u32>,
    pub block: u32,
    /// The instruction that it is a part of. The steps that set up the inputs have none.
    pub origin: Option<(Inst, Opcode)>,
}

impl MicroOp {
    /// Whether it is an IMPLICIT_DEF. One that has a step has a user, if only one that ignores it.
    pub(crate) fn is_undefined(&self) -> bool {
        self.origin.is_some_and(|it| it.1 == op::IMPLICIT_DEF)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Block {
    /// The scalar PHIs, and the steps that restore exec where lanes meet again.
    pub prologue: Range<u32>,
    pub body: Range<u32>,
    /// Where control goes if no branch is taken.
    pub next: Option<u32>,
    /// In rising order.
    pub successors: Vec<u32>,
    /// The successors to which an edge closes a loop.
    pub loops_to: Vec<u32>,
    /// Whether it ends a round of a loop that takes one group of lanes after another.
    pub is_waterfall: bool,
    /// Whether that loop keeps the lanes that remain in a register, as from LLVM 23 on.
    pub counts_remaining_lanes: bool,
}

impl Block {
    pub(crate) fn is_choice(&self) -> bool {
        self.successors.len() > 1 && !self.is_waterfall
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    /// The steps that give the physical registers their first values.
    pub setup: Range<u32>,
    pub blocks: Vec<Block>,
    pub steps: Vec<MicroOp>,
    pub sources: Vec<Source>,
    pub dests: Vec<Dest>,
    pub homes: Vec<Home>,
    pub mode: ModeRules,
    pub wave_size: u8,
    pub release: Release,
    /// Whether the other function has other blocks or edges.
    pub is_reshaped: bool,
    /// Whether the input has a `vreg_1`, which has no bits but those of the lanes that run.
    pub has_conditions: bool,
    /// Whether stack objects have come to share a slot, and so memory operands name others.
    pub has_merged_objects: bool,
}

pub(crate) fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Program {
    pub(crate) fn sources(&self, step: &MicroOp) -> &[Source] {
        &self.sources[indices(&step.sources)]
    }

    /// Which of its sources is the address, if it is an access with one.
    pub(crate) fn address_position(&self, step: &MicroOp) -> Option<usize> {
        self.sources(step).iter().position(|it| it.displacement().is_some())
    }

    pub(crate) fn dests(&self, step: &MicroOp) -> &[Dest] {
        &self.dests[indices(&step.dests)]
    }

    /// What tells a step from another with the same identity and operands.
    pub(crate) fn variant(&self, step: &MicroOp) -> u64 {
        let own = match step.action {
            Action::Compute(operation) => operation.variant(),
            _ => 0,
        };
        let finish = u64::from(step.finish.omod) << 1 | u64::from(step.finish.clamp);
        mix_all(self.dests(step).iter().map(Dest::shape).chain([own << 8 | finish]))
    }

    pub(crate) fn writes_mode(&self, step: &MicroOp) -> bool {
        self.dests(step).iter().any(|it| it.field.slots[0] == slot::MODE)
    }

    /// Whether it has to keep its place among the steps of which this is true.
    pub(crate) fn keeps_order(&self, step: &MicroOp) -> bool {
        step.action.is_observed() && !step.action.is_plain_store() || self.writes_mode(step)
    }

    pub(crate) fn constants(&self) -> impl Iterator<Item = u32> {
        self.homes.iter().filter_map(|home| match home {
            Home::Constant(value) => Some(*value),
            _ => None,
        })
    }

    /// Whether four lanes can hide what it does: it moves values between lanes, or counts them.
    pub(crate) fn needs_whole_wave(&self) -> bool {
        use super::semantics::Op::*;
        self.steps.iter().any(|step| match step.action {
            Action::Shuffle(_) | Action::WriteLane => true,
            Action::ReadLane => step.sources.len() > 1,
            Action::Compute(operation) => {
                matches!(operation.op, CountOnesBelow | WholeQuads | QuadMask)
                    || step.reach == Reach::Scalar
                        && matches!(operation.op, CountOnes | CountZeros | TrailingOnes)
            }
            _ => false,
        })
    }

    /// Whether lanes can take different ways through it.
    pub(crate) fn can_diverge(&self) -> bool {
        let is_exec = |dest: &Dest| matches!(dest.field.slots[0], slot::EXEC_LO | slot::EXEC_HI);
        self.dests.iter().any(is_exec)
    }
}
