//! What goes into one source operand: a register, or a constant if there is room for it.

use crate::builder::{Builder, Want, read};
use crate::constants::{sign_extend, width};
use crate::family::Family;
use crate::operation::{Order, Room};
use crate::recipe::Origin;
use difftest_amdgpu::OperandName::{self, Src0, Src1, Src2};
use difftest_amdgpu::{
    Constants, Feature, Generation, InstrDesc, OpcodeFlags, OperandInfo, OperandKind, RegClass,
    RegFile, SubReg, ValueType,
};
use difftest_mir::{Operand, RegOperand};

impl Builder<'_> {
    pub(crate) fn input(
        &mut self,
        order: Order,
        info: &OperandInfo,
        class: RegClass,
        before: &[Operand],
        room: &mut Room,
    ) -> Option<Operand> {
        let desc = order.desc;
        let twin = desc.position(Src0).filter(|_| matches!(info.name, Some(Src1 | Src2)));
        let twin = twin
            .and_then(|at| before.get(at)?.as_reg())
            .filter(|it| self.can_repeat(*it, desc, class));
        if let Some(twin) = twin.filter(|_| self.random.percent(chance_of_twins(order, info))) {
            return Some(twin.into());
        }
        if let Some(part) = self.other_part(desc, class, before) {
            return Some(part.into());
        }
        let read_as = info.kind.value_type().unwrap_or(ValueType::I32);
        let telling = self.telling_constant(order, info, read_as, before);
        let is_direct =
            self.random.percent(if telling.is_some() { 50 } else { self.recipe.immediates });
        // Two different SGPRs are one too many for this opcode before GFX10.
        let must_be_inline = desc.name().starts_with("V_WRITELANE") && info.name == Some(Src1);
        if must_be_inline {
            return Some(Operand::Imm(self.random.below(4).into()));
        }
        if let Some(constant) =
            is_direct.then(|| self.direct_constant(desc, info, telling, room)).flatten()
        {
            return Some(constant);
        }
        let chosen = match info
            .tied_to
            .and_then(|def| self.func.class_of(before.get(usize::from(def))?.as_reg()?.reg))
        {
            Some(tied) => self.gpu.classes.common(tied, class)?,
            None => self.operand_class(desc, info, class, room)?,
        };
        if chosen.file() == Some(RegFile::Sgpr) && class.file() != Some(RegFile::Sgpr) {
            room.scalars = room.scalars.saturating_sub(1);
        }
        let want =
            Want { class: chosen, read_as, at: order.at, depth: order.depth.saturating_sub(1) };
        Some(self.register_input(order, info, want, telling))
    }

    fn register_input(
        &mut self,
        order: Order,
        info: &OperandInfo,
        want: Want,
        telling: Option<i64>,
    ) -> Operand {
        let physical = self.recipe.origins[Origin::Physical as usize].1;
        let may_be_physical =
            info.tied_to.is_none() && !order.desc.name().starts_with("V_DIV_SCALE");
        if may_be_physical
            && self.random.percent(physical * 2)
            && let Some(reg) = self.physical(want)
        {
            return read(reg);
        }
        let value = match (telling, producer_family(order.family)) {
            (Some(constant), _) => self.materialize(want, Operand::Imm(constant)),
            (None, Some(family)) if !self.is_full() && self.random.percent(60) => {
                self.fresh_result(family, want)
            }
            _ => None,
        };
        value.unwrap_or_else(|| self.value(want)).into()
    }

    /// A new result of this family, which may be made further up, have another user, and come through
    /// a copy.
    fn fresh_result(&mut self, family: Family, want: Want) -> Option<RegOperand> {
        let at = self.hoisted(want.at);
        let result = self.result_of(family, Want { at, ..want })?;
        if self.random.percent(15) {
            self.observe(want.at, result);
        }
        Some(if self.random.percent(25) { self.copy_of(result, want.class, want) } else { result })
    }

    /// The other half of a register that the instruction reads half of already.
    fn other_part(
        &mut self,
        desc: InstrDesc,
        class: RegClass,
        before: &[Operand],
    ) -> Option<RegOperand> {
        let read = before.iter().rev().find_map(Operand::as_reg)?;
        let index = SubReg::at(read.sub?.offset() ^ read.sub?.bits(), read.sub?.bits())?;
        let other = read.with_sub(Some(index));
        // It would take a second place on the constant bus.
        let is_scalar = self.func.class_of(read.reg)?.has(RegFile::Sgpr);
        let fits =
            self.can_repeat(other, desc, class) && !(is_scalar && desc.is(OpcodeFlags::VALU));
        Some(other).filter(|_| fits && self.random.percent(50))
    }

    /// A register that is read twice takes one place on the constant bus.
    fn can_repeat(&self, twin: RegOperand, desc: InstrDesc, class: RegClass) -> bool {
        !desc.is(OpcodeFlags::MAI | OpcodeFlags::WMMA)
            && !desc.name().contains("LANE")
            && twin.reg.as_virtual().is_some_and(|reg| self.fits(reg, twin.sub, class))
    }

    /// A constant that gives an operation of this family a simpler form, for one of its sources.
    fn telling_constant(
        &mut self,
        order: Order,
        info: &OperandInfo,
        read_as: ValueType,
        before: &[Operand],
    ) -> Option<i64> {
        if order.family == Family::Extract {
            return self.field_constant(order.desc, info.name?);
        }
        let first = order.desc.position(Src0).and_then(|at| before.get(at));
        let chance = match (info.name?, first) {
            (Src0, _) => 50,
            (Src1, Some(Operand::Imm(value))) if order.family == Family::Select => {
                return Some(*value).filter(|_| self.random.percent(50));
            }
            (Src1, Some(Operand::Reg(_))) => 35,
            _ => 0,
        };
        let constant = match order.family {
            Family::Mask if self.random.percent(70) => 0xffff,
            Family::Mask => sign_extend(1 << self.random.below(32), 32),
            Family::Compare => self.random.one_of([0, 0, 1]),
            Family::Bitwise => self.random.one_of([0, -1]),
            Family::Scale => self.random.factor(read_as),
            Family::Select => self.random.constant(read_as, width(read_as)),
            _ => return None,
        };
        self.random.percent(chance).then_some(constant)
    }

    /// The count, mask, offset or size that picks out a byte or a half.
    fn field_constant(&mut self, desc: InstrDesc, source: OperandName) -> Option<i64> {
        let name = desc.name();
        Some(match source {
            Src1 if name.starts_with("V_BFE") => self.random.one_of([0, 8, 16, 24]),
            Src2 => self.random.one_of([8, 16]),
            Src0 if name.starts_with("V_AND") => self.random.one_of([0xff, 0xffff]),
            Src0 if name.contains("REV") && name.contains("16") => 8,
            Src0 if name.contains("REV") => self.random.one_of([16, 16, 24]),
            _ => return None,
        })
    }

    /// A constant or an address in the operand itself, if there is room for it.
    fn direct_constant(
        &mut self,
        desc: InstrDesc,
        info: &OperandInfo,
        telling: Option<i64>,
        room: &mut Room,
    ) -> Option<Operand> {
        let OperandKind::Source(read_as, constants) = info.kind else { return None };
        let subtarget = &self.gpu.subtarget;
        let takes_none = info.tied_to.is_some()
            || desc.is(OpcodeFlags::DPP | OpcodeFlags::SDWA | OpcodeFlags::WMMA)
            || desc.is(OpcodeFlags::MAI) && subtarget.has(Feature::MFMA_INLINE_LITERAL_BUG)
            || info.name == Some(OperandName::Soffset)
                && subtarget.generation() >= Generation::Gfx12
            || desc.name().starts_with("V_S_");
        let value = telling.unwrap_or_else(|| self.random.constant(read_as, width(read_as)));
        if takes_none {
            return None;
        }
        let can_be_literal =
            constants == Constants::InlineOrLiteral && room.has_literal && room.scalars > 0;
        let address = if can_be_literal && telling.is_none() && read_as == ValueType::I32 {
            self.direct_address()
        } else {
            None
        };
        let is_plain = width(read_as) < 64 || value == sign_extend(value, 32);
        if address.is_none()
            && info.kind.is_inline(value, subtarget)
            && (is_plain || matches!(read_as, ValueType::I64 | ValueType::F64))
        {
            return Some(Operand::Imm(value));
        }
        let fits = match read_as {
            ValueType::F64 => value as u32 == 0,
            _ => width(read_as) < 64 || is_plain && value >= 0,
        };
        if !can_be_literal || !fits {
            return None;
        }
        (room.has_literal, room.scalars) = (false, room.scalars - 1);
        let literal = if width(read_as) == 16 { value & 0xffff } else { value };
        Some(address.unwrap_or(Operand::Imm(literal)))
    }

    fn direct_address(&mut self) -> Option<Operand> {
        let weight = |origin: Origin| self.recipe.origins[origin as usize].1;
        let choices = [
            (Origin::Frame, 2 * weight(Origin::Frame)),
            (Origin::Global, weight(Origin::Global)),
            (Origin::Constant, 12),
        ];
        match self.random.weighted(&choices)? {
            Origin::Frame => Some(self.frame_index()),
            Origin::Global => self.global(32),
            _ => None,
        }
    }
}

/// How often a later source is the same register as the first, in percent.
fn chance_of_twins(order: Order, info: &OperandInfo) -> u32 {
    match (order.family, info.name) {
        // The verifier demands it.
        (_, Some(Src2)) if order.desc.name().starts_with("V_DIV_SCALE") => 100,
        (Family::Clamp, _) => 90,
        (Family::Scale, _) if order.desc.name().contains("ADD") => 80,
        (Family::Select, Some(Src1)) => 40,
        _ => 8,
    }
}

/// The instructions that a fold of this family would merge it into.
fn producer_family(family: Family) -> Option<Family> {
    match family {
        Family::Clamp | Family::Scale => Some(Family::Modifiable),
        Family::Mask => Some(Family::Half),
        Family::Compare => Some(Family::Mask),
        Family::Extract => Some(Family::Short),
        Family::Short | Family::Sdwa => Some(Family::Extract),
        _ => None,
    }
}
