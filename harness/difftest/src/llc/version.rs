//! LLVM's release numbers.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Deserializer, de};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    /// Whether this is the release that the Rust pass reproduces, rather than any other.
    pub(crate) fn is_reference(self) -> bool {
        // N.0.0 is trunk on the way to release N.
        self.major == super::REFERENCE_MAJOR && self.minor > 0
    }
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
