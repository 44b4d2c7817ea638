//! Taking a module of generated IR through llc's pipeline.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use difftest_generate::IrFunction;
use difftest_judge::Judge;
use difftest_llc::Program;
use difftest_results::{Outcome, Rewrite, Target};

/// What the passes made of one function.
#[derive(Default)]
pub(super) struct Lowered {
    /// One for each run of a pass that changed it, or the one that says why it came to none.
    pub outcomes: Vec<Outcome>,
    pub rewrites: BTreeSet<Rewrite>,
}

/// One entry for each function. One that llc does not lower is `rejected`, and hides no other.
pub(super) fn lower(
    judge: &Judge,
    functions: &[IrFunction],
    target: &Target,
) -> Result<Vec<Lowered>> {
    let mut lowered: HashMap<String, Lowered> = HashMap::new();
    let mut record = |outcomes: Vec<Outcome>| {
        for outcome in outcomes.into_iter().filter(|it| !it.is_untouched()) {
            let function = lowered.entry(outcome.function.clone()).or_default();
            function.rewrites.extend(Rewrite::of(&outcome));
            function.outcomes.push(outcome);
        }
        Ok(())
    };
    let mut modules = vec![Vec::from_iter(functions)];
    while let Some(mut module) = modules.pop() {
        let ir = IrFunction::module(module.iter().copied()).into_bytes();
        let pass = (!judge.pass.is_all()).then_some(judge.pass.info);
        let untraced = match Program::new(judge.llc, target, ir.into(), Vec::new()).trace(pass)? {
            Ok(trace) => {
                judge.judge_trace("", &trace, |_| true, &mut record)?;
                continue;
            }
            Err(untraced) => untraced,
        };
        let is_named = |it: &&IrFunction| untraced.failure.log.contains(it.name());
        let culprit = if module.len() == 1 { Some(0) } else { module.iter().position(is_named) };
        match culprit.map(|at| module.remove(at).name().to_owned()) {
            Some(function) => {
                let reason = untraced.failure.reason.replace(&function, "…");
                record(vec![Outcome { function, ..judge.rejected_file("", target, &reason) }])?;
            }
            None => modules.push(module.split_off(module.len() / 2)),
        }
        modules.extend((!module.is_empty()).then_some(module));
    }
    Ok(functions.iter().map(|it| lowered.remove(it.name()).unwrap_or_default()).collect())
}
