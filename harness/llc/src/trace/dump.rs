//! Turning a dump into the body of a MIR function.
//!
//! Debug information is left out, and so are the two flags that a dump does not show.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use difftest_amdgpu::{Opcode, OpcodeFlags, Release};
use difftest_results::listing;
use difftest_system::pattern;
use regex::Captures;

use crate::lower::without_hints;

const UNSHOWN_FLAGS: [&str; 2] = ["noconvergent ", "unpredictable "];

pattern!(MASK = r"<regmask[^>]*>");
pattern!(MASK_NAME = r"\b(?:csr_|amdgpu_all)\w+|CustomRegMask\([^)]*\)");
pattern!(HINT = r"(, ![\w.]+|,? pcsections) (!\d+|<0x[0-9a-f]+>)");
pattern!(INLINE_ASM = r#"^(.*?INLINEASM(?:_BR)? &(?:"[^"]*"|[^ ,]*))(.*)$"#);
pattern!(TIE = r"\(tied-def \d+\)");
pattern!(TIED_IMPLICIT = r"implicit [^,]*\(tied-def");

/// A function's code as MIR spells it.
pub(super) struct Body {
    pub text: String,
    /// The class of each register that `text` does not give one.
    pub classes: BTreeMap<u32, String>,
    /// The registers that `text` does give a class.
    pub declared: HashSet<u32>,
}

/// How MIR spells what a dump shows otherwise: register masks, metadata, and the words of inline
/// assembly. No pass on SSA form makes new ones, so one function in both formats has them all.
#[derive(Default)]
pub(super) struct Spellings(HashMap<String, String>);

impl Spellings {
    /// From a dump and a MIR body of the same code.
    pub(super) fn learn(dump: &str, mir: &str) -> Spellings {
        let mut words = HashMap::new();
        for (shown, spelled) in instructions(blocks_of(dump)).zip(instructions(mir)) {
            if let Some(((start, shown), (_, spelled))) = asm(&shown).zip(asm(&spelled)) {
                let pairs = shown.split(", ").zip(spelled.trim_start_matches(", ").split(", "));
                let pairs = pairs.filter(|it| !is_same_in_mir(it.0));
                words.extend(pairs.map(|(word, mir)| (asm_key(start, word), mir.to_owned())));
            } else if shown.contains(['<', '!']) {
                let masks = MASK.find(&shown).zip(MASK_NAME.find(&spelled));
                words
                    .extend(masks.map(|(mask, name)| (mask.as_str().into(), name.as_str().into())));
                for (hint, mir) in HINT.captures_iter(&shown).zip(HINT.captures_iter(&spelled)) {
                    words.insert(hint[2].to_owned(), mir[2].to_owned());
                }
            }
        }
        Spellings(words)
    }

    /// None if the dump has something whose spelling is not known.
    pub(super) fn convert(&self, dump: &str, release: Release) -> Option<Body> {
        let lines: Vec<Cow<str>> = blocks_of(dump).lines().filter_map(code).collect();
        let defined = lines.iter().flat_map(|line| definitions(line)).collect();
        let text = String::with_capacity(dump.len());
        let mut body = Body { text, classes: BTreeMap::new(), declared: HashSet::new() };
        // MIR has to say that a block has no successors if it seems to fall through.
        let (mut after_label, mut last) = (None, "");
        for line in &lines {
            if line.starts_with("bb.") {
                if let Some(at) = after_label.filter(|_| !is_barrier(last, release)) {
                    body.text.insert_str(at, "    successors: \n");
                }
                let gap = if body.text.is_empty() { "  " } else { "  \n  " };
                body.text.extend([gap, line, "\n"]);
                after_label = Some(body.text.len());
            } else {
                after_label = after_label.filter(|_| !line.starts_with("successors:"));
                body.push(&self.respelled(line)?, &defined);
            }
            last = line;
        }
        body.classes.retain(|register, _| !body.declared.contains(register));
        Some(body)
    }

    fn respelled<'a>(&self, line: &'a str) -> Option<Cow<'a, str>> {
        if let Some((start, operands)) = asm(line) {
            let operand = |word: &'a str| match is_same_in_mir(word) {
                true => Some(word),
                false => self.0.get(&asm_key(start, word)).map(String::as_str),
            };
            let operands: Vec<&str> = operands.split(", ").map(operand).collect::<Option<_>>()?;
            return Some(format!("{start}, {}", operands.join(", ")).into());
        }
        let mut line = Cow::Borrowed(line);
        // MIR shows ties only where the opcode does not imply them all.
        if line.contains("(tied-def") && !TIED_IMPLICIT.is_match(&line) {
            line = TIE.replace_all(&line, "").into_owned().into();
        }
        if line.contains(['<', '!']) {
            if let Some(mask) = MASK.find(&line) {
                line = line.replace(mask.as_str(), self.0.get(mask.as_str())?).into();
            }
            // A pass that merges two accesses may make new metadata, which is only a hint.
            let hint = |it: &Captures| {
                self.0.get(&it[2]).map_or(String::new(), |mir| format!("{} {mir}", &it[1]))
            };
            line = without_hints(&HINT.replace_all(&line, hint)).into_owned().into();
        }
        Some(line)
    }
}

impl Body {
    /// A dump gives the class at every mention of a register, and MIR only before the `=`, or if
    /// nothing defines it.
    fn push(&mut self, line: &str, defined: &HashSet<u32>) {
        let (results, rest) = line.split_at(results(line).len());
        self.declared.extend(registers(results).map(|it| it.number));
        self.text.extend(["    ", results]);
        let mut written = 0;
        for Mention { number, class } in registers(rest).filter(|it| !it.class.is_empty()) {
            if !defined.contains(&number) {
                self.declared.insert(number);
                continue;
            }
            if !self.declared.contains(&number) {
                self.classes.insert(number, rest[class.start + 1..class.end].to_owned());
            }
            self.text += &rest[written..class.start];
            written = class.end;
        }
        self.text.extend([&rest[written..], "\n"]);
    }

    /// Whether it is the code of this MIR body, in all that a dump shows.
    pub(super) fn is_code_of(&self, mir: &str) -> bool {
        // Metadata is numbered anew in each printing, and a dump has no unknown probabilities.
        let plain = |line: Cow<str>| match &*line {
            line if line.starts_with("successors:") => "successors:".to_owned(),
            line if line.contains(['<', '!']) => without_hints(&HINT.replace_all(line, "")).into(),
            _ => line.into_owned(),
        };
        self.text.lines().filter_map(code).map(plain).eq(mir.lines().filter_map(code).map(plain))
    }
}

/// A dump begins with the frame and the live-in registers.
fn blocks_of(dump: &str) -> &str {
    dump.find("\nbb.").map_or("", |at| &dump[at..])
}

/// A line of either format without comments and debug information. None if that leaves nothing.
fn code(line: &str) -> Option<Cow<'_, str>> {
    let line = line.trim();
    if line.is_empty() || line.starts_with([';', '#']) || line.starts_with("DBG_") || line == "..."
    {
        return None;
    }
    if line.starts_with("successors:") {
        return line.split(';').next().map(Cow::Borrowed);
    }
    let mut line = Cow::Borrowed(line);
    let operands = asm(&line).map_or(0, |(start, _)| start.len());
    if let Some(at) = line[operands..].find(" debug-location ").map(|at| operands + at) {
        let rest = line[at..].split(';').next().unwrap_or_default();
        let accesses = rest.find(" :: ").map_or("", |at| &rest[at..]);
        line = [line[..at].trim_end_matches([',', ' ']), accesses].concat().into();
    }
    for flag in UNSHOWN_FLAGS {
        if line.contains(flag) {
            line = line.replacen(flag, "", 1).into();
        }
    }
    Some(line)
}

fn instructions(body: &str) -> impl Iterator<Item = Cow<'_, str>> {
    body.lines().filter_map(code).filter(|line| listing::opcode(line).is_some())
}

/// Cuts inline assembly after its text, which may have anything in it.
fn asm(line: &str) -> Option<(&str, &str)> {
    let found = line.contains("INLINEASM").then(|| INLINE_ASM.captures(line))??;
    Some(found.extract::<2>().1.into())
}

fn is_same_in_mir(operand_of_asm: &str) -> bool {
    let is_flag_word = operand_of_asm.starts_with('$') && operand_of_asm.contains(":[");
    !is_flag_word && !operand_of_asm.starts_with([' ', '!', '<'])
}

fn asm_key(start: &str, operand: &str) -> String {
    [start, operand].concat()
}

fn is_barrier(line: &str, release: Release) -> bool {
    let opcode = listing::opcode(line).and_then(Opcode::of_any_release);
    opcode.is_some_and(|it| it.desc(release).flags().contains(OpcodeFlags::BARRIER))
}

/// What comes before the ` = `.
fn results(line: &str) -> &str {
    let before = line.split_once(" = ").map_or("", |it| it.0);
    if before.contains("INLINEASM") { "" } else { before }
}

fn definitions(line: &str) -> impl Iterator<Item = u32> {
    let is_definition = |it: &&str| it.starts_with("def ") || it.starts_with("implicit-def ");
    let among_operands = line.split(", ").filter(is_definition).flat_map(registers);
    registers(results(line)).chain(among_operands).map(|it| it.number)
}

struct Mention {
    number: u32,
    /// Where its class is, with the colon.
    class: std::ops::Range<usize>,
}

/// The virtual registers of a line, such as `%5.sub0:vreg_64`.
fn registers(line: &str) -> impl Iterator<Item = Mention> {
    let end = |from: usize, is_part: fn(&u8) -> bool| {
        from + line.as_bytes()[from..].iter().take_while(|it| is_part(it)).count()
    };
    line.match_indices('%').filter_map(move |(at, _)| {
        let digits = end(at + 1, u8::is_ascii_digit);
        let number = line[at + 1..digits].parse().ok()?;
        let colon = end(digits, |it| it.is_ascii_alphanumeric() || b"._".contains(it));
        let last = match line[colon..].starts_with(':') {
            true => end(colon + 1, |it| it.is_ascii_alphanumeric() || *it == b'_'),
            false => colon,
        };
        Some(Mention { number, class: colon..last })
    })
}
