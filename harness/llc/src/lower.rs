//! Lowering LLVM IR to the input of each run of the pass.

use std::borrow::Cow;

use anyhow::Result;
use difftest_amdgpu::{Opcode, PhysReg, Release};
use difftest_system::pattern;
use regex::Captures;

use crate::dialect::LeftOut;
use crate::{Failure, PassInfo, PassRun, Program};

/// For an llc that does not print its pipeline. Every release runs the default pass so often.
const USUAL_RUNS: usize = 2;

/// What the pass is given, each time that llc's pipeline runs it.
#[derive(Debug, Default)]
pub struct Inputs {
    pub runs: Vec<String>,
    /// The attributes and options that llc does not know.
    pub left_out: LeftOut,
    /// Why the next run has no input.
    pub failure: Option<Failure>,
}

impl Program<'_> {
    /// Compiles up to each run of `pass` on SSA form.
    pub fn inputs(mut self, pass: PassInfo) -> Result<Inputs> {
        let count = self.pipeline()?.map_or(USUAL_RUNS, |pipeline| {
            pipeline.ssa().iter().filter(|it| it.pass.argument == pass.argument).count()
        });
        let (mut runs, mut failure) = (Vec::new(), (count == 0).then(|| Failure::not_run(pass)));
        while failure.is_none() && runs.len() < count {
            match self.up_to(PassRun { pass, instance: runs.len() })? {
                Ok(mir) => runs.push(readable(&mir, self.llc.release())),
                Err(cause) => failure = Some(self.refusal(cause)),
            }
        }
        Ok(Inputs { runs, left_out: self.left_out, failure })
    }
}

/// llc prints things that it then refuses to read: two kinds of hint, and on wave32 an opcode's own
/// `$vcc` as `$vcc_lo`.
pub(crate) fn readable(mir: &str, release: Release) -> String {
    without_hints(mir).split_inclusive('\n').map(|line| with_whole_vcc(line, release)).collect()
}

/// Without metadata that has only an address, and without an instruction's `mmra`.
pub(crate) fn without_hints(mir: &str) -> Cow<'_, str> {
    pattern!(HINT = r", ![\w.]+ <0x[0-9a-f]+>|,? mmra (!\d+|<0x[0-9a-f]+>)");
    HINT.replace_all(mir, "")
}

fn with_whole_vcc(line: &str, release: Release) -> Cow<'_, str> {
    pattern!(IMPLICIT = r"(implicit(-def)?(?: [a-z]+)* \$vcc)_lo\b");
    IMPLICIT.replace_all(line, |found: &Captures| {
        let own = line.split_whitespace().find_map(Opcode::of_any_release).map(|opcode| {
            let desc = opcode.desc(release);
            if found.get(2).is_some() { desc.implicit_defs() } else { desc.implicit_uses() }
        });
        let is_own = own.is_some_and(|own| own.contains(&PhysReg::VCC));
        if is_own { found[1].to_owned() } else { found[0].to_owned() }
    })
}
