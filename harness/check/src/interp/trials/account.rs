//! Accounts for each step of the output by the digests. That no observed value differed is not
//! enough: a changed operand can hide behind a select, and an unused result is never observed.

use super::digest::{Digest, OpDigest, fingerprint, spellings};
use super::unused::unknown_values;
use super::wiring::rewired;
use crate::interp::bits::{mix, mix_all};
use crate::interp::liveness::live_steps;
use crate::interp::program::{Action, MicroOp, Program};
use crate::interp::semantics::Operation;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// It reads values that its counterpart does not.
    Operand,
    /// It makes a value that the input does not, and which is unused or meets others in a PHI.
    Value,
    /// It has no counterpart, and what it does is not known.
    Uninterpreted,
    /// It has no counterpart, and turns on a threshold.
    Threshold,
    /// Its counterpart reads another value, which was the same in every trial.
    Rewired,
    /// Its clamp or omod has no counterpart, and never acted.
    IdleModifier,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct DoubtedStep {
    pub kind: Kind,
    /// 0 for the input and 1 for the output.
    pub side: usize,
    pub step: usize,
}

#[derive(Default)]
pub(super) struct Account {
    /// Whether the two sides compute differently, beyond how values reach their uses.
    pub rewritten: bool,
    pub doubts: Vec<DoubtedStep>,
}

struct Side<'a> {
    program: &'a Program,
    digest: &'a Digest,
    /// Each step that computes: its number, its fingerprint, and that with its variant.
    computed: Vec<(usize, u64, u64)>,
}

impl<'a> Side<'a> {
    fn new(program: &'a Program, digest: &'a Digest) -> Self {
        let steps = program.steps.iter().zip(&digest.steps).enumerate();
        let computing = steps.filter(|(_, (step, digest))| step.action.computes() && digest.active);
        let keyed = |(index, (step, digest)): (usize, (&MicroOp, &OpDigest))| {
            let loose = fingerprint(step, digest);
            (index, loose, mix(loose, program.variant(step)))
        };
        Self { program, digest, computed: computing.map(keyed).collect() }
    }

    fn computes_as(&self, other: &Self) -> bool {
        self.computed.iter().map(|it| it.2).eq(other.computed.iter().map(|it| it.2))
    }

    /// The steps with no exact counterpart, and whether each has one but for its variant.
    fn unpaired(&self, other: &Self) -> Vec<(usize, bool)> {
        if self.computes_as(other) {
            return Vec::new();
        }
        let known: FxHashSet<u64> = other.computed.iter().flat_map(|it| [it.1, it.2]).collect();
        let new = self.computed.iter().filter(|(_, _, exact)| !known.contains(exact));
        new.map(|(index, loose, _)| (*index, known.contains(loose))).collect()
    }

    /// The steps of which this side has more than the other, variants aside.
    fn surplus(&self, other: &Self) -> impl Iterator<Item = usize> {
        let mut balance: FxHashMap<u64, i32> = FxHashMap::default();
        for (side, sign) in [(self, 1), (other, -1)] {
            side.computed.iter().for_each(|it| *balance.entry(it.1).or_default() += sign);
        }
        self.computed.iter().filter(move |it| balance[&it.1] > 0).map(|it| it.0)
    }

    /// Keys that two steps share if they differ in no more than one operand.
    fn near_keys(&self, index: usize) -> impl Iterator<Item = u64> {
        let spellings = spellings(&self.program.steps[index], self.digest.steps[index].operands);
        let count = self.program.steps[index].sources.len().min(3);
        spellings.flat_map(move |(identity, operands)| {
            (0..count).map(move |left_out| {
                let mut operands = operands;
                operands[left_out] = 0;
                mix(identity, mix_all(operands))
            })
        })
    }

    /// What is doubtful in a step that the other side lacks, whatever values it gave.
    fn doubt_in(&self, index: usize) -> Option<Kind> {
        let [a, b, _] = self.digest.steps[index].operands;
        let step = &self.program.steps[index];
        // `max x, x` makes a signalling NaN quiet, and the trials have only one NaN.
        let canonicalizes =
            |operation: Operation| operation.depends_on_mode() && !step.finish.clamp;
        match step.action {
            action if action.is_inexact() => Some(Kind::Uninterpreted),
            Action::Compute(it) if it.op.decides() && (a != b || canonicalizes(it)) => {
                Some(Kind::Threshold)
            }
            _ => None,
        }
    }

    fn has_idle_modifier(&self, index: usize) -> bool {
        let step = &self.program.steps[index];
        let saturates = matches!(step.action, Action::Compute(operation) if operation.saturates);
        (saturates || step.finish.clamp || step.finish.omod != 0)
            && !self.digest.steps[index].modified
    }
}

pub(super) fn account(programs: &[Program; 2], digests: &[Digest; 2]) -> Account {
    let sides = [0, 1].map(|side| Side::new(&programs[side], &digests[side]));
    let unpaired = [0, 1].map(|side| sides[side].unpaired(&sides[1 - side]));
    let rewritten = !sides[0].computes_as(&sides[1]);
    let mut doubts = if rewritten { doubtful_steps(&sides, &unpaired) } else { Vec::new() };
    let is_unpaired = |step: usize| unpaired[1].binary_search_by_key(&step, |it| it.0).is_ok();
    let unknown = unknown_values(programs, digests, is_unpaired).into_iter();
    doubts.extend(unknown.map(|step| DoubtedStep { kind: Kind::Value, side: 1, step }));
    let rewired = rewired(programs, digests);
    doubts.extend(rewired.iter().flatten().map(|&step| DoubtedStep {
        kind: Kind::Rewired,
        side: 0,
        step,
    }));
    doubts.sort_by_key(|doubt| (doubt.kind, doubt.step));
    Account { rewritten: rewritten || rewired.is_some(), doubts }
}

fn doubtful_steps(sides: &[Side; 2], unpaired: &[Vec<(usize, bool)>; 2]) -> Vec<DoubtedStep> {
    let [old, new] = sides;
    let alone =
        |side: usize| unpaired[side].iter().filter(|(_, has_like)| !has_like).map(|it| it.0);
    let near: FxHashSet<u64> = old.surplus(new).flat_map(|step| old.near_keys(step)).collect();
    let mut doubts = Vec::new();
    // By count, since a changed step may happen to equal another that both sides have.
    for step in new.surplus(old) {
        let has_near = new.near_keys(step).any(|key| near.contains(&key));
        let is_alone = unpaired[1].binary_search(&(step, false)).is_ok();
        let kind =
            if has_near { Some(Kind::Operand) } else { new.doubt_in(step).filter(|_| is_alone) };
        doubts.extend(kind.map(|kind| DoubtedStep { kind, side: 1, step }));
    }
    // Erasing what leads nowhere needs no evidence.
    let live = live_steps(old.program);
    for step in alone(0).filter(|&step| live[step]) {
        doubts.extend(old.doubt_in(step).map(|kind| DoubtedStep { kind, side: 0, step }));
    }
    // An idle modifier on both sides is one that moved. On one side only, it was lost or added.
    let idle = [0, 1].map(|side| {
        unpaired[side].iter().map(|it| it.0).find(|&it| sides[side].has_idle_modifier(it))
    });
    match idle {
        [Some(step), None] => doubts.push(DoubtedStep { kind: Kind::IdleModifier, side: 0, step }),
        [None, Some(step)] => doubts.push(DoubtedStep { kind: Kind::IdleModifier, side: 1, step }),
        _ => {}
    }
    doubts
}
