//! The passes that llc runs, and the landmarks among them.

use std::ops::Range;

use difftest_system::pattern;

use crate::pass_info::{PassInfo, PassRun};

/// The first pass that every release has.
pub(crate) const EARLY_IR_PASS: &str = "pre-isel-intrinsic-lowering";
/// SelectionDAG's selector and GlobalISel's.
const SELECTORS: [&str; 2] = ["amdgpu-isel", "instruction-select"];
/// Ends instruction selection. llc first runs its verifier after this.
pub(crate) const FINALIZE_ISEL: &str = "finalize-isel";
/// Merges stack objects.
pub(crate) const STACK_COLORING: &str = "stack-coloring";
/// Gives stack objects their offsets from each other.
pub(crate) const LOCAL_STACK_ALLOCATION: &str = "localstackalloc";
/// Ends SSA form.
const PHI_ELIMINATION: &str = "phi-node-elimination";
/// Analyses that llc prints as if they were passes, and cannot stop at.
const ANALYSES: [&str; 2] = ["slotindexes", "liveintervals"];

pattern!(BANNER = r"(?m)^(# )?\*\*\* IR Dump After (.*) \(([^ ()]+)\) \*\*\*");

/// Every pass of one llc under one set of options, in order.
#[derive(Debug)]
pub struct Pipeline {
    runs: Vec<PassRun>,
    /// Where the passes on IR end.
    first_machine_pass: usize,
    ssa: Range<usize>,
}

impl Pipeline {
    /// From what `-print-after-all` prints for one function.
    pub(crate) fn read(log: &str) -> Option<Pipeline> {
        let (mut runs, mut first_machine_pass) = (Vec::<PassRun>::new(), None);
        for (pass, is_on_mir) in passes_in(log).filter(|it| !ANALYSES.contains(&it.0.argument)) {
            first_machine_pass = first_machine_pass.or(is_on_mir.then_some(runs.len()));
            let instance = runs.iter().filter(|it| it.pass == pass).count();
            runs.push(PassRun { pass, instance });
        }
        let start = runs.iter().rposition(|it| SELECTORS.contains(&it.pass.argument))? + 1;
        let end = runs.iter().position(|it| it.pass.argument == PHI_ELIMINATION)?;
        let first_machine_pass = first_machine_pass.filter(|_| start < end)?;
        Some(Pipeline { runs, first_machine_pass, ssa: start..end })
    }

    /// The passes from instruction selection's output to the end of SSA form.
    pub fn ssa(&self) -> &[PassRun] {
        &self.runs[self.ssa.clone()]
    }

    /// Each of those passes once.
    pub fn ssa_passes(&self) -> impl Iterator<Item = PassInfo> {
        self.ssa().iter().filter(|it| it.instance == 0).map(|it| it.pass)
    }

    /// Instruction selection: one pass for SelectionDAG, and the generic passes for GlobalISel.
    pub fn selection(&self) -> &[PassRun] {
        &self.runs[self.first_machine_pass..self.ssa.start]
    }

    pub fn is_global_isel(&self) -> bool {
        self.selection().len() > 1
    }

    pub(crate) fn on_ir(&self) -> &[PassRun] {
        &self.runs[..self.first_machine_pass]
    }

    pub(crate) fn after_ssa(&self) -> &[PassRun] {
        &self.runs[self.ssa.end..]
    }

    pub(crate) fn all(&self) -> &[PassRun] {
        &self.runs
    }

    /// The pass that comes once so many of [`Self::ssa`] have run.
    pub(crate) fn after(&self, count: usize) -> PassRun {
        self.runs[self.ssa.start + count]
    }

    /// The passes whose output is the input of the first of [`Self::ssa`].
    pub(crate) fn selectors(&self) -> impl Iterator<Item = PassInfo> {
        self.selection().iter().map(|it| it.pass).filter(|it| SELECTORS.contains(&it.argument))
    }

    /// Whether the pass at this place in [`Self::ssa`] is there to change fields above the body.
    pub(crate) fn changes_fields(&self, at: usize) -> bool {
        [FINALIZE_ISEL, STACK_COLORING, LOCAL_STACK_ALLOCATION]
            .contains(&self.after(at).pass.argument)
    }

    /// The place in [`Self::ssa`] of a pass's first run.
    pub(crate) fn position(&self, argument: &str) -> Option<usize> {
        self.ssa().iter().position(|it| it.pass.argument == argument)
    }
}

/// The passes that `-print-after-all` names, each with whether it works on machine code.
pub(crate) fn passes_in(log: &str) -> impl Iterator<Item = (PassInfo, bool)> {
    BANNER.captures_iter(log).map(|it| (PassInfo::new(&it[3], &it[2]), it.get(1).is_some()))
}
