//! Getting micromamba itself: one build of one version, known by its checksum.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bzip2::read::BzDecoder;
use ring::digest::{SHA256, digest};

use super::channel::Channel;
use crate::release::cache::Cache;

const BUILD: &str = "micromamba-2.9.0-0";
const PROGRAM: &str = "bin/micromamba";

/// conda's name for this kind of machine, and the SHA-256 of [`BUILD`] for it. Both are in what
/// `micromamba search --json --platform NAME micromamba` prints.
fn platform() -> Option<(&'static str, &'static str)> {
    match (OS, ARCH) {
        ("linux", "x86_64") => {
            Some(("linux-64", "8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd"))
        }
        ("linux", "aarch64") => Some((
            "linux-aarch64",
            "e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f",
        )),
        _ => None,
    }
}

/// The path of micromamba, which is fetched the first time.
pub(super) fn micromamba(cache: &Cache, channel: &Channel) -> Result<PathBuf> {
    let Some((platform, checksum)) = platform() else {
        return which::which("micromamba")
            .with_context(|| format!("on {OS} for {ARCH}, fetching needs micromamba on PATH"));
    };
    let file = format!("{platform}/{BUILD}.tar.bz2");
    // One home folder may serve several kinds of machine.
    let fetched = cache.add_micromamba(&format!("{BUILD}-{platform}"), |prefix, _| {
        let archive = read(channel, &file)?;
        let found: String =
            digest(&SHA256, &archive).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        ensure!(found == checksum, "its SHA-256 is {found}, and should be {checksum}");
        unpack(&archive, prefix)
    });
    fetched.with_context(|| format!("cannot fetch {file}"))
}

/// A mirror may hold no more than LLVM and its libraries.
fn read(channel: &Channel, file: &str) -> Result<Vec<u8>> {
    if let Some(archive) = channel.read(file)? {
        return Ok(archive);
    }
    let origin = Channel::conda_forge();
    ensure!(*channel != origin, "conda-forge does not have it");
    read(&origin, file).context("the mirror lacks it, and conda-forge cannot be used instead")
}

fn unpack(archive: &[u8], prefix: &Path) -> Result<()> {
    fs::create_dir_all(prefix)?;
    for entry in tar::Archive::new(BzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        if entry.path()? == Path::new(PROGRAM) {
            return Ok(entry.unpack_in(prefix).map(drop)?);
        }
    }
    bail!("it has no {PROGRAM}")
}
