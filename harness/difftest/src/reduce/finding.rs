//! Choosing the finding of a case that is to be reduced.

use anyhow::{Context, Result, bail};
use difftest_judge::Judge;
use difftest_llc::Clang;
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
            let inputs = case.inputs(judge.runner(&target), clang)?;
            let is_wanted =
                |name: &str| name.is_empty() || wanted.function.is_none_or(|it| it == name);
            let outcomes = judge.judge_program(name, &inputs, &target, is_wanted)?.outcomes;
            let (found, rest): (Vec<Outcome>, _) = outcomes.into_iter().partition(can_be_reduced);
            let count = found.len();
            others.extend(rest);
            if let Some(outcome) = found.into_iter().min_by_key(rank) {
                let mir = inputs.runs[outcome.instance].clone();
                findings.push((Finding { mir, target, outcome }, count - 1));
            }
        }
        let worst = findings.into_iter().min_by_key(|(finding, _)| rank(&finding.outcome));
        worst.with_context(|| why_none(judge, &others, wanted))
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
    let lines = if wanted.target.is_some() { Lines::All } else { Lines::ForThePass };
    let targets = case.targets(judge.pass.info, lines, wanted.fallback)?.at_least_one()?;
    let Some(flags) = wanted.target else { return Ok(targets) };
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
        format!("it has no function {function:?}")
    } else {
        format!("it has no finding with llc {}", judge.llc.version)
    }
}
