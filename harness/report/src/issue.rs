//! Markdown to paste into an LLVM issue. It is also read as it stands, in a terminal.

use std::fmt;

use difftest_mir::Documents;
use difftest_results::{Outcome, Side, Text, fields_and_body};
use difftest_system::{plain, shell};

use crate::evidence;

/// GitHub takes 65,536 characters in an issue, which must hold an input and two outputs.
const MAX_LISTING_BYTES: usize = 20_000;

pub(crate) struct Issue(String);

impl Issue {
    pub(crate) fn new(title: &str) -> Issue {
        Issue(format!("### {}\n\n", text(title)))
    }

    pub(crate) fn paragraph(&mut self, paragraph: &str) {
        self.0 += &format!("{}\n\n", text(paragraph));
    }

    /// Writes nothing if there are no items.
    pub(crate) fn list(&mut self, lead: &str, items: impl Iterator<Item = String>) {
        let items: String = items.map(|item| format!("- {}\n", text(&item))).collect();
        if !items.is_empty() {
            self.0 += &format!("{}\n{items}\n", text(lead));
        }
    }

    /// The command and its input. `origin` says where `mir` is from.
    pub(crate) fn reproducer(&mut self, origin: &str, mir: &str, outcome: &Outcome) {
        self.command(&shlex::split(&outcome.target).unwrap_or_default(), &outcome.pass);
        self.file("input.mir", "yaml", origin, alone(mir, &outcome.function).unwrap_or(mir));
    }

    /// The command that runs `pass` on input.mir.
    pub(crate) fn command(&mut self, target: &[String], pass: &str) {
        let pass = format!("-run-pass={pass}");
        let rest = [&pass, "-verify-machineinstrs", "input.mir", "-o", "-"];
        let words = ["llc"].into_iter().chain(target.iter().map(String::as_str)).chain(rest);
        self.code("sh", &shell::join(words));
    }

    pub(crate) fn file(&mut self, name: &str, language: &str, origin: &str, content: &str) {
        let origin = format!("{name} is from {origin}");
        if content.len() > MAX_LISTING_BYTES {
            self.paragraph(&format!("{origin}. It is too long to quote: attach it, or reduce it."));
        } else {
            self.paragraph(&format!("{origin}:"));
            self.code(language, content);
        }
    }

    /// The body that llc printed and, if `is_at_fault`, what shows that it is wrong.
    pub(crate) fn llc_output(&mut self, outcome: &Outcome, is_at_fault: bool) {
        if let Some(output) = outcome.text(Side::Llc) {
            self.body(output);
        }
        if is_at_fault {
            self.evidence(outcome);
        }
    }

    /// What shows that llc is wrong.
    pub(crate) fn evidence(&mut self, outcome: &Outcome) {
        let mut outcome = outcome.clone();
        outcome.problems.retain(|problem| problem.side == Side::Llc);
        outcome.counterexample.take_if(|example| example.side != Side::Llc);
        self.code("", &evidence::lines_without_run(&outcome).join("\n"));
    }

    /// The body that the Rust pass printed, if it printed one.
    pub(crate) fn rust_output(&mut self, outcome: &Outcome) {
        if let Some(output) = outcome.text(Side::Rust) {
            self.paragraph("difftest's own implementation of the pass gives:");
            self.body(output);
        }
    }

    fn body(&mut self, output: &Text) {
        self.code("", fields_and_body(&output.raw).1.trim_end().trim_end_matches("..."));
    }

    pub(crate) fn code(&mut self, language: &str, code: &str) {
        let mut lines = String::new();
        for line in code.trim_end().lines() {
            if lines.len() > MAX_LISTING_BYTES {
                lines += "…\n";
                break;
            }
            lines += &plain::escaped(&line.replace('\t', " "));
            lines.push('\n');
        }
        let longest_ticks = lines.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_ticks.max(2) + 1);
        self.0 += &format!("{fence}{language}\n{lines}{fence}\n\n");
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The document of `function`, if it needs nothing else of its file.
fn alone<'a>(mir: &'a str, function: &str) -> Option<&'a str> {
    let file = Documents::split(mir);
    let document = file.functions.iter().find(|document| document.name == function)?;
    (file.ir.is_none() && !document.text.contains('@')).then_some(document.text)
}

/// Escapes no more than it must, since a backslash in a name would confuse a reader of the terminal.
fn text(text: &str) -> String {
    let is_markup = |word: &str| {
        word.contains(['\\', '`', '*', '<', '&', '~', '$', '@'])
            || word.contains("](")
            || word.trim_matches(|c: char| c != '_' && !c.is_alphanumeric()).starts_with('_')
    };
    let word = |word: &str| {
        let escape = |c: char| [c.is_ascii_punctuation().then_some('\\'), Some(c)];
        if is_markup(word) {
            word.chars().flat_map(escape).flatten().collect()
        } else {
            word.to_owned()
        }
    };
    plain::escaped(text).split(' ').map(word).collect::<Vec<String>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_listings_stay_text() {
        let mut issue = Issue::new("[AMDGPU] a_b <img> [x](y) __c__ \x1b");
        issue.code("", "```\n# x");
        let title = r"### [AMDGPU] a_b \<img\> \[x\]\(y\) \_\_c\_\_ \\u\{1b\}";
        assert_eq!(issue.to_string(), format!("{title}\n\n````\n```\n# x\n````\n\n"));
    }
}
