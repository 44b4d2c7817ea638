//! Reading a checkout's history, and moving the checkout.

use std::collections::HashMap;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};

#[derive(Clone)]
pub(super) struct Git {
    pub dir: PathBuf,
}

impl Git {
    pub(super) fn open(dir: &Path) -> Result<Git> {
        let git = Git { dir: path::absolute(dir)? };
        git.read(&["rev-parse", "--show-toplevel"])
            .with_context(|| format!("--git {} is not a git checkout", dir.display()))?;
        Ok(git)
    }

    /// Where git keeps this checkout's own data, which no checkout or `git clean` touches.
    pub(super) fn private_folder(&self) -> Result<PathBuf> {
        Ok(self.read(&["rev-parse", "--absolute-git-dir"])?.into())
    }

    /// The full hash of the commit that `name` means.
    pub(super) fn resolve(&self, name: &str) -> Result<String> {
        let commit = format!("{name}^{{commit}}");
        self.read(&["rev-parse", "--verify", "--end-of-options", &commit]).ok().with_context(|| {
            format!(
                "{} has no commit `{name}`; fetch it, or check its spelling",
                self.dir.display()
            )
        })
    }

    /// The branch that is checked out, or else the commit.
    pub(super) fn head(&self) -> Result<String> {
        let branch = self.read(&["branch", "--show-current"])?;
        if branch.is_empty() { self.resolve("HEAD") } else { Ok(branch) }
    }

    pub(super) fn subject(&self, commit: &str) -> Result<String> {
        self.read(&["log", "-1", "--no-show-signature", "--format=%s", commit, "--"])
    }

    pub(super) fn parents(&self, commit: &str) -> Result<Vec<String>> {
        Ok(self.read(&["rev-parse", &format!("{commit}^@")])?.lines().map(String::from).collect())
    }

    /// The newest commit that both descend from. Unrelated histories have none.
    pub(super) fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        self.read(&["merge-base", one, other]).ok()
    }

    /// A chain of parents and children from `ancestor` to `commit`, by first parents where it can.
    pub(super) fn chain(&self, ancestor: &str, commit: &str) -> Result<Vec<String>> {
        let range = format!("{ancestor}..{commit}");
        let graph = self.read(&["rev-list", "--ancestry-path", "--parents", &range, "--"])?;
        let parents: HashMap<&str, &str> =
            graph.lines().filter_map(|it| it.split_once(' ')).collect();
        let is_on_the_way = |parent: &&str| *parent == ancestor || parents.contains_key(parent);
        let parent = |child: &&str| parents.get(child)?.split(' ').find(is_on_the_way);
        let mut chain: Vec<_> =
            std::iter::successors(Some(commit), parent).map(String::from).collect();
        chain.reverse();
        Ok(chain)
    }

    /// The tracked files that differ from the commit, one on each line.
    pub(super) fn changed_files(&self) -> Result<String> {
        self.read(&["status", "--porcelain", "--untracked-files=no", "--ignore-submodules=all"])
    }

    /// Undoes every change to a tracked file, having first written the changes to `patch`.
    pub(super) fn set_changes_aside(&self, patch: &Path) -> Result<()> {
        let output = format!("--output={}", patch.display());
        self.read(&["diff-index", "--patch", "--binary", &output, "HEAD"])?;
        self.read(&["reset", "--quiet", "--hard"]).map(drop)
    }

    /// Checks out a branch or a commit. It fails rather than overwrite a file that git lacks.
    pub(super) fn check_out(&self, head: &str) -> Result<()> {
        self.read(&["checkout", "--quiet", "--no-overwrite-ignore", head, "--"]).map(drop)
    }

    fn read(&self, args: &[&str]) -> Result<String> {
        let output = duct::cmd("git", args)
            // Git's hooks set these, and they would win over the folder.
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .dir(&self.dir)
            // In a group of its own it is spared Ctrl-C, which would leave half a checkout.
            .before_spawn(|command| {
                command.process_group(0);
                Ok(())
            })
            .stdin_null()
            .stdout_capture()
            .stderr_capture()
            .unchecked()
            .run()
            .with_context(|| format!("cannot run git in {}", self.dir.display()))?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
        ensure!(output.status.success(), "git {} failed: {}", args[0], text(&output.stderr));
        Ok(text(&output.stdout))
    }
}
