//! Answering a request for a value: constants, addresses, copies, tuples and PHIs.

use crate::builder::{Builder, Place, Want, implicit, read, write};
use crate::catalogue::FILES;
use crate::module::{ADDRESSES, WIDE_ADDRESS};
use crate::recipe::Origin;
use difftest_amdgpu::{Feature, OpcodeFlags, PhysReg, RegClass, RegFile, SubReg, ValueType, op};
use difftest_mir::{Instruction, Operand, Position, RegFlags, RegOperand};

impl Builder<'_> {
    /// A read of a virtual register, or of a part of one.
    pub(crate) fn value(&mut self, mut want: Want) -> RegOperand {
        if self.is_full() {
            want.depth = 0;
        }
        for _ in 0..8 {
            let origin = self.random.weighted(&self.recipe.origins).unwrap_or(Origin::Argument);
            let at = if origin == Origin::Earlier { want.at } else { self.hoisted(want.at) };
            if let Some(value) = self.value_from(origin, Want { at, ..want }) {
                return value;
            }
        }
        self.argument(want)
    }

    pub(crate) fn hoisted(&mut self, mut at: Place) -> Place {
        while let Some(parent) =
            self[at].parent.filter(|_| self.random.percent(self.recipe.hoisting))
        {
            at = parent;
        }
        at
    }

    pub(crate) fn value_from(&mut self, origin: Origin, want: Want) -> Option<RegOperand> {
        match origin {
            Origin::Earlier => self.earlier(want),
            Origin::Argument => Some(self.argument(want)),
            Origin::Constant => {
                let constant = self.random.constant(want.read_as, want.bits().min(64));
                self.materialize(want, Operand::Imm(constant))
            }
            Origin::Frame if want.bits() == 32 => {
                let index = self.frame_index();
                self.materialize(want, index)
            }
            Origin::Global => {
                let address = self.global(want.bits())?;
                self.materialize(want, address)
            }
            Origin::Undefined => self.undefined(want),
            _ if want.depth == 0 => None,
            Origin::Frame => None,
            Origin::Copy => self.copy(want),
            Origin::Part => self.part(want),
            Origin::Tuple => self.tuple(want),
            Origin::Splat => self.splat(want),
            Origin::Insert => self.insert(want),
            Origin::Phi => self.phi(want),
            Origin::Physical => {
                let reg = self.special_register(want).or_else(|| self.physical(want))?;
                Some(self.define(want, op::COPY, [read(reg)]))
            }
            Origin::Operation => self.result_of_operation(want),
            Origin::Shuffle => self.shuffle(want),
            Origin::WholeWave => self.whole_wave(want),
        }
    }

    pub(crate) fn earlier(&mut self, want: Want) -> Option<RegOperand> {
        let mut reads = Vec::new();
        for &value in self.ancestors(want.at).flat_map(|place| &self[place].values) {
            let bits = self.func[value].class.map_or(0, RegClass::bits);
            let offsets = (0..bits).step_by(want.bits().min(32) as usize).take(4);
            let parts = offsets.filter_map(|offset| SubReg::at(offset, want.bits())).map(Some);
            let fitting = parts.chain([None]).filter(|&part| self.fits(value, part, want.class));
            reads.extend(fitting.map(|part| RegOperand::read(value).with_sub(part)));
        }
        self.random.pick(&reads)
    }

    pub(crate) fn argument(&mut self, want: Want) -> RegOperand {
        let want = Want { at: Place::ENTRY, ..want };
        match self.register_like(want.class) {
            Some(reg) => {
                self.add_argument(reg);
                self.define(want, op::COPY, [read(reg)])
            }
            None => self.define(want, op::IMPLICIT_DEF, []),
        }
    }

    /// One of the first few registers that could hold such a value, so that they often overlap.
    pub(crate) fn register_like(&mut self, class: RegClass) -> Option<PhysReg> {
        let (file, count) = (class.file().unwrap_or(RegFile::Vgpr), class.bits().div_ceil(32));
        let first = self.random.below(4) * count.next_power_of_two().min(4);
        let whole = PhysReg::numbered(file, first, count)?;
        if class.bits() == 16 { whole.part(SubReg::LO16) } else { Some(whole) }
    }

    /// A register that can be read anywhere without being written first.
    fn special_register(&mut self, want: Want) -> Option<PhysReg> {
        let has_base = self.gpu.subtarget.has(Feature::GFX1250_INSTS) && self.random.percent(60);
        let reg =
            if has_base { PhysReg::SRC_FLAT_SCRATCH_BASE_HI } else { self.gpu.subtarget.exec() };
        Some(reg)
            .filter(|reg| reg.bits() == want.bits() && want.is_scalar() && self.random.percent(40))
    }

    /// A physical register that holds a value at the end of the place.
    pub(crate) fn physical(&mut self, want: Want) -> Option<PhysReg> {
        let reg = self
            .register_like(want.class)
            .filter(|&reg| self.func.registers().contains(want.class, reg))?;
        if want.at == Place::ENTRY && self.random.percent(70) {
            self.add_argument(reg);
        } else {
            self.copy_to(reg, want);
        }
        Some(reg)
    }

    pub(crate) fn copy_to(&mut self, reg: PhysReg, want: Want) {
        let class = self.source_class(want).unwrap_or(want.class);
        let (older, value) = (self.func.vregs().len(), self.value(want.input(class)));
        // An older one may be an operand of an instruction that is still being made.
        let is_new = value.reg.as_virtual().is_some_and(|it| it.index() >= older);
        if !is_new || !self.random.percent(40) || self.write_directly(value, reg, want.at).is_none()
        {
            self.emit(want.at, op::COPY, [write(reg), value.into()]);
        }
    }

    /// Makes the instruction that has just made `value` write the physical register instead.
    fn write_directly(&mut self, value: RegOperand, reg: PhysReg, at: Place) -> Option<()> {
        let made =
            value.reg.as_virtual().filter(|&it| value.sub.is_none() && !self.func.is_used(it))?;
        let def = self.func.def(made).filter(|&def| Some(def) == self.last_of(at))?;
        let result = self.func[def].result().filter(|it| it.reg == value.reg)?;
        let is_free = !self.func[def].is(OpcodeFlags::MAY_LOAD)
            && self.func[def].is(OpcodeFlags::VALU | OpcodeFlags::SALU)
            && !result.is(RegFlags::EARLY_CLOBBER)
            && self.func[def].regs().all(|it| it.tied_to.is_none())
            && self.func.registers().contains(self.func[made].class?, reg)
            && reg.number().is_some();
        is_free.then(|| {
            self[at].values.retain(|&it| it != made);
            self.func.set_operand(def.slot(0), write(reg));
        })
    }

    fn undefined(&mut self, want: Want) -> Option<RegOperand> {
        match self.random.below(8) {
            0 => Some(RegOperand::read(self.func.add_vreg(want.class)).with(RegFlags::UNDEF)),
            1..3 => Some(self.define(want, op::IMPLICIT_DEF, [])),
            _ => None,
        }
    }

    pub(crate) fn frame_index(&mut self) -> Operand {
        let index = self.random.below(2) as i32;
        match self.func.stack_object(index) {
            Some(_) => Operand::FrameIndex(index),
            None => self.func.add_stack_object(self.random.one_of([16, 64, 4096]), 16),
        }
    }

    pub(crate) fn global(&mut self, bits: u32) -> Option<Operand> {
        let address = match bits {
            32 => self.random.one_of(ADDRESSES),
            64 if self.gpu.subtarget.has(Feature::LITERALS_64_BIT) => WIDE_ADDRESS,
            _ => return None,
        };
        Some(Operand::Global(self.func.intern(address)))
    }

    /// Moves a constant or an address into a register.
    pub(crate) fn materialize(&mut self, want: Want, value: Operand) -> Option<RegOperand> {
        let subtarget = &self.gpu.subtarget;
        let is_inline =
            |of: ValueType| value.as_imm().is_some_and(|it| of.is_inline(it, subtarget));
        let has_inline_halves = value.as_imm().is_some_and(|it| {
            [it, it >> 32].iter().all(|&half| ValueType::I32.is_inline(half, subtarget))
        });
        let fits_literal =
            value.as_imm().is_none_or(|it| i32::try_from(it).is_ok_and(|it| it >= 0));
        let is_rare = self.random.percent(15);
        let opcode = match (want.class.file(), want.bits()) {
            (Some(RegFile::Sgpr), 32) => op::S_MOV_B32,
            (Some(RegFile::Sgpr), 64) if is_inline(ValueType::I64) || fits_literal => op::S_MOV_B64,
            (Some(RegFile::Sgpr), 64) => op::S_MOV_B64_IMM_PSEUDO,
            (Some(RegFile::Vgpr), 16) => {
                return Some(self.define(
                    want,
                    op::V_MOV_B16_t16_e64,
                    [Operand::Imm(0), value, Operand::Imm(0)],
                ));
            }
            (Some(RegFile::Vgpr), 32) if is_rare && is_inline(ValueType::I32) => op::V_MOV_B32_e64,
            (Some(RegFile::Vgpr), 32) => op::V_MOV_B32_e32,
            (Some(RegFile::Vgpr), 64) => op::V_MOV_B64_PSEUDO,
            (Some(RegFile::Agpr), 32) if !is_rare && is_inline(ValueType::I32) => {
                op::V_ACCVGPR_WRITE_B32_e64
            }
            (_, 32) if is_inline(ValueType::I32) => op::AV_MOV_B32_IMM_PSEUDO,
            (_, 64) if has_inline_halves => op::AV_MOV_B64_IMM_PSEUDO,
            _ => return None,
        };
        let class = self
            .gpu
            .classes
            .common(self.func.desc(opcode).operands()[0].class(subtarget)?, want.class)?;
        Some(self.define(Want { class, ..want }, opcode, [value]))
    }

    /// A class that can be copied to the wanted one. Nothing goes from vector to scalar registers.
    pub(crate) fn source_class(&mut self, want: Want) -> Option<RegClass> {
        let file = if want.is_scalar() { RegFile::Sgpr } else { self.any_file() };
        self.gpu.classes.of(file, want.bits()).or_else(|| {
            self.gpu.classes.of(RegFile::Vgpr, want.bits()).filter(|_| !want.is_scalar())
        })
    }

    pub(crate) fn any_file(&mut self) -> RegFile {
        if self.gpu.subtarget.has(Feature::MAI_INSTS) && self.random.percent(self.recipe.agprs) {
            self.random.one_of([RegFile::Agpr, RegFile::Agpr, RegFile::Vgpr])
        } else if self.random.percent(self.recipe.scalars) {
            RegFile::Sgpr
        } else {
            RegFile::Vgpr
        }
    }

    fn copy(&mut self, want: Want) -> Option<RegOperand> {
        let class = self.source_class(want)?;
        // A copy is often of a value that is there anyway, and has other users.
        let is_shared = self.random.percent(30);
        let shared = is_shared.then(|| self.earlier(want.input(class))).flatten();
        let source = shared.unwrap_or_else(|| self.value(want.input(class)));
        Some(self.copy_of(source, class, want))
    }

    /// Copies a value of class `from`, with COPY or with the move that COPY would become.
    pub(crate) fn copy_of(&mut self, source: RegOperand, from: RegClass, want: Want) -> RegOperand {
        use RegFile::{Agpr, Sgpr, Vgpr};
        let as_move = match (from.file(), want.class.file(), want.bits()) {
            (_, Some(Sgpr), 32) => op::S_MOV_B32,
            (_, Some(Sgpr), 64) => op::S_MOV_B64,
            (Some(Sgpr | Vgpr), Some(Vgpr), 32) => op::V_MOV_B32_e32,
            (Some(Sgpr | Vgpr), Some(Vgpr), 64) => op::V_MOV_B64_PSEUDO,
            (Some(Agpr), Some(Vgpr), 32) => op::V_ACCVGPR_READ_B32_e64,
            (Some(Vgpr), Some(Agpr), 32) => op::V_ACCVGPR_WRITE_B32_e64,
            (Some(Agpr), Some(Agpr), 32) if self.gpu.subtarget.has(Feature::GFX90A_INSTS) => {
                op::V_ACCVGPR_MOV_B32
            }
            _ => op::COPY,
        };
        let opcode = if self.random.percent(15) { as_move } else { op::COPY };
        let is_pinned = opcode == op::COPY && !want.is_scalar() && self.random.percent(12);
        let exec = is_pinned.then(|| implicit(RegOperand::read(PhysReg::EXEC)));
        self.define(want, opcode, [source.into()].into_iter().chain(exec))
    }

    /// A part of a wider value, read in place or copied out.
    fn part(&mut self, want: Want) -> Option<RegOperand> {
        let is_copied = self.random.percent(50);
        let file =
            if is_copied && !want.is_scalar() { self.any_file() } else { want.class.file()? };
        let bits = want.bits() * self.random.one_of([2, 2, 2, 4]);
        let step = if self.random.percent(80) { want.bits() } else { want.bits().min(32) };
        let index =
            SubReg::at(self.random.below((bits - want.bits()) / step + 1) * step, want.bits())?;
        let wide = self.gpu.classes.of(file, bits)?;
        let narrow = wide.part(index)?;
        // Only the low half of an SGPR can be read on its own, and only a VGPR has halves.
        let is_readable = want.bits() > 16
            || file == RegFile::Vgpr
            || file == RegFile::Sgpr && index.offset() % 32 == 0;
        if !is_readable || !wide.has_part_in(index, if is_copied { narrow } else { want.class }) {
            return None;
        }
        let whole = self.whole_value(want.input(wide));
        let part = whole.with_sub(Some(index));
        Some(if is_copied { self.copy_of(part, narrow, want) } else { part })
    }

    pub(crate) fn whole_value(&mut self, want: Want) -> RegOperand {
        match self.value(want) {
            part if part.sub.is_some() => self.define(want, op::COPY, [part.into()]),
            whole => whole,
        }
    }

    /// A request for each of the equal pieces that a wanted tuple can be built from.
    fn piece(&mut self, want: Want) -> Option<Want> {
        let bits = match want.bits() {
            16 => return None,
            32 if want.class.file() == Some(RegFile::Vgpr) => 16,
            32 => return None,
            bits if bits % 128 == 0 && self.random.percent(35) => 64,
            _ => 32,
        };
        let own = self.gpu.classes.of(want.class.file().unwrap_or(RegFile::Vgpr), bits)?;
        let piece = want.input(own);
        Some(if self.random.percent(15) { want.input(self.source_class(piece)?) } else { piece })
    }

    fn tuple(&mut self, want: Want) -> Option<RegOperand> {
        let piece = self.piece(want)?;
        let mut pieces: Vec<RegOperand> = Vec::new();
        // Tuples are mostly made of like things, and a long one repeats itself.
        let origin = self.random.one_of([
            None,
            None,
            Some(Origin::Copy),
            Some(Origin::Constant),
            Some(Origin::Part),
        ]);
        for _ in 0..want.bits() / piece.bits() {
            let repeats = pieces.len() >= 4 || self.random.percent(10);
            let value = self.random.pick(&pieces).filter(|_| repeats);
            let value = value
                .or_else(|| self.value_from(origin?, Want { depth: piece.depth.max(1), ..piece }));
            pieces.push(value.unwrap_or_else(|| self.value(piece)));
        }
        self.sequence(want, &pieces)
    }

    fn splat(&mut self, want: Want) -> Option<RegOperand> {
        let piece = self.piece(want)?;
        let constant = Operand::Imm(self.random.constant(want.read_as, piece.bits()));
        let first = self.materialize(piece, constant)?;
        let second =
            if self.random.percent(20) { self.materialize(piece, constant)? } else { first };
        let count = (want.bits() / piece.bits()) as usize;
        self.sequence(want, &[first, second].into_iter().cycle().take(count).collect::<Vec<_>>())
    }

    fn sequence(&mut self, want: Want, pieces: &[RegOperand]) -> Option<RegOperand> {
        let bits = want.bits() / pieces.len() as u32;
        let index = |at: u32| Some(Operand::Imm(SubReg::at(at * bits, bits)?.number()));
        let pairs = pieces.iter().zip(0..).map(|(&piece, at)| Some([piece.into(), index(at)?]));
        let mut pairs: Vec<[Operand; 2]> = pairs.collect::<Option<_>>()?;
        if self.random.percent(12) {
            pairs.reverse();
        }
        Some(self.define(want, op::REG_SEQUENCE, pairs.into_iter().flatten()))
    }

    fn insert(&mut self, want: Want) -> Option<RegOperand> {
        let piece = self.piece(want)?;
        let index =
            SubReg::at(self.random.below(want.bits() / piece.bits()) * piece.bits(), piece.bits())?;
        let (base, piece) = (self.whole_value(want.input(want.class)), self.value(piece));
        Some(self.define(
            want,
            op::INSERT_SUBREG,
            [base.into(), piece.into(), Operand::Imm(index.number())],
        ))
    }

    fn phi(&mut self, want: Want) -> Option<RegOperand> {
        let can_merge = |place: &Place| {
            let is_meaningless = want.is_scalar() && self[*place].is_divergent_join;
            !is_meaningless && !self[*place].incoming.is_empty()
        };
        let at = self.ancestors(want.at).find(can_merge)?;
        // Known before its inputs are, so that what comes round a loop can depend on it.
        let result = self.func.add_vreg(want.class);
        self[at].values.push(result);
        let mut operands = vec![write(result)];
        // A tuple often comes in as one PHI for each of its parts.
        let origin = self.random.one_of([None, None, Some(Origin::Part), Some(Origin::Copy)]);
        for from in self[at].incoming.clone() {
            let want = Want { at: from, depth: want.depth.max(2) - 1, ..want };
            let input = origin.and_then(|origin| self.value_from(origin, want));
            let input = input.unwrap_or_else(|| self.value(want));
            operands.extend([input.into(), Operand::Block(self.block_of(from))]);
        }
        self.add_phi(at, operands.clone());
        // Two variables that start from the same values.
        if self.random.percent(25) {
            let sibling = self.func.add_vreg(want.class);
            self[at].values.push(sibling);
            operands[0] = write(sibling);
            self.add_phi(at, operands);
        }
        Some(RegOperand::read(result))
    }

    pub(crate) fn add_phi(&mut self, at: Place, operands: Vec<Operand>) {
        let block = self.block_of(at);
        let top = self.func.first_inst(block).map_or(Position::End(block), Position::Before);
        self.func.insert(top, Instruction::new(op::PHI, operands));
    }

    /// The class of a value that nothing has asked for.
    pub(crate) fn any_class(&mut self) -> RegClass {
        let bits = self.random.one_of([16, 32, 32, 32, 32, 64, 64, 64, 96, 128, 128]);
        let file =
            if self.random.percent(80) { self.any_file() } else { self.random.one_of(FILES) };
        let either = || RegClass::from_name(if bits == 32 { "av_32" } else { "vgpr_32" });
        let is_either = file == RegFile::Agpr
            && self.gpu.subtarget.has(Feature::MAI_INSTS)
            && self.random.percent(20);
        (is_either.then(either).flatten())
            .or(self.gpu.classes.of(file, bits))
            .unwrap_or(RegClass::VGPR_32)
    }
}
