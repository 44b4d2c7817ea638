//! Which point of a line of releases or commits to try next.
//!
//! The answer is the first point that behaves as the newer end does. A third behaviour is neither
//! end's, and may last for thousands of commits or hide the change. So both of its edges are found,
//! and what lies between them is left alone.

use std::collections::BTreeMap;
use std::ops::Range;

use difftest_results::Mark;

pub(super) struct Search {
    /// The last point known to be like the older end, and the first known to be like the newer.
    older: usize,
    newer: usize,
    /// The points between those two that were tried.
    between: BTreeMap<usize, Mark>,
}

impl Search {
    /// A search over `length` points, of which the first and the last are the ends.
    pub(super) fn new(length: usize) -> Search {
        Search { older: 0, newer: length - 1, between: BTreeMap::new() }
    }

    pub(super) fn mark(&mut self, at: usize, mark: Mark) {
        match mark {
            Mark::Older => self.older = at,
            Mark::Newer => self.newer = at,
            Mark::Third | Mark::Skipped => drop(self.between.insert(at, mark)),
        }
        self.between.retain(|at, _| (self.older..self.newer).contains(at));
    }

    pub(super) fn next(&self) -> Option<usize> {
        // Broken builds come in runs, so a stretch with one at each end is the least promising.
        let promise = |stretch: &Range<usize>| {
            let is_skipped = |at| self.between.get(&at) == Some(&Mark::Skipped);
            (!(is_skipped(stretch.start - 1) && is_skipped(stretch.end)), stretch.len())
        };
        let stretches = self.gaps().into_iter().flat_map(|gap| self.untried_stretches(gap));
        stretches.max_by_key(promise).map(|stretch| stretch.start + stretch.len() / 2)
    }

    /// How many more points are to be tried, if all of them can be judged.
    pub(super) fn steps_left(&self) -> u32 {
        let untried = |gap: Range<usize>| gap.len() - self.between.range(gap).count();
        self.gaps().into_iter().map(|gap| (untried(gap) + 1).next_power_of_two().ilog2()).sum()
    }

    /// The last point that was judged and is not like the newer end.
    pub(super) fn before(&self) -> usize {
        self.thirds().last().unwrap_or(self.older)
    }

    /// The first point that is like the newer end.
    pub(super) fn after(&self) -> usize {
        self.newer
    }

    /// The last point that is like the older end.
    pub(super) fn last_unchanged(&self) -> usize {
        self.older
    }

    fn thirds(&self) -> impl Iterator<Item = usize> {
        self.between.iter().filter(|(_, mark)| **mark == Mark::Third).map(|(&at, _)| at)
    }

    /// Where an edge is still to be found.
    fn gaps(&self) -> Vec<Range<usize>> {
        let leading = self.thirds().next().map(|third| self.older + 1..third);
        leading.into_iter().chain(std::iter::once(self.before() + 1..self.newer)).collect()
    }

    fn untried_stretches(&self, gap: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let tried = self.between.range(gap.clone()).map(|(&at, _)| at);
        let starts = [gap.start].into_iter().chain(tried.clone().map(|at| at + 1));
        starts
            .zip(tried.chain([gap.end]))
            .map(|(start, end)| start..end)
            .filter(|it| !it.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches a line spelled with `o`lder, `n`ewer, `t`hird and `-` for skipped.
    fn search(line: &str) -> (Search, Vec<usize>) {
        let (mut search, mut tried) = (Search::new(line.len()), Vec::new());
        while let Some(at) = search.next() {
            assert!(!tried.contains(&at) && search.steps_left() > 0, "{line}: {at}");
            tried.push(at);
            let mark = match line.as_bytes()[at] {
                b'o' => Mark::Older,
                b'n' => Mark::Newer,
                b't' => Mark::Third,
                _ => Mark::Skipped,
            };
            search.mark(at, mark);
        }
        assert_eq!(search.steps_left(), 0);
        (search, tried)
    }

    #[test]
    fn the_estimate_bounds_the_steps() {
        for length in 2..70 {
            for change in 1..length {
                let (done, tried) = search(&("o".repeat(change) + &"n".repeat(length - change)));
                assert_eq!((done.before(), done.after()), (change - 1, change));
                assert!(tried.len() <= Search::new(length).steps_left() as usize);
            }
        }
    }

    #[test]
    fn any_pattern_of_broken_builds_leaves_the_narrowest_range() {
        for change in 1..10 {
            for broken in 0..1u32 << 8 {
                let spell = |at: usize| match at {
                    1..=8 if broken >> (at - 1) & 1 == 1 => '-',
                    _ if at < change => 'o',
                    _ => 'n',
                };
                let line: String = (0..10).map(spell).collect();
                let done = search(&line).0;
                let expected = (line.rfind('o'), line.find('n'));
                assert_eq!((Some(done.before()), Some(done.after())), expected, "{line}");
            }
        }
    }

    #[test]
    fn a_third_behaviour_away_from_the_change_does_not_mislead() {
        for line in ["ooottttoonn", "oonnttttnnn", "ont-t-ttnnn", "ootttttt-on"] {
            let done = search(line).0;
            assert_eq!((done.before() + 1, Some(done.after())), (done.after(), line.find('n')));
            assert_eq!(done.last_unchanged(), done.before(), "{line}");
        }
    }

    #[test]
    fn a_long_third_behaviour_costs_only_its_two_edges() {
        let (done, tried) = search(&("o".repeat(100) + &"t".repeat(3000) + &"n".repeat(900)));
        assert_eq!((done.last_unchanged(), done.before(), done.after()), (99, 3099, 3100));
        assert!(tried.len() <= 24, "{}", tried.len());
    }
}
