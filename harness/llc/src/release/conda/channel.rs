//! Where packages come from: conda-forge, or the user's mirror of it.

use std::path::{self, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use super::download::download;

/// Names a mirror of the channel, as an address or a folder.
pub(super) const SETTING: &str = "DIFFTEST_CHANNEL";

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Channel {
    Address(String),
    Folder(PathBuf),
}

impl Channel {
    pub(super) fn conda_forge() -> Channel {
        Channel::named("conda-forge")
    }

    /// As in conda, a bare name is one of anaconda.org's channels.
    fn named(name: &str) -> Channel {
        Channel::Address(format!("https://conda.anaconda.org/{name}"))
    }

    pub(super) fn chosen() -> Result<Channel> {
        let Some(text) = env::var(SETTING).ok().filter(|text| !text.is_empty()) else {
            return Ok(Channel::conda_forge());
        };
        let channel =
            Channel::parse(&text).with_context(|| format!("{SETTING} names no channel"))?;
        if let Channel::Folder(folder) = &channel {
            ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        }
        Ok(channel)
    }

    fn parse(text: &str) -> Result<Channel> {
        Ok(if let Some(path) = text.strip_prefix("file://") {
            Channel::Folder(path::absolute(&*percent_decode_str(path).decode_utf8()?)?)
        } else if text.contains("://") {
            Channel::Address(text.trim_end_matches('/').to_owned())
        } else if let Some(path) = text.strip_prefix("~/") {
            Channel::Folder(env::home_dir().context("there is no home folder")?.join(path))
        } else if text.starts_with(['/', '.']) {
            Channel::Folder(path::absolute(text)?)
        } else {
            Channel::named(text.trim_end_matches('/'))
        })
    }

    /// The content of one of its files, if it has that file.
    pub(super) fn read(&self, file: &str) -> Result<Option<Vec<u8>>> {
        match self {
            Channel::Address(address) => download(format!("{address}/{file}")),
            Channel::Folder(folder) => match fs::read(folder.join(file)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                content => Ok(Some(content?)),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_channel_is_written_as_in_conda() {
        let parse = |text| Channel::parse(text).unwrap();
        assert_eq!(parse("conda-forge/"), Channel::conda_forge());
        assert_eq!(parse("http://a.invalid/b/"), Channel::Address("http://a.invalid/b".into()));
        assert_eq!(parse("file:///a%20b"), Channel::Folder("/a b".into()));
        assert_eq!(parse("/a%20b"), Channel::Folder("/a%20b".into()));
        assert_eq!(parse("./a"), Channel::Folder(env::current_dir().unwrap().join("a")));
    }
}
