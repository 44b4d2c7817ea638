//! Operand decoding, which is real for every opcode: halves, selects, neg and abs, and where a
//! narrow result goes.

use super::places::Place;
use super::{Current, Decoder};
use crate::interp::program::{Dest, Field, Finish, Rest, Role, Source, View};
use crate::interp::semantics::Type;
use difftest_amdgpu::{
    Feature, Generation, OpcodeFlags, OperandName, PhysReg, SourceModifiers, ValueType,
};
use difftest_mir::{InstFlags, Operand};

/// The offset and size of the part that an SDWA select names.
fn sdwa_part(select: i64) -> (u8, u8) {
    match select {
        0..=3 => (select as u8 * 8, 8),
        4..=5 => ((select as u8 - 4) * 16, 16),
        _ => (0, 32),
    }
}

impl Current<'_> {
    pub(super) fn name_at(&self, position: usize) -> Option<OperandName> {
        self.inst.desc().operands().get(position)?.name
    }

    pub(super) fn type_at(&self, position: usize) -> Option<ValueType> {
        let own = |position: usize| self.inst.desc().operands().get(position)?.kind.value_type();
        // The tables give no type to a source that must be a VGPR, though its other forms have one.
        let is_like_first = || match self.name_at(position) {
            Some(OperandName::Src1) => self.form.opaque.commutes,
            Some(OperandName::Src2) => self.form.accumulates,
            _ => false,
        };
        let in_other_form = || {
            let other = self.form.typed_form?.desc(self.inst.desc().release());
            other.operands()[other.position(self.name_at(position)?)?].kind.value_type()
        };
        own(position).or_else(in_other_form).or_else(|| {
            own(self.inst.desc().position(OperandName::Src0).filter(|_| is_like_first())?)
        })
    }

    pub(super) fn modifiers(&self, position: usize) -> SourceModifiers {
        let name = self.name_at(position).and_then(OperandName::modifiers);
        SourceModifiers::from_bits_retain(name.map_or(0, |name| self.inst.field(name)))
    }

    /// The positions of the values that an ALU instruction computes with, in order.
    pub(super) fn source_positions(&self) -> impl Iterator<Item = usize> {
        use OperandName::{Src0, Src1, Src2};
        let infos = self.inst.desc().operands().iter().zip(&self.inst.operands).enumerate();
        infos.filter_map(|(position, (info, _))| {
            let is_source = info.kind.is_source()
                || matches!(info.name, Some(Src0 | Src1 | Src2))
                // The terminator form of a comparison does not name its operands.
                || self.inst.desc().flags().contains(OpcodeFlags::VALU | OpcodeFlags::TERMINATOR);
            (is_source && position >= self.inst.desc().def_count()).then_some(position)
        })
    }

    pub(super) fn writes_sdwa_part(&self) -> bool {
        self.sdwa_result_select().is_some_and(|(_, bits)| bits < 32)
    }

    fn sdwa_result_select(&self) -> Option<(u8, u8)> {
        self.inst.named(OperandName::DstSel)?.as_imm().map(sdwa_part)
    }

    fn sdwa_select(&self, position: usize) -> Option<(u8, u8)> {
        let name = match self.name_at(position).filter(|_| self.inst.is(OpcodeFlags::SDWA))? {
            OperandName::Src0 => OperandName::Src0Sel,
            OperandName::Src1 => OperandName::Src1Sel,
            _ => return None,
        };
        self.inst.named(name)?.as_imm().map(sdwa_part)
    }
}

impl Decoder<'_> {
    /// The first `bits` bits of an operand, with no modifier applied.
    pub(super) fn raw(&mut self, current: &Current, position: usize, bits: u8) -> Source {
        let field = match (self.place_at(current, position), current.inst.operands.get(position)) {
            (Some(place), _) => self.field(place, bits),
            (_, Some(&Operand::Imm(value))) => {
                self.constant(self.immediate(current, position, value), bits)
            }
            (_, Some(other)) => self.symbol(other, bits),
            (_, None) => self.undefined(bits),
        };
        Source::new(field, Some(position as u16))
    }

    /// None unless the operand is a register.
    pub(super) fn place_at(&mut self, current: &Current, position: usize) -> Option<Place> {
        match current.shuffled {
            Some((at, place)) if at == position => Some(place),
            _ => Some(self.place(current.inst.operands.get(position)?.as_reg()?)),
        }
    }

    pub(super) fn result_place(&mut self, current: &Current) -> Option<Place> {
        current.result.or_else(|| Some(self.place(current.inst.result()?)))
    }

    /// The low or the high half of an operand. A 16-bit register is itself either way.
    pub(super) fn half(&mut self, current: &Current, position: usize, high: bool) -> Source {
        let reg = current.inst.operands.get(position).and_then(Operand::as_reg);
        if high && reg.is_none_or(|reg| self.place(reg).bits > 16) {
            self.raw(current, position, 32).part(16, 16)
        } else {
            self.raw(current, position, 16)
        }
    }

    /// A source of one value of `bits` bits, with its modifiers.
    pub(super) fn source(&mut self, current: &Current, position: usize, bits: u8) -> Source {
        let mut modifiers = current.modifiers(position);
        let is_integer = matches!(current.type_at(position), Some(ValueType::I16 | ValueType::I32))
            || current.form.scales && current.name_at(position) == Some(OperandName::Src1);
        // A select is typed as an integer, and takes a float's modifiers.
        if current.inst.is(OpcodeFlags::SDWA) && is_integer && !current.form.selects {
            modifiers = modifiers.of_sdwa_integer(self.function.release());
        }
        let mut source = match current.sdwa_select(position) {
            Some((offset, size)) => {
                let part = self.raw(current, position, 32).part(offset, size.min(bits));
                let extends = size < bits && modifiers.contains(SourceModifiers::SEXT);
                if extends { part.viewed(View::Extended(bits)) } else { part }
            }
            None if bits <= 16 && current.type_at(position).is_some_and(is_16_bit) => {
                let high = modifiers.contains(SourceModifiers::OP_SEL);
                self.half(current, position, high).part(0, bits)
            }
            None => self.raw(current, position, bits),
        };
        source.sign_bit = bits - 1;
        source.neg = modifiers.contains(SourceModifiers::NEG);
        source.abs = modifiers.contains(SourceModifiers::ABS);
        source
    }

    /// One element of a packed source: the one that the low or the high result takes.
    pub(super) fn element(
        &mut self,
        current: &Current,
        position: usize,
        bits: u8,
        high: bool,
    ) -> Source {
        use SourceModifiers as Bits;
        let modifiers = current.modifiers(position);
        let (select, negate) =
            if high { (Bits::OP_SEL_HI, Bits::ABS) } else { (Bits::OP_SEL, Bits::NEG) };
        let from_high =
            modifiers.contains(select) && !(bits == 32 && self.repeats_low_word(current, position));
        let whole = self.raw(current, position, 2 * bits);
        let source = whole.part(if from_high { bits } else { 0 }, bits);
        Source { neg: modifiers.contains(negate), ..source }
    }

    /// GFX1250's packed `f32` instructions read only 32 bits of a scalar.
    fn repeats_low_word(&mut self, current: &Current, position: usize) -> bool {
        let reg = current.inst.operands.get(position).and_then(Operand::as_reg);
        self.subtarget.has(Feature::GFX1250_INSTS)
            && current.type_at(position) == Some(ValueType::V2F32)
            && reg.is_none_or(|reg| !self.place(reg).vector)
    }

    /// A value with a bit for each lane.
    pub(super) fn mask(&mut self, current: &Current, position: usize) -> Source {
        self.raw(current, position, self.program.wave_size)
    }

    pub(super) fn physical_field(&mut self, reg: PhysReg) -> Field {
        self.field(self.physical_place(reg), reg.bits() as u8)
    }

    /// `$vcc` or `$scc` as the instruction reads it, which may be marked `undef`.
    pub(super) fn implicit(&mut self, current: &Current, reg: PhysReg) -> Source {
        let is_it = |operand: &Operand| {
            let read = operand.as_reg().filter(|it| it.is_use() && operand.is_implicit());
            read.and_then(|it| it.reg.as_physical()).is_some_and(|it| it.overlaps(reg))
        };
        match current.inst.operands.iter().position(is_it) {
            Some(position) => self.raw(current, position, reg.bits() as u8),
            None => Source::new(self.physical_field(reg), None),
        }
    }

    /// Where an ALU result of this type goes.
    pub(super) fn result(&mut self, current: &Current, of: Type) -> Option<Dest> {
        let place = self.result_place(current)?;
        let mut dest = self.dest(place, of.bits(), Some(0));
        dest.role = of.format().map_or(dest.role, Role::Float);
        if let Some((offset, bits)) = current.sdwa_result_select() {
            dest.field = Field { shift: offset, bits: bits.min(of.bits()), ..dest.field };
            dest.rest = match current.inst.field(OperandName::DstUnused) {
                0 => Rest::Zeroed,
                1 => Rest::SignExtended,
                _ => Rest::Kept,
            };
        } else if of.bits() == 16 && place.bits > 16 {
            let first =
                SourceModifiers::from_bits_retain(current.inst.field(OperandName::Src0Modifiers));
            let selects_high =
                first.contains(SourceModifiers::OP_SEL_HI) && !current.inst.is(OpcodeFlags::VOP3P);
            if selects_high || current.form.writes_high_half {
                dest.field.shift = 16;
            }
            dest.rest = if place.vector {
                current.form.other_half(self.subtarget.generation())
            } else {
                Rest::Zeroed
            };
        }
        Some(dest)
    }

    pub(super) fn finish(&self, current: &Current) -> Finish {
        let is_gfx11 = self.subtarget.generation() >= Generation::Gfx11;
        // An omod stands for a multiply with `nsz`, which does not hand the flag on.
        let is_scaled = self.shared.has_nsz && current.inst.field(OperandName::Omod) != 0;
        let mut flags = current.inst.flags;
        flags.set(
            InstFlags::NSZ,
            self.no_signed_zeros || is_scaled || flags.contains(InstFlags::NSZ),
        );
        // RDNA 3 and RDNA 4 manuals, 7.2.3.1. No capture confirms it of the clamp.
        let (ignores_clamp, ignores_omod) =
            (is_gfx11 && current.form.is_float_dot, is_gfx11 && current.form.is_packed);
        Finish {
            omod: if ignores_omod { 0 } else { current.inst.field(OperandName::Omod) as u8 & 3 },
            clamp: current.inst.field(OperandName::Clamp) != 0 && !ignores_clamp,
            flags,
        }
    }
}

pub(super) fn is_16_bit(of: ValueType) -> bool {
    matches!(of, ValueType::I16 | ValueType::F16 | ValueType::Bf16)
}
