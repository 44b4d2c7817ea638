//! What the binary says about itself.

use crate::support::{Ran, Sandbox};

#[test]
fn the_version_names_the_tables() {
    Sandbox::new().difftest(["--version"]).exits(0).says("LLVM 22.1");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::new().difftest(["completions", shell]).exits(0).says("bisect-run");
    }
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let has_colour = |variables: &[(&str, &str)]| {
        let sandbox = Sandbox::new();
        let ran =
            Ran::of(sandbox.command().arg("missing.mir").env_clear().envs(variables.to_vec()));
        ran.stderr.contains('\x1b')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}
