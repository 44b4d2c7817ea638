//! What `explain` says, in the terminal and on its page, to a reader who has never seen MIR.

use difftest_results::{Outcome, Run, Side, Verdict, Version};
use difftest_system::plain;

use crate::commands::{self, Command};
use crate::explanation::{Explanation, JudgedStage, Rewrite};
use crate::{evidence, wording};

/// The oldest release that difftest has been run against.
const OLDEST_RELEASE: Version = Version { major: 17, minor: 0, patch: 6 };
const NEVER_CHECKED: [&str; 3] = [
    "The IR passes, in clang and in llc.",
    "Instruction selection.",
    "All that follows SSA form: register allocation, scheduling and emitting the code.",
];

/// Every line but the commands is safe to print.
#[derive(Default)]
pub(crate) struct Story {
    pub headline: String,
    pub sentences: Vec<String>,
    pub evidence: Vec<String>,
    pub commands: Vec<Command>,
    pub also_convicted: Vec<String>,
    pub not_checked: Vec<String>,
}

impl Story {
    pub(crate) fn of(explanation: &Explanation, run: &Run) -> Story {
        let mut story = Story { headline: explanation.headline(), ..Story::default() };
        let culprit = explanation.culprit().zip(explanation.culprits_stage());
        if let Some((outcome, stage)) = culprit {
            story.convict(outcome, stage, run);
        }
        story.not_checked = NEVER_CHECKED.map(str::to_owned).into();
        story
            .not_checked
            .extend(run.skipped.iter().map(|it| wording::sentence(&plain::line(&it.reason))));
        story
            .not_checked
            .extend(explanation.unjudged.iter().map(|why| format!("Every pass, where {why}.")));
        if let Some((outcome, _)) = culprit.filter(|it| !commands::has_input(it.0)) {
            let function = plain::line(&outcome.function);
            story
                .not_checked
                .push(format!("Every pass on SSA form, on {function}, which never came so far."));
        }
        let (mut total, mut cleared) = (0, 0);
        for stage in &explanation.stages {
            for change in &stage.changes {
                let is_told = |(outcome, its): (&Outcome, &JudgedStage)| {
                    its.stage == stage.stage && plain::line(&outcome.function) == change.function
                };
                match (change.verdict.is_finding(false), change.is_conviction) {
                    (false, _) => cleared += 1,
                    (true, true) if culprit.is_some_and(is_told) => {}
                    (true, true) => story.also_convicted.push(line(stage, change)),
                    (true, false) => {
                        story.not_checked.push(format!("Not cleared: {}", line(stage, change)))
                    }
                }
                total += 1;
            }
        }
        let (runs, changes) =
            (wording::count(explanation.stages.len(), "run"), wording::count(total, "change"));
        if culprit.is_none_or(|it| commands::has_input(it.0)) {
            let cleared = wording::grouped(cleared);
            story.sentences.push(format!(
                "In {runs} of machine passes, the checks cleared {cleared} of {changes}."
            ));
        }
        story
    }

    fn convict(&mut self, outcome: &Outcome, stage: &JudgedStage, run: &Run) {
        let Some(llc) = &run.llc else { return };
        let what = match outcome.verdict {
            Verdict::Miscompile => "changes the result of",
            Verdict::Invalid => "makes invalid code of",
            Verdict::Timeout => "never finishes with",
            _ => "crashes on",
        };
        let (name, function, target) = (&stage.stage.name, &outcome.function, &outcome.target);
        let mut sentences = vec![format!(
            "In {}, the pass \"{name}\" {what} the function {function} ({target}).",
            wording::llc(llc)
        )];
        let listed = run.known_faults.iter().find(|it| Some(&it.id) == outcome.known.as_ref());
        let since = listed.and_then(|it| it.since.as_ref());
        match listed {
            Some(fault) => {
                let since = since.map_or(String::new(), |it| format!(", seen since LLVM {it}"));
                let fixed = fault
                    .fixed_in
                    .as_ref()
                    .map_or(String::new(), |it| format!(" and gone in {it}"));
                sentences.push(format!("This is the known fault {}{since}{fixed}.", fault.id));
                sentences.push(fault.cause.clone());
            }
            None => sentences
                .push("This is not a known fault, so it is worth reporting to LLVM.".into()),
        }
        if outcome.source.is_none() && outcome.text(Side::Llc).is_some() {
            sentences.push(
                "No debug information gives its source line; compile with -g for that.".into(),
            );
        }
        self.sentences = sentences.iter().map(|it| plain::escaped(it)).collect();
        self.evidence = evidence::lines(outcome, run);
        if commands::has_input(outcome) {
            let good = release_before(since.and_then(|it| it.parse().ok()));
            self.commands = vec![
                commands::bisect(outcome, run, llc, &good),
                commands::reduce(outcome, run, llc),
            ];
        }
    }
}

/// Where to start a bisect. A late start is more likely to know the GPU.
fn release_before(since: Option<Version>) -> String {
    match since {
        Some(since) if since.major > OLDEST_RELEASE.major => (since.major - 1).to_string(),
        _ => OLDEST_RELEASE.to_string(),
    }
}

fn line(stage: &JudgedStage, Rewrite { function, verdict, known, why, .. }: &Rewrite) -> String {
    let known = known.as_ref().map_or(String::new(), |id| format!(", known as {id}"));
    format!("{} on {function} ({verdict}{known}): {why}", stage.title())
}
