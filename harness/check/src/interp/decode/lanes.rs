//! Instructions that reach into other lanes.

use super::meaning::{Formula, Meaning};
use super::moves::Moves;
use super::{Current, Decoder, Sources};
use crate::interp::dpp::Dpp;
use crate::interp::program::{Action, Finish, Reach, Source, View};
use crate::interp::semantics::{Op, Operation, Type};
use difftest_amdgpu::{Generation, OperandName};
use difftest_mir::Operand;

impl Current<'_> {
    pub(super) fn dpp(&self) -> Option<Dpp> {
        let first = self.inst.desc().position(OperandName::DppCtrl)?;
        let mut fields = self.inst.explicit_operands().get(first..)?.iter().map(Operand::as_imm);
        let mut next = || fields.next().flatten();
        let dpp = Dpp {
            control: next()?.try_into().ok()?,
            row_mask: next()? as u8,
            bank_mask: next()? as u8,
            reads_zero: next()? != 0,
            reads_inactive: next().is_some_and(|it| it != 0),
        };
        dpp.is_known().then_some(dpp)
    }
}

/// The offset and the size of each. A 64-bit move that is split in two is then the same steps.
fn words(bits: u8) -> impl Iterator<Item = (u8, u8)> {
    (0..bits).step_by(32).map(move |offset| (offset, (bits - offset).min(32)))
}

impl Decoder<'_> {
    /// The plain instruction on a shuffled source, in the lanes that the controls let it write. None
    /// if it leaves some lanes of a mask or of a wide tuple unwritten.
    pub(super) fn with_dpp(&mut self, current: &Current, dpp: Dpp) -> Option<()> {
        let desc = current.inst.desc();
        let position = desc.position(self.shuffled_source(current))?;
        let narrow = |bits: u32| u8::try_from(bits).ok().filter(|&it| it <= 64);
        let bits = narrow(self.place_at(current, position).map_or(32, |it| it.bits))?;
        let kept = match dpp.writes_every_lane(self.program.wave_size) {
            true => None,
            false if desc.def_count() != 1 || current.form.makes_mask => return None,
            false => {
                let to = self.place(current.inst.result()?);
                let old = desc.position(OperandName::Old).or(desc.position(OperandName::Src2))?;
                Some((to, narrow(to.bits)?, old))
            }
        };

        let (shuffled, is_written) = (self.temporary(bits.into(), true), self.temporary(32, true));
        let source = self.raw(current, position, bits);
        for (offset, size) in words(bits) {
            let word = self.dest(shuffled.part(offset.into(), size.into()), size, None);
            let dests = [word, self.dest(is_written, 32, None)];
            let source = source.part(offset, size);
            self.emit(Action::Shuffle(dpp), Finish::default(), &[source], &dests);
        }

        let result = kept.map(|(to, ..)| self.temporary(to.bits, true));
        let form = current.form.without_dpp();
        self.plain(&Current { form, shuffled: Some((position, shuffled)), result, ..*current });
        if let Some(((to, bits, old), result)) = kept.zip(result) {
            let (old, new) =
                (self.raw(current, old, bits), Source::new(self.field(result, bits), None));
            let choice = Source::new(self.field(is_written, 32), None);
            // A physical result may overlap the old value, whose high word has yet to be read.
            let parts = if to.is_physical() { vec![(0, bits)] } else { words(bits).collect() };
            for (offset, size) in parts {
                let sources = [old.part(offset, size), new.part(offset, size), choice];
                let blend = Action::Compute(Operation::new(Op::Blend, Type::Unsigned(size)));
                let dest = self.dest(to.part(offset.into(), size.into()), size, Some(0));
                self.emit(blend, Finish::default(), &sources, &[dest]);
            }
        }
        Some(())
    }

    /// An integer subtraction with reversed operands reverses them first, and so before GFX11 does a
    /// shift. The manuals do not say so. AMD and Mesa each found it on hardware: see llvm-project's
    /// pull request 216835.
    fn shuffled_source(&self, current: &Current) -> OperandName {
        let Meaning::Formula(Formula { operation, reversed: true, .. }) = current.form.meaning
        else {
            return OperandName::Src0;
        };
        let is_early = self.subtarget.generation() < Generation::Gfx11;
        match operation.op {
            Op::Sub if !operation.has_floats() => OperandName::Src1,
            Op::ShiftLeft | Op::ShiftRight if is_early => OperandName::Src1,
            _ => OperandName::Src0,
        }
    }

    pub(super) fn read_lane(&mut self, current: &Current) -> Option<()> {
        let sizes = [32, self.program.wave_size.ilog2() as u8];
        let positions = current.source_positions().zip(sizes);
        let sources: Sources = positions.map(|(it, bits)| self.raw(current, it, bits)).collect();
        let dest = self.result(current, Type::Unsigned(32)).filter(|_| !sources.is_empty())?;
        self.emit_reaching(Reach::Active, Action::ReadLane, &sources, &[dest]);
        Some(())
    }

    pub(super) fn write_lane(&mut self, current: &Current) -> Option<()> {
        let sizes = [32, self.program.wave_size.ilog2() as u8, 32];
        let sources: Sources =
            (1..).zip(sizes).map(|(it, bits)| self.raw(current, it, bits)).collect();
        let dest = self.result(current, Type::Unsigned(32))?;
        // The hardware writes a lane that is off too, but LLVM keeps no value there: it joins a
        // COPY of the result with the result.
        self.emit(Action::WriteLane, Finish::default(), &sources, &[dest]);
        Some(())
    }

    pub(super) fn set_inactive(&mut self, current: &Current) -> Option<()> {
        let mut positions = current.source_positions();
        let (active, inactive) = (positions.next()?, positions.next()?);
        let exec = self.exec().viewed(View::LaneBit);
        let sources = [self.source(current, inactive, 32), self.source(current, active, 32), exec];
        let dest = self.result(current, Type::Unsigned(32))?;
        let select = Action::Compute(Operation::new(Op::Select, Type::Unsigned(32)));
        self.emit_reaching(Reach::WholeWave, select, &sources, &[dest]);
        Some(())
    }

    /// None unless all lanes have the same value.
    pub(super) fn reduce_uniform(&mut self, current: &Current) -> Option<()> {
        self.place_at(current, 1).is_none_or(|it| !it.vector).then(|| self.copy(current))?
    }

    /// WQM and its kin. The lanes that they add are not run, so they have to stay where they are.
    pub(super) fn mark(&mut self, current: &Current) -> Option<()> {
        let (mut moves, to) = (Moves::default(), self.result_place(current)?);
        self.add_operand(&mut moves, current, to, 1);
        self.emit_moves(Action::Mark(current.inst.opcode), &moves);
        Some(())
    }
}
