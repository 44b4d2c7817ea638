//! Branches, and the pseudos for divergent control flow, as LLVM later expands them.

use super::meaning::Control;
use super::{Current, Decoder};
use crate::interp::program::{Action, Dest, Field, Finish, Reach, Source, When};
use crate::interp::semantics::{Op, Operation, Type};
use difftest_amdgpu::{PhysReg, op};
use difftest_mir::{Inst, Operand};

fn read(field: Field) -> Source {
    Source::new(field, None)
}

impl Decoder<'_> {
    pub(super) fn exec(&mut self) -> Source {
        read(self.physical_field(self.subtarget.exec()))
    }

    fn on_masks(&mut self, op: Op, sources: [Source; 2], dest: Dest) {
        let operation = Operation::new(op, Type::Unsigned(self.program.wave_size));
        self.emit(Action::Compute(operation), Finish::default(), &sources, &[dest]);
    }

    fn update_exec(&mut self, op: Op, mask: Source) {
        let exec = self.exec();
        self.on_masks(op, [exec, mask], Dest::scalar(exec.field));
    }

    fn spare_mask(&mut self) -> Field {
        let place = self.temporary(self.program.wave_size.into(), false);
        self.field(place, self.program.wave_size)
    }

    fn branch(&mut self, current: &Current, when: When, condition: &[Source]) -> Option<()> {
        let target = current.inst.operands.iter().find_map(|operand| match operand {
            Operand::Block(block) => Some(block.index() as u32),
            _ => None,
        })?;
        self.emit_reaching(Reach::Scalar, Action::Branch(when, target), condition, &[]);
        Some(())
    }

    /// The mask that SI_END_CF or SI_ELSE restores, if that can happen at the top of the block.
    /// It is there that LLVM puts it, ahead of the PHIs and of anything else before the pseudo.
    pub(super) fn early_mask(&mut self, inst: Inst) -> Option<Source> {
        let function = self.function;
        let position = match function[inst].opcode {
            op::SI_END_CF => 0,
            op::SI_ELSE => 1,
            _ => return None,
        };
        let mut reg = function[inst].operands.get(position)?.as_reg()?;
        // Through copies, since folding one must not move the point where lanes meet.
        for _ in 0..function.inst_limit() {
            let def = function.def(reg.reg.as_virtual()?)?;
            if function.block_of(def) != function.block_of(inst) || function[def].opcode.is_phi() {
                let place = self.place(reg);
                return Some(Source::new(
                    self.field(place, self.program.wave_size),
                    Some(position as u16),
                ));
            }
            let is_copy = matches!(function[def].opcode, op::COPY | op::S_MOV_B32 | op::S_MOV_B64);
            reg =
                function[def].operands.get(1)?.as_reg().filter(|_| is_copy && reg.sub.is_none())?;
        }
        None
    }

    /// Lets the lanes in `mask` join again. Returns those that were active.
    pub(super) fn rejoin(&mut self, mask: Source) -> Field {
        let (exec, saved) = (self.exec(), self.spare_mask());
        self.emit(Action::Move, Finish::default(), &[exec], &[Dest::scalar(saved)]);
        self.update_exec(Op::Or, mask);
        saved
    }

    pub(super) fn control(&mut self, current: &Current, control: Control) -> Option<()> {
        let (exec, of) = (self.exec(), Type::Unsigned(self.program.wave_size));
        match control {
            Control::Jump => self.branch(current, When::Always, &[]),
            Control::OnUndefined => {
                let scc = Field { undef: true, ..self.physical_field(PhysReg::SCC) };
                self.branch(current, When::NonZero, &[read(scc).part(0, 1)])
            }
            Control::OnScc(when) => {
                let scc = self.implicit(current, PhysReg::SCC).part(0, 1);
                self.branch(current, when, &[scc])
            }
            Control::OnVcc(when) => {
                let vcc = self.implicit(current, self.subtarget.vcc());
                self.branch(current, when, &[vcc])
            }
            Control::OnExec(when) => self.branch(current, when, &[exec]),
            Control::If => {
                let (skipping, condition) = (self.result(current, of)?, self.mask(current, 1));
                self.on_masks(Op::AndNot, [exec, condition], skipping);
                self.update_exec(Op::Xor, read(skipping.field));
                self.branch(current, When::NoLanes, &[exec])
            }
            Control::Else => {
                let (done, waiting) = (self.result(current, of)?, self.mask(current, 1));
                let saved =
                    self.rejoined.remove(&current.id).unwrap_or_else(|| self.rejoin(waiting));
                self.on_masks(Op::And, [exec, read(saved)], done);
                self.update_exec(Op::Xor, read(done.field));
                self.branch(current, When::NoLanes, &[exec])
            }
            Control::IfBreak => {
                let (left, leaving) = (self.result(current, of)?, self.spare_mask());
                let (condition, earlier) = (self.mask(current, 1), self.mask(current, 2));
                self.on_masks(Op::And, [exec, condition], Dest::scalar(leaving));
                self.on_masks(Op::Or, [read(leaving), earlier], left);
                Some(())
            }
            Control::Loop => {
                let left = self.mask(current, 0);
                self.update_exec(Op::AndNot, left);
                self.branch(current, When::SomeLanes, &[exec])
            }
            Control::End => {
                if self.rejoined.remove(&current.id).is_none() {
                    let waiting = self.mask(current, 0);
                    self.update_exec(Op::Or, waiting);
                }
                Some(())
            }
            Control::SetExec => {
                let mask = self.mask(current, 0);
                self.emit(Action::Move, Finish::default(), &[mask], &[Dest::scalar(exec.field)]);
                Some(())
            }
            Control::EnterWholeWave => {
                let (saved, all) = (self.result(current, of)?, read(self.constant(!0, of.bits())));
                self.emit(
                    Action::Move,
                    Finish::default(),
                    &[exec, all],
                    &[saved, Dest::scalar(exec.field)],
                );
                Some(())
            }
        }
    }
}
