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
use super::plan::{Offer, Plans, read_at};
use super::splat::Splat;
use crate::moves::{self, Piece, Value};
use crate::pass::{Folded, Pass};
use crate::steps::{Departure, Rule};
use difftest_amdgpu::op;
use difftest_mir::{Reg, Slot};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

pub(super) fn offer(
    pass: &mut Pass,
    plans: &mut Plans,
    slot: Slot,
    value: Value,
    offer_to_use: Offer,
) -> Option<Folded> {
    let (piece, sequence) = (Piece::at(pass.func, slot)?, moves::result(pass.func, slot.inst)?);
    let splat = Splat::of(pass.func, slot.inst);
    let mut readers: VecDeque<(Slot, Reg)> =
        pass.func.uses(sequence).map(|reader| (reader, sequence.into())).collect();
    let (mut folded, mut followed, mut met_physical) = (None, FxHashSet::default(), false);
    while let Some((reader, reg)) = readers.pop_front() {
        // An earlier offer may have rewritten this user.
        let Some(read) = read_at(pass.func, reader) else { continue };
        // llc may then come to a lane read above the move, and scan past the block's end for it.
        met_physical |= reg.as_physical().is_some();
        if met_physical && lane_read::is_vector_operand(pass.func, reader) {
            pass.llc_dies(Departure::SplatCopyToPhysreg);
        }
        if let Some(splat) = splat {
            if pass.func[reader.inst].opcode == op::COPY {
                if followed.insert(reader) {
                    readers.extend(splat.readers_through(pass, reader).into_iter().flatten());
                } else {
                    // Only a replay comes to a copy twice, through a physical register.
                    pass.llc_dies(Departure::SplatCopyToPhysreg);
                }
                continue;
            }
            if splat.offer(pass, plans, reader, value.def).is_some() {
                continue;
            }
        }
        if read.sub == Some(piece.index) && plans.check_listed(pass, reader, reg, value).is_some() {
            folded = offer_to_use(pass, plans, reader, value).or(folded);
        }
    }
    folded.and_then(|_| pass.folded(Rule::ThroughRegSequence))
}
