//! The cases show what they say that they show, and between them they show everything.

use crate::support::{case_files, cases_folder, fold_file};
use difftest_fold::{Step, StepKind};
use std::collections::BTreeSet;
use std::fs;

/// The functions whose comment ends in the name of a step, as in `[constant-bus]`.
fn claims(text: &str) -> Vec<(&str, &str)> {
    let lines: Vec<&str> = text.lines().collect();
    let claims = lines.windows(3).filter_map(|lines| {
        let step = lines[0].strip_prefix('#')?.strip_suffix(']')?.rsplit_once('[')?.1;
        Some((lines[2].strip_prefix("name: ")?, step))
    });
    claims.collect()
}

#[test]
fn each_case_takes_the_step_that_it_names() {
    let (mut claimed, mut broken) = (0, Vec::new());
    for path in case_files() {
        let (text, results) = (fs::read_to_string(&path).unwrap(), fold_file(&path));
        for (function, step) in claims(&text) {
            let runs = results.iter().filter(|it| it.function == function);
            let taken: BTreeSet<Step> = runs.flat_map(|it| it.trace.steps()).collect();
            if !taken.iter().any(|it| it.name() == step) {
                broken.push(format!("{}: {function} takes {taken:?}, not {step}", path.display()));
            }
            claimed += 1;
        }
    }
    assert!(claimed > 0 && broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn every_step_has_a_case() {
    let results: Vec<_> = case_files().iter().flat_map(|path| fold_file(path)).collect();
    let taken: BTreeSet<Step> = results.iter().flat_map(|it| it.trace.steps()).collect();
    let missing: Vec<Step> = Step::all().filter(|step| !taken.contains(step)).collect();
    assert_eq!(missing, []);
}

#[test]
fn each_departure_has_a_regression_of_its_name() {
    for step in Step::all().filter(|step| step.kind() == StepKind::Departure) {
        let path = cases_folder().join(format!("regressions/{}.mir", step.name()));
        assert!(path.exists(), "{step:?} has no case");
        assert!(
            fold_file(&path).iter().any(|it| it.trace.steps().any(|it| it == step)),
            "{step:?}"
        );
    }
}
