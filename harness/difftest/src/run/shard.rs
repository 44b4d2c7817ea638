//! Dividing a run among machines.
//!
//! Each file ranks the shards by a hash of its name, and goes to the first that has room. So the
//! shards are balanced, every machine works out the same division, and adding a file moves few.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};
use difftest_results::Shard;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const MAX_SHARDS: u32 = 10_000;
/// How far above the mean a shard may be filled, in percent.
const SLACK: u64 = 3;

/// Reads the value of `--shard`.
pub fn parse_shard(text: &str) -> Result<Shard> {
    let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
    let (index, count) = numbers.context("give K/N, such as 1/4")?;
    ensure!((1..=count).contains(&index), "K counts from 1 to N");
    ensure!(count <= MAX_SHARDS, "N may be at most {MAX_SHARDS}");
    Ok(Shard { index, count })
}

/// The shard, from 1, of each of `files`, which are names with weights.
pub(super) fn assign(files: &[(&str, u64)], count: u32) -> Vec<u32> {
    let total: u64 = files.iter().map(|file| file.1).sum();
    let room = total * (100 + SLACK) / 100 / u64::from(count);
    let mut heaviest_first: Vec<usize> = (0..files.len()).collect();
    heaviest_first.sort_by_key(|&at| (Reverse(files[at].1), files[at].0));

    let mut loads = vec![0; count as usize];
    let mut shards = vec![0; files.len()];
    for at in heaviest_first {
        let (name, weight) = files[at];
        let rank = |&shard: &u32| {
            let excess = (loads[shard as usize] + weight).saturating_sub(room);
            (excess, xxh3_64_with_seed(name.as_bytes(), shard.into()))
        };
        let shard = (0..count).min_by_key(rank).unwrap_or(0);
        loads[shard as usize] += weight;
        shards[at] = shard + 1;
    }
    shards
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(names: &[String]) -> Vec<(&str, u64)> {
        let weight = |at: u64| if at < 4 { 5000 } else { 10 + at * 37 % 100 };
        names.iter().zip(0..).map(|(name, at)| (name.as_str(), weight(at))).collect()
    }

    fn names(count: usize) -> Vec<String> {
        (0..count).map(|at| format!("case{at}.mir")).collect()
    }

    #[test]
    fn shards_are_balanced_despite_a_few_large_files() {
        let names = names(500);
        let (files, mut loads) = (files(&names), [0; 4]);
        for (file, shard) in files.iter().zip(assign(&files, 4)) {
            loads[shard as usize - 1] += file.1;
        }
        let mean = loads.iter().sum::<u64>() / 4;
        assert!(loads.iter().all(|load| load.abs_diff(mean) < mean / 10), "{loads:?}");
    }

    #[test]
    fn a_new_file_moves_few_others() {
        let (before, after) = (assign(&files(&names(500)), 4), assign(&files(&names(501)), 4));
        assert!(before.iter().zip(&after).filter(|(a, b)| a != b).count() < 10);
    }
}
