//! A REG_SEQUENCE takes no constant, so the value is offered to whoever reads that part of it.
//!
//! ```text
//! %0 = S_MOV_B32 42
//! %2 = REG_SEQUENCE %1, %subreg.sub0, %0, %subreg.sub1
//! %3 = S_ADD_U32 %2.sub1, %1                              =>   %3 = S_ADD_U32 42, %1
//! ```
//!
//! If all its inputs are one constant, other readers may take that too: see `splat`.

use super::lane_read;
use super::plan::{Plans, read_at};
use super::splat::Splat;
use crate::moves::{self, Piece, Value};
use crate::pass::Pass;
use crate::steps::Departure;
use difftest_amdgpu::{SubReg, op};
use difftest_mir::{Reg, Slot};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// The readers of a REG_SEQUENCE that one of its inputs has yet to be offered to.
pub(super) struct Readers {
    part: SubReg,
    splat: Option<Splat>,
    /// Each with the register that it read when it was listed.
    pending: VecDeque<(Slot, Reg)>,
    followed_copies: FxHashSet<Slot>,
    met_physical: bool,
}

impl Readers {
    pub(super) fn of(pass: &Pass, input: Slot) -> Option<Self> {
        let sequence = moves::result(pass.func, input.inst)?;
        Some(Self {
            part: Piece::at(pass.func, input)?.index,
            splat: Splat::of(pass, input.inst),
            pending: pass.func.uses(sequence).map(|reader| (reader, sequence.into())).collect(),
            followed_copies: FxHashSet::default(),
            met_physical: false,
        })
    }

    /// The next that reads the input's part. Those on the way are offered the splat.
    pub(super) fn next(&mut self, pass: &Pass, plans: &mut Plans, value: Value) -> Option<Slot> {
        while let Some((reader, reg)) = self.pending.pop_front() {
            pass.budget.spend(1);
            // An earlier offer may have rewritten this user.
            let Some(read) = read_at(pass.func, reader) else { continue };
            // llc may then come to a lane read above the move, and scan past the block's end for it.
            self.met_physical |= reg.as_physical().is_some();
            if self.met_physical && lane_read::is_vector_operand(pass.func, reader) {
                pass.llc_dies(Departure::SplatCopyToPhysreg);
            }
            if let Some(splat) = self.splat {
                if pass.func[reader.inst].opcode == op::COPY {
                    self.follow_copy(pass, splat, reader);
                    continue;
                }
                if splat.offer(pass, plans, reader, value.def).is_some() {
                    continue;
                }
            }
            if read.sub == Some(self.part) && plans.check_listed(pass, reader, reg, value).is_some()
            {
                return Some(reader);
            }
        }
        None
    }

    fn follow_copy(&mut self, pass: &Pass, splat: Splat, source: Slot) {
        if self.followed_copies.insert(source) {
            self.pending.extend(splat.readers_through(pass, source).into_iter().flatten());
        } else {
            // Only a replay comes to a copy twice, through a physical register.
            pass.llc_dies(Departure::SplatCopyToPhysreg);
        }
    }
}
