//! Instructions with no modelled semantics. Their operands are still decoded for what they are, so a
//! constant and a register that holds it are the same, and a changed one is not.

use super::memory::{self, Narrow};
use super::operands::is_16_bit;
use super::places::{Place, numbered, unit};
use super::{Current, Decoder, Dests, Sources};
use super::{calls, constant};
use crate::interp::bits::{low_bits, mix};
use crate::interp::float::Format;
use crate::interp::program::{
    Action, Depends, Dest, Finish, Home, Memory, Opaque, Reach, Rest, Role, SideEffects, Source,
    View, When,
};
use crate::interp::semantics::Type;
use difftest_amdgpu::{OpcodeFlags, OperandName, PhysReg, SourceModifiers, ValueType};
use difftest_mir::{Operand, Reg, RegOperand};
use smallvec::{SmallVec, smallvec};

fn element_bits(of: ValueType) -> u8 {
    match of {
        _ if is_16_bit(of) => 16,
        ValueType::I64 | ValueType::F64 | ValueType::V2I32 | ValueType::V2F32 => 64,
        _ => 32,
    }
}

fn format_of(of: ValueType) -> Option<Format> {
    match of {
        ValueType::F16 => Some(Format::F16),
        ValueType::Bf16 => Some(Format::Bf16),
        ValueType::F32 => Some(Format::F32),
        ValueType::F64 => Some(Format::F64),
        _ => None,
    }
}

fn is_pair_of_halves(of: ValueType) -> bool {
    matches!(of, ValueType::V2I16 | ValueType::V2F16 | ValueType::V2F16Splat | ValueType::V2Bf16)
}

/// Whether the field is decoded along with a source or the result. The encoder takes op_sel and
/// its like from the sources' modifiers, whatever these operands say.
fn is_decoded_elsewhere(current: &Current, name: Option<OperandName>) -> bool {
    use OperandName::*;
    let modifies = matches!(name, Some(Src0Modifiers | Src1Modifiers | Src2Modifiers));
    let selects = matches!(name, Some(OpSel | OpSelHi | NegLo | NegHi | Src0Sel | Src1Sel));
    let finishes = matches!(name, Some(Clamp | Omod));
    current.inst.is(OpcodeFlags::VALU) && (modifies || selects || finishes)
}

/// Whether the opcode takes nothing from the operand, or it is read somewhere else.
fn is_skipped(current: &Current, position: usize) -> bool {
    let desc = current.inst.desc();
    let is_dpp_field = || {
        let controls =
            desc.position(OperandName::DppCtrl).unwrap_or_default()..desc.operands().len();
        controls.contains(&position) || current.name_at(position) == Some(OperandName::Old)
    };
    let passed = current.inst.operands[position].as_reg().and_then(calls::passed);
    current.shuffled.is_some() && is_dpp_field()
        || passed.is_some() && calls::transfers_control(current.inst)
        || current.inst.operands[position]
            .as_reg()
            .is_some_and(|it| calls::is_bookkeeping(current.inst, it))
        || only_marks_liveness(current, position)
        || current.kept_half() == Some(position)
        || is_idle_swap_control(current, position)
        || current.inst.is(OpcodeFlags::EXP) && is_not_exported(current, position)
}

/// LiveVariables names a part or the whole of a physical operand again, to say where that lives.
/// An instruction that M0 indexes does reach the other registers.
fn only_marks_liveness(current: &Current, position: usize) -> bool {
    let (inst, operand) = (current.inst, &current.inst.operands[position]);
    let marker = operand.as_reg().filter(|_| operand.is_implicit());
    let Some((marker, reg)) = marker.and_then(|it| Some((it, numbered(it)?))) else { return false };
    let is_indexed = !inst.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE)
        && inst.regs().any(|it| it.reg == PhysReg::M0.into());
    let mut named = inst.explicit_operands().iter().filter_map(Operand::as_reg);
    !is_indexed
        && !calls::transfers_control(inst)
        && named.any(|it| {
            it.is_def() == marker.is_def() && numbered(it).is_some_and(|it| it.overlaps(reg))
        })
}

/// The short form of a swap between lanes is the long one with `fi` and `bound_ctrl` both clear.
fn is_idle_swap_control(current: &Current, position: usize) -> bool {
    let (name, operands) = (current.inst.opcode.name(), &current.inst.operands);
    operands[position].as_imm().is_some()
        && name.starts_with("V_PERMLANE")
        && name.contains("_SWAP_")
        && operands.iter().filter_map(Operand::as_imm).all(|it| it == 0)
}

/// An export has a target and four sources, then `vm`, `compr` and a bit for each channel.
fn is_not_exported(current: &Current, position: usize) -> bool {
    let field = |at: usize| current.inst.operands.get(at).and_then(Operand::as_imm);
    match (position, field(6), field(7)) {
        (1..=4, Some(0), Some(enabled)) => enabled >> (position - 1) & 1 == 0,
        (1..=4, Some(_), Some(enabled)) => (enabled & 15) >> (2 * (position - 1)) & 3 == 0,
        _ => false,
    }
}

/// The positions of the operands. The order of implicit physical registers means nothing.
fn in_order(current: &Current) -> SmallVec<[usize; 16]> {
    let mut positions: SmallVec<[usize; 16]> = (0..current.inst.operands.len()).collect();
    positions.sort_by_key(|&at| {
        let operand = &current.inst.operands[at];
        let reg = operand.as_reg().and_then(|it| it.reg.as_physical());
        reg.filter(|_| operand.is_implicit()).map(unit)
    });
    positions
}

impl Decoder<'_> {
    pub(super) fn opaque(&mut self, current: &Current) {
        let mut opaque = current.form.opaque;
        // A DPP form that could not be taken apart has sources that are not alike.
        let is_whole_dpp = current.inst.is(OpcodeFlags::DPP) && current.shuffled.is_none();
        opaque.commutes &= !is_whole_dpp;
        opaque.is_guess |= is_whole_dpp;
        self.refine_access(current.inst, &mut opaque);
        let loaded = current.form.narrow.and_then(|narrow| self.loaded(current, narrow));
        let dests = loaded.map_or_else(|| self.opaque_dests(current), |it| smallvec![it]);
        if current.inst.is(OpcodeFlags::CALL) {
            opaque.key = self.with_registers(opaque.key, &dests);
        }
        let (mut sources, mut settings) = (Sources::new(), Sources::new());
        let addressing = self.addressing(current);
        sources.extend(addressing.as_ref().map(|it| it.address));
        sources.extend(addressing.as_ref().and_then(|it| it.format));
        let is_in_address =
            |at: &usize| addressing.as_ref().is_some_and(|it| it.parts.contains(at));
        let positions = in_order(current).into_iter();
        for position in positions.filter(|it| !is_skipped(current, *it) && !is_in_address(it)) {
            self.add_opaque_operand(current, position, &mut sources, &mut settings);
        }
        self.add_passed(current, &mut sources);
        let is_float = dests.first().is_some_and(|dest| dest.format().is_some());
        let finish = if is_float { self.finish(current) } else { Finish::default() };
        if current.inst.is(OpcodeFlags::VALU)
            && !is_float
            && !current.inst.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE)
        {
            let position = current.inst.desc().position(OperandName::Clamp);
            settings
                .push(self.setting((current.inst.field(OperandName::Clamp) != 0).into(), position));
        }
        opaque.commutes &= sources.len() > 1 && sources[0].operand != sources[1].operand;
        sources.append(&mut settings);

        let reach = self.opaque_reach(current);
        let is_plain = matches!(opaque.side_effects, SideEffects::Reads | SideEffects::Stores);
        let addressing = addressing.filter(|_| is_plain);
        let words =
            addressing.as_ref().and_then(|it| Self::split(current, &it.offsets, &sources, &dests));
        if let Some((words, access)) = words.zip(current.form.access) {
            (opaque.key, opaque.memory.bytes) = (access.word_key, Some(4));
            for (mut sources, dest) in words {
                self.emit_opaque(reach, opaque, finish, &mut sources, dest.as_slice());
            }
            return;
        }
        if is_plain && let Some((key, channels)) = self.channels(current, &sources, &dests) {
            for (mut sources, dest) in channels {
                self.emit_opaque(reach, Opaque { key, ..opaque }, finish, &mut sources, &[dest]);
            }
            return;
        }
        opaque.memory.bytes = addressing.and(current.form.narrow).map(|it| it.bits / 8);
        self.emit_opaque(reach, opaque, finish, &mut sources, &dests);
        if let Some(loaded) = loaded {
            self.join_halves(current, loaded);
        }
        for operand in &current.inst.operands {
            match *operand {
                Operand::RegMask(mask) => self.clobber(current, mask),
                Operand::Block(target) if current.inst.is(OpcodeFlags::BRANCH) => {
                    self.opaque_branch(opaque, &sources, target.index() as u32);
                }
                _ => {}
            }
        }
    }

    fn emit_opaque(
        &mut self,
        reach: Reach,
        opaque: Opaque,
        finish: Finish,
        sources: &mut Sources,
        dests: &[Dest],
    ) {
        if opaque.side_effects.is_observed() && reach == Reach::Active {
            sources.insert(0, self.exec());
        }
        self.emit_step(reach, Action::Opaque(opaque), finish, sources, dests);
    }

    /// A call that gets its results in other registers is another call.
    fn with_registers(&self, key: u64, dests: &[Dest]) -> u64 {
        dests.iter().fold(key, |key, dest| match self.program.homes[dest.field.slots[0] as usize] {
            Home::Physical(place) => mix(key, place.into()),
            _ => key,
        })
    }

    fn opaque_reach(&mut self, current: &Current) -> Reach {
        let uses_lanes = current
            .inst
            .is(OpcodeFlags::VALU | OpcodeFlags::CALL | OpcodeFlags::RETURN | OpcodeFlags::GENERIC)
            || current.inst.opcode.is_inline_asm()
            || current.inst.regs().any(|reg| is_exec(reg) || self.place(reg).vector);
        match uses_lanes {
            true if self.whole_wave && !current.form.opaque.side_effects.is_observed() => {
                Reach::WholeWave
            }
            true => Reach::Active,
            false => Reach::Scalar,
        }
    }

    fn opaque_branch(&mut self, opaque: Opaque, sources: &[Source], target: u32) {
        let taken = self.temporary_flag();
        let decide = Action::Opaque(Opaque { side_effects: SideEffects::Reads, ..opaque });
        self.emit_reaching(Reach::Active, decide, sources, &[taken]);
        self.emit_reaching(
            Reach::Scalar,
            Action::Branch(When::NonZero, target),
            &[Source::new(taken.field, None)],
            &[],
        );
    }

    fn setting(&mut self, value: u64, position: Option<usize>) -> Source {
        let fits_word = i32::try_from(value as i64).is_ok() || value <= u32::MAX.into();
        let field = self.constant(value, if fits_word { 32 } else { 64 });
        Source::new(field, position.map(|it| it as u16)).viewed(View::Setting)
    }

    fn add_opaque_operand(
        &mut self,
        current: &Current,
        position: usize,
        sources: &mut Sources,
        settings: &mut Sources,
    ) {
        let operand = &current.inst.operands[position];
        let info = current.inst.desc().operands().get(position).filter(|_| !operand.is_implicit());
        let class_bits =
            info.and_then(|info| info.class(&self.subtarget)).map(|class| class.bits());
        let name = info.and_then(|info| info.name);
        match (operand, info.and(current.type_at(position))) {
            (Operand::Reg(reg), _) if reg.is_def() || operand.is_implicit() && is_exec(*reg) => {}
            _ if is_decoded_elsewhere(current, name) => {}
            _ if self.shared.adds_initial_values
                && memory::is_initial_value(current.inst, operand) => {}
            _ if position == 0 && current.form.takes_condition => {
                sources.push(self.own_bit(current, position));
            }
            (_, Some(of)) => {
                let count = sources.len();
                let unread =
                    self.add_typed(current, position, of, class_bits.unwrap_or(32), sources);
                match &mut sources[count..] {
                    [source] if current.form.opaque.commutes && !unread.is_empty() => {
                        *source = self.with_unread(*source, unread);
                    }
                    _ => self.add_unread(unread, position, settings),
                }
            }
            (&Operand::Reg(reg), _) => {
                self.add_register(current, position, reg, sources);
                self.add_unread(current.modifiers(position), position, settings);
            }
            _ if class_bits.is_some() => sources.push(self.raw(
                current,
                position,
                class_bits.unwrap_or(32).clamp(32, 64) as u8,
            )),
            // Its flags and constraints are compared as they are written.
            (&Operand::Imm(_), _) if current.inst.opcode.is_inline_asm() && position > 1 => {}
            _ => sources.push(self.setting(self.number(operand), Some(position))),
        }
    }

    /// Modifiers whose effect is not known count as a setting.
    fn add_unread(&mut self, modifiers: SourceModifiers, position: usize, settings: &mut Sources) {
        if !modifiers.is_empty() {
            let value = modifiers.bits() as u64 | (position as u64) << 8;
            settings.push(self.setting(value, position.checked_sub(1)));
        }
    }

    /// Where sources may change places, such modifiers go along with theirs.
    fn with_unread(&mut self, source: Source, modifiers: SourceModifiers) -> Source {
        let bits = source.field.bits;
        let modified = self.temporary(u32::from(bits).max(32), true);
        let dest = self.dest(modified, bits, None);
        let opaque = Opaque {
            key: mix(8, modifiers.bits() as u64),
            commutes: false,
            depends: Depends::Nothing,
            side_effects: SideEffects::None,
            memory: Memory::default(),
            is_guess: false,
        };
        self.emit(Action::Opaque(opaque), Finish::default(), &[source], &[dest]);
        Source::new(dest.field, source.operand)
    }

    fn add_register(
        &mut self,
        current: &Current,
        position: usize,
        reg: RegOperand,
        sources: &mut Sources,
    ) {
        let Some(place) = self.place_at(current, position) else { return };
        let is_data =
            matches!(current.name_at(position), Some(OperandName::Vdata | OperandName::Data0));
        let is_vcc = reg.reg.as_physical().is_some_and(|reg| reg.overlaps(PhysReg::VCC));
        if let Some(Narrow { offset, bits, .. }) = current.form.narrow.filter(|_| is_data) {
            sources.push(self.half(current, position, offset == 16).part(0, bits));
        } else if is_vcc
            && current.inst.is(OpcodeFlags::VALU)
            && current.inst.operands[position].is_implicit()
        {
            sources.push(self.mask(current, position).viewed(View::LaneBit));
        } else {
            self.add_chunks(place, position, sources);
        }
    }

    fn add_chunks(&mut self, place: Place, position: usize, sources: &mut Sources) {
        for offset in (0..place.bits).step_by(64) {
            let bits = (place.bits - offset).min(64);
            let field = self.field(place.part(offset, bits), bits as u8);
            sources.push(Source::new(field, Some(position as u16)));
        }
    }

    /// Returns the modifiers that it could not apply.
    fn add_typed(
        &mut self,
        current: &Current,
        position: usize,
        of: ValueType,
        class_bits: u32,
        sources: &mut Sources,
    ) -> SourceModifiers {
        use SourceModifiers as Bits;
        let modifiers = current.modifiers(position);
        let bits = if current.form.is_mixed { 32 } else { element_bits(of) };
        let is_mask = class_bits == 1;
        if is_mask {
            sources.push(self.mask(current, position).viewed(View::LaneBit));
            modifiers
        } else if class_bits > u32::from(bits).max(32) {
            self.add_wide(current, position, of, class_bits, sources);
            modifiers
        } else if is_pair_of_halves(of)
            && current.inst.is(OpcodeFlags::VOP3P)
            && position > 0
            && current.name_at(position - 1)
                == current.name_at(position).and_then(OperandName::modifiers)
        {
            sources.push(self.raw(current, position, 32).viewed(View::Halves(modifiers)));
            Bits::empty()
        } else if is_pair_of_halves(of) {
            sources.push(self.unselected_pair(current, position, of));
            modifiers - Bits::OP_SEL - Bits::OP_SEL_HI
        } else if current.form.is_mixed {
            sources.push(self.raw(current, position, 32));
            modifiers
        } else {
            let source = self.source(current, position, bits);
            sources.push(format_of(of).map_or(source, |format| source.viewed(View::Float(format))));
            // On a wider operand op_sel picks a byte or a half, in a way of the opcode's own.
            let places_result = current.form.result.is_some_and(|of| of.bits() == 16);
            let unread = if bits == 16 { Bits::empty() } else { modifiers & Bits::OP_SEL };
            if places_result || current.inst.is(OpcodeFlags::VOP3P) {
                unread
            } else {
                unread | modifiers & Bits::OP_SEL_HI
            }
        }
    }

    /// A packed source that has no op_sel. An inline constant fills both its halves, as the RDNA 3
    /// manual says under "Inline constants with DOT2_F16_F16 and DOT2_BF16_BF16". LLVM's encoder
    /// notes that `V_PK_FMAC_F16` does not do so before GFX11, and it has this form only there.
    fn unselected_pair(&mut self, current: &Current, position: usize, of: ValueType) -> Source {
        let repeats = current.inst.desc().flags().contains(OpcodeFlags::PACKED | OpcodeFlags::VOP3)
            && current.inst.opcode != difftest_amdgpu::op::V_PK_FMAC_F16_e64;
        match current.inst.operands[position] {
            Operand::Imm(value) if repeats && constant::inline(value, of).is_some() => {
                let field = self.constant((value as u64 & 0xffff) * 0x1_0001, 32);
                Source::new(field, Some(position as u16))
            }
            _ => self.raw(current, position, 32),
        }
    }

    /// A constant in an operand of many elements, such as an accumulator, fills each of them.
    fn add_wide(
        &mut self,
        current: &Current,
        position: usize,
        of: ValueType,
        bits: u32,
        sources: &mut Sources,
    ) {
        let operand = &current.inst.operands[position];
        if let Some(place) = self.place_at(current, position) {
            return self.add_chunks(place, position, sources);
        }
        // GFX11's tables call a WMMA's accumulator a double, whatever it holds.
        let is_mistyped =
            current.inst.is(OpcodeFlags::WMMA) && !current.inst.opcode.name().contains("F64");
        let size = element_bits(of).min(if is_mistyped { 32 } else { 64 });
        let element =
            operand.as_imm().map_or(self.number(operand), |it| constant::supplied(it, of));
        let repeated = (element & low_bits(size)) * (u64::MAX / low_bits(size));
        for offset in (0..bits).step_by(64) {
            let field = self.constant(repeated, (bits - offset).min(64) as u8);
            sources.push(Source::new(field, Some(position as u16)));
        }
    }

    fn opaque_dests(&mut self, current: &Current) -> Dests {
        let mut dests = Dests::new();
        for position in in_order(current) {
            let operand = &current.inst.operands[position];
            // What narrows exec here, a kill or a demotion, is observed instead. The opcodes that
            // list the mode do so only to keep their order.
            let is_listed = |reg: RegOperand| {
                is_exec(reg)
                    || calls::is_bookkeeping(current.inst, reg)
                    || only_marks_liveness(current, position)
                    || reg.reg == PhysReg::MODE.into() && !current.inst.opcode.is_inline_asm()
            };
            let Some(reg) = operand.as_reg().filter(|&reg| reg.is_def() && !is_listed(reg)) else {
                continue;
            };
            let place = current.result.filter(|_| position == 0).unwrap_or_else(|| self.place(reg));
            let field = current
                .hardware_register()
                .filter(|_| current.inst.opcode.name().contains("GETREG"));
            if let Some((_, _, bits)) = field {
                dests.push(Dest { rest: Rest::Zeroed, ..self.dest(place, bits, Some(0)) });
                continue;
            }
            let is_mask = !place.vector
                && current.inst.is(OpcodeFlags::VALU)
                && (current.form.makes_mask || operand.is_implicit());
            let result = current.form.result.filter(|_| position == 0 && !operand.is_implicit());
            match result {
                _ if reg.reg == Reg::Physical(PhysReg::SCC) => dests.push(self.scc()),
                _ if is_mask => {
                    let dest = self.dest(place, self.program.wave_size, Some(position as u16));
                    dests.push(Dest { role: Role::LaneMask, ..dest });
                }
                Some(Type::Float(format))
                    if current.form.is_packed && place.bits == 2 * u32::from(format.bits()) =>
                {
                    for offset in [0, format.bits().into()] {
                        let half = self.dest(
                            place.part(offset, format.bits().into()),
                            format.bits(),
                            Some(0),
                        );
                        dests.push(Dest { role: Role::Float(format), ..half });
                    }
                }
                Some(of)
                    if !current.form.is_packed
                        && of.bits() >= 16
                        && place.bits.max(32) == u32::from(of.bits()).max(32) =>
                {
                    dests.extend(self.result(current, of));
                }
                _ => self.add_words(&mut dests, place, position as u16),
            }
        }
        dests
    }
}

fn is_exec(reg: RegOperand) -> bool {
    reg.reg.as_physical().is_some_and(|reg| reg.overlaps(PhysReg::EXEC))
}
