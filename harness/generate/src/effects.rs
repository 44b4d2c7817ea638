//! What a function does: the instructions that ask for values, and the ones that observe them.

use crate::builder::{Builder, Place, Want, implicit, read, write};
use crate::family::Family;
use crate::operation::Order;
use crate::recipe::{Effect, Origin};
use difftest_amdgpu::OperandName::{Saddr, Simm16, Soffset, Srsrc, Vaddr};
use difftest_amdgpu::{Feature, InstrDesc, OpcodeFlags, PhysReg, RegClass, RegFile, RegMask, op};
use difftest_mir::{FloatMode, Operand, Position, RegFlags, RegOperand, VReg};

const RESTRICTED_SOFFSET: Feature = Feature::named("restricted-soffset");
/// `hwreg(HW_REG_TRAPSTS, 0, 8)`: bits that no other instruction here depends on.
const TRAP_STATUS: i64 = 3 | 7 << 11;

impl Builder<'_> {
    pub(crate) fn fill_function(&mut self) {
        self.func.properties.mode = self.float_mode();
        let exit = self.lay_out_blocks();
        self.allow(self.recipe.size);
        let places: Vec<Place> = self.places().collect();
        for _ in 0..self.recipe.size / 3 {
            let at = self.random.pick(&places).filter(|_| self.random.percent(60)).unwrap_or(exit);
            if !self.is_full() {
                self.effect(at);
            }
        }
        let results = self.observe_leftovers(exit);
        let end = self.instruction(op::S_ENDPGM, [Operand::Imm(0)]);
        let end = self.func.insert(Position::End(self.block_of(exit)), end);
        for result in results {
            self.func.push_operand(end, implicit(RegOperand::read(result)));
        }
    }

    pub(crate) fn float_mode(&mut self) -> FloatMode {
        let mut mode = FloatMode::default();
        if self.random.percent(60) {
            mode.ieee = self.random.percent(10);
            let (single, others) = (self.random.percent(15), self.random.percent(25));
            (mode.fp32_input_denormals, mode.fp32_output_denormals) = (single, single);
            (mode.fp64_fp16_input_denormals, mode.fp64_fp16_output_denormals) = (others, others);
        }
        mode
    }

    pub(crate) fn effect(&mut self, at: Place) -> Option<()> {
        match self.random.weighted(&self.recipe.effects).unwrap_or(Effect::Compute) {
            Effect::Compute => {
                let family = self.random.weighted(&self.recipe.families)?;
                self.any_of(family, at)
            }
            Effect::Store => self.any_of(Family::Store, at),
            Effect::StackAccess => self.stack_access(at),
            Effect::Observe => {
                let class = self.any_class();
                let value = self.value(self.want(class, at));
                self.observe(at, value);
                Some(())
            }
            Effect::HandOver => self.hand_over(at),
            Effect::Call => self.call(at),
            Effect::WriteM0 => self.write_m0(at),
            Effect::SetRegister => {
                let given = &[(Simm16, Operand::Imm(TRAP_STATUS))];
                self.operation(Order {
                    given,
                    ..self.order(self.func.desc(op::S_SETREG_B32), Family::Any, at)
                })
                .map(drop)
            }
            Effect::Neighbours => self.neighbouring_accesses(at),
            Effect::Image => self.image_accesses(at),
            Effect::Condition => self.use_condition(at),
            Effect::ScalarChain => self.scalar_chain(at),
            Effect::Debug if !self.gpu.has_debug_values => None,
            Effect::Debug => {
                let values = self[at].values.clone();
                let value = RegOperand::read(self.random.pick(&values)?).with(RegFlags::DEBUG);
                self.emit(at, op::DBG_VALUE, [value.into(), Operand::Imm(0), Operand::Imm(0)]);
                Some(())
            }
        }
    }

    fn order(&self, desc: InstrDesc, family: Family, at: Place) -> Order<'static> {
        Order::new(desc, family, at, self.recipe.depth)
    }

    fn any_of(&mut self, family: Family, at: Place) -> Option<()> {
        let desc = self.random.pick(self.gpu.catalogue.all(family))?;
        let inst = self.operation(self.order(desc, family, at))?;
        // A compare in the short encodings has no other result.
        if desc.def_count() == 0 && family != Family::Store {
            let condition = self.func[inst].regs().find(RegOperand::is_def)?;
            self.observe(at, RegOperand::read(condition.reg));
        }
        Some(())
    }

    pub(crate) fn observe(&mut self, at: Place, value: RegOperand) {
        let nop = self.emit(at, op::S_NOP, [Operand::Imm(0)]);
        self.func.push_operand(nop, implicit(value));
    }

    /// A load or store whose address is, or is computed from, a frame index.
    fn stack_access(&mut self, at: Place) -> Option<()> {
        let family = self.random.one_of([Family::Load, Family::Store]);
        let reaches_stack =
            |it: &&InstrDesc| it.is(OpcodeFlags::FLAT_SCRATCH) || it.name().ends_with("_OFFEN");
        let opcodes: Vec<InstrDesc> =
            self.gpu.catalogue.all(family).iter().filter(reaches_stack).copied().collect();
        let desc = self.random.pick(&opcodes)?;
        let name = [Saddr, Vaddr].into_iter().find(|&name| desc.has(name))?;
        let file = if name == Saddr { RegFile::Sgpr } else { RegFile::Vgpr };
        let class = desc.operands()[desc.position(name)?].class(&self.gpu.subtarget)?;
        let address = self.stack_address(self.want(self.gpu.classes.within(class, file)?, at))?;
        let mut given = vec![(name, address.into())];
        if desc.has(Srsrc) && !self.gpu.subtarget.has(RESTRICTED_SOFFSET) && self.random.percent(85)
        {
            if self.func.properties.scratch_resource == PhysReg::PRIVATE_RSRC_REG {
                self.func.properties.scratch_resource = PhysReg::numbered(RegFile::Sgpr, 96, 4)?;
            }
            given.extend([
                (Srsrc, read(self.func.properties.scratch_resource)),
                (Soffset, Operand::Imm(0)),
            ]);
        }
        self.operation(Order { given: &given, ..self.order(desc, family, at) }).map(drop)
    }

    fn stack_address(&mut self, want: Want) -> Option<RegOperand> {
        if self.random.percent(50) {
            return self.value_from(Origin::Frame, want);
        }
        let scalar = Want { class: RegClass::SREG_32, at: self.hoisted(want.at), ..want };
        let base = if self.random.percent(50) {
            self.frame_index()
        } else {
            self.value_from(Origin::Frame, scalar)?.into()
        };
        let offset = if self.random.percent(50) {
            self.value(scalar).into()
        } else {
            Operand::Imm(self.random.one_of([0, 4, 64]))
        };
        let desc = self.random.one_of([
            op::S_ADD_I32,
            op::S_ADD_I32,
            op::S_ADD_U32,
            op::S_OR_B32,
            op::S_AND_B32,
            op::S_MUL_I32,
        ]);
        let inputs = self.random.one_of([[base, offset], [offset, base]]);
        let sum = self.define(scalar, desc, inputs);
        Some(self.define(want, op::COPY, [sum.into()]))
    }

    /// As for an argument of a call, or an operand of inline assembly.
    fn hand_over(&mut self, at: Place) -> Option<()> {
        let class = self.any_class();
        let reg = self.register_like(class).filter(|_| class.file().is_some())?;
        self.copy_to(reg, self.want(class, at));
        self.observe(at, RegOperand::read(reg));
        Some(())
    }

    fn call(&mut self, at: Place) -> Option<()> {
        // The arguments of the function itself must survive to the end of its first place.
        self[at].parent?;
        let (argument, link) =
            (PhysReg::numbered(RegFile::Vgpr, 0, 1)?, PhysReg::numbered(RegFile::Sgpr, 30, 2)?);
        let callee = self.value(Want { depth: 0, ..self.want(RegClass::SREG_64, at) });
        let want = self.want(RegClass::VGPR_32, at);
        self.copy_to(argument, want);
        let operands = [
            write(link),
            callee.into(),
            Operand::Imm(0),
            Operand::RegMask(RegMask::from_name("csr_amdgpu")?),
        ];
        let call = self.emit(at, op::SI_CALL, operands);
        self.func.push_operand(call, implicit(RegOperand::read(argument)));
        self.func.push_operand(call, implicit(RegOperand::write(argument)));
        self.define(want, op::COPY, [read(argument)]);
        Some(())
    }

    /// Selection sets m0 anew for each instruction that reads it, mostly to the same value.
    fn write_m0(&mut self, at: Place) -> Option<()> {
        let want = self.want(RegClass::SREG_32, at);
        let values = [self.value(want).into(), Operand::Imm(-1)];
        let usual = self.random.one_of(values);
        for round in 0..2 {
            let value = if self.random.percent(80) { usual } else { self.value(want).into() };
            self.emit(
                at,
                if value.is_reg() { op::COPY } else { op::S_MOV_B32 },
                [write(PhysReg::M0), value],
            );
            self.observe(at, RegOperand::read(PhysReg::M0));
            if round == 0 && !self.is_full() && self.random.percent(40) {
                self.effect(at);
            }
        }
        Some(())
    }

    /// Gives nearly every unused value a use, and some others a second. Returns those that are to
    /// be observed as the function ends.
    pub(crate) fn observe_leftovers(&mut self, exit: Place) -> Vec<VReg> {
        let mut results = Vec::new();
        for at in self.places() {
            let reaches_exit = self.ancestors(exit).any(|it| it == at);
            for value in self[at].values.clone() {
                let is_carry = self.func.defs(value).any(|slot| slot.index > 0);
                let chance = match (self.func.is_used(value), is_carry) {
                    (true, _) => 4,
                    (false, true) => 30,
                    (false, false) => 96,
                };
                if !self.random.percent(chance) {
                    continue;
                }
                if reaches_exit && self.random.percent(75) {
                    results.push(value);
                } else {
                    self.observe(at, RegOperand::read(value));
                }
            }
        }
        results
    }
}
