//! A MIR file cut into its YAML documents, whether or not they can be parsed.

use crate::error::{count_lines, offset_in};
use crate::yaml;

/// The embedded IR, or one function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Document<'a> {
    /// Empty for the IR, and for a document that names no function.
    pub name: String,
    /// With its `---` and `...` lines, if it has them.
    pub text: &'a str,
    /// Where `text` starts in its file, from 1.
    pub line: usize,
}

/// The documents of a file, in its order.
#[derive(Clone, Debug, Default)]
pub struct Documents<'a> {
    pub ir: Option<Document<'a>>,
    pub functions: Vec<Document<'a>>,
}

impl<'a> Documents<'a> {
    pub fn split(file: &'a str) -> Documents<'a> {
        let (mut documents, mut counted, mut line) = (Documents::default(), 0, 1);
        for (at, content) in yaml::documents(file).into_iter().enumerate() {
            let text = yaml::with_markers(file, content);
            line += count_lines(&file[counted..offset_in(file, text)]);
            counted = offset_in(file, text);
            if at == 0 && yaml::is_literal(content) {
                documents.ir = Some(Document { name: String::new(), text, line });
            } else {
                documents.functions.push(Document {
                    name: yaml::name_in(content).into(),
                    text,
                    line,
                });
            }
        }
        documents
    }

    /// Without IR, `@name` can only mean a function further up in the file.
    pub fn functions_name_each_other(&self) -> bool {
        let has_global =
            |line: &str| line.split([';', '#']).next().is_some_and(|it| it.contains('@'));
        let mut suspects = self.functions.iter().filter(|function| function.text.contains('@'));
        self.ir.is_none() && suspects.any(|function| function.text.lines().any(has_global))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(file: &str) -> Vec<(String, usize)> {
        Documents::split(file).functions.into_iter().map(|it| (it.name, it.line)).collect()
    }

    #[test]
    fn comments_and_empty_documents_are_not_functions() {
        let file =
            "# RUN: x\n--- |\n  ; ir\n...\n# note\n---\n...\n--- # f\nname: f\n---\nname: g # c";
        assert_eq!(Documents::split(file).ir.unwrap().text, "--- |\n  ; ir\n...\n");
        assert_eq!(names(file), [("f".into(), 8), ("g".into(), 10)]);
    }

    #[test]
    fn names_are_unquoted() {
        let file = "name: 'it''s'\n---\nname: \"\\0\\e\\x01caf\\u00E9\\\"\"\n";
        assert_eq!(names(file), [("it's".into(), 1), ("\0\x1b\x01café\"".into(), 2)]);
    }
}
