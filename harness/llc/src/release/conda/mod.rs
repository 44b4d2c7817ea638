//! conda-forge's builds of LLVM and Z3. micromamba lists, resolves, checks and unpacks them, and is
//! itself fetched, so that the user needs no conda.

mod bootstrap;
mod channel;
mod download;
mod micromamba;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use difftest_results::Version;

use self::channel::SETTING;
use self::micromamba::Micromamba;
use super::cache::{Cache, LLVM_PACKAGE};

/// The releases built for this kind of machine.
pub(super) fn releases(cache: &Cache) -> Result<BTreeSet<Version>> {
    let numbers = Micromamba::open(cache).and_then(|it| it.versions(LLVM_PACKAGE));
    let numbers = numbers.with_context(|| {
        format!("cannot read the list of releases (to use a mirror, set {SETTING})")
    })?;
    // What does not print back the same is a release candidate.
    let release = |text: String| text.parse().ok().filter(|it: &Version| it.to_string() == text);
    Ok(numbers.into_iter().filter_map(release).collect())
}

/// Installs the package that `wanted` specifies and the libraries that it needs in `prefix`, which
/// may then be moved: its programs find their libraries by relative paths.
pub(super) fn install(wanted: &str, cache: &Cache, downloads: &Path, prefix: &Path) -> Result<()> {
    Micromamba::open(cache)?.install(wanted, downloads, prefix)
}
