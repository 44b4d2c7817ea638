//! Names for the steps by what the trials saw them do, for comparing their annotations.

use super::digest::{Digest, fingerprint};
use crate::interp::annotations::Named;
use crate::interp::bits::{mix, mix_all};
use crate::interp::program::Program;
use rustc_hash::FxHashMap;

pub(super) fn of(program: &Program, digest: &Digest) -> Vec<Named> {
    let mut ordinals: FxHashMap<u64, u64> = FxHashMap::default();
    let named = |(index, step)| {
        let value = mix_all(digest.results(step).iter().take(1).copied());
        let name = if program.keeps_order(step) {
            let ordinal = ordinals.entry(step.action.identity()).or_default();
            *ordinal += 1;
            mix(step.action.identity(), *ordinal)
        } else if step.action.computes() || step.action.is_plain_store() {
            fingerprint(step, &digest.steps[index])
        } else {
            value
        };
        Named { step: index, name, value }
    };
    program.steps.iter().enumerate().map(named).collect()
}
