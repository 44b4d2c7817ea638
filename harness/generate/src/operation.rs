//! Any opcode as an instruction, with its operands filled in from the tables.
//!
//! A vector instruction reads only so many SGPRs and literals, and any instruction has room for
//! one literal. [`Room`] counts them down as the operands are chosen.

use crate::builder::{Builder, Place, Want, read, write};
use crate::catalogue::FILES;
use crate::constants::{sign_extend, width};
use crate::family::{Family, gives};
use crate::recipe::Origin;
use difftest_amdgpu::OperandName::{self, Clamp, Src0, Src1, Src2};
use difftest_amdgpu::{
    Constants, Feature, Generation, Opcode, OpcodeFlags, OperandInfo, OperandKind, PhysReg,
    RegClass, RegFile, SubReg, ValueType, op,
};
use difftest_mir::{Inst, InstFlags, Operand, RegOperand};

/// What is left for the operands that are still to be chosen.
struct Room {
    scalars: usize,
    has_literal: bool,
    /// Whether the data of a memory access, or a matrix result and its accumulator, are in AGPRs.
    data_in_agprs: bool,
}

/// An instruction to be made.
#[derive(Clone, Copy)]
pub(crate) struct Order<'a> {
    pub(crate) opcode: Opcode,
    pub(crate) family: Family,
    pub(crate) at: Place,
    pub(crate) depth: u32,
    /// What the first result must fit.
    pub(crate) result: Option<RegClass>,
    /// Operands that are already decided.
    pub(crate) given: &'a [(OperandName, Operand)],
}

impl Order<'_> {
    pub(crate) fn new(opcode: Opcode, family: Family, at: Place, depth: u32) -> Self {
        Self { opcode, family, at, depth, result: None, given: &[] }
    }
}

impl Builder<'_> {
    pub(crate) fn result_of_operation(&mut self, want: Want) -> Option<RegOperand> {
        let offered = self.recipe.families.map(|(family, weight)| {
            (
                family,
                if self.gpu.catalogue.giving(family, want.class).is_empty() { 0 } else { weight },
            )
        });
        let family = self.random.weighted(&offered)?;
        self.result_of(family, want)
    }

    fn result_of(&mut self, family: Family, want: Want) -> Option<RegOperand> {
        let opcodes = self.gpu.catalogue.giving(family, want.class);
        let tries = if self.random.percent(self.recipe.bit_casts) { 0 } else { 12 };
        let typed = (0..tries)
            .filter_map(|_| self.random.pick(opcodes))
            .find(|&it| gives(it, want.read_as));
        let opcode = typed.or_else(|| self.random.pick(opcodes))?;
        let class = opcode.operands()[0].class(&self.gpu.subtarget)?.common_subclass(want.class);
        let is_access = matches!(family, Family::Load) && want.class.has(RegFile::Agpr);
        let result = Some(class.filter(|it| {
            it.is_allocatable() && (!is_access || self.gpu.subtarget.has(Feature::GFX90A_INSTS))
        })?);
        let inst =
            self.operation(Order { result, ..Order::new(opcode, family, want.at, want.depth) })?;
        Some(RegOperand::read(self.func[inst].result()?.reg))
    }

    pub(crate) fn operation(&mut self, order: Order) -> Option<Inst> {
        let (opcode, mut room) = (order.opcode, self.room(order));
        // Written before the operands are made, a condition is live across their instructions.
        let is_early = self.random.percent(30);
        if is_early {
            self.set_implicit_inputs(order);
        }
        let mut operands: Vec<Operand> = Vec::new();
        for (position, info) in opcode.operands().iter().enumerate() {
            let given = order.given.iter().find(|(name, _)| info.name == Some(*name));
            let operand = match (given, info.class(&self.gpu.subtarget)) {
                (Some(&(_, operand)), _) => operand,
                (_, Some(class)) if position < opcode.def_count() => {
                    let asked = order.result.filter(|_| position == 0);
                    let class = asked.or_else(|| self.operand_class(opcode, info, class, &room))?;
                    write(self.func.add_vreg(class))
                }
                (_, Some(class)) => self.input(order, info, class, &operands, &mut room)?,
                (_, None) => Operand::Imm(self.field_in_family(order, info)),
            };
            operands.push(operand);
        }
        if !is_early {
            self.set_implicit_inputs(order);
        }
        let inst = self.emit(order.at, opcode, operands);
        self.set_float_flags(inst);
        Some(inst)
    }

    fn room(&mut self, order: Order) -> Room {
        let (opcode, subtarget) = (order.opcode, &self.gpu.subtarget);
        let inputs = &opcode.operands()[opcode.def_count()..];
        let is_literal = |info: &&OperandInfo| matches!(info.kind, OperandKind::Literal(_));
        let is_scalar = |info: &&OperandInfo| {
            info.class(subtarget).is_some_and(|it| it.file() == Some(RegFile::Sgpr))
        };
        let implicit =
            opcode.implicit_uses().iter().filter(|it| [PhysReg::VCC, PhysReg::M0].contains(it));
        let literals = inputs.iter().filter(is_literal).count();
        let taken = literals + inputs.iter().filter(is_scalar).count() + implicit.count();
        let scalars = match opcode {
            _ if opcode.is(OpcodeFlags::DPP | OpcodeFlags::MAI | OpcodeFlags::WMMA) => 0,
            _ if opcode.is(OpcodeFlags::SDWA) && subtarget.generation() == Generation::Gfx8 => 0,
            // These read only 32 bits of an SGPR pair.
            _ if subtarget.has(Feature::GFX1250_INSTS) && is_packed_f32(opcode) => 0,
            // The manuals give every 64-bit shift one place on the bus. The tables miss this one.
            op::V_LSHLREV_B64_pseudo_e64 => 1,
            _ if is_vector_operation(opcode) => {
                opcode.constant_bus_limit(subtarget).saturating_sub(taken)
            }
            _ => usize::MAX,
        };
        let can_choose = subtarget.has(Feature::GFX90A_INSTS);
        let data_in_agprs = match order.result {
            Some(class) => class.file() == Some(RegFile::Agpr),
            None => can_choose && self.random.percent(self.recipe.agprs / 2),
        };
        let is_short = !opcode.is(OpcodeFlags::VOP3 | OpcodeFlags::VOP3P)
            || subtarget.has(Feature::VOP3_LITERAL);
        Room {
            scalars,
            has_literal: literals == 0 && is_short && !opcode.is(OpcodeFlags::SDWA),
            data_in_agprs,
        }
    }

    /// Chooses among the register files that an operand takes.
    fn operand_class(
        &mut self,
        opcode: Opcode,
        info: &OperandInfo,
        class: RegClass,
        room: &Room,
    ) -> Option<RegClass> {
        let is_factor = opcode.is(OpcodeFlags::MAI) && matches!(info.name, Some(Src0 | Src1));
        let prefers_agprs =
            if is_factor { self.random.percent(self.recipe.agprs / 2) } else { room.data_in_agprs };
        let preferred = if class.has(RegFile::Sgpr)
            && room.scalars > 0
            && self.random.percent(self.recipe.scalars)
        {
            RegFile::Sgpr
        } else if prefers_agprs {
            RegFile::Agpr
        } else {
            RegFile::Vgpr
        };
        [preferred, RegFile::Vgpr]
            .into_iter()
            .chain(FILES)
            .find_map(|file| self.gpu.classes.within(class, file))
    }

    fn input(
        &mut self,
        order: Order,
        info: &OperandInfo,
        class: RegClass,
        before: &[Operand],
        room: &mut Room,
    ) -> Option<Operand> {
        let opcode = order.opcode;
        let twin = opcode.position(Src0).filter(|_| matches!(info.name, Some(Src1 | Src2)));
        let twin = twin
            .and_then(|at| before.get(at)?.as_reg())
            .filter(|it| self.can_repeat(*it, opcode, class));
        if let Some(twin) = twin.filter(|_| self.random.percent(chance_of_twins(order, info))) {
            return Some(twin.into());
        }
        if let Some(part) = self.other_part(opcode, class, before) {
            return Some(part.into());
        }
        let read_as = info.kind.value_type().unwrap_or(ValueType::I32);
        let telling = self.telling_constant(order, info, read_as, before);
        let is_direct =
            self.random.percent(if telling.is_some() { 50 } else { self.recipe.immediates });
        // Two different SGPRs are one too many for this opcode before GFX10.
        let must_be_inline = opcode.name().starts_with("V_WRITELANE") && info.name == Some(Src1);
        if must_be_inline {
            return Some(Operand::Imm(self.random.below(4).into()));
        }
        if let Some(constant) =
            is_direct.then(|| self.direct_constant(opcode, info, telling, room)).flatten()
        {
            return Some(constant);
        }
        let chosen = match info
            .tied_to
            .and_then(|def| self.func.class_of(before.get(usize::from(def))?.as_reg()?.reg))
        {
            Some(tied) => tied.common_subclass(class)?,
            None => self.operand_class(opcode, info, class, room)?,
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
            info.tied_to.is_none() && !order.opcode.name().starts_with("V_DIV_SCALE");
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
        opcode: Opcode,
        class: RegClass,
        before: &[Operand],
    ) -> Option<RegOperand> {
        let read = before.iter().rev().find_map(Operand::as_reg)?;
        let index = SubReg::at(read.sub?.offset() ^ read.sub?.bits(), read.sub?.bits())?;
        let other = read.with_sub(Some(index));
        // It would take a second place on the constant bus.
        let is_scalar = self.func.class_of(read.reg)?.has(RegFile::Sgpr);
        let fits =
            self.can_repeat(other, opcode, class) && !(is_scalar && opcode.is(OpcodeFlags::VALU));
        Some(other).filter(|_| fits && self.random.percent(50))
    }

    /// A register that is read twice takes one place on the constant bus.
    fn can_repeat(&self, twin: RegOperand, opcode: Opcode, class: RegClass) -> bool {
        !opcode.is(OpcodeFlags::MAI | OpcodeFlags::WMMA)
            && !opcode.name().contains("LANE")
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
        let first = order.opcode.position(Src0).and_then(|at| before.get(at));
        let chance = match (info.name?, first) {
            (Src0, _) => 50,
            (Src1, Some(Operand::Imm(value))) if order.family == Family::Select => {
                return Some(*value).filter(|_| self.random.percent(50));
            }
            (Src1, Some(Operand::Reg(_))) => 35,
            _ => 0,
        };
        let constant = match order.family {
            Family::Mask => 0xffff,
            Family::Bitwise => self.random.one_of([0, -1]),
            Family::Scale => self.random.factor(read_as),
            Family::Select => self.random.constant(read_as, width(read_as)),
            _ => return None,
        };
        self.random.percent(chance).then_some(constant)
    }

    /// A constant or an address in the operand itself, if there is room for it.
    fn direct_constant(
        &mut self,
        opcode: Opcode,
        info: &OperandInfo,
        telling: Option<i64>,
        room: &mut Room,
    ) -> Option<Operand> {
        let OperandKind::Source(read_as, constants) = info.kind else { return None };
        let subtarget = &self.gpu.subtarget;
        let takes_none = info.tied_to.is_some()
            || opcode.is(OpcodeFlags::DPP | OpcodeFlags::SDWA | OpcodeFlags::WMMA)
            || opcode.is(OpcodeFlags::MAI) && subtarget.has(Feature::MFMA_INLINE_LITERAL_BUG)
            || info.name == Some(OperandName::Soffset)
                && subtarget.generation() >= Generation::Gfx12
            || opcode.name().starts_with("V_S_");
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

    fn field_in_family(&mut self, order: Order, info: &OperandInfo) -> i64 {
        let chance = match order.family {
            Family::Clamp if info.name == Some(Clamp) => 90,
            Family::Clamp | Family::Scale => self.recipe.modifiers / 2,
            Family::Packed => self.recipe.modifiers * 2,
            _ => self.recipe.modifiers,
        };
        self.field(order.opcode, info, chance)
    }

    /// Writes the physical registers that the opcode reads without naming them.
    fn set_implicit_inputs(&mut self, order: Order) {
        let want =
            Want { depth: order.depth.saturating_sub(1), ..self.want(RegClass::SREG_32, order.at) };
        for &reg in order.opcode.implicit_uses() {
            match reg {
                PhysReg::VCC => {
                    let mask = Want { class: self.gpu.subtarget.lane_mask_class(), ..want };
                    self.copy_to(self.gpu.subtarget.vcc(), mask);
                }
                PhysReg::M0 => self.copy_to(reg, want),
                PhysReg::SCC => self.set_scc(want.at, want.depth),
                _ => {}
            }
        }
    }

    pub(crate) fn set_scc(&mut self, at: Place, depth: u32) {
        let sets_scc = |it: &Opcode| {
            it.implicit_defs() == [PhysReg::SCC] && !it.implicit_uses().contains(&PhysReg::SCC)
        };
        loop {
            let family = self.random.one_of([Family::Compare, Family::Bitwise, Family::Add]);
            let opcode = self.random.pick(self.gpu.catalogue.all(family)).filter(sets_scc);
            if opcode.and_then(|it| self.operation(Order::new(it, family, at, depth))).is_some() {
                return;
            }
        }
    }

    fn set_float_flags(&mut self, inst: Inst) {
        if self.func[inst].is(OpcodeFlags::MAY_RAISE_FP_EXCEPTION) {
            let mut flags = InstFlags::empty();
            flags.set(InstFlags::NOFPEXCEPT, self.random.percent(94));
            flags.set(InstFlags::NSZ, self.random.percent(70));
            self.func.set_flags(inst, flags);
        }
    }
}

fn is_packed_f32(opcode: Opcode) -> bool {
    opcode.operands().iter().any(|info| info.kind.value_type() == Some(ValueType::V2F32))
}

fn is_vector_operation(opcode: Opcode) -> bool {
    opcode.is(OpcodeFlags::VALU) && !opcode.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE)
}

/// How often a later source is the same register as the first, in percent.
fn chance_of_twins(order: Order, info: &OperandInfo) -> u32 {
    match (order.family, info.name) {
        // The verifier demands it.
        (_, Some(Src2)) if order.opcode.name().starts_with("V_DIV_SCALE") => 100,
        (Family::Clamp, _) => 90,
        (Family::Scale, _) if order.opcode.name().contains("ADD") => 80,
        (Family::Select, Some(Src1)) => 40,
        _ => 8,
    }
}

/// The instructions that a fold of this family would merge it into.
fn producer_family(family: Family) -> Option<Family> {
    match family {
        Family::Clamp | Family::Scale => Some(Family::Modifiable),
        Family::Mask => Some(Family::Half),
        _ => None,
    }
}
