//! Scalar loads that XNACK may replay.
//!
//! A load of several words that is not aligned to its size can fault half way, after it has
//! overwritten its own address. Its result must then be early-clobber.

use difftest_amdgpu::{Feature, OperandName};
use difftest_mir::{Function, Inst, RegFlags};

use super::{Fault, Rule};
use crate::interp::alignment;

const XNACK: Feature = Feature::named("xnack");

/// The offset, the size in bytes and the alignment.
fn scalar_load(function: &Function, inst: Inst) -> Option<(i64, u64, u64)> {
    let load = &function[inst];
    let result = load.result().filter(|_| load.opcode.name().starts_with("S_LOAD_DWORD"))?;
    let bytes = function.class_of(result.reg)?.bits() / 8;
    Some((
        load.field(OperandName::Offset),
        bytes.into(),
        alignment(&function[load.annotations.memory?])?,
    ))
}

/// Merged loads are held against the input, since their own memory operands may claim too much.
pub(super) fn merged_loads(input: &Function, output: &Function) -> Vec<Fault> {
    if !input.subtarget.has(XNACK) {
        return Vec::new();
    }
    let old: rustc_hash::FxHashSet<_> =
        input.all_insts().filter_map(|it| scalar_load(input, it)).collect();
    let is_unsafe = |&inst: &Inst| {
        scalar_load(output, inst).is_some_and(|own @ (offset, bytes, _)| {
            let mut firsts = old.iter().filter(|it| it.0 == offset).peekable();
            !old.contains(&own)
                && output[inst].result().is_some_and(|it| !it.is(RegFlags::EARLY_CLOBBER))
                && firsts.peek().is_some()
                && firsts.all(|it| it.1 < bytes && it.2 < bytes)
        })
    };
    let detail = "XNACK may replay this merged load, which is not aligned to its size";
    output
        .all_insts()
        .filter(is_unsafe)
        .map(|inst| Fault { inst, rule: Rule::EarlyClobber, detail: detail.into() })
        .collect()
}
