//! The mnemonic for the immediate of S_DELAY_ALU, such as `.id0_VALU_DEP_1_skip_NEXT_id1_NONE`.

/// Each kind of dependency, with the code before its first.
const DEPENDENCIES: [(&str, i64); 3] = [("SALU_CYCLE_", 8), ("TRANS32_DEP_", 4), ("VALU_DEP_", 0)];

pub(crate) fn mnemonic(value: i64) -> String {
    let dependency = |code: i64| match code {
        0 => "NONE".to_owned(),
        1..=4 => format!("VALU_DEP_{code}"),
        5..=7 => format!("TRANS32_DEP_{}", code - 4),
        _ => format!("SALU_CYCLE_{}", code - 8),
    };
    let (first, second) = (dependency(value & 15), value >> 7 & 15);
    let skip = match value >> 4 & 7 {
        0 if second == 0 => return format!(".id0_{first}"),
        0 => "SAME".to_owned(),
        1 => "NEXT".to_owned(),
        skip => format!("SKIP_{}", skip - 1),
    };
    format!(".id0_{first}_skip_{skip}_id1_{}", dependency(second))
}

pub(crate) fn value(mnemonic: &str) -> Option<i64> {
    let numbered =
        |text: &str, prefix: &str| text.strip_prefix(prefix)?.parse::<u8>().ok().map(i64::from);
    let dependency = |text: &str| match text {
        "NONE" => Some(0),
        _ => DEPENDENCIES.iter().find_map(|(prefix, base)| Some(base + numbered(text, prefix)?)),
    };
    let text = mnemonic.strip_prefix(".id0_")?;
    let Some((first, rest)) = text.split_once("_skip_") else { return dependency(text) };
    let (skip, second) = rest.split_once("_id1_")?;
    let skip = match skip {
        "SAME" => 0,
        "NEXT" => 1,
        _ => numbered(skip, "SKIP_")? + 1,
    };
    Some(dependency(first)? | skip << 4 | dependency(second)? << 7)
}
