//! Which block comes next. The input's run chooses, and the output's run follows it.
//!
//! Every run ends, because a block that has had its share of visits is steered away from.

use crate::interp::program::Block;
use std::collections::VecDeque;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn {
    pub to: u32,
    /// Whether the conditions pointed elsewhere.
    pub steered: bool,
}

pub(crate) trait Path {
    /// `None` ends the run.
    fn turn(&mut self, from: u32, natural: u32) -> Option<Turn>;
}

/// Follows the turns of an earlier run.
pub(crate) struct SamePath<'a>(pub std::slice::Iter<'a, Turn>);

impl Path for SamePath<'_> {
    fn turn(&mut self, _: u32, _: u32) -> Option<Turn> {
        self.0.next().copied()
    }
}

const FAR: u32 = u32::MAX;

/// The control-flow graph, and what trials have covered of it.
pub(crate) struct EdgeCoverage<'a> {
    blocks: &'a [Block],
    predecessors: Vec<Vec<u32>>,
    to_exit: Vec<u32>,
    /// The number of each block's first edge. The others follow in the order of its successors.
    first_edge: Vec<usize>,
    /// For each edge, how often one run must take it, and the most that one has.
    wanted: Vec<u32>,
    taken: Vec<u32>,
}

impl<'a> EdgeCoverage<'a> {
    pub(crate) fn new(blocks: &'a [Block]) -> Self {
        let mut predecessors = vec![Vec::new(); blocks.len()];
        let (mut first_edge, mut wanted) = (Vec::new(), Vec::new());
        for (from, block) in (0..).zip(blocks) {
            first_edge.push(wanted.len());
            for &to in &block.successors {
                predecessors[to as usize].push(from);
                wanted.push(if block.loops_to.contains(&to) { 2 } else { 1 });
            }
        }
        let taken = vec![0; wanted.len()];
        let mut edge_coverage =
            Self { blocks, predecessors, to_exit: Vec::new(), first_edge, wanted, taken };
        edge_coverage.to_exit =
            edge_coverage.distances(|block| blocks[block].successors.is_empty());
        edge_coverage
    }

    /// From each block to the nearest goal.
    fn distances(&self, is_goal: impl Fn(usize) -> bool) -> Vec<u32> {
        let mut queue: VecDeque<usize> = (0..self.blocks.len()).filter(|&it| is_goal(it)).collect();
        let mut distances = vec![FAR; self.blocks.len()];
        queue.iter().for_each(|&goal| distances[goal] = 0);
        while let Some(block) = queue.pop_front() {
            for &earlier in &self.predecessors[block] {
                if distances[earlier as usize] == FAR {
                    distances[earlier as usize] = distances[block] + 1;
                    queue.push_back(earlier as usize);
                }
            }
        }
        distances
    }

    fn edges(&self, from: u32) -> impl Iterator<Item = (usize, u32)> {
        let successors = self.blocks[from as usize].successors.iter().copied();
        (self.first_edge[from as usize]..).zip(successors)
    }

    fn edge(&self, from: u32, to: u32) -> Option<usize> {
        let place = self.blocks[from as usize].successors.binary_search(&to).ok()?;
        Some(self.first_edge[from as usize] + place)
    }

    pub(crate) fn was_taken(&self, from: u32, to: u32) -> bool {
        self.edge(from, to).is_some_and(|edge| self.taken[edge] > 0)
    }

    pub(crate) fn has_loop(&self) -> bool {
        self.wanted.contains(&2)
    }

    /// How much is left to cover. A steered run that does not lower it has done all that it can.
    pub(crate) fn uncovered(&self) -> u32 {
        self.wanted
            .iter()
            .zip(&self.taken)
            .map(|(wanted, taken)| wanted.saturating_sub(*taken))
            .sum()
    }

    /// Counts the edges of a run as covered.
    pub(crate) fn cover(&mut self, edges: &[u32]) {
        self.taken.iter_mut().zip(edges).for_each(|(most, &now)| *most = now.max(*most));
    }

    /// Follows the conditions until a block has had `visit_limit` visits.
    pub(crate) fn natural(&self, visit_limit: u32) -> PathChooser<'_> {
        PathChooser {
            edge_coverage: self,
            visit_limit,
            to_goal: None,
            visits: vec![0; self.blocks.len()],
            edges: vec![0; self.wanted.len()],
            turns: Vec::new(),
        }
    }

    /// Heads for the edges that are not covered yet.
    pub(crate) fn exploring(&self) -> PathChooser<'_> {
        let is_open = |(edge, _)| self.taken[edge] < self.wanted[edge];
        let to_goal = self.distances(|block| self.edges(block as u32).any(is_open));
        PathChooser { to_goal: Some(to_goal), ..self.natural(6) }
    }
}

/// Chooses the path of one run, and remembers it.
pub(crate) struct PathChooser<'a> {
    edge_coverage: &'a EdgeCoverage<'a>,
    visit_limit: u32,
    to_goal: Option<Vec<u32>>,
    visits: Vec<u32>,
    /// How often each edge was taken.
    pub edges: Vec<u32>,
    pub turns: Vec<Turn>,
}

impl PathChooser<'_> {
    fn choose(&self, from: u32, natural: u32) -> Option<u32> {
        let edge_coverage = self.edge_coverage;
        let has_room = |to: u32| self.visits[to as usize] < self.visit_limit;
        if let Some(to_goal) = &self.to_goal {
            let is_open = |edge: usize| {
                edge_coverage.taken[edge].max(self.edges[edge]) < edge_coverage.wanted[edge]
            };
            // An open edge that closes a loop comes first: there is no way back to it later.
            let rank = |&(edge, to): &(usize, u32)| {
                let urgency = if is_open(edge) { 2 - edge_coverage.wanted[edge] } else { 2 };
                (urgency, self.edges[edge], to_goal[to as usize], to != natural)
            };
            let leads_on = |&(edge, to): &(usize, u32)| {
                has_room(to) && (is_open(edge) || to_goal[to as usize] != FAR)
            };
            if let Some((_, to)) = edge_coverage.edges(from).filter(leads_on).min_by_key(rank) {
                return Some(to);
            }
        }
        if has_room(natural) {
            return Some(natural);
        }
        // Each such turn comes nearer to an exit, so one round of them reaches it.
        let nearest = edge_coverage
            .edges(from)
            .map(|(_, to)| to)
            .min_by_key(|&to| edge_coverage.to_exit[to as usize]);
        let within_limit = |&to: &u32| self.visits[to as usize] < 2 * self.visit_limit;
        nearest.filter(|&to| edge_coverage.to_exit[to as usize] != FAR).filter(within_limit)
    }
}

impl Path for PathChooser<'_> {
    fn turn(&mut self, from: u32, natural: u32) -> Option<Turn> {
        let to = self.choose(from, natural)?;
        self.visits[to as usize] += 1;
        if let Some(edge) = self.edge_coverage.edge(from, to) {
            self.edges[edge] += 1;
        }
        let turn = Turn { to, steered: to != natural };
        self.turns.push(turn);
        Some(turn)
    }
}
