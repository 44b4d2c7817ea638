//! Released builds of llc by number, and the solver: from the cache, from `PATH`, or fetched into the cache.

mod cache;
#[cfg(feature = "fetch")]
mod conda;
mod number;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use difftest_amdgpu::Release;
use difftest_results::Version;
use difftest_system::process::Limits;

use self::cache::{Cache, LLVM_PACKAGE};
pub use self::number::Number;
use crate::llc::Llc;

/// The oldest release that difftest is tested with.
pub(crate) const OLDEST_MAJOR: u32 = 17;

/// Opens what the user gave for `--llc`: a path, a name on `PATH`, or a release number.
/// With nothing given, opens the default release.
pub fn find_llc(given: Option<&Path>, limits: Limits) -> Result<Llc> {
    let major = Release::DEFAULT.major();
    let default =
        || which::which(format!("llc-{major}")).unwrap_or_else(|_| major.to_string().into());
    let name = given.map_or_else(default, Path::to_owned);
    match name.to_string_lossy().parse() {
        Ok(number) => Llc::open(&llc(number)?, limits),
        Err(_) => Llc::open(&name, limits),
    }
}

/// The path of an llc of the release `wanted`. Only one that this machine lacks needs the network.
pub fn llc(wanted: Number) -> Result<PathBuf> {
    let cache = Cache::locate()?;
    let cached = wanted.newest_of(&cache.releases()).map(|release| (release, cache.llc(release)));
    let at_hand = installed(wanted).into_iter().chain(cached);
    if let Some((_, path)) = at_hand.max_by_key(|(release, _)| *release) {
        return Ok(path);
    }
    let releases = all().with_context(|| format!("cannot fetch llc {wanted}"))?;
    let release = wanted.newest_of(&releases).with_context(|| {
        let numbers: Vec<String> = releases.iter().map(Version::to_string).collect();
        format!("there is no llc {wanted} to fetch; the releases are {}", numbers.join(", "))
    })?;
    cache
        .add(release, |prefix, downloads| {
            conda::install(&format!("{LLVM_PACKAGE} =={release}"), &cache, downloads, prefix)
        })
        .with_context(|| format!("cannot fetch llc {release}"))?;
    Ok(cache.llc(release))
}

/// The SMT solver: the one on `PATH`, or else one that is fetched into the cache.
pub fn z3() -> Result<PathBuf> {
    if let Ok(path) = which::which("z3") {
        return Ok(path);
    }
    let cache = Cache::locate()?;
    let install =
        |prefix: &Path, downloads: &Path| conda::install("libz3", &cache, downloads, prefix);
    cache.add_z3(install).context("cannot fetch z3")
}

/// Every release that conda-forge or the cache has.
pub fn all() -> Result<BTreeSet<Version>> {
    let cache = Cache::locate()?;
    Ok(&conda::releases(&cache)? | &cache.releases())
}

pub fn cached() -> Result<BTreeSet<Version>> {
    Ok(Cache::locate()?.releases())
}

/// The major number and the path of each llc that needs no fetching: `llc-22` and the like on
/// `PATH`, and the cache's, newest first.
pub fn at_hand() -> Vec<(u32, PathBuf)> {
    let majors = OLDEST_MAJOR..=u32::from(Release::NEWEST.major()) + 1;
    let installed = |major| Some((major, which::which(format!("llc-{major}")).ok()?));
    let mut found: Vec<_> = majors.rev().filter_map(installed).collect();
    if let Ok(cache) = Cache::locate() {
        found.extend(cache.releases().into_iter().rev().map(|it| (it.major, cache.llc(it))));
    }
    found
}

/// A distribution's `llc-22` or the like, if it is the release `wanted`.
fn installed(wanted: Number) -> Option<(Version, PathBuf)> {
    let name = format!("llc-{}", wanted.major());
    let llc = Llc::open(Path::new(&name), Limits::default()).ok()?;
    let is_snapshot = !llc.description.ends_with(&llc.version.to_string());
    (wanted.covers(llc.version) && !is_snapshot).then_some((llc.version, llc.path))
}

#[cfg(not(feature = "fetch"))]
mod conda {
    use super::{BTreeSet, Cache, Path, Result, Version};

    const LEFT_OUT: &str = "this difftest was built without its `fetch` feature";

    pub(super) fn releases(_: &Cache) -> Result<BTreeSet<Version>> {
        anyhow::bail!(LEFT_OUT)
    }

    pub(super) fn install(_: &str, _: &Cache, _: &Path, _: &Path) -> Result<()> {
        anyhow::bail!(LEFT_OUT)
    }
}
