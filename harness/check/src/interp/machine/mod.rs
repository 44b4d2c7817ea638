//! Runs one program on one state, along a path that someone else chooses.

mod behaviour;
mod execute;
mod follow;
mod path;
mod registers;
mod state;
mod wave;

pub(crate) use behaviour::{Behaviour, Event, Executed, Observer};
pub(crate) use execute::draw_key;
pub(crate) use follow::SameChoices;
pub(crate) use path::{EdgeCoverage, Path, PathChooser, SamePath, Turn};
pub(crate) use state::{Reroll, SWEEP_LENGTH, State, Style, Undefined};

use super::lanes::{LaneMapping, SAMPLED_LANES, WAVE_LANES};
use super::program::Program;
use wave::Wave;

pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub behaviour: Behaviour,
    /// Steps executed in all runs so far, which is what budgets count.
    pub work: u64,
    sampled: Wave<'a, SAMPLED_LANES>,
    whole: Wave<'a, WAVE_LANES>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(program: &'a Program) -> Self {
        let (sampled, whole) = (Wave::new(program), Wave::new(program));
        Self { program, behaviour: Behaviour::default(), work: 0, sampled, whole }
    }

    pub(crate) fn run(&mut self, state: &State, path: &mut dyn Path, observer: &mut impl Observer) {
        self.work += match state.mapping {
            LaneMapping::Sampled(_) => self.sampled.run(state, path, observer, &mut self.behaviour),
            // They are rare, and one copy of the code for them builds sooner.
            LaneMapping::Whole(_) => {
                self.whole.run(state, path, observer as &mut dyn Observer, &mut self.behaviour)
            }
        };
    }
}
