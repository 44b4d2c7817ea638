//! Which functions are worth llc's time.
//!
//! The Rust pass is far cheaper than llc, so it sees every candidate first. Its trace tells which
//! candidates do something rare, and which will only show a fault that has been seen enough.
//! Without a trace, there are only a function's opcodes and [what llc rewrote](super::rewrites).

use std::collections::BTreeMap;
use std::sync::Arc;

use difftest_amdgpu::Opcode;
use difftest_fold::Step;
use difftest_generate::Printed;
use difftest_results::Verdict;
use rustc_hash::FxHashMap;

use super::features::Features;
use super::rewrites::Rewrites;

/// A trait is held back once its functions have cost this much, in starts of llc.
const TOLERATED_COST: u64 = 4;
/// A trait that fails less often than once in this many is not the reason for it.
const INNOCENT_RATIO: u64 = 8;
/// How many functions are kept to mutate, for each step on each GPU.
const KEPT: usize = 4;
pub(super) const MAX_KEPT_INSTRUCTIONS: usize = 48;

/// Something about a function that may be why llc fails on it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trait {
    Step(Step),
    Opcode(Opcode),
}

#[derive(Clone, Copy, Default)]
struct Record {
    sent: u64,
    failed: u64,
    cost: u64,
}

#[derive(Clone, Default)]
pub(super) struct Steering {
    /// How many judged functions took both steps. A step paired with itself counts it alone.
    together: FxHashMap<(Step, Step), u64>,
    /// How many took the step on the GPU of this number.
    on_gpu: FxHashMap<(usize, Step), u64>,
    records: FxHashMap<Trait, Record>,
    kept: BTreeMap<(usize, Step), Vec<Arc<Printed>>>,
    pub rewrites: Rewrites<Parent>,
}

/// A function that made llc do something rare.
#[derive(Clone)]
pub(super) struct Parent {
    pub function: Arc<Printed>,
    /// The seed that its mix of ingredients comes from.
    pub model: u64,
}

impl Steering {
    /// How often the rarest thing that the function does has been seen. Less is better.
    pub(super) fn familiarity(&self, gpu: usize, features: &Features) -> u64 {
        let pairs = pairs(&features.steps).map(|pair| self.together.get(&pair));
        let alone = features.steps.iter().map(|&step| self.on_gpu.get(&(gpu, step)));
        pairs.chain(alone).map(|count| count.copied().unwrap_or(0)).min().unwrap_or(u64::MAX)
    }

    /// One in this many such functions should go to llc. It grows with what they have cost, so a
    /// fault that is easy to reach is still sampled, but takes a shrinking share of the time.
    pub(super) fn odds_against(&self, features: &Features) -> u64 {
        let records = suspected_traits(features).filter_map(|it| self.records.get(&it));
        let guilty = records.filter(|it| it.failed * INNOCENT_RATIO > it.sent);
        guilty.map(|it| (it.cost / TOLERATED_COST).saturating_pow(3)).max().unwrap_or(0).max(1)
    }

    /// A function that took a step which is rare on this GPU. `choose` gives a number below its
    /// argument.
    pub(super) fn to_mutate(
        &self,
        gpu: usize,
        mut choose: impl FnMut(usize) -> usize,
    ) -> Option<&Arc<Printed>> {
        let pools: Vec<_> =
            self.kept.iter().skip_while(|it| it.0.0 < gpu).take_while(|it| it.0.0 == gpu).collect();
        let drawn = (0..3).filter(|_| !pools.is_empty()).map(|_| pools[choose(pools.len())]);
        let (_, functions) = drawn.min_by_key(|(key, _)| self.on_gpu.get(key))?;
        functions.get(choose(functions.len()))
    }

    pub(super) fn learn(
        &mut self,
        gpu: usize,
        features: &Features,
        function: &Arc<Printed>,
        verdict: Verdict,
    ) {
        let cost = match verdict {
            Verdict::Match => 0,
            Verdict::Equivalent => u64::from(features.is_suspect()),
            Verdict::Timeout => 16 * TOLERATED_COST,
            Verdict::Crash => TOLERATED_COST,
            _ => 1,
        };
        for suspected in suspected_traits(features) {
            let record = self.records.entry(suspected).or_default();
            record.sent += 1;
            record.failed += u64::from(cost > 0);
            record.cost += cost;
        }
        if verdict == Verdict::Rejected {
            return;
        }
        pairs(&features.steps).for_each(|pair| *self.together.entry(pair).or_default() += 1);
        let is_small = features.instructions <= MAX_KEPT_INSTRUCTIONS;
        for &step in &features.steps {
            let count = self.on_gpu.entry((gpu, step)).or_default();
            *count += 1;
            if is_small && verdict == Verdict::Match {
                let (pool, slot) =
                    (self.kept.entry((gpu, step)).or_default(), *count as usize % KEPT);
                match pool.get_mut(slot) {
                    Some(old) => *old = function.clone(),
                    None => pool.push(function.clone()),
                }
            }
        }
    }

    /// How many judged functions took this step.
    pub(super) fn count(&self, step: Step) -> u64 {
        self.together.get(&(step, step)).copied().unwrap_or(0)
    }
}

fn pairs(steps: &[Step]) -> impl Iterator<Item = (Step, Step)> {
    (0..steps.len()).flat_map(move |at| steps[at..].iter().map(move |&other| (steps[at], other)))
}

/// A departure explains a failure by itself, so the rest of such a function is not suspected.
fn suspected_traits(features: &Features) -> impl Iterator<Item = Trait> {
    let all = features.steps.iter().copied().map(Trait::Step);
    let all = all.chain(features.opcodes.iter().copied().map(Trait::Opcode));
    let is_open = !features.is_suspect();
    features.departures().map(Trait::Step).chain(all.filter(move |_| is_open))
}

#[cfg(test)]
mod tests {
    use difftest_amdgpu::Subtarget;
    use difftest_generate::Generator;

    use super::*;

    fn samples() -> impl Iterator<Item = (Features, Arc<Printed>)> {
        let generator = Generator::new(Subtarget::new("amdgcn", "gfx900", ""));
        let functions = (0..).map(move |seed| generator.generate(seed));
        functions.map(|it| {
            (
                Features::new(Some(&difftest_judge::Pass::SI_FOLD_OPERANDS), &it, false),
                Arc::new(Printed::new(&it)),
            )
        })
    }

    #[test]
    fn a_fault_that_keeps_coming_is_held_back_and_other_functions_are_not() {
        let mut samples = samples();
        let (suspect, function) = samples.find(|it| it.0.is_suspect()).unwrap();
        let (other, _) = samples.find(|it| !it.0.is_suspect()).unwrap();
        let mut steering = Steering::default();
        assert_eq!(steering.odds_against(&suspect), 1);
        (0..10).for_each(|_| steering.learn(0, &suspect, &function, Verdict::Crash));
        assert_eq!((steering.odds_against(&suspect), steering.odds_against(&other)), (1000, 1));
    }

    #[test]
    fn what_has_been_seen_is_familiar_only_on_its_gpu() {
        let (features, function) = samples().find(|it| !it.0.steps.is_empty()).unwrap();
        let mut steering = Steering::default();
        steering.learn(0, &features, &function, Verdict::Match);
        assert_eq!([0, 1].map(|gpu| steering.familiarity(gpu, &features)), [1, 0]);
        assert_eq!([0, 1].map(|gpu| steering.to_mutate(gpu, |_| 0).is_some()), [true, false]);
    }
}
