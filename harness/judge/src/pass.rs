//! The pass under test. No other file of the harness names one.

use difftest_fold::{Replay, Step, Trace};
use difftest_llc::PassInfo;
use difftest_mir::Function;

use crate::panics;

/// A machine pass of llc, perhaps with a Rust implementation to compare it with.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub info: PassInfo,
    /// Runs the Rust pass, which commits the given faults of llc on purpose.
    pub(crate) implementation: Option<fn(&mut Function, &[Step]) -> Replay>,
}

impl Pass {
    /// The default, and the pass that the config's known faults are about.
    pub const SI_FOLD_OPERANDS: Pass = Pass {
        info: PassInfo { argument: "si-fold-operands", name: "SI Fold Operands" },
        implementation: Some(difftest_fold::replay),
    };

    /// A pass that only llc has. `-run-pass` takes `argument`, and llc's messages say `name`.
    pub const fn of_llc(argument: &'static str, name: &'static str) -> Pass {
        Pass { info: PassInfo { argument, name }, implementation: None }
    }

    /// Every rule, guard and departure of the Rust pass.
    pub fn steps(&self) -> impl Iterator<Item = Step> {
        Step::all().filter(|_| self.implementation.is_some())
    }

    /// The steps that the Rust pass takes on `input`. A panic comes again when it is judged.
    pub fn trace(&self, input: &Function) -> Trace {
        let ran = panics::catch(|| self.run(input, &[])).ok().flatten();
        ran.map(|(_, replay)| replay.trace).unwrap_or_default()
    }

    /// What the Rust pass makes of `input`, if there is one.
    pub(crate) fn run(&self, input: &Function, faults: &[Step]) -> Option<(Function, Replay)> {
        let (implementation, mut output) = (self.implementation?, input.clone());
        let replay = implementation(&mut output, faults);
        Some((output, replay))
    }
}
