//! Comparing a run with an earlier one, or with another llc's.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};

use crate::counterpart::Counterparts;
use crate::{
    ALL_PASSES, Blame, Change, Comparison, Counts, Outcome, Run, Spool, Status, Texts, Verdict,
    fields, file,
};

pub struct Baseline {
    /// A copy, so that the new report may replace the baseline's own file.
    spool: Spool,
    counterparts: Counterparts,
    run: Run,
    path: Option<String>,
}

impl Baseline {
    pub fn new(spool: Spool, run: Run, path: Option<String>) -> Self {
        Self { counterparts: Counterparts::of(&spool), spool, run, path }
    }

    /// Call it before the run, so that a damaged baseline fails early.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let mut spool = Spool::new(tempfile::tempfile()?);
            let run = file::read(path, |outcome| Ok(spool.push(&outcome)?))?;
            Ok(Self::new(spool, run, Some(path.display().to_string())))
        };
        open().context("cannot use the baseline")
    }

    pub fn comparison(&self) -> Comparison {
        let functions = self.spool.count();
        Comparison { llc: self.run.llc.clone(), baseline: self.path.clone(), functions }
    }

    /// Sets the `change` of each result in one batch.
    pub fn compare(&self, batch: &mut Vec<Outcome>, run: &Run) -> Result<()> {
        let earlier = self.counterparts.find(&self.spool, batch)?;
        let took_program = |now: &Outcome| {
            earlier.iter().any(|it| {
                now.has_program_of(it)
                    && it.instance == now.instance
                    && it.verdict != Verdict::Rejected
            })
        };
        let by_identity: HashMap<_, _> = earlier.iter().map(|it| (it.identity(), it)).collect();
        let version = |run: &Run| run.llc.as_ref().map(|llc| llc.version.clone());
        let setting = Setting { run, is_other_llc: version(run) != version(&self.run) };
        if run.pass.as_deref() == Some(ALL_PASSES) {
            batch.extend(untouched_since(&earlier, batch));
        }
        for now in batch {
            let before = by_identity.get(&now.identity()).copied();
            let took_function = before
                .is_some_and(|it| it.llc_hash.is_some() && it.has_input_of(now) == Some(true));
            // What one llc takes is not at fault when another refuses it.
            if now.verdict == Verdict::Rejected
                && setting.is_other_llc
                && (took_function || took_program(now))
            {
                now.blame = None;
            }
            if let Some(texts) = &mut now.texts {
                texts.before = None;
            }
            let change = match before {
                Some(before) => change(now, before, setting),
                None => Change::added(now.is_finding(run)),
            };
            now.change = Some(Box::new(change));
        }
        Ok(())
    }
}

/// Under `all`, a pass that changes nothing has no row. But where the baseline has a finding, that
/// is how it was fixed.
fn untouched_since(earlier: &[Outcome], batch: &[Outcome]) -> Vec<Outcome> {
    let present: HashSet<_> = batch.iter().map(Outcome::identity).collect();
    // After any of these, llc may not have come to the pass.
    let stops = [Verdict::Invalid, Verdict::Crash, Verdict::Timeout, Verdict::Rejected];
    let mut went_through: HashMap<&str, Option<&Outcome>> = HashMap::new();
    for now in batch {
        let other_row = went_through.entry(&now.function).or_insert(Some(now));
        *other_row = other_row.filter(|_| !stops.contains(&now.verdict));
    }
    let gone = earlier
        .iter()
        .filter(|it| it.verdict.is_finding(false) && !present.contains(&it.identity()));
    let row = |before: &Outcome| {
        let now = (*went_through.get(&*before.function)?)?;
        Some(Outcome {
            pass: before.pass.clone(),
            instance: before.instance,
            program_hash: now.program_hash.clone(),
            reason: Some("the pass no longer changes the function".to_owned()),
            ..Outcome::new(&now.file, &now.target, &now.function, Verdict::Equivalent)
        })
    };
    gone.filter_map(row).collect()
}

#[derive(Clone, Copy)]
struct Setting<'a> {
    run: &'a Run,
    is_other_llc: bool,
}

/// Also gives `now` the texts that its page needs.
fn change(now: &mut Outcome, before: &Outcome, Setting { run, is_other_llc }: Setting) -> Change {
    // A refusal ended because this llc knows more, unless the case was mended.
    let was_unread = matches!(before.verdict, Verdict::Rejected | Verdict::Unsupported)
        && (is_other_llc || before.blame.is_none());
    let other_input =
        now.has_input_of(before) == Some(false) && !(was_unread && before.counts.is_none());
    let relowered = other_input && now.has_program_of(before);
    let edited = other_input && !relowered;
    let same_text = now.has_output_of(before);
    let fields = same_text
        .filter(|_| !edited)
        .map(|same| fields_between(before, now, same))
        .unwrap_or_default();
    let moved = !edited && same_text == Some(false) || !fields.is_empty();

    let (is_finding, was_finding) = (now.is_finding(run), before.is_finding(run));
    let is_fixed = was_finding && !is_finding && !was_unread;
    if moved || is_fixed {
        recover_texts(now, before, moved);
    }
    let counts_before = if moved { true_counts(before, now) } else { None };
    let lost_fold = !relowered && !was_wrong(before) && folds_less(now, counts_before);
    let status = match is_finding {
        _ if lost_fold => Status::New,
        true if was_finding && fields.is_empty() && same_finding(now, before) => Status::Unchanged,
        true => Status::New,
        false if is_fixed => Status::Fixed,
        false => Status::Unchanged,
    };
    Change {
        status,
        edited,
        relowered,
        moved,
        fields,
        lost_fold,
        added: false,
        verdict_before: Some(before.verdict).filter(|&it| it != now.verdict),
        cause_before: before.cause.clone().filter(|_| status == Status::Fixed),
        counts_before,
    }
}

fn fields_between(before: &Outcome, now: &Outcome, is_same_text: bool) -> Vec<String> {
    let from_text = || Some(fields::meaningful(before.texts.as_ref()?.llc.as_ref()?));
    let both = before.fields.clone().or_else(from_text).zip(now.fields.as_ref());
    both.map(|(before, now)| fields::moved(&before, now, is_same_text)).unwrap_or_default()
}

/// A result without `fields` counted the users of a rewritten instruction too. Without its text,
/// only its length and whether it folded at all can be trusted.
fn true_counts(before: &Outcome, now: &Outcome) -> Option<Counts> {
    let counts = before.counts?;
    if before.fields.is_some() {
        return Some(counts);
    }
    let texts = now.texts.as_deref();
    let input = before.texts.as_deref().or(texts).and_then(|texts| texts.input.as_ref());
    let measured = input.zip(texts.and_then(|texts| texts.before.as_ref())).map(Counts::measure);
    let folded = counts.folded.min(now.counts?.folded.max(1));
    measured.or(Some(Counts { folded, ..counts }))
}

/// Giving up a wrong fold is a fix.
fn was_wrong(before: &Outcome) -> bool {
    matches!(before.blame, Some(Blame::Llc | Blame::Both)) || before.known.is_some()
}

fn folds_less(now: &Outcome, before: Option<Counts>) -> bool {
    now.counts.zip(before).is_some_and(|(now, before)| now.folds_less_than(before))
}

/// Nobody has looked at a wrong output that has changed, and it may hold a second fault.
fn same_finding(now: &Outcome, before: &Outcome) -> bool {
    let same_cause =
        || now.llc_hash == before.llc_hash && (before.cause.is_none() || now.cause == before.cause);
    // However a refusal is worded, the pass was not tested either time.
    if now.verdict == Verdict::Rejected {
        return before.verdict == Verdict::Rejected;
    }
    (now.verdict, now.blame) == (before.verdict, before.blame)
        && (now.known.is_some() || before.known.is_none())
        && now.has_output_of(before).unwrap_or_else(same_cause)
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
    use crate::testing::{FOLDED, INPUT, outcome, text};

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
