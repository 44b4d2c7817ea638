//! What a function's page is called.

use difftest_results::Outcome;
use xxhash_rust::xxh3::xxh3_64;

/// The same in every run, so that a link lasts. Only letters and digits come from the function's
/// name, so it cannot lead out of the folder. A result whose text was not kept has no page.
pub(crate) fn page_name(outcome: &Outcome) -> Option<String> {
    if outcome.is_routine() && outcome.texts.is_none() {
        return None;
    }
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    let readable: String = outcome.function.chars().take(60).map(safe).collect();
    let pass = if outcome.has_rust_side() { "" } else { &outcome.pass };
    let identity = format!("{}\0{pass}{}\0{}", outcome.file, outcome.target, outcome.function)
        + &"\0".repeat(outcome.instance);
    Some(format!("{readable}-{:016x}.html", xxh3_64(identity.as_bytes())))
}

pub(crate) fn is_page_name(name: &str) -> bool {
    let hash = name.strip_suffix(".html").and_then(|stem| stem.split_once('-'));
    hash.is_some_and(|(_, hash)| hash.len() == 16 && hash.chars().all(|c| c.is_ascii_hexdigit()))
}
