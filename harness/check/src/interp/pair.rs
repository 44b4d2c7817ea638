//! Runs the input and the output on one state and one path, and finds where they part.
//!
//! The output may put anything where the input was undefined. Which bits those are is found by
//! running the input again with other choices for everything undefined, and seeing what moves.

use super::machine::{
    Behaviour, Machine, Observer, PathChooser, SameChoices, SamePath, State, Turn, Undefined,
};
use super::program::Program;
use super::stores;

/// Enough that a bit which follows an undefined one half of the time is not taken for defined.
const FIRST_PROBES: u32 = 24;
/// For a bit that follows one more rarely, such as a lane picked by an undefined number.
pub(crate) const ALL_PROBES: u32 = 256;
/// What the probes after the first may spend.
const PROBE_STEPS: u64 = 200_000;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch {
    pub event: usize,
    /// `None` if the two sides do not even have the same side effects.
    pub place: Option<Difference>,
    /// Whether the run got there without steering.
    pub confirmed: bool,
    /// Whether stores were lined up though an address is undefined, and so perhaps by chance.
    pub is_loosely_paired: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Difference {
    pub operand: usize,
    pub lane: usize,
    pub bit: u8,
}

pub(crate) struct Pair<'a> {
    pub before: Machine<'a>,
    pub after: Machine<'a>,
    /// The path of the latest run.
    pub turns: Vec<Turn>,
    /// Whether the output's stores came in another order in it.
    pub is_reordered: bool,
    prober: Machine<'a>,
}

impl<'a> Pair<'a> {
    pub(crate) fn new([before, after]: &'a [Program; 2]) -> Self {
        let [before, prober, after] = [before, before, after].map(Machine::new);
        Self { before, after, turns: Vec::new(), is_reordered: false, prober }
    }

    pub(crate) fn work(&self) -> u64 {
        self.before.work + self.after.work + self.prober.work
    }

    /// Returns how often each edge was taken.
    pub(crate) fn run<W: Observer>(
        &mut self,
        state: &State,
        mut chooser: PathChooser,
        [old, new]: &mut [W; 2],
    ) -> Vec<u32> {
        self.before.run(state, &mut chooser, old);
        self.turns = chooser.turns;
        self.follow(state, new);
        chooser.edges
    }

    /// Runs the output along the input's path.
    fn follow(&mut self, state: &State, observer: &mut impl Observer) {
        if self.after.program.is_reshaped {
            let blocks = [&self.before, &self.after].map(|it| it.program.blocks.as_slice());
            let mut path = SameChoices::new(blocks, &self.turns, self.before.behaviour.lanes);
            self.after.run(state, &mut path, observer);
        } else {
            self.after.run(state, &mut SamePath(self.turns.iter()), observer);
        }
        self.is_reordered = stores::line_up(&self.before, &mut self.after);
    }

    /// Whether the latest run says nothing about the output.
    pub(crate) fn is_void(&self) -> bool {
        let (old, new) = (&self.before.behaviour, &self.after.behaviour);
        old.has_divergent_copy
            || self.after.program.is_reshaped && (old.is_cut_short || new.is_cut_short)
    }

    /// Runs both sides along the path of the latest run.
    pub(crate) fn repeat<W: Observer>(&mut self, state: &State, [old, new]: &mut [W; 2]) {
        self.before.run(state, &mut SamePath(self.turns.iter()), old);
        self.follow(state, new);
    }

    pub(crate) fn differed(&self) -> bool {
        self.before.behaviour.values != self.after.behaviour.values
    }

    /// Whether the latest run differed anywhere before it was first steered, in defined bits or not.
    pub(crate) fn differed_unsteered(&self) -> bool {
        let (old, new) = (&self.before.behaviour, &self.after.behaviour);
        let mut events =
            old.events.iter().zip(&new.events).take(old.unsteered.unwrap_or(usize::MAX));
        !same_shape(old, new) || events.any(|(a, b)| old.values(a) != new.values(b))
    }

    /// The first difference of the latest run that the input's undefined values do not excuse.
    pub(crate) fn mismatch(&mut self, state: &State, probes: u32) -> Option<Mismatch> {
        let (old, new) = (&self.before.behaviour, &self.after.behaviour);
        if self.is_void() {
            return None;
        }
        if !same_shape(old, new) {
            let confirmed = old.unsteered.is_none();
            return Some(Mismatch { event: 0, place: None, confirmed, is_loosely_paired: false });
        }
        let mut loose = self.differed().then(|| vec![0; old.values.len()])?;
        let (mut state, limit) = (state.clone(), self.prober.work + PROBE_STEPS);
        // Few other choices may give what a correct rewrite does: a median ignores nearly all.
        if state.undefined != Undefined::Benign {
            state.undefined = Undefined::Benign;
            self.loosen(&state, &mut loose);
        }
        for probe in 0..probes {
            if probe >= FIRST_PROBES && self.prober.work > limit {
                break;
            }
            state.undefined = Undefined::Probe(probe);
            self.loosen(&state, &mut loose);
            if probe.is_power_of_two() {
                self.first_outside(&loose)?;
            }
        }
        self.first_outside(&loose)
    }

    pub(crate) fn mismatch_with_nothing_excused(&self) -> Option<Mismatch> {
        self.first_outside(&vec![0; self.before.behaviour.values.len()])
    }

    fn first_outside(&self, loose: &[u64]) -> Option<Mismatch> {
        let (old, new) = (&self.before.behaviour, &self.after.behaviour);
        old.events.iter().enumerate().find_map(|(number, event)| {
            let place = event.values.clone().enumerate().find_map(|(nth, at)| {
                // A choice of successor is a number, not a row of bits.
                let loose = if event.key.is_none() && loose[at] != 0 { !0 } else { loose[at] };
                let wrong = (old.values[at] ^ new.values[at]) & !loose;
                let (operand, lane) = (nth / old.lanes, nth % old.lanes);
                (wrong != 0).then(|| Difference {
                    operand,
                    lane,
                    bit: wrong.trailing_zeros() as u8,
                })
            })?;
            let confirmed = old.unsteered.is_none_or(|count| number < count);
            let is_loosely_paired =
                self.is_reordered && stores::has_undefined_address(&self.before, loose);
            Some(Mismatch { event: number, place: Some(place), confirmed, is_loosely_paired })
        })
    }

    /// Whether the output's side of a difference follows what stands in undefined places.
    pub(crate) fn is_undefined_after(
        &mut self,
        state: &State,
        event: usize,
        place: Difference,
    ) -> bool {
        let bits = [0, 1].map(|probe| {
            let state = State { undefined: Undefined::Probe(probe), ..state.clone() };
            self.follow(&state, &mut ());
            let behaviour = &self.after.behaviour;
            let values =
                behaviour.values(behaviour.events.get(event)?).iter().nth(place.operand)?;
            Some(values[place.lane] >> place.bit & 1)
        });
        bits[0] != bits[1]
    }

    /// Marks the observed bits of the input that a probe changes.
    fn loosen(&mut self, probe: &State, loose: &mut [u64]) {
        self.prober.run(probe, &mut SamePath(self.turns.iter()), &mut ());
        let values = self.before.behaviour.values.iter().zip(&self.prober.behaviour.values);
        for (loose, (seen, probed)) in loose.iter_mut().zip(values) {
            *loose |= seen ^ probed;
        }
    }
}

fn same_shape(old: &Behaviour, new: &Behaviour) -> bool {
    let mut events = old.events.iter().zip(&new.events);
    old.events.len() == new.events.len()
        && events.all(|(a, b)| a.key == b.key && a.values == b.values)
}
