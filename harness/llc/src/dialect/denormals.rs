//! The two spellings of a function's denormal mode.
//!
//! `"denormal-fp-math"="a,b" "denormal-fp-math-f32"="c,d"` is `denormal_fpenv(a|b, float: c|d)`.

use std::borrow::Cow;

use difftest_system::pattern;
use regex::Captures;

pub(super) const KEYWORD: &str = "denormal_fpenv";
/// Each mode that is spelled differently, as a string and as a keyword.
const MODES: [(&str, &str); 2] =
    [("preserve-sign", "preservesign"), ("positive-zero", "positivezero")];

pattern!(STRING = r#""denormal-fp-math(-f32)?" *= *"([a-z, -]*)""#);
pattern!(FPENV = r"\bdenormal_fpenv\(([a-z|:, ]*)\)");

/// The strings of one function stand on one line, and become one attribute.
pub(super) fn as_keyword(text: &str) -> Cow<'_, str> {
    if !text.contains("\"denormal-fp-math") {
        return text.into();
    }
    let line = |line: &str| {
        let mut parts = [None, None];
        for found in STRING.captures_iter(line) {
            let modes = found[2].split(',').map(str::trim).filter(|mode| !mode.is_empty());
            let modes =
                modes.map(|mode| MODES.iter().find(|it| it.0 == mode).map_or(mode, |it| it.1));
            let modes = Some(modes.collect::<Vec<_>>().join("|")).filter(|it| !it.is_empty());
            match found.get(1) {
                None => parts[0] = modes.or(Some("ieee".to_owned())),
                Some(_) => parts[1] = modes.map(|modes| format!("float: {modes}")),
            }
        }
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        let mut attribute = (!parts.is_empty()).then(|| format!("{KEYWORD}({})", parts.join(", ")));
        STRING.replace_all(line, |_: &Captures| attribute.take().unwrap_or_default()).into_owned()
    };
    text.split_inclusive('\n').map(line).collect()
}

pub(super) fn as_strings(text: &str) -> Cow<'_, str> {
    let string = |part: &str| {
        let (suffix, modes) = part.split_once(':').map_or(("", part), |it| ("-f32", it.1));
        let modes = modes.split('|').map(str::trim);
        let modes = modes.map(|mode| MODES.iter().find(|it| it.1 == mode).map_or(mode, |it| it.0));
        format!(r#""denormal-fp-math{suffix}"="{}""#, modes.collect::<Vec<_>>().join(","))
    };
    if !text.contains(KEYWORD) {
        return text.into();
    }
    FPENV.replace_all(text, |found: &Captures| {
        found[1].split(',').map(string).collect::<Vec<_>>().join(" ")
    })
}
