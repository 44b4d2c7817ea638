//! The fields above a function's body at each point of the pipeline.
//!
//! They are known before the first pass and after the last. A change to the stack is put down to
//! the pass that is there to make it, and any other to the end of instruction selection. So each
//! is seen by the checks once.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use difftest_system::pattern;

use super::dump::Body;
use crate::pipeline::{FINALIZE_ISEL, LOCAL_STACK_ALLOCATION, Pipeline, STACK_COLORING};

pattern!(LOCAL_OFFSET = r"local-offset: -?\d+,\s+");
pattern!(LOCAL_FRAME_SIZE = r"localFrameSize: +\d+");
pattern!(LIVE_IN = r"virtual-reg: '%(\d+)'");

/// The fields of one printing of a function.
#[derive(Clone)]
pub(super) struct Fields {
    /// With an empty table of registers.
    text: String,
    /// The classes of the registers that `liveins` names.
    live_ins: BTreeMap<u32, String>,
}

impl Fields {
    pub(super) fn new(text: &str) -> Fields {
        let table = section(text, "registers");
        let class = |number: &str| {
            let row = table.split_once(&format!("id: {number}, class: "))?.1;
            Some((number.parse().ok()?, row.split([',', ' ']).next()?.to_owned()))
        };
        let live_ins = LIVE_IN.captures_iter(text).filter_map(|it| class(&it[1])).collect();
        Fields { text: with_section(text, "registers", "registers: []\n"), live_ins }
    }

    /// The fields once `count` passes have run, where these are the first and `last` the last.
    pub(super) fn after(
        &self,
        count: usize,
        last: &Fields,
        pipeline: &Pipeline,
    ) -> Cow<'_, Fields> {
        let has_run = |pass| pipeline.position(pass).is_none_or(|at| at < count);
        if !has_run(FINALIZE_ISEL) {
            return Cow::Borrowed(self);
        }
        let as_at_first = |text: &str, key| with_section(text, key, section(&self.text, key));
        // The spellings of metadata were learnt from the first printing.
        let mut text = as_at_first(&last.text, "machineMetadataNodes");
        if !has_run(LOCAL_STACK_ALLOCATION) {
            let size = LOCAL_FRAME_SIZE.find(&self.text).map_or("", |it| it.as_str());
            text = LOCAL_FRAME_SIZE.replace(&LOCAL_OFFSET.replace_all(&text, ""), size).into();
        }
        let words = |text: &str| section(text, "stack").split_whitespace().collect::<String>();
        if !has_run(STACK_COLORING) || words(&text) == words(&self.text) {
            text = as_at_first(&text, "stack");
        }
        Cow::Owned(Fields { text, live_ins: last.live_ins.clone() })
    }

    pub(super) fn is_same_as(&self, other: &Fields) -> bool {
        self.text == other.text
    }

    /// The document of the function with this body.
    pub(super) fn above(&self, body: &Body) -> String {
        let mut classes: BTreeMap<_, _> = self.live_ins.iter().chain(&body.classes).collect();
        classes.retain(|register, _| !body.declared.contains(register));
        let mut table =
            if classes.is_empty() { "registers: []\n" } else { "registers:\n" }.to_owned();
        for (id, class) in classes {
            let _ = writeln!(table, "  - {{ id: {id}, class: {class} }}");
        }
        [&with_section(&self.text, "registers", &table), "body: |\n", &body.text, "...\n"].concat()
    }
}

/// The lines of a top-level key. They are empty, and at the end, if there is no such key.
fn section<'a>(text: &'a str, key: &str) -> &'a str {
    let start = text.find(&format!("\n{key}:")).map_or(text.len(), |at| at + 1);
    let lines = text[start..].split_inclusive('\n').enumerate();
    let own = lines.take_while(|(at, line)| *at == 0 || line.starts_with(' '));
    &text[start..start + own.map(|(_, line)| line.len()).sum::<usize>()]
}

fn with_section(text: &str, key: &str, lines: &str) -> String {
    let old = section(text, key);
    let start = old.as_ptr().addr() - text.as_ptr().addr();
    [&text[..start], lines, &text[start + old.len()..]].concat()
}
