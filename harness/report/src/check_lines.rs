//! FileCheck lines, in the form and the place that LLVM's update_mir_test_checks.py gives them.

use difftest_results::listing::Listing;
use difftest_system::pattern;
use regex::Captures;

pattern!(REGISTER = r"%[0-9]+\b");
pattern!(BLOCK = r"^ *bb\.[0-9]+.*:$");
pattern!(BEFORE_CODE = r"^ *(;|bb\.[0-9].*: *$|[a-z]+:( |$)|$)");
pattern!(OLD_CHECK = r"^ *; *[A-Z][\w-]*:");

/// `mir`, with checks in `function` that it comes out as the document `expected`.
pub(crate) fn with_checks(mir: &str, function: &str, expected: &str) -> String {
    let mut lines: Vec<&str> = mir.lines().filter(|line| !OLD_CHECK.is_match(line)).collect();
    let is_name = |line: &&str| {
        line.strip_prefix("name:").is_some_and(|it| it.trim().trim_matches(['\'', '"']) == function)
    };
    let name = lines.iter().position(is_name).unwrap_or(0);
    let from = |start: usize, is_it: &dyn Fn(&str) -> bool| {
        (start..lines.len()).find(|&at| is_it(lines[at])).unwrap_or(lines.len())
    };
    let body = (from(name, &|it| it.starts_with("body:")) + 1).min(lines.len());
    let end = from(body, &|it| it.starts_with("...") || it.starts_with("---"));
    let has_one_block = lines[body..end].iter().filter(|it| BLOCK.is_match(it)).count() == 1;
    let at = if has_one_block { from(body, &|it| !BEFORE_CODE.is_match(it)) } else { body };
    let checks = checks(function, expected, has_one_block);
    lines.splice(at..at, checks.iter().map(String::as_str));
    lines.join("\n") + "\n"
}

fn checks(function: &str, expected: &str, has_one_block: bool) -> Vec<String> {
    let listing = Listing::new(expected.trim_end().trim_end_matches("...").trim_end());
    let mut lines =
        listing.lines.iter().filter(|it| it.in_body).skip(has_one_block.into()).peekable();
    let indent = lines.peek().map_or(0, |it| it.text.len() - it.text.trim_start().len());
    let check = format!("{:indent$}; CHECK", "");
    let mut checks = vec![format!("{check}-LABEL: name: {function}")];
    let mut names: Vec<(&str, String)> = Vec::new();
    for line in lines {
        if line.text.trim().is_empty() {
            // llc indents an empty line, so CHECK-EMPTY would not match it.
            checks.push(format!("{check}-NEXT: {{{{  $}}}}"));
            continue;
        }
        let mut defined: Vec<&str> =
            line.definitions().filter(|it| REGISTER.is_match(it)).collect();
        for &register in &defined {
            if names.iter().all(|it| it.0 != register) {
                names.push((register, variable(line.opcode.unwrap_or_default(), &names)));
            }
        }
        // FileCheck would take these for a pattern of its own.
        let text = line.text.get(indent..).unwrap_or(line.text);
        let text = text.replace("{{", "{{[{][{]}}").replace("[[", r"{{\[\[}}");
        let text = REGISTER.replace_all(&text, |found: &Captures| {
            let is_definition = defined.extract_if(.., |it| *it == &found[0]).count() > 0;
            match names.iter().find(|it| it.0 == &found[0]) {
                Some((_, name)) if is_definition => format!("[[{name}:%[0-9]+]]"),
                Some((_, name)) => format!("[[{name}]]"),
                None => found[0].to_owned(),
            }
        });
        let directive = if checks.len() == 1 { "" } else { "-NEXT" };
        checks.push(format!("{check}{directive}: {text}").trim_end().to_owned());
    }
    checks
}

/// The script names a register after the opcode that defines it.
fn variable(opcode: &str, taken: &[(&str, String)]) -> String {
    const PSEUDO: &str = "_PSEUDO";
    let mut base = match opcode {
        "IMPLICIT_DEF" => "DEF",
        // It keeps as many letters as the suffix has.
        _ if opcode.ends_with(PSEUDO) => opcode.get(..PSEUDO.len()).unwrap_or(opcode),
        _ => opcode,
    }
    .to_owned();
    let is_digit = |c: char| c.is_ascii_digit();
    base.extend(base.ends_with(is_digit).then_some('_'));
    match taken.iter().filter(|it| it.1.trim_end_matches(is_digit) == base).count() {
        0 => base,
        count => format!("{base}{count}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn registers_are_named_after_their_opcodes() {
        let code = "    %0:vgpr_32 = COPY $vgpr0\n    %1:vgpr_32 = COPY %0\n    \
                    %10:vgpr_32 = V_OR_B32_e32 %0, %1\n...\n";
        let head = "---\nname: f\nbody: |\n  bb.0:\n    liveins: $vgpr0\n  \n";
        let checks = "    ; CHECK-LABEL: name: f
    ; CHECK: liveins: $vgpr0
    ; CHECK-NEXT: {{  $}}
    ; CHECK-NEXT: [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr0
    ; CHECK-NEXT: [[COPY1:%[0-9]+]]:vgpr_32 = COPY [[COPY]]
    ; CHECK-NEXT: [[V_OR_B32_e32_:%[0-9]+]]:vgpr_32 = V_OR_B32_e32 [[COPY]], [[COPY1]]\n";
        let (mir, test) = ([head, code].concat(), [head, checks, code].concat());
        assert_eq!(with_checks(&mir, "f", &mir), test);
        assert_eq!(with_checks(&test, "f", &mir), test);
    }
}
