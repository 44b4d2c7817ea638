//! The pass under test.

use anyhow::{Result, ensure};
use difftest_fold::{Replay, Step, Trace};
use difftest_llc::{Llc, PassInfo};
use difftest_mir::Function;
use difftest_results::{ALL_PASSES, DEFAULT_PASS, Verdict};

use crate::panics;

/// A machine pass of llc, perhaps with a Rust implementation to compare it with.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    pub info: PassInfo,
    /// Runs the Rust pass, which commits the given faults of llc on purpose.
    pub(crate) implementation: Option<fn(&mut Function, &[Step]) -> Replay>,
}

impl Pass {
    /// The default, and the only pass with a Rust implementation.
    pub const SI_FOLD_OPERANDS: Pass = Pass {
        info: PassInfo { argument: DEFAULT_PASS, name: "SI Fold Operands" },
        implementation: Some(difftest_fold::replay),
    };

    /// Every machine pass from instruction selection's output to the end of SSA form.
    pub const ALL: Pass = Pass::of_llc(ALL_PASSES, ALL_PASSES);

    /// The pass that `-run-pass` takes `argument` for, or [`Pass::ALL`] for `all`. Whether an llc
    /// has it, and what its messages call it, is for [`Pass::in_llc`] to say.
    pub fn named(argument: &str) -> Result<Pass> {
        let is_part = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        ensure!(
            argument.starts_with(|c: char| c.is_ascii_alphabetic())
                && argument.chars().all(is_part),
            "give one pass as llc's -run-pass takes it, such as si-peephole-sdwa, or `all`"
        );
        Ok(Pass::of(PassInfo::new(argument, argument)))
    }

    /// The same pass as `llc` knows it. An error says why it cannot be checked there.
    pub fn in_llc(self, llc: &Llc) -> Result<Pass> {
        match self {
            _ if self.has_rust_side() => Ok(self),
            _ if self.is_all() => llc.pipeline().map(|_| self),
            _ => llc.find_pass(self.info.argument).map(Pass::of),
        }
    }

    /// With its Rust implementation, if it has one.
    pub(crate) fn of(info: PassInfo) -> Pass {
        let is_default = info.argument == Pass::SI_FOLD_OPERANDS.info.argument;
        if is_default { Pass::SI_FOLD_OPERANDS } else { Pass { info, implementation: None } }
    }

    pub fn is_all(&self) -> bool {
        self.info.argument == Pass::ALL.info.argument
    }

    pub fn has_rust_side(&self) -> bool {
        self.implementation.is_some()
    }

    /// What a function gets that it leaves right.
    pub fn best_verdict(&self) -> Verdict {
        if self.has_rust_side() { Verdict::Match } else { Verdict::Equivalent }
    }

    /// Whether it is the pass of this argument, or all.
    pub(crate) fn covers(&self, argument: &str) -> bool {
        self.is_all() || self.info.argument == argument
    }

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
