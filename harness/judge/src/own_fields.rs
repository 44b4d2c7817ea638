//! The fields above the body that a pass is there to set, and how far it may go with each.
//!
//! What the code does with such a field is for the checks. Any other change stays a doubt.

use std::collections::HashMap;

use difftest_results::{Text, fields, fields_and_body};
use difftest_system::pattern;

/// Instruction selection leaves these open. Only one that still has its default may be set.
const SET_BY_FINALIZE_ISEL: [&str; 5] =
    ["scratchRSrcReg", "frameOffsetReg", "stackPtrOffsetReg", "adjustsStack", "maxCallFrameSize"];

pattern!(STACK_OBJECT = r"^  - \{ id: (\d+), (?:name: .*, )?size: (\d+), alignment: (\d+)");
pattern!(LOCAL_OFFSET = r", local-offset: (-?\d+)");

/// The names of the fields that differ, of those that no check reads and `pass` may not set.
pub(crate) fn unchecked_change(pass: &str, input: &Text, output: &Text) -> Option<String> {
    let change = fields::unchecked_change(input, output)?;
    let [old, new] = [input, output].map(|it| fields_and_body(&it.normalized).0);
    let (old, new) = match pass {
        "finalize-isel" => (old.to_owned(), without_new(&SET_BY_FINALIZE_ISEL, old, new)),
        "stack-coloring" => (merged_like(old, new), new.to_owned()),
        "localstackalloc" if are_apart(new) => (
            old.to_owned(),
            without_new(&["localFrameSize"], old, &LOCAL_OFFSET.replace_all(new, "")),
        ),
        _ => return Some(change),
    };
    let text = |fields: String, whole: &Text| Text {
        normalized: without_empty_sections(&fields) + "body: |\n",
        raw: whole.raw.clone(),
    };
    fields::unchecked_change(&text(old, input), &text(new, output))
}

/// Normalized text has no line for a field with its default.
fn without_new(keys: &[&str], old: &str, new: &str) -> String {
    let key = |line: &str| line.trim_start().split(':').next().unwrap_or_default().to_owned();
    let is_new =
        |line: &&str| keys.contains(&&*key(line)) && old.lines().all(|it| key(it) != key(line));
    new.split_inclusive('\n').filter(|line| !is_new(line)).collect()
}

/// The old fields without the stack objects that are gone, and with the alignments that have grown.
fn merged_like(old: &str, new: &str) -> String {
    let kept: HashMap<u64, u64> = objects(new).map(|it| (it.id, it.alignment)).collect();
    let mut merged = old.to_owned();
    for Object { line, id, alignment, .. } in objects(old) {
        let now = kept.get(&id).map_or(String::new(), |&now| {
            line.replace(
                &format!("alignment: {alignment}"),
                &format!("alignment: {}", now.max(alignment)),
            )
        });
        merged = merged.replacen(line, &now, 1);
    }
    merged
}

/// Whether the stack objects that have an offset are aligned, and do not overlap.
fn are_apart(fields: &str) -> bool {
    let placed = |it: Object| {
        Some((LOCAL_OFFSET.captures(it.line)?[1].parse::<i128>().ok()?, it.size, it.alignment))
    };
    let mut placed: Vec<_> = objects(fields).filter_map(placed).collect();
    placed.sort_unstable();
    placed.iter().all(|&(offset, _, alignment)| offset % i128::from(alignment.max(1)) == 0)
        && placed.windows(2).all(|pair| pair[0].0 + i128::from(pair[0].1) <= pair[1].0)
}

struct Object<'a> {
    line: &'a str,
    id: u64,
    size: u64,
    alignment: u64,
}

fn objects(fields: &str) -> impl Iterator<Item = Object<'_>> {
    let lines = fields.split_inclusive('\n').skip_while(|line| *line != "stack:\n").skip(1);
    lines.take_while(|line| line.starts_with(' ')).filter_map(|line| {
        let [id, size, alignment] =
            STACK_OBJECT.captures(line)?.extract().1.map(|it| it.parse().ok());
        Some(Object { line, id: id?, size: size?, alignment: alignment? })
    })
}

fn without_empty_sections(text: &str) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_empty = |at: usize| {
        let depth = |line: &&str| fields::indent(line).len();
        lines[at].ends_with(":\n") && lines.get(at + 1).map_or(0, depth) <= depth(&lines[at])
    };
    (0..lines.len()).filter(|&at| !is_empty(at)).map(|at| lines[at]).collect()
}
