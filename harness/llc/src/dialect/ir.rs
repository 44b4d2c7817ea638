//! The spellings of IR that some releases lack.

use std::borrow::Cow;
use std::sync::OnceLock;

use difftest_amdgpu::Change;
use difftest_system::pattern;
use regex::{Captures, Regex};

use super::{Dialect, LeftOut, NO_SIGNED_ZEROS, denormals, rewrite, with_exact_floats};

/// Hints that came after release 17: name, release, pattern, replacement.
const IR_HINTS: [(&str, u32, &str, &str); 22] = [
    ("flatten", 23, r" flatten\b", ""),
    ("noipa", 23, r" noipa\b", ""),
    ("nooutline", 23, r" nooutline\b", ""),
    ("the size of dead_on_return", 23, r"( dead_on_return)\(\d+\)", "$1"),
    ("nocreateundeforpoison", 22, r" nocreateundeforpoison\b", ""),
    ("target_mem", 22, r", target_mem\d?: none", ""),
    ("captures", 21, r" captures\([a-z_:, ]*\)", ""),
    ("dead_on_return", 21, r" dead_on_return\b", ""),
    ("key instructions", 21, r", (?:atomGroup: \d+|atomRank: \d+|keyInstructions: true)", ""),
    ("DW_CC_LLVM_DeviceKernel", 21, r"\bcc: DW_CC_LLVM_DeviceKernel, ", ""),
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

/// Attributes that a release still reads, and no longer heeds: text, release, name in the result.
const IGNORED: [(&str, u32, &str); 3] = [
    (r#""no-infs-fp-math"="true""#, 23, "no-infs-fp-math"),
    (r#""no-nans-fp-math"="true""#, 23, "no-nans-fp-math"),
    (r#""no-signed-zeros-fp-math"="true""#, 23, NO_SIGNED_ZEROS),
];

/// The release that took the size out of the lifetime intrinsics.
const UNSIZED_LIFETIMES_SINCE: u32 = 22;

static HINT_PATTERNS: [OnceLock<Regex>; IR_HINTS.len()] = [const { OnceLock::new() }; _];
pattern!(UNSIZED_LIFETIME = r"(declare )?(void @llvm\.lifetime\.(?:start|end)\.p\d+\()ptr");

impl Dialect {
    pub(crate) fn ir<'a>(&self, text: &'a str) -> (Cow<'a, str>, LeftOut) {
        let is_ignored =
            |it: &&(&str, u32, &str)| self.version.major >= it.1 && text.contains(it.0);
        let mut left_out: LeftOut =
            IGNORED.iter().filter(is_ignored).map(|it| it.2.into()).collect();
        let mut text = Cow::Borrowed(text);
        for (at, &(name, since, ..)) in IR_HINTS.iter().enumerate() {
            if self.lacks(since) && rewrite(&mut text, |text| without_hint(text, at)) {
                left_out.insert(name.to_owned());
            }
        }
        if !left_out.is_empty() {
            // An attribute group may not be empty, and this attribute means nothing.
            text = text.replace("= { }", "= { \"difftest\" }").into();
        }
        if !self.version.surely_has(Change::RoundedFloatLiterals) {
            rewrite(&mut text, with_exact_floats);
        }
        if self.lacks(UNSIZED_LIFETIMES_SINCE) {
            rewrite(&mut text, with_sized_lifetimes);
        }
        rewrite(
            &mut text,
            if self.has_denormal_fpenv { denormals::as_keyword } else { denormals::as_strings },
        );
        (text, left_out)
    }
}

fn without_hint(text: &str, at: usize) -> Cow<'_, str> {
    let (_, _, pattern, replacement) = IR_HINTS[at];
    let regex = HINT_PATTERNS[at].get_or_init(|| Regex::new(pattern).expect("a valid regex"));
    regex.replace_all(text, |found: &Captures| {
        let before = &text[..found.get_match().start()];
        let line = before.rsplit('\n').next().unwrap_or(before);
        let is_in_string = line.matches('"').count() % 2 == 1;
        let is_label = text[found.get_match().end()..].starts_with([':', '.', '-']);
        let mut kept = String::new();
        found.expand(if is_in_string || is_label { "$0" } else { replacement }, &mut kept);
        kept
    })
}

/// A size of -1 stands for the whole object.
fn with_sized_lifetimes(text: &str) -> Cow<'_, str> {
    UNSIZED_LIFETIME.replace_all(text, |found: &Captures| match found.get(1) {
        Some(_) => format!("declare {}i64 immarg, ptr", &found[2]),
        None => format!("{}i64 -1, ptr", &found[2]),
    })
}
