//! The work that one run of the pass may do. It is counted, not timed, so that a verdict repeats.
//!
//! Each search whose length depends on the function pays for what it looks at. None is cut short,
//! so no fold rests on half an answer: the pass only starts no further fold.

use difftest_mir::Function;
use std::cell::Cell;

const STEPS_FOR_ANY_FUNCTION: u64 = 1_000_000;
const STEPS_PER_OPERAND: u64 = 1000;

pub(crate) struct Budget {
    limit: u64,
    spent: Cell<u64>,
}

impl Budget {
    pub(crate) fn of(func: &Function) -> Self {
        let operands: usize = func.all_insts().map(|inst| func[inst].operands.len()).sum();
        let size = (operands + func.blocks().len()) as u64;
        Self { limit: STEPS_FOR_ANY_FUNCTION + STEPS_PER_OPERAND * size, spent: Cell::new(0) }
    }

    pub(crate) fn spend(&self, steps: usize) {
        self.spent.update(|spent| spent + steps as u64);
    }

    /// The same items, at a step for each one that is taken.
    pub(crate) fn metered<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.inspect(|_| self.spend(1))
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub(crate) fn is_used_up(&self) -> bool {
        self.spent() > self.limit
    }
}
