//! The folder of fetched releases.
//!
//! A release appears in it by one rename, so a reader needs no lock and never sees half of one.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use difftest_results::Version;
use difftest_system::Lock;

pub(super) const LLVM_PACKAGE: &str = "llvm-tools";

pub(super) struct Cache {
    root: PathBuf,
}

impl Cache {
    pub(super) fn locate() -> Result<Cache> {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let root = setting("DIFFTEST_CACHE")
            .or_else(|| Some(setting("XDG_CACHE_HOME")?.join("difftest")))
            .or_else(|| Some(env::home_dir()?.join(".cache/difftest")))
            .context("there is no home folder to keep releases in; set DIFFTEST_CACHE")?;
        Ok(Cache { root: path::absolute(root)? })
    }

    /// Where conda-forge's list of packages is kept.
    #[cfg(feature = "fetch")]
    pub(super) fn index(&self) -> PathBuf {
        self.root.join("index")
    }

    pub(super) fn llc(&self, release: Version) -> PathBuf {
        self.root.join(format!("llvm/{release}/bin/llc"))
    }

    pub(super) fn releases(&self) -> BTreeSet<Version> {
        let entries = fs::read_dir(self.root.join("llvm")).into_iter().flatten().flatten();
        entries
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .filter(|&release| self.llc(release).is_file())
            .collect()
    }

    /// Has `install` fill a folder with `release`, unless another run gets there first. It is
    /// also given a folder for its downloads, which is removed afterwards.
    pub(super) fn add(
        &self,
        release: Version,
        install: impl FnOnce(&Path, &Path) -> Result<()>,
    ) -> Result<()> {
        self.fill("llvm", &release.to_string(), ("llc", &format!("llc {release}")), install)
            .map(drop)
    }

    /// The same for the solver. Returns its path.
    pub(super) fn add_z3(
        &self,
        install: impl FnOnce(&Path, &Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.fill("solvers", "z3", ("z3", "z3"), install)
    }

    /// The same for one build of micromamba.
    #[cfg(feature = "fetch")]
    pub(super) fn add_micromamba(
        &self,
        build: &str,
        install: impl FnOnce(&Path, &Path) -> Result<()>,
    ) -> Result<PathBuf> {
        self.fill("tools", build, ("micromamba", "micromamba"), install)
    }

    fn fill(
        &self,
        parent: &str,
        name: &str,
        (program, title): (&str, &str),
        install: impl FnOnce(&Path, &Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let parent = self.root.join(parent);
        let (scratch, folder) = (parent.join(format!(".{name}.partial")), parent.join(name));
        let program = folder.join("bin").join(program);
        if program.is_file() {
            return Ok(program);
        }
        fs::create_dir_all(&parent).with_context(|| {
            format!("cannot write in {}; set DIFFTEST_CACHE to another folder", self.root.display())
        })?;
        let waiting = format!("waiting for another difftest that is fetching {title}");
        let _lock = Lock::wait(&parent.join(format!(".{name}.lock")), &waiting)?;
        if program.is_file() {
            return Ok(program);
        }
        // A run that was killed leaves the first, and a cache cleaner may leave the second.
        remove(&scratch)?;
        remove(&folder)?;

        anstream::eprintln!("fetching {title} into {}", folder.display());
        let prefix = scratch.join("prefix");
        let installed = install(&prefix, &scratch.join("downloads"))
            .and_then(|()| Ok(fs::rename(&prefix, &folder)?));
        installed.and(remove(&scratch)).map(|()| program)
    }
}

fn remove(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)
            .with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

    const RELEASE: Version = Version { major: 21, minor: 1, patch: 8 };

    fn write_llc(prefix: &Path) -> Result<()> {
        fs::create_dir_all(prefix.join("bin"))?;
        Ok(fs::write(prefix.join("bin/llc"), "")?)
    }

    #[test]
    fn runs_that_fetch_at_once_install_once() {
        let root = tempfile::tempdir().unwrap();
        let (cache, installs) = (Cache { root: root.path().into() }, AtomicU32::new(0));
        let install = |prefix: &Path, _: &Path| {
            installs.fetch_add(1, Ordering::SeqCst);
            write_llc(prefix)?;
            std::thread::sleep(std::time::Duration::from_millis(50));
            assert!(cache.releases().is_empty(), "visible before it is whole");
            Ok(())
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| cache.add(RELEASE, install).unwrap());
            }
        });
        assert_eq!(installs.into_inner(), 1);
        assert_eq!(cache.releases(), [RELEASE].into());
    }

    #[test]
    fn a_fetch_that_failed_or_was_killed_leaves_nothing_in_the_release() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache { root: root.path().into() };
        let broken = cache.add(RELEASE, |prefix, _| {
            write_llc(prefix)?;
            anyhow::bail!("connection lost")
        });
        assert!(broken.is_err() && cache.releases().is_empty());

        fs::create_dir_all(root.path().join("llvm/.21.1.8.partial/prefix/stale")).unwrap();
        cache.add(RELEASE, |prefix, _| write_llc(prefix)).unwrap();
        assert!(cache.llc(RELEASE).is_file() && !root.path().join("llvm/21.1.8/stale").exists());
    }
}
