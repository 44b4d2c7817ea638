//! A running hash of all that each step has read and written, over all trials.
//!
//! Steps of the two functions are paired by these, not by their place or their register numbers.

use crate::interp::bits::{low_bits, mix_all};
use crate::interp::machine::{Executed, Observer};
use crate::interp::program::{MicroOp, Program, Reach, indices};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OpDigest {
    /// The third stands for all the later ones too.
    pub operands: [u64; 3],
    /// Whether it ever ran with a lane to work on.
    pub active: bool,
    /// Whether its clamp or omod ever changed a result.
    pub modified: bool,
}

pub(super) struct Digest {
    pub steps: Vec<OpDigest>,
    /// One for each of the program's destinations.
    pub results: Vec<u64>,
}

impl Digest {
    pub(super) fn new(program: &Program) -> Self {
        Self {
            steps: vec![OpDigest::default(); program.steps.len()],
            results: vec![0; program.dests.len()],
        }
    }

    pub(super) fn results(&self, step: &MicroOp) -> &[u64] {
        &self.results[indices(&step.dests)]
    }
}

impl Observer for Digest {
    fn executed(&mut self, program: &Program, executed: &Executed) {
        let step = &program.steps[executed.step];
        // A scalar is traced in the active lanes, so that it pairs with a vector of the same value.
        let is_scalar = step.reach == Reach::Scalar && !executed.exec.is_empty();
        let lanes = if is_scalar { executed.exec } else { executed.lanes };
        let digest = &mut self.steps[executed.step];
        digest.active |= !lanes.is_empty();
        digest.modified |= executed.modified;
        if step.action.computes() || step.action.is_plain_store() {
            for (position, values) in executed.operands.iter().enumerate() {
                let operand = &mut digest.operands[position.min(2)];
                *operand = lanes.digest(*operand, values);
            }
        }
        let dests = program.dests(step).iter().zip(executed.results.iter());
        for (result, (dest, values)) in self.results[indices(&step.dests)].iter_mut().zip(dests) {
            *result = lanes.digest_bits(*result, values, low_bits(dest.field.bits));
        }
    }
}

/// The ways to write a step's operation and operands: as it is, and commuted if it can be.
pub(super) fn spellings(
    step: &MicroOp,
    [a, b, c]: [u64; 3],
) -> impl Iterator<Item = (u64, [u64; 3])> {
    let swapped = step.action.swapped_identity().map(|identity| (identity, [b, a, c]));
    std::iter::once((step.action.identity(), [a, b, c])).chain(swapped)
}

/// Equal for steps that did the same to the same values every time.
pub(super) fn fingerprint(step: &MicroOp, digest: &OpDigest) -> u64 {
    let hash = |(identity, [a, b, c]): (u64, [u64; 3])| mix_all([identity, a, b, c]);
    spellings(step, digest.operands).map(hash).min().unwrap_or_default()
}
