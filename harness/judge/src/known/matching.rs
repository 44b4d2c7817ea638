//! Finding the listed fault behind a finding.
//!
//! A fault has to account for everything that went wrong in the function, so that it excuses no
//! other. A replay of the listed faults settles that. Where it cannot, a symptom's patterns have
//! to fit, and the rest of the function has to pass the checks. A pass without a Rust side has
//! only that second way, with the input as the model.

use std::borrow::Cow;

use difftest_mir::Function;
use difftest_results::{Blame, Outcome, Side, Text, Texts, Verdict, Version};

use super::lines::{accounts_for, lines_only_in, mended};
use super::list::{KnownFault, Pattern, Symptom};
use super::replay::{Replayed, Tracing};
use super::undo::undone;
use crate::normalize::Normalizer;
use crate::reader::{Reader, Source};
use crate::{check, own_fields, panics};

pub(crate) struct Matcher<'a> {
    pub outcome: &'a Outcome,
    pub replayed: Replayed,
    pub release: Version,
    /// Whether a doubt may be put down to a listed miscompile, by patterns alone. That is too loose
    /// for a run, but spares a search hundreds of cases of one fault.
    pub explains_doubts: bool,
    /// Has the input, beside whose IR other printings of the function are read back.
    pub file: &'a Reader<'a>,
    pub normalizer: &'a Normalizer,
}

impl Matcher<'_> {
    pub(crate) fn find<'f>(&self, faults: &[&'f KnownFault]) -> Option<&'f KnownFault> {
        let outcome = self.outcome;
        let with_symptom = |fits: &dyn Fn(&Symptom) -> bool| {
            faults.iter().copied().find(|fault| fault.symptoms_in(self.release).any(fits))
        };
        let is_undecided = matches!(outcome.verdict, Verdict::Differs | Verdict::Equivalent);
        let is_llc_at_fault = outcome.blame == Some(Blame::Llc);
        // An llc that dies after printing has done more than a replay does.
        let has_ended_well = !matches!(outcome.verdict, Verdict::Crash | Verdict::Timeout);
        match &self.replayed.tracing {
            _ if outcome.flaky => None,
            _ if is_llc_at_fault && !outcome.has_rust_side() => {
                with_symptom(&|it| it.verdict == outcome.verdict && self.fits_without_rust(it))
            }
            _ if outcome.verdict == Verdict::Differs
                && !outcome.has_rust_side()
                && self.explains_doubts =>
            {
                with_symptom(&|it| it.verdict == Verdict::Miscompile && self.fits_without_rust(it))
            }
            Tracing::Traced(needed) if has_ended_well && (is_llc_at_fault || is_undecided) => {
                let is_needed = |it: &Symptom| it.is_at_one_of(needed) && self.fits_input(it);
                with_symptom(&|it| is_needed(it) && it.verdict == outcome.verdict)
                    .or_else(|| with_symptom(&is_needed))
            }
            _ if is_llc_at_fault => with_symptom(&|it| self.fits(it) && self.is_all(it)),
            _ => None,
        }
    }

    fn fits(&self, symptom: &Symptom) -> bool {
        let Some(texts) = &self.outcome.texts else { return false };
        let Replayed { departures, tracing, text: replayed } = &self.replayed;
        // Other releases differ from a replay in harmless ways too.
        let is_refuted =
            matches!(tracing, Tracing::Refuted) && self.release.release().has_own_tables();
        let is_all = |ours: Option<&Text>| accounts_for(symptom, texts.llc.as_ref().zip(ours));
        self.outcome.verdict == symptom.verdict
            && (symptom.departure.is_none() || !is_refuted && symptom.is_at_one_of(departures))
            && symptom.message.as_ref().is_none_or(|it| self.fits_messages(it))
            && self.fits_input(symptom)
            && (is_all(texts.rust.as_ref()) || replayed.is_some() && is_all(replayed.as_ref()))
    }

    fn fits_without_rust(&self, symptom: &Symptom) -> bool {
        let fits = symptom.message.as_ref().is_none_or(|it| self.fits_messages(it))
            && self.fits_input(symptom);
        let texts = self.outcome.text(Side::Llc).zip(self.outcome.text(Side::Input));
        let names_lines = symptom.wrong.is_some() || symptom.lost.is_some();
        let Some((llc, input)) = texts.filter(|_| fits && names_lines) else {
            return fits && !names_lines;
        };
        let Some(rest) = undone(llc, input, symptom) else { return false };
        if self.is_as_good_as(input, &self.normalizer.text(rest)) {
            return true;
        }
        // Not every rewrite can be undone alone. Invalid code may also have no behaviour to check,
        // and then the symptom has to name every new line.
        let names_all = || {
            !symptom.also.is_empty()
                && accounts_for(symptom, texts)
                && own_fields::unchecked_change(&self.outcome.pass, input, llc).is_none()
        };
        symptom.verdict != Verdict::Miscompile && (self.alike(input, llc).is_some() || names_all())
    }

    fn fits_input(&self, symptom: &Symptom) -> bool {
        let input = self.outcome.text(Side::Input);
        symptom.input.iter().all(|pattern| input.is_some_and(|it| pattern.is_match(&it.normalized)))
    }

    fn fits_messages(&self, pattern: &Pattern) -> bool {
        match self.outcome.problems.as_slice() {
            [] => self.outcome.reason.as_ref().is_some_and(|reason| pattern.is_match(reason)),
            problems => problems.iter().all(|problem| pattern.is_match(&problem.message)),
        }
    }

    /// Whether llc's output passes the checks, but for this symptom.
    fn is_all(&self, symptom: &Symptom) -> bool {
        let Some(Texts { llc: Some(llc), input, rust, .. }) = self.outcome.texts.as_deref() else {
            return true;
        };
        if self.replayed.text.as_ref().is_some_and(|it| self.is_as_good_as(it, llc)) {
            return true;
        }
        // The replay imitates this fault, so what it does not account for is another.
        if symptom.departure.is_some() && !matches!(self.replayed.tracing, Tracing::Open) {
            return false;
        }
        let keeps_behaviour = symptom.verdict != Verdict::Miscompile
            && rust.iter().chain(input).any(|model| self.alike(model, llc).is_some());
        let is_mended_once = |(wrong, rust): (&Pattern, &Text)| {
            let lines = lines_only_in(llc, rust, Cow::Borrowed).into_iter();
            let mut mended =
                lines.filter(|it| wrong.is_match(it)).filter_map(|it| mended(llc, it, rust));
            mended.any(|it| self.is_as_good_as(rust, &self.normalizer.text(it)))
        };
        keeps_behaviour || symptom.wrong.as_ref().zip(rust.as_ref()).is_some_and(is_mended_once)
    }

    /// Both functions, if `text` has the fields of `model` and behaves as it does.
    fn alike(&self, model: &Text, text: &Text) -> Option<[Function; 2]> {
        own_fields::unchecked_change(&self.outcome.pass, model, text).is_none().then_some(())?;
        let read = |text: &Text| {
            let mir = &self.file.module_of([&*text.raw]);
            self.file.of_output(Source { name: "", mir }).function(&self.outcome.function).ok()
        };
        let (model, text) = (read(model)?, read(text)?);
        panics::catch(|| check::is_equivalent(&model, &text)).ok()?.then_some([model, text])
    }

    /// Whether it also breaks no rule that `model` keeps.
    fn is_as_good_as(&self, model: &Text, text: &Text) -> bool {
        let alike = self.alike(model, text);
        alike.is_some_and(|[model, text]| difftest_check::new_faults(&model, &text).is_empty())
    }
}
