//! What is known of a load or a store besides its operands.

use super::name::Name;
use super::{Current, Decoder};
use crate::interp::bits::{mix_all, mix_text};
use crate::interp::program::{
    Action, Dest, Field, Finish, Memory, Opaque, Rest, SideEffects, Source, space,
};
use difftest_amdgpu::{InstrDesc, OpcodeFlags, op};
use difftest_mir::{Function, Instruction, Operand};

/// The first two keep the order of such accesses only. The rest keep that of all memory.
const ORDERINGS: [&str; 6] = ["volatile", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// The part of a register that an access of less than a word moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Narrow {
    pub offset: u8,
    pub bits: u8,
    is_signed: bool,
    /// Whether a load fills only one half of its register.
    is_half: bool,
}

impl Narrow {
    pub(super) fn of(desc: InstrDesc, name: &Name) -> Option<Self> {
        const SIZES: [(&[&str], u8, bool); 4] = [
            (&["BYTE", "UBYTE", "B8", "U8"], 8, false),
            (&["SBYTE", "I8"], 8, true),
            (&["SHORT", "USHORT", "B16", "U16"], 16, false),
            (&["SSHORT", "I16"], 16, true),
        ];
        let is_access = name.has_any(&["LOAD", "READ", "STORE", "WRITE"])
            && desc.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE)
            && !name.has_prefix("TR")
            && !name.has_any(&["TFE", "LDS"]);
        let (_, bits, is_signed) =
            SIZES.into_iter().find(|(words, ..)| is_access && name.has_any(words))?;
        let offset = if name.has("HI") { 16 } else { 0 };
        Some(Self { offset, bits, is_signed, is_half: name.has("D16") })
    }
}

pub(super) fn of_opcode(desc: InstrDesc, name: &Name, side_effects: SideEffects) -> Memory {
    let spaces = match name.unit {
        _ if name.has("LDS") => space::ALL,
        "DS" => space::LDS,
        "SCRATCH" => space::PRIVATE,
        "GLOBAL" | "IMAGE" | "TBUFFER" => space::GLOBAL,
        "BUFFER" => space::GLOBAL | space::PRIVATE,
        "S" if desc.is(OpcodeFlags::SMRD) && !name.has("SCRATCH") => space::GLOBAL,
        _ => space::ALL,
    };
    let (follows, writes) = match side_effects {
        SideEffects::None | SideEffects::Signals => (0, 0),
        SideEffects::Reads => (spaces, 0),
        SideEffects::Stores => (spaces, spaces),
        SideEffects::Acts | SideEffects::Orders | SideEffects::Returns => (space::ALL, space::ALL),
    };
    let forms =
        name.words().filter(|it| ["OFFEN", "IDXEN", "BOTHEN", "ADDR64", "SGPR"].contains(it));
    let addressing = mix_all([name.unit].into_iter().chain(forms).map(mix_text));
    Memory {
        follows,
        writes,
        bytes: None,
        addressing,
        is_buffer: matches!(name.unit, "BUFFER" | "S"),
    }
}

/// An instruction that may leave its result unwritten gets one from finalize-isel: a load in a tied
/// operand, and a barrier in `$scc`.
pub(super) fn is_initial_value(inst: &Instruction, operand: &Operand) -> bool {
    let is_tied = operand.as_reg().is_some_and(|it| it.tied_to == Some(0));
    operand.is_implicit() && (is_tied && inst.is(OpcodeFlags::MAY_LOAD) || is_barrier_test(inst))
}

fn is_barrier_test(inst: &Instruction) -> bool {
    inst.opcode == op::S_BARRIER_SIGNAL_ISFIRST_IMM
}

pub(super) fn has_initial_values(function: &Function) -> bool {
    function.all_insts().any(|id| {
        let inst = &function[id];
        if is_barrier_test(inst) {
            let sets_scc = |it: &Instruction| {
                it.opcode == op::S_CMP_EQ_U32
                    && matches!(it.operands[..], [Operand::Imm(a), Operand::Imm(b), ..] if a == b)
            };
            return function.previous_inst(id).is_some_and(|it| sets_scc(&function[it]));
        }
        inst.operands.last().is_some_and(|it| is_initial_value(inst, it))
    })
}

impl Current<'_> {
    /// The position of the operand whose other half a D16 load keeps.
    pub(super) fn kept_half(&self) -> Option<usize> {
        self.form.narrow.filter(|it| it.is_half)?;
        self.inst.operands.iter().position(|it| it.as_reg().is_some_and(|it| it.tied_to == Some(0)))
    }
}

impl<'a> Decoder<'a> {
    pub(super) fn memory_text(&self, inst: &Instruction) -> &'a str {
        inst.annotations.memory.map_or("", |text| &self.function[text])
    }

    pub(super) fn is_ordered(&self, inst: &Instruction) -> bool {
        self.memory_text(inst).split([' ', '(']).any(|word| ORDERINGS.contains(&word))
    }

    /// Adds what its memory operands say.
    pub(super) fn refine_access(&self, inst: &Instruction, opaque: &mut Opaque) {
        if !matches!(opaque.side_effects, SideEffects::Reads | SideEffects::Stores) {
            return;
        }
        let (text, memory) = (self.memory_text(inst), &mut opaque.memory);
        let has = |words: &[&str]| text.split([' ', '(']).any(|word| words.contains(&word));
        let is_in =
            |number: &str| text.split("addrspace ").skip(1).any(|it| it.starts_with(number));
        let is_single = !text.is_empty() && !text.contains("), (");
        let named = [
            ("1", space::GLOBAL),
            ("5", space::PRIVATE),
            ("7", space::GLOBAL),
            ("8", space::GLOBAL),
        ];
        let is_transfer = inst.opcode.name().contains("LDS");
        if let Some((_, space)) = named
            .into_iter()
            .find(|it| is_single && !is_transfer && is_in(it.0) && memory.follows & it.1 != 0)
        {
            (memory.follows, memory.writes) = (space, memory.writes & space);
        }
        if has(&ORDERINGS[2..]) {
            (memory.follows, memory.writes) = (space::ALL, space::ALL);
            opaque.side_effects = SideEffects::Orders;
        } else if has(&ORDERINGS) {
            opaque.side_effects = SideEffects::Orders;
        } else if is_single
            && memory.writes == 0
            && (has(&["invariant"]) || is_in("4") || is_in("6"))
        {
            memory.follows = 0;
        }
    }

    /// Where a narrow load puts its bits. One that keeps a half needs [`Self::join_halves`] next.
    pub(super) fn loaded(&mut self, current: &Current, narrow: Narrow) -> Option<Dest> {
        let own = self.result_place(current).filter(|it| it.bits <= 32)?;
        let place = if current.kept_half().is_some() { self.temporary(32, true) } else { own };
        let rest = if narrow.is_signed { Rest::SignExtended } else { Rest::Zeroed };
        let dest = self.dest(place, narrow.bits, Some(0));
        // Half of a physical register has a neighbour that is not the load's to fill.
        (!place.is_physical() || place.bits == 32).then_some(Dest { rest, ..dest })
    }

    pub(super) fn join_halves(&mut self, current: &Current, loaded: Dest) -> Option<()> {
        let (position, offset) = (current.kept_half()?, current.form.narrow?.offset);
        let to = self.result_place(current)?;
        let new = Source::new(Field { bits: 16, ..loaded.field }, None);
        let sources = [new, self.raw(current, position, 32).part(16 - offset, 16)];
        let dests = [offset, 16 - offset].map(|at| self.dest(to.part(at.into(), 16), 16, Some(0)));
        self.emit(Action::Move, Finish::default(), &sources, &dests);
        Some(())
    }
}
