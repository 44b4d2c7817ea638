//! Compares what instructions have besides their operands, which no trial can see.
//!
//! A promise, such as `nnan` or `invariant`, may be dropped but not added. A hint may change freely.
//! Everything else must stay as it was.

use super::digest::{Digest, fingerprint};
use super::liveness::live_steps;
use crate::doubt::Doubt;
use crate::interp::bits::{mix, mix_all, mix_text};
use crate::interp::counterexample::quote;
use crate::interp::program::{Program, slot};
use difftest_amdgpu::{OpcodeFlags, op};
use difftest_mir::{Function, Inst, InstFlags, Operand, Reg, RegFlags};
use rustc_hash::FxHashMap;

const HINTS: InstFlags = InstFlags::FRAME_SETUP
    .union(InstFlags::FRAME_DESTROY)
    .union(InstFlags::NOMERGE)
    .union(InstFlags::UNPREDICTABLE)
    .union(InstFlags::LR_SPLIT);
const MEMORY_PROMISES: [&str; 9] = [
    "dereferenceable",
    "invariant",
    "\"amdgpu-noclobber\"",
    "\"amdgpu-last-use\"",
    "\"amdgpu-thread-private\"",
    "!tbaa",
    "!alias.scope",
    "!noalias",
    "!range",
];

/// An instruction that has something to compare.
struct Annotated {
    step: usize,
    /// The same for its counterpart.
    name: u64,
    /// Of the value that it makes.
    value: u64,
    is_live: bool,
    /// Its flags, and above them a bit for each of [`MEMORY_PROMISES`].
    promises: u64,
    kept: Vec<Kept>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kept {
    what: &'static str,
    hash: u64,
    /// Whether it may go along with an instruction that is erased.
    can_be_erased: bool,
}

pub(super) fn doubt(
    functions: [&Function; 2],
    programs: &[Program; 2],
    digests: &[Digest; 2],
) -> Option<Doubt> {
    let [old, new] = [0, 1].map(|side| annotated(functions[side], &programs[side], &digests[side]));
    let quoted = |side: usize, step: usize| quote(functions, side, &programs[side].steps[step]);
    if let Some((side, step, what)) = unmatched([&old, &new]) {
        return Some(Doubt::Annotation(quoted(side, step), what));
    }
    let (step, bit) = unearned(&old, &new)?;
    let flag = InstFlags::from_bits_retain(1_u32.unbounded_shl(bit)).iter_names().next();
    let name =
        flag.map_or_else(|| MEMORY_PROMISES[bit as usize - 32].into(), |it| it.0.to_lowercase());
    Some(Doubt::Unearned(quoted(1, step), name))
}

fn annotated(function: &Function, program: &Program, digest: &Digest) -> Vec<Annotated> {
    let live = live_steps(program);
    let mut list: Vec<Annotated> = Vec::new();
    // Side effects and writes of the mode go by their order in the block.
    let mut ordinals = vec![0; program.blocks.len()];
    for (index, step) in program.steps.iter().enumerate() {
        let Some((inst, _)) = step.origin else { continue };
        let writes_mode = program.dests(step).iter().any(|it| it.field.slots[0] == slot::MODE);
        let value = mix_all(digest.results(step).iter().take(1).copied());
        let name = if step.action.is_observed() || writes_mode {
            ordinals[step.block as usize] += 1;
            mix_all([step.block.into(), ordinals[step.block as usize], step.action.identity()])
        } else if step.action.computes() {
            fingerprint(step, &digest.steps[index])
        } else {
            mix(step.block.into(), value)
        };
        let mut kept = kept(function, inst);
        kept.extend(writes_mode.then_some(Kept {
            what: "change of mode",
            hash: 0,
            can_be_erased: false,
        }));
        // No pass reads the flags of a copy.
        let promises = if step.action.is_move() { 0 } else { promises(function, inst) };
        if !kept.is_empty() || !step.action.is_move() {
            list.push(Annotated { step: index, name, value, is_live: live[index], promises, kept });
        }
    }
    list
}

fn promises(function: &Function, inst: Inst) -> u64 {
    let instruction = &function[inst];
    let mut flags = instruction.flags - HINTS - InstFlags::INSIDE_BUNDLE;
    if !instruction.is(OpcodeFlags::MAY_RAISE_FP_EXCEPTION) {
        flags -= InstFlags::NOFPEXCEPT;
    }
    let memory = instruction.annotations.memory.map_or("", |text| &function[text]);
    let listed =
        (32..).zip(MEMORY_PROMISES).filter(|(_, word)| !memory.is_empty() && memory.contains(word));
    listed.fold(flags.bits().into(), |all: u64, (bit, _)| all | 1 << bit)
}

fn kept(function: &Function, inst: Inst) -> Vec<Kept> {
    let instruction = &function[inst];
    let mut kept = Vec::new();
    let mut keep = |what, hash, can_be_erased| kept.push(Kept { what, hash, can_be_erased });
    let text = |text: Option<_>| text.map_or("", |it| &function[it]);
    if instruction.is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE) {
        keep("memory operand", memory_operands(text(instruction.annotations.memory)), true);
    }
    let markers = text(instruction.annotations.markers).split(", ");
    for marker in markers.filter(|it| it.contains("-instr-symbol") || it.contains("cfi-type")) {
        keep("symbol", mix_text(marker), false);
    }
    if instruction.opcode.is_inline_asm() {
        keep("constraints", mix_all(instruction.operands.iter().map(constraint)), false);
    }
    let bundled = |it: Inst| function[it].is_inside_bundle();
    if bundled(inst) || function.next_inst(inst).is_some_and(bundled) {
        let is_first = !bundled(inst)
            || function.previous_inst(inst).is_some_and(|it| function[it].opcode == op::BUNDLE);
        keep("place in a bundle", is_first.into(), false);
    }
    if instruction.may_raise_fp_exception() {
        keep("floating-point exceptions", 0, false);
    }
    if instruction
        .operands
        .first()
        .and_then(Operand::as_virtual)
        .is_some_and(|it| function[it].is_whole_wave)
    {
        keep("whole-wave register", 0, false);
    }
    kept
}

/// Leaves out promises, the hint `non-temporal`, and numbers that change with each printing.
fn memory_operands(text: &str) -> u64 {
    let words = text.split([' ', ',', '(', ')']).filter(|word| {
        let is_metadata = word.starts_with('!') || word.starts_with("<0x");
        !(word.is_empty()
            || is_metadata
            || *word == "non-temporal"
            || MEMORY_PROMISES.contains(word))
    });
    mix_all(words.map(|word| mix_text(if word.starts_with("%fixed-stack") { "" } else { word })))
}

/// What the register allocator is told by an operand of inline assembly.
fn constraint(operand: &Operand) -> u64 {
    match *operand {
        Operand::Imm(value) => value as u64,
        Operand::Reg(reg) => {
            let flags = reg.flags & (RegFlags::DEF | RegFlags::IMPLICIT | RegFlags::EARLY_CLOBBER);
            let halves = match reg.reg {
                Reg::Physical(reg) => reg.halves(),
                _ => 0..0,
            };
            let tie = reg.tied_to.map_or(0, |it| u64::from(it) + 1);
            mix_all([flags.bits().into(), halves.start.into(), halves.end.into(), tie])
        }
        _ => 0,
    }
}

/// The side and the step of an annotation that the other side lacks.
fn unmatched(sides: [&[Annotated]; 2]) -> Option<(usize, usize, &'static str)> {
    let mut counts: FxHashMap<(u64, Kept), [u32; 2]> = FxHashMap::default();
    for (side, list) in sides.into_iter().enumerate() {
        for (it, &kept) in list.iter().flat_map(|it| it.kept.iter().map(move |kept| (it, kept))) {
            counts.entry((it.name, kept)).or_default()[side] += 1;
        }
    }
    [1, 0].into_iter().find_map(|side| {
        sides[side].iter().find_map(|it| {
            let is_unmatched = |kept: &&Kept| {
                let count = counts[&(it.name, **kept)];
                count[side] > count[1 - side] && (side == 1 || !kept.can_be_erased)
            };
            Some((side, it.step, it.kept.iter().find(is_unmatched)?.what))
        })
    })
}

/// The step and the bit of a promise that the input does not make about the same operation.
fn unearned(old: &[Annotated], new: &[Annotated]) -> Option<(usize, u32)> {
    let mut by_name: FxHashMap<u64, [Vec<&Annotated>; 2]> = FxHashMap::default();
    for (side, list) in [old, new].into_iter().enumerate() {
        list.iter().for_each(|it| by_name.entry(it.name).or_default()[side].push(it));
    }
    // An instruction that takes over the result of an erased one may take its promises too.
    let mut inherited: FxHashMap<u64, u64> = FxHashMap::default();
    for it in old.iter().filter(|it| by_name[&it.name][1].is_empty()) {
        *inherited.entry(it.value).or_default() |= it.promises;
    }
    let unearned_in = |[old, new]: &[Vec<&Annotated>; 2]| {
        let any = new.iter().fold(0, |all, it| all | it.promises);
        (0..64).filter(|bit| any >> bit & 1 != 0).find_map(|bit: u32| {
            let has = |it: &&&Annotated| it.promises >> bit & 1 != 0;
            let is_added = new.iter().filter(has).count() > old.iter().filter(has).count();
            // Two that are merged keep only what both promise.
            let is_spread =
                old.iter().any(|it| it.is_live && !has(&it)) && new.iter().all(|it| has(&it));
            let is_own =
                |it: &&&Annotated| inherited.get(&it.value).is_none_or(|it| it >> bit & 1 == 0);
            let first = new.iter().filter(has).find(is_own).filter(|_| is_added || is_spread);
            first.map(|it| (it.step, bit))
        })
    };
    by_name.values().filter_map(unearned_in).min()
}
