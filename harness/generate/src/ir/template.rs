//! Filling in an operation's template.

use super::body::Body;
use super::operation::Operation;
use super::types::Type;
use crate::random::Random;

/// Adds the operation to the function.
pub(super) fn emit(body: &mut Body, operation: &Operation, random: &mut Random) {
    let choose = |(at, part): (usize, &str)| match at % 2 {
        0 => part.to_owned(),
        _ => random.pick(&part.split('|').collect::<Vec<_>>()).unwrap_or_default().to_owned(),
    };
    let template: String = operation.template.split('`').enumerate().map(choose).collect();
    let (stem, mut result) = (body.fresh("%t"), String::new());
    for (letter, instruction) in ('a'..).zip(template.split("; ")) {
        body.declarations.extend(declaration(instruction));
        let instruction = instruction.replace('%', &stem);
        let instruction = fill(&instruction, |kind, which| match which {
            _ if kind.starts_with('p') => body.address(kind, random),
            "" => body.operand(kind, random),
            "c" => Type::named(kind).constant(random),
            "u" => body.uniform(kind, random),
            "v" => body.variable(kind, random),
            number => Type::named(kind).splat(number),
        });
        if ["store", "fence", "call void"].iter().any(|it| instruction.starts_with(it)) {
            body.emit(&instruction);
        } else {
            result = format!("{stem}{letter}");
            body.emit(&format!("{result} = {instruction}"));
        }
    }
    if operation.result != "void" {
        body.offer(&result, &operation.result);
    }
}

/// `operand` takes a type and what follows its `=`.
fn fill(instruction: &str, mut operand: impl FnMut(&str, &str) -> String) -> String {
    let (mut text, mut rest) = (String::new(), instruction);
    while let Some((start, end)) = rest.find(['{', '[']).zip(rest.find(['}', ']'])) {
        text += &rest[..start];
        let inside = &rest[start + 1..end];
        let (kind, which) = inside.split_once('=').unwrap_or((inside, ""));
        text += &match kind.strip_suffix(':') {
            Some(kind) => Type::named(kind).to_string(),
            None if rest[start..].starts_with('[') => operand(kind, which),
            None => format!("{} {}", Type::named(kind), operand(kind, which)),
        };
        rest = &rest[end + 1..];
    }
    text + rest
}

fn declaration(instruction: &str) -> Option<String> {
    let call = fill(instruction.strip_prefix("call ")?, |_, _| "_".to_owned());
    let (callee, arguments) = call.strip_suffix(')')?.split_once('(')?;
    let types: Vec<&str> =
        arguments.split(", ").filter_map(|it| Some(it.rsplit_once(' ')?.0)).collect();
    Some(format!("declare {callee}({})", types.join(", ")))
}
