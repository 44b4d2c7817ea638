use difftest_check::{Comparison, Counterexample, Equivalence, Method, Options, Solver, compare};
use difftest_mir::{Function, Module, ReadOptions};
use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::Arc;

const OMOD_MODE: &str = "machineFunctionInfo:
  mode: { ieee: false, fp32-input-denormals: false, fp32-output-denormals: false }\n";

/// Writes out what a body leaves to be understood: the first block's header, and the implicit
/// operands that `;e` (exec) and `;f` (mode and exec, and the flag `nofpexcept`) stand for.
fn function(gpu: &str, body: &str) -> Function {
    let (cpu, option) = gpu.split_once(' ').unwrap_or((gpu, ""));
    let (header, features) = if option == "omod" { (OMOD_MODE, "") } else { ("", option) };
    let mut text = format!(
        "name: f\n{header}stack:\n  - {{ id: 0, size: 4, alignment: 4 }}\n  - {{ id: 1, size: 4, alignment: 4 }}\nbody: |\n"
    );
    if !body.trim_start().starts_with("bb.0") {
        text += "  bb.0:\n";
    }
    for line in body.lines().map(str::trim) {
        let flags = if line.contains(";f") { "= nofpexcept " } else { "= " };
        let line = line.replacen("= ", flags, 1).replace(";f", ", implicit $mode;e");
        let line = line.replace(";e", ", implicit $exec");
        text += &format!("{}{line}\n", if line.starts_with("bb.") { "  " } else { "    " });
    }
    let options = ReadOptions { triple: "amdgcn", cpu, features, ..ReadOptions::default() };
    let module = Module::parse(&text).unwrap();
    let parsed = module.functions().next().unwrap().parse(&options);
    parsed.unwrap_or_else(|error| panic!("{}\n{text}", error.message))
}

/// Compares the two bodies that `text` stands for: each `<<old|new>>` in it is one or the other.
/// After the GPU may come its features, or `omod` for a mode in which that works.
pub(crate) fn judge(gpu: &str, text: &str) -> Comparison {
    judge_with(None, gpu, text)
}

#[derive(Debug)]
struct Z3;

impl Solver for Z3 {
    fn solve(&self, script: &str) -> Option<String> {
        let mut command = Command::new("z3");
        command.args(["-in", "rlimit=4000000"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().expect("this test needs z3 on PATH");
        child.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).ok()
    }
}

pub(crate) fn solved(gpu: &str, text: &str) -> Comparison {
    judge_with(Some(Arc::new(Z3)), gpu, text)
}

#[track_caller]
pub(crate) fn proved(gpu: &str, text: &str) -> Comparison {
    let comparison = solved(gpu, text);
    assert_eq!(comparison.proof, Ok(()), "{text}");
    comparison
}

#[track_caller]
pub(crate) fn unproved(gpu: &str, text: &str, words: &str) {
    let reason = solved(gpu, text).proof.expect_err(text);
    assert!(reason.contains(words), "{reason}\n{text}");
}

/// The trials run on what is proved too, and must agree.
fn judge_with(solver: Option<Arc<dyn Solver>>, gpu: &str, text: &str) -> Comparison {
    let side = |nth: usize| {
        let choose = |part: &str| match part.split_once(">>") {
            Some((choice, rest)) => choice.split('|').nth(nth).unwrap().to_owned() + rest,
            None => part.to_owned(),
        };
        function(gpu, &text.split("<<").map(choose).collect::<String>())
    };
    let mut options = Options::default();
    (options.solver, options.method) = (solver, Method::Both);
    let comparison = compare(&side(0), &side(1), &options);
    assert!(
        comparison.proof.is_err() || matches!(comparison.outcome, Equivalence::Equivalent),
        "{comparison:?}\n{text}"
    );
    comparison
}

#[track_caller]
pub(crate) fn equivalent(gpu: &str, text: &str) {
    let outcome = judge(gpu, text).outcome;
    assert!(matches!(outcome, Equivalence::Equivalent), "{outcome:?}\n{text}");
}

#[track_caller]
pub(crate) fn miscompile(gpu: &str, text: &str) -> Counterexample {
    match judge(gpu, text).outcome {
        Equivalence::Miscompile(found) => *found,
        other => panic!("{other:?}\n{text}"),
    }
}

/// Neither a pass nor a conviction, for a reason that has these words in it.
#[track_caller]
pub(crate) fn doubted(gpu: &str, text: &str, words: &str) -> Comparison {
    let comparison = judge(gpu, text);
    match &comparison.outcome {
        Equivalence::Unconfirmed(reason)
        | Equivalence::Suspect(reason)
        | Equivalence::OutOfReach(reason) => {
            assert!(reason.contains(words), "{reason}\n{text}");
        }
        other => panic!("{other:?}\n{text}"),
    }
    comparison
}

/// A body in which `%0` and `%1` are vector inputs, and `%9` is observed.
pub(crate) fn observing(lines: &str) -> String {
    format!("%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = COPY $vgpr1\n{lines}\nS_ENDPGM 0, implicit %9")
}
