//! Proves that the output does what the input does, in every state.
//!
//! Both run on nodes in place of numbers, one segment after another. Each side effect and each branch
//! must then read the same nodes. Where that is not so at once, a second attempt has `sweep` ask a
//! solver about the few nodes that differ.

mod cells;
mod effects;
mod execute;
mod loops;
mod memory;
mod registers;
mod remainder;
mod segments;
mod sweep;
mod unproved;
mod waterfall;
mod witness;

pub(crate) use witness::Witness;

use super::annotations::Named;
use super::bits::mix_all;
use super::graph::{Facts, Graph, Kind, Node};
use super::liveness::read_dests;
use super::program::{Program, indices, slot};
use super::semantics::{Binary, Operation};
use cells::{Cell, Cells, Content, Slots};
use difftest_mir::Function;
use effects::Effect;
use execute::Walk;
use loops::Loop;
use memory::{Memory, Version, Versions};
use rustc_hash::{FxHashMap, FxHashSet};
use segments::{Branches, End, Segment, Waterfalls};
use std::collections::BTreeMap;
use std::panic::RefUnwindSafe;
use sweep::Sweep;
use unproved::Unproved;

/// The steps that a proof may take: so many, and so many more for each of the two programs' steps.
const BUDGET: (u64, u64) = (1_000_000, 150);
/// How many times the guesses about loops may be weakened.
const MOST_ATTEMPTS: u32 = 16;
/// How many questions one function may put to the solver: so many, and one more for each so many steps.
const QUERIES: (usize, usize) = (48, 64);

/// An SMT solver.
pub trait Solver: std::fmt::Debug + Send + Sync + RefUnwindSafe {
    /// What the solver prints for an SMT-LIB script on bit vectors and floats. It must give up after
    /// a count of steps and not a time, so that a verdict repeats. `None` if it cannot be had.
    fn solve(&self, script: &str) -> Option<String>;
}

/// The result of a step that an unknown stands for.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub side: usize,
    pub step: usize,
    pub result: usize,
}

/// The state of both functions on the way into a segment.
#[derive(Clone)]
struct Path {
    cells: [Cells; 2],
    memory: Versions,
    /// The input's.
    exec: Node,
    /// What holds in every lane, from the branches on exec so far. Only a sweep works it out.
    possible: Node,
    /// When a wave of one lane goes this way. Only a witness reads it.
    reach: Node,
}

struct Failure {
    reason: Unproved,
    /// The two values, the lanes in which they count, and the path's `reach`.
    goal: Option<[Node; 4]>,
}

impl From<Unproved> for Failure {
    fn from(reason: Unproved) -> Self {
        Self { reason, goal: None }
    }
}

pub(crate) struct Prover<'a> {
    functions: [&'a Function; 2],
    programs: &'a [Program; 2],
    segments: Vec<Segment>,
    waterfalls: [Waterfalls; 2],
    loops: BTreeMap<u32, Loop>,
    slots: [Slots; 2],
    /// For each destination.
    is_read: [Vec<bool>; 2],
    graph: Graph,
    computed: FxHashMap<(Operation, [Node; 5]), [Node; 2]>,
    implicit_defs: FxHashSet<Node>,
    /// What some unknowns are in a wave of one lane, in the first round of each loop.
    in_one_lane: FxHashMap<Node, Node>,
    /// Each exec and lane with which the input reads a lane, which must then be active.
    read_lanes: FxHashSet<(Node, Node)>,
    sweep: Option<Sweep<'a>>,

    // The rest is of the current attempt.
    contents: Vec<Content>,
    locals: [Vec<Cell>; 2],
    resolved: FxHashMap<(Cell, Node), Node>,
    effects: [Vec<Effect>; 2],
    names: [Vec<Named>; 2],
    /// Each destination that was written, its step and its value.
    made: [Vec<(u32, u32, Node)>; 2],
    /// The name, the segment and the step of each.
    loads: [Vec<(u64, u32, usize)>; 2],
    /// The name and the step of each that computes with several undefined operands.
    mixers_of_undefined: [Vec<(u64, usize)>; 2],
    origins: Vec<(Node, Origin)>,
    failure: Option<Failure>,
}

impl<'a> Prover<'a> {
    /// Makes the first attempt, which has only the graph's own rules.
    pub(crate) fn run(functions: [&'a Function; 2], programs: &'a [Program; 2]) -> Self {
        let size = programs[0].steps.len() + programs[1].steps.len();
        let graph = Graph::new(
            programs[0].mode,
            programs[0].wave_size,
            size * 2,
            BUDGET.0 + BUDGET.1 * size as u64,
        );
        let waterfalls = programs.each_ref().map(segments::waterfalls);
        let mut prover = Self {
            functions,
            programs,
            segments: segments::segments(programs, &waterfalls).unwrap_or_default(),
            waterfalls,
            loops: BTreeMap::new(),
            slots: programs.each_ref().map(Slots::of),
            is_read: programs.each_ref().map(read_dests),
            graph,
            computed: FxHashMap::default(),
            implicit_defs: FxHashSet::default(),
            in_one_lane: FxHashMap::default(),
            read_lanes: FxHashSet::default(),
            sweep: None,
            contents: Vec::with_capacity(size * 3),
            locals: Default::default(),
            resolved: FxHashMap::default(),
            effects: Default::default(),
            names: Default::default(),
            made: Default::default(),
            loads: Default::default(),
            mixers_of_undefined: Default::default(),
            origins: Vec::new(),
            failure: None,
        };
        prover.prove();
        prover
    }

    pub(crate) fn may_yield_to_solver(&self) -> bool {
        self.failure.as_ref().is_some_and(|it| it.reason.may_yield_to_solver())
    }

    pub(crate) fn try_with_sweep(&mut self, solver: Option<&'a dyn Solver>) {
        let hints = self.programs.iter().flat_map(Program::constants).collect();
        let most_queries = QUERIES.0 + self.programs[0].steps.len() / QUERIES.1;
        self.sweep = Some(Sweep::new(solver, hints, most_queries));
        self.prove();
    }

    /// Why it is not proved, if it is not.
    pub(crate) fn reason(&self) -> Option<String> {
        let reason = &self.failure.as_ref()?.reason;
        let stopped = self
            .sweep
            .as_ref()
            .filter(|it| it.unanswered.is_some() && reason.may_yield_to_solver());
        let cause = stopped.map_or("", |it| {
            if it.has_solver {
                "the solver reached its limit, and "
            } else {
                "there is no solver, and "
            }
        });
        Some(cause.to_owned() + &reason.describe(self))
    }

    /// Those that a proof rests on, or the one that stopped it.
    pub(crate) fn queries(self) -> Vec<String> {
        match self.sweep {
            Some(sweep) if self.failure.is_none() => sweep.lemmas,
            sweep => sweep.and_then(|it| it.unanswered).into_iter().collect(),
        }
    }

    fn prove(&mut self) {
        let reason = match loops::find(&self.segments, self.programs, &mut self.graph) {
            _ if self.segments.is_empty() => Some(Unproved::ControlFlow),
            None => Some(Unproved::Irreducible),
            Some(loops) => {
                self.loops = loops;
                let is_stable =
                    (0..MOST_ATTEMPTS).any(|_| self.attempt() || self.graph.is_exhausted());
                match self.loops.keys().next() {
                    Some(&header) if !is_stable => Some(Unproved::Loop(header)),
                    _ if self.failure.is_some() => None,
                    _ => self.remainder(),
                }
            }
        };
        if let Some(reason) = self.graph.is_exhausted().then_some(Unproved::Budget).or(reason) {
            self.failure = Some(reason.into());
        }
    }

    fn fail(&mut self, failure: Failure) {
        self.failure.get_or_insert(failure);
    }

    fn settle(&mut self, side: usize, node: Node) -> Node {
        self.sweep.as_mut().map_or(node, |it| it.settle(&mut self.graph, side, node))
    }

    fn are_equal(&mut self, a: Node, b: Node) -> bool {
        a == b || self.sweep.as_mut().is_some_and(|it| it.are_equal(&mut self.graph, a, b))
    }

    /// Returns whether the guesses about loops held.
    fn attempt(&mut self) -> bool {
        self.contents.clear();
        self.contents.push(Content::Value(Node::UNDEFINED));
        self.locals = self.programs.each_ref().map(|it| vec![Cell::UNWRITTEN; it.homes.len()]);
        self.resolved.clear();
        self.origins.clear();
        self.failure = None;
        for side in 0..2 {
            self.names[side].clear();
            self.made[side].clear();
            self.loads[side].clear();
            self.mixers_of_undefined[side].clear();
        }
        let mut waiting: Vec<Vec<Path>> = vec![Vec::new(); self.segments.len()];
        waiting[0].push(self.entry());
        for number in 0..self.segments.len() as u32 {
            if self.graph.is_exhausted() || self.failure.is_some() && self.loops.is_empty() {
                return true;
            }
            let mut path = self.merge(number, std::mem::take(&mut waiting[number as usize]));
            if self.loops.contains_key(&number) {
                self.enter(number, &mut path);
            }
            let (conditions, idle) = self.walk(number, &mut path);
            for (&to, condition) in
                self.segments[number as usize].end.targets().iter().zip(conditions)
            {
                let reach = self.graph.make(Kind::Binary(Binary::And, path.reach, condition));
                let possible = if Some(condition) == idle {
                    self.graph.both(path.possible, condition)
                } else {
                    path.possible
                };
                let onward = Path { reach, possible, ..path.clone() };
                match self.loops.get_mut(&to).filter(|_| to <= number) {
                    Some(own) => own.latches.push(onward),
                    None => waiting[to as usize].push(onward),
                }
            }
        }
        self.close_loops()
    }

    fn entry(&mut self) -> Path {
        let varying = |width: u8| Facts { varies: true, ..Facts::unsigned(width) };
        let exec = self.graph.unknown(1, &[], varying(1));
        let lane = self.graph.unknown(2, &[], varying(self.programs[0].wave_size.ilog2() as u8));
        self.in_one_lane.extend([
            (exec, Node::ONE),
            (lane, Node::ZERO),
            (Node::UPPER_HALF, Node::ZERO),
        ]);
        let mode = self.graph.constant(self.programs[0].mode.at_entry.into());
        let cells = [0, 1].map(|side| {
            let mut cells = Cells::new(self.slots[side].lasting);
            for (slot, value) in
                [(slot::MODE, mode), (slot::LANE_ID, lane), (slot::EXEC_HI, Node::ZERO)]
            {
                self.set_word(side, &mut cells, slot, value);
            }
            self.set_exec(side, &mut cells, exec);
            let memory = Memory::new(Versions::default(), 0);
            let walk = &mut Walk {
                side,
                segment: 0,
                cells: &mut cells,
                memory,
                exec,
                possible: Node::ONE,
                ordinal: 0,
            };
            indices(&self.programs[side].setup).for_each(|step| self.execute(walk, step));
            cells
        });
        Path { cells, memory: Versions::default(), exec, possible: Node::ONE, reach: Node::ONE }
    }

    /// Which of the paths was taken is an unknown, the same for both functions.
    fn merge(&mut self, number: u32, paths: Vec<Path>) -> Path {
        let mut paths = (0..).zip(paths);
        let mut merged = paths.next().expect("a segment has a way in").1;
        for (nth, path) in paths {
            let is_taken =
                self.graph.unknown(9 + nth, &[], Facts { segment: number, ..Facts::unsigned(1) });
            self.in_one_lane.insert(is_taken, path.reach);
            merged.possible = self.graph.decide(is_taken, path.possible, merged.possible);
            merged.reach = self.graph.make(Kind::Binary(Binary::Or, merged.reach, path.reach));
            for (own, other) in merged.cells.iter_mut().zip(&path.cells) {
                self.graph.spend(own.chunks());
                for place in own.differences(other) {
                    own.set(
                        place,
                        self.cell(Content::Choice(is_taken, other.get(place), own.get(place))),
                    );
                }
            }
            for (space, (own, other)) in (0..).zip(merged.memory.iter_mut().zip(path.memory)) {
                if *own != other {
                    *own = Version { name: mix_all([2, number.into(), space]), segment: number };
                }
            }
        }
        merged
    }

    /// Runs one segment. Returns the condition of each way out in a wave of one lane, and the one
    /// that then holds in every lane of any wave.
    fn walk(&mut self, number: u32, path: &mut Path) -> ([Node; 2], Option<Node>) {
        let branches = match self.segments[number as usize].end {
            End::Fork(branches, _) => branches,
            _ => None,
        };
        let (mut conditions, at_start) = ([(false, Node::ONE); 2], path.memory);
        for (side, cells) in path.cells.iter_mut().enumerate() {
            let (memory, exec) = (Memory::new(at_start, number), self.exec(side, cells));
            let walk = &mut Walk {
                side,
                segment: number,
                cells,
                memory,
                exec,
                possible: path.possible,
                ordinal: 0,
            };
            let mut stretches = self.segments[number as usize].steps[side].clone().into_iter();
            while let Some(stretch) = stretches.next() {
                match self.waterfalls[side]
                    .get(&stretch.start)
                    .copied()
                    .filter(|_| !stretch.is_empty())
                {
                    Some(last) => {
                        let mut round: Vec<usize> = stretch.collect();
                        while !round.contains(&last)
                            && let Some(stretch) = stretches.next()
                        {
                            round.extend(stretch);
                        }
                        self.waterfall(walk, &round, last);
                    }
                    None => stretch.for_each(|step| self.execute(walk, step)),
                }
            }
            if let Some(Branches { steps, .. }) = branches {
                conditions[side] = self.condition(walk, steps[side]);
            }
            if side == 0 {
                (path.memory, path.exec) = (walk.memory.at_end(), walk.exec);
            }
        }
        self.compare_effects(path);
        let Some(Branches { steps, is_inverted }) = branches else { return ([Node::ONE; 2], None) };
        let [(old_is_mask, old), (new_is_mask, new)] = conditions;
        let [old, new] = [(old, old_is_mask), (new, new_is_mask)].map(|(it, is_mask)| {
            if is_mask && (is_inverted || old_is_mask != new_is_mask) {
                self.graph.any(it)
            } else {
                it
            }
        });
        let new = if is_inverted { self.graph.not(new) } else { new };
        self.require([old, new], Node::ONE, path, steps[1]);
        let is_idle = self.graph.not(old);
        let is_on_exec = old_is_mask && new_is_mask && !is_inverted;
        ([old, is_idle], (is_on_exec && self.sweep.is_some()).then_some(is_idle))
    }
}
