//! A function's MIR as each side printed it, and the figures that stand in for it in a baseline.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::listing::Listing;
use super::{Side, is_default};

/// A side that printed nothing has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Texts {
    pub input: Option<Text>,
    pub llc: Option<Text>,
    pub rust: Option<Text>,
    /// What the baseline's llc printed, if the output moved. The writer fills it in.
    #[serde(skip_serializing_if = "is_default")]
    pub before: Option<Text>,
}

impl Texts {
    pub(crate) fn of(&self, side: Side) -> Option<&Text> {
        match side {
            Side::Input => self.input.as_ref(),
            Side::Llc => self.llc.as_ref(),
            Side::Rust => self.rust.as_ref(),
        }
    }
}

/// One function's YAML document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Text {
    pub raw: String,
    pub normalized: String,
}

impl Text {
    pub(crate) fn hash(&self) -> String {
        hash(self.normalized.as_bytes())
    }
}

pub(crate) fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counts {
    /// Instructions in the input.
    pub input: u32,
    /// Instructions in llc's output.
    pub llc: u32,
    /// Instructions of the input that llc rewrote or erased.
    pub folded: u32,
}

impl Counts {
    pub(super) fn measure((input, llc): (&Text, &Text)) -> Self {
        let before = Listing::new(&input.normalized);
        let count = |listing: &Listing| listing.instructions().count() as u32;
        if input.normalized == llc.normalized {
            return Self { input: count(&before), llc: count(&before), folded: 0 };
        }
        let after = Listing::new(&llc.normalized);
        let mut missing = HashMap::<u64, i32>::new();
        for (listing, step) in [(&before, 1), (&after, -1)] {
            for key in listing.instruction_keys() {
                *missing.entry(key).or_default() += step;
            }
        }
        let folded = missing.into_values().map(|count| count.max(0).unsigned_abs()).sum();
        Self { input: count(&before), llc: count(&after), folded }
    }

    /// Some folds add instructions, so the length only breaks a tie.
    pub(crate) fn folds_less_than(self, other: Self) -> bool {
        self.folded < other.folded || (self.folded == other.folded && self.llc > other.llc)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(input: &str, llc: &str) -> Counts {
        let text = |body: &str| Text {
            raw: String::new(),
            normalized: format!(
                "name: f\nbody: |\n  bb.0:\n    {}\n",
                body.replace("; ", "\n    ")
            ),
        };
        Counts::measure((&text(input), &text(llc)))
    }

    const INPUT: &str = "%0 = COPY $sgpr0; %1 = S_MOV_B32 7; %2 = S_OR_B32 killed %0, %1; S_NOP 0";

    #[test]
    fn renumbering_and_kill_flags_are_not_folds() {
        let llc = "%5 = COPY $sgpr0; %6 = S_MOV_B32 7; %7 = S_OR_B32 %5, %6; S_NOP 0";
        assert_eq!(counts(INPUT, llc), Counts { input: 4, llc: 4, folded: 0 });
    }

    #[test]
    fn a_fold_that_erases_nothing_can_still_be_lost() {
        let folded =
            counts(INPUT, "%0 = COPY $sgpr0; %1 = S_MOV_B32 7; %2 = S_OR_B32 %0, 7; S_NOP 0");
        assert_eq!(folded, Counts { input: 4, llc: 4, folded: 1 });
        assert!(counts(INPUT, INPUT).folds_less_than(folded));
        assert!(!folded.folds_less_than(counts(INPUT, INPUT)));
    }

    #[test]
    fn reading_through_a_copy_is_a_fold() {
        let input = "%0 = COPY $sgpr0; %1 = COPY %0; S_ENDPGM 0, implicit %1";
        let llc = "%0 = COPY $sgpr0; %1 = COPY %0; S_ENDPGM 0, implicit %0";
        assert_eq!(counts(input, llc).folded, 1);
    }
}
