//! How soon the index of a very large report answers a search, in Chromium.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::Bench;
use crate::measure::median;
use crate::table::Table;

const FUNCTIONS: usize = 100_000;

/// Lays out the page, searches for one function, and notes the time if its row is then on show.
const DRIVER: &str = r##"<script>
addEventListener("load", () => {
  document.body.getBoundingClientRect();
  const search = document.querySelector("[name=q]");
  search.value = "function_99999";
  search.dispatchEvent(new Event("input", { bubbles: true }));
  const rows = [...document.querySelectorAll("#rows tr")].filter((row) => row.offsetHeight > 0);
  if (rows.length === 1) document.body.dataset.milliseconds = performance.now();
});
</script>"##;

pub(crate) fn index(bench: &Bench, scratch: &Path, table: &mut Table) -> Result<()> {
    let results: Vec<Value> = (0..FUNCTIONS).map(result).collect();
    let run = json!({ "kind": "run", "difftest": env!("CARGO_PKG_VERSION") });
    let stored = format!(r#"{{"schema":1,"run":{run},"results":{}}}"#, json!(results));
    fs::write(scratch.join("results.json"), stored)?;
    let out = scratch.join("out");
    // It has findings, so it exits with 1.
    duct::cmd!(&bench.difftest, "merge", scratch, "--out", &out).unchecked().stdout_null().run()?;
    let page = out.join("driven.html");
    fs::write(&page, fs::read_to_string(out.join("index.html"))? + DRIVER)?;

    let times: Result<Vec<f64>> = (0..bench.rounds(5)).map(|_| seconds_to_search(&page)).collect();
    let work = format!("the index of {FUNCTIONS} functions, opened and searched");
    table.deadline(&work, median(times?.into_iter()), 2.0);
    Ok(())
}

/// One function in a hundred is a finding, of one of fifty causes.
fn result(n: usize) -> Value {
    let is_finding = n.is_multiple_of(100);
    json!({
        "file": format!("llvm/test/CodeGen/AMDGPU/a-test-of-usual-name-{}.mir", n / 12),
        "target": "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900",
        "function": format!("test_of_a_function_{n}"),
        "verdict": if is_finding { "differs" } else { "match" },
        "reason": is_finding.then(|| format!("cause {}", n / 100 % 50)),
        "checked": "full",
        "counts": { "input": n % 90 + 9, "llc": n % 90 + 7, "folded": 4 },
    })
}

/// From the start of navigation, so the browser's own start is left out.
fn seconds_to_search(page: &Path) -> Result<f64> {
    let profile = tempfile::tempdir()?;
    let flags = "--headless --disable-gpu --no-first-run --dump-dom --disable-sync \
                 --disable-background-networking --disable-component-update";
    let mut args: Vec<String> = flags.split_whitespace().map(String::from).collect();
    args.push(format!("--user-data-dir={}", profile.path().display()));
    // Chromium refuses to start its sandbox as root.
    args.extend((page.metadata()?.uid() == 0).then(|| "--no-sandbox".to_owned()));
    args.push(format!("file://{}", page.display()));
    let dom = duct::cmd("chromium", args).stderr_null().read().context("cannot run chromium")?;
    let noted = dom.split_once("data-milliseconds=\"").and_then(|(_, rest)| rest.split_once('"'));
    Ok(noted.context("the search did not show the function")?.0.parse::<f64>()? / 1000.0)
}
