//! Telling the faults that a pass made from those that it inherited.
//!
//! Registers are renumbered and instructions rewritten, so faults are paired by likeness, the most
//! alike first. Each fault of the input excuses at most one of the output, but for the
//! copies: a pass that rebuilds a malformed copy in pieces cannot help making several.

use difftest_amdgpu::{Opcode, op};
use difftest_mir::{Block, Function, Inst};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sets::Sets;
use super::{Fault, Rule};

#[derive(Clone, Copy)]
enum Likeness {
    Detail,
    Opcode,
    Block,
    Function,
}

#[derive(PartialEq, Eq, Hash)]
struct Key(Rule, Option<Block>, Option<Opcode>, Option<String>);

pub(super) fn without_inherited(
    (input, mut old): (&Function, Vec<Fault>),
    (output, mut new): (&Function, Vec<Fault>),
) -> Vec<Fault> {
    let mut inherited = Vec::new();
    for likeness in [Likeness::Detail, Likeness::Opcode, Likeness::Block, Likeness::Function] {
        let mut unpaired: FxHashMap<Key, Vec<Fault>> = FxHashMap::default();
        for fault in old {
            unpaired.entry(key(input, &fault, likeness)).or_default().push(fault);
        }
        inherited.extend(new.extract_if(.., |fault| {
            unpaired.get_mut(&key(output, fault, likeness)).and_then(Vec::pop).is_some()
        }));
        old = unpaired.into_values().flatten().collect();
        old.sort_by_key(|fault| fault.inst);
    }
    excuse_spread(output, &inherited, &mut new);
    new
}

/// Drops the malformed copies that other copies connect to an inherited one.
fn excuse_spread(function: &Function, inherited: &[Fault], new: &mut Vec<Fault>) {
    let is_malformed = |fault: &Fault| {
        matches!(fault.rule, Rule::CopySize | Rule::CopyToScalar | Rule::SubregisterIndex)
    };
    let registers = |inst: Inst| {
        function[inst].regs().filter_map(|operand| Some(operand.reg.as_virtual()?.index()))
    };
    let is_copy = |&inst: &Inst| {
        matches!(function[inst].opcode, op::COPY | op::PHI | op::REG_SEQUENCE | op::INSERT_SUBREG)
    };
    let mut webs = Sets::new(function.vregs().len());
    for inst in function.all_insts().filter(is_copy) {
        registers(inst).zip(registers(inst).skip(1)).for_each(|(one, next)| webs.merge(next, one));
    }
    let mut web_of = |fault: &Fault| {
        registers(fault.inst).next().filter(|_| is_malformed(fault)).map(|reg| webs.find(reg))
    };
    let spoiled: FxHashSet<usize> = inherited.iter().filter_map(&mut web_of).collect();
    new.retain(|fault| !web_of(fault).is_some_and(|web| spoiled.contains(&web)));
}

fn key(function: &Function, fault: &Fault, likeness: Likeness) -> Key {
    let (block, opcode) = (Some(function.block_of(fault.inst)), Some(function[fault.inst].opcode));
    match likeness {
        Likeness::Detail => Key(fault.rule, block, opcode, Some(fault.detail.clone())),
        Likeness::Opcode => Key(fault.rule, block, opcode, None),
        Likeness::Function if follows_a_value(fault.rule) => Key(fault.rule, None, None, None),
        Likeness::Block | Likeness::Function => Key(fault.rule, block, None, None),
    }
}

/// Forwarding a register takes such a fault to wherever the register is then read.
fn follows_a_value(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        Undefined
            | Dominance
            | KillFlag
            | DeadFlag
            | UndefinedPhysical
            | NoAgprs
            | CopySize
            | CopyToScalar
            | SubregisterIndex
    )
}
