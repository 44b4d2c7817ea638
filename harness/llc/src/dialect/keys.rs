//! The YAML keys of a function that some releases lack. llc refuses one that it does not know.

use std::borrow::Cow;

use difftest_amdgpu::Release;
use difftest_results::fields::EMPTY_VALUES;
use difftest_results::fields_and_body;
use difftest_system::pattern;

use super::{Dialect, LeftOut, NO_SIGNED_ZEROS};

/// Which values of a key can be left out without changing what the function means.
#[derive(Clone, Copy)]
enum Harmless {
    Empty,
    Only(&'static str),
    /// It feeds only scheduling or register counts, or llc works it out again.
    Any,
}

/// The YAML keys that came after release 17, each with the release that brought it.
const KEYS: [(&str, u32, Harmless); 20] = [
    ("isChainFunction", 18, Harmless::Empty),
    ("isCalleeSavedInfoValid", 19, Harmless::Empty),
    ("noPhis", 20, Harmless::Any),
    ("isSSA", 20, Harmless::Only("true")),
    ("noVRegs", 20, Harmless::Any),
    ("hasFakeUses", 20, Harmless::Any),
    ("maxMemoryClusterDWords", 20, Harmless::Any),
    ("hasInitWholeWave", 20, Harmless::Empty),
    ("spillPhysVGPRs", 20, Harmless::Empty),
    ("calledGlobals", 20, Harmless::Empty),
    ("hasEHContTarget", 21, Harmless::Empty),
    ("dynamicVGPRBlockSize", 21, Harmless::Empty),
    ("scratchReservedForDynamicVGPRs", 21, Harmless::Empty),
    ("numWaveDispatchSGPRs", 22, Harmless::Any),
    ("numWaveDispatchVGPRs", 22, Harmless::Any),
    ("numKernargPreloadSGPRs", 22, Harmless::Any),
    ("firstKernArgPreloadReg", 22, Harmless::Any),
    ("isWholeWaveFunction", 22, Harmless::Empty),
    ("framePointerPolicy", 23, Harmless::Any),
    ("minNumAGPRs", 23, Harmless::Any),
];

/// The keys that a release dropped or gave another form.
const RETIRED_KEYS: [(&str, u32, Harmless); 4] = [
    ("hasEHCatchret", 21, Harmless::Empty),
    ("savePoint", 22, Harmless::Empty),
    ("restorePoint", 22, Harmless::Empty),
    // It only allows more, and our reader drops it too.
    (NO_SIGNED_ZEROS, 23, Harmless::Any),
];

/// The release that gave rows of `registers:` their `flags`.
const REGISTER_FLAGS_SINCE: u32 = 20;

pattern!(EMPTY_REGISTER_FLAGS = r",(\s+)flags: \[ *\]");

impl Dialect {
    pub(super) fn without_unknown_keys<'a>(&self, text: &'a str) -> (Cow<'a, str>, LeftOut) {
        let mut left_out = LeftOut::new();
        let (fields, _) = fields_and_body(text);
        let unknown: Vec<_> = self.unknown_keys().filter(|(key, _)| fields.contains(key)).collect();
        if unknown.is_empty() && !self.lacks(REGISTER_FLAGS_SINCE) {
            return (text.into(), left_out);
        }
        let is_harmless = |key: &str, value: &str| {
            unknown.iter().any(|&(unknown, harmless)| unknown == key && harmless.covers(value))
        };
        let mut kept = String::with_capacity(text.len());
        for line in text.lines() {
            match line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) {
                Some((NO_SIGNED_ZEROS, "false")) if is_harmless(NO_SIGNED_ZEROS, "false") => {}
                Some((key, value)) if is_harmless(key, value) => {
                    left_out.insert(key.to_owned());
                }
                _ => kept.push_str(line),
            }
            kept.push('\n');
        }
        if self.lacks(REGISTER_FLAGS_SINCE)
            && let Cow::Owned(changed) = EMPTY_REGISTER_FLAGS.replace_all(&kept, "$1")
        {
            kept = changed;
            left_out.insert("flags".to_owned());
        }
        (kept.into(), left_out)
    }

    fn unknown_keys(&self) -> impl Iterator<Item = (&str, Harmless)> {
        let too_new = KEYS.iter().filter(|key| self.lacks(key.1));
        let retired = RETIRED_KEYS.iter().filter(|key| self.version.major >= key.1);
        let refused = self.refused_keys.iter().map(|key| (key.as_str(), Harmless::Empty));
        too_new.chain(retired).map(|&(key, _, harmless)| (key, harmless)).chain(refused)
    }
}

impl Harmless {
    fn covers(self, value: &str) -> bool {
        match self {
            Harmless::Empty => EMPTY_VALUES.contains(&value),
            Harmless::Only(harmless) => value == harmless,
            Harmless::Any => true,
        }
    }
}

/// The release that printed `mir`, going by its keys. None if it is not a full printing.
pub fn release_that_printed(mir: &str) -> Option<Release> {
    const OLDEST: u32 = 17;
    let has = |key: &str| mir.contains(&format!("{key}:"));
    let newest = KEYS.iter().filter(|key| has(key.0)).map(|key| key.1).max().unwrap_or(OLDEST);
    let is_full = has("exposesReturnsTwice") && has("machineFunctionInfo");
    let major = u16::try_from(newest).ok()?;
    (is_full || major > Release::DEFAULT.major()).then(|| Release::new(major))
}
