//! Cutting the IR that instruction selection was given into pieces of a few functions.
//!
//! For each dump, llc numbers the metadata of the whole module again. So the time that dumps take
//! grows with the number of functions times the module's length, unless the module is cut up.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use difftest_mir::unquoted;
use difftest_system::pattern;

/// Functions times lines. Each million takes llc about a second.
const MAX_WHOLE: usize = 2_000_000;
const MAX_PIECE: usize = 250_000;

pattern!(GLOBAL = r#"@("[^"]*"|[-\w.$]+)"#);

/// A function, or the lines between two.
struct Item<'a> {
    name: Option<Cow<'a, str>>,
    lines: Vec<&'a str>,
}

/// `document` is the IR of a MIR file, as llc printed it.
fn items(document: &str) -> Vec<Item<'_>> {
    let mut items: Vec<Item> = Vec::new();
    for line in document.lines().filter_map(|line| line.strip_prefix("  ")) {
        let defined = line.starts_with("define ").then(|| GLOBAL.captures(line)?.get(1)).flatten();
        match items.last_mut() {
            Some(item) if defined.is_none() && item.lines.last() != Some(&"}") => {
                item.lines.push(line)
            }
            _ => items
                .push(Item { name: defined.map(|it| unquoted(it.as_str())), lines: vec![line] }),
        }
    }
    items
}

/// The functions of these names, in the groups that llc is to be started on.
pub(super) fn of<'n>(document: &str, names: &'n [&'n str]) -> Vec<&'n [&'n str]> {
    let items = items(document);
    let lengths: HashMap<&str, usize> =
        items.iter().filter_map(|it| Some((it.name.as_deref()?, it.lines.len()))).collect();
    if names.len() * lengths.values().sum::<usize>() <= MAX_WHOLE {
        return vec![names];
    }
    let (mut pieces, mut start, mut lines) = (Vec::new(), 0, 0);
    for (at, name) in names.iter().enumerate() {
        lines += lengths.get(name).copied().unwrap_or(0);
        if (at + 1 - start) * lines >= MAX_PIECE || at + 1 == names.len() {
            pieces.push(&names[start..=at]);
            (start, lines) = (at + 1, 0);
        }
    }
    pieces
}

/// The IR without the functions that `is_dropped`. One that is still named keeps an empty body,
/// since a declaration is called in another way.
pub(super) fn ir_without(document: &str, is_dropped: impl Fn(&str) -> bool) -> String {
    let items = items(document);
    let is_kept = |item: &Item| !item.name.as_deref().is_some_and(&is_dropped);
    // The first line of a dropped function may name another, after its own name.
    let named_in = |item: &'_ Item<'_>| -> Vec<String> {
        let lines = &item.lines[..if is_kept(item) { item.lines.len() } else { 1 }];
        let names =
            lines.iter().filter(|it| it.contains('@')).flat_map(|it| GLOBAL.captures_iter(it));
        names.skip(item.name.is_some().into()).map(|it| unquoted(&it[1]).into_owned()).collect()
    };
    let named: HashSet<String> = items.iter().flat_map(named_in).collect();
    // Those without a name are numbered, so none of them can go.
    let is_needed = |name: &str| named.contains(name) || name.bytes().all(|it| it.is_ascii_digit());
    let mut ir = String::new();
    for item in &items {
        if is_kept(item) {
            ir.extend(item.lines.iter().flat_map(|line| [line, "\n"]));
        } else if item.name.as_deref().is_some_and(is_needed) {
            ir.extend([item.lines[0], "\n  unreachable\n}\n"]);
        }
    }
    ir
}
