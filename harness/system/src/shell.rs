//! Words as a shell reads them back.

use std::fmt::Write;

use crate::plain::is_unprintable;

pub fn join(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

pub fn quote(word: &str) -> String {
    let bare = |c: char| c.is_ascii_alphanumeric() || "-_./=+,:@".contains(c);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(bare) {
        return word.to_owned();
    }
    if !word.contains(is_unprintable) {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    // A terminal acts on a pasted control character even inside quotes, so spell the bytes out.
    let bytes = word.bytes().fold(String::new(), |mut out, byte| {
        let _ = if bare(byte.into()) {
            out.write_char(byte.into())
        } else {
            write!(out, "\\{byte:03o}")
        };
        out
    });
    format!("$'{bytes}'")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_each_word() {
        let words =
            ["", "a b", "it's", "$(echo x)", "`echo x`;", "!!", "é\n\u{1b}[2J'\\", "~", "*"];
        let script = format!("printf '%s\\0' {}", join(words));
        assert!(!script.contains(is_unprintable));
        let printed = duct::cmd!("bash", "-c", script).stdout_capture().run().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        assert_eq!(printed.split_terminator('\0').collect::<Vec<_>>(), words);
    }
}
