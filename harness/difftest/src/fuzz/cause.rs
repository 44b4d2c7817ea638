//! When two findings of a search are the same.
//!
//! A report groups by symptom, which for a miscompile names an opcode. Random functions show one
//! fault through hundreds of opcodes, so here the departures of the Rust pass come first: they name
//! the condition under which llc goes wrong.

use difftest_fold::{Step, StepKind};
use difftest_results::{Blame, Outcome, Verdict};
use xxhash_rust::xxh3::xxh3_64;

use super::features::Features;

const MAX_SLUG: usize = 60;
/// The rules that only carry a value to an operand.
const PLAIN_RULES: [&str; 7] = [
    "immediate",
    "register",
    "packed-inline",
    "through-reg-sequence",
    "copy-of-copy",
    "dead-move",
    "dead-reg-sequence",
];

/// Ordered by how much is known about it, most first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Listed(String),
    Departures(Verdict, Vec<Step>),
    /// A miscompile, by the rules that its reduced case takes.
    Rules(Option<Blame>, Vec<Step>),
    Symptom(Verdict, Option<Blame>, String),
}

impl Cause {
    pub(super) fn of(outcome: &Outcome, features: &Features) -> Cause {
        let is_ours = matches!(outcome.blame, Some(Blame::Rust | Blame::Both));
        if outcome.known.is_none() && features.is_suspect() && !is_ours {
            return Cause::Departures(outcome.verdict, features.departures().collect());
        }
        Cause::of_symptom(outcome)
    }

    /// As a report groups it, unless it is a listed fault.
    pub(super) fn of_symptom(outcome: &Outcome) -> Cause {
        if let Some(id) = &outcome.known {
            return Cause::Listed(id.clone());
        }
        let pass =
            if outcome.has_rust_side() { String::new() } else { format!("{} ", outcome.pass) };
        Cause::Symptom(outcome.verdict, outcome.blame, pass + &outcome.cause().unwrap_or_default())
    }

    /// In a reduced case every rule has a part in the fault, so the rules say more than the opcode.
    /// But where a value was only put in its place, the fault is in how that opcode reads it.
    pub(super) fn of_reduced(outcome: &Outcome, features: &Features) -> Cause {
        let is_telling =
            |step: &Step| step.kind() == StepKind::Rule && !PLAIN_RULES.contains(&step.name());
        let rules: Vec<Step> = features.steps.iter().copied().filter(is_telling).collect();
        match Cause::of(outcome, features) {
            Cause::Symptom(Verdict::Miscompile, blame, _) if !rules.is_empty() => {
                Cause::Rules(blame, rules)
            }
            cause => cause,
        }
    }

    /// Differs between causes, and is the same in every run.
    pub(super) fn file_name(&self) -> String {
        let text = match self {
            Cause::Listed(id) => format!("known {id}"),
            Cause::Departures(verdict, steps) => format!("{verdict} {}", names(steps)),
            Cause::Rules(_, rules) => format!("miscompile {}", names(rules)),
            Cause::Symptom(verdict, _, symptom) => format!("{verdict} {symptom}"),
        };
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let mut slug = words.collect::<Vec<_>>().join("-").to_lowercase();
        slug.truncate(MAX_SLUG);
        let hash = xxh3_64(format!("{self:?}").as_bytes()) >> 40;
        format!("{}-{hash:06x}.mir", slug.trim_end_matches('-'))
    }

    /// What the report is to group this finding by, if its own symptom would not do.
    pub(super) fn for_report(&self, outcome: &Outcome) -> Option<String> {
        let Cause::Departures(_, steps) = self else { return None };
        Some(format!("{}, at the departure {}", outcome.cause()?, names(steps)))
    }
}

fn names(steps: &[Step]) -> String {
    steps.iter().map(|step| step.name()).collect::<Vec<_>>().join(" and ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::gpus::parse_all;
    use difftest_results::Target;

    /// The cause of a miscompile of this operation on an argument, `%0`, and a literal, `%1`.
    fn cause(operation: &str) -> Cause {
        let mir = format!(
            "name: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n    \
             %1:vgpr_32 = V_MOV_B32_e32 1000, implicit $exec\n    \
             %2:vgpr_32 = {operation}, implicit $exec\n    S_ENDPGM 0, implicit %2\n"
        );
        let target = Target { cpu: Some("gfx900".into()), ..Target::default() };
        let function = &parse_all(&mir, &target, Default::default())[0];
        let features =
            Features::new(Some(&difftest_judge::Pass::SI_FOLD_OPERANDS), function, false);
        let outcome = Outcome::new("a.mir", "", "f", Verdict::Miscompile);
        Cause::of_reduced(&Outcome { cause: Some(operation.into()), ..outcome }, &features)
    }

    #[test]
    fn a_miscompile_goes_by_its_rules_unless_they_only_carry_a_value() {
        assert_eq!(cause("V_ADD_U32_e32 %0, %1"), cause("V_MIN_U32_e32 %0, %1"));
        assert_ne!(cause("V_ADD_U32_e32 %1, %0"), cause("V_MIN_U32_e32 %1, %0"));
    }

    #[test]
    fn the_plain_rules_are_rules_of_the_pass() {
        assert_eq!(
            Step::all().filter(|it| PLAIN_RULES.contains(&it.name())).count(),
            PLAIN_RULES.len()
        );
    }
}
