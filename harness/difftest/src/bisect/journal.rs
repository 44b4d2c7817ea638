//! What each commit did, kept on disk so that an interrupted bisect repeats no build.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use difftest_system::files;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::history::Trial;

pub(super) struct Journal {
    folder: PathBuf,
}

impl Journal {
    /// `question` is everything that a trial's result depends on. Each has a journal of its own.
    pub(super) fn open(parent: &Path, question: &impl Serialize) -> Result<Journal> {
        let question = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), question))?;
        Ok(Journal { folder: parent.join(format!("steps/{:016x}", xxh3_64(&question))) })
    }

    pub(super) fn recall(&self, commit: &str) -> Option<Trial> {
        load(&self.entry(commit))
    }

    pub(super) fn record(&self, commit: &str, trial: &Trial) -> Result<()> {
        store(&self.entry(commit), trial)
    }

    /// Whoever asks a settled question again has changed something that we cannot see, such as the
    /// script that builds, and must not be told the old answer.
    pub(super) fn discard(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }

    fn entry(&self, commit: &str) -> PathBuf {
        self.folder.join(format!("{commit}.json"))
    }
}

/// A file that is missing or damaged only costs doing its step again.
pub(super) fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Replaces the file at `path` in one step.
pub(super) fn store(path: &Path, value: &impl Serialize) -> Result<()> {
    let folder = path.parent().context("it is in no folder")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    files::replace(path, serde_json::to_vec(value)?)
}
