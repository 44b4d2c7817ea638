//! What instruction selection leaves, and the first passes after it take away.

use crate::builder::{Builder, Place, Want, read, write};
use crate::family::Family;
use crate::operation::Order;
use difftest_amdgpu::OperandName::Src0;
use difftest_amdgpu::{InstrDesc, OpcodeFlags, PhysReg, RegClass, RegFile, op};
use difftest_mir::{Inst, Operand, Position, RegOperand, VReg};

impl Builder<'_> {
    /// Scalar instructions on a value that a vector one had to compute. Nothing else reads their
    /// results or `$scc`, since instruction selection would not.
    pub(crate) fn scalar_chain(&mut self, at: Place) -> Option<()> {
        let bits = self.random.one_of([32, 32, 64]);
        let [scalar, vector] =
            [RegFile::Sgpr, RegFile::Vgpr].map(|it| self.gpu.classes.of(it, bits));
        let (scalar, vector) = (self.want(scalar?, at), self.want(vector?, at));
        let source = self.value(vector);
        let mut value = self.define(scalar, op::COPY, [source.into()]);
        self[at].values.pop();
        for _ in 0..self.random.one_of([1, 2, 4]) {
            let family = self.random.one_of([Family::Any, Family::Bitwise, Family::Add]);
            let takes_value = |it: &InstrDesc| {
                let class =
                    it.position(Src0).and_then(|at| it.operands()[at].class(&self.gpu.subtarget));
                it.is(OpcodeFlags::SALU)
                    && !it.implicit_uses().contains(&PhysReg::SCC)
                    // Selection gives a bit field a constant place, and leaves a half's other half alone.
                    && !["BFE", "16"].iter().any(|part| it.name().contains(part))
                    && class.is_some_and(|it| it.includes(scalar.class))
            };
            let desc = self.random.pick(self.gpu.catalogue.giving(family, scalar.class));
            let Some(desc) = desc.filter(takes_value) else { continue };
            let order = Order { given: &[(Src0, value.into())], ..Order::new(desc, family, at, 1) };
            let inst = self.operation(order)?;
            self[at].values.pop();
            value = RegOperand::read(self.func[inst].result()?.reg);
        }
        self.define(vector, op::COPY, [value.into()]);
        Some(())
    }

    /// Selects by a condition that may come from other blocks.
    pub(crate) fn use_condition(&mut self, at: Place) -> Option<()> {
        let class = RegClass::of_any_release("vreg_1")?;
        let condition = self.condition(self.want(class, at), None);
        let known = self[at].values.len();
        let mask = self.define(self.want(self.mask_class(), at), op::COPY, [read(condition)]);
        // Its bits for the lanes that are off mean nothing.
        self[at].values.truncate(known);
        let inputs = [0, 0, 0, 1].map(Operand::Imm).into_iter().chain([mask.into()]);
        self.define(self.want(RegClass::VGPR_32, at), op::V_CNDMASK_B32_e64, inputs);
        Some(())
    }

    /// `leaving` is the place at whose end a PHI reads it.
    fn condition(&mut self, want: Want, leaving: Option<Place>) -> VReg {
        // A condition leaves a loop only through a PHI in its exit.
        let mut places: Vec<Place> = self.ancestors(want.at).collect();
        places.truncate(
            places.iter().position(|&it| self[it].is_loop_exit).map_or(usize::MAX, |it| it + 1),
        );
        let at = self.random.pick(&places).filter(|_| self.random.percent(30)).unwrap_or(want.at);
        places.retain(|&it| !self[it].incoming.is_empty());
        let join = self.random.pick(&places);
        let Some(join) = join.filter(|_| want.depth > 0 && self.random.percent(70)) else {
            return self.new_condition(Want { at, ..want }, leaving == Some(at));
        };
        let result = self.func.add_vreg(want.class);
        let mut operands = vec![write(result)];
        for from in self[join].incoming.clone() {
            let input = self.condition(Want { at: from, ..want.input(want.class) }, Some(from));
            operands.extend([read(input), Operand::Block(self.block_of(from))]);
        }
        self.add_phi(join, operands);
        result
    }

    fn new_condition(&mut self, want: Want, is_for_phi: bool) -> VReg {
        let (mask, result) =
            (self.func.add_vreg(self.mask_class()), self.func.add_vreg(want.class));
        let made = if self.random.percent(25) {
            let constant = Operand::Imm(self.random.one_of([0, -1]));
            let opcode = if self.gpu.subtarget.is_wave32() { op::S_MOV_B32 } else { op::S_MOV_B64 };
            self.instruction(opcode, [write(mask), constant])
        } else {
            let number = self.small_number(RegClass::VGPR_32, want.at).into();
            let bound = Operand::Imm(self.random.below(4).into());
            self.instruction(op::V_CMP_LT_U32_e64, [write(mask), bound, number])
        };
        // The scheduler may put it anywhere before the branch.
        let branch = self.branch_after(want.at).filter(|_| is_for_phi && self.random.percent(50));
        let position = branch.map_or(self.end_of(want.at), Position::Before);
        self.func.insert(position, made);
        self.func.insert(position, self.instruction(op::COPY, [write(result), read(mask)]));
        result
    }

    /// The block's first terminator, if this place is the last that it has.
    fn branch_after(&self, place: Place) -> Option<Inst> {
        let block = self.block_of(place);
        let last = self.places().filter(|&it| self.block_of(it) == block).last();
        let branch = self.func.insts(block).find(|&it| self.func[it].is(OpcodeFlags::TERMINATOR));
        branch.filter(|_| last == Some(place))
    }
}
