//! The physical registers of calls and returns. The other side of one goes by the calling
//! convention, so it reads the registers that the input lists, whatever the output lists.

use super::places::{numbered, unit};
use super::{Current, Decoder, Dests, Sources};
use crate::interp::program::{Action, Field, Reach, Source, slot};
use difftest_amdgpu::{OpcodeFlags, PhysReg, RegFile, RegMask, op};
use difftest_mir::{Function, Inst, Instruction, RegFlags, RegOperand};
use rustc_hash::FxHashMap;

pub(super) fn transfers_control(inst: &Instruction) -> bool {
    inst.is(OpcodeFlags::CALL | OpcodeFlags::RETURN)
}

/// What finalize-isel adds to every call: the register for the return address, and the stack pointer
/// on the pseudos round it.
pub(super) fn is_bookkeeping(inst: &Instruction, operand: RegOperand) -> bool {
    let number = operand.reg.as_physical().and_then(|reg| Some((reg.number()?, reg.bits())));
    match inst.opcode {
        op::SI_CALL => operand.is_def() && number == Some(((RegFile::Sgpr, 30), 64)),
        op::ADJCALLSTACKUP | op::ADJCALLSTACKDOWN => {
            number == Some(((RegFile::Sgpr, 32), 32)) || operand.reg == PhysReg::SP_REG.into()
        }
        _ => false,
    }
}

/// An SGPR, VGPR or AGPR that a call or a return reads without naming it.
pub(super) fn passed(operand: RegOperand) -> Option<PhysReg> {
    numbered(operand).filter(|_| operand.is_use() && operand.is(RegFlags::IMPLICIT))
}

/// The 32-bit registers that make up a numbered one.
fn words(reg: PhysReg) -> impl Iterator<Item = PhysReg> {
    (0..reg.bits().div_ceil(32)).filter_map(move |word| {
        let (file, first) = reg.number()?;
        PhysReg::numbered(file, first + word, 1)
    })
}

/// For each call and return of `function`, the registers that its counterpart in `input` passes.
pub(super) fn conventions(function: &Function, input: &Function) -> FxHashMap<Inst, Vec<PhysReg>> {
    let transfers = |function: &Function| -> Vec<Inst> {
        function.all_insts().filter(|&inst| transfers_control(&function[inst])).collect()
    };
    let (own, theirs) = (transfers(function), transfers(input));
    let lists: Vec<Vec<PhysReg>> = theirs.iter().map(|&it| passed_words(&input[it])).collect();
    let convention = |(nth, &inst): (usize, &Inst)| {
        if own.len() == theirs.len() {
            return (inst, lists[nth].clone());
        }
        // A block was duplicated or erased, so any of the input's with this opcode will do.
        let listed = passed_words(&function[inst]);
        let alike =
            theirs.iter().zip(&lists).filter(|it| input[*it.0].opcode == function[inst].opcode);
        (inst, alike.map(|it| it.1).min_by_key(|&it| *it != listed).cloned().unwrap_or(listed))
    };
    own.iter().enumerate().map(convention).collect()
}

fn passed_words(inst: &Instruction) -> Vec<PhysReg> {
    let parts = |reg: PhysReg| if reg.bits() < 32 { vec![reg] } else { words(reg).collect() };
    let mut registers: Vec<PhysReg> = inst.regs().filter_map(passed).flat_map(parts).collect();
    registers.sort_unstable_by_key(|reg| reg.halves().start);
    registers.dedup();
    registers
}

impl Decoder<'_> {
    /// A register that the instruction does not list is not kept alive, and so holds anything.
    pub(super) fn add_passed(&mut self, current: &Current, sources: &mut Sources) {
        for reg in self.conventions.remove(&current.id).unwrap_or_default() {
            let mut listed =
                current.inst.regs().filter(|&it| passed(it).is_some_and(|it| it.covers(reg)));
            let undef = listed.all(|it| it.is(RegFlags::UNDEF));
            sources.push(Source::new(Field { undef, ..self.physical_field(reg) }, None));
        }
    }

    /// A call leaves undefined whatever its mask does not preserve and it does not define.
    pub(super) fn clobber(&mut self, current: &Current, mask: RegMask) {
        let is_reserved = |reg: PhysReg| {
            let is_stack = matches!(reg.number(), Some((RegFile::Sgpr, 32 | 33)));
            let mut resources = self
                .shared
                .placeholders
                .iter()
                .map(|it| it.1)
                .chain([self.function.properties.scratch_resource]);
            is_stack || resources.any(|it| it.covers(reg))
        };
        let is_result = |reg: PhysReg| {
            let mut defs =
                current.inst.regs().filter(|&it| it.is_def() && !is_bookkeeping(current.inst, it));
            defs.any(|def| def.reg.as_physical().is_some_and(|def| def.overlaps(reg)))
        };
        let mut lost = self.clobberable.get_or_init(|| clobberable(self.function)).clone();
        lost.retain(|&reg| !mask.preserves(reg) && !is_reserved(reg) && !is_result(reg));
        let dests: Dests =
            lost.into_iter().map(|reg| self.dest(self.physical_place(reg), 32, None)).collect();
        let sources = vec![Source::new(Field::word(slot::UNDEFINED), None); dests.len()];
        self.emit_reaching(Reach::Active, Action::Move, &sources, &dests);
    }
}

/// The 32-bit registers that the function reads and that a call could change.
fn clobberable(function: &Function) -> Vec<PhysReg> {
    let reads =
        function.all_insts().flat_map(|inst| function[inst].regs()).filter(RegOperand::is_use);
    let mut whole: Vec<PhysReg> = reads.filter_map(|reg| reg.reg.as_physical()).collect();
    whole.sort_unstable();
    whole.dedup();
    let special = [PhysReg::VCC_LO, PhysReg::VCC_HI, PhysReg::M0, PhysReg::SCC];
    let parts =
        |reg: PhysReg| words(reg).chain(special.into_iter().filter(move |it| it.overlaps(reg)));
    let mut words: Vec<PhysReg> = whole.into_iter().flat_map(parts).collect();
    words.sort_unstable_by_key(|&reg| unit(reg));
    words.dedup();
    words
}
