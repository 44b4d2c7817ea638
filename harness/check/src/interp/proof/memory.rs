//! Which writes an access has to stay behind.
//!
//! A version of memory names the writes so far that may touch the bytes in question, in any order.
//! Two loads with one version and one address give one value, and two stores may change places if
//! their versions stay the same.

use crate::interp::bits::mix;
use crate::interp::program::space;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Version {
    pub name: u64,
    /// The last segment that it depends on.
    pub segment: u32,
}

pub(super) type Versions = [Version; space::COUNT];

/// Some bytes at a constant distance from a base.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub base: u64,
    pub offset: i64,
    pub bytes: u8,
}

impl Extent {
    fn overlaps(self, other: Self) -> bool {
        // An address may have only 32 bits.
        let distance = i64::from(other.offset.wrapping_sub(self.offset) as i32);
        distance < self.bytes.into() && -distance < other.bytes.into()
    }

    /// Two that overlap have a bucket in common.
    fn buckets(self) -> impl Iterator<Item = (u64, u32)> {
        let [first, last] = [0, self.bytes - 1].map(|it| (self.offset + i64::from(it)) as u32 / 4);
        std::iter::once(first).chain((last != first).then_some(last)).map(move |it| (self.base, it))
    }
}

/// One side's writes of one space, in one segment. Their names are summed, so that order is lost.
#[derive(Default)]
struct Writes {
    all: u64,
    by_base: FxHashMap<u64, u64>,
    by_bucket: FxHashMap<(u64, u32), SmallVec<[NamedWrite; 1]>>,
}

type NamedWrite = (Extent, u64);

impl Writes {
    fn touching(&self, extent: Option<Extent>) -> u64 {
        let Some((extent, same_base)) =
            extent.and_then(|it| Some((it, *self.by_base.get(&it.base)?)))
        else {
            return self.all;
        };
        let near = extent.buckets().filter_map(|it| self.by_bucket.get(&it)).flatten();
        let mut names: SmallVec<[u64; 2]> =
            near.filter(|it| it.0.overlaps(extent)).map(|it| it.1).collect();
        names.sort_unstable();
        names.dedup();
        names.into_iter().fold(self.all.wrapping_sub(same_base), u64::wrapping_add)
    }

    fn add(&mut self, extent: Option<Extent>, name: u64) {
        self.all = self.all.wrapping_add(name);
        let Some(extent) = extent else { return };
        let sum = self.by_base.entry(extent.base).or_default();
        *sum = sum.wrapping_add(name);
        for bucket in extent.buckets() {
            let known = self.by_bucket.entry(bucket).or_default();
            // Those of the same bytes are one entry, so that a look costs little.
            match known
                .iter_mut()
                .find(|it| (it.0.offset, it.0.bytes) == (extent.offset, extent.bytes))
            {
                Some(same) => same.1 = same.1.wrapping_add(name),
                None => known.push((extent, name)),
            }
        }
    }
}

pub(super) struct Memory {
    at_start: Versions,
    segment: u32,
    writes: [Writes; space::COUNT],
}

impl Memory {
    pub(super) fn new(at_start: Versions, segment: u32) -> Self {
        Self { at_start, segment, writes: Default::default() }
    }

    fn version_of(&self, space: usize, extent: Option<Extent>) -> Version {
        match self.writes[space].touching(extent) {
            0 => self.at_start[space],
            sum => Version { name: mix(self.at_start[space].name, sum), segment: self.segment },
        }
    }

    pub(super) fn version(&self, spaces: u8, extent: Option<Extent>) -> Version {
        let versions = space::each(spaces).map(|it| self.version_of(it, extent));
        versions.fold(Version::default(), |all, it| Version {
            name: all.name.wrapping_add(it.name),
            segment: all.segment.max(it.segment),
        })
    }

    pub(super) fn write(&mut self, spaces: u8, extent: Option<Extent>, name: u64) {
        space::each(spaces).for_each(|it| self.writes[it].add(extent, mix(name, it as u64)));
    }

    pub(super) fn at_end(&self) -> Versions {
        std::array::from_fn(|space| self.version_of(space, None))
    }
}
