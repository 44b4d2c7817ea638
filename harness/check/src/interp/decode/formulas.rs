//! Instructions with modelled semantics. Each returns `None` if its operands do not fit that meaning.

use super::constant;
use super::meaning::{Formula, Layout};
use super::moves::Moves;
use super::{Current, Decoder, Dests, Sources};
use crate::interp::float::Format;
use crate::interp::program::{Action, Dest, Field, Finish, Role, Source, View, slot};
use crate::interp::semantics::{Op, Operation, Type};
use difftest_amdgpu::{Feature, Generation, OpcodeFlags, OperandName, PhysReg, SourceModifiers};
use difftest_mir::{Operand, Reg};
use smallvec::SmallVec;

/// The type in which an operation takes its nth operand. A count has only the bits that matter.
pub(super) fn operand_type(operation: Operation, nth: usize) -> Type {
    let count = |of: Type| Type::Unsigned(of.bits().ilog2() as u8);
    match (operation.op, nth) {
        (Op::ShiftLeft | Op::ShiftRight, 1) | (Op::Extract, 1 | 2) | (Op::AlignBit, 2) => {
            count(operation.result)
        }
        (Op::Mask, _) | (Op::SetBit, 0) | (Op::TestBit, 1) => count(operation.operands),
        (Op::ShortShiftAdd, 1) => Type::Unsigned(3),
        (Op::AlignByte, 2) => Type::Unsigned(2),
        (Op::Class, 1) => Type::Unsigned(10),
        (Op::Class, 0) => Type::Unsigned(operation.operands.bits()),
        (Op::Ldexp, 1) => Type::Unsigned(operation.operands.bits().min(32)),
        (Op::Mad, 2) | (Op::SumOfDifferences, _) => operation.result,
        _ => operation.operands,
    }
}

fn typed(source: Source, of: Type) -> Source {
    of.format().map_or(source, |format| source.viewed(View::Float(format)))
}

/// The positions of the sources, in the order of the operation's operands.
fn ordered(current: &Current, formula: Formula) -> SmallVec<[usize; 4]> {
    let mut positions: SmallVec<[usize; 4]> = current.source_positions().collect();
    if formula.reversed && positions.len() > 1 {
        positions.swap(0, 1);
    }
    positions
}

impl Decoder<'_> {
    pub(super) fn scc(&mut self) -> Dest {
        Dest { role: Role::Flag, ..Dest::scalar(self.physical_field(PhysReg::SCC)) }
    }

    /// The operation with the instruction's `clamp` bit, where that saturates.
    fn clamped(current: &Current, operation: Operation) -> Operation {
        let can_saturate =
            matches!(operation.op, Op::Add | Op::Sub | Op::Mul | Op::Mad | Op::SumOfDifferences)
                && operation.then.is_none()
                && operation.result.format().is_none();
        Operation {
            saturates: can_saturate && current.inst.field(OperandName::Clamp) != 0,
            ..operation
        }
    }

    fn formula_sources(&mut self, current: &Current, formula: Formula) -> Option<Sources> {
        let (operation, positions) = (formula.operation, ordered(current, formula));
        let selects_in_word = |&position: &usize| {
            current.modifiers(position).contains(SourceModifiers::OP_SEL)
                && !current.type_at(position).is_some_and(super::operands::is_16_bit)
        };
        if positions.iter().any(selects_in_word) {
            return None;
        }
        let mut nth = |nth: usize| {
            let of = operand_type(operation, nth);
            let source = typed(self.source(current, positions[nth], of.bits()), of);
            // The sign makes no difference to these.
            let is_even = matches!(operation.op, Op::Cos | Op::Exponent);
            if is_even { Source { abs: true, neg: false, ..source } } else { source }
        };
        Some(match (formula.layout, positions.as_slice()) {
            (Layout::Plain(count), _) if positions.len() == count.into() => {
                (0..positions.len()).map(nth).collect()
            }
            (Layout::WithFlag, [_, _, flag @ ..]) => {
                let (a, b) = (nth(0), nth(1));
                let flag = match flag {
                    [position] => self.mask(current, *position).viewed(View::LaneBit),
                    _ if current.inst.is(OpcodeFlags::SALU) => self.implicit(current, PhysReg::SCC),
                    _ => self.implicit(current, self.subtarget.vcc()).viewed(View::LaneBit),
                };
                [a, b, flag].into_iter().collect()
            }
            (Layout::PackedField, &[_, field]) => {
                let (value, offset) = (nth(0), nth(1));
                [value, offset, self.raw(current, field, 32).part(16, 7)].into_iter().collect()
            }
            (Layout::Halves(low, high), &[a, b]) => [(a, low), (b, high)]
                .into_iter()
                .map(|(it, from)| self.raw(current, it, 32).part(from, 16))
                .collect(),
            (Layout::Byte(offset), &[a]) => {
                let word = self.source(current, a, 32);
                let byte = match word.view {
                    _ if offset < word.field.bits => word.part(offset, 8),
                    View::Extended(_) => {
                        word.part(word.field.bits - 1, 1).viewed(View::Extended(8))
                    }
                    _ => self.literal(0, 8),
                };
                [byte].into_iter().collect()
            }
            (Layout::WithRounding, _) => {
                let position = positions.first().copied().unwrap_or(1);
                let value = typed(
                    self.source(current, position, operation.operands.bits()),
                    operation.operands,
                );
                [value, self.raw(current, current.inst.explicit_count().checked_sub(1)?, 2)]
                    .into_iter()
                    .collect()
            }
            (Layout::Given(value), [_, _]) => {
                [nth(0), nth(1), self.literal(value.into(), 32)].into_iter().collect()
            }
            // The tables do not count the old value of S_BITSET as a source.
            (Layout::Given(value), &[bit]) => {
                let (bit, old) = (nth(0), self.raw(current, bit + 1, operation.operands.bits()));
                [bit, old, self.literal(value.into(), 32)].into_iter().collect()
            }
            (Layout::WithTie, [_, _]) => [nth(0), nth(1), self.tie()].into_iter().collect(),
            (Layout::WithLane(offset), [_, _]) => {
                let lane = Source::new(Field::word(slot::LANE_ID), None);
                [nth(0), nth(1), lane, self.literal(offset.into(), 32)].into_iter().collect()
            }
            (Layout::WithVcc, [_, _, _]) => {
                let mut sources: Sources = (0..3).map(nth).collect();
                sources.push(self.implicit(current, self.subtarget.vcc()).viewed(View::LaneBit));
                sources
            }
            (Layout::WithTable, &[_, _, last]) => {
                let mut sources: Sources = (0..3).map(nth).collect();
                sources.push(self.raw(current, last + 1, 8));
                sources
            }
            (Layout::Short, _) => {
                let mut uses = current.inst.desc().def_count()..current.inst.explicit_count();
                let short = uses.next_back()?;
                let value = current.inst.operands[short].as_imm()?;
                let is_signed = matches!(operation.operands, Type::Signed(_));
                let field = self.constant(
                    if is_signed { value as i16 as u64 } else { value as u16 as u64 },
                    32,
                );
                let register = uses.next().map(|position| self.raw(current, position, 32));
                register.into_iter().chain([Source::new(field, Some(short as u16))]).collect()
            }
            _ => return None,
        })
    }

    /// What S_MAX gives `$scc` for equal operands. The manuals up to RDNA 2 and CDNA 2 say 0, and
    /// the later ones 1. No capture shows whether the hardware changed or only the text.
    fn tie(&mut self) -> Source {
        let gpu = self.subtarget;
        let is_set = gpu.generation() >= Generation::Gfx11 || gpu.has(Feature::GFX940_INSTS);
        let slot = if is_set { self.constant(1, 32).slots[0] } else { self.either(0, 1) };
        Source::new(Field::word(slot), None)
    }

    /// Adds the carry or the outcome: to `$scc`, or to a mask. `first` skips the value's operand.
    fn add_flags(&mut self, dests: &mut Dests, current: &Current, first: usize) {
        // What such a pseudo lists is clobbered when it is split, and holds no carry.
        let is_split = current.inst.opcode.name().ends_with("64_PSEUDO");
        let own = if is_split { &[] } else { current.inst.desc().implicit_defs() };
        for (position, operand) in current.inst.operands.iter().enumerate().skip(first) {
            let Some(reg) = operand.as_reg().filter(|reg| reg.is_def()) else { continue };
            let is_own = |reg: PhysReg| own.iter().any(|own| own.overlaps(reg));
            if operand.is_implicit() && !reg.reg.as_physical().is_some_and(is_own) {
                continue;
            }
            let place = self.place(reg);
            let (role, bits) = match reg.reg {
                Reg::Physical(PhysReg::SCC) => (Role::Flag, 32),
                _ => (Role::LaneMask, self.program.wave_size),
            };
            dests.push(Dest { role, ..self.dest(place, bits, Some(position as u16)) });
        }
    }

    pub(super) fn formula(&mut self, current: &Current, formula: Formula) -> Option<()> {
        let sources = self.formula_sources(current, formula)?;
        let operation = Self::clamped(current, formula.operation);
        let mut dests = Dests::new();
        if !operation.op.is_test() {
            let dest = self.result(current, operation.result)?;
            dests.push(self.preserve(current, &dest));
        }
        let first = dests.len();
        self.add_flags(&mut dests, current, first);
        self.emit(Action::Compute(operation), self.finish(current), &sources, &dests);
        Some(())
    }

    pub(super) fn packed(&mut self, current: &Current, formula: Formula) -> Option<()> {
        let (operation, positions) =
            (Self::clamped(current, formula.operation), ordered(current, formula));
        let bits = operation.result.bits();
        if formula.layout != Layout::Plain(positions.len() as u8) || !matches!(bits, 16 | 32) {
            return None;
        }
        // A physical result may overlap a source that the high half has yet to read.
        let result = self.result_place(current)?;
        let target = if result.is_physical() { self.temporary(result.bits, true) } else { result };
        for high in [false, true] {
            let source = |(nth, &position): (usize, &usize)| {
                let (element, of) =
                    (self.element(current, position, bits, high), operand_type(operation, nth));
                if of.bits() < bits { element.part(0, of.bits()) } else { typed(element, of) }
            };
            let sources: Sources = positions.iter().enumerate().map(source).collect();
            let half = target.part(u32::from(bits) * u32::from(high), bits.into());
            let role = operation.result.format().map_or(Role::Bits, Role::Float);
            let dest = Dest { role, ..self.dest(half, bits, Some(0)) };
            self.emit(Action::Compute(operation), self.finish(current), &sources, &[dest]);
        }
        if result.is_physical() {
            let mut moves = Moves::default();
            self.add_moves(&mut moves, result, target, None);
            self.emit_moves(Action::Move, &moves);
        }
        Some(())
    }

    pub(super) fn pair(&mut self, current: &Current, operation: Operation) -> Option<()> {
        let positions: SmallVec<[usize; 4]> = current.source_positions().collect();
        let result = self.result_place(current).filter(|it| !it.is_physical() && it.bits == 32);
        let result = result.filter(|_| positions.len() == 2 && !current.writes_sdwa_part())?;
        for (offset, position) in [0, 16].into_iter().zip(positions) {
            let source = typed(self.source(current, position, 32), operation.operands);
            let role = operation.result.format().map_or(Role::Bits, Role::Float);
            let dest = Dest { role, ..self.dest(result.part(offset, 16), 16, Some(0)) };
            self.emit(Action::Compute(operation), self.finish(current), &[source], &[dest]);
        }
        Some(())
    }

    /// Here op_sel_hi says that a source has 16 bits, and op_sel which ones.
    fn mixed_source(&mut self, current: &Current, position: usize, narrow: Format) -> Source {
        let modifiers = current.modifiers(position);
        let source = match (&current.inst.operands[position], current.type_at(position)) {
            _ if modifiers.contains(SourceModifiers::OP_SEL_HI) => {
                let high = modifiers.contains(SourceModifiers::OP_SEL);
                self.half(current, position, high).viewed(View::Widened(narrow))
            }
            (&Operand::Imm(value), Some(of)) => {
                let field = self.constant(constant::supplied_as_single(value, of), 32);
                Source::new(field, Some(position as u16)).viewed(View::Float(Format::F32))
            }
            _ => self.raw(current, position, 32).viewed(View::Float(Format::F32)),
        };
        let (neg, abs) =
            (modifiers.contains(SourceModifiers::NEG), modifiers.contains(SourceModifiers::ABS));
        Source { neg, abs, ..source }
    }

    pub(super) fn mixed(
        &mut self,
        current: &Current,
        operation: Operation,
        narrow: Format,
    ) -> Option<()> {
        let positions = current.source_positions().take(3);
        let sources: Sources = positions.map(|it| self.mixed_source(current, it, narrow)).collect();
        let dest = self.result(current, operation.result).filter(|_| sources.len() == 3)?;
        let dest = self.preserve(current, &dest);
        self.emit(Action::Compute(operation), self.finish(current), &sources, &[dest]);
        Some(())
    }

    pub(super) fn save_exec(&mut self, current: &Current, formula: Formula) -> Option<()> {
        let of = formula.operation.result;
        let (saved, exec) = (self.result(current, of)?, self.exec_of(of));
        let old = self.temporary(of.bits().into(), false);
        let old = self.field(old, of.bits());
        self.emit(Action::Move, Finish::default(), &[exec], &[Dest::scalar(old)]);
        self.combine_with_exec(current, formula);
        self.emit(Action::Move, Finish::default(), &[Source::new(old, None)], &[saved]);
        Some(())
    }

    pub(super) fn write_exec(&mut self, current: &Current, formula: Formula) -> Option<()> {
        let of = formula.operation.result;
        let (result, exec) = (self.result(current, of)?, self.exec_of(of));
        self.combine_with_exec(current, formula);
        self.emit(Action::Move, Finish::default(), &[exec], &[result]);
        Some(())
    }

    fn exec_of(&mut self, of: Type) -> Source {
        let exec = if of.bits() == 32 { PhysReg::EXEC_LO } else { PhysReg::EXEC };
        Source::new(self.physical_field(exec), None)
    }

    fn combine_with_exec(&mut self, current: &Current, formula: Formula) {
        let of = formula.operation.result;
        let exec = self.exec_of(of);
        let mut sources = [self.raw(current, 1, of.bits()), exec];
        if formula.reversed {
            sources.reverse();
        }
        let dests = [Dest::scalar(exec.field), self.scc()];
        self.emit(Action::Compute(formula.operation), Finish::default(), &sources, &dests);
    }
}
