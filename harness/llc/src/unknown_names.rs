//! What llc does not know, and yet does not refuse: it goes on, and compiles something else.

use difftest_amdgpu::{Feature, Release, Subtarget};
use difftest_results::Target;
use difftest_system::pattern;

use crate::dialect::LeftOut;
use crate::{Failure, Llc, diagnosis};

pattern!(TARGET_CPU = r#""target-cpu"="([^"]*)""#);
pattern!(CALLED_INTRINSIC = r" SI_(?:CALL|TCRETURN)\w* .*@(llvm\.[\w.]+)");

impl Llc {
    /// Reads llc's warnings about GPUs and features. `input` is what it was given.
    ///
    /// clang lists the features of the GPU on each function. An llc that knows the GPU does without
    /// their names, so those are only left out.
    pub(crate) fn check_target(
        &self,
        stderr: &str,
        target: &Target,
        input: &[u8],
    ) -> Result<LeftOut, Failure> {
        let mut left_out = LeftOut::new();
        // Our reader passes over a name that no tables have, as llc does, unless it has to guess.
        let is_guessing = self.release().is_ahead_of_tables();
        for (name, kind) in diagnosis::unknown_to_llc(stderr) {
            let matters = match kind {
                "processor" => is_guessing || difftest_results::is_known_gpu(name),
                _ if left_out.contains(name) => false,
                _ if comes_with_gpu(name, target, input) => {
                    left_out.insert(name.to_owned());
                    false
                }
                _ => difftest_results::is_known_feature(name.trim_start_matches(['+', '-'])),
            };
            if matters {
                return Err(Failure::unknown_to_llc(format!(
                    "llc {} does not know the {kind} {name}",
                    self.version
                )));
            }
        }
        Ok(left_out)
    }

    /// llc takes an intrinsic that it does not know for a function of another module.
    pub(crate) fn check_intrinsics(&self, mir: &str) -> Result<(), Failure> {
        let Some(found) = mir.contains("@llvm.").then(|| CALLED_INTRINSIC.captures(mir)).flatten()
        else {
            return Ok(());
        };
        Err(Failure::unknown_to_llc(format!(
            "llc {} does not know the intrinsic {}",
            self.version, &found[1]
        )))
    }
}

fn comes_with_gpu(flag: &str, target: &Target, input: &[u8]) -> bool {
    let Some(feature) = flag.strip_prefix('+').and_then(Feature::from_name) else { return false };
    let text = String::from_utf8_lossy(input);
    let mut gpus: Vec<String> = gpus_named_in(&text).map(str::to_owned).collect();
    gpus.extend(target.gpu().filter(|_| gpus.is_empty()));
    let has_it = |gpu: &String| {
        Release::with_tables().any(|it| Subtarget::in_release(it, "", gpu, "").has(feature))
    };
    !gpus.is_empty() && gpus.iter().all(has_it)
}

pub(crate) fn gpus_named_in(ir: &str) -> impl Iterator<Item = &str> {
    TARGET_CPU.captures_iter(ir).filter_map(|it| Some(it.get(1)?.as_str()))
}
