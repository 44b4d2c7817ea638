//! Asks the solver for a state on which a proof's failed goal is false.
//!
//! It looks only at a wave of one lane and at the first round of each loop, so no answer proves
//! anything, and a state counts only once the trials have replayed it.

use super::{Origin, Prover, Solver};
use crate::interp::graph::{Cone, Node, Query};
use crate::interp::semantics::Binary;
use rustc_hash::FxHashMap;

/// The solver rarely finishes a longer query within its limit.
const MOST_QUERY_BYTES: usize = 200_000;

pub(crate) struct Witness {
    pub values: Vec<(Origin, u64)>,
    pub query: String,
}

impl Prover<'_> {
    pub(crate) fn witness(&self, solver: &dyn Solver) -> Option<Witness> {
        let goal = self.failure.as_ref()?.goal?;
        let mut cone = Cone::new(&self.graph, true);
        let stands_for = |node: Node| Some(self.in_one_lane.get(&node).copied().unwrap_or(node));
        let [old, new, lanes, reach] = goal.map(|it| cone.copy(&self.graph, it, stands_for));
        let is_same = cone.graph.binary(Binary::Equal, old, new);
        let is_observed = cone.graph.both(lanes, reach);
        let shows = cone.graph.without(is_observed, is_same);
        let query = Query::new(&cone.graph, shows);
        if cone.graph.is_exhausted() || shows == Node::ZERO || query.text().len() > MOST_QUERY_BYTES
        {
            return None;
        }
        let origins: FxHashMap<Node, Origin> = self.origins.iter().rev().copied().collect();
        let named = cone
            .variables
            .iter()
            .filter_map(|(copy, node)| Some((query.variable(*copy)?, *origins.get(node)?)));
        let (names, origins): (Vec<String>, Vec<Origin>) = named.unzip();
        let query = match names.is_empty() {
            true => query.text().to_owned(),
            false => format!("{}(get-value ({}))\n", query.text(), names.join(" ")),
        };
        let answer = solver.solve(&query)?;
        let numbers = answer.strip_prefix("sat")?.split('#').skip(1).map(|literal| {
            let digits = literal.get(1..)?.split(')').next()?;
            u64::from_str_radix(digits, if literal.starts_with('x') { 16 } else { 2 }).ok()
        });
        let values = origins.into_iter().zip(numbers.collect::<Option<Vec<u64>>>()?).collect();
        Some(Witness { values, query })
    }
}
