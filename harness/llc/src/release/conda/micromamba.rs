//! Running micromamba apart from the user's own conda: it reads none of their settings, and writes
//! nothing in their home folder.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use difftest_system::process::{self, Finished, Limits};
use difftest_system::{Lock, plain};
use indicatif::ProgressBar;
use serde_json::Value;
use tempfile::TempDir;

use super::bootstrap;
use super::channel::Channel;
use crate::release::cache::Cache;

/// Where it keeps a channel's list of packages, under its root folder.
const LISTS: &str = "pkgs/cache";

pub(super) struct Micromamba {
    program: PathBuf,
    channel: OsString,
    home: TempDir,
    /// The root folder that keeps the lists.
    index: PathBuf,
    _index_lock: Lock,
}

impl Micromamba {
    pub(super) fn open(cache: &Cache) -> Result<Micromamba> {
        let channel = Channel::chosen()?;
        let program = bootstrap::micromamba(cache, &channel)?;
        let home = TempDir::new().with_context(process::temporary_folder_error)?;
        let (channel, index) = match channel {
            Channel::Address(address) => (address.into(), cache.index()),
            // It cannot install from a path with a space. A folder's list is not worth keeping.
            Channel::Folder(folder) => {
                let link = home.path().join("channel");
                symlink(folder, &link)?;
                (link.into(), home.path().join("index"))
            }
        };
        fs::create_dir_all(index.join(LISTS))
            .with_context(|| format!("cannot write in {}", index.display()))?;
        let lock =
            Lock::wait(&index.join(".lock"), "waiting for another difftest that is fetching")?;
        Ok(Micromamba { program, channel, home, index, _index_lock: lock })
    }

    /// The version of each build of `package`.
    pub(super) fn versions(&self, package: &str) -> Result<Vec<String>> {
        let args = ["search", package].map(OsString::from);
        let answer = self.run("reading the list of releases", &self.index, &args)?;
        let builds = answer["result"]["pkgs"].as_array().context("micromamba printed no list")?;
        Ok(builds.iter().filter_map(|it| Some(it["version"].as_str()?.to_owned())).collect())
    }

    pub(super) fn install(&self, wanted: &str, downloads: &Path, prefix: &Path) -> Result<()> {
        // It keeps packages beside the lists, and only the lists should stay.
        fs::create_dir_all(downloads.join("pkgs"))?;
        symlink(self.index.join(LISTS), downloads.join(LISTS))?;
        let args = ["create", wanted, "--yes", "--skip-run-link-scripts", "--prefix"];
        let args = [&args.map(OsString::from)[..], &[prefix.into()]].concat();
        self.run("downloading and unpacking", downloads, &args).map(drop)
    }

    fn run(&self, activity: &'static str, root: &Path, args: &[OsString]) -> Result<Value> {
        let mut args = args.to_vec();
        args.extend(["--json", "--no-rc", "--no-env", "--override-channels"].map(OsString::from));
        args.extend(["--channel".into(), self.channel.clone()]);
        args.extend(["--root-prefix".into(), root.into()]);
        if let Some(file) = env::var_os("SSL_CERT_FILE").filter(|it| !it.is_empty()) {
            args.extend(["--ssl-verify".into(), file]);
        }
        let command = duct::cmd(&self.program, args)
            .env("HOME", self.home.path())
            .env("XDG_CACHE_HOME", &self.index)
            // Looking for GPUs would load their drivers, and llc needs none.
            .env("CONDA_OVERRIDE_CUDA", "");

        let spinner = ProgressBar::new_spinner().with_message(activity);
        spinner.enable_steady_tick(Duration::from_millis(100));
        let finished = process::capture(&command, b"", Limits::default())
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        let answer = serde_json::from_str(&finished.stdout).unwrap_or_default();
        if !finished.ending.is_success() {
            bail!("micromamba {}: {}", finished.ending, complaint(&answer, &finished));
        }
        Ok(answer)
    }
}

/// Its first error, which is the cause of the others.
fn complaint(answer: &Value, finished: &Finished) -> String {
    let mut log = answer["log_history"].as_array().into_iter().flatten();
    let error = log.find(|it| it["level"] == "error" || it["level"] == "critical");
    let text = error.and_then(|it| it["message"].as_str()).unwrap_or(&finished.stderr);
    // Its advice is about commands that the user does not have.
    let cause = text.split_once("If you run into this error").map_or(text, |it| it.0);
    plain::line(&cause.split_whitespace().collect::<Vec<_>>().join(" "))
}
