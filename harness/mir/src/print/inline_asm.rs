//! The comments that llc puts after the flag words of inline assembly.

use difftest_amdgpu::RegClass;

use crate::{Instruction, Operand};

const EFFECTS: [(i64, &str); 6] = [
    (1, "sideeffect"),
    (8, "mayload"),
    (16, "maystore"),
    (32, "isconvergent"),
    (2, "alignstack"),
    (64, "unwind"),
];
const INTEL_DIALECT: i64 = 4;
const KINDS: [&str; 8] = ["", "reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "mem"];
const MEMORY_CONSTRAINTS: [&str; 7] = ["", "es", "i", "k", "m", "o", "v"];

/// The comment for each operand. After the text and its effects come groups of operands, each
/// led by a word that says what they are and how many.
pub(super) fn comments(instruction: &Instruction) -> Vec<Option<String>> {
    let word = |index: usize| instruction.operands.get(index).and_then(Operand::as_imm);
    let mut comments = vec![None; instruction.operands.len()];
    if let Some(bits) = word(1) {
        let effects = EFFECTS.iter().filter(|(bit, _)| bits & bit != 0).map(|(_, name)| *name);
        let dialect = if bits & INTEL_DIALECT == 0 { "attdialect" } else { "inteldialect" };
        comments[1] = Some(effects.chain([dialect]).collect::<Vec<_>>().join(" "));
    }
    let mut index = 2;
    while let Some(bits) = word(index) {
        comments[index] = Some(group(bits as u32));
        index += 1 + (bits as usize >> 3 & 0x1fff);
    }
    comments
}

fn group(word: u32) -> String {
    let kind = KINDS[word as usize & 7];
    let (detail, is_tied) = (word as usize >> 16 & 0x7fff, word >> 31 == 1);
    let constraint = match kind {
        "mem" => MEMORY_CONSTRAINTS.get(detail).copied(),
        _ if kind == "imm" || is_tied => None,
        _ => (detail & 0x3fff)
            .checked_sub(1)
            .and_then(RegClass::from_number)
            .map(RegClass::llvm_name),
    };
    let mut comment =
        constraint.map_or_else(|| kind.to_owned(), |constraint| format!("{kind}:{constraint}"));
    if is_tied {
        comment += &format!(" tiedto:${detail}");
    }
    if kind.starts_with("reg") && word >> 30 & 1 == 1 {
        comment += " foldable";
    }
    comment
}
