//! Taking the functions of a file through the stages.

use std::collections::HashSet;

use anyhow::Result;
use difftest_fold::Step;
use difftest_llc::{Answer, Llc, PassInfo, PassRunner};
use difftest_mir::{Document, Documents};
use difftest_results::{Blame, Outcome, Target, Verdict};
use rayon::prelude::*;

use crate::check_result::Checks;
use crate::decide::decide;
use crate::effort::Effort;
use crate::known::{KnownFault, Matcher, Replayed};
use crate::normalize::Normalizer;
use crate::outputs::FunctionRun;
use crate::pass::Pass;
use crate::reader::{Reader, Source};
use crate::{check, mismatch};

/// Gives verdicts on one pass of one llc, or on all of them.
#[derive(Clone)]
pub struct Judge<'a> {
    pub pass: Pass,
    pub llc: &'a Llc,
    /// Those that are listed for this pass and this llc.
    pub known_faults: Vec<&'a KnownFault>,
    /// Of every pass, since llc may fail in another on the way to this one.
    all_faults: &'a [KnownFault],
    pub(crate) normalizer: Normalizer,
    pub(crate) effort: Effort,
    /// Where the Rust pass avoids them.
    departures: Vec<Step>,
}

impl<'a> Judge<'a> {
    pub fn new(pass: Pass, llc: &'a Llc, normalizer: Normalizer, faults: &'a [KnownFault]) -> Self {
        let known_faults: Vec<_> =
            faults.iter().filter(|it| it.affects(&pass, llc.version)).collect();
        let departures = known_faults.iter().flat_map(|it| it.departures(llc.version)).collect();
        Judge {
            pass,
            llc,
            known_faults,
            all_faults: faults,
            normalizer,
            effort: Effort::Full,
            departures,
        }
    }

    /// A judge for each pass that this one covers.
    pub(crate) fn for_each_pass(&self) -> Result<Vec<Self>> {
        if !self.pass.is_all() {
            return Ok(vec![self.clone()]);
        }
        Ok(self.llc.pipeline()?.ssa_passes().map(|pass| self.for_pass(pass)).collect())
    }

    /// The judge of the one pass that an outcome of this judge is about.
    pub fn for_outcome(&self, outcome: &Outcome) -> Result<Self> {
        if outcome.pass == self.pass.info.argument {
            return Ok(self.clone());
        }
        Ok(self.for_pass(Pass::named(&outcome.pass)?.in_llc(self.llc)?.info))
    }

    /// The judge of one pass that this one covers.
    pub(crate) fn for_pass(&self, pass: PassInfo) -> Self {
        Judge::new(Pass::of(pass), self.llc, self.normalizer, self.all_faults)
    }

    /// The same judge, with its llc under other limits or settings.
    pub fn with_llc(&self, llc: &'a Llc) -> Self {
        Judge { llc, ..self.clone() }
    }

    pub fn runner(&self, target: &'a Target) -> PassRunner<'a> {
        PassRunner { llc: self.llc, pass: self.pass.info, target }
    }

    /// One outcome for each function of the source, in its order. Under [`Pass::ALL`] each pass
    /// runs alone on the source, and has an outcome for each function that it changes.
    pub fn judge(&self, source: Source, target: &Target) -> Result<Vec<Outcome>> {
        Ok(self.judge_all(&[source], target, |_, _| true)?.concat())
    }

    /// The outcomes of each source, for the functions that `wanted` takes by file and name.
    /// Sources share one llc wherever they can.
    pub fn judge_all(
        &self,
        sources: &[Source],
        target: &Target,
        wanted: impl Fn(&str, &str) -> bool,
    ) -> Result<Vec<Vec<Outcome>>> {
        if !self.pass.is_all() {
            return self.judge_one_pass(sources, target, &wanted);
        }
        let mut outcomes = vec![Vec::<Outcome>::new(); sources.len()];
        for judge in self.for_each_pass()? {
            let judged = judge.judge_one_pass(sources, target, &wanted)?;
            for (kept, mut judged) in outcomes.iter_mut().zip(judged) {
                // What cannot be read is the same for every pass.
                let unread = kept.iter().filter(|it| is_unread(it));
                let unread: HashSet<_> = unread.map(|it| (&it.function, &it.reason)).collect();
                judged.retain(|it| {
                    !it.is_untouched() && !unread.contains(&(&it.function, &it.reason))
                });
                kept.extend(judged);
            }
        }
        Ok(outcomes)
    }

    fn judge_one_pass(
        &self,
        sources: &[Source],
        target: &Target,
        wanted: &impl Fn(&str, &str) -> bool,
    ) -> Result<Vec<Vec<Outcome>>> {
        let mut files: Vec<Documents> = sources.iter().map(|it| Documents::split(it.mir)).collect();
        let is_empty: Vec<bool> = files.iter().map(|file| file.functions.is_empty()).collect();
        for (file, source) in files.iter_mut().zip(sources) {
            if !file.functions_name_each_other() {
                file.functions.retain(|function| wanted(source.name, &function.name));
            }
        }
        let answers = self.runner(target).run_on_files(&files)?;
        let mut outcomes = Vec::new();
        for (at, (answers, source)) in answers.into_iter().zip(sources).enumerate() {
            let mut judged = if is_empty[at] {
                vec![self.rejected_file(source.name, target, "the file has no machine function")]
            } else {
                self.judge_answers(*source, target, &files[at].functions, answers, Some(self.llc))?
            };
            judged.retain(|outcome| wanted(source.name, &outcome.function));
            outcomes.push(judged);
        }
        Ok(outcomes)
    }

    /// The outcome of a source's only function, for which llc has already answered. llc is not
    /// started again, so only our own verifier sees our output.
    pub fn judge_answer(
        &self,
        source: Source,
        target: &Target,
        answer: Answer,
    ) -> Result<Option<Outcome>> {
        let functions = Documents::split(source.mir).functions;
        Ok(self.judge_answers(source, target, &functions, vec![answer], None)?.pop())
    }

    /// The one row for a file in which no function could even be named.
    pub fn rejected_file(&self, file: &str, target: &Target, reason: &str) -> Outcome {
        let (pass, reason) = (self.pass.info.argument.into(), Some(reason.into()));
        let outcome = Outcome::new(file, &target.to_string(), "", Verdict::Rejected);
        Outcome { pass, blame: Some(Blame::Input), reason, ..outcome }
    }

    pub(crate) fn judge_answers(
        &self,
        source: Source,
        target: &Target,
        functions: &[Document],
        answers: Vec<Answer>,
        verifier: Option<&Llc>,
    ) -> Result<Vec<Outcome>> {
        let mir = self.llc.in_our_numbers(source.mir);
        let file = Reader::of_input(Source { mir: &mir, ..source }, target, self.llc.release());
        self.judge_read(&file, functions, answers, verifier)
    }

    pub(crate) fn judge_read(
        &self,
        file: &Reader,
        functions: &[Document],
        answers: Vec<Answer>,
        verifier: Option<&Llc>,
    ) -> Result<Vec<Outcome>> {
        // Only the mismatches wait, so that a large file's functions are never all in memory.
        let begin = |(function, answer)| {
            let run = FunctionRun::new(function, answer, file, &self.pass, &self.normalizer);
            let run = FunctionRun { effort: self.effort, ..run };
            match check::in_memory(&run) {
                Some(checks) => (Some(self.conclude(run, checks, file)), None),
                None => (None, Some(run)),
            }
        };
        let (early, waiting): (Vec<_>, Vec<_>) =
            functions.par_iter().zip(answers).map(begin).unzip();
        let waiting: Vec<FunctionRun> = waiting.into_iter().flatten().collect();
        let checks = mismatch::check(&waiting, file, verifier)?;
        let late =
            waiting.into_par_iter().zip(checks).map(|(run, it)| self.conclude(run, it, file));
        let mut late = late.collect::<Vec<_>>().into_iter();
        Ok(early.into_iter().filter_map(|outcome| outcome.or_else(|| late.next())).collect())
    }

    fn conclude(&self, run: FunctionRun, checks: Checks, file: &Reader) -> Outcome {
        let (normalizer, release) = (&self.normalizer, self.llc.version);
        let replayed = Replayed::of(&run, &self.departures, normalizer);
        let FunctionRun { name, answer, texts, input, outputs, .. } = run;
        let decided = decide(checks, name, input.as_ref(), file);
        let gpu = input.map(|input| input.subtarget);
        drop(outputs);
        let outcome = Outcome {
            pass: self.pass.info.argument.to_owned(),
            respelled: normalizer.respelled(&texts, gpu, &answer.left_out),
            flaky: answer.flaky,
            left_out: answer.left_out,
            ..decided
        }
        .with_texts(texts);
        let explains_doubts = matches!(self.effort, Effort::Doubting);
        let matcher =
            Matcher { outcome: &outcome, replayed, release, explains_doubts, file, normalizer };
        Outcome { known: matcher.find(&self.known_faults).map(|it| it.id.clone()), ..outcome }
    }
}

pub(crate) fn is_unread(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Rejected | Verdict::Unsupported)
}
