//! Comparing a run with an earlier one, or with another llc's.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};

use crate::results::{
    Blame, Change, Comparison, Outcome, Run, Spool, Status, Texts, Verdict, file,
};

pub(crate) struct Baseline {
    /// A copy, so that the new report may replace the baseline's own file.
    spool: Spool,
    run: Run,
    path: Option<String>,
}

impl Baseline {
    pub(super) fn new(spool: Spool, run: Run, path: Option<String>) -> Self {
        Self { spool, run, path }
    }

    /// Call it before the run, so that a damaged baseline fails early.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let mut spool = Spool::new(tempfile::tempfile()?);
            let run = file::read(path, |outcome| Ok(spool.push(&outcome)?))?;
            Ok(Self::new(spool, run, Some(path.display().to_string())))
        };
        open().context("cannot use the baseline")
    }

    pub(super) fn comparison(&self) -> Comparison {
        let functions = self.spool.len();
        Comparison { llc: self.run.llc.clone(), baseline: self.path.clone(), functions }
    }

    /// Sets the `change` of each result in one batch.
    pub(super) fn compare(&self, batch: &mut [Outcome], strict: bool) -> Result<()> {
        let earlier = self.spool.batch_of(&batch[0])?;
        let earlier: HashMap<_, _> = earlier.iter().map(|it| (it.function.as_str(), it)).collect();
        for now in batch {
            let before = earlier.get(now.function.as_str()).copied();
            let change = change(now, before, strict);
            if let Some(texts) = &mut now.texts {
                texts.before = None;
            }
            if let Some(before) = before.filter(|_| change.moved || change.status == Status::Fixed)
            {
                recover_texts(now, before, change.moved);
            }
            now.change = Some(Box::new(change));
        }
        Ok(())
    }
}

fn change(now: &Outcome, before: Option<&Outcome>, strict: bool) -> Change {
    let differ = |a: &Option<String>, b: &Option<String>| a.is_some() && b.is_some() && a != b;
    let other_input = before.filter(|before| differ(&now.input_hash, &before.input_hash));
    let relowered = other_input.is_some_and(|before| {
        now.program_hash.is_some() && now.program_hash == before.program_hash
    });
    let edited = other_input.is_some() && !relowered;
    let moved_from = before.filter(|before| !edited && differ(&now.llc_hash, &before.llc_hash));
    let lost_fold = !relowered && moved_from.is_some_and(|before| lost_a_fold(now, before));
    let finding_before = before.filter(|before| before.verdict.is_finding(strict));
    let status = match (now.verdict.is_finding(strict), finding_before) {
        _ if lost_fold => Status::New,
        (true, Some(before)) if same_finding(now, before) => Status::Unchanged,
        (true, _) => Status::New,
        (false, Some(_)) => Status::Fixed,
        (false, None) => Status::Unchanged,
    };
    Change {
        status,
        edited,
        relowered,
        moved: moved_from.is_some(),
        lost_fold,
        added: before.is_none(),
        verdict_before: before.map(|before| before.verdict).filter(|&it| it != now.verdict),
        cause_before: finding_before
            .filter(|_| status == Status::Fixed)
            .and_then(|it| it.cause.clone()),
        counts_before: moved_from.and_then(|before| before.counts),
    }
}

fn lost_a_fold(now: &Outcome, before: &Outcome) -> bool {
    // Giving up a wrong fold is a fix.
    let was_wrong =
        matches!(before.blame, Some(Blame::Llc | Blame::Both)) || before.known.is_some();
    !was_wrong && now.counts.zip(before.counts).is_some_and(|(now, it)| now.folds_less_than(it))
}

fn same_finding(now: &Outcome, before: &Outcome) -> bool {
    let same_output = now.llc_hash.is_some() && now.llc_hash == before.llc_hash;
    let same_fault = match now.verdict {
        // Here the text is the finding, and nobody has looked at the new one.
        Verdict::Differs | Verdict::Equivalent => now.llc_hash == before.llc_hash,
        _ => same_output || before.cause.is_none() || now.cause == before.cause,
    };
    (now.verdict, now.blame) == (before.verdict, before.blame) && same_fault
}

/// A large run keeps no text for a match. But a match is what the Rust pass prints, which the other
/// run has, and the hashes confirm it.
fn recover_texts(now: &mut Outcome, before: &Outcome, moved: bool) {
    let earlier = before.texts.as_deref();
    if now.texts.is_none() && now.input_hash == before.input_hash {
        let output = earlier.and_then(|texts| texts.rust.clone());
        now.texts = output.filter(|text| Some(text.hash()) == now.llc_hash).map(|output| {
            let input = earlier.and_then(|texts| texts.input.clone());
            Box::new(Texts { input, llc: Some(output.clone()), rust: Some(output), before: None })
        });
    }
    if let Some(texts) = now.texts.as_mut().filter(|_| moved) {
        let candidates = [earlier.and_then(|texts| texts.llc.as_ref()), texts.rust.as_ref()];
        texts.before =
            candidates.into_iter().flatten().find(|it| Some(it.hash()) == before.llc_hash).cloned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::testing::{FOLDED, INPUT, outcome, text};

    fn match_without_texts() -> Outcome {
        Outcome { texts: None, ..outcome("f", Verdict::Match, [INPUT, FOLDED, FOLDED]) }
    }

    #[test]
    fn the_output_of_an_earlier_match_is_the_rust_output() {
        let mut now = outcome("f", Verdict::Equivalent, [INPUT, INPUT, FOLDED]);
        recover_texts(&mut now, &match_without_texts(), true);
        assert_eq!(now.texts.unwrap().before, Some(text(FOLDED)));
    }

    #[test]
    fn a_new_match_takes_its_texts_from_the_baseline() {
        let mut now = match_without_texts();
        recover_texts(&mut now, &outcome("f", Verdict::Differs, [INPUT, INPUT, FOLDED]), true);
        let texts = now.texts.unwrap();
        assert_eq!((texts.before, texts.llc), (Some(text(INPUT)), Some(text(FOLDED))));
    }

    #[test]
    fn text_with_another_hash_is_not_passed_off_as_llcs() {
        let mut now = outcome("f", Verdict::Match, [INPUT, INPUT, INPUT]);
        recover_texts(&mut now, &match_without_texts(), true);
        assert_eq!(now.texts.unwrap().before, None);
    }
}
