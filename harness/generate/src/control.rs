//! The blocks of a function: structured branches and loops, uniform and divergent.
//!
//! Every loop counts to a limit of at most four, so that a run ends without being steered.

use crate::builder::{Builder, Place, Want, read, write};
use difftest_amdgpu::{Opcode, OperandName, RegClass, RegFile, op};
use difftest_mir::{Block, Operand, Position, RegOperand, Successor, VReg};

impl Builder<'_> {
    /// Gives the last place.
    pub(crate) fn lay_out_blocks(&mut self) -> Place {
        let block = self.func.add_block();
        let mut last = self.add_place(Position::End(block), None);
        if self.random.percent(50) {
            last = self.add_place(Position::End(block), Some(last));
        }
        for _ in 0..self.random.one_of([0, 0, 0, 1, 1, 1, 2]) {
            last = self.region(last, 1);
        }
        last
    }

    /// Adds control flow after `from`, and gives the place where it has come together again.
    fn region(&mut self, from: Place, nesting: u32) -> Place {
        match self.random.below(10) {
            0 => {
                let next = self.new_block(from);
                self.fall_into(from, next);
                next
            }
            1 => self.uniform_branch(from, nesting),
            2 => self.divergent_branch(from, nesting),
            3 => self.masked_stretch(from),
            4 | 5 => self.counted_loop(from, nesting, false),
            6 | 7 => self.counted_loop(from, nesting, true),
            8 => self.divergent_if_else(from, nesting),
            _ => self.waterfall(from).unwrap_or(from),
        }
    }

    fn body(&mut self, first: Place, nesting: u32) -> Place {
        if nesting > 0 && self.random.percent(20) { self.region(first, nesting - 1) } else { first }
    }

    fn new_block(&mut self, parent: Place) -> Place {
        let block = self.func.add_block();
        self.add_place(Position::End(block), Some(parent))
    }

    /// A block that starts by giving back the lanes in `saved`.
    fn new_block_restoring(&mut self, parent: Place, saved: VReg) -> Place {
        let block = self.func.add_block();
        self.append(block, op::SI_END_CF, [read(saved)]);
        self.add_place(Position::End(block), Some(parent))
    }

    /// Adds an instruction after all places that the block has so far.
    fn append(
        &mut self,
        block: Block,
        opcode: Opcode,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        let instruction = self.instruction(opcode, operands);
        for operand in &instruction.operands {
            if let Operand::Block(target) = *operand {
                self.func[block].successors.push(Successor { block: target, probability: None });
            }
        }
        self.func.insert(Position::End(block), instruction);
    }

    fn append_value(
        &mut self,
        block: Block,
        class: RegClass,
        opcode: Opcode,
        inputs: impl IntoIterator<Item = Operand>,
    ) -> VReg {
        let result = self.func.add_vreg(class);
        self.append(block, opcode, [write(result)].into_iter().chain(inputs));
        result
    }

    fn target(&self, place: Place) -> Operand {
        Operand::Block(self.block_of(place))
    }

    fn jump(&mut self, from: Place, to: Place) {
        self.append(self.block_of(from), op::S_BRANCH, [self.target(to)]);
    }

    fn fall_into(&mut self, from: Place, to: Place) {
        self.jump(from, to);
        self[to].incoming = vec![from];
    }

    pub(crate) fn mask_class(&self) -> RegClass {
        let select = self.func.desc(op::V_CNDMASK_B32_e64);
        let operand = select.position(OperandName::Src2).map(|at| &select.operands()[at]);
        let class = operand
            .and_then(|it| self.gpu.classes.within(it.class(&self.gpu.subtarget)?, RegFile::Sgpr));
        class.unwrap_or(self.gpu.subtarget.lane_mask_class())
    }

    /// A number from 0 to 3 that depends on the function's arguments.
    pub(crate) fn small_number(&mut self, class: RegClass, at: Place) -> RegOperand {
        let want = Want { depth: 0, ..self.want(class, at) };
        let (argument, opcode) =
            (self.argument(want), if want.is_scalar() { op::S_AND_B32 } else { op::V_AND_B32_e64 });
        self.define(want, opcode, [Operand::Imm(3), argument.into()])
    }

    /// A lane mask that some lanes usually have and others lack.
    fn divergent_condition(&mut self, at: Place) -> Operand {
        let number = self.small_number(RegClass::VGPR_32, at);
        let compare = self.random.one_of([op::V_CMP_LT_U32_e64, op::V_CMP_NE_U32_e64]);
        self.define(self.want(self.mask_class(), at), compare, [Operand::Imm(1), number.into()])
            .into()
    }

    fn uniform_branch(&mut self, from: Place, nesting: u32) -> Place {
        let number = self.small_number(RegClass::SREG_32, from);
        let then = self.new_block(from);
        let then_end = self.body(then, nesting);
        let otherwise = self.random.percent(40).then(|| self.new_block(from));
        let join = self.new_block(from);
        let block = self.block_of(from);
        self.append(block, op::S_CMP_LT_U32, [number.into(), Operand::Imm(2)]);
        self.append(block, op::S_CBRANCH_SCC1, [self.target(otherwise.unwrap_or(join))]);
        self.jump(from, then);
        for end in [Some(then_end), otherwise].into_iter().flatten() {
            self.jump(end, join);
        }
        self[join].incoming = vec![otherwise.unwrap_or(from), then_end];
        join
    }

    fn divergent_branch(&mut self, from: Place, nesting: u32) -> Place {
        let condition = self.divergent_condition(from);
        let then = self.new_block(from);
        let then_end = self.body(then, nesting);
        let saved = self.func.add_vreg(self.mask_class());
        let join = self.new_block_restoring(from, saved);
        self.append(self.block_of(from), op::SI_IF, [write(saved), condition, self.target(join)]);
        self.jump(from, then);
        self.jump(then_end, join);
        self[join].incoming = vec![from, then_end];
        self[join].is_divergent_join = true;
        join
    }

    /// Both arms run, one after the other. All lanes run the block between them.
    fn divergent_if_else(&mut self, from: Place, nesting: u32) -> Place {
        let condition = self.divergent_condition(from);
        let then = self.new_block(from);
        let then_end = self.body(then, nesting);
        let flow = self.new_block(from);
        let otherwise = self.new_block(flow);
        let otherwise_end = self.body(otherwise, nesting);
        let [waiting, done] = [(); 2].map(|()| self.func.add_vreg(self.mask_class()));
        let join = self.new_block_restoring(flow, done);
        self.append(self.block_of(from), op::SI_IF, [write(waiting), condition, self.target(flow)]);
        self.jump(from, then);
        self.jump(then_end, flow);
        let operands = [write(done), read(waiting), self.target(join)];
        self.append(self.block_of(flow), op::SI_ELSE, operands);
        self.jump(flow, otherwise);
        self.jump(otherwise_end, join);
        for (place, incoming) in [(flow, [from, then_end]), (join, [flow, otherwise_end])] {
            (self[place].incoming, self[place].is_divergent_join) = (incoming.into(), true);
        }
        join
    }

    /// An instruction that needs a scalar, run once for each value that some lane has.
    fn waterfall(&mut self, from: Place) -> Option<Place> {
        let (subtarget, class) = (self.gpu.subtarget, self.mask_class());
        let [narrow, finish, copy] = match subtarget.is_wave32() {
            true => [op::S_AND_SAVEEXEC_B32, op::S_XOR_B32_term, op::S_MOV_B32],
            false => [op::S_AND_SAVEEXEC_B64, op::S_XOR_B64_term, op::S_MOV_B64],
        };
        let scalar_class = RegClass::of_any_release("sreg_32_xm0")?;
        let varying = self.small_number(RegClass::VGPR_32, from).into();
        let other = self.argument(self.want(RegClass::VGPR_32, from)).into();
        let (exec, before) = (subtarget.exec(), self.block_of(from));
        let all = self.append_value(before, class, copy, [read(exec)]);
        let [header, body, after] = [(); 3].map(|()| self.func.add_block());
        let scalar = self.append_value(header, scalar_class, op::V_READFIRSTLANE_B32, [varying]);
        let same = self.append_value(header, class, op::V_CMP_EQ_U32_e64, [read(scalar), varying]);
        let waiting = self.append_value(header, class, narrow, [read(same)]);
        let opcode = self.random.one_of([op::V_XOR_B32_e64, op::V_MUL_LO_U32_e64]);
        let result = self.append_value(body, RegClass::VGPR_32, opcode, [read(scalar), other]);
        self.append(body, finish, [write(exec), read(exec), read(waiting)]);
        self.append(body, op::SI_WATERFALL_LOOP, [Operand::Block(header)]);
        for (block, next) in [(before, header), (header, body), (body, after)] {
            self.append(block, op::S_BRANCH, [Operand::Block(next)]);
        }
        self.append(after, copy, [write(exec), read(all)]);
        let exit = self.add_place(Position::End(after), Some(from));
        self[exit].values.push(result);
        Some(exit)
    }

    /// Some lanes are switched off and on again within one block.
    fn masked_stretch(&mut self, from: Place) -> Place {
        let (block, subtarget) = (self.block_of(from), self.gpu.subtarget);
        let (narrow, restore) = if subtarget.is_wave32() {
            (op::S_AND_SAVEEXEC_B32, op::S_MOV_B32)
        } else {
            (op::S_AND_SAVEEXEC_B64, op::S_MOV_B64)
        };
        let condition = self.divergent_condition(from);
        let saved = self.append_value(block, self.mask_class(), narrow, [condition]);
        self.add_place(Position::End(block), Some(from));
        self.append(block, restore, [write(subtarget.exec()), read(saved)]);
        self.add_place(Position::End(block), Some(from))
    }

    fn counted_loop(&mut self, from: Place, nesting: u32, is_divergent: bool) -> Place {
        let limit = self
            .small_number(if is_divergent { RegClass::VGPR_32 } else { RegClass::SREG_32 }, from);
        let header = self.new_block(from);
        self.jump(from, header);
        let (count, next) =
            (self.func.add_vreg(RegClass::SREG_32), self.func.add_vreg(RegClass::SREG_32));
        self[header].values.push(count);
        self.emit(header, op::S_ADD_I32, [write(next), read(count), Operand::Imm(1)]);
        let latch = self.body(header, nesting);
        self.carry_round(count, next, [from, header, latch]);
        self[header].incoming = vec![from, latch];
        let block = self.block_of(latch);
        let exit = if is_divergent {
            let class = self.mask_class();
            let (gone, done) = (
                self.func.add_vreg(class),
                self.append_value(block, class, op::V_CMP_GE_U32_e64, [read(count), limit.into()]),
            );
            let all_gone =
                self.append_value(block, class, op::SI_IF_BREAK, [read(done), read(gone)]);
            self.carry_round(gone, all_gone, [from, header, latch]);
            self.append(block, op::SI_LOOP, [read(all_gone), self.target(header)]);
            self.new_block_restoring(latch, all_gone)
        } else {
            self.append(block, op::S_CMP_LT_U32, [read(count), limit.into()]);
            self.append(block, op::S_CBRANCH_SCC1, [self.target(header)]);
            self.new_block(latch)
        };
        self.fall_into(latch, exit);
        self[exit].is_loop_exit = true;
        exit
    }

    /// Makes `value` zero in the first iteration, and in each later one the last one's `next`.
    fn carry_round(&mut self, value: VReg, next: VReg, [before, header, latch]: [Place; 3]) {
        let want = self.want(self.func[value].class.unwrap_or(RegClass::SREG_32), before);
        let zero = self.define(
            want,
            if want.bits() == 32 { op::S_MOV_B32 } else { op::S_MOV_B64 },
            [Operand::Imm(0)],
        );
        self.add_phi(
            header,
            vec![write(value), zero.into(), self.target(before), read(next), self.target(latch)],
        );
    }
}
