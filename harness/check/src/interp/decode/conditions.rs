//! Copies between the ways to hold a condition: `$scc`, a lane mask, a `vreg_1` and a VGPR.

use super::places::Place;
use super::{Current, Decoder};
use crate::interp::program::{Action, Dest, Field, Finish, Role, Slot, Source, View};
use crate::interp::semantics::{Op, Operation, Type};
use difftest_amdgpu::{PhysReg, op};
use difftest_mir::{Function, Reg};

pub(super) fn copies_scc(function: &Function) -> bool {
    let mut copies = function.all_insts().filter(|&inst| function[inst].opcode == op::COPY);
    copies.any(|inst| function[inst].regs().any(|it| it.reg == PhysReg::SCC.into()))
}

impl Decoder<'_> {
    /// None if the copy only moves bits.
    pub(super) fn convert_condition(&mut self, current: &Current) -> Option<()> {
        let (result, source) = (current.inst.result()?, current.inst.operands.get(1)?.as_reg()?);
        let (to, from) = (self.place(result), self.place(source));
        let is_vcc = result.reg.as_physical().is_some_and(|it| it.overlaps(PhysReg::VCC));
        if result.reg == Reg::Physical(PhysReg::SCC) {
            self.copy_to_scc(current, from);
        } else if source.reg == Reg::Physical(PhysReg::SCC) {
            let [first, second] = self.scc_readings([!0, 1], [!0, 0]);
            self.spread(current, to, [first, second], View::Bits);
        } else if from.is_condition && to.vector {
            let ones = self.constant(!0, 32).slots[0];
            self.spread(current, to, [ones; 2], View::LaneBit);
        } else if from.vector && from.bits == 32 && (to.is_condition || is_vcc) {
            let source = self.raw(current, 1, 32);
            let dest =
                Dest { role: Role::LaneMask, ..self.dest(to, self.program.wave_size, Some(0)) };
            let test = Action::Compute(Operation::is_nonzero(Type::Unsigned(32)));
            self.emit(test, Finish::default(), &[source], &[dest]);
        } else {
            return None;
        }
        Some(())
    }

    /// si-fix-sgpr-copies takes a copy of `$scc` for a lane mask, and later passes for a number.
    /// Each pair has the word that the first means, and then the word that the others do.
    fn scc_readings(&mut self, low: [u32; 2], high: [u32; 2]) -> [Slot; 2] {
        [low, high].map(|[as_mask, as_number]| match self.shared.lowers_scc_copies {
            true => self.either(as_mask, as_number),
            false => self.either(as_number, as_mask),
        })
    }

    fn spread(&mut self, current: &Current, to: Place, if_set: [Slot; 2], view: View) {
        let bits = to.bits.min(64) as u8;
        let condition =
            if view == View::LaneBit { self.mask(current, 1) } else { self.raw(current, 1, 1) };
        let if_set = Source::new(Field::new(if_set, bits), None);
        let sources = [self.literal(0, bits), if_set, condition.viewed(view)];
        let (select, dest) =
            (Operation::new(Op::Select, Type::Unsigned(bits)), self.dest(to, bits, Some(0)));
        self.emit(Action::Compute(select), Finish::default(), &sources, &[dest]);
    }

    /// Each lane's bit of a mask, in a VGPR.
    pub(super) fn own_bit(&mut self, current: &Current, position: usize) -> Source {
        let bit = self.temporary(32, true);
        let (select, dest) =
            (Operation::new(Op::Select, Type::Unsigned(32)), self.dest(bit, 32, None));
        let own = self.mask(current, position).viewed(View::LaneBit);
        let sources = [self.literal(0, 32), self.literal(1, 32), own];
        self.emit(Action::Compute(select), Finish::default(), &sources, &[dest]);
        Source::new(dest.field, Some(position as u16))
    }

    /// Instruction selection gives a scalar a mask only if all active lanes have the same bit.
    pub(super) fn uniform_bit(&mut self, current: &Current, position: usize, flag: Dest) {
        let bit = self.own_bit(current, position);
        self.emit(Action::Uniform, Finish::default(), &[bit], &[flag]);
    }

    /// As a lane mask, only its active lanes count.
    fn copy_to_scc(&mut self, current: &Current, from: Place) {
        if self.shared.lowers_scc_copies {
            let scc = self.scc();
            return self.uniform_bit(current, 1, scc);
        }
        let of = Type::Unsigned(from.bits.min(64) as u8);
        let counted = self.temporary(of.bits().into(), false);
        let counted = self.field(counted, of.bits());
        let inactive = Field::new(self.scc_readings([0, !0], [0, !0]), of.bits());
        let sources = [self.exec(), Source::new(inactive, None)];
        let or = Action::Compute(Operation::new(Op::Or, of));
        self.emit(or, Finish::default(), &sources, &[Dest::scalar(counted)]);
        let sources = [self.raw(current, 1, of.bits()), Source::new(counted, None)];
        let (and, dests) = (Action::Compute(Operation::new(Op::And, of)), [self.scc()]);
        self.emit(and, Finish::default(), &sources, &dests);
    }
}
