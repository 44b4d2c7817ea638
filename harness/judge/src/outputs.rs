//! The first stage: what llc and the Rust pass make of one function.

use difftest_amdgpu::{Opcode, RegClass};
use difftest_fold::{Step, StepKind, Trace};
use difftest_llc::{Answer, Failure, FailureKind};
use difftest_mir::{Document, Function, Style, print_function};
use difftest_results::{Side, Text, Texts, fields};

use crate::effort::Effort;
use crate::normalize::Normalizer;
use crate::panics;
use crate::pass::Pass;
use crate::reader::{Reader, Unreadable};

/// One run of the pass on one function, by both sides.
pub(crate) struct FunctionRun<'a> {
    pub name: &'a str,
    pub pass: Pass,
    pub effort: Effort,
    /// Its output has moved to `texts`.
    pub answer: Answer,
    pub texts: Texts,
    /// None if it cannot be read.
    pub input: Option<Function>,
    pub outputs: Outputs,
}

pub(crate) enum Outputs {
    /// The Rust output, which is llc's too.
    Same(Box<Function>),
    /// The sides differ, or there is no Rust side.
    Mismatch {
        /// Where the Rust pass avoided a fault of llc that could account for the difference.
        departures: Vec<Step>,
        /// The Rust output as llc can read it, unless the pass changed nothing.
        for_llc: Option<String>,
    },
    /// llc would not take the input. Our own parser may say where in the user's file.
    Refused {
        failure: Failure,
        place: Option<String>,
    },
    Unreadable(Unreadable),
    NotSsa,
    Panicked(String),
    /// The Rust pass used up its budget.
    OutOfBudget,
}

impl<'a> FunctionRun<'a> {
    pub(crate) fn new(
        written: &'a Document,
        mut answer: Answer,
        reader: &Reader,
        pass: &Pass,
        normalizer: &Normalizer,
    ) -> Self {
        let (name, llc) = (&*written.name, answer.output.take().map(|it| normalizer.text(it)));
        let (mut texts, mut input) = (Texts { llc, ..Texts::default() }, None);
        let outputs = panics::catch(|| {
            let read = reader.function(name).map(|function| &*input.insert(function));
            // An input is printed to look like the outputs, unless llc printed it and they are llc's.
            let needs_printing = pass.has_rust_side() || !reader.is_of_printed();
            let printable = read.as_ref().ok().filter(|_| needs_printing);
            texts.input = printable.map(|it| text_of(it, &texts, normalizer));
            match (read, &answer.failure) {
                (read, Some(it)) if it.kind == FailureKind::Refused => refused(it, read, reader),
                (Err(_), _) if texts.llc.as_ref().is_some_and(says_not_ssa) => Outputs::NotSsa,
                (Err(error), _) => Outputs::Unreadable(error),
                (Ok(input), _) if !input.is_ssa() => Outputs::NotSsa,
                (Ok(input), _) => run_rust_side(input, &mut texts, pass, normalizer),
            }
        });
        texts.input.get_or_insert_with(|| normalizer.text(written.text.to_owned()));
        FunctionRun {
            name,
            pass: *pass,
            effort: Effort::Full,
            answer,
            texts,
            input,
            outputs: outputs.unwrap_or_else(Outputs::Panicked),
        }
    }
}

fn run_rust_side(
    input: &Function,
    texts: &mut Texts,
    pass: &Pass,
    normalizer: &Normalizer,
) -> Outputs {
    let Some((output, replay)) = pass.run(input, &[]) else {
        return Outputs::Mismatch { departures: Vec::new(), for_llc: None };
    };
    if replay.trace.ran_out_of_budget() {
        return Outputs::OutOfBudget;
    }
    texts.rust = Some(text_of(&output, texts, normalizer));
    let both = texts.rust.as_ref().zip(texts.llc.as_ref());
    if both.is_some_and(|(ours, theirs)| agree(ours, theirs)) {
        return Outputs::Same(Box::new(output));
    }
    // No listed fault changes a field.
    let has_same_fields = both.is_none_or(|(ours, theirs)| keeps_fields(ours, theirs));
    Outputs::Mismatch {
        departures: departures(&replay.trace).filter(|_| has_same_fields).collect(),
        for_llc: (!texts.is_unchanged(Side::Rust))
            .then(|| print_function(&output, Style::Readable)),
    }
}

/// The normalized texts are the same, and so are the fields that those leave out.
pub(crate) fn agree(ours: &Text, theirs: &Text) -> bool {
    ours.normalized == theirs.normalized && keeps_fields(ours, theirs)
}

fn keeps_fields(ours: &Text, theirs: &Text) -> bool {
    ours.raw == theirs.raw || fields::first_changed(&ours.raw, &theirs.raw).is_none()
}

pub(crate) fn departures(trace: &Trace) -> impl Iterator<Item = Step> {
    trace.steps().filter(|step| step.kind() == StepKind::Departure)
}

/// Prints a function, and normalizes it unless that very text has been normalized already.
pub(crate) fn text_of(function: &Function, known: &Texts, normalizer: &Normalizer) -> Text {
    let raw = print_function(function, Style::Full);
    match [&known.llc, &known.input].into_iter().flatten().find(|it| it.raw == raw) {
        Some(same) => Text { raw, normalized: same.normalized.clone() },
        None => normalizer.text(raw),
    }
}

pub(crate) fn says_not_ssa(printed: &Text) -> bool {
    printed.raw.lines().any(|line| line.starts_with("isSSA:") && line.ends_with("false"))
}

/// The input is not at fault for a name or a spelling that another release takes.
fn refused(failure: &Failure, input: Result<&Function, Unreadable>, reader: &Reader) -> Outputs {
    let mut failure = failure.clone();
    let error = match input {
        Err(error) => Some(error),
        Ok(input) if input.unknown_names().all(is_of_some_release) => {
            let is_foreign = !reader.release.has_own_tables() || input.unknown_names().count() > 0;
            failure.is_unknown_to_llc |= is_foreign && failure.construct.is_some();
            None
        }
        Ok(input) => reader.first_unknown_name(&input.name).filter(|_| input.is_ssa()),
    };
    Outputs::Refused { failure, place: error.and_then(|it| it.log) }
}

/// Takes an entry of [`Function::unknown_names`].
fn is_of_some_release(entry: &str) -> bool {
    let name = entry.rsplit(' ').next().unwrap_or(entry);
    Opcode::of_any_release(name).is_some() || RegClass::of_any_release(name).is_some()
}
