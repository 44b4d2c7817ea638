//! A release as a user names it.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, ensure};
use difftest_results::Version;

/// `21.1.8`, or `21.1` or `21` for any release that begins so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    version: Version,
    parts: usize,
}

impl Number {
    pub(super) fn major(self) -> u32 {
        self.version.major
    }

    pub(super) fn covers(self, release: Version) -> bool {
        parts_of(release)[..self.parts] == parts_of(self.version)[..self.parts]
    }

    pub(super) fn newest_of(self, releases: &BTreeSet<Version>) -> Option<Version> {
        releases.iter().copied().rfind(|&release| self.covers(release))
    }
}

fn parts_of(version: Version) -> [u32; 3] {
    [version.major, version.minor, version.patch]
}

impl From<Version> for Number {
    fn from(version: Version) -> Number {
        Number { version, parts: 3 }
    }
}

impl FromStr for Number {
    type Err = Error;

    /// Also reads the release's git tag, `llvmorg-21.1.8`.
    fn from_str(text: &str) -> Result<Number> {
        let number = text.strip_prefix("llvmorg-").unwrap_or(text);
        let parts = number.split('.').count();
        ensure!(
            parts <= 3 && number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'),
            "`{text}` is not a release number such as 22.1.0"
        );
        Ok(Number { version: number.parse()?, parts })
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = parts_of(self.version).map(|part| part.to_string());
        f.write_str(&parts[..self.parts].join("."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_number_means_the_newest_release_that_begins_so() {
        let releases = ["2.1.0", "20.1.0", "20.1.8", "20.1.10", "21.1.0"];
        let releases = releases.iter().map(|text| text.parse().unwrap()).collect();
        let newest = |text: &str| text.parse::<Number>().unwrap().newest_of(&releases);
        assert_eq!(newest("20").unwrap().to_string(), "20.1.10");
        assert_eq!(newest("llvmorg-20.1.0").unwrap().to_string(), "20.1.0");
        assert_eq!(newest("20.1.1"), None);
        assert_eq!(newest("20.0"), None);
    }

    #[test]
    fn paths_and_candidates_are_not_release_numbers() {
        for text in ["", ".", "./21", "21.1.8/bin/llc", "21.1.0-rc1", "21.1.8.1", "21..8", "llc-22"]
        {
            assert!(text.parse::<Number>().is_err(), "{text}");
        }
    }
}
