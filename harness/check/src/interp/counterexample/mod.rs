//! From a state on which the two sides differ to a counterexample, or to the reason why it is none.

mod blame;
mod describe;
mod effects;
mod guesses;
mod log;
mod report;
mod shrink;
mod slice;

pub(crate) use describe::quote;
pub use report::{Counterexample, Input, Site, Value};

use super::machine::{EdgeCoverage, PathChooser, State, Style, draw_key};
use super::pair::{ALL_PROBES, Mismatch, Pair};
use super::program::{Action, Program};
use crate::doubt::{Doubt, Quote};
use blame::{Excuse, Walker};
use describe::Describer;
use difftest_mir::Function;
use log::{Log, Spot};
use rustc_hash::FxHashMap;
use slice::Reached;

pub(crate) struct Case<'a> {
    pub functions: [&'a Function; 2],
    pub programs: &'a [Program; 2],
    pub edge_coverage: &'a EdgeCoverage<'a>,
    /// How many visits to a block the failing run allowed.
    pub visit_limit: u32,
}

/// The output's side effect that gets another value, unless the side effects themselves differ.
pub(crate) fn shown_at(
    functions: [&Function; 2],
    pair: &Pair,
    mismatch: Mismatch,
) -> Option<Quote> {
    let event =
        pair.after.behaviour.events.get(mismatch.event).filter(|_| mismatch.place.is_some());
    let step = event.and_then(|event| pair.after.program.steps.get(event.step as usize));
    step.map(|it| quote(functions, 1, it))
}

impl<'a> Case<'a> {
    pub(crate) fn counterexample(
        &self,
        state: &State,
        minimize: bool,
    ) -> Result<Counterexample, Doubt> {
        let sure = &State { is_speculative: false, ..state.clone() };
        let found = self.explain(sure).map_err(|doubt| match doubt {
            Doubt::Undefined(None) if state.is_speculative => self.speculation(state),
            doubt => doubt,
        })?;
        Ok(if minimize {
            self.explain(&shrink::shrink(self, sure)).unwrap_or(found)
        } else {
            found
        })
    }

    /// For a run that differs only where the input is undefined. A copy of an undefined value may
    /// become anything, but a result computed from one, such as a load, is still that result.
    pub(crate) fn doubt_undefined(&self, pair: &mut Pair, state: &State) -> Option<Doubt> {
        let mut logs = Log::pair(self.programs, state.mapping);
        pair.repeat(state, &mut logs);
        let observed = observed(pair, &logs, pair.mismatch_with_nothing_excused()?)?;
        let made = *logs[0].history(observed[0]).last()?;
        let step = logs[0].step(made.entry);
        // A float may differ in its NaN or, under `nsz`, in its zero.
        let is_computed = step.action.computes() && logs[0].dest(made).format().is_none();
        is_computed.then(|| self.excuse(&logs[1], &Excuse::Undefined(observed[1].entry)))
    }

    fn speculation(&self, state: &State) -> Doubt {
        let mut pair = Pair::new(self.programs);
        let mismatch = self.record(&mut pair, state, 0).1;
        Doubt::Speculative(mismatch.and_then(|it| shown_at(self.functions, &pair, it)))
    }

    fn chooser(&self) -> PathChooser<'a> {
        self.edge_coverage.natural(self.visit_limit)
    }

    fn record(
        &self,
        pair: &mut Pair,
        state: &State,
        probes: u32,
    ) -> ([Log<'a>; 2], Option<Mismatch>) {
        let mut logs = Log::pair(self.programs, state.mapping);
        pair.run(state, self.chooser(), &mut logs);
        let mismatch = pair.mismatch(&pinned(state, &logs), probes);
        (logs, mismatch.filter(|mismatch| mismatch.confirmed))
    }

    fn unknowns(&self, pair: &mut Pair, state: &State) -> Option<([Log<'a>; 2], Vec<Reached>)> {
        let (logs, mismatch) = self.record(pair, state, 2);
        let observed = observed(pair, &logs, mismatch?)?;
        let slice = slice::slice(&logs, &Walker::new(&logs), observed, true);
        let unknowns = slice::unknowns(&logs, &slice);
        Some((logs, unknowns))
    }

    fn explain(&self, state: &State) -> Result<Counterexample, Doubt> {
        let mut pair = Pair::new(self.programs);
        let (logs, mismatch) = self.record(&mut pair, state, ALL_PROBES);
        let mismatch = mismatch.filter(|it| !it.is_loosely_paired).ok_or(Doubt::Undefined(None))?;
        for (side, machine) in [&pair.before, &pair.after].into_iter().enumerate() {
            let event = machine.behaviour.events.get(mismatch.event);
            let step = event.and_then(|event| self.programs[side].steps.get(event.step as usize));
            step.map_or(Ok(()), |step| guesses::check_known(self.functions, side, step))?;
        }
        let is_effect = || pair.before.behaviour.events[mismatch.event].key.is_some();
        if mismatch.place.is_none() || is_effect() && effects::are_reordered(&pair) {
            return effects::explain(self.functions, &pair);
        }
        let observed = observed(&pair, &logs, mismatch).ok_or(Doubt::OtherBranch)?;
        let walker = Walker::new(&logs);
        let data = slice::slice(&logs, &walker, observed, false);
        guesses::check_rewrite(self.functions, &logs, &walker, &data)?;
        guesses::check_lanes(self.functions, &logs, &data)?;
        if pair.is_reordered {
            guesses::check_address(self.functions, &logs, &walker, observed)?;
        }
        let blame = walker.blame(observed).map_err(|excuse| self.excuse(&logs[1], &excuse))?;
        let slice = slice::slice(&logs, &walker, observed, true);
        guesses::check_values(self.functions, &logs, &slice)?;
        let describer = Describer { functions: self.functions, logs: &logs, state };
        let found = describer.counterexample(&blame, observed, &slice, &pair.turns);
        let mut found = found.ok_or(Doubt::InputRegister)?;
        // A computed float varies too, in its NaNs.
        let is_copied = blame.wrong.is_none_or(|(it, _)| logs[1].step(it.entry).action.is_move());
        if is_copied
            && mismatch
                .place
                .is_some_and(|place| pair.is_undefined_after(state, mismatch.event, place))
        {
            found
                .notes
                .insert(0, "The output's value is undefined there. Junk stands in for it.".into());
        }
        Ok(found)
    }

    fn excuse(&self, log: &Log, excuse: &Excuse) -> Doubt {
        let quoted = |entry: u32| quote(self.functions, 1, log.step(entry));
        match *excuse {
            Excuse::Undefined(entry) => Doubt::Undefined(Some(quoted(entry))),
            Excuse::Moved(entry) => Doubt::Moved(quoted(entry)),
            Excuse::SpareHalf(entry) => Doubt::SpareHalf(quoted(entry)),
            Excuse::Rearranged(entry) => Doubt::Rearranged(quoted(entry)),
        }
    }
}

/// The bit that each side's event read. For a choice of successor, it is in the branch's condition.
fn observed(pair: &Pair, logs: &[Log; 2], mismatch: Mismatch) -> Option<[Spot; 2]> {
    let events =
        [&pair.before, &pair.after].map(|machine| machine.behaviour.events.get(mismatch.event));
    let (events, mut place) = ([events[0]?, events[1]?], mismatch.place?);
    if events[0].key.is_none() {
        let condition = |side: usize| {
            (events[side].time != u32::MAX).then(|| logs[side].operand(events[side].time, 0)[0])
        };
        place.bit = (condition(0)? ^ condition(1)?).trailing_zeros() as u8 % 64;
    }
    Some(events.map(|event| Spot {
        entry: event.time,
        operand: place.operand,
        lane: place.lane,
        bit: place.bit,
    }))
}

/// The state that repeats a run, and gives wholly random values to unknowns that neither side
/// drew. A probe then sees all of a result move with an undefined operand, which it may not
/// while most values are the same few small numbers.
fn pinned<'h>(state: &State<'h>, logs: &[Log; 2]) -> State<'h> {
    let mut chosen = FxHashMap::default();
    for (log, entry) in logs.iter().flat_map(|log| log.entries.iter().map(move |it| (log, it))) {
        let step = &log.program.steps[entry.step];
        if matches!(step.action, Action::Input(_) | Action::Opaque(_)) {
            let words = (0..step.dests.len()).flat_map(|result| [(result, 0), (result, 1)]);
            let keys = words.flat_map(|(result, word)| {
                entry.seeds.iter().map(move |&it| draw_key(it, result, word))
            });
            chosen.extend(keys.map(|key| (key, state.draw(key))));
        }
    }
    State { style: Style::Random, rerolls: Vec::new(), chosen, ..state.clone() }
}
