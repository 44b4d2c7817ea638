//! Branches and loops. Any order of opening and closing them gives a valid function.

use super::body::{Body, Value};
use super::types::Type;
use crate::random::Random;

/// A construct that is still open. `first` is the first value that was made in it.
pub(super) enum Open {
    Then { label: String, first: usize },
    Else { label: String, first: usize, of_then: Option<Value> },
    Loop { label: String, carried: String, last_round: String },
}

impl Open {
    /// Its condition may be uniform or divergent.
    pub(super) fn branch(body: &mut Body, random: &mut Random) -> Open {
        let (condition, label) = (body.variable("i1", random), body.fresh("if"));
        body.emit(&format!("br i1 {condition}, label %{label}.then, label %{label}.else"));
        body.code += &format!("{label}.then:\n");
        Open::Then { label, first: body.values.len() }
    }

    /// It runs one to four times, and carries one value round.
    pub(super) fn repetition(body: &mut Body, random: &mut Random) -> Open {
        let carried = body.values.last().map_or("i32", |it| &it.kind).to_owned();
        let count = if random.percent(50) {
            body.uniform("i32", random)
        } else {
            body.variable("i32", random)
        };
        let last_round = body.define(&format!("and i32 {count}, 3"));
        let (start, label) = (body.operand(&carried, random), body.fresh("loop"));
        begin_block(body, &format!("{label}.entry"));
        begin_block(body, &label);
        for (name, kind, start) in [("round", "i32", "0"), ("value", &carried, &start)] {
            let (name, spelled) = (format!("%{label}.{name}"), Type::named(kind));
            body.emit(&format!("{name} = phi {spelled} [ {start}, %{label}.entry ], [ {name}.next, %{label}.latch ]"));
        }
        body.offer(&format!("%{label}.value"), &carried);
        Open::Loop { label, carried, last_round }
    }

    /// Returns what is open in its place.
    pub(super) fn close(self, body: &mut Body, random: &mut Random) -> Option<Open> {
        match self {
            Open::Then { label, first } => {
                let of_then = (body.values.len() > first).then(|| body.values.pop()).flatten();
                end_arm(body, first, &label, "then");
                body.code += &format!("{label}.else:\n");
                return Some(Open::Else { label, first, of_then });
            }
            Open::Else { label, first, of_then } => {
                let of_else = of_then.as_ref().map(|it| body.operand(&it.kind, random));
                end_arm(body, first, &label, "else");
                body.code += &format!("{label}.join:\n");
                if let Some((Value { name, kind, .. }, other)) = of_then.zip(of_else) {
                    let arms =
                        format!("[ {name}, %{label}.then.end ], [ {other}, %{label}.else.end ]");
                    let joined = body.define(&format!("phi {} {arms}", Type::named(&kind)));
                    body.offer(&joined, &kind);
                }
            }
            // The body's values stay in reach, so lanes that left in different rounds read them.
            Open::Loop { label, carried, last_round } => {
                let (next, kind) = (body.variable(&carried, random), Type::named(&carried));
                begin_block(body, &format!("{label}.latch"));
                body.emit(&format!("%{label}.value.next = bitcast {kind} {next} to {kind}"));
                body.emit(&format!("%{label}.round.next = add i32 %{label}.round, 1"));
                let again = body.define(&format!("icmp ult i32 %{label}.round, {last_round}"));
                body.emit(&format!("br i1 {again}, label %{label}, label %{label}.exit"));
                body.code += &format!("{label}.exit:\n");
                body.offer(&next, &carried);
            }
        }
        None
    }
}

fn begin_block(body: &mut Body, label: &str) {
    body.emit(&format!("br label %{label}"));
    body.code += &format!("{label}:\n");
}

fn end_arm(body: &mut Body, first: usize, label: &str, arm: &str) {
    body.retire(first);
    begin_block(body, &format!("{label}.{arm}.end"));
    body.emit(&format!("br label %{label}.join"));
}
