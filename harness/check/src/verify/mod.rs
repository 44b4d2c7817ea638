//! The verifier: the rules that a machine function must keep, whatever it computes.
//!
//! It assumes nothing about a function but that it was read, so every operand is looked up and
//! never indexed. The checks of one instruction's meaning run only once its shape is known good.

mod addresses;
mod blame;
mod blocks;
mod classes;
mod copies;
mod dominators;
mod encodings;
mod flow;
mod frames;
mod kills;
mod operands;
mod physical;
mod reads;
mod replays;
mod rule;
mod scalars;
mod sets;
mod site;
mod ssa;

use std::fmt;

use difftest_mir::{Function, Inst};

use flow::Flow;
use rule::Basis;
pub use rule::Rule;
use site::Site;

/// One rule, broken at one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    pub inst: Inst,
    pub rule: Rule,
    /// The operand and what is wrong with it. It never has a virtual register's number.
    pub detail: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule.message(), self.detail)
    }
}

/// Every fault of a function, in the order of its instructions.
///
/// Read a pass's output with `Reading::AsPrinted`: the other readings repair some faults.
pub fn verify(function: &Function) -> Vec<Fault> {
    faults_of(function, Promises::of(function))
}

/// The faults of `output` that `input` did not have, in the order of its instructions.
pub fn new_faults(input: &Function, output: &Function) -> Vec<Fault> {
    // A pass cannot escape a rule by withdrawing the promise in the header.
    let promises = Promises::of(input);
    let mut faults = faults_of(output, promises);
    if !faults.is_empty() {
        faults = blame::without_inherited((input, faults_of(input, promises)), (output, faults));
    }
    if faults.is_empty() { replays::merged_loads(input, output) } else { faults }
}

/// What a function's header claims about its body.
#[derive(Clone, Copy)]
struct Promises {
    ssa: bool,
    /// Without this, live-ins and kill and dead flags mean nothing.
    liveness: bool,
}

impl Promises {
    fn of(function: &Function) -> Self {
        Self { ssa: function.is_ssa(), liveness: function.properties.tracks_liveness }
    }
}

#[derive(Default)]
struct Faults(Vec<Fault>);

impl Faults {
    #[cold]
    fn add(&mut self, inst: Inst, rule: Rule, detail: impl Into<String>) {
        self.0.push(Fault { inst, rule, detail: detail.into() });
    }
}

fn faults_of(function: &Function, promises: Promises) -> Vec<Fault> {
    let mut faults = Faults::default();
    for inst in function.all_insts() {
        let site = Site::new(function, inst);
        if operands::check(site, &mut faults) {
            classes::check(site, &mut faults);
            copies::check(site, &mut faults);
            scalars::check(site, &mut faults);
            encodings::check(site, &mut faults);
        }
    }
    encodings::check_agprs_exist(function, &mut faults);
    let flow = Flow::new(function);
    blocks::check(function, &flow, &mut faults);
    frames::check(function, &mut faults);
    ssa::check(function, &flow, promises, &mut faults);
    if promises.liveness {
        physical::check(function, &mut faults);
    }
    let is_known = |inst| !function.is_opaque(inst);
    faults.0.retain(|fault| match fault.rule.basis() {
        Basis::Instruction => is_known(fault.inst),
        Basis::Gpu => is_known(fault.inst) && !function.subtarget.is_guess(),
        Basis::Function => function.all_insts().all(is_known),
    });
    faults.0.sort_by_key(|fault| flow.place(fault.inst));
    faults.0
}
