//! Borrowing the user's checkout to build commits in, and giving it back as it was.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use difftest_system::Lock;
use difftest_system::process::{self, Ending, Limits};
use serde::{Deserialize, Serialize};

use super::git::Git;
use super::journal::{load, store};

const EXCURSION: &str = "loan.json";
const LOGS: &str = "logs";

pub(super) struct Checkout {
    pub git: Git,
    /// Holds the logs, and all that an interrupted bisect needs to go on.
    pub folder: PathBuf,
    excursion: Excursion,
    _lock: Lock,
}

/// On disk while the checkout is away from home, for the run that follows one that was killed.
#[derive(Serialize, Deserialize)]
struct Excursion {
    home: String,
    /// The commits checked out since. Any other head was the user's own choice.
    visited: Vec<String>,
}

impl Checkout {
    pub(super) fn borrow(git: Git) -> Result<Checkout> {
        let (dir, folder) = (git.dir.display(), git.private_folder()?.join("difftest-bisect"));
        fs::create_dir_all(folder.join(LOGS))
            .with_context(|| format!("cannot write in {}", folder.display()))?;
        let lock = Lock::take(&folder.join("lock"))?
            .with_context(|| format!("another bisect is using {dir}; wait for it, or stop it"))?;
        let changed = git.changed_files()?;
        ensure!(
            changed.is_empty(),
            "{dir} has uncommitted changes; commit or stash them\n{changed}"
        );
        let head = git.head()?;
        let unreturned =
            load(&folder.join(EXCURSION)).filter(|it: &Excursion| it.visited.contains(&head));
        let excursion = unreturned.unwrap_or(Excursion { home: head, visited: Vec::new() });
        Ok(Checkout { git, folder, excursion, _lock: lock })
    }

    pub(super) fn logs(&self) -> PathBuf {
        self.folder.join(LOGS)
    }

    pub(super) fn log(&self, commit: &str) -> PathBuf {
        self.logs().join(format!("{commit}.log"))
    }

    /// Checks out `commit` and runs `command` there, through a shell.
    pub(super) fn build(&mut self, commit: &str, command: &str) -> Result<Ending> {
        self.excursion.visited.push(commit.to_owned());
        store(&self.folder.join(EXCURSION), &self.excursion)?;
        self.go_to(commit)?;
        let log = self.log(commit);
        let log = File::create(&log).with_context(|| format!("cannot write {}", log.display()))?;
        let shell = duct::cmd!("sh", "-c", command).dir(&self.git.dir).stdin_null();
        process::supervise(&shell.stderr_to_stdout().stdout_file(log), Limits::default())
    }

    /// What a build or a person changed meanwhile must neither reach the next build nor be lost.
    fn go_to(&self, head: &str) -> Result<()> {
        if !self.git.changed_files()?.is_empty() {
            let patch = new_patch_in(&self.folder)?;
            self.git.set_changes_aside(&patch)?;
            anstream::eprintln!("warning: tracked files changed; set aside in {}", patch.display());
        }
        self.git.check_out(head)
    }
}

fn new_patch_in(folder: &Path) -> Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("changes-").suffix(".patch").tempfile_in(folder)?;
    Ok(file.into_temp_path().keep()?)
}

impl Drop for Checkout {
    fn drop(&mut self) {
        if self.excursion.visited.is_empty() {
            return;
        }
        let home = &self.excursion.home;
        match self.go_to(home) {
            Ok(()) => drop(fs::remove_file(self.folder.join(EXCURSION))),
            Err(error) => {
                let dir = self.git.dir.display();
                anstream::eprintln!("warning: cannot put {dir} back on {home}: {error:#}");
            }
        }
    }
}
