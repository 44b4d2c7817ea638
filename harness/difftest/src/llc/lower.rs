//! Lowering LLVM IR to the input of the pass.

use anyhow::Result;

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
            None if run.ending.is_success() => Ok(run.stdout),
            None => {
                // Whatever went wrong, it was before the pass.
                let failure = diagnosis::diagnose(&run).0;
                let reason = format!("llc cannot lower the IR: {}", failure.reason);
                Err(Failure { kind: FailureKind::Refused, reason, ..failure })
            }
        })
    }
}
