//! Where each virtual register is defined and used.
//!
//! The pass's output depends on the order of a use list, so the order is LLVM's: an operand joins
//! at the back whenever it gets a new register, and keeps its place when its neighbours change.

use super::{Inst, Operand, RegFlags, Slot, VReg};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Def,
    Use,
    DebugUse,
}

/// The list that an operand belongs on.
pub(super) fn list_of(operand: &Operand) -> Option<(VReg, Role)> {
    let reg = operand.as_reg()?;
    let role = match (reg.is_def(), reg.is(RegFlags::DEBUG)) {
        (true, _) => Role::Def,
        (false, false) => Role::Use,
        (false, true) => Role::DebugUse,
    };
    Some((reg.reg.as_virtual()?, role))
}

/// Node 0 is never on a list, and stands for "no node".
type NodeId = u32;

#[derive(Clone, Copy, Debug)]
struct Node {
    inst: Inst,
    index: u32,
    previous: NodeId,
    next: NodeId,
}

#[derive(Clone, Copy, Debug, Default)]
struct List {
    first: NodeId,
    last: NodeId,
}

#[derive(Clone, Debug)]
pub(super) struct UseLists {
    nodes: Vec<Node>,
    /// For each register, a list for each role.
    lists: Vec<[List; 3]>,
    /// For each instruction, the node of each operand.
    of_inst: Vec<SmallVec<[NodeId; 12]>>,
}

impl UseLists {
    pub(super) fn new() -> Self {
        let none = Node { inst: Inst::new(0), index: 0, previous: 0, next: 0 };
        Self { nodes: vec![none], lists: Vec::new(), of_inst: Vec::new() }
    }

    pub(super) fn add_register(&mut self) {
        self.lists.push(Default::default());
    }

    pub(super) fn add_instruction(&mut self, operand_count: usize) {
        self.of_inst.push(SmallVec::from_elem(0, operand_count));
    }

    pub(super) fn iter(&self, reg: VReg, role: Role) -> impl Iterator<Item = Slot> {
        let node = |id: NodeId| (id != 0).then(|| self.nodes[id as usize]);
        let first = node(self.lists[reg.index()][role as usize].first);
        std::iter::successors(first, move |current| node(current.next))
            .map(|node| node.inst.slot(node.index as usize))
    }

    pub(super) fn link(&mut self, slot: Slot, operand: &Operand) {
        let Some((reg, role)) = list_of(operand) else { return };
        let (list, id) = (&mut self.lists[reg.index()][role as usize], self.nodes.len() as NodeId);
        let previous = std::mem::replace(&mut list.last, id);
        match previous {
            0 => list.first = id,
            _ => self.nodes[previous as usize].next = id,
        }
        self.nodes.push(Node { inst: slot.inst, index: slot.index as u32, previous, next: 0 });
        self.of_inst[slot.inst.index()][slot.index] = id;
    }

    pub(super) fn unlink(&mut self, slot: Slot, operand: &Operand) {
        let Some((reg, role)) = list_of(operand) else { return };
        let id = std::mem::take(&mut self.of_inst[slot.inst.index()][slot.index]);
        let Node { previous, next, .. } = self.nodes[id as usize];
        let list = &mut self.lists[reg.index()][role as usize];
        match previous {
            0 => list.first = next,
            _ => self.nodes[previous as usize].next = next,
        }
        match next {
            0 => list.last = previous,
            _ => self.nodes[next as usize].previous = previous,
        }
    }

    /// Makes room for an operand, moving the later ones up.
    pub(super) fn open(&mut self, slot: Slot) {
        self.of_inst[slot.inst.index()].insert(slot.index, 0);
        self.renumber_from(slot);
    }

    /// Gives up the room of an unlinked operand, moving the later ones down.
    pub(super) fn close(&mut self, slot: Slot) {
        self.of_inst[slot.inst.index()].remove(slot.index);
        self.renumber_from(slot);
    }

    fn renumber_from(&mut self, slot: Slot) {
        for (index, &id) in self.of_inst[slot.inst.index()].iter().enumerate().skip(slot.index) {
            self.nodes[id as usize].index = index as u32;
        }
    }
}
