//! Floats, the counts of waits and generic types, in the spellings that every release takes.

use std::borrow::Cow;

use difftest_amdgpu::{Opcode, Release, Subtarget};
use difftest_mir::{float_literal, wait_immediate};
use difftest_results::fields_and_body;
use difftest_system::pattern;
use regex::Captures;

// A string or a name, which is passed over; a type; or a literal.
pattern!(
    TOKEN = r#"(?x-u)
    (?u:"[^"\n]*") | [%@!$][-\w.$]+
    | \b(?<type>half|bfloat|float|double|fp128|x86_fp80|ppc_fp128)\b
    | (?<literal>[-+]?\b\d+\.\d+(?:e[-+]\d+)?\b | [-+](?:inf|qnan|s?nan\(0x[[:xdigit:]]+\)) | \bf0x[[:xdigit:]]+)"#
);
pattern!(MAY_BE_LITERAL = r"[ (]-?[0-9]+\.[0-9]|[-+](?:inf|[qs]?nan)|f0x");
pattern!(TYPED_SCALAR = r"\((<[0-9]+ x )?(?:i|f|bf)([0-9]+>?\))");
pattern!(WAIT = r"(S_WAIT[A-Za-z_]+) (\.[A-Za-z0-9_]+)");

pub fn with_exact_floats(text: &str) -> Cow<'_, str> {
    if !MAY_BE_LITERAL.is_match(text) {
        return text.into();
    }
    let line = |line| {
        if MAY_BE_LITERAL.is_match(line) { line_with_exact_floats(line) } else { line.into() }
    };
    text.split_inclusive('\n').map(line).collect::<String>().into()
}

/// A literal has the last type that its line names before it.
fn line_with_exact_floats(line: &str) -> Cow<'_, str> {
    let mut kind = "";
    TOKEN.replace_all(line, |found: &Captures| {
        kind = found.name("type").map_or(kind, |it| &line[it.range()]);
        let exact =
            found.name("literal").and_then(|it| float_literal(kind, it.as_str(), Release::DEFAULT));
        exact.unwrap_or_else(|| found[0].to_owned())
    })
}

/// Where a count's bits are depends on the GPU.
pub fn with_numbered_waits(text: &str, gpu: impl Fn() -> Subtarget) -> Cow<'_, str> {
    if !text.contains("S_WAIT") {
        return text.into();
    }
    WAIT.replace_all(text, |found: &Captures| {
        let value = || wait_immediate(Opcode::of_any_release(&found[1])?, &found[2], &gpu());
        value().map_or_else(|| found[0].to_owned(), |value| format!("{} {value}", &found[1]))
    })
}

/// Takes one function's document, since IR has such types too.
pub fn with_plain_scalars(document: &str) -> Cow<'_, str> {
    let body = fields_and_body(document).1;
    if !TYPED_SCALAR.is_match(body) {
        return document.into();
    }
    let line = |line: &str| match line.contains("INLINEASM") {
        true => line.to_owned(),
        false => TYPED_SCALAR.replace_all(line, "(${1}s$2").into_owned(),
    };
    let fields = document[..document.len() - body.len()].to_owned();
    body.split_inclusive('\n').fold(fields, |text, next| text + &line(next)).into()
}
