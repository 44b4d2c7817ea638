//! Choosing the finding of a case that is to be reduced.

use anyhow::{Context, Result, bail};
use difftest_judge::Judge;
use difftest_llc::{Clang, PassRun, Trace, Untraced};
use difftest_results::{Outcome, Side, Target, Verdict};
use difftest_system::plain;

use crate::case::{Case, Lines};

/// A finding, with the input of the pass that it was found in.
pub struct Finding {
    pub mir: String,
    pub target: Target,
    pub outcome: Outcome,
}

/// What the user said about where to look.
pub struct Wanted<'a> {
    pub function: Option<&'a str>,
    /// All of a RUN line's target flags, or a part of them.
    pub target: Option<&'a str>,
    /// For a case that has no RUN line.
    pub fallback: Option<&'a Target>,
}

impl Finding {
    /// The worst finding; among equals, one that is not known, and then the smallest. With it,
    /// how many more the case has under that target.
    pub fn worst(
        judge: &Judge,
        clang: &Clang,
        name: &str,
        case: &Case,
        wanted: &Wanted,
    ) -> Result<(Finding, usize)> {
        let mut findings = Vec::new();
        let mut others = Vec::new();
        for target in targets(judge, case, wanted)? {
            let is_wanted =
                |name: &str| name.is_empty() || wanted.function.is_none_or(|it| it == name);
            let mut choice = Choice::default();
            let mir = if matches!(case, Case::Mir(_)) || judge.pass.has_rust_side() {
                let inputs = case.inputs(judge.runner(&target), clang)?;
                choice.add(judge.judge_program(name, &inputs, &target, is_wanted)?.outcomes);
                choice.worst.as_ref().map(|it| inputs.runs[it.instance].clone())
            } else {
                choice.add_pipeline(
                    judge,
                    name,
                    case.trace(judge, &target, clang)?,
                    &target,
                    is_wanted,
                )?
            };
            others.extend(choice.others);
            if let Some((mir, outcome)) = mir.zip(choice.worst) {
                findings.push((Finding { mir, target, outcome }, choice.findings - 1));
            }
        }
        let worst = findings.into_iter().min_by_key(|(finding, _)| rank(&finding.outcome));
        worst.with_context(|| why_none(judge, &others, wanted))
    }
}

/// The outcomes under one target, of which only a few are kept.
#[derive(Default)]
struct Choice {
    worst: Option<Outcome>,
    findings: usize,
    /// Without their texts.
    others: Vec<Outcome>,
}

impl Choice {
    fn add(&mut self, outcomes: Vec<Outcome>) {
        let (found, rest): (Vec<Outcome>, _) = outcomes.into_iter().partition(can_be_reduced);
        self.findings += found.len();
        self.worst = self.worst.take().into_iter().chain(found).min_by_key(rank);
        self.others.extend(rest.into_iter().map(|it| Outcome { texts: None, ..it }));
    }

    /// Returns the input of the pass that has the worst finding.
    fn add_pipeline(
        &mut self,
        judge: &Judge,
        name: &str,
        trace: Result<Trace, Untraced>,
        target: &Target,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Option<String>> {
        let trace = match trace {
            Ok(trace) => trace,
            // There is no MIR to reduce, even if llc crashed.
            Err(untraced) => {
                let outcome = judge.judge_untraced(name, target, untraced);
                self.others.push(Outcome { verdict: Verdict::Rejected, ..outcome });
                return Ok(None);
            }
        };
        judge.judge_trace(name, &trace, is_wanted, |outcomes| {
            self.add(outcomes);
            Ok(())
        })?;
        let is_worst = |run: &PassRun| {
            self.worst.as_ref().is_some_and(|it| it.pass_instance() == run.to_string())
        };
        trace.runs().iter().position(is_worst).map_or(Ok(None), |at| trace.input_of(at))
    }
}

fn can_be_reduced(outcome: &Outcome) -> bool {
    outcome.verdict.is_finding(false) && outcome.verdict != Verdict::Rejected && !outcome.flaky
}

fn rank(outcome: &Outcome) -> (Verdict, bool, usize) {
    let input = outcome.text(Side::Input);
    (outcome.verdict, outcome.known.is_some(), input.map_or(0, |text| text.normalized.len()))
}

fn targets(judge: &Judge, case: &Case, wanted: &Wanted) -> Result<Vec<Target>> {
    let Some(flags) = wanted.target else {
        return case.chosen_targets(judge.pass.info, wanted.fallback);
    };
    let targets = case.targets(judge.pass.info, Lines::All, wanted.fallback)?.at_least_one()?;
    if let Some(exact) = targets.iter().find(|target| target.to_string() == flags) {
        return Ok(vec![exact.clone()]);
    }
    let (chosen, rest): (Vec<Target>, _) =
        targets.into_iter().partition(|target| target.to_string().contains(flags));
    if chosen.is_empty() {
        let known: Vec<String> = rest.iter().map(Target::to_string).collect();
        bail!("no RUN line has the target {flags:?}; the case has {known:?}");
    }
    Ok(chosen)
}

fn why_none(judge: &Judge, outcomes: &[Outcome], wanted: &Wanted) -> String {
    let describe = |outcome: &Outcome| plain::line(outcome.reason.as_deref().unwrap_or_default());
    if let Some(flaky) = outcomes.iter().find(|outcome| outcome.flaky) {
        format!("its only finding does not repeat: {}", describe(flaky))
    } else if let Some(rejected) = outcomes.iter().find(|it| it.verdict == Verdict::Rejected) {
        format!("it has no finding about the pass, and is not valid input: {}", describe(rejected))
    } else if let ([], Some(function)) = (outcomes, wanted.function) {
        let unchanged = if judge.pass.is_all() { " that a pass changes" } else { "" };
        format!("it has no function {function:?}{unchanged}")
    } else {
        format!("it has no finding with llc {}", judge.llc.version)
    }
}
