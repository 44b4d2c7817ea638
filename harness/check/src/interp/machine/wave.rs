//! The registers of `N` lanes, and the walk through a program's blocks.

use super::behaviour::{Behaviour, Executed, Observer};
use super::execute::Execution;
use super::path::Path;
use super::registers::Registers;
use super::state::State;
use crate::interp::lanes::{LaneSet, Rows, SAMPLED_LANES};
use crate::interp::program::{Action, Program, Reach, SideEffects, When, indices, space};
use std::ops::{ControlFlow, Range};

pub(super) struct Wave<'a, const N: usize> {
    program: &'a Program,
    registers: Registers<N>,
    operands: Vec<[u64; N]>,
    results: Vec<[u64; N]>,
    time: u32,
    /// Plain stores aside, which may change places.
    effects_so_far: u64,
    /// How many side effects may have changed each space.
    memory_versions: [u64; space::COUNT],
    /// The time and the step of the latest conditional branch, or of the block's start.
    decider: (u32, u32),
    /// The latest exec that had a lane in it.
    last_exec: LaneSet,
}

struct Run<'r, O: ?Sized> {
    state: &'r State<'r>,
    observer: &'r mut O,
    behaviour: &'r mut Behaviour,
}

impl<'a, const N: usize> Wave<'a, N> {
    pub(super) fn new(program: &'a Program) -> Self {
        Self {
            program,
            registers: Registers::new(program.wave_size),
            operands: Vec::new(),
            results: Vec::new(),
            time: 0,
            effects_so_far: 0,
            memory_versions: [0; _],
            decider: (0, 0),
            last_exec: LaneSet(0),
        }
    }

    /// Returns the work that it took.
    pub(super) fn run<O: Observer + ?Sized>(
        &mut self,
        state: &State,
        path: &mut dyn Path,
        observer: &mut O,
        behaviour: &mut Behaviour,
    ) -> u64 {
        self.registers.reset(self.program, state);
        behaviour.reset(N);
        (self.time, self.effects_so_far, self.memory_versions) = (0, 0, [0; _]);
        self.last_exec = state.exec;

        let run = &mut Run { state, observer, behaviour };
        let _ = self.run_steps(&self.program.setup, run);
        let mut current = (!self.program.blocks.is_empty()).then_some(0);
        while let Some(block) = current {
            let natural = self.run_block(block, run);
            let turn = natural.and_then(|natural| path.turn(block, natural));
            run.behaviour.is_cut_short = natural.is_some() && turn.is_none();
            if turn.is_some_and(|turn| turn.steered) {
                run.behaviour.unsteered.get_or_insert(run.behaviour.events.len());
            }
            current = turn.map(|turn| turn.to);
        }
        (u64::from(self.time) + self.program.homes.len() as u64 / 16) * (N / SAMPLED_LANES) as u64
    }

    /// Returns the block that the conditions lead to.
    fn run_block<O: Observer + ?Sized>(&mut self, number: u32, run: &mut Run<O>) -> Option<u32> {
        let block = &self.program.blocks[number as usize];
        self.decider = (u32::MAX, u32::MAX);
        let _ = self.run_steps(&block.prologue, run);
        // A block that was steered into with no lane active would exercise nothing.
        if run.behaviour.unsteered.is_some() && self.registers.exec().is_empty() {
            self.registers.set_exec(self.last_exec);
        }
        let natural = match self.run_steps(&block.body, run) {
            ControlFlow::Break(target) => target,
            ControlFlow::Continue(()) => block.next,
        };
        if let (Some(natural), [_, _, ..]) = (natural, block.successors.as_slice())
            && !self.program.is_reshaped
        {
            run.behaviour.push(None, self.decider, [natural.into(); N]);
        }
        natural
    }

    fn run_steps<O: Observer + ?Sized>(
        &mut self,
        steps: &Range<u32>,
        run: &mut Run<O>,
    ) -> ControlFlow<Option<u32>> {
        indices(steps).try_for_each(|index| self.run_step(index, run))
    }

    fn run_step<O: Observer + ?Sized>(
        &mut self,
        index: usize,
        run: &mut Run<O>,
    ) -> ControlFlow<Option<u32>> {
        let (program, state) = (self.program, run.state);
        let step = &program.steps[index];
        let exec = self.registers.exec();
        let lanes = if step.reach == Reach::Active { exec } else { state.mapping.all() };
        if !exec.is_empty() {
            self.last_exec = exec;
        }

        // Every source is read before any destination is written, since they may overlap.
        self.operands.clear();
        self.operands.extend(program.sources(step).iter().map(|it| self.registers.read(it, lanes)));
        let execution = Execution {
            program,
            step,
            state,
            lanes,
            exec,
            operands: &self.operands,
            mode: self.registers.mode(),
            time: self.time,
            effects_so_far: self.effects_so_far,
            memory_versions: self.memory_versions,
        };
        let (seeds, modified) = execution.run(&mut self.results);
        let is_copied = step.action.is_move() && !matches!(step.action, Action::Uniform);
        let results = if is_copied { &self.operands } else { &self.results };
        for (dest, values) in program.dests(step).iter().zip(results) {
            self.registers.write(dest, values, lanes);
        }
        let (operands, results, seeds) = (Rows::of(&self.operands), Rows::of(results), &seeds);
        let executed = Executed { step: index, lanes, exec, operands, results, seeds, modified };
        run.observer.executed(program, &executed);

        let moment = (self.time, index as u32);
        self.time += 1;
        match step.action {
            Action::Opaque(opaque) if opaque.side_effects.is_observed() => {
                let kept = |(at, &value)| if lanes.contains(at % N) { value } else { 0 };
                run.behaviour.push(
                    Some(opaque.key),
                    moment,
                    operands.values.iter().enumerate().map(kept),
                );
                self.effects_so_far += u64::from(!opaque.is_plain_store());
                space::each(opaque.memory.writes).for_each(|it| self.memory_versions[it] += 1);
                if opaque.side_effects == SideEffects::Returns {
                    return ControlFlow::Break(None);
                }
            }
            Action::Uniform => {
                let varies = |row: &[u64]| exec.iter().any(|it| row[it] != row[exec.first()]);
                run.behaviour.has_divergent_copy |= operands.iter().any(varies);
            }
            Action::Branch(When::Always, target) => return ControlFlow::Break(Some(target)),
            Action::Branch(when, target) => {
                self.decider = moment;
                let value = self.operands[0][exec.first()];
                let any = match when {
                    When::NoLanes | When::SomeLanes => !state.mapping.lanes_in(value).is_empty(),
                    _ => value != 0,
                };
                if any == matches!(when, When::NonZero | When::SomeLanes) {
                    return ControlFlow::Break(Some(target));
                }
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
