//! What becomes of a pass's output in the rest of llc: its assembly, and who objects on the way.

use anyhow::Result;
use difftest_mir::Documents;
use difftest_results::listing::Listing;
use difftest_results::{Objection, Target};
use difftest_system::pattern;
use difftest_system::process::Finished;

use crate::lower::readable;
use crate::{Llc, PassInfo, Program, diagnosis};

/// Enough debug information for llc to print a `.loc` for each line number.
const DEBUG_INFO: &str = "  !llvm.dbg.cu = !{!900000}
  !llvm.module.flags = !{!900002}
  !900000 = distinct !DICompileUnit(language: DW_LANG_C, file: !900001, emissionKind: LineTablesOnly)
  !900001 = !DIFile(filename: \"f\", directory: \"\")
  !900002 = !{i32 2, !\"Debug Info Version\", i32 3}
  !900003 = distinct !DISubprogram(name: \"f\", file: !900001, type: !900004, spFlags: DISPFlagDefinition, unit: !900000)
  !900004 = !DISubroutineType(types: !{})
";
/// The line numbers of the instruction that is followed, and of all others.
const MARKED: &str = "2";
const UNMARKED: &str = "1";
/// Later passes add these, with the line number of the instruction that needs them.
const INSERTED: [&str; 6] =
    ["s_wait", "s_setreg", "s_nop", "s_delay_alu", "s_clause", "s_set_vgpr_msb"];

pattern!(INSTRUCTION = r"^\s+([a-z]\w*_\w+\b[^:;].*?|[a-z]\w*_\w+|exp .*?)\s*(?:;.*)?$");
pattern!(FEATURES = r#""target-features"="[^"]*""#);

/// The instructions of one function, or why llc printed none.
pub type Assembly = Result<Vec<String>, String>;

impl Program<'_> {
    /// Compiles to the end.
    pub fn assembly(&self, function: &str, verify: bool) -> Result<Assembly> {
        let flags = Vec::from_iter(verify.then(|| "-verify-machineinstrs".to_owned()));
        Ok(assembly_of(&self.run(&flags)?, function, None))
    }
}

/// One function's MIR, from which llc is to go on.
#[derive(Clone, Copy)]
pub struct Resumed<'a> {
    pub llc: &'a Llc,
    pub target: &'a Target,
    /// The last run of a pass that it has been through, as `-start-after` takes it.
    pub after: &'a str,
    /// The file that has the function's IR, if any does.
    pub file: &'a str,
    pub function: &'a str,
    pub document: &'a str,
}

impl Resumed<'_> {
    pub fn assembly(&self, verify: bool) -> Result<Assembly> {
        let run = self.run(&(self.ir() + self.document), verify)?;
        Ok(assembly_of(&run, self.function, None))
    }

    /// What the quoted instruction becomes. A line number follows it through the later passes.
    pub fn assembly_of(&self, quoted: &str) -> Result<Vec<String>> {
        let listing = Listing::new(self.document);
        let Some(marked) = listing.find_instruction(quoted) else { return Ok(Vec::new()) };
        let mut mir = String::new();
        for line in self.ir().lines().filter(|line| *line != "...") {
            let is_definition = line.trim_start().starts_with("define ")
                && line.contains(&format!("@{}(", self.function));
            match line.strip_suffix('{').filter(|_| is_definition) {
                Some(head) => mir += &format!("{head}!dbg !900003 {{\n"),
                None => mir += &format!("{line}\n"),
            }
        }
        mir += &format!("{DEBUG_INFO}...\n");
        for (at, line) in listing.lines.iter().enumerate() {
            let Some(opcode) = line.opcode else {
                mir += &format!("{}\n", line.text);
                continue;
            };
            let (code, memory) =
                line.text.split_at(line.text.find(" :: ").unwrap_or(line.text.len()));
            let comma = if code.ends_with(opcode) { "" } else { "," };
            let number = if at == marked { MARKED } else { UNMARKED };
            let place = format!("!DILocation(line: {number}, scope: !900003)");
            mir += &format!("{code}{comma} debug-location {place}{memory}\n");
        }
        let run = self.run(&mir, false)?;
        let mut lines = assembly_of(&run, self.function, Some(MARKED)).unwrap_or_default();
        lines.retain(|line| !INSERTED.iter().any(|it| line.starts_with(it)));
        Ok(lines)
    }

    /// The file's own, or what llc makes up for a file that has none.
    fn ir(&self) -> String {
        let stub =
            || format!("--- |\n  define void @{}() {{\n    ret void\n  }}\n...\n", self.function);
        Documents::split(self.file).ir.map_or_else(stub, |it| it.text.to_owned())
    }

    fn run(&self, mir: &str, verify: bool) -> Result<Finished> {
        let mir = readable(mir, self.llc.release());
        let mut args = self.llc.spelling_of(self.target).flags();
        args.extend([format!("-start-after={}", self.after), "-x=mir".to_owned()]);
        args.extend(verify.then(|| "-verify-machineinstrs".to_owned()));
        args.extend(["-", "-o", "-"].map(String::from));
        self.llc.run(&args, self.llc.in_own_spelling(&mir, self.target)?.as_bytes())
    }
}

impl Llc {
    /// Gives instructions to llc's own assembler, as inline assembly. `ir` may have features.
    pub fn assemble(&self, lines: &[String], ir: &str, target: &Target) -> Result<Objection> {
        let features = FEATURES.find(ir).map_or("", |it| it.as_str());
        let mut args = self.spelling_of(target).flags();
        args.extend(["-filetype=obj", "-", "-o", "-"].map(String::from));
        let assemble = |text: &str| {
            let call = format!("call void asm sideeffect \"{text}\", \"\"()");
            self.run(&args, format!("define void @f() {features} {{ {call} ret void }}").as_bytes())
        };
        // What names a label or a symbol needs the rest of the file.
        let whole =
            lines.iter().filter(|it| !it.contains(['@', '$', '"', '\\']) && !it.contains(".L"));
        let run = assemble(&whole.map(|line| format!("{line}\\0A")).collect::<String>())?;
        if run.ending.is_success() {
            return Ok(Objection::None);
        }
        let mut said = run.stderr.lines().skip_while(|line| !line.contains("<inline asm>:"));
        Ok(match said.next().and_then(|line| line.rsplit(": ").next()).zip(said.next()) {
            Some((error, line)) => Objection::Raised(format!("{error}, in {}", line.trim())),
            None => Objection::NotAsked("this llc does not assemble".to_owned()),
        })
    }
}

/// With `only`, those of that line number.
fn assembly_of(run: &Finished, function: &str, only: Option<&str>) -> Assembly {
    if !run.ending.is_success() {
        let failure = diagnosis::diagnose(run, PassInfo::NONE).0;
        let pass = diagnosis::running(&run.stderr).map(|it| format!(" (in {})", it.0));
        return Err(failure.reason + &pass.unwrap_or_default());
    }
    let is_label = |line: &str| {
        line.split_once(':').is_some_and(|(label, _)| label.trim_matches('"') == function)
    };
    let body = run.stdout.lines().skip_while(|line| !is_label(line));
    let (mut lines, mut number) = (Vec::new(), None);
    for line in body.take_while(|line| !line.starts_with(".Lfunc_end")) {
        if let Some(place) = line.trim_start().strip_prefix(".loc") {
            number = place.split_whitespace().nth(1);
        } else if let Some(found) =
            INSTRUCTION.captures(line).filter(|_| only.is_none() || only == number)
        {
            lines.push(found[1].to_owned());
        }
    }
    Ok(lines)
}
