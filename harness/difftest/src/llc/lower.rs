//! Lowering LLVM IR to the input of the pass.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::Result;
use difftest_amdgpu::{Opcode, PhysReg};
use regex::{Captures, Regex};

use super::diagnosis::{self, Failure, FailureKind};
use super::{Llc, PASS};
use crate::target::Target;

impl Llc {
    /// Compiles IR, as text or bitcode, up to the first run of the pass.
    pub(crate) fn lower(
        &self,
        ir: &[u8],
        target: &Target,
        options: &[String],
    ) -> Result<Result<String, Failure>> {
        let mut args = target.flags();
        args.extend_from_slice(options);
        args.push(format!("-stop-before={PASS}"));
        args.extend(["-", "-o", "-"].map(String::from));
        let run = self.run(&args, ir)?;
        Ok(match self.missing_target(&run.stderr) {
            Some(failure) => Err(failure),
            None if run.ending.is_success() => Ok(readable(&run.stdout)),
            None => {
                // Whatever went wrong, it was before the pass.
                let failure = diagnosis::diagnose(&run).0;
                let reason = format!("llc cannot lower the IR: {}", failure.reason);
                Err(Failure { kind: FailureKind::Refused, reason, ..failure })
            }
        })
    }
}

/// llc prints things that it then refuses to read: two kinds of hint, which are metadata that has
/// only an address and an instruction's `mmra`, and on wave32 an opcode's own `$vcc` as `$vcc_lo`.
fn readable(mir: &str) -> String {
    static HINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r", ![\w.]+ <0x[0-9a-f]+>|,? mmra (!\d+|<0x[0-9a-f]+>)").expect("a valid regex")
    });
    HINT.replace_all(mir, "").split_inclusive('\n').map(with_whole_vcc).collect()
}

fn with_whole_vcc(line: &str) -> Cow<'_, str> {
    static IMPLICIT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(implicit(-def)?(?: [a-z]+)* \$vcc)_lo\b").expect("a valid regex")
    });
    IMPLICIT.replace_all(line, |found: &Captures| {
        let own = line.split_whitespace().find_map(Opcode::from_name).map(|opcode| {
            if found.get(2).is_some() { opcode.implicit_defs() } else { opcode.implicit_uses() }
        });
        let is_own = own.is_some_and(|own| own.contains(&PhysReg::VCC));
        if is_own { found[1].to_owned() } else { found[0].to_owned() }
    })
}
