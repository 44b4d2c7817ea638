//! Finding the files that may be cases.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use difftest_results::CaseKind;
use include_dir::{Dir, DirEntry};
use walkdir::WalkDir;

use super::file::{BUNDLED, BUNDLED_ROOT, Case};
use crate::config::Config;

#[derive(Debug)]
pub(crate) struct Found {
    pub path: PathBuf,
    /// The user named this very file, and not a folder around it.
    pub is_named: bool,
    pub is_bundled: bool,
}

impl Found {
    pub(crate) fn read(&self, config: &Config) -> Result<Case> {
        // A `cases` folder on disk may be somebody else's.
        let bundled = if self.is_bundled { Case::bundled(&self.path) } else { None };
        bundled.map_or_else(|| Case::read(&self.path, config), Ok)
    }

    /// What the results call it.
    pub(crate) fn name(&self) -> String {
        self.path.strip_prefix(".").unwrap_or(&self.path).display().to_string()
    }
}

/// The files under `paths`, each once, sorted by name. With no path, the bundled cases.
pub(crate) fn discover(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    if paths.is_empty() {
        add_bundled(&BUNDLED, &mut found);
    }
    for path in paths {
        if path.is_dir() {
            add_folder(path, &mut found)?;
        } else if path.exists() {
            found.push(Found { path: path.clone(), is_named: true, is_bundled: false });
        } else {
            let inner = path.strip_prefix(BUNDLED_ROOT).ok();
            let entry = inner.and_then(|inner| BUNDLED.get_entry(inner)).with_context(|| {
                format!("{} does not exist; give a case or a folder of them", path.display())
            })?;
            add_bundled_entry(entry, &mut found);
        }
    }
    // A file that was named, and is also in a folder, counts as named.
    found.sort_by_cached_key(|file| (!file.is_named, file.name()));
    let mut seen = HashSet::new();
    found
        .retain(|file| seen.insert(file.path.canonicalize().unwrap_or_else(|_| file.path.clone())));
    found.sort_by_cached_key(Found::name);
    Ok(found)
}

fn add_folder(folder: &Path, found: &mut Vec<Found>) -> Result<()> {
    for entry in WalkDir::new(folder).follow_links(true) {
        let path = match entry {
            Ok(entry) if entry.file_type().is_file() => entry.into_path(),
            Ok(_) => continue,
            Err(error) if error.loop_ancestor().is_some() => continue,
            // A broken link. If it was meant as a case, reading it will say what is wrong.
            Err(error) if error.path().is_some_and(|it| it.is_symlink() && !it.exists()) => {
                error.path().map(Path::to_owned).unwrap_or_default()
            }
            Err(error) => return Err(error).context("cannot look for cases"),
        };
        if may_be_case(&path) {
            found.push(Found { path, is_named: false, is_bundled: false });
        }
    }
    Ok(())
}

fn add_bundled(folder: &Dir, found: &mut Vec<Found>) {
    folder.entries().iter().for_each(|entry| add_bundled_entry(entry, found));
}

fn add_bundled_entry(entry: &DirEntry, found: &mut Vec<Found>) {
    match entry {
        DirEntry::Dir(folder) => add_bundled(folder, found),
        DirEntry::File(file) if may_be_case(file.path()) => {
            let path = Path::new(BUNDLED_ROOT).join(file.path());
            found.push(Found { path, is_named: true, is_bundled: true });
        }
        DirEntry::File(_) => {}
    }
}

/// Editors and macOS leave hidden files, such as `.#a.mir` and `._a.mir`, beside the real ones.
fn may_be_case(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && CaseKind::of(path).is_some()
}
