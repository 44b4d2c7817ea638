//! difftest.toml: limits, normalizer rules and known faults.
//!
//! This is a stored format. A user's file is laid over the built-in one, so a key added later has
//! its default there and old files keep working.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use difftest_judge::{Judge, KnownFault, Normalizer, Pass};
use difftest_llc::Llc;
use difftest_system::files::read_text;
use difftest_system::process::Limits;
use serde::Deserialize;
use toml::{Table, Value};

const BUILT_IN: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/config/difftest.toml"));
const MIB: u64 = 1 << 20;
const MAX_CONFIG_BYTES: u64 = 4 * MIB;
/// Keeps a deadline within what the clock can hold.
const MAX_TIMEOUT_SECONDS: f64 = 1e9;

/// The settings of difftest.toml.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    limits: ConfiguredLimits,
    pub normalizer: Normalizer,
    #[serde(default, rename = "known-fault")]
    known_faults: Vec<KnownFault>,
    /// The settings in a canonical spelling, to tell whether two runs had the same.
    #[serde(skip)]
    pub canonical: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ConfiguredLimits {
    timeout_seconds: f64,
    llc_memory_mib: u32,
    llc_output_mib: u32,
    case_mib: u32,
}

impl Config {
    /// The built-in config, with the file at `path` laid over it.
    pub fn load(path: Option<&Path>) -> Result<Config> {
        let Some(path) = path else { return Config::parse("") };
        read_text(path, MAX_CONFIG_BYTES)
            .and_then(|text| Config::parse(&text))
            .with_context(|| format!("cannot use the config {}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Config> {
        let mut table: Table = BUILT_IN.parse()?;
        let changes: Table = text.parse()?;
        let has_own_faults = changes.contains_key("known-fault");
        overlay(&mut table, changes);
        let canonical = table.to_string();
        let config: Config = table
            .try_into()
            .map_err(|error| anyhow!("{}", error.to_string().trim_end().replace('\n', " ")))?;
        timeout_of(config.limits.timeout_seconds).context("limits.timeout-seconds")?;
        // A test validates the built-in list, whose patterns would take most of a small run.
        if has_own_faults {
            KnownFault::validate(&config.known_faults)?;
        }
        Ok(Config { canonical, ..config })
    }

    /// A judge with these rules and known faults.
    pub fn judge<'a>(&'a self, pass: Pass, llc: &'a Llc) -> Judge<'a> {
        Judge::new(pass, llc, self.normalizer, &self.known_faults)
    }

    /// What one start of llc may use. `timeout` is the command line's, if it gave one.
    pub fn limits(&self, timeout: Option<Duration>) -> Limits {
        Limits {
            time: timeout.or(Some(Duration::from_secs_f64(self.limits.timeout_seconds))),
            memory: bytes(self.limits.llc_memory_mib),
            output: bytes(self.limits.llc_output_mib),
        }
    }

    /// Reads a number of seconds, within the same bounds as `timeout-seconds`.
    pub fn parse_seconds(text: &str) -> Result<Duration> {
        timeout_of(text.parse().context("give a number of seconds")?)
    }

    pub(crate) fn max_case_bytes(&self) -> u64 {
        bytes(self.limits.case_mib).unwrap_or(u64::MAX)
    }
}

fn timeout_of(seconds: f64) -> Result<Duration> {
    ensure!(
        seconds > 0.0 && seconds <= MAX_TIMEOUT_SECONDS,
        "give a number of seconds above 0 and at most {MAX_TIMEOUT_SECONDS}"
    );
    Ok(Duration::from_secs_f64(seconds))
}

fn bytes(mib: u32) -> Option<u64> {
    (mib > 0).then(|| u64::from(mib) * MIB)
}

fn overlay(base: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (base.get_mut(&key), change) {
            (Some(Value::Table(section)), Value::Table(changes)) => overlay(section, changes),
            (_, change) => drop(base.insert(key, change)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_faults_are_valid() {
        KnownFault::validate(&Config::parse("").unwrap().known_faults).unwrap();
    }
}
