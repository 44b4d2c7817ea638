//! Any text gives targets or an error, and a target that is printed reads back the same.

#![no_main]
// The parser is private to the binary, so its files are compiled in, with parts not needed here.
#![allow(dead_code)]

#[path = "../../difftest/src/case/run_lines.rs"]
mod run_lines;
#[path = "../../difftest/src/target.rs"]
mod target;
mod llc {
    pub(crate) const PASS: &str = "si-fold-operands";
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    run_lines::mention_pass(text);
    let Ok(lines) = run_lines::RunLines::read(text) else { return };
    for target in lines.invocations.into_iter().map(|it| it.target) {
        // No shell word can hold a NUL.
        if !target.flags().concat().contains('\0') {
            assert_eq!(shlex::split(&target.to_string()), Some(target.flags()));
        }
    }
});
