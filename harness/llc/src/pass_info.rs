//! What llc calls a pass.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PassInfo {
    /// As `-run-pass` takes it.
    pub argument: &'static str,
    /// As a stack dump and the verifier print it.
    pub name: &'static str,
}

impl PassInfo {
    /// Under this, llc only reads and prints.
    pub(crate) const NONE: PassInfo = PassInfo { argument: "none", name: "none" };

    /// From words that are known only at run time. Each is kept once, for good.
    pub fn new(argument: &str, name: &str) -> PassInfo {
        static WORDS: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut words = WORDS.lock().unwrap_or_else(PoisonError::into_inner);
        let [argument, name] = [argument, name].map(|word| {
            let kept = words.get(word).copied().unwrap_or_else(|| word.to_owned().leak());
            words.insert(kept);
            kept
        });
        PassInfo { argument, name }
    }

    /// Whether llc's stack dump shows it at work.
    pub fn is_running_in(self, log: &str) -> bool {
        log.contains(&format!("Running pass '{}'", self.name))
    }
}

/// One run of a pass in llc's pipeline. It is displayed as `-stop-before` takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassRun {
    pub pass: PassInfo,
    /// How often the pass has run before.
    pub instance: usize,
}

impl fmt::Display for PassRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&difftest_results::pass_instance(self.pass.argument, self.instance))
    }
}
