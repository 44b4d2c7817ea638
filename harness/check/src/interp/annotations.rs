//! Compares what instructions have besides their operands, which no trial can see.
//!
//! A promise, such as `nnan` or `invariant`, may be dropped but not added. A hint may change freely.
//! Everything else must stay as it was.

use super::bits::{mix_all, mix_text};
use super::counterexample::quote;
use super::liveness::live_steps;
use super::memory_operand::{MEMORY_PROMISES, MemoryOperand};
use super::program::{Action, MicroOp, Program};
use super::semantics::Op;
use crate::doubt::Doubt;
use difftest_amdgpu::{OpcodeFlags, OperandName, SourceModifiers, op};
use difftest_mir::{Function, Inst, InstFlags, Instruction, Operand, Reg, RegFlags};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::LazyCell;

const HINTS: InstFlags = InstFlags::FRAME_SETUP
    .union(InstFlags::FRAME_DESTROY)
    .union(InstFlags::NOMERGE)
    .union(InstFlags::UNPREDICTABLE)
    .union(InstFlags::LR_SPLIT);
const EXCEPTIONS: &str = "floating-point exceptions";
/// These make an integer undefined, by a rule that depends on the operation.
const WRAPS: InstFlags =
    InstFlags::NUW.union(InstFlags::NSW).union(InstFlags::EXACT).union(InstFlags::DISJOINT);

/// A step, as the trials or a proof know it.
#[derive(Clone, Copy)]
pub(crate) struct Named {
    pub step: usize,
    /// The same for its counterpart.
    pub name: u64,
    /// Of the value that it makes.
    pub value: u64,
}

/// A step that has something to compare.
struct Annotated<'a> {
    step: usize,
    name: u64,
    value: u64,
    identity: u64,
    memory: Option<MemoryOperand<'a>>,
    is_live: bool,
    has_nofpexcept: bool,
    is_dpp: bool,
    /// Its flags, and above them a bit for each of [`MEMORY_PROMISES`].
    promises: u64,
    kept: Vec<Kept>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kept {
    what: &'static str,
    hash: u64,
}

pub(crate) fn doubt(
    functions: [&Function; 2],
    programs: &[Program; 2],
    names: &[Vec<Named>; 2],
) -> Option<Doubt> {
    let [old, mut new] =
        [0, 1].map(|side| annotated(functions[side], &programs[side], &names[side]));
    new.iter_mut().for_each(|it| it.promises &= !idle_promises(&programs[1].steps[it.step]));
    let quoted = |side: usize, step: usize| quote(functions, side, &programs[side].steps[step]);
    if let Some((side, step, what)) = unmatched([&old, &new]) {
        return Some(Doubt::Annotation(quoted(side, step), what));
    }
    if let Some(step) = new_stray_bits(functions, &programs[1]) {
        return Some(Doubt::Annotation(quoted(1, step), "out-of-range modifier"));
    }
    if let Some(step) = unfounded_access(&old, &new).filter(|_| !programs[0].has_merged_objects) {
        return Some(Doubt::Annotation(quoted(1, step), "memory operand"));
    }
    let (step, bit) = unearned(&old, &new)?;
    let flag = InstFlags::from_bits_retain(1_u32.unbounded_shl(bit)).iter_names().next();
    let name =
        flag.map_or_else(|| MEMORY_PROMISES[bit as usize - 32].into(), |it| it.0.to_lowercase());
    Some(Doubt::Unearned(quoted(1, step), name))
}

fn annotated<'a>(function: &'a Function, program: &Program, names: &[Named]) -> Vec<Annotated<'a>> {
    let live = live_steps(program);
    let annotated = |&Named { step: index, name, value }: &Named| {
        let step = &program.steps[index];
        let inst = step.origin?.0;
        let is_access = function[inst].is(OpcodeFlags::MAY_LOAD | OpcodeFlags::MAY_STORE);
        // The rest of an access is its address, and no pass reads the flags of a copy.
        let is_main = if is_access {
            matches!(step.action, Action::Opaque(_))
        } else {
            !step.action.is_move()
        };
        let makes_promises = is_main && !routes_lanes(step);
        let mut kept = if is_main || !is_access { kept(function, inst) } else { Vec::new() };
        kept.extend(program.writes_mode(step).then_some(Kept { what: "change of mode", hash: 0 }));
        (is_main || !kept.is_empty()).then(|| Annotated {
            step: index,
            name,
            value,
            identity: step.action.identity(),
            memory: is_access.then(|| MemoryOperand::of(function, inst, word_of(program, index))),
            is_live: live[index],
            is_dpp: function[inst].is(OpcodeFlags::DPP),
            has_nofpexcept: function[inst].flags.contains(InstFlags::NOFPEXCEPT),
            promises: if makes_promises { promises(function, inst) } else { 0 },
            kept,
        })
    };
    names.iter().filter_map(annotated).collect()
}

/// The flags of a DPP form are about its operation, and not these steps around it.
fn routes_lanes(step: &MicroOp) -> bool {
    match step.action {
        Action::Compute(operation) => operation.op == Op::Blend,
        action => matches!(action, Action::Shuffle(_)),
    }
}

/// The step of a modifier whose value does not fit its field, and that the input does not have.
/// llc's printer and its encoder read such a value differently.
fn new_stray_bits([before, after]: [&Function; 2], output: &Program) -> Option<usize> {
    let known: LazyCell<Vec<_>, _> =
        LazyCell::new(|| before.all_insts().flat_map(|it| stray_bits(&before[it])).collect());
    let has_new = |inst: Inst| stray_bits(&after[inst]).any(|it| !known.contains(&it));
    output.steps.iter().position(|step| step.origin.is_some_and(|it| has_new(it.0)))
}

fn stray_bits(inst: &Instruction) -> impl Iterator<Item = (OperandName, i64)> {
    use OperandName::*;
    inst.desc().operands().iter().zip(&inst.operands).filter_map(|(info, operand)| {
        let (name, value) = (info.name?, operand.as_imm()?);
        let fits = match name {
            // An intrinsic's `i1 true` is selected as -1.
            Clamp => (-1..=1).contains(&value),
            Omod => (0..=3).contains(&value),
            DstUnused => (0..=2).contains(&value),
            Src0Modifiers | Src1Modifiers | Src2Modifiers => {
                SourceModifiers::from_bits(value).is_some()
            }
            _ => true,
        };
        (!fits).then_some((name, value))
    })
}

/// How many words of the same access come before this step's, and how many it has.
fn word_of(program: &Program, index: usize) -> [usize; 2] {
    let is_part = |it: &&MicroOp| {
        it.origin == program.steps[index].origin && matches!(it.action, Action::Opaque(_))
    };
    let earlier = program.steps[..index].iter().rev().take_while(is_part).count();
    [earlier, earlier + program.steps[index..].iter().take_while(is_part).count()]
}

/// The step of an access in the output whose memory operands no counterpart bears out.
fn unfounded_access(old: &[Annotated], new: &[Annotated]) -> Option<usize> {
    let mut by_name: FxHashMap<u64, SmallVec<[MemoryOperand; 1]>> = FxHashMap::default();
    for (name, memory) in old.iter().filter_map(|it| Some((it.name, it.memory?))) {
        let known = by_name.entry(name).or_default();
        if !known.contains(&memory) {
            known.push(memory);
        }
    }
    let is_founded = |it: &&Annotated| {
        let mut counterparts = by_name.get(&it.name).into_iter().flatten();
        it.memory.is_none_or(|own| counterparts.any(|it| own.follows_from(it)))
    };
    new.iter().find(|it| !is_founded(it)).map(|it| it.step)
}

fn promises(function: &Function, inst: Inst) -> u64 {
    let instruction = &function[inst];
    // An instruction without `nofpexcept` has to keep a counterpart without it.
    let flags = instruction.flags - HINTS - InstFlags::INSIDE_BUNDLE - InstFlags::NOFPEXCEPT;
    let memory = instruction.annotations.memory.map_or("", |text| &function[text]);
    let listed =
        (32..).zip(MEMORY_PROMISES).filter(|(_, word)| !memory.is_empty() && memory.contains(word));
    listed.fold(flags.bits().into(), |all: u64, (bit, _)| all | 1 << bit)
}

/// A clamp makes every zero positive.
fn idle_promises(step: &MicroOp) -> u64 {
    if step.finish.clamp && step.action.computes() { InstFlags::NSZ.bits().into() } else { 0 }
}

fn kept(function: &Function, inst: Inst) -> Vec<Kept> {
    let instruction = &function[inst];
    let mut kept = Vec::new();
    let mut keep = |what, hash| kept.push(Kept { what, hash });
    let text = |text: Option<_>| text.map_or("", |it| &function[it]);
    let markers = text(instruction.annotations.markers).split(", ");
    for marker in markers.filter(|it| it.contains("-instr-symbol") || it.contains("cfi-type")) {
        keep("symbol", mix_text(marker));
    }
    if instruction.opcode.is_inline_asm() {
        keep("constraints", mix_all(instruction.operands.iter().map(constraint)));
    }
    let bundled = |it: Inst| function[it].is_inside_bundle();
    if bundled(inst) || function.next_inst(inst).is_some_and(bundled) {
        let is_first = !bundled(inst)
            || function.previous_inst(inst).is_some_and(|it| function[it].opcode == op::BUNDLE);
        keep("place in a bundle", is_first.into());
    }
    if instruction.may_raise_fp_exception() {
        keep(EXCEPTIONS, 0);
    }
    if instruction
        .operands
        .first()
        .and_then(Operand::as_virtual)
        .is_some_and(|it| function[it].is_whole_wave)
    {
        keep("whole-wave register", 0);
    }
    kept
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
    let known: LazyCell<FxHashSet<u64>, _> =
        LazyCell::new(|| sides[0].iter().map(|it| it.name).collect());
    // The tables say of some opcodes that they raise none, though their other forms do.
    let unflagged: LazyCell<FxHashSet<u64>, _> = LazyCell::new(|| {
        let lacks_only_opcode = |it: &&Annotated| !it.has_nofpexcept && it.kept.is_empty();
        sides[1].iter().filter(lacks_only_opcode).map(|it| it.name).collect()
    });
    [1, 0].into_iter().find_map(|side| {
        sides[side].iter().find_map(|it| {
            let is_unmatched = |kept: &&Kept| {
                let count = counts[&(it.name, **kept)];
                // Saying that one of the input's operations may raise them only makes later passes careful.
                let others = || if side == 1 { &*known } else { &*unflagged };
                let is_harmless = || kept.what == EXCEPTIONS && others().contains(&it.name);
                count[side] > count[1 - side] && !is_harmless()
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
    // So may a DPP form, which computes other values only in the lanes that it does not write.
    let mut inherited: FxHashMap<(Option<u64>, Option<u64>), u64> = FxHashMap::default();
    for it in old.iter().filter(|it| by_name[&it.name][1].is_empty()) {
        *inherited.entry((Some(it.value), None)).or_default() |=
            it.promises & !u64::from(WRAPS.bits());
        for value in [Some(it.value), None] {
            *inherited.entry((value, Some(it.identity))).or_default() |= it.promises;
        }
    }
    let unearned_in = |[old, new]: &[Vec<&Annotated>; 2]| {
        let any = new.iter().fold(0, |all, it| all | it.promises);
        (0..64).filter(|bit| any >> bit & 1 != 0).find_map(|bit: u32| {
            let has = |it: &&&Annotated| it.promises >> bit & 1 != 0;
            let is_added = new.iter().filter(has).count() > old.iter().filter(has).count();
            // Two that are merged keep only what both promise.
            let is_spread =
                old.iter().any(|it| it.is_live && !has(&it)) && new.iter().all(|it| has(&it));
            let is_own = |it: &&&Annotated| {
                let value = Some(it.value).filter(|_| !it.is_dpp);
                let donors = [(Some(it.value), None), (value, Some(it.identity))]
                    .map(|key| inherited.get(&key));
                donors.into_iter().flatten().all(|it| it >> bit & 1 == 0)
            };
            let first = new.iter().filter(has).find(is_own).filter(|_| is_added || is_spread);
            first.map(|it| (it.step, bit))
        })
    };
    by_name.values().filter_map(unearned_in).min()
}
