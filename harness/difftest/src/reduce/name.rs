//! A name for a reduced function that had only a generated one.

use difftest_results::{Outcome, listing};
use difftest_system::pattern;

pattern!(GENERATED = r"^f[0-9a-f]{8,16}$");

/// `text`, with its function named after the finding. A name that a person chose stays.
pub(super) fn with_readable_name(text: &str, finding: &Outcome) -> String {
    if !GENERATED.is_match(&finding.function) {
        return text.to_owned();
    }
    let opcode = finding.wrong_instruction().and_then(listing::opcode);
    let symptom = || format!("{} {}", finding.verdict, opcode.unwrap_or(&finding.pass));
    let words = finding.known.clone().unwrap_or_else(symptom).to_lowercase();
    text.replace(&finding.function, &words.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
}
