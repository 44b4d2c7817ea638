//! Putting an output through the verifier and the interpreter.

use difftest_mir::Function;

use super::standing::Standing;
use crate::documents::fields_and_body;
use crate::results::{Side, Text};

pub(super) fn examine(_input: &Function, _output: &Function, _side: Side) -> Standing {
    Standing::doubtful("the output was not checked against the input")
}

pub(super) fn clear_shared_doubts(_: (&mut Standing, &Function), _: (&mut Standing, &Function)) {}

/// The checks read instructions, so they cannot vouch for a change to the fields above them.
pub(super) fn doubt_unseen_changes(standing: &mut Standing, one: &Text, other: &Text) {
    if standing.reason.is_none() && !unseen_lines(one).eq(unseen_lines(other)) {
        standing.reason = Some("the fields above the body differ, and no check reads those".into());
    }
}

/// Lines about virtual registers follow the code, and the checks do read them.
fn unseen_lines(text: &Text) -> impl Iterator<Item = &str> {
    let is_seen = |line: &&str| *line == "registers:" || line.contains(", class: ");
    let lines = fields_and_body(&text.normalized).0.lines().filter(move |line| !is_seen(line));
    lines.map(|line| line.split_once(", virtual-reg: ").map_or(line, |(register, _)| register))
}
