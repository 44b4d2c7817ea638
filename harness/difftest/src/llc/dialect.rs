//! Handing MIR that one release printed to another.
//!
//! An llc refuses any YAML key or IR attribute that it does not know. What is left out here is
//! either at its default, or a hint to passes that do not run. Lines keep their numbers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::diagnosis::pattern;
use super::{REFERENCE_MAJOR, Version};

/// Which values of a key can be left out without changing what the function means.
#[derive(Clone, Copy)]
enum Harmless {
    Empty,
    Only(&'static str),
    /// It feeds only scheduling or register counts, or llc works it out again.
    Any,
}

/// The YAML keys that came after release 17, each with the release that brought it.
const KEYS: [(&str, u32, Harmless); 18] = [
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
];

/// The keys that a release dropped or gave another form. They are left out when they are empty.
const RETIRED_KEYS: [(&str, u32); 3] =
    [("hasEHCatchret", 21), ("savePoint", 22), ("restorePoint", 22)];

/// The release that gave rows of `registers:` their `flags`.
const REGISTER_FLAGS_SINCE: u32 = 20;

/// IR spellings that came after release 17: name, release, pattern, replacement.
const IR_HINTS: [(&str, u32, &str, &str); 16] = [
    ("nocreateundeforpoison", 22, r" nocreateundeforpoison\b", ""),
    ("target_mem", 22, r", target_mem\d: none", ""),
    ("captures", 21, r" captures\([a-z_:, ]*\)", ""),
    ("dead_on_return", 21, r" dead_on_return\b", ""),
    ("errnomem", 21, r", errnomem: none", ""),
    (
        "fast-math flags on fptrunc and fpext",
        20,
        r"\b(fptrunc|fpext)(?: (?:fast|nnan|ninf|nsz|arcp|contract|afn|reassoc))+\b",
        "$1",
    ),
    ("samesign", 20, r"\bicmp samesign\b", "icmp"),
    ("nuw and nusw on getelementptr", 19, r"(getelementptr(?: inbounds)?)(?: nusw| nuw)+", "$1"),
    ("nuw and nsw on trunc", 19, r"\btrunc(?: nuw| nsw)+", "trunc"),
    ("nneg on uitofp", 19, r"\buitofp nneg\b", "uitofp"),
    ("range", 19, r" range\(i\d+ -?\d+, -?\d+\)", ""),
    ("initializes", 19, r" initializes\((?:\(-?\d+, -?\d+\)(?:, )?)+\)", ""),
    ("debug records", 19, r"(?m)^ +#dbg_\w+\(.*$", ""),
    ("nneg on zext", 18, r"\bzext nneg\b", "zext"),
    ("disjoint", 18, r"\bor disjoint\b", "or"),
    ("dead_on_unwind and writable", 18, r" (?:dead_on_unwind|writable)\b", ""),
];

static IR_PATTERNS: LazyLock<[Regex; IR_HINTS.len()]> =
    LazyLock::new(|| IR_HINTS.map(|hint| Regex::new(hint.2).expect("a valid regex")));
pattern!(UNKNOWN_KEY = r"^unknown key '(.*)'$");
pattern!(EMPTY_REGISTER_FLAGS = r",(\s+)flags: \[ *\]");

/// The names of what was left out.
pub(super) type LeftOut = BTreeSet<String>;

/// What one llc can read.
pub(super) struct Dialect {
    release: Version,
    /// Keys outside our table that llc called unknown, such as those of a release after ours.
    refused_keys: Vec<String>,
}

impl Dialect {
    pub(super) fn of(release: Version) -> Dialect {
        Dialect { release, refused_keys: Vec::new() }
    }

    /// Takes note of a refusal, and tells whether it is worth trying again.
    pub(super) fn learn(&mut self, reason: &str) -> bool {
        let Some(key) = UNKNOWN_KEY.captures(reason).map(|it| it[1].to_owned()) else {
            return false;
        };
        let is_news = !self.refused_keys.contains(&key);
        self.refused_keys.push(key);
        is_news
    }

    /// A trunk build, N.0.0, is from any day before release N, and so may lack what N brought.
    fn lacks(&self, since: u32) -> bool {
        self.release < Version { major: since, minor: 1, patch: 0 }
    }

    fn is_retired(&self, key: &str) -> bool {
        RETIRED_KEYS.iter().any(|&(retired, since)| retired == key && self.release.major >= since)
    }

    pub(super) fn ir<'a>(&self, text: &'a str) -> (Cow<'a, str>, LeftOut) {
        let (mut text, mut left_out) = (Cow::Borrowed(text), LeftOut::new());
        for (at, &(name, since, _, replacement)) in IR_HINTS.iter().enumerate() {
            if self.lacks(since)
                && let Cow::Owned(changed) = IR_PATTERNS[at].replace_all(&text, replacement)
            {
                text = changed.into();
                left_out.insert(name.to_owned());
            }
        }
        if !left_out.is_empty() {
            // An attribute group may not be empty, and this attribute means nothing.
            text = text.replace("= { }", "= { \"difftest\" }").into();
        }
        (text, left_out)
    }

    pub(super) fn function<'a>(&self, text: &'a str) -> (Cow<'a, str>, LeftOut) {
        let mut left_out = LeftOut::new();
        let has_retired_key = || RETIRED_KEYS.iter().any(|(key, _)| text.contains(key));
        if !self.lacks(REFERENCE_MAJOR) && self.refused_keys.is_empty() && !has_retired_key() {
            return (text.into(), left_out);
        }
        let mut kept = String::with_capacity(text.len());
        for line in text.lines() {
            match line.split_once(':').map(|(key, value)| (key.trim(), value.trim())) {
                Some((key, value)) if self.leaves_out(key, value) => {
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

    fn leaves_out(&self, key: &str, value: &str) -> bool {
        let harmless = match KEYS.iter().find(|known| known.0 == key) {
            Some(&(_, since, harmless)) if self.lacks(since) => harmless,
            _ if self.is_retired(key) || self.refused_keys.iter().any(|it| it == key) => {
                Harmless::Empty
            }
            _ => return false,
        };
        match harmless {
            Harmless::Empty => ["false", "0", "''", "[]"].contains(&value),
            Harmless::Only(harmless) => value == harmless,
            Harmless::Any => true,
        }
    }
}
