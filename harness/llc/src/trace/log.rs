//! Finding the dumps in what `-print-changed` wrote. They stay on disk until they are wanted.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use crate::PassRun;

const BANNER: &[u8] = b"*** IR Dump After ";
const END_OF_DUMP: &[u8] = b"# End machine code for function ";
/// How a banner ends when no dump follows.
const NO_DUMP: [&str; 2] = [" omitted because no change", " filtered out"];
/// Of all that is not a dump, only the end is kept, where llc says why it stopped.
const MAX_SAID: usize = 16 << 20;

/// One function after one pass, in llc's format for debugging.
#[derive(Clone)]
pub(super) struct Dump {
    file: Arc<File>,
    start: u64,
    length: usize,
}

impl Dump {
    pub(super) fn read(&self) -> io::Result<String> {
        let mut bytes = vec![0; self.length];
        self.file.read_exact_at(&mut bytes, self.start)?;
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }
}

/// What happened to one function.
#[derive(Clone, Default)]
pub(super) struct Dumps {
    /// After instruction selection.
    pub selected: Option<Dump>,
    /// One for each pass that ran to its end: its output, if it changed something.
    pub changes: Vec<Option<Dump>>,
}

impl Dumps {
    /// The function once `count` passes have run.
    pub(super) fn after(&self, count: usize) -> Option<&Dump> {
        self.changes.get(..count)?.iter().flatten().next_back().or(self.selected.as_ref())
    }
}

pub(super) struct Log {
    pub functions: HashMap<String, Dumps>,
    /// The function of the last banner.
    pub last: Option<String>,
    /// All that is neither a banner nor a dump.
    pub said: String,
}

impl Log {
    /// How many passes are through with a function.
    pub(super) fn ran(&self, function: &str) -> usize {
        self.functions.get(function).map_or(0, |it| it.changes.len())
    }

    /// `runs` are the passes that follow instruction selection.
    pub(super) fn index(file: File, runs: &[PassRun]) -> io::Result<Log> {
        let file = Arc::new(file);
        let mut lines = Lines { reader: BufReader::new(&*file), line: Vec::new(), end: 0 };
        let (mut functions, mut last) = (HashMap::<String, Dumps>::new(), None);
        let mut said = Vec::new();
        while lines.advance()? {
            let Some((argument, function, has_dump)) = banner(&lines.line) else {
                said.extend_from_slice(&lines.line);
                if said.len() > 2 * MAX_SAID {
                    said.drain(..MAX_SAID);
                }
                continue;
            };
            let start = lines.end;
            if has_dump && !lines.skip_dump()? {
                break;
            }
            let length = (lines.end - start) as usize;
            let dump = has_dump.then(|| Dump { file: Arc::clone(&file), start, length });
            let dumps = functions.entry(function.clone()).or_default();
            if runs.get(dumps.changes.len()).is_some_and(|next| next.pass.argument == argument) {
                dumps.changes.push(dump);
            } else if dumps.changes.is_empty() && has_dump {
                dumps.selected = dump;
            }
            last = Some(function);
        }
        let said = String::from_utf8_lossy(&said).trim_matches(['\0', '\n']).to_owned() + "\n";
        Ok(Log { functions, last, said })
    }
}

struct Lines<'a> {
    reader: BufReader<&'a File>,
    line: Vec<u8>,
    /// Where in the file `line` ends.
    end: u64,
}

impl Lines<'_> {
    fn advance(&mut self) -> io::Result<bool> {
        self.line.clear();
        self.end += self.reader.read_until(b'\n', &mut self.line)? as u64;
        Ok(!self.line.is_empty())
    }

    /// False if llc was stopped before the dump's end.
    fn skip_dump(&mut self) -> io::Result<bool> {
        while self.advance()? && !self.line.starts_with(END_OF_DUMP) {}
        Ok(!self.line.is_empty())
    }
}

/// The pass's argument, the function, and whether a dump follows.
fn banner(line: &[u8]) -> Option<(String, String, bool)> {
    let text = String::from_utf8_lossy(line.strip_prefix(BANNER)?.strip_suffix(b" ***\n")?);
    // A pass that is not registered has no argument.
    let (pass, rest) = text.split_once(") on ").or_else(|| text.split_once(" on "))?;
    let argument = pass.rsplit_once(" (").map_or("", |it| it.1);
    let function = NO_DUMP.iter().find_map(|ending| rest.strip_suffix(ending));
    Some((argument.to_owned(), function.unwrap_or(rest).to_owned(), function.is_none()))
}
