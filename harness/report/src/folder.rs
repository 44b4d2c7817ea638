//! The report's folder, which may also hold the user's files and be shared with another run.
//!
//! A report is written aside and then moved in under a lock. The old index goes first and the new
//! one comes last, so a folder that has an index has the whole of one report.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use difftest_system::Lock;

use crate::page_name::is_page_name;

pub(crate) const INDEX: &str = "index.html";
pub(crate) const RESULTS: &str = "results.json";
pub(crate) const JUNIT: &str = "junit.xml";
pub(crate) const MARKDOWN: &str = "summary.md";
pub(crate) const PAGES: &str = "functions";

/// Near the top of each file that we write, except results.json, which has its schema there.
pub(crate) const MARK: &str = "<!-- Written by difftest. -->";
/// In the order in which they are moved in.
const FILES: [(&str, &str); 4] =
    [(MARKDOWN, MARK), (JUNIT, MARK), (RESULTS, "\"schema\""), (INDEX, MARK)];

const LOCK: &str = ".difftest-lock";
const STAGING: &str = ".difftest-new";
const OLD_PAGES: &str = ".difftest-old";

pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path)?;
        let folder = Self(path.to_owned());
        folder.refuse_to_replace_foreign_files()?;
        Ok(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn scratch_file(&self) -> io::Result<File> {
        tempfile::tempfile_in(&self.0)
    }

    /// Replaces the last report with the one that `write` makes, unless that fails.
    pub(crate) fn publish<T>(&self, write: impl FnOnce(&Staging) -> Result<T>) -> Result<T> {
        let _lock = Lock::wait(&self.0.join(LOCK), "Waiting for another run to write its report")?;
        // A run that was killed may have left these.
        ignore_missing(fs::remove_dir_all(self.0.join(STAGING)))?;
        self.clear_old_pages()?;

        let staging = Staging { folder: self, path: self.0.join(STAGING) };
        fs::create_dir_all(staging.path.join(PAGES))?;
        let written = write(&staging)?;
        self.refuse_to_replace_foreign_files()?;
        self.move_in(&staging.path)?;
        self.clear_old_pages()?;
        Ok(written)
    }

    fn refuse_to_replace_foreign_files(&self) -> Result<()> {
        let refusal =
            |name| format!("difftest did not write its {name}: move that, or choose another --out");
        for (name, mark) in FILES {
            let ours = ignore_missing(has_mark(&self.0.join(name), mark))?;
            ensure!(ours != Some(false), refusal(name));
        }
        let pages = ignore_missing(fs::symlink_metadata(self.0.join(PAGES)))?;
        ensure!(pages.is_none_or(|pages| pages.is_dir()), refusal(PAGES));
        Ok(())
    }

    fn move_in(&self, staging: &Path) -> io::Result<()> {
        for (name, _) in FILES.iter().rev() {
            ignore_missing(fs::remove_file(self.0.join(name)))?;
        }
        ignore_missing(fs::rename(self.0.join(PAGES), self.0.join(OLD_PAGES)))?;
        fs::rename(staging.join(PAGES), self.0.join(PAGES))?;
        FILES.iter().try_for_each(|(name, _)| fs::rename(staging.join(name), self.0.join(name)))
    }

    /// Deletes the last report's pages, and puts back whatever the user kept among them.
    fn clear_old_pages(&self) -> io::Result<()> {
        let old = self.0.join(OLD_PAGES);
        let Some(entries) = ignore_missing(fs::read_dir(&old))? else { return Ok(()) };
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name();
            if name.to_str().is_some_and(is_page_name) && has_mark(&entry.path(), MARK)? {
                fs::remove_file(entry.path())?;
            } else {
                fs::create_dir_all(self.0.join(PAGES))?;
                fs::rename(entry.path(), self.0.join(PAGES).join(name))?;
            }
        }
        fs::remove_dir(old)
    }
}

fn has_mark(path: &Path, mark: &str) -> io::Result<bool> {
    if !fs::symlink_metadata(path)?.is_file() {
        return Ok(false);
    }
    let mut head = Vec::new();
    File::open(path)?.take(128).read_to_end(&mut head)?;
    Ok(String::from_utf8_lossy(&head).contains(mark))
}

fn ignore_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Where a report is written before it is moved in.
pub(crate) struct Staging<'a> {
    folder: &'a Folder,
    path: PathBuf,
}

impl Staging<'_> {
    pub(crate) fn destination(&self) -> &Path {
        self.folder.path()
    }

    /// Give the file to [`close`] when it is written.
    pub(crate) fn create(&self, name: &str) -> io::Result<BufWriter<File>> {
        File::create(self.path.join(name)).map(BufWriter::new)
    }

    pub(crate) fn write_page(&self, name: &str, html: &str) -> Result<()> {
        Ok(fs::write(self.path.join(PAGES).join(name), html)?)
    }

    pub(crate) fn read_page(&self, name: &str) -> io::Result<String> {
        fs::read_to_string(self.path.join(PAGES).join(name))
    }

    pub(crate) fn deferred(&self) -> io::Result<Deferred> {
        self.folder.scratch_file().map(BufWriter::new).map(Deferred)
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // If this fails, the next run tries again.
        let _ = fs::remove_dir_all(&self.path);
    }
}

/// Some file systems report a full disk only here.
pub(crate) fn close(file: BufWriter<File>) -> io::Result<()> {
    file.into_inner()?.sync_data()
}

/// The body of a file whose head needs totals that are known only at the end.
pub(crate) struct Deferred(pub BufWriter<File>);

impl Deferred {
    pub(crate) fn copy_to(self, out: &mut impl Write) -> io::Result<()> {
        let mut file = self.0.into_inner()?;
        file.rewind()?;
        io::copy(&mut file, out).map(drop)
    }
}
