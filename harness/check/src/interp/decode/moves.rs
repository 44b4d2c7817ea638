//! Instructions that only move bits. Each becomes a list of words, so that a copy, a move and a
//! REG_SEQUENCE of the same values look alike.

use super::places::Place;
use super::{Current, Decoder, Dests, Sources};
use crate::interp::program::{Action, Dest, Field, Finish, Rest, Role, Source};
use crate::interp::semantics::Type;
use difftest_amdgpu::{OpcodeFlags, OperandName, PhysReg, SourceModifiers, SubReg};
use difftest_mir::Operand;

#[derive(Default)]
pub(super) struct Moves {
    sources: Sources,
    dests: Dests,
    /// Whether one is from a VGPR to an SGPR.
    needs_uniform: bool,
}

impl Decoder<'_> {
    /// Adds the moves that fill `to`. What `from` is too short for is undefined.
    pub(super) fn add_moves(
        &mut self,
        moves: &mut Moves,
        to: Place,
        from: Place,
        operand: Option<u16>,
    ) {
        moves.needs_uniform |= from.vector && !to.vector && !to.is_condition;
        // Its write takes the bits of the active lanes, which needs their place in the whole mask.
        if to.is_condition {
            moves.sources.push(Source::new(self.field(from, to.bits as u8), operand));
            return moves.dests.push(self.dest(to, to.bits as u8, Some(0)));
        }
        for offset in (0..to.bits).step_by(32) {
            let source = from.part(offset, from.bits.saturating_sub(offset).min(32));
            let target = to.part(offset, (to.bits - offset).min(32));
            let bits = if source.bits == 0 { target.bits } else { source.bits.min(target.bits) };
            // A half takes its neighbour along, in case the move is later made a whole one.
            let field = self.field(source, 32);
            let field = field.part(0, 32 - field.shift);
            moves.sources.push(Source::new(field, operand));
            moves.dests.push(self.dest(target, bits as u8, Some(0)));
        }
    }

    pub(super) fn emit_moves(&mut self, action: Action, moves: &Moves) {
        let is_uniform = moves.needs_uniform && matches!(action, Action::Move);
        let action = if is_uniform { Action::Uniform } else { action };
        self.emit(action, Finish::default(), &moves.sources, &moves.dests);
    }

    /// Adds the moves of an operand, which in faulty output may be a constant.
    pub(super) fn add_operand(
        &mut self,
        moves: &mut Moves,
        current: &Current,
        to: Place,
        position: usize,
    ) {
        if let Some(from) = self.place_at(current, position) {
            return self.add_moves(moves, to, from, Some(position as u16));
        }
        let whole = self.raw(current, position, 64);
        for offset in (0..to.bits.min(64)).step_by(32) {
            let bits = (to.bits - offset).min(32);
            moves.sources.push(whole.part(offset as u8, 32));
            moves.dests.push(self.dest(to.part(offset, bits), bits as u8, Some(0)));
        }
    }

    pub(super) fn copy(&mut self, current: &Current) -> Option<()> {
        if self.convert_condition(current).is_some() {
            return Some(());
        }
        let (mut moves, to) = (Moves::default(), self.result_place(current)?);
        self.add_operand(&mut moves, current, to, 1);
        self.emit_moves(Action::Move, &moves);
        Some(())
    }

    pub(super) fn mov(&mut self, current: &Current, bits: u8) -> Option<()> {
        let position = current.inst.desc().position(OperandName::Src0).unwrap_or(1);
        let modifiers = current.modifiers(position);
        let is_plain = modifiers.is_empty() && !current.inst.desc().has(OperandName::DstSel);
        let to = self.result_place(current)?;
        // With this operand it moves from or to the register that M0 picks.
        let is_indirect = |it: &Operand| {
            it.as_reg().is_some_and(|it| it.reg == PhysReg::M0.into() && it.is_use())
        };
        if current.inst.is(OpcodeFlags::VALU)
            && current.inst.implicit_operands().iter().any(is_indirect)
        {
            return None;
        }
        if is_plain && to.bits == bits.into() {
            let mut moves = Moves::default();
            self.add_operand(&mut moves, current, to, position);
            self.emit_moves(Action::Move, &moves);
        } else {
            let dest = self.result(current, Type::Unsigned(bits))?;
            let source = self.source(current, position, bits);
            self.preserve(current, &dest);
            self.emit(Action::Move, Finish::default(), &[source], &[dest]);
        }
        Some(())
    }

    pub(super) fn packed_move(&mut self, current: &Current) -> Option<()> {
        let to = self.place(current.inst.result()?);
        let mut moves = Moves::default();
        for (offset, position) in [0, 32].into_iter().zip(current.source_positions()) {
            let from_high = current.modifiers(position).contains(SourceModifiers::OP_SEL);
            moves.sources.push(self.raw(current, position, 64).part(32 * u8::from(from_high), 32));
            moves.dests.push(self.dest(to.part(offset, 32), 32, Some(0)));
        }
        self.emit_moves(Action::Move, &moves);
        Some(())
    }

    fn add_part(&mut self, moves: &mut Moves, current: &Current, position: usize) -> Option<()> {
        let whole = self.place(current.inst.result()?);
        let sub = SubReg::from_number(current.inst.operands.get(position + 1)?.as_imm()?)?;
        self.add_operand(moves, current, whole.part(sub.offset(), sub.bits()), position);
        Some(())
    }

    pub(super) fn reg_sequence(&mut self, current: &Current) -> Option<()> {
        let mut moves = Moves::default();
        for position in (1..current.inst.explicit_count()).step_by(2) {
            self.add_part(&mut moves, current, position)?;
        }
        self.emit_moves(Action::Move, &moves);
        Some(())
    }

    pub(super) fn insert_subreg(&mut self, current: &Current) -> Option<()> {
        let (mut moves, whole) = (Moves::default(), self.place(current.inst.result()?));
        self.add_operand(&mut moves, current, whole, 1);
        self.add_part(&mut moves, current, 2)?;
        self.emit_moves(Action::Move, &moves);
        Some(())
    }

    pub(super) fn undefine(&mut self, current: &Current) -> Option<()> {
        let (mut dests, place) = (Dests::new(), self.place(current.inst.result()?));
        self.add_words(&mut dests, place, 0);
        match self.undefined_keys.get(&current.id) {
            Some(&key) => self.emit(Action::Undefine(key), Finish::default(), &[], &dests),
            None => self.leave_undefined(&dests),
        }
        Some(())
    }

    fn leave_undefined(&mut self, dests: &[Dest]) {
        let sources = vec![Source::new(self.undefined(32), None); dests.len()];
        self.emit(Action::Move, Finish::default(), &sources, dests);
    }

    pub(super) fn set_m0(&mut self, current: &Current) -> Option<()> {
        let (mut moves, to) = (Moves::default(), self.physical_place(PhysReg::M0));
        self.add_operand(&mut moves, current, to, 0);
        self.emit_moves(Action::Move, &moves);
        Some(())
    }

    /// An implicit result that the meaning says nothing of holds anything afterwards. `first` is
    /// the first destination that was emitted for the instruction.
    pub(super) fn undefine_the_rest(&mut self, current: &Current, first: usize) {
        let results = current.inst.implicit_operands().iter().filter_map(Operand::as_reg);
        for operand in results.filter(|it| it.is_def()) {
            let is_special = |reg: PhysReg| reg.overlaps(PhysReg::EXEC) || reg == PhysReg::MODE;
            if operand.reg.as_physical().is_none_or(is_special) {
                continue;
            }
            let (mut dests, place) = (Dests::new(), self.place(operand));
            self.add_words(&mut dests, place, 0);
            let mut written =
                self.program.dests[first..].iter().flat_map(|it| it.field.used_slots());
            if !written.any(|slot| dests.iter().any(|it| it.field.slots[0] == *slot)) {
                dests.iter_mut().for_each(|dest| dest.operand = None);
                self.leave_undefined(&dests);
            }
        }
    }

    /// Adds a write of each word of a place.
    pub(super) fn add_words(&mut self, dests: &mut Dests, place: Place, operand: u16) {
        for offset in (0..place.bits).step_by(32) {
            let bits = (place.bits - offset).min(32);
            dests.push(self.dest(place.part(offset, bits), bits as u8, Some(operand)));
        }
    }

    /// Fills in the part of a narrow result's register that comes from a tied operand.
    pub(super) fn preserve(&mut self, current: &Current, dest: &Dest) -> Dest {
        let is_tied =
            |operand: &Operand| operand.as_reg().is_some_and(|reg| reg.tied_to == Some(0));
        let kept = match current.inst.desc().position(OperandName::VdstIn) {
            None if dest.rest == Rest::Kept && current.inst.desc().has(OperandName::DstSel) => {
                current.inst.operands.iter().rposition(is_tied)
            }
            position => position.filter(|_| dest.field.bits == 16 && current.form.is_mixed),
        };
        let Some(position) = kept else { return *dest };
        let whole =
            Dest { field: Field { shift: 0, bits: 32, ..dest.field }, role: Role::Bits, ..*dest };
        let source = self.raw(current, position, 32);
        self.emit(Action::Move, Finish::default(), &[source], &[whole]);
        Dest { rest: Rest::Kept, ..*dest }
    }
}
