//! What a proof asks for besides equal side effects.

use super::segments::End;
use super::{Prover, Unproved};
use crate::interp::annotations;
use crate::interp::graph::Node;
use crate::interp::program::{Role, indices};
use crate::unknown::shape;
use difftest_amdgpu::Opcode;
use rustc_hash::{FxHashMap, FxHashSet};

impl Prover<'_> {
    pub(super) fn remainder(&self) -> Option<Unproved> {
        let annotation = || annotations::doubt(self.functions, self.programs, &self.names);
        (self.unreached_change().or_else(|| self.changed_unused_result()))
            .or_else(|| self.new_mix_of_undefined())
            .or_else(|| self.hoisted_load())
            .or_else(|| annotation().map(Unproved::Doubt))
    }

    fn unreached_change(&self) -> Option<Unproved> {
        let [old, new] = [0, 1].map(|side| {
            let program = &self.programs[side];
            let mut is_reached = vec![false; program.steps.len()];
            for steps in self.segments.iter().flat_map(|it| &it.steps[side]) {
                is_reached[steps.clone()].fill(true);
            }
            let unreached = (0..indices(&program.setup).start).filter(|&it| !is_reached[it]);
            let shaped = unreached.filter_map(|it| {
                Some((shape(self.functions[side], program.steps[it].origin?.0), it))
            });
            shaped.collect::<Vec<_>>()
        });
        // Erasing what cannot be reached needs no evidence.
        let known: FxHashSet<&String> = old.iter().map(|it| &it.0).collect();
        new.iter().find(|it| !known.contains(&it.0)).map(|it| Unproved::Unreached(it.1))
    }

    /// LLVM's tests often leave a result unused, and a wrong one should not pass for that. It is
    /// taken to be wrong where the input has an unused value that is gone, and the output a new one.
    fn changed_unused_result(&self) -> Option<Unproved> {
        let [old, new] = [0, 1].map(|side| {
            let program = &self.programs[side];
            let is_unused = |&&(place, step, _): &&(u32, u32, Node)| {
                let (dest, step) = (&program.dests[place as usize], &program.steps[step as usize]);
                let is_carry =
                    place > step.dests.start && matches!(dest.role, Role::Flag | Role::LaneMask);
                let is_read =
                    |it: usize| self.is_read[side][it] && program.dests[it].operand == dest.operand;
                !indices(&step.dests).any(is_read)
                    && dest.operand.is_some()
                    && !is_carry
                    && !step.is_undefined()
                    && step.origin.is_some()
            };
            self.made[side]
                .iter()
                .filter(is_unused)
                .map(|it| (it.2, it.1 as usize))
                .collect::<Vec<_>>()
        });
        if old.is_empty() || new.is_empty() {
            return None;
        }
        // An instruction that is as it was has merely lost its users.
        let exact = |side: usize, (node, step): (Node, usize)| {
            (node, self.programs[side].steps[step].origin.map(|it| it.1))
        };
        let mut used: FxHashMap<_, i32> = FxHashMap::default();
        let made =
            |side: usize| self.made[side].iter().map(move |it| exact(side, (it.2, it.1 as usize)));
        for (list, sign) in
            [(made(0).collect::<Vec<_>>(), 1), (old.iter().map(|&it| exact(0, it)).collect(), -1)]
        {
            list.into_iter().for_each(|it| *used.entry(it).or_default() += sign);
        }
        let has_lost_users = |&it: &(Node, usize)| {
            used.get_mut(&exact(1, it))
                .is_some_and(|count| std::mem::replace(count, *count - 1) > 0)
        };
        let (_, new): (Vec<_>, Vec<_>) = new.into_iter().partition(has_lost_users);
        let mut balance: FxHashMap<Node, i32> = FxHashMap::default();
        for (list, sign) in [(&old, 1), (&new, -1)] {
            list.iter().for_each(|it| *balance.entry(it.0).or_default() += sign);
        }
        old.iter().find(|it| balance[&it.0] > 0 && !self.graph.facts(it.0).is_undefined)?;
        let maker = |side: usize, step: usize| {
            let step = &self.programs[side].steps[step];
            step.origin.map(|it| it.1).filter(|_| !step.action.is_move())
        };
        let mut surplus: FxHashMap<(Node, Option<Opcode>), i32> = FxHashMap::default();
        for (side, sign) in [(0, -1), (1, 1)] {
            for &(_, step, node) in &self.made[side] {
                *surplus.entry((node, maker(side, step as usize))).or_default() += sign;
            }
        }
        // So has one kind of move that became another.
        let is_new =
            |it: &&(Node, usize)| balance[&it.0] < 0 && surplus[&(it.0, maker(1, it.1))] > 0;
        new.iter().find(is_new).map(|it| Unproved::Unused(it.1))
    }

    /// One word stands for all undefined bits, and a new instruction must not rely on two agreeing.
    fn new_mix_of_undefined(&self) -> Option<Unproved> {
        let [old, new] = &self.mixers_of_undefined;
        let known: FxHashSet<u64> = old.iter().map(|it| it.0).collect();
        new.iter().find(|it| !known.contains(&it.0)).map(|it| Unproved::Undefined(it.1))
    }

    /// A load ahead of a branch that guarded it may fault.
    fn hoisted_load(&self) -> Option<Unproved> {
        let [old, new] = &self.loads;
        if self.segments.len() == 1
            || old.iter().map(|it| (it.0, it.1)).eq(new.iter().map(|it| (it.0, it.1)))
        {
            return None;
        }
        let firsts: FxHashMap<u64, u32> = old.iter().rev().map(|it| (it.0, it.1)).collect();
        let is_safe = |&&(name, segment, step): &&(u64, u32, usize)| {
            let next = |&it: &u32| match self.segments[it as usize].end {
                End::Jump(to) if to > it => Some(to),
                _ => None,
            };
            let function = self.functions[1];
            let text = self.programs[1].steps[step]
                .origin
                .and_then(|it| function[it.0].annotations.memory);
            text.is_some_and(|it| function[it].contains("dereferenceable"))
                || firsts.get(&name).is_none_or(|&first| {
                    first <= segment
                        || std::iter::successors(Some(segment), next).any(|it| it == first)
                })
        };
        new.iter().find(|it| !is_safe(it)).map(|it| Unproved::Hoisted(it.2))
    }
}
