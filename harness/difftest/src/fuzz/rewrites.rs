//! Steering by what llc was seen to rewrite, which needs no Rust pass and no known fault.

use std::collections::{BTreeMap, VecDeque};

use difftest_results::{Rewrite, RewriteKind};
use difftest_system::plain;

/// Of the functions kept for a GPU, the earliest had what is common.
const MAX_PARENTS: usize = 40;
/// A pass that changed none of so many functions for a GPU does nothing there.
const BARREN: u64 = 400;

/// `T` is what is kept of a function, to make more like it.
#[derive(Clone)]
pub(super) struct Rewrites<T> {
    /// How many functions had each.
    counts: BTreeMap<Rewrite, u64>,
    gpus: BTreeMap<usize, OnGpu<T>>,
}

#[derive(Clone)]
struct OnGpu<T> {
    judged: u64,
    changed: u64,
    parents: VecDeque<T>,
}

impl<T> Default for Rewrites<T> {
    fn default() -> Self {
        Rewrites { counts: BTreeMap::new(), gpus: BTreeMap::new() }
    }
}

impl<T> Rewrites<T> {
    /// `parent` is kept each time that the count of one of its rewrites has doubled, and so the
    /// rarer the more often.
    pub(super) fn learn(&mut self, gpu: usize, rewrites: Vec<Rewrite>, parent: Option<T>) {
        let fresh = || OnGpu { judged: 0, changed: 0, parents: VecDeque::new() };
        let own = self.gpus.entry(gpu).or_insert_with(fresh);
        own.judged += 1;
        own.changed += u64::from(!rewrites.is_empty());
        let mut is_rare = !rewrites.is_empty() && own.changed.is_power_of_two();
        for rewrite in rewrites {
            let count = self.counts.entry(rewrite).or_default();
            *count += 1;
            is_rare |= count.is_power_of_two();
        }
        own.parents.extend(parent.filter(|_| is_rare));
        if own.parents.len() > MAX_PARENTS {
            own.parents.pop_front();
        }
    }

    /// One of those kept for this GPU. Any `choice` will do.
    pub(super) fn parent(&self, gpu: usize, choice: u64) -> Option<&T> {
        let parents = &self.gpus.get(&gpu)?.parents;
        parents.get(choice.checked_rem(parents.len() as u64)? as usize)
    }

    /// Whether the pass has changed functions for other GPUs, and does not for this one.
    pub(super) fn is_barren(&self, gpu: usize) -> bool {
        let own = self.gpus.get(&gpu);
        !self.counts.is_empty() && own.is_some_and(|it| it.judged >= BARREN && it.changed == 0)
    }

    pub(super) fn count(&self) -> usize {
        self.counts.len()
    }

    pub(super) fn sentence(&self) -> String {
        format!("Saw {} rewrites, each a pass and an opcode.", self.count())
    }

    /// For the table of coverage.
    pub(super) fn rows(&self) -> String {
        let row = |(rewrite, count): (&Rewrite, &u64)| {
            let (sign, verb) = match rewrite.kind {
                RewriteKind::Writes => ('+', "writes"),
                RewriteKind::Removes => ('-', "removes or changes"),
                RewriteKind::Moves => ('>', "moves"),
            };
            let [pass, opcode] = [&rewrite.pass, &rewrite.opcode].map(|it| plain::line(it));
            format!("rewrite\t{pass} {sign}{opcode}\t{count}\t{pass} {verb} {opcode}\n")
        };
        self.counts.iter().map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn writes(opcode: &str) -> Vec<Rewrite> {
        vec![Rewrite { pass: "p".into(), kind: RewriteKind::Writes, opcode: opcode.into() }]
    }

    #[test]
    fn a_rare_rewrite_is_kept_more_often_than_a_common_one() {
        let mut rewrites = Rewrites::default();
        (0..1000).for_each(|_| rewrites.learn(0, writes("A"), Some("common")));
        (0..2).for_each(|_| rewrites.learn(0, writes("B"), Some("rare")));
        let kept: Vec<&str> = (0..12).map(|it| *rewrites.parent(0, it).unwrap()).collect();
        assert_eq!(kept, [["common"; 10].as_slice(), &["rare"; 2]].concat());
        assert_eq!(rewrites.parent(1, 0), None);
    }

    #[test]
    fn a_gpu_is_barren_only_beside_one_that_is_not() {
        let mut rewrites = Rewrites::<()>::default();
        (0..BARREN).for_each(|_| rewrites.learn(0, Vec::new(), None));
        assert!(!rewrites.is_barren(0));
        rewrites.learn(1, writes("A"), None);
        assert_eq!([0, 1, 2].map(|gpu| rewrites.is_barren(gpu)), [true, false, false]);
    }
}
