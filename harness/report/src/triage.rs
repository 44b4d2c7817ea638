//! The parts of an issue that say where a fault shows, since when, and who else sees it.

use difftest_amdgpu::architecture_of_gpu;
use difftest_results::listing::opcode;
use difftest_results::{Objection, Outcome, Presence, Target, Triage, Verdict, Version};

use crate::issue::Issue;

/// Of a longer function, only the wrong lines are quoted.
const MAX_ASSEMBLY_LINES: usize = 40;
/// AMD's name for the instruction set of the GPUs whose number starts so. The first that fits counts.
const INSTRUCTION_SETS: [(&str, &str); 15] = [
    ("6.", "Southern Islands"),
    ("7.", "Sea Islands"),
    ("8.", "GCN3"),
    ("9.06", "Vega 7nm"),
    ("9.08", "CDNA1"),
    ("9.0a", "CDNA2"),
    ("9.4", "CDNA3"),
    ("9.5", "CDNA4"),
    ("9.0", "Vega"),
    ("10.1", "RDNA1"),
    ("10.3", "RDNA2"),
    ("11.0", "RDNA3"),
    ("11.5", "RDNA3.5"),
    ("12.0", "RDNA4"),
    ("12.5", "CDNA5"),
];

pub(crate) fn assembly(issue: &mut Issue, triage: &Triage) {
    let is_short = triage.assembly.len() <= MAX_ASSEMBLY_LINES;
    let line = |(at, line): (usize, &String)| match triage.wrong_lines.contains(&at) {
        true => Some(format!("{line}  ; <-- wrong\n")),
        false => is_short.then(|| format!("{line}\n")),
    };
    let lines: String = triage.assembly.iter().enumerate().filter_map(line).collect();
    if !lines.is_empty() {
        issue.paragraph(match triage.wrong_lines.is_empty() {
            true => "The assembly, in which difftest cannot point to the wrong line:",
            false => "In the assembly:",
        });
        issue.code("asm", &lines);
    }
}

pub(crate) fn objections(issue: &mut Issue, triage: &Triage, outcome: &Outcome) {
    if matches!(outcome.verdict, Verdict::Crash | Verdict::Timeout) {
        return;
    }
    let verifier = match outcome.fails_llc_verifier() {
        true => Objection::Raised(outcome.cause().unwrap_or_default()),
        false => Objection::None,
    };
    let all = [
        ("llc's verifier, after the pass", &verifier),
        ("A later pass", &triage.later_pass),
        ("The assembler", &triage.assembler),
    ];
    let is_raised = all.iter().any(|it| matches!(it.1, Objection::Raised(_)));
    let lead = if is_raised { "Who objects:" } else { "Who objects: only difftest's checks." };
    let item = |(who, objection): (&str, &Objection)| match objection {
        Objection::None => format!("{who}: no."),
        Objection::Raised(message) => format!("{who}: yes, {message}."),
        Objection::NotAsked(reason) => format!("{who}: not asked, since {reason}."),
    };
    issue.list(lead, all.into_iter().map(item));
}

pub(crate) fn releases(issue: &mut Issue, triage: &Triage, llc: Version) {
    for (what, releases) in [("MIR", &triage.on_mir), ("IR", &triage.on_program)] {
        match releases.len() {
            0 => {}
            1 => issue.paragraph(&format!("No other release was tried on the {what}.")),
            _ => issue.list(&format!("Releases, on the {what}:"), by_presence(releases, llc)),
        }
    }
}

fn by_presence(releases: &[(Version, Presence)], llc: Version) -> impl Iterator<Item = String> {
    let own = releases.iter().find(|it| it.0 == llc).map(|it| it.1);
    let named = |&(version, presence): &(Version, Presence)| match presence {
        Presence::Wrong(verdict) if Some(presence) != own => format!("{version} ({verdict})"),
        _ => version.to_string(),
    };
    let list = |label: &str, is_it: fn(Presence) -> bool| {
        let names: Vec<String> = releases.iter().filter(|it| is_it(it.1)).map(named).collect();
        (!names.is_empty()).then(|| format!("{label}: {}.", names.join(", ")))
    };
    let last_right = releases.iter().rfind(|it| it.0 < llc && it.1 == Presence::Right);
    let history = match last_right {
        Some((version, _)) => format!("The last before {llc} that is right is {version}."),
        None => format!("None that was tried before {llc} is shown to be right."),
    };
    let lists = [
        list("Wrong", |it| matches!(it, Presence::Wrong(_))),
        list("Right", |it| it == Presence::Right),
        list("Could not be judged", |it| it == Presence::Unknown),
    ];
    lists.into_iter().flatten().chain([history])
}

/// Says what a conviction rests on, unless llc convicts itself.
pub(crate) fn hardware(issue: &mut Issue, outcome: &Outcome, target: &Target) {
    let Some(opcode) = outcome.wrong_instruction().and_then(opcode) else { return };
    if outcome.fails_llc_verifier() {
        return;
    }
    let gpu = target.gpu().unwrap_or_default();
    let number = architecture_of_gpu(&gpu).unwrap_or_default().trim_start_matches("amdgpu");
    let guide = match INSTRUCTION_SETS.iter().find(|it| number.starts_with(it.0)) {
        Some((_, name)) => format!("AMD's {name} instruction set guide"),
        None => {
            "AMD's guide to the nearest instruction set, as difftest knows of none for this GPU"
                .to_owned()
        }
    };
    issue.paragraph(&format!(
        "No GPU ran this. It rests on difftest's model of {opcode} and of the instructions around \
         it. The source to check that against is {guide}."
    ));
}
