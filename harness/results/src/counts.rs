//! How much llc did to a function, in figures that outlive its text.

use serde::{Deserialize, Serialize};

use crate::Text;
use crate::align::{Alignment, Form};
use crate::listing::Listing;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Instructions in the input.
    pub input: u32,
    /// Instructions in llc's output.
    pub llc: u32,
    /// Instructions of the input that llc rewrote or erased.
    pub folded: u32,
}

impl Counts {
    pub fn measure((input, llc): (&Text, &Text)) -> Self {
        let count = |text: &Text| Listing::new(&text.normalized).instructions().count() as u32;
        if input.normalized == llc.normalized {
            return Self { input: count(input), llc: count(input), folded: 0 };
        }
        // The pages mark rows by this alignment, so the count is what a reader sees.
        let folded = Alignment::new(&[input, llc], Form::Normalized).rewritten() as u32;
        Self { input: count(input), llc: count(llc), folded }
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
    fn the_users_of_a_rewritten_instruction_are_not_rewritten() {
        let users = "%3 = S_NOT_B32 %2; %4 = S_NOT_B32 %2; S_ENDPGM 0, implicit %3, implicit %4";
        let input = format!("%0 = COPY $sgpr0; %1 = S_MOV_B32 7; %2 = S_OR_B32 %0, %1; {users}");
        let llc = format!("%0 = COPY $sgpr0; %2 = S_OR_B32 %0, 7; {users}");
        assert_eq!(counts(&input, &llc), Counts { input: 6, llc: 5, folded: 2 });
    }

    #[test]
    fn reading_through_a_copy_is_a_fold() {
        let input = "%0 = COPY $sgpr0; %1 = COPY %0; S_ENDPGM 0, implicit %1";
        let llc = "%0 = COPY $sgpr0; %1 = COPY %0; S_ENDPGM 0, implicit %0";
        assert_eq!(counts(input, llc).folded, 1);
    }
}
