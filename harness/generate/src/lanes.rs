//! Values that come from other lanes: DPP moves, and scans of the whole wave.

use crate::builder::{Builder, Want, read};
use difftest_amdgpu::{Feature, Generation, Opcode, RegClass, RegFile, op};
use difftest_mir::{Operand, RegOperand};

const DPP: Feature = Feature::named("dpp");
/// What an add, an and, a multiply, a minimum or a maximum leaves its other operand alone with.
const IDENTITIES: [i64; 6] = [0, 0, -1, 1, i32::MAX as i64, i32::MIN as i64];
const SCANS: [Opcode; 5] =
    [op::V_AND_B32_e64, op::V_OR_B32_e64, op::V_XOR_B32_e64, op::V_MIN_U32_e64, op::V_MAX_I32_e64];

impl Builder<'_> {
    /// A value of `dpp_ctrl` that the GPU has.
    pub(crate) fn dpp_control(&mut self) -> i64 {
        let count = i64::from(self.random.below(15)) + 1;
        let is_early = self.gpu.subtarget.generation() < Generation::Gfx10;
        match self.random.below(8) {
            // Shifts and rotations within a row, and mirrors.
            0 | 1 => self.random.one_of([0x100, 0x110, 0x120]) + count,
            2 => self.random.one_of([0x140, 0x141]),
            // Shifts of the wave and broadcasts of a row, which GFX10 has `row_share` and `row_xmask` for.
            3 if is_early => self.random.one_of([0x130, 0x134, 0x138, 0x13c, 0x142, 0x143]),
            3 => self.random.one_of([0x150, 0x160]) + count,
            _ => self.random.below(256).into(),
        }
    }

    /// The control, the masks of rows and banks, and `bound_ctrl`.
    fn dpp_fields(&mut self) -> [Operand; 4] {
        let [rows, banks] = [(); 2].map(|()| self.random.one_of([15, 15, 15, 15, 5, 12]));
        [self.dpp_control(), rows, banks, self.random.below(2).into()].map(Operand::Imm)
    }

    pub(crate) fn shuffle(&mut self, want: Want) -> Option<RegOperand> {
        let opcode = match (want.class.file()?, want.bits()) {
            _ if !self.gpu.subtarget.has(DPP) => return None,
            (RegFile::Vgpr, 32) => op::V_MOV_B32_dpp,
            (RegFile::Vgpr, 64) => op::V_MOV_B64_DPP_PSEUDO,
            _ => return None,
        };
        let class = self.gpu.classes.of(RegFile::Vgpr, want.bits());
        let want = Want { class: class.filter(|&it| want.class.includes(it))?, ..want };
        let source = self.value(want.input(want.class));
        let identity = Operand::Imm(self.random.one_of(IDENTITIES));
        let old = match self.random.below(4) {
            0 => self.whole_value(want.input(want.class)),
            1 => self.define(want, op::IMPLICIT_DEF, []),
            _ => self.materialize(want, identity)?,
        };
        let fields = self.dpp_fields();
        Some(self.define(want, opcode, [old.into(), source.into()].into_iter().chain(fields)))
    }

    /// A few steps of a scan, between V_SET_INACTIVE and STRICT_WWM.
    pub(crate) fn whole_wave(&mut self, want: Want) -> Option<RegOperand> {
        if want.class != RegClass::VGPR_32 || !self.gpu.subtarget.has(DPP) {
            return None;
        }
        let (active, none) = (self.value(want.input(want.class)), Operand::Imm(0));
        let outside = self[want.at].values.len();
        let identity = Operand::Imm(self.random.one_of(IDENTITIES));
        let identity = self.define(want, op::V_MOV_B32_e32, [identity]).into();
        let spare = self.define(self.want(self.mask_class(), want.at), op::IMPLICIT_DEF, []);
        let inputs = [none, active.into(), none, identity, spare.into()];
        let mut sum = self.define(want, op::V_SET_INACTIVE_B32, inputs);
        let scan = self.random.one_of(SCANS);
        for _ in 0..self.random.one_of([1, 1, 2]) {
            let inputs = [identity, sum.into()].into_iter().chain(self.dpp_fields());
            let neighbour = self.define(want, op::V_MOV_B32_dpp, inputs);
            sum = self.define(want, scan, [neighbour.into(), sum.into()]);
        }
        // No other code may read what was computed in lanes that are off.
        self[want.at].values.truncate(outside);
        Some(self.define(want, op::STRICT_WWM, [read(sum.reg)]))
    }
}
