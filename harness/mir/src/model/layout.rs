//! The order of instructions: a linked list for each block, so that an edit moves nothing.

use super::{Block, Inst};

/// A gap between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    After(Inst),
    End(Block),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) block: Block,
    pub(super) previous: Option<Inst>,
    pub(super) next: Option<Inst>,
    pub(super) removed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ends {
    pub(super) first: Option<Inst>,
    pub(super) last: Option<Inst>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    pub(super) links: Vec<Link>,
    pub(super) ends: Vec<Ends>,
}

impl Layout {
    pub(super) fn link(&self, inst: Inst) -> Link {
        self.links[inst.index()]
    }

    /// Makes a new instruction handle at this position.
    pub(super) fn insert(&mut self, position: Position) -> Inst {
        let (block, previous, next) = match position {
            Position::Before(next) => (self.link(next).block, self.link(next).previous, Some(next)),
            Position::After(last) => (self.link(last).block, Some(last), self.link(last).next),
            Position::End(block) => (block, self.ends[block.index()].last, None),
        };
        let inst = Inst::new(self.links.len());
        self.links.push(Link { block, previous, next, removed: false });
        self.join(block, previous, Some(inst));
        self.join(block, Some(inst), next);
        inst
    }

    pub(super) fn remove(&mut self, inst: Inst) {
        let Link { block, previous, next, removed } = self.link(inst);
        assert!(!removed, "an instruction is removed only once");
        self.links[inst.index()].removed = true;
        self.join(block, previous, next);
    }

    fn join(&mut self, block: Block, before: Option<Inst>, after: Option<Inst>) {
        match before {
            Some(before) => self.links[before.index()].next = after,
            None => self.ends[block.index()].first = after,
        }
        match after {
            Some(after) => self.links[after.index()].previous = before,
            None => self.ends[block.index()].last = before,
        }
    }
}
