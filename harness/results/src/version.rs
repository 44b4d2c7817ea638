//! LLVM's release numbers.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use difftest_amdgpu::{Change, Release};
use serde::{Deserialize, Deserializer, de};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    /// The release by whose facts this llc is judged.
    pub fn release(self) -> Release {
        let major = self.major.try_into().unwrap_or(u16::MAX);
        // N.0.0 is trunk on the way to release N.
        if self.minor == 0 { Release::trunk(major) } else { Release::new(major) }
    }

    /// A build of trunk is from any day before its release, and so may lack what that brought.
    pub fn surely_has(self, change: Change) -> bool {
        Release::new(self.last_whole_major().try_into().unwrap_or(u16::MAX)).has(change)
    }

    /// The newest release of which it has everything.
    pub fn last_whole_major(self) -> u32 {
        self.major.saturating_sub((self.minor == 0).into())
    }
}

/// Reads the value of `--llvm`: `23`, `23.1.3` or `24.0.0git`.
pub fn parse_release(text: &str) -> Result<Release> {
    let version: Version = text.parse()?;
    let is_major_alone = !text.contains('.');
    Ok(Version { minor: version.minor + u32::from(is_major_alone), ..version }.release())
}

impl FromStr for Version {
    type Err = Error;

    /// Reads `22.1.8`, ignoring a suffix such as `git` or `-rc1`. Parts left out are 0.
    fn from_str(text: &str) -> Result<Version> {
        let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
        let mut parts = text[..end].split('.');
        let mut part = || {
            let number = parts.next().map_or(Ok(0), str::parse);
            number.ok().with_context(|| format!("`{text}` is not a release number such as 22.1.8"))
        };
        Ok(Version { major: part()?, minor: part()?, patch: part()? })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
