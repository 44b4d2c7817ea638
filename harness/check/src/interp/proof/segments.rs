//! Walks the two functions side by side, from branch to branch. A segment is what each runs between
//! two points at which they are in step, so split edges and duplicated tails need no rule.

use crate::interp::program::{Action, Program, SideEffects, When, indices};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// How far a way is followed through them, since they may form a loop.
const MOST_EMPTY_BLOCKS: usize = 8;

/// Steps of one block with no branch among them.
struct Stretch {
    steps: Range<usize>,
    end: End<Option<usize>>,
}

#[derive(Clone, Copy)]
pub(super) enum End<Test> {
    Exit,
    Jump(u32),
    /// Where it leads if the condition is nonzero, and if it is zero.
    Fork(Test, [u32; 2]),
}

impl<Test> End<Test> {
    pub(super) fn targets(&self) -> &[u32] {
        match self {
            Self::Exit => &[],
            Self::Jump(to) => std::slice::from_ref(to),
            Self::Fork(_, targets) => targets,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Branches {
    pub steps: [usize; 2],
    /// Whether the output goes the input's way on the opposite condition.
    pub is_inverted: bool,
}

pub(super) struct Segment {
    pub steps: [SmallVec<[Range<usize>; 2]>; 2],
    /// A fork with no branches is a successor that both list and neither explains.
    pub end: End<Option<Branches>>,
}

struct Side {
    /// A block's first has the block's number.
    stretches: Vec<Stretch>,
    is_join: Vec<bool>,
    /// How many joins there are from each up to the next fork, its own included.
    joins_ahead: Vec<u32>,
}

/// From the first step of each to its branch.
pub(super) type Waterfalls = FxHashMap<usize, usize>;

/// The waterfall loops that are taken for straight-line code. Where the blocks are as they were,
/// they are loops like any other, unless a register follows exec, which no invariant can say.
pub(super) fn waterfalls(program: &Program) -> Waterfalls {
    let latches = program
        .blocks
        .iter()
        .filter(|it| it.is_waterfall && (program.is_reshaped || it.counts_remaining_lanes));
    let branch = |index: usize| match program.steps[index].action {
        Action::Branch(When::SomeLanes, to) => {
            Some((program.blocks[to as usize].prologue.start as usize, index))
        }
        _ => None,
    };
    latches.filter_map(|block| indices(&block.body).find_map(branch)).collect()
}

fn stretches(program: &Program, waterfalls: &Waterfalls) -> Vec<Stretch> {
    let unset = || Stretch { steps: 0..0, end: End::Exit };
    let mut stretches: Vec<Stretch> = program.blocks.iter().map(|_| unset()).collect();
    for (number, block) in program.blocks.iter().enumerate() {
        let steps = indices(&(block.prologue.start..block.body.end));
        let (mut current, mut start) = (number, steps.start);
        let mut fork =
            |start: &mut usize, end: usize, test: Option<usize>, to: u32, if_set: bool| {
                let rest = stretches.len() as u32;
                stretches.push(unset());
                let targets = if if_set { [to, rest] } else { [rest, to] };
                stretches[current] = Stretch { steps: *start..end, end: End::Fork(test, targets) };
                (current, *start) = (rest as usize, end);
            };
        let mut unexplained: SmallVec<[u32; 2]> = block.successors.as_slice().into();
        let (mut end, mut next) = (steps.end, block.next);
        for index in steps {
            match program.steps[index].action {
                Action::Branch(When::Always, to) => (end, next) = (index + 1, Some(to)),
                Action::Branch(_, to)
                    if waterfalls.get(&(program.blocks[to as usize].prologue.start as usize))
                        == Some(&index) =>
                {
                    unexplained.retain(|it| *it != to);
                    continue;
                }
                Action::Branch(when, to) => {
                    let if_set = matches!(when, When::NonZero | When::SomeLanes);
                    fork(&mut start, index + 1, Some(index), to, if_set);
                    unexplained.retain(|it| *it != to);
                    continue;
                }
                Action::Opaque(it) if it.side_effects == SideEffects::Returns => {
                    (end, next) = (index + 1, None);
                    unexplained.clear();
                }
                _ => continue,
            }
            break;
        }
        for to in unexplained.into_iter().filter(|&it| Some(it) != next) {
            fork(&mut start, end, None, to, true);
        }
        stretches[current] = Stretch { steps: start..end, end: next.map_or(End::Exit, End::Jump) };
    }
    if program.is_reshaped {
        drop_idle_forks(program, &mut stretches);
    }
    stretches
}

/// Tail duplication takes away a branch whose ways both lead, through empty blocks, to one place.
fn drop_idle_forks(program: &Program, stretches: &mut [Stretch]) {
    for number in (0..stretches.len()).rev() {
        let End::Fork(Some(_), ways) = stretches[number].end else { continue };
        let onward = |&from: &u32| {
            let Stretch { steps, end } = &stretches[from as usize];
            let is_empty = program.steps[steps.clone()]
                .iter()
                .all(|it| matches!(it.action, Action::Branch(..)));
            if let End::Jump(to) = *end { is_empty.then_some(to) } else { None }
        };
        let [one, other] =
            ways.map(|it| std::iter::successors(Some(it), onward).take(MOST_EMPTY_BLOCKS));
        if let Some(meeting) = one.into_iter().find(|it| other.clone().any(|other| other == *it)) {
            stretches[number].end = End::Jump(meeting);
        }
    }
}

impl Side {
    fn new(program: &Program, waterfalls: &Waterfalls) -> Self {
        let stretches = stretches(program, waterfalls);
        let mut entries = vec![0_u32; stretches.len()];
        for &to in stretches.iter().flat_map(|it| it.end.targets()).chain(&[0]) {
            entries[to as usize] += 1;
        }
        let is_join: Vec<bool> = entries.into_iter().map(|count| count > 1).collect();
        let mut joins_ahead: Vec<Option<u32>> = vec![None; stretches.len()];
        let mut chain = Vec::new();
        for first in 0..stretches.len() {
            let mut next = Some(first);
            while let Some(stretch) = next.filter(|&it| joins_ahead[it].is_none()) {
                joins_ahead[stretch] = Some(0);
                chain.push(stretch);
                next = if let End::Jump(to) = stretches[stretch].end {
                    Some(to as usize)
                } else {
                    None
                };
            }
            let mut count = next.and_then(|it| joins_ahead[it]).unwrap_or(0);
            while let Some(stretch) = chain.pop() {
                count += u32::from(is_join[stretch]);
                joins_ahead[stretch] = Some(count);
            }
        }
        Self { stretches, is_join, joins_ahead: joins_ahead.into_iter().flatten().collect() }
    }
}

/// In an order in which only the edge that closes a loop leads back. `None` if the two do not branch
/// alike.
pub(super) fn segments(
    programs: &[Program; 2],
    waterfalls: &[Waterfalls; 2],
) -> Option<Vec<Segment>> {
    if programs.iter().any(|it| it.blocks.is_empty()) {
        return None;
    }
    let sides = [0, 1].map(|side| Side::new(&programs[side], &waterfalls[side]));
    let mut fuel = 4 * (sides[0].stretches.len() + sides[1].stretches.len()) + 64;
    let mut starts = vec![[0, 0]];
    let mut numbers: FxHashMap<[u32; 2], u32> = [([0, 0], 0)].into_iter().collect();
    let mut segments = Vec::new();
    while let Some(&start) = starts.get(segments.len()) {
        let mut number = |pair: [u32; 2]| {
            *numbers.entry(pair).or_insert_with(|| {
                starts.push(pair);
                starts.len() as u32 - 1
            })
        };
        let mut steps: [SmallVec<_>; 2] = Default::default();
        let mut ends = start.map(End::<Option<usize>>::Jump);
        let end = loop {
            // A side stops ahead of a join, unless the other has no such join to stop at.
            let ahead = [0, 1].map(|side| match ends[side] {
                End::Jump(to) if !sides[side].is_join[to as usize] => Some(u32::MAX),
                End::Jump(to) => Some(sides[side].joins_ahead[to as usize]),
                _ => None,
            });
            let is_in_step = ahead[0] == ahead[1] && ahead[0] != Some(u32::MAX);
            match ends {
                [End::Exit, End::Exit] => break End::Exit,
                [End::Jump(old), End::Jump(new)]
                    if is_in_step && steps.iter().any(|it| !it.is_empty()) =>
                {
                    break End::Jump(number([old, new]));
                }
                [End::Fork(old, ways), End::Fork(new, mut others)]
                    if old.is_some() == new.is_some() =>
                {
                    let is_block = |it: u32| (it as usize) < programs[0].blocks.len();
                    let leads_to =
                        |side: usize, to: u32| match &sides[side].stretches[to as usize].end {
                            End::Jump(next) if !is_block(to) => *next,
                            _ => to,
                        };
                    let [first, second] = others.map(|it| leads_to(1, it));
                    let is_inverted = !programs[0].is_reshaped
                        && first != second
                        && ways.map(|it| leads_to(0, it)) == [second, first];
                    if is_inverted {
                        others.reverse();
                    }
                    let branches =
                        old.zip(new).map(|(old, new)| Branches { steps: [old, new], is_inverted });
                    break End::Fork(branches, [0, 1].map(|it| number([ways[it], others[it]])));
                }
                _ if ahead == [None; 2] => return None,
                _ => {}
            }
            fuel = fuel.checked_sub(1)?;
            for side in (0..2).filter(|&side| ahead[side] >= ahead[1 - side]) {
                let End::Jump(to) = ends[side] else { continue };
                let stretch = &sides[side].stretches[to as usize];
                steps[side].push(stretch.steps.clone());
                ends[side] = stretch.end;
            }
        };
        segments.push(Segment { steps, end });
    }
    Some(in_reverse_postorder(segments))
}

fn in_reverse_postorder(segments: Vec<Segment>) -> Vec<Segment> {
    let (mut places, mut is_seen) = (vec![0; segments.len()], vec![false; segments.len()]);
    let (mut path, mut left) = (vec![(0, 0)], segments.len() as u32);
    is_seen[0] = true;
    while let Some((segment, edge)) = path.pop() {
        let Some(&to) = segments[segment].end.targets().get(edge) else {
            left -= 1;
            places[segment] = left;
            continue;
        };
        path.push((segment, edge + 1));
        if !std::mem::replace(&mut is_seen[to as usize], true) {
            path.push((to as usize, 0));
        }
    }
    let mut placed: Vec<(u32, Segment)> = places.iter().copied().zip(segments).collect();
    placed.sort_unstable_by_key(|it| it.0);
    let renumbered = |(_, Segment { steps, end })| {
        let end = match end {
            End::Exit => End::Exit,
            End::Jump(to) => End::Jump(places[to as usize]),
            End::Fork(test, targets) => End::Fork(test, targets.map(|it| places[it as usize])),
        };
        Segment { steps, end }
    };
    placed.into_iter().map(renumbered).collect()
}
