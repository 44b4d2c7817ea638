//! Reports. Most tests hand `merge` a results.json, which it renders like any run's.

mod baseline;
mod browser;
mod folder;
mod for_ci;
mod index;
mod merge;
mod page;
mod runs;
mod views;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

const INPUT: &str = "%0 = S_MOV_B32 7; %1 = S_NOT_B32 %0; S_ENDPGM 0, implicit %1";
const FOLDED: &str = "%1 = S_MOV_B32 -8; S_ENDPGM 0, implicit %1";

/// From instructions separated by `; `.
fn text(body: &str) -> Value {
    let normalized = format!("name: f\nbody: |\n  bb.0:\n    {}\n", body.replace("; ", "\n    "));
    json!({ "raw": format!("alignment: 1\n{normalized}"), "normalized": normalized })
}

/// A result whose output is folded, with `fields` in place of the usual ones.
fn row(function: &str, verdict: &str, fields: Value) -> Value {
    let row = json!({
        "file": "a.mir", "target": "-mcpu=gfx900", "function": function, "verdict": verdict,
        "blame": null, "checked": "full", "input_hash": "input", "llc_hash": "folded",
        "counts": { "input": 3, "llc": 2, "folded": 2 },
        "texts": { "input": text(INPUT), "llc": text(FOLDED), "rust": text(FOLDED) },
    });
    with(row, fields)
}

fn with(mut object: Value, fields: Value) -> Value {
    object.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    object
}

fn matching(function: &str) -> Value {
    row(function, "match", json!({}))
}

fn invalid(function: &str, message: &str) -> Value {
    let problem = json!({
        "side": "llc", "verifier": "llc", "message": message, "instruction": "%1:sreg_32 = S_MOV_B32 -8",
    });
    row(function, "invalid", json!({ "blame": "llc", "problems": [problem] }))
}

impl Sandbox {
    /// Writes `DIR/results.json`, with `fields` added to the description of its run.
    fn store(&self, dir: &str, fields: Value, rows: &[Value]) {
        let run = json!({ "llc": { "name": "llc", "path": "/bin/llc", "version": "22.1.8" } });
        let run = with(run, fields);
        let content = format!(r#"{{"schema":1,"run":{run},"results":{}}}"#, json!(rows));
        self.write(&format!("{dir}/results.json"), content);
    }

    /// Renders `rows` into the folder `out`.
    fn render(&self, rows: &[Value]) -> Ran {
        self.store("in", json!({}), rows);
        self.difftest(["merge", "in", "--out", "out"])
    }

    /// Runs a command from a page in a shell.
    fn paste(&self, command: &str) -> Ran {
        let script = format!("difftest() {{ \"$0\" \"$@\"; }}; {command}");
        let mut shell = std::process::Command::new("bash");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_difftest")]).current_dir(self.path("."));
        Ran::of(&mut shell).exits(0)
    }

    fn list(&self, dir: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(dir)).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The path of the page in `out` of the function whose name begins with `function`.
    fn page(&self, function: &str) -> String {
        let name = self.list("out/functions").into_iter().find(|name| name.starts_with(function));
        format!("out/functions/{}", name.unwrap_or_else(|| panic!("{function} has no page")))
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
