//! What difftest needs of the operating system: child processes, locks, files, and other people's
//! text made safe for a terminal or a shell.
//!
//! This crate is a layer of `difftest`. Only what that re-exports is a stable interface.

pub mod files;
mod lock;
pub mod plain;
pub mod process;
pub mod shell;

pub use lock::Lock;

/// Declares a regular expression that is compiled when it is first used.
#[macro_export]
macro_rules! pattern {
    ($name:ident = $text:literal) => {
        static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($text).expect("a valid regex"));
    };
}
