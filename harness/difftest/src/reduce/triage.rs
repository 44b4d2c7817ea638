//! Asking the rest of llc, and other releases, about a reduced conviction.

use anyhow::Result;
use difftest_judge::{Judge, Source};
use difftest_llc::{Assembly, Llc, Resumed};
use difftest_results::{Objection, Outcome, Presence, Side, Target, Triage, Verdict, Version};
use difftest_system::process;
use rayon::prelude::*;

use super::program::ReducedProgram;
use super::reduction::Reduced;

/// What there is to say of a conviction. `program` comes with its pass's input, from which
/// `reduced` was made. `others` are the releases to compare with.
pub fn triage(
    judge: &Judge,
    reduced: &Reduced,
    program: Option<(&ReducedProgram, &str)>,
    others: &[Llc],
) -> Result<Triage> {
    let judge = &judge.for_outcome(&reduced.outcome)?;
    let target = &Target::from_flags(&reduced.outcome.target);
    let source = Source { name: &reduced.outcome.file, mir: &reduced.mir };
    let on_mir = by_release(judge, others, &reduced.outcome, |judge| {
        judge
            .judge_all(&[source], target, |_, it| it == reduced.outcome.function)
            .map(|it| it.concat())
    })?;
    let Some((program, mir)) = program else {
        return Ok(Triage { on_mir, ..downstream(judge, &reduced.mir, &reduced.outcome, None)? });
    };
    let on_program = by_release(judge, others, &program.outcome, |it| program.outcomes(it))?;
    Ok(Triage { on_mir, on_program, ..downstream(judge, mir, &program.outcome, Some(program))? })
}

fn by_release(
    judge: &Judge,
    others: &[Llc],
    finding: &Outcome,
    outcomes: impl Fn(&Judge) -> Result<Vec<Outcome>> + Sync,
) -> Result<Vec<(Version, Presence)>> {
    // An llc that cannot run the case says nothing about it.
    let ask = |llc| outcomes(&judge.with_llc(llc)).map_or(Presence::Unknown, |it| presence(&it));
    let others = others.par_iter().filter(|it| it.version != judge.llc.version);
    let mut releases: Vec<_> = others.map(|llc| (llc.version, ask(llc))).collect();
    releases.push((judge.llc.version, Presence::Wrong(finding.verdict)));
    releases.sort_by_key(|it| it.0);
    releases.dedup_by_key(|it| it.0);
    process::check_interrupt().map(|()| releases)
}

fn presence(outcomes: &[Outcome]) -> Presence {
    let is_right = !outcomes.is_empty() && outcomes.iter().all(|it| !it.verdict.is_finding(false));
    match outcomes.iter().filter(|it| it.convicts_llc()).map(|it| it.verdict).min() {
        Some(verdict) => Presence::Wrong(verdict),
        None if is_right => Presence::Right,
        None => Presence::Unknown,
    }
}

/// The assembly, and who objects after the pass. `file` is the pass's input.
fn downstream(
    judge: &Judge,
    file: &str,
    outcome: &Outcome,
    program: Option<&ReducedProgram>,
) -> Result<Triage> {
    let not_asked = |why: &str| Objection::NotAsked(why.to_owned());
    let no_assembly = |later_pass| {
        Ok(Triage { later_pass, assembler: not_asked("there is no assembly"), ..Triage::default() })
    };
    if matches!(outcome.verdict, Verdict::Crash | Verdict::Timeout) {
        return no_assembly(not_asked("the pass does not finish"));
    }
    let (target, after) = (&Target::from_flags(&outcome.target), &outcome.pass_instance());
    let (llc, function) = (judge.llc, &*outcome.function);
    let resumed = |side| {
        let document = outcome.text(side).map_or("", |it| &it.raw);
        Resumed { llc, target, after, file, function, document }
    };
    let compile = |verify| -> Result<Assembly> {
        match program {
            Some(program) => program.program(judge, target).assembly(function, verify),
            None => resumed(Side::Llc).assembly(verify),
        }
    };
    // Reduced MIR may lack what the later passes need, and llc verifies the MIR that it reads.
    if program.is_none() && outcome.fails_llc_verifier() {
        return no_assembly(not_asked("llc does not read invalid MIR back"));
    }
    if program.is_none() && resumed(Side::Input).assembly(true)?.is_err() {
        return no_assembly(not_asked(
            "llc does not compile this MIR to the end, even without the pass",
        ));
    }
    let assembly = match compile(false)? {
        Ok(assembly) => assembly,
        Err(message) => return no_assembly(Objection::Raised(message)),
    };
    let later_error = if outcome.fails_llc_verifier() { None } else { compile(true)?.err() };
    let wrong = outcome.wrong_instruction().map(|it| resumed(Side::Llc).assembly_of(it));
    let wrong = wrong.transpose()?.unwrap_or_default();
    Ok(Triage {
        wrong_lines: wrong.iter().filter_map(|line| position_of(line, &assembly)).collect(),
        later_pass: later_error.map_or(Objection::None, Objection::Raised),
        assembler: llc.assemble(&assembly, file, target)?,
        assembly,
        ..Triage::default()
    })
}

/// A compilation that went through MIR may take other registers, so a mnemonic that comes only once
/// will do.
fn position_of(line: &str, assembly: &[String]) -> Option<usize> {
    let only = |is_it: &dyn Fn(&str) -> bool| {
        let mut found = (0..assembly.len()).filter(|&at| is_it(&assembly[at]));
        found.next().filter(|_| found.next().is_none())
    };
    only(&|it| it == line).or_else(|| only(&|it| it.split(' ').next() == line.split(' ').next()))
}
