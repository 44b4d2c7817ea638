//! The text that llc is given: some of a file's functions, with what they need around them.

use std::collections::HashSet;
use std::fmt::Write;

use difftest_mir::{Document, Documents, unquoted};
use difftest_system::pattern;
use regex::Captures;

use crate::dialect::Dialect;

pattern!(DEFINITION = r#"(?m)^ *define [^@]*@("[^"]*"|[-\w.$]+)\s*\("#);
pattern!(
    UNNAMED = r"(?m)^( *define )(?:(?:private|internal|available_externally|weak\w*|linkonce\w*) )?([^@]*@\d+\()"
);
pattern!(LOCATION = r"(?:<stdin>|YAML):(\d+):");

pub(crate) struct Module {
    pub text: String,
    /// In the order of `text`.
    parts: Vec<Part>,
}

struct Part {
    /// Its first line in the module, and in the file that it came from.
    line: usize,
    original_line: usize,
    owner: Owner,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Owner {
    Ir,
    /// An index into the file's functions.
    Function(usize),
}

impl Module {
    /// Writes the functions whose indices are in `chosen`, which is sorted.
    pub(crate) fn compose(file: &Documents, chosen: &[usize], dialect: &Dialect) -> Module {
        let mut writer =
            Writer { module: Module { text: String::new(), parts: Vec::new() }, line: 1 };
        let mut written: HashSet<&str> =
            chosen.iter().map(|&at| &*file.functions[at].name).collect();
        if let Some(ir) = &file.ir {
            // The pass crashes on a function that has IR and no machine code. One without a name
            // cannot be given any, so it gets the linkage that llc does not compile.
            let text = dialect.ir(ir.text).0;
            writer.document(
                ir,
                &UNNAMED.replace_all(&text, "${1}available_externally $2"),
                Owner::Ir,
            );
        }
        let calls = file.functions_name_each_other();
        for (at, function) in file.functions.iter().enumerate() {
            if chosen.binary_search(&at).is_ok() {
                writer.document(function, &dialect.function(function.text).0, Owner::Function(at));
            } else if calls && !function.name.is_empty() && written.insert(&function.name) {
                writer.placeholder(&function.name);
            }
        }
        let defined = DEFINITION.captures_iter(file.ir.as_ref().map_or("", |ir| ir.text));
        for spelled in defined.filter_map(|it| it.get(1)) {
            let name = unquoted(spelled.as_str());
            let is_unnamed = spelled.as_str().bytes().all(|b| b.is_ascii_digit());
            if !is_unnamed && !written.contains(&*name) {
                writer.placeholder(&name);
            }
        }
        writer.module
    }

    pub(crate) fn owner_of(&self, line: usize) -> Option<Owner> {
        self.part_at(line).map(|part| part.owner)
    }

    /// Makes the line numbers in llc's messages those of the user's file.
    pub(crate) fn with_original_lines(&self, log: &str) -> String {
        let original = |found: &Captures| {
            let line: usize = found[1].parse().ok()?;
            let part = self.part_at(line)?;
            Some(format!("<stdin>:{}:", line - part.line + part.original_line))
        };
        let replace = |found: &Captures| original(found).unwrap_or_else(|| found[0].to_owned());
        LOCATION.replace_all(log, replace).into_owned()
    }

    fn part_at(&self, line: usize) -> Option<&Part> {
        self.parts.iter().rev().find(|part| part.line <= line)
    }
}

struct Writer {
    module: Module,
    line: usize,
}

impl Writer {
    fn document(&mut self, document: &Document, text: &str, owner: Owner) {
        if !text.starts_with("---") {
            self.push("---\n");
        }
        self.module.parts.push(Part { line: self.line, original_line: document.line, owner });
        self.push(text);
        if !text.ends_with('\n') {
            self.push("\n");
        }
    }

    fn placeholder(&mut self, name: &str) {
        let mut text = "---\nname: \"".to_owned();
        for c in name.chars() {
            let _ = write!(text, "\\U{:08X}", u32::from(c));
        }
        self.push(&(text + "\"\nbody: |\n  bb.0:\n...\n"));
    }

    fn push(&mut self, text: &str) {
        self.line += text.bytes().filter(|&b| b == b'\n').count();
        self.module.text.push_str(text);
    }
}
