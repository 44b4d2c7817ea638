//! What a bisect found, as text to paste into an LLVM issue.

use difftest_results::{Bisection, EndsDiffer, Mark, TriedPoint};

use crate::issue::Issue;

/// It ends with the line `first changed: …`.
pub fn bisection_issue(bisection: &Bisection) -> String {
    let mut issue = Issue::new(&title(bisection));
    write_doubts(bisection, &mut issue);
    let (mut origin, outcome) = (bisection.case.clone(), &bisection.change.older.outcome);
    if bisection.is_lowered {
        let (llc, stop) = (&bisection.steps[0].label, outcome.pass_instance());
        origin += &format!(", as {llc} lowers it with -stop-before={stop}");
    }
    issue.reproducer(&origin, &bisection.input, outcome);
    for (side, step) in
        [("Before", bisection.step(&bisection.found.before)), ("After", bisection.after())]
    {
        if let Ok(behaviour) = &step.seen {
            issue.paragraph(&format!("{side}, with {}: {behaviour}", step.label));
            issue.llc_output(&behaviour.outcome, behaviour.verdict().is_some());
        }
    }
    let range = if bisection.is_exact() { "" } else { "one of " };
    format!("{issue}first changed: {range}{}", bisection.found.suspects.join(" "))
}

fn title(bisection: &Bisection) -> String {
    let EndsDiffer { older, newer } = &bisection.change;
    let (what, when) = match (bisection.change.is_of_fault(), older.verdict(), newer.verdict()) {
        (true, _, Some(verdict)) => (format!("{verdict} result for"), "since"),
        (true, Some(verdict), None) => (format!("{verdict} result for"), "is fixed in"),
        _ => ("the output for".to_owned(), "changed in"),
    };
    let bound = if bisection.is_exact() { "" } else { " or earlier" };
    let (function, label) = (&older.outcome.function, &bisection.after().label);
    format!("[AMDGPU] {}: {what} {function} {when} {label}{bound}", older.outcome.pass)
}

fn write_doubts(bisection: &Bisection, issue: &mut Issue) {
    let item = |step: &TriedPoint| format!("{}: {}", step.label, step.summary());
    if !bisection.is_exact() {
        let lead = "Skipped steps leave a range. The change is in one of these:";
        issue.list(lead, bisection.found.suspects.iter().map(|point| item(bisection.step(point))));
    }
    let thirds = bisection.steps.iter().filter(|step| step.mark == Mark::Third);
    issue.list("A third behaviour, like neither end's, was seen on the way:", thirds.map(item));
    if bisection.found.unchanged != bisection.found.before {
        issue.paragraph(&format!(
            "A third behaviour leads up to the change and may hide an earlier start. The last \
                 that behaves as the older end does is {}.",
            bisection.step(&bisection.found.unchanged).label
        ));
    }
}
