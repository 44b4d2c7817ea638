//! The least that has to follow an instruction's operands.

use std::sync::LazyLock;

use difftest_amdgpu::OpcodeFlags;
use difftest_mir::{Annotations, Function, Inst};
use regex::Regex;

/// llc's verifier wants these to have their memory operands.
const NEEDS_MEMORY: OpcodeFlags = OpcodeFlags::GENERIC
    .union(OpcodeFlags::MIMG)
    .union(OpcodeFlags::VIMAGE)
    .union(OpcodeFlags::VSAMPLE);

/// What a memory operand says about its address, and its metadata.
static REFERENCES: LazyLock<Regex> = LazyLock::new(|| {
    let address = r#" (from|into|on) (`[^`]*`|"[^"]*"|[^,)])*"#;
    Regex::new(&format!(r"{address}|, ![\w.]+ [^,)]*")).expect("a valid pattern")
});

/// Leaves only the memory operands that must stay, and in those nothing that refers to the IR.
pub(super) fn strip(function: &mut Function, inst: Inst) {
    let memory = function[inst].annotations.memory.filter(|_| function[inst].is(NEEDS_MEMORY));
    let bare = memory.map(|text| REFERENCES.replace_all(&function[text], "").into_owned());
    let mut annotations = Annotations::default();
    annotations.memory = bare.map(|text| function.intern(&text));
    function.set_annotations(inst, annotations);
}
