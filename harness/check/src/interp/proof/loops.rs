//! Loops, by induction. At a header, each slot that the loop writes is given a guess: that it has
//! not changed, or that it equals certain others. A guess that does not hold again at the end of a
//! round is weakened, and the proof starts over, until all hold.

use super::cells::{Cell, Content, Storage};
use super::memory::Version;
use super::segments::Segment;
use super::{Path, Prover, Unproved};
use crate::interp::bits::{mix, mix_all};
use crate::interp::graph::{Facts, Graph, Kind, Node, Operands};
use crate::interp::program::{Action, Program, Slot, When, slot, space};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// How often the value of the lanes that have left is guessed to be one from before the loop.
const MOST_FIXED_GUESSES: u8 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exec {
    Unchanged,
    /// Lanes only leave.
    Shrinks,
    Any,
}

/// A VGPR is guessed at apart for each kind of lane.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Lanes {
    All,
    Active,
    /// Those that entered the loop and are no longer active.
    Left,
    Outside,
}

type Part = (u8, Slot, Lanes);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    Unchanged,
    /// With how many guesses of this kind came before.
    Fixed(Node, u8),
    /// One half of the mask of the lanes that have left.
    LeftLanes(bool),
    /// It equals the other parts whose first member is this.
    Member {
        first: Part,
        varies: bool,
    },
}

pub(super) struct Loop {
    /// The lasting slots that it writes, on each side, and the spaces of memory.
    written: [Vec<Slot>; 2],
    spaces: u8,
    exec: Exec,
    guesses: FxHashMap<Part, Guess>,
    /// The rest is of the current attempt. These are exec before the loop and at its header.
    entered: Node,
    active: Node,
    /// The parts that were read, what each had before the loop, and what it is taken to be.
    parts: BTreeMap<Part, (Cell, Node)>,
    pub latches: Vec<Path>,
}

/// By header. `None` if a loop has two entries, or they nest too deeply.
pub(super) fn find(
    segments: &[Segment],
    programs: &[Program; 2],
    graph: &mut Graph,
) -> Option<BTreeMap<u32, Loop>> {
    let mut predecessors = vec![Vec::new(); segments.len()];
    for (from, segment) in (0..).zip(segments) {
        segment.end.targets().iter().for_each(|&to| predecessors[to as usize].push(from));
    }
    let mut loops = BTreeMap::new();
    for (header, sources) in (0_u32..).zip(&predecessors) {
        let latches: Vec<u32> = sources.iter().copied().filter(|&it| it >= header).collect();
        if latches.is_empty() {
            continue;
        }
        let (mut pending, mut body) = (latches, FxHashSet::from_iter([header]));
        while let Some(segment) = pending.pop() {
            if segment < header || !graph.spend(1) {
                return None;
            }
            if body.insert(segment) {
                pending.extend(&predecessors[segment as usize]);
            }
        }
        let (mut written, mut spaces, mut exec) = ([Vec::new(), Vec::new()], 0, Exec::Unchanged);
        for (side, program) in programs.iter().enumerate() {
            for steps in body.iter().flat_map(|&it| &segments[it as usize].steps[side]) {
                graph.spend(steps.len()).then_some(())?;
                for step in &program.steps[steps.clone()] {
                    written[side]
                        .extend(program.dests(step).iter().flat_map(|it| it.field.used_slots()));
                    match step.action {
                        Action::Opaque(it) => spaces |= it.memory.writes,
                        Action::Branch(When::SomeLanes, _) if body.len() < 4 => {
                            exec = Exec::Shrinks
                        }
                        _ => {}
                    }
                }
            }
            written[side].sort_unstable();
            written[side].dedup();
        }
        let (guesses, parts, latches) = Default::default();
        loops.insert(
            header,
            Loop {
                written,
                spaces,
                exec,
                guesses,
                entered: Node::ONE,
                active: Node::ONE,
                parts,
                latches,
            },
        );
    }
    Some(loops)
}

impl Prover<'_> {
    fn the_loop(&mut self, header: u32) -> &mut Loop {
        self.loops.get_mut(&header).expect("it is a header")
    }

    fn is_exec(&self, slot: Slot) -> bool {
        slot == slot::EXEC_LO || slot == slot::EXEC_HI && self.programs[0].wave_size == 64
    }

    /// Makes the path that enters a loop into that of any of its rounds.
    pub(super) fn enter(&mut self, header: u32, path: &mut Path) {
        let [entered, other] = [0, 1].map(|side| self.exec(side, &path.cells[side]));
        if entered != other {
            self.fail(Unproved::Loop(header).into());
        }
        let stays = self.graph.unknown(
            7,
            &[],
            Facts { varies: true, segment: header, ..Facts::unsigned(1) },
        );
        self.in_one_lane.insert(stays, Node::ONE);
        let active = match self.the_loop(header).exec {
            Exec::Unchanged => entered,
            Exec::Shrinks => self.graph.both(entered, stays),
            Exec::Any => stays,
        };
        let own = self.the_loop(header);
        (own.entered, own.active) = (entered, active);
        own.parts.clear();
        own.latches.clear();
        for space in space::each(own.spaces) {
            path.memory[space] =
                Version { name: mix_all([1, header.into(), space as u64]), segment: header };
        }
        for (side, written) in own.written.clone().into_iter().enumerate() {
            for slot in written {
                let Storage::Lasting(place) = self.slots[side].storage[slot as usize] else {
                    continue;
                };
                let entry = path.cells[side].get(place);
                let cell = self.cell(Content::Carried { header, side: side as u8, slot, entry });
                path.cells[side].set(place, if self.is_exec(slot) { entry } else { cell });
            }
            self.set_exec(side, &mut path.cells[side], active);
        }
    }

    pub(super) fn carried(
        &mut self,
        header: u32,
        side: usize,
        slot: Slot,
        entry: Cell,
        lanes: Node,
    ) -> Node {
        let Loop { entered, active, .. } = *self.the_loop(header);
        let part = |prover: &mut Self, lanes: Lanes| {
            prover.guessed(header, (side as u8, slot, lanes), entry)
        };
        if !self.slots[side].is_vector[slot as usize] {
            return part(self, Lanes::All);
        }
        self.choose(active, lanes, |prover, is_active, lanes| match is_active {
            true => part(prover, Lanes::Active),
            false => prover.choose(entered, lanes, |prover, has_left, lanes| match has_left {
                true => part(prover, Lanes::Left),
                // Only the lanes that ask are read, since an outer loop has guesses of its own.
                false
                    if !prover.the_loop(header).guesses.contains_key(&(
                        side as u8,
                        slot,
                        Lanes::Outside,
                    )) =>
                {
                    prover
                        .the_loop(header)
                        .parts
                        .entry((side as u8, slot, Lanes::Outside))
                        .or_insert((entry, Node::ZERO));
                    prover.resolve(entry, lanes)
                }
                false => part(prover, Lanes::Outside),
            }),
        })
    }

    /// The lanes of a part, where exec is `active`.
    fn region(&mut self, header: u32, lanes: Lanes, active: Node) -> Node {
        let entered = self.the_loop(header).entered;
        match lanes {
            Lanes::All => Node::ONE,
            Lanes::Active => active,
            Lanes::Left => self.graph.without(entered, active),
            Lanes::Outside => {
                let inside = self.graph.either(entered, active);
                self.graph.not(inside)
            }
        }
    }

    /// What a part has before the loop, unless it has no lanes then.
    fn at_entry(&mut self, header: u32, part: Part, entry: Cell) -> Option<Node> {
        let entered = self.the_loop(header).entered;
        let lanes = self.region(header, part.2, entered);
        let value = (lanes != Node::ZERO).then(|| self.resolve(entry, lanes))?;
        Some(self.settle(part.0.into(), value))
    }

    fn guess(&mut self, header: u32, part: Part) -> Guess {
        let first =
            if part.2 == Lanes::Left { Guess::Fixed(Node::UNDEFINED, 0) } else { Guess::Unchanged };
        self.the_loop(header).guesses.get(&part).copied().unwrap_or(first)
    }

    fn guessed(&mut self, header: u32, part: Part, entry: Cell) -> Node {
        let Loop { active, .. } = *self.the_loop(header);
        let first = self.at_entry(header, part, entry);
        let node = match self.guess(header, part) {
            Guess::Unchanged => first.unwrap_or(Node::UNDEFINED),
            Guess::Fixed(node, _) => node,
            Guess::LeftLanes(is_upper) => {
                let left = self.region(header, Lanes::Left, active);
                self.graph.ballot(left, is_upper)
            }
            Guess::Member { first: (side, slot, lanes), varies } => {
                let key = mix(8, mix_all([side.into(), slot.into(), lanes as u64]));
                let node = self.graph.unknown(
                    key,
                    &[],
                    Facts { varies, segment: header, ..Facts::unsigned(32) },
                );
                self.in_one_lane.insert(node, first.unwrap_or(Node::ZERO));
                node
            }
        };
        self.the_loop(header).parts.insert(part, (entry, node));
        node
    }

    /// Returns whether every guess held.
    pub(super) fn close_loops(&mut self) -> bool {
        let headers: Vec<u32> = self.loops.keys().copied().collect();
        let mut exec_holds = true;
        for &header in &headers {
            exec_holds &= self.close_exec(header);
        }
        if !exec_holds {
            return false;
        }
        // Reading one part at the end of a round can bring in others.
        let mut ends: BTreeMap<(u32, Part), Operands> = BTreeMap::new();
        loop {
            let parts = self
                .loops
                .iter()
                .flat_map(|(&header, it)| it.parts.keys().map(move |&part| (header, part)));
            let unread: Vec<(u32, Part)> = parts.filter(|it| !ends.contains_key(it)).collect();
            if unread.is_empty() || !self.graph.spend(ends.len()) {
                break;
            }
            for (header, part) in unread {
                let values = self.at_latches(header, part);
                ends.insert((header, part), values);
            }
        }
        let mut classes: FxHashMap<(u32, Option<Node>, Operands), Part> = FxHashMap::default();
        let mut weakened = Vec::new();
        for ((header, part), values) in ends {
            let (entry, assumed) = self.the_loop(header).parts[&part];
            let (guess, first) = (self.guess(header, part), self.at_entry(header, part, entry));
            let next = self
                .weakened(header, part, guess, (assumed, first, &values))
                .unwrap_or_else(|| {
                    let varies = values.iter().chain(&first).any(|&it| self.graph.facts(it).varies);
                    Guess::Member {
                        first: *classes.entry((header, first, values)).or_insert(part),
                        varies,
                    }
                });
            weakened.extend((next != guess).then_some((header, part, next)));
        }
        for &(header, part, guess) in &weakened {
            self.the_loop(header).guesses.insert(part, guess);
        }
        weakened.is_empty()
    }

    fn latch_execs(&mut self, header: u32, side: usize) -> Operands {
        let latches = self.the_loop(header).latches.clone();
        latches.iter().map(|it| self.exec(side, &it.cells[side])).collect()
    }

    fn close_exec(&mut self, header: u32) -> bool {
        let [old, new] = [0, 1].map(|side| self.latch_execs(header, side));
        if old != new {
            self.fail(Unproved::Loop(header).into());
        }
        let Loop { entered, exec, .. } = *self.the_loop(header);
        let next = match exec {
            Exec::Unchanged if old.iter().any(|&it| it != entered) => Exec::Shrinks,
            Exec::Shrinks
                if old.iter().any(|&it| self.graph.without(it, entered) != Node::ZERO) =>
            {
                Exec::Any
            }
            same => same,
        };
        self.the_loop(header).exec = next;
        next == exec
    }

    fn at_latches(&mut self, header: u32, part @ (side, slot, lanes): Part) -> Operands {
        let (side, latches) = (usize::from(side), self.the_loop(header).latches.clone());
        let value = |(latch, exec): (&Path, Node)| {
            let (lanes, cell) =
                (self.region(header, lanes, exec), self.cell_of(side, &latch.cells[side], slot));
            let value = self.resolve(cell, lanes);
            self.settle(part.0.into(), value)
        };
        let execs = latches.iter().map(|it| it.exec).collect::<Operands>();
        latches.iter().zip(execs).map(value).collect()
    }

    /// The same guess if it held, or else the next. `None` stands for a member of some class.
    fn weakened(
        &mut self,
        header: u32,
        part: Part,
        guess: Guess,
        (assumed, first, values): (Node, Option<Node>, &[Node]),
    ) -> Option<Guess> {
        let execs: Operands = self.the_loop(header).latches.iter().map(|it| it.exec).collect();
        match guess {
            Guess::Member { .. } => None,
            Guess::Unchanged => {
                let assumed =
                    if part.2 == Lanes::Outside { first.unwrap_or(assumed) } else { assumed };
                if values.iter().all(|&it| self.are_equal(it, assumed)) {
                    return Some(guess);
                }
                let Kind::Ballot(_, is_upper) = self.graph.kind(values[0]) else { return None };
                (first == Some(Node::ZERO) && part.2 == Lanes::All)
                    .then_some(Guess::LeftLanes(is_upper))
            }
            Guess::LeftLanes(is_upper) => {
                let holds = values.iter().zip(execs).all(|(&value, exec)| {
                    let left = self.region(header, Lanes::Left, exec);
                    value == self.graph.ballot(left, is_upper)
                });
                (holds && first == Some(Node::ZERO)).then_some(guess)
            }
            Guess::Fixed(..) if values.iter().all(|&it| it == assumed) => Some(guess),
            Guess::Fixed(_, count) => {
                let leaving = match self.graph.kind(values[0]) {
                    Kind::Select(_, a, b) if a == assumed => b,
                    Kind::Select(_, a, b) if b == assumed => a,
                    _ => values[0],
                };
                let is_from_before = self.graph.facts(leaving).segment < header;
                (is_from_before && count < MOST_FIXED_GUESSES)
                    .then_some(Guess::Fixed(leaving, count + 1))
            }
        }
    }
}
