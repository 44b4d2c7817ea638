//! The folds that uses have accepted and that are still to be made.

use crate::moves::Value;
use crate::pass::{Folded, Pass};
use crate::steps::Departure;
use difftest_amdgpu::Opcode;
use difftest_mir::{Function, Reg, RegOperand, Slot};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Offers a value to a use. A fold that leads to a further offer is handed one of these.
pub(super) type Offer = fn(&mut Pass, &mut Plans, Slot, Value) -> Option<Folded>;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub(super) slot: Slot,
    pub(super) value: Value,
    pub(super) room: Room,
    /// The register that the value stands for.
    replaces: RegOperand,
}

/// What was done to the user to make room, as far as it matters when the plan is carried out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Room {
    Ready,
    Commuted,
    /// Commuted, and still needs its 32-bit encoding, which was then this.
    ToShrink(Opcode),
    /// Turned from S_FMAC_F32 into S_FMAAK_F32.
    ScalarFmaak,
}

impl Plan {
    /// Whether the register is still where it was when the plan was made.
    pub(super) fn is_current(&self, func: &Function) -> bool {
        read_at(func, self.slot)
            .is_some_and(|it| (it.reg, it.sub) == (self.replaces.reg, self.replaces.sub))
    }
}

#[derive(Default)]
pub(super) struct Plans {
    in_order: Vec<Plan>,
    by_slot: FxHashMap<Slot, usize>,
    /// A copy took the value at once, with no plan.
    pub(super) rewrote_copy: bool,
}

impl Plans {
    /// An operand keeps the first plan that was made for it.
    pub(super) fn add(
        &mut self,
        pass: &Pass,
        slot: Slot,
        value: Value,
        room: Room,
    ) -> Option<Folded> {
        let replaces = read_at(pass.func, slot)?;
        match self.by_slot.entry(slot) {
            Entry::Vacant(entry) => {
                entry.insert(self.in_order.len());
                self.in_order.push(Plan { slot, value, room, replaces });
            }
            Entry::Occupied(entry) => {
                let first = &mut self.in_order[*entry.get()];
                // Commuting has put another register here, and the value must be that one's.
                if !first.is_current(pass.func) {
                    let value = pass.replayer.stale_value(first.value, value).unwrap_or(value);
                    *first = Plan { value, replaces, ..*first };
                }
            }
        }
        Some(Folded)
    }

    /// Uses are listed before any is offered a value, and an offer may commute another register
    /// into a listed slot. The value still goes there if it is that register's too.
    pub(super) fn check_listed(
        &self,
        pass: &Pass,
        slot: Slot,
        listed: Reg,
        value: Value,
    ) -> Option<()> {
        let planned = self.by_slot.get(&slot).and_then(|&at| self.in_order[at].value.operand());
        let is_right = read_at(pass.func, slot)?.reg == listed
            || planned.is_some() && planned == value.operand();
        pass.depart_if(!is_right, Departure::CommuteSwapsPlannedValue)
    }

    pub(super) fn was_taken(&self) -> bool {
        self.rewrote_copy || !self.in_order.is_empty()
    }

    pub(super) fn into_vec(self) -> Vec<Plan> {
        self.in_order
    }
}

/// The register in a slot that an earlier fold may have changed or removed.
pub(super) fn read_at(func: &Function, slot: Slot) -> Option<RegOperand> {
    func[slot.inst].operands.get(slot.index)?.as_reg()
}
