//! The kinds of fault, and where each can go.

use difftest_amdgpu::{OpcodeFlags, OperandName, SourceModifiers, SubReg, ValueType};
use difftest_mir::{Function, Inst, Instruction, Operand};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

use crate::places::places;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    WrongConstant,
    WrongHalf,
    LostModifier,
    SwappedSubtraction,
    LostClamp,
    WrongField,
}

/// New operands, by position.
type Edit = Vec<(usize, Operand)>;

impl Kind {
    const ALL: [Self; 6] = [
        Self::WrongConstant,
        Self::WrongHalf,
        Self::LostModifier,
        Self::SwappedSubtraction,
        Self::LostClamp,
        Self::WrongField,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::WrongConstant => "wrong constant",
            Self::WrongHalf => "wrong half",
            Self::LostModifier => "lost modifier",
            Self::SwappedSubtraction => "swapped subtraction",
            Self::LostClamp => "lost clamp",
            Self::WrongField => "wrong offset or selector",
        }
    }

    fn edits(self, function: &Function, inst: &Instruction, seed: u64) -> Vec<Edit> {
        let each = |edit: &dyn Fn(usize) -> Option<Operand>| {
            (0..inst.explicit_count())
                .filter_map(|position| Some(vec![(position, edit(position)?)]))
                .collect()
        };
        match self {
            Self::WrongConstant => each(&|position| wrong_constant(function, inst, position, seed)),
            Self::WrongHalf => each(&|position| wrong_half(function, inst, position)),
            Self::LostModifier => each(&|position| lost_modifier(inst, position)),
            Self::WrongField => each(&|position| wrong_field(inst, position)),
            Self::SwappedSubtraction => swapped(inst).into_iter().collect(),
            Self::LostClamp => each(&|position| {
                let is_set = name_at(inst, position)? == OperandName::Clamp
                    && inst.operands[position].as_imm()? != 0;
                is_set.then_some(Operand::Imm(0))
            }),
        }
    }
}

/// Copies of `output`, each with one fault. The choice among places is seeded by its name.
pub(crate) fn plant(
    input: &Function,
    output: &Function,
    pass: &str,
) -> Vec<(Kind, Inst, Function)> {
    let is_fold = pass == difftest_results::DEFAULT_PASS;
    let places = places(input, output, !is_fold);
    let plant_one = |kind: Kind| {
        let seed = FxBuildHasher.hash_one((&output.name, kind)) >> 8;
        let edits_at = |&inst: &Inst| {
            kind.edits(output, &output[inst], seed >> 16).into_iter().map(move |it| (inst, it))
        };
        let mut edits: Vec<(Inst, Edit)> = places.iter().flat_map(edits_at).collect();
        let (inst, edit) = edits.swap_remove((seed as usize).checked_rem(edits.len())?);
        let mut faulty = output.clone();
        edit.into_iter()
            .for_each(|(position, operand)| faulty.set_operand(inst.slot(position), operand));
        Some((kind, inst, faulty))
    };
    Kind::ALL.into_iter().filter_map(plant_one).collect()
}

fn name_at(inst: &Instruction, position: usize) -> Option<OperandName> {
    inst.desc().operands().get(position)?.name
}

fn type_at(inst: &Instruction, position: usize) -> Option<ValueType> {
    inst.desc().operands().get(position)?.kind.value_type()
}

/// An inline constant becomes the next one, so that the output stays valid. A literal gets one
/// bit flipped.
fn wrong_constant(
    function: &Function,
    inst: &Instruction,
    position: usize,
    seed: u64,
) -> Option<Operand> {
    let (value, of) = (inst.operands[position].as_imm()?, type_at(inst, position)?);
    let is_second = |word: &str| {
        inst.opcode.name().contains(word) && name_at(inst, position) == Some(OperandName::Src1)
    };
    let (first_bit, bits) = match of {
        // These read only a part of the operand.
        _ if is_second("_CLASS_") => (0, 10),
        _ if is_second("S_BFE_") => (16, 5),
        ValueType::I16 | ValueType::F16 | ValueType::Bf16 => (0, 15),
        ValueType::F64 => (32, 31),
        _ => (0, 31),
    };
    let is_inline = |value: &i64| of.is_inline(*value, &function.subtarget);
    let exponents =
        [1 << 7, 1 << 10, 1 << 23].into_iter().chain((of == ValueType::F64).then_some(1 << 52));
    let mut neighbours = [1]
        .into_iter()
        .chain(exponents)
        .flat_map(|step| [value.wrapping_add(step), value.wrapping_sub(step)]);
    let inline = neighbours.find(is_inline).filter(|_| is_inline(&value));
    Some(Operand::Imm(inline.unwrap_or(value ^ 1 << (first_bit + seed % bits))))
}

/// The other word of a pair, the other half of a word, or the other half by op_sel.
fn wrong_half(function: &Function, inst: &Instruction, position: usize) -> Option<Operand> {
    if let Some(reg) = inst.operands[position].as_reg().filter(|reg| reg.is_use()) {
        let sub = reg.sub.filter(|sub| sub.bits() <= 32)?;
        let other = SubReg::at(sub.offset() ^ sub.bits(), sub.bits())?;
        function.class_of(reg.reg).filter(|class| other.offset() < class.bits())?;
        return Some(reg.with_sub(Some(other)).into());
    }
    let modifies_next = name_at(inst, position + 1)?.modifiers() == name_at(inst, position);
    let is_packed = inst.is(OpcodeFlags::PACKED) && inst.opcode.name().starts_with("V_PK_");
    let modifiers = inst.operands[position]
        .as_imm()
        .filter(|_| modifies_next && is_packed && name_at(inst, position).is_some())?;
    let has_equal_halves = matches!(inst.operands[position + 1], Operand::Imm(0 | -1));
    (!has_equal_halves).then_some(Operand::Imm(modifiers ^ SourceModifiers::OP_SEL_HI.bits()))
}

/// The next word of memory, or the neighbouring lane pattern, byte or half.
fn wrong_field(inst: &Instruction, position: usize) -> Option<Operand> {
    use OperandName::{DppCtrl, DstSel, Offset, Src0Sel, Src1Sel};
    let value = inst.operands[position].as_imm()?;
    Some(Operand::Imm(match name_at(inst, position)? {
        Offset if inst.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE) => value ^ 4,
        DppCtrl if value < 0x100 => value ^ 1,
        DppCtrl if value < 0x130 && value & 15 > 1 => value - 1,
        Src0Sel | Src1Sel | DstSel if value < 6 => value ^ 1,
        _ => return None,
    }))
}

/// Neg, abs or omod.
fn lost_modifier(inst: &Instruction, position: usize) -> Option<Operand> {
    use OperandName::{Omod, Src0Modifiers, Src1Modifiers, Src2Modifiers};
    let value = inst.operands[position].as_imm()?;
    let is_modifier =
        matches!(name_at(inst, position)?, Omod | Src0Modifiers | Src1Modifiers | Src2Modifiers);
    (is_modifier && value & 3 != 0).then_some(Operand::Imm(value & !3))
}

fn swapped(inst: &Instruction) -> Option<Edit> {
    use OperandName::{Src0, Src0Modifiers, Src1, Src1Modifiers};
    let pair = |a: OperandName, b: OperandName| {
        let (a, b) = (inst.desc().position(a)?, inst.desc().position(b)?);
        Some([(a, inst.operands[b]), (b, inst.operands[a])])
    };
    let sources = pair(Src0, Src1)
        .filter(|[a, b]| inst.opcode.name().contains("_SUB") && !a.1.is_same(&b.1))?;
    Some(
        sources
            .into_iter()
            .chain(pair(Src0Modifiers, Src1Modifiers).into_iter().flatten())
            .collect(),
    )
}
