//! The case being bisected: running one llc on it, and choosing the change to follow.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use difftest_judge::Pass;
use difftest_llc::{Clang, Llc, PassInfo, PassRunner};
use difftest_mir::Documents;
use difftest_results::{Behaviour, EndsDiffer, Outcome, Target};
use difftest_system::process::{self, Limits};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::history::{PassInputs, Results, Trial};
use crate::case::Case;
use crate::config::Config;

/// A case, and the pass whose behaviour on it is followed.
pub struct Subject<'a> {
    pub(super) name: String,
    pub(super) limits: Limits,
    pass: Pass,
    case: Case,
    targets: Vec<Target>,
    function: Option<String>,
    config: &'a Config,
    clang: &'a Clang,
}

impl<'a> Subject<'a> {
    /// Reads the case now, since it may lie in the checkout that is about to move.
    pub fn read(
        pass: Pass,
        path: &Path,
        function: Option<String>,
        fallback: Option<&Target>,
        clang: &'a Clang,
        (config, limits): (&'a Config, Limits),
    ) -> Result<Subject<'a>> {
        let mut case = Case::read(path, config)?;
        let targets = case.chosen_targets(pass.info, fallback)?;
        match &case {
            Case::Mir(text) => check_functions(text, function.as_deref())?,
            Case::Kernel(kernel) => {
                case =
                    Case::Ir(clang.compile(kernel, &targets[0])?.map_err(|it| anyhow!(it.reason))?);
            }
            _ => {}
        }
        let name = path.display().to_string();
        Ok(Subject { name, limits, pass, case, targets, function, config, clang })
    }

    /// All that the results depend on, besides llc.
    pub(super) fn fingerprint(&self) -> impl Serialize {
        let targets: Vec<String> = self.targets.iter().map(Target::to_string).collect();
        let settings = (self.pass.info.argument, &self.config.canonical, self.limits.time);
        (xxh3_64(self.case.bytes()), targets, &self.function, settings)
    }

    pub(super) fn is_ir(&self) -> bool {
        !matches!(self.case, Case::Mir(_))
    }

    /// The input of the pass under the target of `outcome`, in its run.
    pub(super) fn input<'s>(&self, older: &'s Results, outcome: &Outcome) -> &'s str {
        let inputs = older.inputs.iter().find(|it| it.gave(outcome));
        inputs.map_or("", |it| &it.runs[outcome.instance])
    }

    /// Judges `llc` on its own lowering of the case.
    pub(super) fn lower_and_judge(&self, llc: &Llc) -> Result<Trial> {
        let passes: Vec<PassInfo> = match self.pass.in_llc(llc) {
            Ok(pass) if pass.is_all() => llc.pipeline()?.ssa_passes().collect(),
            Ok(pass) => vec![pass.info],
            Err(error) => return process::check_interrupt().map(|()| Err(error.to_string())),
        };
        let (mut inputs, mut left_out) = (Vec::new(), BTreeSet::new());
        for target in &self.targets {
            let (count, mut failure) = (inputs.len(), None);
            for &pass in &passes {
                let mut lowered = self.case.inputs(PassRunner { llc, pass, target }, self.clang)?;
                left_out.append(&mut lowered.left_out);
                failure = failure.or(lowered.failure);
                let (target, pass) = (target.to_string(), pass.argument.to_owned());
                inputs.extend((!lowered.runs.is_empty()).then_some(PassInputs {
                    target,
                    pass,
                    runs: lowered.runs,
                }));
            }
            if let Some(failure) = failure.filter(|_| inputs.len() == count) {
                return Ok(Err(format!("the pass never ran: {}", failure.reason)));
            }
        }
        Ok(self.judge(llc, inputs.iter())?.map(|results| Results { inputs, left_out, ..results }))
    }

    pub(super) fn judge_newer_end(&self, llc: &Llc, inputs: &[PassInputs]) -> Result<Trial> {
        let own = if self.is_ir() { self.lower_and_judge(llc)?.ok() } else { None };
        let own_fault = own.iter().flat_map(|own| &own.outcomes).find_map(|outcome| {
            let faulty = Behaviour::of(outcome).ok().filter(|it| it.verdict().is_some())?;
            Some((format!("{} is {faulty}", outcome.function), outcome.pass_instance()))
        });
        Ok(self.judge(llc, inputs.iter())?.map(|results| Results { own_fault, ..results }))
    }

    /// Judges `llc` on the older end's `inputs`. It is of no use if it has none of their passes.
    pub(super) fn judge<'i>(
        &self,
        llc: &Llc,
        inputs: impl Iterator<Item = &'i PassInputs>,
    ) -> Result<Trial> {
        let wanted = |name: &str| self.function.as_deref().is_none_or(|it| it == name);
        let (mut outcomes, mut lacking) = (Vec::new(), None);
        for PassInputs { target, pass, runs } in inputs {
            match Pass::named(pass)?.in_llc(llc) {
                Ok(pass) => {
                    let (judge, target) =
                        (self.config.judge(pass, llc), Target::from_flags(target));
                    outcomes.extend(judge.judge_runs(&self.name, runs, &target, wanted)?);
                }
                Err(error) => lacking = Some(error.to_string()),
            }
        }
        process::check_interrupt()?;
        Ok(lacking
            .filter(|_| outcomes.is_empty())
            .map_or(Ok(Results { outcomes, ..Results::default() }), Err))
    }

    /// Each function's change between the ends, the likeliest first. It is an error to have none.
    pub(super) fn changes(&self, older: &Results, newer: &Results) -> Result<Vec<EndsDiffer>> {
        older
            .inputs
            .iter()
            .try_for_each(|it| check_functions(&it.runs[0], self.function.as_deref()))?;
        let (mut changes, mut unjudged) = (Vec::new(), Vec::new());
        for outcome in &older.outcomes {
            match (Behaviour::of(outcome), newer.behaviour_on(outcome)) {
                (Ok(older), Ok(newer)) => changes.extend(EndsDiffer::between(older, newer)),
                (Err(why), _) => unjudged.push((outcome, "older", why)),
                (_, Err(why)) => unjudged.push((outcome, "newer", why)),
            }
        }
        changes.sort_by_key(EndsDiffer::rank);
        match unjudged.first() {
            _ if !changes.is_empty() => Ok(changes),
            Some((outcome, end, why)) => bail!(
                "the {end} end tells nothing about this pass on {} ({why}); choose another end",
                outcome.function
            ),
            None => bail!(self.no_difference(newer)),
        }
    }

    fn no_difference(&self, newer: &Results) -> String {
        let pass = if self.pass.is_all() { "each pass" } else { self.pass.info.argument };
        let mut text = format!("the two ends do not differ: {pass} does the same at both");
        if !self.is_ir() {
            return text + ", so any change that you see is not in this pass, or not in this range";
        }
        text += " with the MIR that the older one lowers, so the change is not in this pass";
        if let Some((fault, run)) = &newer.own_fault {
            text += &format!(
                "\nOn the newer end's own lowering, {fault}. To see since when the pass does that, \
                 bisect the MIR that its `llc -stop-before={run}` prints."
            );
        }
        text
    }
}

fn check_functions(mir: &str, wanted: Option<&str>) -> Result<()> {
    const MAX_LISTED: usize = 20;
    let names: Vec<String> =
        Documents::split(mir).functions.into_iter().map(|it| it.name).collect();
    ensure!(!names.is_empty(), "the case has no function");
    if let Some(wanted) = wanted.filter(|wanted| !names.iter().any(|name| name == wanted)) {
        let more = if names.len() > MAX_LISTED { " and more" } else { "" };
        let listed = &names[..names.len().min(MAX_LISTED)];
        bail!("the case has no function {wanted:?}; it has {listed:?}{more}");
    }
    Ok(())
}
