//! Joining the shards of one run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use difftest_results::{Baseline, Run, file};
use difftest_system::process;

use crate::{Summary, Writer};

/// Writes the report that one run would have. A lone unsharded report is rendered again.
pub fn merge(dirs: &[PathBuf], out: &Path, baseline: Option<Baseline>) -> Result<Summary> {
    let writer = Writer::create(out)?;
    let mut shards = Vec::new();
    for dir in dirs {
        process::check_interrupt()?;
        shards.push((dir.as_path(), file::read(dir, |outcome| writer.add(vec![outcome]))?));
    }
    let run = join(shards, baseline.is_some()).context("cannot merge these reports")?;
    writer.finish(run, baseline)
}

fn join(mut shards: Vec<(&Path, Run)>, has_new_baseline: bool) -> Result<Run> {
    shards.sort_by_key(|(_, run)| run.shard.map(|shard| shard.index));
    let ((first_dir, first), others) = shards.split_first().context("there are none")?;
    if first.shard.is_none() && others.is_empty() {
        return Ok(first.clone());
    }
    check_shard_numbers(&shards)?;
    let mut whole = Run { shard: None, ..first.clone() };
    for (dir, run) in others {
        if let Some(what) = mismatch(first, run, has_new_baseline) {
            let (first_dir, dir) = (first_dir.display(), dir.display());
            bail!("{first_dir} and {dir} are mismatched shards, not of one run: {what}");
        }
        whole.started = whole.started.min(run.started);
        whole.seconds += run.seconds;
        // With `--against`, each shard ran only its own part of the other side.
        let other_llc = whole.comparison.as_mut().filter(|other| other.baseline.is_none());
        if let Some((whole, part)) = other_llc.zip(run.comparison.as_ref()) {
            whole.functions += part.functions;
        }
        whole.skipped.extend(run.skipped.iter().filter(|it| !first.skipped.contains(it)).cloned());
        for note in &run.notes {
            if !whole.notes.contains(note) {
                whole.notes.push(note.clone());
            }
        }
    }
    Ok(whole)
}

fn check_shard_numbers(shards: &[(&Path, Run)]) -> Result<()> {
    let mut seen = BTreeMap::new();
    let mut count = None;
    for (dir, run) in shards {
        let name = dir.display();
        let shard = run.shard.with_context(|| format!("{name} is a whole run, not a shard"))?;
        let count = *count.get_or_insert(shard.count);
        ensure!(
            shard.count == count && (1..=count).contains(&shard.index),
            "{name} is a mismatched shard: it is {shard}, in a run of {count}"
        );
        if let Some(other) = seen.insert(shard.index, dir.display()) {
            bail!("shard {shard} is repeated: it is in both {other} and {name}");
        }
    }
    let count = count.unwrap_or_default();
    let missing = (1..=count).filter(|index| !seen.contains_key(index));
    let missing: Vec<_> = missing.take(20).map(|index| format!("{index}/{count}")).collect();
    ensure!(missing.is_empty(), "missing shard {}: give every shard's folder", missing.join(", "));
    Ok(())
}

/// Paths of executables and baselines are not compared: they may differ between machines.
fn mismatch(a: &Run, b: &Run, has_new_baseline: bool) -> Option<&'static str> {
    let llc = |run: &Run| run.llc.clone().map(|llc| (llc.name, llc.version, llc.assertions));
    let baseline = |run: &Run| {
        run.comparison
            .clone()
            .map(|other| (other.llc.map(|llc| llc.version), other.baseline.is_some()))
    };
    let baseline_size = |run: &Run| {
        run.comparison.as_ref().filter(|other| other.baseline.is_some()).map(|it| it.functions)
    };
    let same_baseline = baseline(a) == baseline(b) && baseline_size(a) == baseline_size(b);
    let checks = [
        (a.difftest == b.difftest, "different versions of difftest wrote them"),
        (llc(a) == llc(b), "they tested a different llc"),
        (a.pass == b.pass, "their --pass differs"),
        (a.strict == b.strict, "only one has --strict"),
        (a.require_proof == b.require_proof, "only one has --require-proof"),
        (a.filter == b.filter, "their --filter differs"),
        (has_new_baseline || same_baseline, "their baselines differ"),
        (a.fingerprint == b.fingerprint, "their cases or their config differ"),
    ];
    checks.into_iter().find(|(same, _)| !same).map(|(_, what)| what)
}
