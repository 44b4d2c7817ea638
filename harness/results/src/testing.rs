//! Results for unit tests to work on.

use crate::{
    Binding, Blame, Counterexample, Outcome, Problem, Side, Text, Texts, Value, Verdict, Verifier,
};

/// A function of one block, from instructions separated by `; `.
pub(crate) fn text(body: &str) -> Text {
    let raw = format!("name: f\nbody: |\n  bb.0:\n    {}\n", body.replace("; ", "\n    "));
    Text { normalized: raw.clone(), raw }
}

/// From the bodies of the input, llc's output and the Rust output.
pub(crate) fn outcome(function: &str, verdict: Verdict, bodies: [&str; 3]) -> Outcome {
    let [input, llc, rust] = bodies.map(text).map(Some);
    let outcome = Outcome::new("a.mir", "-mcpu=gfx900", function, verdict);
    outcome.with_texts(Texts { input, llc, rust, before: None })
}

pub(crate) const INPUT: &str =
    "%0 = COPY $vgpr0; %1 = V_OR_B32_e64 -1, %0; S_ENDPGM 0, implicit %1";
pub(crate) const FOLDED: &str = "%0 = COPY $vgpr0; %1 = V_MOV_B32_e32 -1; S_ENDPGM 0, implicit %1";
pub(crate) const WRONG: &str = "%0 = COPY $vgpr0; %1 = COPY %0; S_ENDPGM 0, implicit %1";

pub(crate) fn invalid(function: &str, message: &str) -> Outcome {
    let problem = Problem {
        side: Side::Llc,
        verifier: Verifier::Llc,
        message: message.into(),
        instruction: Some("%1:vgpr_32 = COPY %0:vgpr_32".into()),
    };
    let outcome = outcome(function, Verdict::Invalid, [INPUT, WRONG, FOLDED]);
    Outcome { blame: Some(Blame::Llc), problems: vec![problem], ..outcome }
}

pub(crate) fn miscompile(function: &str) -> Outcome {
    let value = |hex: &str| Value { hex: hex.into(), float: None };
    let example = Counterexample {
        side: Side::Llc,
        inputs: vec![Binding { name: "$vgpr0".into(), value: value("0x00000000") }],
        lane: Some(0),
        instruction: "%1 = COPY %0".into(),
        what: "%1".into(),
        expected: value("0xffffffff"),
        actual: value("0x00000000"),
        notes: Vec::new(),
    };
    let outcome = outcome(function, Verdict::Miscompile, [INPUT, WRONG, FOLDED]);
    Outcome { blame: Some(Blame::Llc), counterexample: Some(Box::new(example)), ..outcome }
}
