//! The YAML fields above a function's body: their defaults, and which of them mean something.

use std::collections::{BTreeMap, BTreeSet};

use crate::text::{Text, fields_and_body, hash};

/// The values with which a field says nothing, unless it is known to have another default.
pub const EMPTY_VALUES: [&str; 4] = ["false", "0", "''", "[]"];

/// What a field is to the normalizer.
pub enum Field {
    /// Every release from 17 on prints it. This is its value when the file leaves it out.
    Stable(&'static str),
    /// llc works it out from the target and the rest of the function, differently by release.
    Derived,
    /// Some release lacks it, so the two sides cannot be expected to agree that it is there.
    ReleaseSpecific,
}

#[rustfmt::skip]
pub fn field(key: &str) -> Field {
    Field::Stable(match key {
        "exposesReturnsTwice" | "legalized" | "regBankSelected" | "selected" | "failedISel"
        | "tracksRegLiveness" | "hasWinCFI" | "callsEHReturn" | "callsUnwindInit" | "hasEHScopes"
        | "hasEHFunclets" | "isOutlined" | "debugInstrRef" | "failsVerification"
        | "tracksDebugUserValues" | "isFrameAddressTaken" | "isReturnAddressTaken" | "hasStackMap"
        | "hasPatchPoint" | "adjustsStack" | "hasCalls" | "hasOpaqueSPAdjustment" | "hasVAStart"
        | "hasMustTailInVarArgFunc" | "hasTailCall" | "isEntryFunction" | "noSignedZerosFPMath"
        | "memoryBound" | "waveLimiter" | "hasSpilledSGPRs" | "hasSpilledVGPRs" => "false",
        "returnsVoid" | "ieee" | "dx10-clamp" | "fp32-input-denormals" | "fp32-output-denormals"
        | "fp64-fp16-input-denormals" | "fp64-fp16-output-denormals" => "true",
        "stackSize" | "offsetAdjustment" | "cvBytesOfCalleeSavedRegisters" | "localFrameSize"
        | "explicitKernArgSize" | "ldsSize" | "gdsSize" | "bytesInStackArgArea" | "psInputAddr"
        | "psInputEnable" | "highBitsOf32BitAddress" => "0",
        "alignment" | "maxKernArgAlign" | "dynLDSAlign" => "1",
        "name" | "stackProtector" | "functionContext" | "scavengeFI" | "vgprForAGPRCopy"
        | "longBranchReservedReg" => "''",
        "registers" | "liveins" | "fixedStack" | "stack" | "entry_values" | "callSites"
        | "debugValueSubstitutions" | "constants" | "wwmReservedRegs"
        | "calleeSavedRegisters" | "jumpTable" => "[]",
        "frameInfo" | "machineFunctionInfo" | "mode" => "{}",
        "maxCallFrameSize" => "4294967295",
        "scratchRSrcReg" => "'$private_rsrc_reg'",
        "frameOffsetReg" => "'$fp_reg'",
        "stackPtrOffsetReg" => "'$sp_reg'",
        "occupancy" | "argumentInfo" | "maxAlignment" | "sgprForEXECCopy"
        | "machineMetadataNodes" => return Field::Derived,
        _ => return Field::ReleaseSpecific,
    })
}

/// The sections whose lines are fields in their own right. Any other is kept or dropped whole.
pub const SECTIONS_OF_FIELDS: [&str; 3] = ["frameInfo", "machineFunctionInfo", "mode"];

/// Of the fields that only some releases print, those that say what the function does.
const MEANINGFUL: [&str; 8] = [
    "calledGlobals",
    "dynamicVGPRBlockSize",
    "hasInitWholeWave",
    "isCalleeSavedInfoValid",
    "isChainFunction",
    "isWholeWaveFunction",
    "scratchReservedForDynamicVGPRs",
    "spillPhysVGPRs",
];

/// Those that llc works out again from the body.
const PROPERTIES: [&str; 4] = ["hasFakeUses", "isSSA", "noPhis", "noVRegs"];

/// Those that a release which lacks them loses nothing by.
const OPTIONAL: [&str; 11] = [
    "framePointerPolicy",
    "firstKernArgPreloadReg",
    "hasEHCatchret",
    "hasEHContTarget",
    "maxMemoryClusterDWords",
    "minNumAGPRs",
    "numKernargPreloadSGPRs",
    "numWaveDispatchSGPRs",
    "numWaveDispatchVGPRs",
    "restorePoint",
    "savePoint",
];

/// What a result keeps of the fields: those that normalizing leaves, and the hidden ones with a meaning.
pub(crate) fn meaningful(text: &Text) -> BTreeMap<String, String> {
    let kept = values(&text.normalized).filter(|(key, _)| *key != "name");
    let hidden = values(&text.raw)
        .filter(|(key, it)| MEANINGFUL.contains(key) && !EMPTY_VALUES.contains(it));
    let brief = |value: &str| {
        if value.contains('\n') { hash(value.as_bytes())[..8].to_owned() } else { value.to_owned() }
    };
    kept.chain(hidden).map(|(key, value)| (key.to_owned(), brief(value))).collect()
}

/// Each field that differs, with its two values if they are short.
///
/// If the normalized texts are the same but for their spelling, only hidden fields are compared.
pub fn moved(
    before: &BTreeMap<String, String>,
    now: &BTreeMap<String, String>,
    is_same_text: bool,
) -> Vec<String> {
    let keys: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
    let describe = |key: &String| {
        let default = match field(key) {
            Field::Stable(default) => default,
            _ => "its default",
        };
        let [old, new] = [before, now].map(|it| it.get(key).map_or(default, String::as_str));
        let is_spelling = key == "alignment" && [old, new].iter().all(|it| ["1", "4"].contains(it));
        match default {
            _ if old == new || is_spelling => None,
            "[]" => Some(key.clone()),
            _ => Some(format!("{key} from {old} to {new}")),
        }
    };
    let counts = |key: &&String| !is_same_text || MEANINGFUL.contains(&key.as_str());
    keys.into_iter().filter(counts).filter_map(describe).collect()
}

/// A field that normalizing hides, that is no hint, and to which `after` gives another value.
///
/// The default of an unknown field is unknown too, so `before` has to have it.
pub fn first_changed<'a>(before: &'a str, after: &'a str) -> Option<&'a str> {
    let is_watched = |(key, _): &(&str, &str)| {
        *key == "argumentInfo"
            || matches!(field(key), Field::ReleaseSpecific) && !PROPERTIES.contains(key)
    };
    let [before, after] =
        [before, after].map(|it| values(it).filter(is_watched).collect::<BTreeMap<_, _>>());
    let words = |value: &str| value.split_whitespace().collect::<String>().replace('\'', "");
    let says_something = |value: &str| !EMPTY_VALUES.contains(&&*words(value));
    let is_changed = |key: &&str| match (before.get(key), after.get(key)) {
        (Some(old), Some(new)) => {
            old != new && words(old) != words(new) && (says_something(old) || says_something(new))
        }
        (Some(old), None) => says_something(old) && !OPTIONAL.contains(key),
        (None, new) => {
            new.is_some_and(|it| says_something(it))
                && (MEANINGFUL.contains(key) || *key == "argumentInfo")
        }
    };
    before.keys().chain(after.keys()).copied().find(is_changed)
}

/// A field that llc takes from the IR and ignores in MIR, to which `after` gives a value that none
/// of `before` has. Reading drops such a field, so it shows only in the text as it was written.
pub fn first_changed_from_ir<'a>(before: [&'a str; 2], after: &'a str) -> Option<&'static str> {
    let keys = ["isChainFunction", "dynamicVGPRBlockSize", "scratchReservedForDynamicVGPRs"];
    keys.into_iter().find(|&key| {
        let value = |document| {
            values(document).find(|it| it.0 == key).filter(|it| !EMPTY_VALUES.contains(&it.1))
        };
        before.into_iter().all(|it| value(it) != value(after))
    })
}

/// The names of the fields that differ, of those that the checks do not read.
pub fn unchecked_change(one: &Text, other: &Text) -> Option<String> {
    if unchecked_lines(one).eq(unchecked_lines(other)) {
        return first_changed(&one.raw, &other.raw).map(str::to_owned);
    }
    Some(moved(&meaningful(one), &meaningful(other), false).join(", "))
}

/// Lines about virtual registers follow the code, and the checks do read them.
fn unchecked_lines(text: &Text) -> impl Iterator<Item = &str> {
    let is_read = |line: &&str| *line == "registers:" || line.contains(", class: ");
    let lines = fields_and_body(&text.normalized).0.lines().filter(move |line| !is_read(line));
    lines.map(|line| line.split_once(", virtual-reg: ").map_or(line, |(register, _)| register))
}

/// Each field of a function's document, with the text of its value.
fn values(document: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = fields_and_body(document).0;
    std::iter::from_fn(move || {
        loop {
            let (line, after) = rest.split_once('\n')?;
            let field = line.split_once(':').filter(|_| !line.trim_start().starts_with(['#', '-']));
            let Some((key, _)) = field.filter(|it| !SECTIONS_OF_FIELDS.contains(&it.0.trim()))
            else {
                rest = after;
                continue;
            };
            let is_nested = |it: &&str| indent(it).len() > indent(line).len();
            let nested: usize =
                after.split_inclusive('\n').take_while(is_nested).map(str::len).sum();
            let value = rest[key.len() + 1..line.len() + 1 + nested].trim_end();
            rest = &after[nested..];
            return Some((key.trim(), value.trim_start_matches(' ')));
        }
    })
}

pub fn indent(line: &str) -> &str {
    &line[..line.bytes().take_while(|&b| b == b' ').count()]
}
