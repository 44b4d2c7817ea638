//! docs/known-faults.md is made from the config. `DIFFTEST_BLESS=1` writes it again.

use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

use difftest_results::{DEFAULT_PASS, Verdict, Version};
use serde::Deserialize;

use crate::support::{Sandbox, llc, llc_23, repository};

const CURRENT: &str = "23.1.3";
/// The page's own words end at its first section.
const FIRST_HEADING: &str = "\n## ";
/// These touch stray memory, so whether they show depends on how llc was built.
const UNSTEADY: [&str; 3] =
    ["flat-scratch-result-class", "sdwa-preserve-of-erased", "shrink-hint-for-physreg"];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Listed {
    known_fault: Vec<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    id: String,
    pass: Option<String>,
    cause: String,
    case: String,
    symptom: Vec<Symptom>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Symptom {
    since: Version,
    fixed_in: Option<Version>,
    verdict: Verdict,
}

impl Fault {
    fn pass(&self) -> &str {
        self.pass.as_deref().unwrap_or(DEFAULT_PASS)
    }

    /// The worst, if the release has the fault.
    fn verdict(&self, release: &str) -> Option<Verdict> {
        let release: Version = release.parse().unwrap();
        let holds =
            |it: &&Symptom| it.since <= release && it.fixed_in.is_none_or(|it| release < it);
        self.symptom.iter().filter(holds).map(|it| it.verdict).min()
    }

    fn line(&self, program: Option<&String>) -> String {
        let Fault { id, cause, case, .. } = self;
        let since = self.symptom.iter().map(|it| it.since).min().unwrap();
        let mut notes = vec![since.to_string()];
        notes.extend(self.pass.iter().map(|pass| format!("`{pass}`")));
        notes.extend(program.map(|program| format!("[IR](../{program})")));
        format!("- [{id}](../{case}) ({}): {cause}\n", notes.join(", "))
    }
}

fn faults_of(release: &str) -> Vec<Fault> {
    let config = fs::read_to_string(repository("config/difftest.toml")).unwrap();
    let mut faults = toml::from_str::<Listed>(&config).unwrap().known_fault;
    faults.retain(|it| it.verdict(release).is_some());
    faults.sort_by(|a, b| a.id.cmp(&b.id));
    faults
}

/// For each fault that a program in the repository reaches through llc's own pipeline, one such program.
fn programs(llc: &str) -> BTreeMap<String, String> {
    let sandbox = Sandbox::new();
    let mut paths = Vec::new();
    for folder in ["cases/regressions", "programs"] {
        for entry in fs::read_dir(repository(folder)).unwrap() {
            let path = format!("{folder}/{}", entry.unwrap().file_name().into_string().unwrap());
            if path.ends_with(".ll") {
                sandbox.write(&path, fs::read_to_string(repository(&path)).unwrap());
                paths.push(path);
            }
        }
    }
    sandbox.run_with(llc, &format!("--timeout 15 --pass all {}", paths.join(" ")));
    let reached = |row: &serde_json::Value| {
        Some((row["known"].as_str()?.to_owned(), row["file"].as_str()?.to_owned()))
    };
    sandbox.results("out").iter().filter_map(reached).collect()
}

fn sections(programs: &BTreeMap<String, String>) -> String {
    let mut sections = BTreeMap::<_, String>::new();
    for fault in faults_of(CURRENT) {
        let program = programs.get(&fault.id);
        let (rank, kind) = match fault.verdict(CURRENT) {
            Some(Verdict::Miscompile) => (0, "wrong values"),
            Some(Verdict::Invalid) => (1, "invalid output"),
            Some(Verdict::Differs) => (3, "other effects"),
            _ => (2, "crashes and hangs"),
        };
        let from = if program.is_some() { "IR" } else { "MIR" };
        let heading = format!("{FIRST_HEADING}From {from}: {kind}\n\n");
        *sections.entry((program.is_none(), rank)).or_insert(heading) += &fault.line(program);
    }
    sections.into_values().collect()
}

#[test]
fn the_page_lists_the_faults_of_the_current_release() {
    let Some(llc) = llc_23() else { return };
    let path = repository("docs/known-faults.md");
    let page = fs::read_to_string(&path).unwrap();
    let opening = page.split(FIRST_HEADING).next().unwrap();
    assert!(opening.contains(CURRENT));
    let fresh = opening.to_owned() + &sections(&programs(&llc));
    if env::var_os("DIFFTEST_BLESS").is_some() {
        return fs::write(path, fresh).unwrap();
    }
    let changes = similar::TextDiff::from_lines(&page, &fresh).unified_diff().to_string();
    assert!(changes.is_empty(), "run this test with DIFFTEST_BLESS=1, to change:\n{changes}");
}

#[test]
fn each_listed_fault_shows_in_its_case() {
    let releases = [("22.1.8", Some(llc())), (CURRENT, llc_23())];
    for (release, llc) in releases.into_iter().filter_map(|it| Some((it.0, it.1?))) {
        let (faults, sandbox) = (faults_of(release), Sandbox::new());
        for pass in faults.iter().map(Fault::pass).collect::<BTreeSet<_>>() {
            let own =
                || faults.iter().filter(|it| it.pass() == pass && !UNSTEADY.contains(&&*it.id));
            let cases: Vec<&str> = own().map(|it| it.case.as_str()).collect();
            sandbox
                .run_with(&llc, &format!("--timeout 15 --pass {pass} {}", cases.join(" ")))
                .exits(0);
            let shown = sandbox.rows(&["known"]);
            let missing: Vec<_> = own().map(|it| &it.id).filter(|it| !shown.contains(it)).collect();
            assert!(missing.is_empty(), "llc {release} does not show {missing:?}");
        }
    }
}

#[test]
fn each_fault_that_the_checks_cannot_convict_is_still_a_finding() {
    let (sandbox, folder) = (Sandbox::new(), repository("programs/unconvicted"));
    sandbox.run(&format!("--pass si-load-store-opt --all {folder}")).exits(1);
    assert_eq!(sandbox.rows(&["verdict"]), vec!["differs"; fs::read_dir(folder).unwrap().count()]);
}
