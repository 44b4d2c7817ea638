//! Judging any output against its input. The output takes llc's place, and there is no Rust side.

use std::collections::HashSet;

use difftest_amdgpu::Release;
use difftest_mir::{Documents, ErrorKind, Function};
use difftest_results::{Outcome, Side, Target, Texts, Verdict, fields};
use rayon::prelude::*;

use crate::check;
use crate::check_result::{CheckResult, Checks};
use crate::decide::decide;
use crate::effort::Effort;
use crate::normalize::Normalizer;
use crate::outputs::text_of;
use crate::panics;
use crate::pass::Pass;
use crate::reader::{Reader, Source};
use crate::reason::Reason;

/// One outcome for each function that either text has.
pub fn judge_pair(
    pair: [Source; 2],
    target: &Target,
    release: Release,
    normalizer: &Normalizer,
) -> Vec<Outcome> {
    Pass::SI_FOLD_OPERANDS.judge_pair(pair, target, release, normalizer)
}

impl Pass {
    /// [`judge_pair`] for the work of this pass, which may set the fields that it is there to set.
    pub fn judge_pair(
        &self,
        [before, after]: [Source; 2],
        target: &Target,
        release: Release,
        normalizer: &Normalizer,
    ) -> Vec<Outcome> {
        let mut seen = HashSet::new();
        let functions =
            [before, after].into_iter().flat_map(|it| Documents::split(it.mir).functions);
        let names: Vec<String> =
            functions.map(|it| it.name).filter(|it| seen.insert(it.clone())).collect();
        let inputs = Reader::of_input(before, target, release);
        let outputs = inputs.of_output(after);
        let judge = |name: &String| {
            let mut texts = Texts::default();
            let checks = panics::catch(|| {
                check_pair(name, self, [&inputs, &outputs], normalizer, &mut texts)
                    .unwrap_or_else(|it| Checks::of_llc(*it))
            });
            let decided = decide(checks.unwrap_or_else(Checks::panicked), name, None, &inputs);
            Outcome { pass: self.info.argument.to_owned(), ..decided }.with_texts(texts)
        };
        names.par_iter().map(judge).collect()
    }
}

/// An error says why the two cannot be compared. `texts` gets those that can be read.
fn check_pair(
    name: &str,
    pass: &Pass,
    [inputs, outputs]: [&Reader; 2],
    normalizer: &Normalizer,
    texts: &mut Texts,
) -> Result<Checks, Box<CheckResult>> {
    // Both go through our printer, since either may have been written by hand.
    let input = read(inputs, name, Verdict::Rejected)?;
    let before = texts.input.insert(text_of(&input, texts, normalizer)).clone();
    if !input.is_ssa() {
        return Err(CheckResult::faulty(Verdict::Rejected, Reason::NotSsaForChecks).into());
    }
    let output = read(outputs, name, Verdict::Invalid)?;
    let after = texts.llc.insert(text_of(&output, texts, normalizer));
    let result = match before.normalized == after.normalized {
        true => CheckResult::unchanged(),
        false => check::output(&input, &output, Side::Llc, Effort::Full),
    };
    let mut result = check::with_fields(result, pass, &before, after);
    if result.fault.is_none() && result.reason.is_none() {
        let field = fields::first_changed_from_ir(
            [inputs.document(name), &before.raw],
            outputs.document(name),
        );
        result.reason = changed_attribute([(inputs, &input), (outputs, &output)])
            .map(Reason::AttributesDiffer)
            .or(field.map(|it| Reason::FieldsDiffer(it.into())));
    }
    let unknown = input.unknown_names().chain(output.unknown_names()).map(str::to_owned).collect();
    Ok(Checks { unknown, ..Checks::of_llc(result) })
}

/// An output may come without its IR. llc adds the target's attributes to any function.
fn changed_attribute(sides: [(&Reader, &Function); 2]) -> Option<String> {
    let [old, new] = sides.map(|(reader, function)| reader.ir_attributes(&function.name));
    let (old, new) = (old.unwrap_or_default(), new?);
    if sides[0].1.subtarget != sides[1].1.subtarget {
        return Some("target-cpu or target-features".into());
    }
    old.symmetric_difference(&new).find(|it| !it.starts_with("target-")).cloned()
}

fn read(reader: &Reader, name: &str, otherwise: Verdict) -> Result<Function, Box<CheckResult>> {
    if reader.is_defined_twice(name) {
        return Err(CheckResult::faulty(otherwise, Reason::DefinedTwice).into());
    }
    reader.function(name).map_err(|error| {
        // With no llc to ask, a name that we do not know may be a newer release's.
        let is_unknown = error.kind == ErrorKind::UnknownName;
        let verdict = if is_unknown { Verdict::Unsupported } else { otherwise };
        CheckResult::unreadable(verdict, error, Reason::Quoted).into()
    })
}
