//! Runs one program on one state, along a path that someone else chooses.

mod execute;
mod path;
mod registers;
mod state;

pub(crate) use execute::draw_key;
pub(crate) use path::{EdgeCoverage, Path, PathChooser, SamePath, Turn};
pub(crate) use state::{Reroll, SWEEP_LENGTH, State, Style, Undefined};

use super::lanes::{LANES, LaneSet, Lanes};
use super::program::{Action, Program, Reach, SideEffects, When, indices};
use registers::Registers;
use std::ops::{ControlFlow, Range};

/// One execution of one step.
pub(crate) struct Executed<'a> {
    pub step: usize,
    /// The lanes that it worked on.
    pub lanes: LaneSet,
    pub exec: LaneSet,
    pub operands: &'a [Lanes],
    pub results: &'a [Lanes],
    /// What its results were drawn from, if they were; see [`draw_key`].
    pub seeds: Lanes,
    /// Whether clamp or omod changed a result.
    pub modified: bool,
}

pub(crate) trait Observer {
    fn executed(&mut self, program: &Program, executed: &Executed);
}

impl Observer for () {
    fn executed(&mut self, _: &Program, _: &Executed) {}
}

/// A side effect, or the choice among a block's successors.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    /// The canonical form of the side effect. A choice has none.
    pub key: Option<u64>,
    /// How many steps ran before the one that caused it.
    pub time: u32,
    pub step: u32,
    pub values: Range<u32>,
}

/// All that can be seen of a run from outside.
#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    pub events: Vec<Event>,
    /// The operands of the events, with zero in inactive lanes.
    pub values: Vec<Lanes>,
    /// How many events came before the path first left the way that the conditions point.
    pub unsteered: Option<usize>,
}

impl Behaviour {
    pub(crate) fn values(&self, event: &Event) -> &[Lanes] {
        &self.values[indices(&event.values)]
    }

    fn push(
        &mut self,
        key: Option<u64>,
        (time, step): (u32, u32),
        values: impl Iterator<Item = Lanes>,
    ) {
        let start = self.values.len() as u32;
        self.values.extend(values);
        self.events.push(Event { key, time, step, values: start..self.values.len() as u32 });
    }
}

pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub behaviour: Behaviour,
    /// Steps executed in all runs so far, which is what budgets count.
    pub work: u64,
    registers: Registers,
    operands: Vec<Lanes>,
    results: Vec<Lanes>,
    time: u32,
    effects_so_far: u64,
    /// The time and the step of the latest conditional branch, or of the block's start.
    decider: (u32, u32),
    /// The latest exec that had a lane in it.
    last_exec: LaneSet,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        Self {
            program,
            behaviour: Behaviour::default(),
            work: 0,
            registers: Registers::new(program.wave_size),
            operands: Vec::new(),
            results: Vec::new(),
            time: 0,
            effects_so_far: 0,
            decider: (0, 0),
            last_exec: LaneSet::ALL,
        }
    }

    pub(crate) fn run(
        &mut self,
        state: &State,
        route: &mut impl Path,
        observer: &mut impl Observer,
    ) {
        self.registers.reset(&self.program.homes, state);
        self.behaviour.events.clear();
        self.behaviour.values.clear();
        self.behaviour.unsteered = None;
        (self.time, self.effects_so_far, self.last_exec) = (0, 0, state.exec);

        let _ = self.run_steps(&self.program.setup, state, observer);
        let mut current = (!self.program.blocks.is_empty()).then_some(0);
        while let Some(block) = current {
            let natural = self.run_block(block, state, observer);
            let turn = natural.and_then(|natural| route.turn(block, natural));
            if turn.is_some_and(|turn| turn.steered) {
                self.behaviour.unsteered.get_or_insert(self.behaviour.events.len());
            }
            current = turn.map(|turn| turn.to);
        }
        self.work += u64::from(self.time) + self.program.homes.len() as u64 / 16;
    }

    /// Returns the block that the conditions lead to.
    fn run_block(
        &mut self,
        number: u32,
        state: &State,
        observer: &mut impl Observer,
    ) -> Option<u32> {
        let block = &self.program.blocks[number as usize];
        self.decider = (u32::MAX, u32::MAX);
        let _ = self.run_steps(&block.prologue, state, observer);
        // A block that was steered into with no lane active would exercise nothing.
        if self.behaviour.unsteered.is_some() && self.registers.exec().is_empty() {
            self.registers.set_exec(self.last_exec);
        }
        let natural = match self.run_steps(&block.body, state, observer) {
            ControlFlow::Break(target) => target,
            ControlFlow::Continue(()) => block.next,
        };
        if let (Some(natural), [_, _, ..]) = (natural, block.successors.as_slice()) {
            self.behaviour.push(None, self.decider, [[natural.into(); LANES]].into_iter());
        }
        natural
    }

    fn run_steps(
        &mut self,
        steps: &Range<u32>,
        state: &State,
        observer: &mut impl Observer,
    ) -> ControlFlow<Option<u32>> {
        indices(steps).try_for_each(|index| self.run_step(index, state, observer))
    }

    fn run_step(
        &mut self,
        index: usize,
        state: &State,
        observer: &mut impl Observer,
    ) -> ControlFlow<Option<u32>> {
        let program = self.program;
        let step = &program.steps[index];
        let exec = self.registers.exec();
        let lanes = if step.reach == Reach::Active { exec } else { LaneSet::ALL };
        if !exec.is_empty() {
            self.last_exec = exec;
        }

        // Every source is read before any destination is written, since they may overlap.
        self.operands.clear();
        self.operands
            .extend(program.sources(step).iter().map(|source| self.registers.read(source)));
        let (seeds, modified) = self.execute(step, lanes, state);
        let results = if step.action.is_move() { &self.operands } else { &self.results };
        for (dest, values) in program.dests(step).iter().zip(results) {
            self.registers.write(dest, values, lanes);
        }
        let operands = &self.operands;
        let executed = Executed { step: index, lanes, exec, operands, results, seeds, modified };
        observer.executed(program, &executed);

        let moment = (self.time, index as u32);
        self.time += 1;
        match step.action {
            Action::Opaque(opaque) if opaque.side_effects.is_observed() => {
                let values = operands.iter().map(|values| lanes.keep(values));
                self.behaviour.push(Some(opaque.key), moment, values);
                self.effects_so_far += 1;
                if opaque.side_effects == SideEffects::Returns {
                    return ControlFlow::Break(None);
                }
            }
            Action::Branch(When::Always, target) => return ControlFlow::Break(Some(target)),
            Action::Branch(when, target) => {
                self.decider = moment;
                let value = operands[0][exec.first()];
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
