//! `difftest bisect`, with real releases of llc on both sides of real faults.

mod commits;
mod releases;

use std::process::Command;

use crate::support::{Ran, Sandbox, repository};

/// Invalid output up to release 19, and valid from 20.1.0.
const OMOD: &str = "omod-kill-flag-in-loop.mir";

fn regression(name: &str) -> String {
    repository(&format!("cases/regressions/{name}"))
}

fn bisect(sandbox: &Sandbox, case: &str, good: &str, bad: &str) -> Command {
    let mut command = sandbox.command();
    // With an empty channel, the releases are those that the test script has fetched.
    sandbox.write("channel/noarch/repodata.json", r#"{"packages": {}}"#);
    command.env("DIFFTEST_CHANNEL", sandbox.path("channel"));
    command.args(["bisect", case, "--good", good, "--bad", bad]);
    command
}

impl Ran {
    #[track_caller]
    fn names(self, culprit: &str) -> Ran {
        let last = self.stdout.lines().last();
        assert_eq!(last, Some(&*format!("first changed: {culprit}")), "{}", self.stderr);
        self
    }
}
