//! The steps that remove lines of the document.

use std::collections::BTreeSet;
use std::ops::Range;

use difftest_amdgpu::{PhysReg, op};
use difftest_mir::Function;

use super::Reduction;
use crate::Candidate;
use crate::candidate::instruction_lines;

/// Removes the YAML fields around the body, each with all that is indented under it.
pub(super) const FIELDS: Reduction = Reduction {
    count: |candidate| fields(candidate).len(),
    apply: |candidate, run| without(candidate, &fields(candidate)[run]),
};

/// Removes instructions from a function that we cannot read. Only llc can tell whether that is valid.
pub(super) const LINES: Reduction = Reduction {
    count: |candidate| match candidate.function {
        Some(_) => 0,
        None => instruction_lines(&candidate.document).len(),
    },
    apply: |candidate, run| without(candidate, &instruction_lines(&candidate.document)[run]),
};

/// Without these, the function would be another one or be checked less.
const KEPT_KEYS: [&str; 5] = ["---", "...", "name:", "tracksRegLiveness:", "body:"];

fn without(candidate: &Candidate, spans: &[Range<usize>]) -> Option<Candidate> {
    let mut lines: Vec<&str> = candidate.document.split_inclusive('\n').collect();
    spans.iter().for_each(|span| lines[span.clone()].fill(""));
    candidate.with_document(lines.concat())
}

fn fields(candidate: &Candidate) -> Vec<Range<usize>> {
    let needs = candidate.function.as_ref().map(needs_of).unwrap_or_default();
    let is_needed = |line: &&str| needs.iter().any(|need| line.contains(need));
    let lines: Vec<&str> =
        candidate.document.lines().take_while(|line| !line.starts_with("body:")).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut fields = Vec::new();
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        let inner = lines[at + 1..].iter().take_while(|next| indent(next) > indent(line)).count();
        if !KEPT_KEYS.iter().any(|key| line.starts_with(key))
            && !lines[at..=at + inner].iter().any(is_needed)
        {
            fields.push(at..at + 1 + inner);
        }
        // The lines under a dash are one item, which is no list of fields.
        at += if line.trim_start().starts_with("- ") { 1 + inner } else { 1 };
    }
    fields
}

/// What the fields have to mention for llc's verifier to accept the body: that it has call frames,
/// and the registers that it uses without defining them, which they reserve.
fn needs_of(function: &Function) -> BTreeSet<String> {
    let instructions = || function.all_insts().map(|inst| &function[inst]);
    let entry = function.blocks().take(1).flat_map(|entry| &function[entry].live_ins);
    let physical = instructions().flat_map(|it| it.regs()).filter_map(|it| it.reg.as_physical());
    let mut reserved: BTreeSet<PhysReg> = physical.collect();
    entry.for_each(|live_in| _ = reserved.remove(&live_in.reg));
    let has_frames = instructions().any(|it| it.opcode == op::ADJCALLSTACKUP);
    let registers = reserved.iter().map(|reg| format!("${reg}"));
    registers.chain(has_frames.then(|| "adjustsStack".to_owned())).collect()
}
