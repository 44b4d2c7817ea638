//! Deciding which lines of two printings of a function are the same line.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashSet};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::listing::{Line, Listing, words};

/// Past this, a diff settles for a coarser answer.
const DIFF_TIME: Duration = Duration::from_secs(2);
/// A diff takes the square of its edits, so past this many a cheaper way is tried first.
const MANY_EDITS: usize = 200;
/// The most pairs of rewritten lines to weigh against each other.
const MAX_PAIRS: usize = 10_000;

/// Ways to tell that two lines belong together. Each is tried on the gaps that the last one left.
#[derive(Clone, Copy)]
pub(crate) enum Test {
    /// They define the same register in the raw text. A pass keeps the numbers that it was given.
    Name,
    /// They compute the same thing from the same things.
    Value,
    /// They differ only in their registers.
    Shape,
    /// They resemble each other.
    Likeness,
}

#[derive(Clone, Copy)]
pub(crate) struct Keyed<'a> {
    line: Line<'a>,
    name: u64,
    value: u64,
}

impl<'a> Keyed<'a> {
    /// `listing` is `raw`, or its normalized form.
    pub(crate) fn all(listing: &Listing<'a>, raw: &Listing) -> Vec<Self> {
        let mut names = raw.instructions().map(|(_, line)| line.definitions().next());
        let keyed = |(&line, value): (&Line<'a>, u64)| {
            let name = line.opcode.and_then(|_| names.next()?);
            let name = name.map_or_else(|| line.shape(), |name| FxBuildHasher.hash_one(name));
            Self { line, name, value }
        };
        listing.lines.iter().zip(listing.value_keys()).map(keyed).collect()
    }
}

pub(crate) type Pair = (Option<usize>, Option<usize>);

/// Every index of both sides, in order.
pub(crate) fn pair(old: &[Keyed], new: &[Keyed], tests: &[Test]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    refine((old, new), (0..old.len(), 0..new.len()), tests, &mut pairs);
    pairs
}

fn refine(
    sides: (&[Keyed], &[Keyed]),
    (old, new): (Range<usize>, Range<usize>),
    tests: &[Test],
    pairs: &mut Vec<Pair>,
) {
    let Some((test, looser)) = tests.split_first().filter(|_| !old.is_empty() && !new.is_empty())
    else {
        return pairs.extend(old.map(|at| (Some(at), None)).chain(new.map(|at| (None, Some(at)))));
    };
    let lines = [&sides.0[old.clone()], &sides.1[new.clone()]];
    let by_key = |key: fn(&Keyed) -> u64| {
        let [old, new] = lines.map(|lines| lines.iter().map(key).collect::<Vec<_>>());
        common(&old, &new)
    };
    let anchors = match test {
        Test::Name => by_key(|it| it.name),
        Test::Value => by_key(|it| it.value),
        Test::Shape => by_key(|it| it.line.shape()),
        Test::Likeness => most_alike(lines[0], lines[1]),
    };
    let mut next = (old.start, new.start);
    for (a, b) in anchors.into_iter().map(|(a, b)| (old.start + a, new.start + b)) {
        refine(sides, (next.0..a, next.1..b), looser, pairs);
        pairs.push((Some(a), Some(b)));
        next = (a + 1, b + 1);
    }
    refine(sides, (next.0..old.end, next.1..new.end), looser, pairs);
}

/// The places of a longest common subsequence.
pub(crate) fn common<T: Ord + Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    // A diff's time grows with the differences, and most are items that the other side lacks.
    fn shared<'a, T: Ord + Hash>(ours: &'a [T], theirs: &[T]) -> (Vec<usize>, Vec<&'a T>) {
        let theirs: FxHashSet<_> = theirs.iter().collect();
        ours.iter().enumerate().filter(|(_, item)| theirs.contains(item)).unzip()
    }
    if old == new {
        return (0..old.len()).zip(0..).collect();
    }
    let ((old_places, old), (new_places, new)) = (shared(old, new), shared(new, old));
    let has_many_edits = old.len().abs_diff(new.len()) > MANY_EDITS;
    let pairs = has_many_edits.then(|| erasures(&old, &new)).flatten();
    let pairs = pairs.unwrap_or_else(|| diff(&old, &new));
    pairs.into_iter().map(|(a, b)| (old_places[a], new_places[b])).collect()
}

/// The places of the shorter side in the longer, if erasing alone makes one of the other.
fn erasures<T: Eq>(old: &[T], new: &[T]) -> Option<Vec<(usize, usize)>> {
    let (mut a, mut b, mut pairs) = (0, 0, Vec::new());
    while a < old.len() && b < new.len() {
        if old[a] == new[b] {
            pairs.push((a, b));
            (a, b) = (a + 1, b + 1);
        } else if old.len() > new.len() {
            a += 1;
        } else {
            b += 1;
        }
    }
    (pairs.len() == old.len().min(new.len())).then_some(pairs)
}

fn diff<T: Ord + Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let deadline = Some(Instant::now() + DIFF_TIME);
    let ops = capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    let equal = ops.iter().filter(|op| op.tag() == DiffTag::Equal);
    equal.flat_map(|op| op.old_range().zip(op.new_range())).collect()
}

/// The order-keeping pairing with the greatest total likeness.
fn most_alike(old: &[Keyed], new: &[Keyed]) -> Vec<(usize, usize)> {
    if old.len() * new.len() > MAX_PAIRS {
        return Vec::new();
    }
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (a, first) in old.iter().enumerate().rev() {
        for (b, second) in new.iter().enumerate().rev() {
            let paired = best[a + 1][b + 1] + likeness(&first.line, &second.line);
            best[a][b] = paired.max(best[a + 1][b]).max(best[a][b + 1]);
        }
    }
    let (mut a, mut b, mut pairs) = (0, 0, Vec::new());
    while a < old.len() && b < new.len() {
        if best[a][b] == best[a + 1][b] {
            a += 1;
        } else if best[a][b] == best[a][b + 1] {
            b += 1;
        } else {
            pairs.push((a, b));
            (a, b) = (a + 1, b + 1);
        }
    }
    pairs
}

/// Zero for lines that should not share a row.
fn likeness(a: &Line, b: &Line) -> usize {
    let (Some(first), Some(second)) = (a.opcode, b.opcode) else {
        let same_key = a.opcode == b.opcode && words(a.text).next() == words(b.text).next();
        return usize::from(same_key);
    };
    let family = |opcode: &str| opcode.rsplit_once("_e").map_or(opcode.len(), |it| it.0.len());
    let same_family = first[..family(first)] == second[..family(second)];
    let shared = words(a.text).take(16).filter(|&word| words(b.text).take(16).any(|it| it == word));
    1 + 16 * usize::from(same_family) + shared.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_side_that_lost_many_repeated_items_is_paired_whole() {
        let long = [0, 1].repeat(3 * MANY_EDITS);
        let short = [vec![0], vec![1; 3 * MANY_EDITS]].concat();
        for (old, new) in [(&long, &short), (&short, &long)] {
            let pairs = common(old, new);
            assert_eq!(pairs.len(), short.len());
            assert!(pairs.iter().all(|&(a, b)| old[a] == new[b]));
            assert!(pairs.is_sorted_by(|one, next| one.0 < next.0 && one.1 < next.1));
        }
    }

    #[test]
    fn an_item_that_also_moved_does_not_unpair_the_rest() {
        let old = [vec![0; 2 * MANY_EDITS], vec![1; 5], vec![2]].concat();
        assert_eq!(common(&old, &[2, 0, 1, 1, 1, 1, 1]).len(), 6);
    }
}
