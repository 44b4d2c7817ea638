//! Pointer constants in memory operands, such as `` `ptr addrspace(1) poison` ``.

use super::locals::{pointer_space, split_at_commas};
use super::tokens::Tokens;

/// How llc prints a constant in backquotes, and its address space. Of llc's constant folding,
/// this has only the casts and offsets that leave a global as it is.
pub(crate) fn pointer_constant(quoted: &str) -> (String, u32) {
    let constant = quoted.trim_matches('`');
    let space = pointer_space(constant).unwrap_or(0);
    let opaque_type = if space == 0 { "ptr".to_owned() } else { format!("ptr addrspace({space})") };
    let value = constant.rsplit([' ', '*']).next().unwrap_or("");
    let text = match unchanged_global(constant) {
        Some(global) => global.to_owned(),
        None if value.starts_with('@') && !value.ends_with(')') => value.to_owned(),
        None if matches!(value, "undef" | "poison" | "null") => format!("`{opaque_type} {value}`"),
        None => quoted.to_owned(),
    };
    (text, space)
}

fn unchanged_global(constant: &str) -> Option<&str> {
    let mut tokens = Tokens::new(constant);
    let operation = tokens.find(|token| {
        matches!(*token, "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr")
    })?;
    tokens.find(|token| *token == "(")?;
    let operands: Vec<&str> = split_at_commas(tokens.enclosed(b'(', b')')?).collect();
    let is_zero = |index: &&str| matches!(index.rsplit(' ').next(), Some("0" | "undef" | "poison"));
    let base = match (operation, operands.as_slice()) {
        ("bitcast", [cast]) => cast.rsplit_once(" to ")?.0,
        ("getelementptr", [_, base, indices @ ..]) if indices.iter().all(is_zero) => base,
        _ => return None,
    };
    Tokens::new(base).last().filter(|last| last.starts_with('@'))
}
