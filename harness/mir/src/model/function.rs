//! A machine function, and the questions that can be asked of it.

use super::header::Header;
use super::layout::Layout;
use super::texts::Texts;
use super::use_lists::{Role, UseLists};
use super::{Block, BlockData, Inst, Instruction, Operand, Reg, Slot, Text, VReg};
use difftest_amdgpu::{
    Change, InstrDesc, Opcode, OperandName, PhysReg, RegClass, RegisterInfo, Release, Subtarget,
};
use std::ops::{Index, IndexMut};

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub subtarget: Subtarget,
    pub properties: Properties,
    pub(crate) document: Header,
    pub(super) blocks: Vec<BlockData>,
    pub(super) insts: Vec<Instruction>,
    pub(super) vregs: Vec<VRegData>,
    /// For each register, whether a use may have a kill flag. It keeps clearing them linear.
    pub(super) maybe_killed: Vec<bool>,
    pub(super) layout: Layout,
    pub(super) use_lists: UseLists,
    pub(super) texts: Texts,
}

/// What the function's header and IR attributes say about its body.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    pub is_ssa: bool,
    pub tracks_liveness: bool,
    /// The IR function has `optnone`, so optimizations pass it over.
    pub optnone: bool,
    pub no_signed_zeros: bool,
    pub mode: FloatMode,
    /// The buffer descriptor through which the function reaches its stack.
    pub scratch_resource: PhysReg,
}

/// The floating-point mode at the function's entry. Denormals are kept where the flag is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    pub ieee: bool,
    pub dx10_clamp: bool,
    pub fp32_input_denormals: bool,
    pub fp32_output_denormals: bool,
    pub fp64_fp16_input_denormals: bool,
    pub fp64_fp16_output_denormals: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VRegData {
    /// A register from before instruction selection has none.
    pub class: Option<RegClass>,
    pub name: Option<Text>,
    /// The register that the allocator should prefer.
    pub hint: Option<Reg>,
    /// What a register has instead of a class before instruction selection; `_` is none yet.
    pub bank: Option<&'static str>,
    /// Such as `s32`.
    pub generic_type: Option<Text>,
    /// Whether it holds a value in inactive lanes too.
    pub is_whole_wave: bool,
}

impl Default for FloatMode {
    fn default() -> Self {
        Self {
            ieee: true,
            dx10_clamp: true,
            fp32_input_denormals: true,
            fp32_output_denormals: true,
            fp64_fp16_input_denormals: true,
            fp64_fp16_output_denormals: true,
        }
    }
}

impl Default for Properties {
    fn default() -> Self {
        Self {
            is_ssa: true,
            tracks_liveness: true,
            optnone: false,
            no_signed_zeros: false,
            mode: FloatMode::default(),
            scratch_resource: PhysReg::PRIVATE_RSRC_REG,
        }
    }
}

impl Function {
    pub fn new(name: impl Into<String>, subtarget: Subtarget) -> Self {
        Self {
            name: name.into(),
            subtarget,
            properties: Properties::default(),
            document: Header::default(),
            blocks: Vec::new(),
            insts: Vec::new(),
            vregs: Vec::new(),
            maybe_killed: Vec::new(),
            layout: Layout::default(),
            use_lists: UseLists::new(),
            texts: Texts::default(),
        }
    }

    pub fn release(&self) -> Release {
        self.subtarget.release()
    }

    /// What the function's release says of an opcode.
    pub fn desc(&self, opcode: Opcode) -> InstrDesc {
        opcode.desc(self.release())
    }

    /// The register classes of the function's release.
    pub fn registers(&self) -> RegisterInfo {
        self.release().registers()
    }

    /// How its release prints the immediate of a wait, if not as a number.
    pub(crate) fn wait_mnemonic(&self, opcode: Opcode, value: i64) -> Option<String> {
        let is_symbolic = self.release().has(Change::SymbolicWaits);
        is_symbolic.then(|| crate::waits::mnemonic(opcode, value, &self.subtarget))?
    }

    /// What its text named that no tables have, such as `opcode V_NEW_B32`, in order.
    pub fn unknown_names(&self) -> impl Iterator<Item = &str> {
        self.document.unknown_names.iter().map(String::as_str)
    }

    /// Whether the instruction's opcode, or the class of one of its registers, is unknown.
    pub fn is_opaque(&self, inst: Inst) -> bool {
        let has_unknown_class = |operand: &Operand| {
            operand.as_virtual().and_then(|reg| self[reg].class).is_some_and(RegClass::is_unknown)
        };
        self[inst].opcode.is_unknown() || self[inst].operands.iter().any(has_unknown_class)
    }

    /// The function's `liveins:` list: each register, with the virtual one that copies it.
    pub fn live_ins(&self) -> &[(PhysReg, Option<VReg>)] {
        &self.document.live_ins
    }

    /// As llc has it after reading: one definition for each register, and no `isSSA: false`.
    pub fn is_ssa(&self) -> bool {
        self.properties.is_ssa
    }

    /// In layout order. The first is the entry.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.blocks.len()).map(Block::new)
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> {
        self[block].successors.iter().map(|successor| successor.block)
    }

    /// The predecessors of each block, by [`Block::index`].
    pub fn predecessors(&self) -> Vec<Vec<Block>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for block in self.blocks() {
            self.successors(block)
                .for_each(|successor| predecessors[successor.index()].push(block));
        }
        predecessors
    }

    /// The block's instructions, those inside bundles included.
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// One more than the highest [`Inst::index`] so far.
    pub fn inst_limit(&self) -> usize {
        self.insts.len()
    }

    /// The instructions that were inserted after [`Function::inst_limit`] gave `limit`, oldest
    /// first, without those that have been removed.
    pub fn insts_made_since(&self, limit: usize) -> impl Iterator<Item = Inst> {
        (limit..self.inst_limit()).map(Inst::new).filter(|&inst| !self.is_removed(inst))
    }

    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.layout.ends[block.index()].first
    }

    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.layout.ends[block.index()].last
    }

    /// The next in the block. For a removed instruction, the one that was next when it left.
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.layout.link(inst).next
    }

    pub fn previous_inst(&self, inst: Inst) -> Option<Inst> {
        self.layout.link(inst).previous
    }

    pub fn block_of(&self, inst: Inst) -> Block {
        self.layout.link(inst).block
    }

    pub fn is_removed(&self, inst: Inst) -> bool {
        self.layout.link(inst).removed
    }

    pub fn slot(&self, inst: Inst, name: OperandName) -> Option<Slot> {
        let index = self[inst].desc().position(name)?;
        (index < self[inst].operands.len()).then(|| inst.slot(index))
    }

    pub fn vregs(&self) -> impl ExactSizeIterator<Item = VReg> + use<> {
        (0..self.vregs.len()).map(VReg::new)
    }

    /// A virtual register's class, or a physical register's base class.
    pub fn class_of(&self, reg: impl Into<Reg>) -> Option<RegClass> {
        match reg.into() {
            Reg::None => None,
            Reg::Virtual(reg) => self[reg].class,
            Reg::Physical(reg) => self.registers().base_class(reg),
        }
    }

    pub fn defs(&self, reg: VReg) -> impl Iterator<Item = Slot> {
        self.use_lists.iter(reg, Role::Def)
    }

    /// The defining instruction; outside SSA form, the first of them.
    pub fn def(&self, reg: VReg) -> Option<Inst> {
        self.defs(reg).next().map(|slot| slot.inst)
    }

    /// The uses that are not debug uses, in the order in which they came to read the register.
    pub fn uses(&self, reg: VReg) -> impl Iterator<Item = Slot> {
        self.use_lists.iter(reg, Role::Use)
    }

    pub fn debug_uses(&self, reg: VReg) -> impl Iterator<Item = Slot> {
        self.use_lists.iter(reg, Role::DebugUse)
    }

    /// The instructions of [`Function::uses`]. Only neighbouring uses count as one user.
    pub fn users(&self, reg: VReg) -> impl Iterator<Item = Inst> {
        let mut last = None;
        self.uses(reg).map(|slot| slot.inst).filter(move |&inst| last.replace(inst) != Some(inst))
    }

    pub fn is_used(&self, reg: VReg) -> bool {
        self.uses(reg).next().is_some()
    }

    pub fn only_use(&self, reg: VReg) -> Option<Slot> {
        only(self.uses(reg))
    }

    pub fn only_user(&self, reg: VReg) -> Option<Inst> {
        only(self.users(reg))
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl Index<Inst> for Function {
    type Output = Instruction;

    fn index(&self, inst: Inst) -> &Instruction {
        &self.insts[inst.index()]
    }
}

impl Index<Slot> for Function {
    type Output = Operand;

    fn index(&self, slot: Slot) -> &Operand {
        &self[slot.inst].operands[slot.index]
    }
}

impl Index<Text> for Function {
    type Output = str;

    fn index(&self, text: Text) -> &str {
        self.texts.get(text)
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.index()]
    }
}

impl Index<VReg> for Function {
    type Output = VRegData;

    fn index(&self, reg: VReg) -> &VRegData {
        &self.vregs[reg.index()]
    }
}

impl IndexMut<VReg> for Function {
    fn index_mut(&mut self, reg: VReg) -> &mut VRegData {
        &mut self.vregs[reg.index()]
    }
}
