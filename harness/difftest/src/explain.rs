//! Judging every pass on one program, to name the first that is wrong.

use anyhow::{Result, bail};
use difftest_judge::Judge;
use difftest_llc::{Clang, PassRun};
use difftest_results::{Outcome, SkipReason, Skipped, Stage, Target, Verdict};
use difftest_system::plain;

use crate::case::Case;

const MAX_LOG_LINES: usize = 12;

/// What was judged.
#[non_exhaustive]
pub struct Explained {
    /// It is only the pass that llc died in, if that came before the passes on SSA form.
    pub pipeline: Vec<Stage>,
    pub skipped: Vec<Skipped>,
}

/// Gives `record` the outcomes of the passes that `judge` covers, in llc's order. It is an error
/// if the program does not compile, unless that is a crash or a hang of llc.
pub fn explain(
    judge: &Judge,
    clang: &Clang,
    name: &str,
    case: &Case,
    target: &Target,
    mut record: impl FnMut(Vec<Outcome>) -> Result<()>,
) -> Result<Explained> {
    let mut record = |outcomes| record(case.label(outcomes, clang));
    match case.trace(judge, target, clang)? {
        Ok(trace) => {
            judge.judge_trace(name, &trace, |_| true, record)?;
            let skipped =
                trace.pipeline().is_global_isel().then(|| SkipReason::GenericPasses.of(name));
            let selector = trace.unjudged().find_map(|it| it.culprit).map(|it| it.0);
            let pipeline = selector.iter().chain(trace.runs()).map(stage).collect();
            Ok(Explained { pipeline, skipped: skipped.into_iter().collect() })
        }
        Err(untraced) => {
            let pipeline = untraced.culprit.iter().map(|it| stage(&it.0)).collect();
            let outcome = judge.judge_untraced(name, target, untraced);
            if outcome.verdict == Verdict::Rejected {
                let [reason, log] = [outcome.reason, outcome.log].map(Option::unwrap_or_default);
                bail!("{}", format!("{reason}\n{}", plain::block(&log, MAX_LOG_LINES)).trim_end());
            }
            record(vec![outcome]).map(|()| Explained { pipeline, skipped: Vec::new() })
        }
    }
}

fn stage(run: &PassRun) -> Stage {
    let (pass, name) = (run.pass.argument.to_owned(), run.pass.name.to_owned());
    Stage { pass, instance: run.instance, name }
}
