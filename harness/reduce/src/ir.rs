//! The embedded IR that goes with a function: as little of it as possible.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ir {
    /// Made up: an empty function of this calling convention, and a declaration for each global.
    /// With neither a convention nor a global, there is no IR at all.
    Stub { convention: String },
    /// The part of the input's IR that the function refers to, indented.
    Original(String),
}

impl Ir {
    pub(crate) const NONE: Self = Self::Stub { convention: String::new() };

    /// The YAML document that goes before functions of these names.
    pub(crate) fn document<'a>(
        &self,
        functions: &[&str],
        globals: impl Iterator<Item = &'a str>,
    ) -> String {
        let text = match self {
            Self::Original(text) => text.clone(),
            Self::Stub { convention } => stub(convention, functions, globals.collect()),
        };
        if text.is_empty() { text } else { format!("--- |\n{text}...\n") }
    }

    /// Keeps of `ir` what the IR function `name` and its machine code in `document` need.
    pub(crate) fn pruned(ir: &str, name: &str, document: &str) -> Self {
        let own = spelled(name);
        let mut entities = entities(ir);
        let is_own = |entity: &Entity| entity.name == Some(&own);
        if !entities.iter().any(is_own) {
            return Self::Original(ir.trim_end().to_owned() + "\n");
        }
        // The pass crashes on a function that has IR and no machine code.
        for entity in entities.iter_mut().filter(|it| it.is_definition && !is_own(it)) {
            entity.text = format!("  declare void {}()\n", entity.name.unwrap_or_default());
        }
        let by_name: FxHashMap<&str, &Entity> =
            entities.iter().filter_map(|entity| Some((entity.name?, entity))).collect();
        let nameless = entities.iter().filter(|entity| entity.name.is_none());
        let roots = nameless.map(|entity| &*entity.text).chain([document, &own]);
        let mut pending: Vec<&str> = roots.flat_map(names_in).collect();
        let mut needed = FxHashSet::default();
        while let Some(name) = pending.pop() {
            if let Some(entity) = by_name.get(name).filter(|_| needed.insert(name)) {
                pending.extend(names_in(&entity.text));
            }
        }
        let kept = entities.iter().filter(|it| it.name.is_none_or(|name| needed.contains(name)));
        Self::Original(kept.map(|entity| &*entity.text).collect())
    }
}

fn stub(convention: &str, functions: &[&str], globals: BTreeSet<&str>) -> String {
    let functions: Vec<String> = functions.iter().map(|name| spelled(name)).collect();
    let mut globals: Vec<&str> = globals.into_iter().collect();
    globals.retain(|global| !functions.iter().any(|function| function == global));
    let mut text = String::new();
    if globals.is_empty() && convention.is_empty() {
        return text;
    }
    // Unnamed globals must come in the order of their numbers.
    globals.sort_by_key(|global| global[1..].parse::<u32>().ok());
    for global in globals {
        let _ = writeln!(text, "  {global} = external global i32");
    }
    let define = format!("define {convention}");
    for function in functions {
        let _ = writeln!(text, "  {} void {function}() {{ ret void }}", define.trim_end());
    }
    text
}

/// A function's name as IR spells it, with the `@`.
fn spelled(name: &str) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    if name.bytes().all(is_bare) && !name.starts_with(|c: char| c.is_ascii_digit()) {
        return format!("@{name}");
    }
    let escaped = name.bytes().map(|byte| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    });
    format!("@\"{}\"", escaped.collect::<String>())
}

/// The globals, attribute groups and numbered metadata that `text` mentions.
pub(crate) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"@"[^"]*"|@[-\w.$]+|[#!]\d+"#).expect("a valid pattern"));
    NAME.find_iter(text).map(|found| found.as_str())
}

/// One thing at the top level of a module.
struct Entity<'a> {
    /// None for what nothing mentions and is always kept, such as the triple.
    name: Option<&'a str>,
    is_definition: bool,
    text: String,
}

fn entities(ir: &str) -> Vec<Entity<'_>> {
    let mut entities: Vec<Entity> = Vec::new();
    let mut is_in_body = false;
    for line in ir.lines() {
        let code = line.trim();
        if code.is_empty() || code.starts_with(';') || code.starts_with("source_filename") {
            continue;
        }
        if !is_in_body {
            let is_definition = code.starts_with("define ");
            let name = if is_definition || code.starts_with("declare ") {
                names_in(code).find(|name| name.starts_with('@'))
            } else {
                let rest = code.strip_prefix("attributes ").unwrap_or(code);
                names_in(rest).next().filter(|name| rest.starts_with(name))
            };
            entities.push(Entity { name, is_definition, text: String::new() });
            is_in_body = is_definition && !code.ends_with('}');
        } else if code.starts_with('}') {
            is_in_body = false;
        }
        if let Some(entity) = entities.last_mut() {
            // YAML takes its indentation from the first line, and the made-up lines have two blanks.
            let indent = if is_in_body && !entity.text.is_empty() { "    " } else { "  " };
            entity.text.extend([indent, code, "\n"]);
        }
    }
    entities
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_keeps_what_is_reached_and_declares_the_callees() {
        let ir = r#"
  target triple = "amdgcn"
  @used = global i32 0
  @unused = global i32 0
  define void @callee() #1 {
    store i32 0, ptr @unused
    ret void
  }
  define void @"f g"() #0 {
    call void @callee(), !tag !1
    ret void
  }
  attributes #0 = { nounwind }
  attributes #1 = { noinline }
  !0 = !{}
  !1 = !{!0}
  !2 = !{}
"#;
        let expected = r#"  target triple = "amdgcn"
  @used = global i32 0
  declare void @callee()
  define void @"f g"() #0 {
    call void @callee(), !tag !1
    ret void
  }
  attributes #0 = { nounwind }
  !0 = !{}
  !1 = !{!0}
"#;
        assert_eq!(Ir::pruned(ir, "f g", "S_MOV_B32 @used"), Ir::Original(expected.into()));
    }
}
