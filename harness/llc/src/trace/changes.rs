//! Having llc print every change, and going on past each function that it fails on.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use difftest_system::process::{Ending, Finished, Limits, Logged};

use super::log::{Dumps, Log};
use super::traced::{Fault, Trace};
use crate::diagnosis::{self, Place};
use crate::llc::check_room;
use crate::{Failure, FailureKind, PassInfo, Program};

const VERIFY: &str = "-verify-machineinstrs";
const VERIFIER: &str = "Verify generated machine code";

#[derive(Default)]
pub(super) struct Changes {
    pub functions: HashMap<String, (Dumps, Option<Fault>)>,
    /// The MIR after the last pass, if one start went through the whole program.
    pub last: Option<String>,
}

impl Trace<'_> {
    /// The changes to the functions of these names. An error is a failure of no one function.
    ///
    /// llc stops at the first function that goes wrong, so it is started again without those that
    /// it has been through. `allowance` is the time that it gets beyond its limit.
    pub(super) fn changes(
        &self,
        names: &[&str],
        allowance: Duration,
    ) -> Result<Result<Changes, Failure>> {
        let mut left: HashSet<&str> = names.iter().copied().collect();
        let mut changes = Changes::default();
        while !left.is_empty() {
            let is_whole = self.functions.iter().all(|it| left.contains(&*it.name));
            let part = (!is_whole).then(|| self.without(|name| !left.contains(name)));
            let program = part.as_ref().unwrap_or(&self.program);
            let (run, mut log) = self.start(program, Some(VERIFY.to_owned()), allowance)?;
            let is_through = |name: &&str| run.ending.is_success() || log.ran(name) == self.length;
            let mut settled: Vec<&str> = left.iter().copied().filter(is_through).collect();
            let mut fault = None;
            // With many functions, llc may run out of time or room without being stuck.
            let is_at_limit = matches!(run.ending, Ending::TimedOut | Ending::Flooded);
            if !run.ending.is_success() && (!is_at_limit || settled.is_empty()) {
                let (name, found) = self.fault(program, &run, &log)?;
                let Some(&name) = name.and_then(|it| left.get(&*it)) else {
                    return Ok(Err(found.failure));
                };
                settled.push(name);
                fault = Some((name, found));
            }
            for name in settled.into_iter().filter(|name| left.remove(name)) {
                let dumps = log.functions.remove(name).unwrap_or_default();
                let fault = fault.take_if(|it| it.0 == name).map(|it| it.1);
                changes.functions.insert(name.to_owned(), (dumps, fault));
            }
            changes.last = (is_whole && run.ending.is_success()).then_some(run.stdout);
        }
        Ok(Ok(changes))
    }

    /// One start that prints the changes, perhaps with one more flag.
    pub(super) fn start(
        &self,
        program: &Program,
        flag: Option<String>,
        allowance: Duration,
    ) -> Result<(Finished, Log)> {
        let passes = self.pipeline.selectors().chain(self.runs().iter().map(|it| it.pass));
        let passes: Vec<&str> = passes.map(|it| it.argument).collect();
        let mut flags = Vec::from_iter(flag);
        flags.push(self.stop_after(self.length));
        flags.extend(["-print-changed".to_owned(), format!("-filter-passes={}", passes.join(","))]);
        let time = program.llc.limits.time.map(|time| time + allowance);
        let llc = program.llc.with_limits(Limits { time, ..program.llc.limits });
        let Logged { ending, stdout, log } =
            llc.run_with_log(&program.arguments(&flags), &program.input().0)?;
        let mut log = Log::index(log, self.runs())?;
        check_room(&log.said)?;
        Ok((Finished { ending, stdout, stderr: std::mem::take(&mut log.said) }, log))
    }

    /// The function that a start failed on, if that can be told, and how.
    fn fault(
        &self,
        program: &Program,
        run: &Finished,
        log: &Log,
    ) -> Result<(Option<String>, Fault)> {
        let (failure, place) = diagnosis::diagnose(run, PassInfo::NONE);
        let running = diagnosis::running(&run.stderr);
        let name = match (place, &running) {
            (Place::Function(name), _) => Some(name),
            (_, Some((_, name))) => Some(name.clone()),
            _ => log.last.clone().filter(|name| log.ran(name) < self.length),
        };
        // An analysis runs for the pass after it, and the verifier for the pass before it.
        let is_after =
            !failure.verifier_errors.is_empty() || running.is_some_and(|it| it.0 == VERIFIER);
        let ran = name.as_ref().map_or(0, |name| log.ran(name));
        let at = ran.saturating_sub(is_after.into()).min(self.length - 1);
        let is_verdict = matches!(failure.kind, FailureKind::Refused | FailureKind::Invalid);
        let again = [self.stop_after(self.length), VERIFY.to_owned()];
        let is_flaky = !is_verdict && program.run(&again)?.ending.is_success();
        Ok((name, Fault { at, failure, is_flaky, is_from_selection: false }))
    }
}
