//! The opcodes that one GPU has, by family and by the registers that they write.

use crate::availability::is_available;
use crate::classes::Classes;
use crate::family::{Family, is_access};
use difftest_amdgpu::{Opcode, OpcodeFlags, OperandKind, PhysReg, RegClass, RegFile, Subtarget};

pub(crate) const FILES: [RegFile; 3] = [RegFile::Sgpr, RegFile::Vgpr, RegFile::Agpr];

#[derive(Default)]
struct Shelf {
    all: Vec<Opcode>,
    /// By the file and the width of the first result.
    by_result: Vec<((RegFile, u32), Vec<Opcode>)>,
}

pub(crate) struct Catalogue {
    shelves: [Shelf; Family::ALL.len()],
}

impl Catalogue {
    pub(crate) fn new(subtarget: &Subtarget, classes: &Classes) -> Self {
        let mut shelves: [Shelf; Family::ALL.len()] = Default::default();
        let usable = Opcode::all().filter(|&opcode| {
            is_candidate(opcode)
                && is_available(opcode, subtarget)
                && can_fill(opcode, subtarget, classes)
        });
        for opcode in usable {
            let result =
                opcode.operands()[..opcode.def_count()].first().and_then(|it| it.class(subtarget));
            let results = FILES.map(|file| Some((file, classes.within(result?, file)?.bits())));
            for family in Family::ALL.into_iter().filter(|family| family.includes(opcode)) {
                shelves[family as usize].add(opcode, results.into_iter().flatten());
            }
        }
        Self { shelves }
    }

    pub(crate) fn all(&self, family: Family) -> &[Opcode] {
        &self.shelves[family as usize].all
    }

    /// The opcodes whose first result has the file and the width of `class`.
    pub(crate) fn giving(&self, family: Family, class: RegClass) -> &[Opcode] {
        let mut rows = self.shelves[family as usize].by_result.iter();
        let row =
            rows.find(|((file, bits), _)| (Some(*file), *bits) == (class.file(), class.bits()));
        row.map_or(&[], |(_, opcodes)| opcodes)
    }
}

impl Shelf {
    fn add(&mut self, opcode: Opcode, results: impl Iterator<Item = (RegFile, u32)>) {
        self.all.push(opcode);
        for result in results {
            match self.by_result.iter_mut().find(|(key, _)| *key == result) {
                Some((_, opcodes)) => opcodes.push(opcode),
                None => self.by_result.push((result, vec![opcode])),
            }
        }
    }
}

fn is_candidate(opcode: Opcode) -> bool {
    use OpcodeFlags as Flags;
    let is_operation = || {
        opcode.is(Flags::VALU | Flags::SOP1 | Flags::SOP2 | Flags::SOPC)
            && !opcode.is(Flags::MAY_LOAD
                | Flags::MAY_STORE
                | Flags::TERMINATOR
                | Flags::CALL
                | Flags::VARIADIC)
            && (opcode.name().starts_with("V_") || opcode.name().starts_with("S_"))
            && opcode.def_count() + opcode.implicit_defs().len() > 0
    };
    opcode.is(Flags::PSEUDO) && !opcode.is(Flags::MIMG) && (is_operation() || is_access(opcode))
}

/// Whether the generator can supply every operand, the implicit ones included.
fn can_fill(opcode: Opcode, subtarget: &Subtarget, classes: &Classes) -> bool {
    let has_registers = |class| FILES.iter().any(|&file| classes.within(class, file).is_some());
    let is_known = opcode.operands().iter().all(|info| match info.class(subtarget) {
        Some(class) => has_registers(class),
        None => !matches!(
            info.kind,
            OperandKind::Register | OperandKind::Source(..) | OperandKind::PcRelative
        ),
    });
    is_known && opcode.implicit_defs().iter().all(|reg| [PhysReg::SCC, PhysReg::VCC].contains(reg))
}
